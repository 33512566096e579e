"""The model of term.json. `record/term_folder.py` reads and writes it, on the host.

A field's name is its stored key. A new field needs a default, so that older files still open.
"""

from typing import Literal

from pydantic import Field

from grader.results import Step, Stored

MarkState = Literal["marked", "missing", "excused", "unmarked"]


class TermAssignment(Stored):
    id: str
    title: str
    weight: float
    max_score: float
    due: str = ""
    """Empty if it is not known."""


class TermMark(Stored):
    """How one assignment counts for one student."""

    assignment: str
    state: MarkState
    """`unmarked` is work on which the grader failed. It counts as 0 until it has a mark."""
    percent: float | None = None
    score: float = 0
    """In the assignment's own points."""
    earned: float = 0
    """The sum of the parts, from which the steps lead to the score."""
    steps: tuple[Step, ...] = ()
    days_late: int = 0
    late_days_used: int = 0
    dropped: bool = False
    doubt: str = ""
    """Why the mark is not final. For staff only."""


class TermStudent(Stored):
    student: str
    name: str = ""
    ids: dict[str, str] = Field(default_factory=dict)
    late_days: int = 0
    """The student's budget."""
    extension: str = ""
    marks: tuple[TermMark, ...] = ()
    """In the order of the term's assignments."""
    total: float | None = None
    """A percentage. A student who is excused from everything has none."""

    @property
    def late_days_used(self) -> int:
        return sum(mark.late_days_used for mark in self.marks)

    @property
    def is_provisional(self) -> bool:
        return any(mark.doubt for mark in self.marks)


class TermResults(Stored):
    """term.json: every student's marks and total."""

    format_version: Literal[1] = 1
    title: str
    term_file: str = ""
    """Its path from this file's folder."""
    late_days: int = 0
    drop_lowest: int = 0
    assignments: tuple[TermAssignment, ...] = ()
    """In order of due date."""
    students: tuple[TermStudent, ...] = ()
    unjoined: tuple[str, ...] = ()
    """A line for each submission that belongs to nobody on the roster."""
    remarks: tuple[str, ...] = ()
    """What could not be checked, or had to be worked out."""
