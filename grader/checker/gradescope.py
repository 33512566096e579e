"""`run_autograder`: grades one submission on Gradescope, and writes its results.json."""

from __future__ import annotations

import json
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from grader.checker.folder import load_suite, local_sandbox, wanted_by
from grader.checker.known import load_mistakes, load_pool
from grader.errors import GraderFault
from grader.feedback.counterexamples import counterexamples, unexplained, unmentioned_subjects
from grader.feedback.diagnosis import diagnose
from grader.feedback.findings import findings
from grader.feedback.search import search_pool
from grader.feedback.sentences import graded_with, tool_for
from grader.feedback.text import finding_text, rules_text
from grader.files import write_atomically
from grader.marking.follow_through import mark_following_through
from grader.marking.handed_in.contents import contents
from grader.marking.handed_in.selection import select
from grader.marking.handed_in.tree import on_disk
from grader.marking.review import review_reasons
from grader.marking.run import run_submission
from grader.marking.score import mark
from grader.model.marks import Marks
from grader.model.outcome import Run
from grader.model.pool import Counterexample, Series, pool_suite
from grader.model.suite import Files, Suite
from grader.model.text import printable
from grader.model.verdict import Verdict
from grader.session.local import BUNDLE, can_change_user

Json = dict[str, Any]

FAULT = (
    "The grader failed, through no fault of yours, so this 0 is not your mark. "
    "Please tell the course staff."
)
NOT_FINAL = "This mark is not final. Please ask the course staff to look at your submission."
AS_TEXT = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}


def main(root: Path) -> None:
    """Grade the work in `root`, which is /autograder. A results.json is left whatever happens."""

    def write(results: Json) -> None:
        text = json.dumps({**results, **AS_TEXT, "stdout_visibility": "hidden"})
        write_atomically(root / "results" / "results.json", text)

    write(_unmarked("grader_error", "The grader failed", FAULT))  # in case we are killed
    try:
        if not can_change_user():
            raise GraderFault("run_autograder must run as root, to keep the answers from students.")
        for folder in (root, root / "results", BUNDLE):
            folder.chmod(0o700)
        python = f"{sys.version_info.major}.{sys.version_info.minor}"  # Gradescope's, not ours
        write(_grade(replace(load_suite(), python=python), root / "submission"))
    except Exception:
        traceback.print_exc()  # only the staff see this


def _unmarked(status: str, title: str, message: str) -> Json:
    """Results for when nothing was marked. Gradescope refuses a file that has no score."""
    return {
        "score": 0,
        "output": message,
        "tests": [_test(title, False, message, "visible")],
        "extra_data": {"status": status},
    }


def _grade(suite: Suite, submission: Path) -> Json:
    selected = select(contents(on_disk(submission).inside()), wanted_by(suite))
    if not (files := selected.files):
        advice = f"Hand in a file named {suite.file}, and submit again."
        message = printable("\n".join([*selected.review, advice]))
        return _unmarked("needs_review", "Nothing could be run", message)
    run_suite = partial(run_submission, local_sandbox(suite))
    # Every sandbox here is in one container, so the examples come before any hidden input.
    pool = load_pool()
    search = _search(suite, pool, files)
    run = run_suite(suite, files)
    marks, _ = mark_following_through(suite, files, run, run_suite)
    for part in marks.parts:
        for case in part.cases:
            if case.verdict is Verdict.GRADER_ERROR:
                raise GraderFault(case.message)
    suspects = unexplained(pool, suite, marks)
    # A part that was marked with follow-through is searched again, with the same functions lent.
    borrowing = [series for series in suspects if series.examples.borrowed]
    search = Run({}, {**search.parts, **_search(suite, borrowing, files).parts})
    marked = _marked(suite, files, marks, pool, counterexamples(suite, suspects, search, marks))
    public = suite.public_only()
    tests = [*_public(public, files, mark(public, files, run)), *marked]
    reasons = [*selected.review, *review_reasons(marks)]
    for reason in reasons:
        print(f"Needs review: {reason}")
    # A reason that comes from a case may be about a hidden one, so only the staff see those.
    shown = list(selected.review)
    if marks.import_failure and marks.import_failure.doubt:
        shown.append(marks.import_failure.doubt)
    if shown:
        message = printable("\n".join([*shown, NOT_FINAL]))
        tests.insert(0, _test("Needs review", False, message, "visible"))
    lines = [
        "Hidden cases decide your mark, which you will see when grades are published.",
        graded_with(suite.python, tool_for(suite, files)),
        *map(printable, selected.notes),
        *marks.notes,
    ]
    return {
        "score": marks.score,
        "output": "\n".join(lines),
        "tests": tests,
        "extra_data": {"status": "needs_review" if reasons else "graded"},
    }


def _search(suite: Suite, pool: Sequence[Series], files: Files) -> Run:
    parts = [series.examples for series in pool if series.examples.public]
    if not parts:
        return Run({}, {})
    return search_pool(local_sandbox(suite), pool_suite(suite, parts), files)


def _public(suite: Suite, files: Files, marks: Marks) -> Iterator[Json]:
    """The entries that a student sees at once. `marks` must be of the public cases alone."""
    texts = {found.part: finding_text(found, files) for found in findings(suite, files, marks)}
    for part in marks.parts:
        passed = len(part.cases) - len(part.failures)
        if part.cases:
            name = f"{part.title}: {passed} of {len(part.cases)} public cases"
            yield _test(name, not part.failures, texts.get(part.id, texts.get(None, "")), "visible")
    if marks.violations:
        lost = {"score": -marks.deduction, "max_score": 0}
        yield _test("Coding rules", False, rules_text(marks, files), "visible") | lost


def _marked(
    suite: Suite,
    files: Files,
    marks: Marks,
    pool: Sequence[Series],
    examples: Sequence[Counterexample],
) -> Iterator[Json]:
    """The entry that carries each part's score. A student sees it only once it is published."""
    diagnoses = diagnose(suite, marks, load_mistakes())
    unmentioned = unmentioned_subjects(pool, suite, marks, examples)
    found = findings(suite, files, marks, diagnoses, examples, unmentioned=unmentioned)
    texts = {finding.part: finding_text(finding, files) for finding in found}
    visibility = "hidden" if suite.hidden_results == "none" else "after_published"
    for part in marks.parts:
        text = texts.get(part.id, texts.get(None, ""))
        text = f"{part.follow_through_note}\n{text}".strip()
        scores = {"score": round(part.score, 2), "max_score": part.max_score}
        yield _test(part.title, not part.failures, text, visibility) | scores


def _test(name: str, passed: bool, output: str, visibility: str) -> Json:
    status = "passed" if passed else "failed"
    return {"name": name, "status": status, "output": output, "visibility": visibility}
