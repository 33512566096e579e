"""Makes the runs that a class's marks wait for, and stores each as soon as it is done."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from grader.gradebook.mark import Mark
from grader.record.record import Record
from grader.sandbox.parallel import in_parallel
from grader.workflows.grade.runner import RunJob, SubmissionRunner
from grader.workflows.progress import OnProgress, StudentsGraded
from grader.workflows.publishing import Publisher


@dataclass
class PendingRun:
    files: Mapping[str, str]  # the hash of each, by its path
    students: list[str] = field(default_factory=list)  # whose marks wait for it


def needs_run(mark: Mark, made_by: str | None = None) -> bool:
    """With `made_by`, a run by another grader, or with other hints, is made again too."""
    if not mark.can_be_run:
        return False
    if mark.run is None or mark.run.fault:
        return True
    return made_by is not None and mark.run.made_by != made_by


def add_pending(pending: dict[str, PendingRun], mark: Mark) -> None:
    """Students with the same files share one run."""
    run = pending.setdefault(mark.run_key, PendingRun(mark.submission.files))
    run.students.append(mark.student.id)


def make_runs(
    record: Record, runner: SubmissionRunner, pending: Mapping[str, PendingRun], jobs: int | None
) -> Iterator[str]:
    """Yield each run's key once it is stored.

    A run that failed is tried once more if a later one has succeeded: Docker may have come back.
    """
    void_cases = record.course().void_cases

    def as_jobs(keys: Iterable[str]) -> Iterator[RunJob]:
        return (RunJob(key, record.texts(pending[key].files), void_cases) for key in keys)

    failed: list[str] = []
    worth_retrying = 0
    for run in in_parallel(runner.run, as_jobs(pending), jobs):
        record.runs.save(run, pending[run.key].students)
        if run.feedback is None:
            failed.append(run.key)
        else:
            worth_retrying = len(failed)
            yield run.key
    for run in in_parallel(runner.run, as_jobs(failed[:worth_retrying]), jobs):
        record.runs.save(run, pending[run.key].students)
    yield from failed


def grade_everyone(
    record: Record,
    runner: SubmissionRunner,
    publisher: Publisher,
    jobs: int | None,
    on_progress: OnProgress,
) -> None:
    """Bring everyone to the record's version of the assignment, and write their pages."""
    pending: dict[str, PendingRun] = {}
    publisher.skip_to_now()
    for mark in record.marks():
        if needs_run(mark, runner.made_by):
            add_pending(pending, mark)
        else:
            publisher.write_student(mark)
    done, total = 0, sum(len(run.students) for run in pending.values())
    on_progress(StudentsGraded(0, total))
    for key in make_runs(record, runner, pending, jobs):
        for mark in filter(None, map(record.mark, pending[key].students)):
            publisher.write_student(mark)
        done += len(pending[key].students)
        on_progress(StudentsGraded(done, total))
    record.bind_decisions()
    record.runs.forget_other_versions(record.outline.version)
