"""One run of `grader grade`: build the assignment, take the work in, and grade everyone."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from grader.course.build import BuiltAssignment, CourseRunner, building
from grader.course.folder import Assignment
from grader.course.soundness import require_sound
from grader.errors import InputError
from grader.feedback.text import feedback_text
from grader.files import write_atomically
from grader.gradebook.account import listed
from grader.gradebook.mark import Mark
from grader.gradebook.outline import Outline
from grader.intake.download import Download
from grader.record.class_files import ClassFiles, read_class_files
from grader.record.folder import OutputFolder
from grader.record.inputs import InputPaths, write_inputs_file
from grader.record.marker_files import sync_marker_files
from grader.record.record import Record
from grader.record.spreadsheets import restore_spreadsheets
from grader.reports.grades_table import grades_csv
from grader.results import ClassResults, StudentRow
from grader.sandbox.cache import Cache
from grader.sandbox.cluster import Cluster
from grader.sandbox.containers import DockerSandbox
from grader.sandbox.executor import LocalExecutor, SandboxType
from grader.sandbox.probes import unenforced
from grader.workflows.changes import describe_changes
from grader.workflows.deadlines import refuse_while_open
from grader.workflows.grade.class_run import ClassRun
from grader.workflows.grade.commit_times import accept_commit_times
from grader.workflows.grade.hidden_cases import open_hidden_cases
from grader.workflows.grade.intake import Intake, account_of, check_void_cases, take_in
from grader.workflows.grade.on_cluster import ClusterRunner
from grader.workflows.grade.outline import outline_of
from grader.workflows.grade.runner import Runner, SubmissionRunner
from grader.workflows.progress import Caution, Notice, OnProgress
from grader.workflows.publishing import Publisher


@dataclass(frozen=True)
class RunOptions:
    sandbox: SandboxType = SandboxType.DOCKER
    jobs: int | None = None  # submissions at once; else as suits the machine
    new_cases: bool = False  # regrade although the seed has changed
    scheduler: str | None = None  # the address of a Dask cluster to run on
    open_hidden: bool = False  # also write reports and a handout that show the hidden cases
    forget: Sequence[Path | str] = ()  # sources that were given by mistake
    offline: bool = False  # do not fetch from the folder's own address
    accept_commit_times: bool = False


@dataclass(frozen=True)
class GradedClass:
    folder: OutputFolder
    results: ClassResults
    rows: tuple[StudentRow, ...]  # of those in this run's downloads, or all if it had none
    changes: tuple[str, ...]  # a line for each mark that this run changed
    previous_marks: Path | None  # where the marks were kept, if any changed
    feedback: str  # as plain text, if the run had just one submission
    unfetched: int = 0  # how many students' or teams' work could not be fetched


def grade_class(
    record: Record,
    assignment: Assignment,
    draft: Outline,
    downloads: Sequence[Download],
    given: InputPaths,
    options: RunOptions,
    on_progress: OnProgress,
) -> GradedClass:
    """The caller holds the folder."""
    folder, files = record.folder, read_class_files(record, given)
    before = _last_shown(folder)
    _pass_on_notices(record, on_progress)
    accounts: dict[str, str] = {}

    def keep_account(mark: Mark) -> None:
        accounts[mark.student.id] = account_of(mark)

    with (
        _built(assignment, options, on_progress) as (built, jobs),
        closing(Cache(folder.cache)) as cache,
        closing(Publisher(record, keep_account)) as publisher,
    ):
        if not _was_begun_on(record, draft):
            require_sound(built)
        course = folder.path_to(assignment.course.root)
        outline = replace(outline_of(built, draft), course=course, sandbox=options.sandbox.value)
        intake = _take_in(record, outline, downloads, files, options)
        on_progress(Notice("\n".join(intake.summary)))
        _pass_on_notices(record, on_progress)
        if options.accept_commit_times:
            accepted = accept_commit_times(record)
            on_progress(Notice("\n".join(listed("Commits' dates accepted for:", accepted))))
        runner = SubmissionRunner(built, cache)
        class_run = ClassRun(
            record, _where_work_runs(runner, cache, jobs), publisher, jobs, on_progress
        )
        class_run.mark_everyone()
        publisher.catch_up()
        unfetched = len(files.class_list.unfetched)
        record.settings.is_unfinished.set(unfetched > 0)
        results = publisher.results()
        log = [*intake.summary, "", *(accounts[row.student] for row in results.rows), ""]
        write_atomically(folder.intake_log, "\n".join(log))
        previous_marks = _keep_previous_marks(folder, before, results)
        changes = describe_changes(before.rows if before else (), results.rows)
        if class_run.has_failures_to_explain:
            _explain_failures(class_run, changes, on_progress)
            publisher.catch_up()
            results = publisher.results()
        if options.open_hidden:
            refuse_while_open(record)  # a term's allowances may have changed
            open_hidden_cases(record, runner)
    rows = tuple(row for row in results.rows if row.student in intake.students)
    feedback = _feedback_as_text(record, rows[0].student) if len(rows) == 1 else ""
    return GradedClass(folder, results, rows, changes, previous_marks, feedback, unfetched)


@contextmanager
def _built(
    assignment: Assignment, options: RunOptions, on_progress: OnProgress
) -> Iterator[tuple[BuiltAssignment, int | None]]:
    """The built assignment, and how many submissions to run at once."""
    jobs, cluster = options.jobs, None
    if options.scheduler and not assignment.is_all_manual:
        cluster = Cluster(options.scheduler, options.sandbox, assignment.recipe, assignment.limits)
        jobs = jobs or 2 * cluster.threads  # so that no worker waits while we write a report
    try_limits = partial(_warn_of_unenforced_limits, on_progress)
    with building(assignment, cluster or options.sandbox, options.jobs, try_limits) as built:
        yield built, jobs


def _where_work_runs(runner: SubmissionRunner, cache: Cache, jobs: int | None) -> Runner:
    executor = runner.built.executor
    if isinstance(executor, Cluster):
        return ClusterRunner(runner, executor, cache, jobs or executor.threads)
    return runner


def _explain_failures(class_run: ClassRun, changes: Sequence[str], on_progress: OnProgress) -> None:
    record = class_run.record
    if len(record.students.with_marks()) > 1:
        on_progress(Notice(f"All marks are in {record.folder.grades}. Explanations come next."))
    try:
        class_run.explain_failures()
    except BaseException:
        # The next run will compare with the marks just written, so it will not list these.
        on_progress(Notice("\n".join(listed("Marks that changed:", changes))))
        on_progress(Caution("The marks are complete, but some reports are not. Run this again."))
        raise


def _was_begun_on(record: Record, draft: Outline) -> bool:
    """A class that has marks on this assignment may be finished, even if it is found unsound."""
    stored = record.settings.outline.get()
    return stored is not None and (stored.is_carried or stored.version == draft.version)


def _take_in(
    record: Record,
    outline: Outline,
    downloads: Sequence[Download],
    files: ClassFiles,
    options: RunOptions,
) -> Intake:
    with record.transaction():
        intake = take_in(record, outline, downloads, files, options.forget)
        sync_marker_files(record)
        is_live = record.settings.live_class.get() is not None
        if not (downloads or options.forget or intake.students or is_live):
            raise InputError(f"{record.folder.root} holds no submissions yet. Give a download.")
        check_void_cases(record)
        if options.open_hidden:
            refuse_while_open(record)
        record.runs.forget_other_selectors(outline.selector)
        record.settings.is_unfinished.set(True)
    write_inputs_file(record)
    restore_spreadsheets(record, files.spreadsheets.lost)
    if record.settings.term_file.get():
        from grader.workflows.term import refresh_allowances  # slow to import

        refresh_allowances(record)
    return intake


def _pass_on_notices(record: Record, on_progress: OnProgress) -> None:
    for notice in record.take_notices():
        on_progress(Caution(notice))


def _last_shown(folder: OutputFolder) -> ClassResults | None:
    """The marks as the user last saw them. They serve only to say what has changed."""
    with suppress(OSError, ValueError):
        return ClassResults.model_validate_json(folder.class_results.read_bytes())
    return None


def _keep_previous_marks(
    folder: OutputFolder, before: ClassResults | None, now: ClassResults
) -> Path | None:
    old = grades_csv(before) if before else ""
    if set(old.splitlines()[1:]).issubset(grades_csv(now).splitlines()):
        return None
    path = next(path for path in map(folder.earlier_grades, count(1)) if not path.exists())
    write_atomically(path, old)
    return path


def _warn_of_unenforced_limits(on_progress: OnProgress, runner: CourseRunner) -> None:
    executor = runner.executor
    if isinstance(executor, LocalExecutor) and isinstance(executor.sandbox, DockerSandbox):
        for probe in unenforced(executor.sandbox, runner.assignment.recipe, runner.cache):
            on_progress(Caution(f"not enforced: {probe.title}. {probe.remedy}"))


def _feedback_as_text(record: Record, student: str) -> str:
    mark = record.mark(student)
    if mark is None or mark.score is None or not mark.can_be_run:
        return ""
    feedback = record.runs.feedback(mark.run_key)
    if feedback is None:
        return ""
    return feedback_text(feedback.found, feedback.files, feedback.marks)
