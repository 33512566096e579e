"""The markers' view of a record: the class as it stands, and where decisions are recorded.

`web/` makes one, and holds `lock` through each request. Opening or saving a submission works out
only the marks that have changed.
"""

import base64
import re
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from grader.errors import GraderFault, InputError
from grader.gradebook.clusters import Clusters, failing_in
from grader.gradebook.decisions.assessment import Assessment
from grader.gradebook.decisions.checks import fault_in
from grader.gradebook.decisions.log import CHOICES, Decision, LogLine, RecordedDecision
from grader.gradebook.decisions.rubrics import Rubrics
from grader.gradebook.mark import Mark
from grader.gradebook.outline import Outline
from grader.gradebook.rows import row_of
from grader.model.pointer import Pointer
from grader.model.suite import digest
from grader.record.folder import FolderBusy, OutputFolder
from grader.record.marker_files import record_step, sync_marker_files
from grader.record.opening import open_record
from grader.reports.feedback import Feedback
from grader.reports.student_result import result_of
from grader.results import Result, StudentRow
from grader.workflows.publishing import Publisher

PAUSE = 0.25  # seconds without a decision, after which the folder's files are brought up to date
MAX_DELAY = 5.0  # they are brought up to date this often, even with no such pause
MARKER_NAME = re.compile(r"\w[\w .@'-]{0,59}")

ANYONE = ""  # in place of a marker

Phrase = tuple[str, float | None]  # a comment's text, and its points


@dataclass(frozen=True)
class OpenSubmission:
    """One student's submission, as the marking page shows it."""

    mark: Mark
    result: Result
    feedback: Feedback | None

    @property
    def student(self) -> str:
        return self.result.student

    @property
    def assessment(self) -> Assessment:
        return self.mark.assessment

    @property
    def failing_parts(self) -> list[str]:
        """The ids of the parts that fail, except those that only inherit another's failure."""
        return list(self.feedback.behaviour) if self.feedback else []

    def pointers_in(self, part: str) -> list[Pointer]:
        """The pointers of one part, or of every part if `part` is empty."""
        pointers = self.feedback.pointers if self.feedback else ()
        return [pointer for pointer in pointers if part in (pointer.part, "")]

    def mistakes_in(self, part: str, outline: Outline) -> list[str]:
        """The ids of the known mistakes that it makes in one part, or in all."""
        ids = self.result.diagnoses
        if part and self.feedback:
            ids = tuple(each.mistake for each in self.feedback.diagnoses if each.part == part)
        return [id for id in dict.fromkeys(ids) if id in outline.mistakes]


@lru_cache(maxsize=100_000)
def handle_of(student: str) -> str:
    """A short hash that stands for the student in addresses, and wherever names are hidden."""
    return digest(student)[:12]


class MarkingDesk:
    """An open record, with everyone's mark in memory and indexes for the marking page."""

    def __init__(self, out: Path, marker: str, course: Path | None = None) -> None:
        if not MARKER_NAME.fullmatch(marker):
            raise InputError("A marker's name is up to 60 letters, digits and spaces: --marker ta1")
        self.folder, self.course = OutputFolder(out), course
        self._owner, self._thread = marker, threading.local()
        self.record = open_record(self.folder)
        self.outline = self.record.outline
        self.lock = threading.RLock()
        self.runs_elsewhere = False  # a site's worker makes the runs that decisions call for
        self.is_marker: Callable[[str], bool] = lambda name: True  # a site knows its staff
        self.trouble = ""  # why the folder's files could not be brought up to date
        self.notices: list[str] = []
        self.marks: dict[str, Mark] = {}
        self.rows: dict[str, StudentRow] = {}
        self.order: list[str] = []
        self.students: dict[str, str] = {}  # by handle
        self.to_do: set[str] = set()
        self.first_members: list[str] = []  # one of each team, and everyone who is in none
        self.shares: dict[str, dict[str, str]] = {}  # markers by student and part; "" is the whole
        self.marked_by: dict[str, set[str]] = {}
        self.phrases: Counter[Phrase] = Counter()
        self._clusters: Clusters | None = None  # until they are next needed
        self._places: dict[str, int] = {}
        self._position = 0  # in the record's changes
        self._last_decision = 0.0
        self._publishing = threading.Lock()
        self._publisher = Publisher(self.record)
        self._feedback = lru_cache(maxsize=8)(self.record.runs.feedback)
        self.publish()

    @property
    def marker(self) -> str:
        """Whose decisions this thread records."""
        return getattr(self._thread, "marker", self._owner)

    def act_for(self, marker: str) -> None:
        """From now on, this thread's decisions are that marker's. A site's markers share a desk."""
        self._thread.marker = marker

    @property
    def rubrics(self) -> Rubrics:
        return self.record.course().rubrics

    @property
    def clusters(self) -> Clusters:
        if self._clusters is None:
            self._clusters = Clusters(filter(None, map(failing_in, self.marks.values())))
        return self._clusters

    def refresh(self) -> None:
        """Take in what any marker or grading run has done since the last call."""
        sync_marker_files(self.record)
        self.notices += self.record.take_notices()
        changed, position = self.record.changes_since(self._position)
        if changed is None:
            self.outline = self.record.outline
            changed = {*self.marks, *self.record.students.with_marks()}
        class_has_changed = False
        for student in changed:
            mark = self.record.mark(student)
            class_has_changed |= _team_in(mark) != _team_in(self.marks.get(student))
            self._update(student, mark)
        if class_has_changed:
            self.order = sorted(self.marks)
            self.first_members = [
                student for student in self.order if self.team(student)[0] == student
            ]
            self._places = {student: n for n, student in enumerate(self.order)}
            self.students = {handle_of(student): student for student in self.order}
        self._position = position

    def open(self, student: str) -> OpenSubmission:
        mark = self.marks[student]
        feedback = self._feedback(mark.run_key)
        return OpenSubmission(mark, result_of(mark, self.outline, feedback), feedback)

    def save(
        self, decisions: Sequence[Decision], undoes: str = "", files: Mapping[str, bytes] = {}
    ) -> None:
        """Record the decisions as one step, which is on disk when this returns.

        `undoes` is the id of a step to undo. `files` are new attachments, by their hashes.
        """
        if not decisions and not undoes:
            return
        attachments = {}
        for hash in filter(None, (decision.attachment for decision in decisions)):
            content = files[hash] if hash in files else self.record.blobs.get(hash)
            attachments[hash] = base64.b64encode(content).decode()
        line = LogLine(
            id=secrets.token_hex(8),
            assignment=self.outline.assignment,
            marker=self.marker,
            time=datetime.now(UTC),
            decisions=tuple(decisions),
            undoes=undoes,
            attachments=attachments,
        )
        record_step(self.record, line, lambda: self._refuse_faults(decisions))
        self._last_decision = time.monotonic()
        self.refresh()

    def last_step(self) -> str | None:
        return self.record.decisions.last_step(self.marker)

    def decisions(self, student: str) -> Sequence[RecordedDecision]:
        """Every decision about the student that stands, whether or not it is applied."""
        return self.marks[student].decisions

    def team(self, student: str) -> list[str]:
        """Those who handed this work in together. They are marked together."""
        teammates = [id for id in self.marks[student].student.teammates if id in self.marks]
        return sorted([student, *teammates])

    def neighbour(self, student: str, step: int) -> str:
        """The next student in that direction who is not in the same team."""
        team = self.team(student)
        for distance in range(1, len(team) + 1):
            other = self.order[(self._places[student] + step * distance) % len(self.order)]
            if other not in team:
                return other
        return student

    def next_to_do(self, after: str | None = None) -> str | None:
        """The next who needs a person, and is in nobody else's share."""
        start = self._places[after] + 1 if after else 0
        for offset in range(len(self.order)):
            student = self.order[(start + offset) % len(self.order)]
            if student in self.to_do and student != after and self.is_mine(student):
                return student
        return None

    def is_mine(self, student: str) -> bool:
        """Whether this thread's marker has something left to do for the student."""
        return not self.waits_for(student).isdisjoint((self.marker, ANYONE))

    def waits_for(self, student: str) -> set[str]:
        """The markers in whose share something is left to do. It may hold ANYONE."""
        if student not in self.to_do:
            return set()
        shares = self.shares.get(student, {})
        whole = shares.get("", ANYONE)
        return {shares.get(part, whole) for part in self.marks[student].unmarked} or {whole}

    def publish(self) -> None:
        """Bring the folder's files up to date, unless a grading run holds it and will do so."""
        with self.lock:
            self.refresh()
        with self._publishing, suppress(FolderBusy):
            if self._publisher.is_behind:
                with self.folder.locked(patience=0):
                    self._publisher.catch_up()

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Keep the folder up to date from another thread, and once more at the end."""
        stop = threading.Event()
        thread = threading.Thread(target=self._keep_publishing, args=(stop,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            self.publish()

    def _keep_publishing(self, stop: threading.Event) -> None:
        last = time.monotonic()
        while not stop.wait(PAUSE / 2):
            now = time.monotonic()
            if now - self._last_decision < PAUSE and now - last < MAX_DELAY:
                continue
            try:
                self.publish()
                self.trouble = ""
            except (InputError, GraderFault, OSError) as error:
                self.trouble = str(error)
            last = time.monotonic()

    def _refuse_faults(self, decisions: Sequence[Decision]) -> None:
        for decision in decisions:
            if decision.action in CHOICES and decision.action != "id":
                course, mark = self.record.course(), self.record.mark(decision.student)
                if fault := fault_in(decision, mark, course, self.record.evidence(course.outline)):
                    raise InputError(f"Not saved: {fault}.")

    def _update(self, student: str, mark: Mark | None) -> None:
        """Put a student's new mark into every index, in place of the old. None removes them."""
        old = self.marks.pop(student, None)
        if old is None or mark is None or (old.run_key, old.run) != (mark.run_key, mark.run):
            self._feedback.cache_clear()
        if (old and failing_in(old)) != (mark and failing_in(mark)):
            self._clusters = None
        if old:
            self.phrases.subtract(_comments_in(old))
            self.to_do.discard(student)
            for index in (self.rows, self.shares, self.marked_by):
                index.pop(student, None)
        if mark is None:
            return
        self.marks[student] = mark
        self.rows[student] = row_of(mark, self.outline.version)
        self.phrases.update(_comments_in(mark))
        if mark.status != "graded" or mark.student.unjoined:
            self.to_do.add(student)
        for each in mark.decisions:
            if each.decision.action == "assign" and each.decision.value:
                shares = self.shares.setdefault(student, {})
                shares.setdefault(each.decision.part, each.decision.value)
            elif each.decision.action == "mark" and not each.row:
                self.marked_by.setdefault(student, set()).add(each.marker)


def _team_in(mark: Mark | None) -> tuple[str, ...]:
    """Who shares the mark. The order of the class changes only when this does."""
    return (mark.student.id, *mark.student.teammates) if mark else ()


def _comments_in(mark: Mark) -> list[Phrase]:
    phrases = []
    for each in mark.decisions:
        if each.decision.action in ("comment", "add") and each.decision.text and not each.row:
            phrases.append((each.decision.text, each.decision.points))
    return phrases
