"""What the commands show of a workflow's progress, and how `grade` and `demo` end."""

import gc
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from grader.activities import Activity, doing
from grader.cli.options import Exit
from grader.gradebook.rows import only_unmarked
from grader.marking.ci import Check, write_for_ci
from grader.model.reason import ReasonCode
from grader.model.text import counted, points, printable
from grader.workflows.grade.run import GradedClass
from grader.workflows.progress import Caution, Counted, Notice, OnProgress, Progress, StudentsGraded


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """A callback for a workflow. It prints notices, and hands counts to the status line."""
    counts: dict[str, Activity] = {}  # those that are under way, by name

    def count(name: str, done: int, total: int) -> None:
        if name not in counts or done >= total:
            counting.close()
            counts.clear()
        if done < total:
            if name not in counts:
                counts[name] = counting.enter_context(doing(name))
            counts[name].done, counts[name].total = done, total

    def show(progress: Progress) -> None:
        match progress:
            case Notice(text) if text:
                print(text, flush=True)
            case Caution(text):
                print(f"warning: {text}", file=sys.stderr)
            case StudentsGraded(done, total):
                if done == 0:
                    # The suite is built. It is large and lasts as long as this process, so it need
                    # not be searched for garbage again and again.
                    gc.freeze()
                count("Grading", done, total)
            case Counted(activity, done, total):
                count(activity, done, total)

    with ExitStack() as counting:
        yield show


def finish_grading(
    graded: GradedClass,
    fail_under: float | None = None,
    junit: Path | None = None,
    summary: Path | None = None,
) -> Exit:
    """Print what the instructor needs to know, write the files for CI, and choose the exit code."""
    if graded.feedback:
        print(f"The report for {printable(graded.rows[0].student)} says:\n")
        print(graded.feedback, end="\n\n")
    _print_summary(graded)
    write_for_ci(graded.results.title, list(_checks_for_ci(graded)), junit, summary)
    if graded.unfetched:
        print("Some work could not be fetched. Run the same command again.", file=sys.stderr)
        return Exit.FAULT
    if any(row.status == "grader_error" for row in graded.results.rows):
        print("The grader failed on some submissions. Run the same command again.", file=sys.stderr)
        return Exit.FAULT
    if fail_under is not None:
        too_low = [row for row in graded.rows if (row.score or 0) < fail_under]
        if too_low:
            print(f"{len(too_low)} of {len(graded.rows)} scored under {points(fail_under)}.")
            return Exit.CHECK_FAILED
    return Exit.DONE


def _print_summary(graded: GradedClass) -> None:
    results, rows, folder = graded.results, graded.rows, graded.folder
    counts = Counter(row.status for row in rows)
    statuses = ", ".join(f"{counts[status]} {status}" for status in sorted(counts))
    headline = f"{results.assignment}: {statuses or 'no submissions'}"
    if scores := [row.score for row in rows if row.score is not None]:
        headline += f"; median {points(median(scores))} of {points(rows[0].max_score)}"
    print(headline)
    if len(results.rows) > len(rows):
        print(f"With earlier work, {folder.root} has {counted(len(results.rows), 'student')}.")
    flagged = []
    for row in results.rows:
        if row.status != "graded" and not only_unmarked(row):
            flagged.append(f"{row.student}: {' '.join(row.review)}")
    _print_list("To review:", flagged)
    if unmarked := sum(bool(row.unmarked) for row in results.rows if row.status == "needs_review"):
        print(f"{unmarked} of {len(results.rows)} to mark by hand before their marks are exported.")
    if any(row.status == "needs_review" for row in rows):
        print(f"To mark and review: grader review {shlex.quote(str(folder.root))}")
    if any(ReasonCode.SEEN_LATER in row.reasons for row in rows):
        print("To trust the date in every commit, grade again with --accept-commit-times.")
    _print_list("Changed since the last run:", list(graded.changes))
    if graded.previous_marks:
        print(f"Previous marks: {graded.previous_marks}")
    print(f"Marks: {folder.grades}\nClass: {folder.class_page}\nReports: {folder.reports}")


def _checks_for_ci(graded: GradedClass) -> Iterator[Check]:
    for row in graded.rows:
        if row.status != "graded":
            status = "error" if row.score is None else "skipped"
            yield Check(row.student, row.status, status, " ".join(row.review))
        if row.score is not None:
            for part, score in row.parts.items():
                full = round(graded.results.parts[part], 2)
                status = "passed" if score >= full else "failure"
                yield Check(row.student, part, status, f"{points(score)} of {points(full)}")
        for step in row.steps:
            status = "failure" if step.points < 0 else "passed"
            yield Check(row.student, step.label, status, f"{step.points:+g}")


def _print_list(heading: str, lines: list[str]) -> None:
    if lines:
        print(heading, *(printable(" ".join(line.split()), 300) for line in lines), sep="\n  ")
