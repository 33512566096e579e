"""The term as the site's pages show it. It is worked out from the records, and can be deleted.

A page reads only the rows that it shows, so it takes as long in a large class as in a small one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from grader.gradebook.roster import id_key
from grader.gradebook.term.results import TermStudent
from grader.record.database import encode
from grader.record.settings import Setting
from grader.record.site.folder import SiteFolder, open_database

_SCHEMA = """
CREATE TABLE setting (name TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE student (id TEXT PRIMARY KEY, words TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE tag (tag TEXT, student TEXT, PRIMARY KEY (tag, student)) WITHOUT ROWID;
CREATE INDEX tag_by_student ON tag (student);
CREATE TABLE trouble (subject TEXT PRIMARY KEY, text TEXT NOT NULL)
"""
EVERYONE = "all"  # the tag that every student has

State = Literal["missing", "excused", "running", "to_mark", "to_settle", "done"]


@dataclass(frozen=True)
class Dates:
    due: datetime
    cutoff: datetime | None
    closes: datetime | None  # the first moment at which work is after the cut-off and its grace
    is_extended: bool = False


@dataclass(frozen=True)
class Standing:
    """Where one student stands in one assignment."""

    state: State
    student: str = ""  # their id in its record, if it has work of theirs
    score: float | None = None
    dates: Dates | None = None  # their own; absent without a policy
    days_late: int = 0
    late_days_used: int = 0
    extension: str = ""  # for this assignment, as it was entered
    team: str = ""
    held_until: datetime | None = None  # the end of the longest extension in their team, or theirs


@dataclass(frozen=True)
class SiteStudent:
    id: str  # on the site; it does not change as work arrives
    name: str
    ids: Mapping[str, str]
    standings: Mapping[str, Standing]  # by assignment
    term: TermStudent  # over the assignments that count so far
    table_id: str = ""  # of their [[students]] table
    flags: tuple[str, ...] = ()  # provisional, falling, stopped

    @property
    def late_days_used(self) -> int:
        return sum(each.late_days_used for each in self.standings.values())

    @property
    def tags(self) -> set[str]:
        """By which lists are filtered, and students are found."""
        states = (f"{id}/{each.state}" for id, each in self.standings.items())
        ids = (id_tag(kind, id) for kind, id in self.ids.items())
        return {EVERYONE, *self.flags, *states, *ids}


@dataclass(frozen=True)
class SiteAssignment:
    id: str
    title: str
    folder: str  # as the term file gives it
    max_score: float
    wanted: tuple[str, ...]  # the names of the files to hand in
    timezone: str = ""
    dates: Dates | None = None  # the class's
    penalty: str = ""  # a sentence
    counts: Mapping[str, int] = field(default_factory=dict)  # by state
    extended_until: Sequence[datetime] = ()  # for each finished mark that an extension holds
    percents: Sequence[int] = ()  # how many finished marks are in each tenth
    median: float | None = None  # a percentage
    mistakes: Sequence[tuple[str, int]] = ()  # the commonest, each with how many made it


@dataclass(frozen=True)
class SiteTerm:
    assignments: Sequence[SiteAssignment] = ()  # in order of due date
    counted: Sequence[str] = ()  # the assignments that are in the totals so far
    counts: Mapping[str, int] = field(default_factory=dict)  # of everyone, and of each flag
    percents: Sequence[int] = ()
    median: float | None = None
    unjoined: Sequence[str] = ()


def id_tag(kind: str, id: str) -> str:
    return f"{kind}={id_key(id)}"


class Overview:
    def __init__(self, folder: SiteFolder) -> None:
        self._database = open_database(folder.overview, _SCHEMA, is_durable=False)
        self.close = self._database.close
        self.term = Setting(self._database, "term", SiteTerm)
        # A page that has changed something asks for a new overview, and waits for it.
        self.asked = Setting(self._database, "asked", float)
        self.answered = Setting(self._database, "answered", float)

    def student(self, id: str) -> SiteStudent | None:
        body = self._database.value("SELECT body FROM student WHERE id = ?", id)
        return None if body is None else self._database.decode(SiteStudent, body)

    def students(self, tag: str, page: slice, search: str = "") -> list[SiteStudent]:
        rows = self._database.query(
            "SELECT body FROM tag JOIN student ON student.id = tag.student "
            "WHERE tag = ? AND instr(words, ?) ORDER BY tag.student LIMIT ?, ?",
            *(tag, search.casefold(), page.start, page.stop - page.start),
        )
        return [self._database.decode(SiteStudent, body) for (body,) in rows]

    def save(self, term: SiteTerm, students: Sequence[SiteStudent]) -> None:
        bodies = {student.id: encode(student) for student in students}
        with self._database.transaction():
            old: dict[str, str] = dict(self._database.query("SELECT id, body FROM student"))
            stale = [(id,) for id, body in old.items() if bodies.get(id) != body]
            self._database.for_each("DELETE FROM student WHERE id = ?", stale)
            self._database.for_each("DELETE FROM tag WHERE student = ?", stale)
            for student in students:
                if old.get(student.id) != bodies[student.id]:
                    self._add(student, bodies[student.id])
            self.term.set(term)

    def troubles(self) -> dict[str, str]:
        """What keeps the background processes from their work, for the staff to read."""
        return dict(self._database.query("SELECT subject, text FROM trouble ORDER BY subject"))

    def set_trouble(self, subject: str, text: str) -> None:
        """An empty text says that it is over."""
        if self.troubles().get(subject, "") == text:
            return
        if text:
            self._database.query("REPLACE INTO trouble VALUES (?, ?)", subject, text)
        else:
            self._database.query("DELETE FROM trouble WHERE subject = ?", subject)

    def clear_troubles(self) -> None:
        """For a server that is starting: those of its last run may be over."""
        self._database.query("DELETE FROM trouble")

    def _add(self, student: SiteStudent, body: str) -> None:
        words = " ".join((student.id, student.name, *student.ids.values())).casefold()
        self._database.query("INSERT INTO student VALUES (?, ?, ?)", student.id, words, body)
        tags = [(tag, student.id) for tag in student.tags]
        self._database.for_each("INSERT INTO tag VALUES (?, ?)", tags)
