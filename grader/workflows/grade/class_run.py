"""Makes the runs that a class's marks wait for, and stores each as soon as it is done.

Every mark comes first. Work that fails is then run through the grader again, from the cache, to
explain its failures, which takes longer and changes no mark.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from grader.gradebook.mark import Mark
from grader.record.record import Record
from grader.record.runs import Run
from grader.sandbox.parallel import in_parallel
from grader.workflows.grade.runner import RunJob, Runner
from grader.workflows.progress import Caution, Counted, OnProgress, StudentsGraded
from grader.workflows.publishing import Publisher
from grader.workflows.student_pages import PagesJob


@dataclass
class PendingRun:
    files: Mapping[str, str]  # the hash of each, by its path
    students: list[str] = field(default_factory=list)  # whose marks wait for it


def needs_run(mark: Mark, made_by: str | None = None) -> bool:
    """Whether the mark's run is missing or has failed, and can be made.

    With `made_by`, a run by another grader, or with other hints, is made again too.
    """
    if not mark.can_be_run:
        return False
    if mark.run is None or mark.run.fault:
        return True
    return made_by is not None and mark.run.made_by != made_by


def add_pending(pending: dict[str, PendingRun], mark: Mark) -> None:
    """Add the student to those who wait for their run. Equal files share one run."""
    run = pending.setdefault(mark.run_key, PendingRun(mark.submission.files))
    run.students.append(mark.student.id)


def make_runs(
    record: Record,
    runner: Runner,
    pending: Mapping[str, PendingRun],
    jobs: int | None,
    explains: bool = True,
) -> Iterator[Run]:
    """Make the pending runs, and yield each once it is stored.

    A run that failed is tried once more if a later one has succeeded: Docker may have come back.
    """
    failed: list[Run] = []
    worth_retrying = 0
    for run in in_parallel(runner.run, _jobs_for(record, pending, pending, explains), jobs):
        record.runs.save(run, pending[run.key].students)
        if run.packed_feedback is None:
            failed.append(run)
        else:
            worth_retrying = len(failed)
            yield run
    keys = [run.key for run in failed[:worth_retrying]]
    for run in in_parallel(runner.run, _jobs_for(record, pending, keys, explains), jobs):
        record.runs.save(run, pending[run.key].students)
        yield run
    yield from failed[worth_retrying:]


def _jobs_for(
    record: Record, pending: Mapping[str, PendingRun], keys: Iterable[str], explains: bool
) -> Iterator[RunJob]:
    void_cases = record.course().void_cases
    for key in keys:
        yield RunJob(key, record.texts(pending[key].files), void_cases, explains)


@dataclass
class ClassRun:
    """Brings everyone to the record's version of the assignment, and writes their pages."""

    record: Record
    runner: Runner
    publisher: Publisher
    jobs: int | None
    on_progress: OnProgress
    _unexplained: dict[str, PendingRun] = field(default_factory=dict)

    @property
    def has_failures_to_explain(self) -> bool:
        return bool(self._unexplained)

    def mark_everyone(self) -> None:
        record, made_by = self.record, self.runner.made_by
        pending: dict[str, PendingRun] = {}
        self.publisher.skip_to_now()
        for mark in record.marks():
            if needs_run(mark, made_by):
                add_pending(pending, mark)
            else:
                self.publisher.write_student(mark)
        total = _count_students(pending)
        self.on_progress(StudentsGraded(0, total))
        runs = make_runs(record, self.runner, pending, self.jobs, explains=False)
        for done, mark in enumerate(self._publish(runs, pending), 1):
            if mark.run and not mark.run.fault and needs_run(mark, made_by):
                add_pending(self._unexplained, mark)
            self.on_progress(StudentsGraded(done, total))
        record.bind_decisions()
        record.runs.forget_other_versions(record.outline.version)

    def explain_failures(self) -> None:
        """Where the grader fails at this, the mark stands, and the next `grade` tries again."""
        pending, faults = self._unexplained, []

        def explained() -> Iterator[Run]:
            jobs = _jobs_for(self.record, pending, pending, explains=True)
            for run in in_parallel(self.runner.run, jobs, self.jobs):
                students = pending[run.key].students
                if run.scores.fault:
                    faults.extend([run.scores.fault] * len(students))
                else:
                    self.record.runs.save(run, students)
                    yield run

        total = _count_students(pending)
        self.on_progress(Counted("Explaining", 0, total))
        for done, _ in enumerate(self._publish(explained(), pending), 1):
            self.on_progress(Counted("Explaining", done + len(faults), total))
        if faults:
            self.on_progress(Counted("Explaining", total, total))
            self.on_progress(
                Caution(
                    f"{len(faults)} of {total} reports on work that fails lack their hints, small "
                    f"inputs and pointers. The marks stand. {faults[0]} Run the same command again."
                )
            )

    def _publish(self, runs: Iterable[Run], pending: Mapping[str, PendingRun]) -> Iterator[Mark]:
        """Write the pages of those who waited for these runs, and yield each one's mark."""

        def pages_to_render() -> Iterator[PagesJob]:
            for run in runs:
                for student in pending[run.key].students:
                    mark = self.record.mark(student)
                    if mark and mark.run_key == run.key:  # else a marker has just chosen other work
                        yield PagesJob(self.record.outline, mark, run.packed_feedback)

        for pages in self.runner.render(pages_to_render()):
            self.publisher.write_student(pages.mark, pages)
            yield pages.mark


def _count_students(pending: Mapping[str, PendingRun]) -> int:
    return sum(len(run.students) for run in pending.values())
