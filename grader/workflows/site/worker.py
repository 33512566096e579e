"""Gives each upload its early feedback, and makes the runs that marks wait for.

There is no queue to lose. What is left to do is read from the inbox and the records, and each
result is stored in one transaction, so after a kill the worker takes up just what is missing.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from grader.course.build import building
from grader.course.folder import Assignment, find_course
from grader.course.soundness import require_sound
from grader.errors import GraderFault, InputError
from grader.gradebook.outline import Outline
from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from grader.record.record import Record
from grader.record.site.folder import SiteFolder
from grader.record.site.inbox import RECORDED, Inbox, Receipt
from grader.record.site.overview import Overview, SiteTerm
from grader.sandbox.cache import Cache
from grader.sandbox.cluster import Cluster
from grader.sandbox.executor import SandboxType
from grader.workflows.early_feedback import PublicChecker, early_feedback
from grader.workflows.grade.class_run import needs_run
from grader.workflows.grade.outline import draft_outline, outline_of
from grader.workflows.grade.runner import RunJob, SubmissionRunner
from grader.workflows.site.troubles import noting_trouble

PAUSE = 0.1  # seconds between looks for something to do
FIRST_RETRY, LAST_RETRY = 5.0, 60.0  # seconds after a failure; the wait doubles each time
LOOK_AT_COURSE = 4.0  # seconds between looks at whether an assignment's files have changed

Task = tuple[str, Callable[[], None]]  # a name that no other task has, and the work


@dataclass(frozen=True)
class WorkerOptions:
    course: Path | None = None  # else where each folder says that it is
    sandbox: SandboxType = SandboxType.DOCKER
    jobs: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class _Tools:
    draft: Outline
    checker: PublicChecker
    runner: SubmissionRunner


class _AssignmentWorker:
    """One assignment's record, and the assignment as it is built. Threads share it."""

    def __init__(self, record: Record, options: WorkerOptions) -> None:
        self.record, self._options = record, options
        self.id = record.outline.assignment
        self.is_checked = False  # the record's outline has been compared with the course
        self.waiting: dict[str, str] = {}  # the run that each student's mark waits for
        self._position = 0
        self._tools: _Tools | None = None
        self._next_look, self._fault = 0.0, ""  # why it could not be built at the last look
        self._lock, self._opened = threading.Lock(), ExitStack()

    def close(self) -> None:
        self._opened.close()
        self.record.close()

    def find_missing_runs(self) -> None:
        changed, position = self.record.changes_since(self._position)
        if changed is None:
            changed = {*self.waiting, *self.record.students.with_marks()}
        for student in sorted(changed):
            self.waiting.pop(student, None)
            mark = self.record.mark(student)
            if mark and needs_run(mark):
                self.waiting[student] = mark.run_key
        self._position = position

    def prepare(self) -> None:
        """Build an assignment that is new, so that its first upload does not wait for that."""
        if self._has_no_marks():
            self._current_tools()
        self.is_checked = True

    def answer(self, receipt: Receipt) -> None:
        checker = self._current_tools().checker
        for attempt in self.record.attempts.of([receipt.sender]):
            if attempt.id == receipt.attempt:
                early_feedback(self.record, checker, attempt)

    def run(self, student: str, key: str) -> None:
        tools, mark = self._current_tools(), self.record.mark(student)
        if mark is None or mark.run_key != key:
            return
        if not needs_run(mark):  # a classmate's equal work was run meanwhile
            self.record.database.note_change([student])
            return
        if tools.draft.version != self.record.outline.version:
            raise InputError(
                "The assignment or its seed has changed since the class was graded, so new work "
                f"has no mark yet. Run `grader grade {self.id} --out {self.record.folder.root}`."
            )
        files = self.record.texts(mark.submission.files)
        run = tools.runner.run(RunJob(key, files, self.record.course().void_cases))
        self.record.runs.save(run, self._waiting_for(key, student))
        if run.packed_feedback is None:
            raise GraderFault(f"{student}: {run.scores.fault}")

    def _has_no_marks(self) -> bool:
        return self.record.runs.is_empty() and not self.record.decisions.with_action("mark")

    def _waiting_for(self, key: str, student: str) -> set[str]:
        """Students with the same files share one run."""
        return {student, *(other for other, theirs in self.waiting.copy().items() if theirs == key)}

    def _current_tools(self) -> _Tools:
        """Built from the course's files as they are now."""
        with self._lock:
            if time.monotonic() > self._next_look:
                try:
                    self._follow_the_course()
                    self._fault = ""
                except (InputError, GraderFault) as error:
                    self._fault = str(error)
                self._next_look = time.monotonic() + LOOK_AT_COURSE
            if self._fault or self._tools is None:
                raise GraderFault(self._fault)
            return self._tools

    def _follow_the_course(self) -> None:
        stored = self.record.folder.path_from(self.record.outline.course)
        assignment = find_course(self._options.course or stored).assignment(self.id)
        draft = draft_outline(assignment)
        if self._tools is None or draft != self._tools.draft:
            self._tools = self._build(assignment, draft)

    def _build(self, assignment: Assignment, draft: Outline) -> _Tools:
        options, record = self._options, self.record
        cluster = None
        if options.scheduler and not assignment.is_all_manual:
            recipe, limits = assignment.recipe, assignment.limits
            cluster = Cluster(options.scheduler, options.sandbox, recipe, limits)
        with ExitStack() as stack:
            built = stack.enter_context(building(assignment, cluster or options.sandbox))
            cache = stack.enter_context(closing(Cache(record.folder.cache)))
            # Once a class has marks, only `grader grade` moves it to another version.
            if self._has_no_marks():
                require_sound(built)
                course = record.folder.path_to(assignment.course.root)
                outline = replace(outline_of(built, draft), course=course)
                record.settings.outline.set(replace(outline, sandbox=options.sandbox.value))
            tools = _Tools(draft, PublicChecker(built, cache), SubmissionRunner(built, cache))
            self._opened.push(stack.pop_all())
        return tools


class Worker:
    def __init__(self, term_file: Path, options: WorkerOptions) -> None:
        self._term_file, self._options = term_file, options
        folder = SiteFolder(term_file)
        self._inbox, self._overview = Inbox(folder), Overview(folder)
        self._jobs = options.jobs or max(os.cpu_count() or 1, 2)
        self._pool = ThreadPoolExecutor(self._jobs)
        self._assignments: dict[str, _AssignmentWorker] = {}  # by folder
        self._running: dict[str, Future[None]] = {}
        self._failures: dict[str, tuple[float, float]] = {}  # when to try again, and the wait

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        for each in self._assignments.values():
            each.close()
        self._inbox.close()
        self._overview.close()

    def run(self, stop: threading.Event) -> None:
        taken = 0.0  # a long backlog that cannot be run must not keep a core busy
        while not stop.wait(PAUSE + min(taken, 1)):
            began = time.monotonic()
            with noting_trouble(self._overview, "The worker"):
                self.start_tasks()
            taken = time.monotonic() - began

    def start_tasks(self) -> bool:
        """Fill the free places, early feedback first. Return whether anything is under way."""
        self._running = {name: each for name, each in self._running.items() if not each.done()}
        if len(self._running) >= self._jobs:
            return True
        assignments = self._open_assignments()
        self._start(self._answers(assignments), self._jobs)
        # One place stays free, so that feedback never waits for slow hidden cases.
        self._start(self._runs(assignments), max(self._jobs - 1, 1))
        return bool(self._running)

    def _open_assignments(self) -> dict[str, _AssignmentWorker]:
        by_id = {}
        for each in (self._overview.term.get() or SiteTerm()).assignments:
            if each.folder not in self._assignments:
                record = open_record(OutputFolder(self._term_file.parent / each.folder))
                self._assignments[each.folder] = _AssignmentWorker(record, self._options)
            by_id[each.id] = self._assignments[each.folder]
        return by_id

    def _answers(self, assignments: dict[str, _AssignmentWorker]) -> Iterator[Task]:
        """Each student's in order and one at a time, so that nobody can take every place."""
        seen = set()
        for receipt in self._inbox.at_stage(RECORDED):
            name = f"answer {receipt.assignment} {receipt.person}"
            if name not in seen and receipt.assignment in assignments:
                seen.add(name)
                yield name, partial(self._answer, assignments[receipt.assignment], receipt)

    def _answer(self, assignment: _AssignmentWorker, receipt: Receipt) -> None:
        assignment.answer(receipt)
        self._inbox.note_answered(receipt)

    def _runs(self, assignments: dict[str, _AssignmentWorker]) -> Iterator[Task]:
        for id, assignment in assignments.items():
            if not assignment.is_checked:
                yield f"prepare {id}", assignment.prepare
                continue
            assignment.find_missing_runs()
            for student, key in assignment.waiting.items():
                yield f"run {id} {key}", partial(assignment.run, student, key)

    def _start(self, tasks: Iterator[Task], places: int) -> None:
        now = time.monotonic()
        while len(self._running) < places and (task := next(tasks, None)):
            name, work = task
            if name not in self._running and self._failures.get(name, (0, 0))[0] <= now:
                self._running[name] = self._pool.submit(self._attempt, name, work)

    def _attempt(self, name: str, work: Callable[[], None]) -> None:
        kind, assignment = name.split()[:2]
        subject = f"{'Early feedback for' if kind == 'answer' else 'Grading'} {assignment}"
        wait = min(2 * self._failures.get(name, (0, FIRST_RETRY / 2))[1], LAST_RETRY)
        with noting_trouble(self._overview, subject):
            try:
                work()
            except BaseException:
                self._failures[name] = (time.monotonic() + wait, wait)
                raise
            self._failures.pop(name, None)
