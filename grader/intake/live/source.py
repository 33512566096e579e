"""What a system must offer so that `grader grade` can take work from it, and answer that work."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Protocol

from grader.intake.attempt import words
from grader.marking.handed_in.tree import Node

NEVER = datetime(2999, 1, 1, tzinfo=UTC)  # the due date of someone whose override has none

OnCount = Callable[[int, int], None]  # how many are done, and of how many


@dataclass(frozen=True)
class Owner:
    """The student or team under whom a system files work."""

    key: str  # the same in every run
    label: str  # from which their id in the folder is made
    name: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Participant:
    """A student in the system's class."""

    person: Owner
    team: Owner | None = None
    due: datetime | None = None  # their own, if it is not the class's
    cutoff: datetime | None = None


@dataclass(frozen=True)
class Listing:
    """The class and its dates. Git has none of these."""

    participants: tuple[Participant, ...] = ()
    due: datetime | None = None
    cutoff: datetime | None = None
    timezone: str = ""  # the course's, if the system tells it


@dataclass(frozen=True)
class HandIn:
    """One attempt that a system holds. Its files are fetched only if it is new."""

    owner: Owner
    version: str  # names these files, so that they are fetched once
    time: datetime
    fetch: Callable[[], AbstractContextManager["HandedInFiles"]]
    is_head: bool = False  # `time` is now, and it is new unless the latest attempt has its version
    doubt: str = ""  # why it may not count as handed in, as for a draft


@dataclass(frozen=True)
class HandedInFiles:
    nodes: Sequence[Node]
    claimed_time: datetime | None = None  # by the student, such as a commit's date


@dataclass(frozen=True)
class Unfetched:
    """Someone whose work could not be fetched."""

    owner: Owner
    cause: str


@dataclass(frozen=True)
class Note:
    """Early feedback on its way to a student or a team."""

    text: str
    receipt: str  # letters and digits, by which the system can be seen to have it


class Source(Protocol):
    """One assignment in one system. A call raises Unreachable, or InputError if it is refused."""

    @property
    def address(self) -> str: ...

    @property
    def system(self) -> str:
        """Such as "Moodle"."""

    def listing(self, on_count: OnCount) -> Listing:
        """Read the class afresh. Call this before the others."""

    def hand_ins(self, only_recent: bool = False) -> Sequence[HandIn | Unfetched]:
        """Every attempt, each owner's oldest first.

        With `only_recent`, those that an earlier call has given may be left out.
        """

    def why_notes_are_unseen(self) -> str:
        """Empty, unless a setting keeps early feedback from the students."""

    def answer(self, owner: str, note: Note) -> bool:
        """Give the note to the owner with this key, unless they have it or have been marked.

        Return whether they have it now.
        """


def label_for(name: str, number: object) -> str:
    """As in a download, such as given-family-501."""
    return "-".join([*words(name)[:8], str(number)])


def team_owners(system: str, id_kind: str, names: Mapping[int, str]) -> dict[int, Owner]:
    """An owner for each group, by its number. No two names differ only in case or punctuation."""
    plain = {number: "".join(words(name)) for number, name in names.items()}
    owners = {}
    for number, name in names.items():
        if not plain[number] or list(plain.values()).count(plain[number]) > 1:
            name = f"{name} ({number})".strip()
        # An id of the students' kind keeps a team from being joined to a student of its name.
        ids = {id_kind: f"group {number}"}
        owners[number] = Owner(f"{system} group {number}", label_for(name, number), name, ids)
    return owners
