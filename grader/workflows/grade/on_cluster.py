"""Runs, judges and explains each submission on a cluster's worker, and renders its pages there.

The host then only stores what comes back. A worker is sent the assignment once. With each job
travel the submission's entries from the class's cache, and the new ones come back.
"""

import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.build import BuiltAssignment
from grader.course.folder import Assignment
from grader.course.pointers import pointer_runs
from grader.errors import GraderFault
from grader.model.suite import Suite, digest
from grader.record.runs import Run
from grader.sandbox.cache import Cache, PackedEntries
from grader.sandbox.cluster import Cluster, unpack_files
from grader.sandbox.executor import LocalExecutor
from grader.sandbox.parallel import in_parallel
from grader.workflows.grade.runner import RunJob, SubmissionRunner, failed_run
from grader.workflows.student_pages import PagesJob, StudentPages, render_pages

MAX_KEPT_ASSIGNMENTS = 4  # by one worker, which outlives the command


@dataclass(frozen=True)
class _SentAssignment:
    made_by: str  # as the host's runner has it, so that a worker can tell that it marks alike
    assignment: Assignment
    files: dict[str, bytes]  # by their paths in the course, without the data
    suite: Suite


class ClusterRunner:
    """Stands in for a `SubmissionRunner`, on the host. Threads may share it."""

    def __init__(self, runner: SubmissionRunner, cluster: Cluster, cache: Cache, jobs: int) -> None:
        self.made_by = runner.made_by
        self._cluster, self._cache, self._jobs = cluster, cache, jobs
        built = runner.built
        settings = built.assignment.settings.model_copy(
            update={"pointer_runs": pointer_runs(built)}
        )
        assignment = replace(built.assignment, settings=settings)
        sent = _SentAssignment(self.made_by, assignment, _files_of(assignment), built.suite)
        self._sent = cluster.send(sent)

    def run(self, job: RunJob) -> Run:
        index = f"keys of {digest(job.files)}"
        keys = self._cache.get([index]).get(index, [])
        try:
            run, used, new = self._cluster.call(_run, self._sent, job, self._cache.packed(keys))
        except GraderFault as error:
            return failed_run(job, error)
        if new:
            self._cache.put_packed(new)
            self._cache.put({index: used})
        assert isinstance(run, Run)
        return run

    def render(self, jobs: Iterable[PagesJob]) -> Iterator[StudentPages]:
        return in_parallel(self._render, jobs, self._jobs)

    def _render(self, job: PagesJob) -> StudentPages:
        try:
            pages: StudentPages = self._cluster.call(_render, job)
        except GraderFault:
            return render_pages(job)
        return pages


def _files_of(assignment: Assignment) -> dict[str, bytes]:
    files = {}
    for folder in (assignment.folder, assignment.reference_folder, assignment.template_folder):
        for path in folder.rglob("*"):
            if path.is_file() and not path.is_relative_to(assignment.folder / "data"):
                files[path.relative_to(assignment.course.root).as_posix()] = path.read_bytes()
    return files


# The rest runs in the workers.


class _WatchedCache(Cache):
    """Notes the entries that each thread's job reads or writes."""

    def __init__(self, path: Path) -> None:
        self._of_thread = threading.local()
        super().__init__(path)

    def start_job(self, entries: PackedEntries) -> PackedEntries:
        """Store the entries that came with a job. The result fills with those that it uses."""
        super().put_packed(entries)
        used: PackedEntries = {}
        self._of_thread.used = used
        return used

    def packed(self, keys: Sequence[str]) -> PackedEntries:
        found = super().packed(keys)
        getattr(self._of_thread, "used", {}).update(found)
        return found

    def put_packed(self, entries: PackedEntries) -> None:
        super().put_packed(entries)
        getattr(self._of_thread, "used", {}).update(entries)


class _Unpacked:
    """An assignment in a worker's temporary folder, which goes when this object does."""

    def __init__(self, executor: LocalExecutor, sent: _SentAssignment) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="grader-course-")
        root = Path(self._folder.name)
        assignment = replace(sent.assignment, course=replace(sent.assignment.course, root=root))
        unpack_files(sent.files, root)
        if executor.sandbox.data:
            (assignment.folder / "data").symlink_to(executor.sandbox.data)
        built = BuiltAssignment(assignment, sent.suite, executor, Cache(root / "course.sqlite"))
        self.cache = _WatchedCache(root / "class.sqlite")
        self.runner = SubmissionRunner(built, self.cache)
        if self.runner.made_by != sent.made_by:
            raise GraderFault(
                "A worker would not give the same feedback as this machine. Install this version "
                "of the grader there, and do not set GRADER_POINTER_RUNS for it."
            )


_unpacked: dict[str, _Unpacked] = {}  # by `made_by`, the oldest first
_unpacking = threading.Lock()


def _run(
    executor: LocalExecutor, sent: _SentAssignment, job: RunJob, entries: PackedEntries
) -> tuple[Run, list[str], PackedEntries]:
    """The run, the keys of the cache's entries for this submission, and the new entries."""
    with _unpacking:
        if sent.made_by not in _unpacked:
            _unpacked[sent.made_by] = _Unpacked(executor, sent)
        unpacked = _unpacked[sent.made_by]
        if len(_unpacked) > MAX_KEPT_ASSIGNMENTS:
            del _unpacked[next(iter(_unpacked))]
    used = unpacked.cache.start_job(entries)
    run = unpacked.runner.run(job)
    new = {key: value for key, value in used.items() if entries.get(key) != value}
    return run, list(entries | used), new


def _render(_: LocalExecutor, job: PagesJob) -> StudentPages:
    return render_pages(job)
