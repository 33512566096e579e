"""One grading run: locks the folder, builds the assignment, and grades each submission.

The `grade` and `demo` workflows call it, on the host. Students' code runs only in the sandbox.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from grader.course.build import CourseRunner, building
from grader.course.folder import Assignment
from grader.course.soundness import require_sound
from grader.errors import InputError
from grader.feedback.text import feedback_text
from grader.gradebook.standing import GradingInput
from grader.model.suite import Files, Suite
from grader.results import ClassResults, StudentRow
from grader.sandbox.cluster import Cluster
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.executor import LocalExecutor, SandboxType
from grader.sandbox.parallel import in_parallel
from grader.sandbox.probes import unenforced
from grader.store.layout import OutputFolder
from grader.store.reader import read_result
from grader.store.writer import open_for_grading
from grader.workflows.grade.changes import describe_changes
from grader.workflows.grade.for_markers import prepare_for_markers
from grader.workflows.grade.opening import Opening
from grader.workflows.grade.pipeline import Pipeline
from grader.workflows.grade.versions import first_release_hash
from grader.workflows.progress import Caution, OnProgress, StudentsGraded
from grader.workflows.publishing import class_page, publish_student


@dataclass(frozen=True)
class RunOptions:
    sandbox: SandboxType = SandboxType.DOCKER
    jobs: int | None = None  # submissions at once; else as suits the machine
    new_cases: bool = False  # regrade although the seed has changed
    scheduler: str | None = None  # the address of a Dask cluster to run on
    open_hidden: bool = False  # also write reports and a handout that show the hidden cases
    only: Collection[str] | None = None  # the students to grade, if not all in the download


@dataclass(frozen=True)
class Submissions:
    items: Iterable[GradingInput]  # read once, while the folder is locked
    count: int
    void_cases: Collection[str] = ()  # left out of everyone's mark; each is PART/CASE
    sources: Sequence[Path] = ()  # the downloads that they came from
    superseded: Collection[str] = ()  # earlier rows to remove, since the groups have changed


@dataclass(frozen=True)
class GradedClass:
    folder: OutputFolder
    results: ClassResults  # with the students whom only earlier runs graded
    rows: tuple[StudentRow, ...]  # those of this run
    changes: tuple[str, ...]  # a line for each mark that this run changed
    previous_marks: Path | None  # where the marks were kept, if any changed
    feedback: str  # as plain text, if the run had just one submission


def grade_class(
    assignment: Assignment,
    submissions: Submissions,
    folder: OutputFolder,
    options: RunOptions,
    on_progress: OnProgress,
) -> GradedClass:
    with open_for_grading(folder, assignment, options.new_cases) as writer:
        items = submissions.items
        only_files: Files = {}
        if submissions.count == 1:
            items = list(items)
            only_files = items[0].submission.files
        jobs, cluster = options.jobs, None
        if options.scheduler and not assignment.is_all_manual:
            recipe, limits = assignment.recipe, assignment.limits
            cluster = Cluster(options.scheduler, options.sandbox, recipe, limits)
            jobs = jobs or 2 * cluster.threads  # so that no worker waits while we write a report
        try_limits = partial(_warn_of_unenforced_limits, on_progress)
        with building(assignment, cluster or options.sandbox, options.jobs, try_limits) as built:
            _check_void_cases(built.suite, submissions.void_cases)
            markers = prepare_for_markers(built, folder, submissions.sources, options.sandbox)
            pipeline = Pipeline(built, writer, markers, submissions.void_cases)
            # A class that an earlier release began to mark on this very version may be finished.
            if all(row.assignment_version != pipeline.version for row in writer.previous.rows):
                require_sound(built)
            rows = _grade_each(pipeline, items, submissions.count, jobs, on_progress)
            results = _class_results(pipeline, rows, submissions.superseded)
            page = class_page(markers.outline, results)
            writer.remove_students(submissions.superseded)
            previous_marks = writer.write_class(results, page)
            if options.open_hidden:
                Opening(pipeline, submissions.void_cases).write(results, jobs)
            feedback = ""
            if only_files and built.suite.parts and rows[0].score is not None:
                feedback = _feedback_as_text(pipeline, only_files)
    changes = describe_changes(writer.previous.rows, rows)
    return GradedClass(folder, results, rows, changes, previous_marks, feedback)


def _grade_each(
    pipeline: Pipeline,
    items: Iterable[GradingInput],
    total: int,
    jobs: int | None,
    on_progress: OnProgress,
) -> tuple[StudentRow, ...]:
    rows = []
    on_progress(StudentsGraded(0, total))
    try:
        for row in in_parallel(pipeline.grade, items, jobs):
            rows.append(row)
            on_progress(StudentsGraded(len(rows), total))
    finally:
        pipeline.stopped = True
    return tuple(sorted(rows, key=lambda row: row.student))


def _class_results(
    pipeline: Pipeline, new_rows: Iterable[StudentRow], superseded: Collection[str]
) -> ClassResults:
    """This run's rows, with those of the students whom only earlier runs graded."""
    suite = pipeline.built.suite
    earlier = [row for row in pipeline.writer.previous.rows if row.student not in superseded]
    rows = {row.student: row for row in (*earlier, *new_rows)}
    # Release 0.1.0 recorded no version. Its mark gets this run's, if it had the same cases.
    unversioned = [row for row in rows.values() if not row.assignment_version]
    same_cases = first_release_hash(suite) if unversioned else ""
    for row in unversioned:
        result = read_result(pipeline.writer.folder, row.student)
        if result and result.produced_by.suite == same_cases:
            rows[row.student] = row.model_copy(update={"assignment_version": pipeline.version})
    outline, ledger = pipeline.markers.outline, pipeline.markers.ledger
    for student, row in rows.items():
        rows[student] = publish_student(pipeline.writer.folder, outline, ledger, row)
    return ClassResults(
        assignment=suite.id,
        title=suite.title,
        seed=pipeline.built.assignment.seed,
        parts={part.id: part.points for part in outline.parts},
        assignment_version=pipeline.version,
        rows=tuple(rows[student] for student in sorted(rows)),
    )


def _check_void_cases(suite: Suite, void_cases: Collection[str]) -> None:
    names = []
    for part in suite.parts:
        names += [f"{part.id}/{case.name}" for case in (*part.public, *part.hidden)]
    if unknown := set(void_cases) - set(names):
        message = f"There is no case {min(unknown)} to void. A name is PART/CASE."
        if close := get_close_matches(min(unknown), names, 1):
            message += f" Did you mean {close[0]}?"
        raise InputError(message)


def _warn_of_unenforced_limits(on_progress: OnProgress, runner: CourseRunner) -> None:
    executor = runner.executor
    if isinstance(executor, LocalExecutor) and isinstance(executor.sandbox, DockerSandbox):
        for probe in unenforced(executor.sandbox, runner.assignment.recipe, runner.cache):
            on_progress(Caution(f"not enforced: {probe.title}. {probe.remedy}"))


def _feedback_as_text(pipeline: Pipeline, files: Files) -> str:
    feedback = pipeline.feedback(files)
    return feedback_text(feedback.found, files, feedback.marks) or "Nothing to fix."
