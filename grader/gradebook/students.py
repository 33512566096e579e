"""Who handed work in, and who is in the class."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from difflib import get_close_matches

from grader.gradebook.roster import Person, id_key, name_key
from grader.gradebook.sheet import heading
from grader.gradebook.teams.listing import ListedMember
from grader.intake.live.source import Unfetched

RETURNING_SYSTEMS = ("brightspace", "canvas", "moodle")  # each is also a kind of id


@dataclass(frozen=True)
class Sender:
    """The name under which a source files attempts. It may be a student's or a team's."""

    id: str
    key: str  # by which its source knows it; empty until a source has been seen
    name: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)
    lms: str = ""  # the system that it came from, if that hands reports back
    return_as: str = ""  # the path in a feedback zip by which that system knows it
    team: str = ""  # if it stands for one member's share in work whose own sender is not known


@dataclass(frozen=True)
class ClassList:
    """What the roster and the file of teams said when they were last read."""

    roster_file: str = ""
    roster: Mapping[int, Person] = field(default_factory=dict)  # by line
    teams_file: str = ""
    team_members: tuple[ListedMember, ...] = ()
    lms_due: datetime | None = None  # if an LMS gave the roster, which then has only own dates
    unfetched: tuple[Unfetched, ...] = ()


@dataclass(frozen=True)
class ReturnAddress:
    """Where in a feedback zip a report must be for the LMS to hand it back."""

    lms: str
    path: str
    is_shared: bool = False  # the LMS may give that file to the whole team


@dataclass(frozen=True)
class Student:
    id: str  # unique whatever the letter case, and safe as a file's name
    name: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)  # by kind: username, email, canvas, ...
    senders: tuple[str, ...] = ()  # whose attempts count as theirs; none if they did not submit
    team: str = ""
    teammates: tuple[str, ...] = ()  # the other members
    in_class: bool = True
    roster_line: int | None = None
    unjoined: str = ""  # why no line of the roster is known to be theirs
    due: datetime | None = None  # their own, from the LMS
    is_due_early: bool = False  # before the class's date in the LMS
    cutoff: datetime | None = None
    lms_status: str = ""
    has_lms_extension: bool = False
    is_draft: bool = False
    listed_times: Mapping[str, str] = field(default_factory=dict)  # a worksheet's, by sender
    return_address: ReturnAddress | None = None
    unfetched: str = ""  # why their latest work could not be fetched

    @property
    def has_mark(self) -> bool:
        return self.in_class and bool(self.senders)

    @property
    def person(self) -> Person:
        return Person(self.name, self.ids)


@dataclass(frozen=True)
class Meaning:
    """Whom a label in a decision stands for."""

    students: tuple[str, ...]
    is_team: bool = False


class Directory:
    """Finds students by any of their ids, by their name, or by their team's."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._exact: dict[str, Meaning] = {}
        self._people: dict[str, set[str]] = defaultdict(set)
        self._teams: dict[str, Meaning] = {}
        for student in students:
            self._add(student)

    def find(self, label: str) -> Meaning:
        """Raises LookupError, with a sentence, unless the label has exactly one meaning."""
        if label in self._exact:
            return self._exact[label]
        owners = self._people.get(id_key(label)) or self._people.get(name_key(label))
        if owners and len(owners) > 1:
            raise LookupError(f"{label} could be {' or '.join(sorted(owners)[:5])}. Use an id")
        if owners:
            return Meaning(tuple(owners))
        if heading(label) in self._teams:
            return self._teams[heading(label)]
        close = get_close_matches(label, self._exact, 1)
        advice = f"The closest is {close[0]}" if close else "Use an id from grades.csv"
        raise LookupError(f"{label} is in neither the download nor the roster. {advice}")

    def _add(self, student: Student) -> None:
        if student.senders:
            self._exact[student.id] = Meaning((student.id,))
        keys = [id_key(id) for id in (student.id, *student.ids.values())]
        for key in filter(None, (*keys, name_key(student.name))):
            self._people[key].add(student.id)
        if student.team:
            team = Meaning(tuple(sorted((student.id, *student.teammates))), is_team=True)
            # Work may have been marked under its sender's id before the teams were known.
            for name in (student.team, *student.senders):
                self._teams[heading(name)] = team
