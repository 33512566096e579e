"""A decision, and the step in which a marker made it. A step is a line of decisions/NAME.jsonl.

No step is ever changed. A later decision names those that it replaces, so logs that were written
apart can be put together in any order, and a disagreement shows.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from grader.gradebook.sheet import number
from grader.intake.times import read_time
from grader.tables import Table

MAX_COMMENT = 4000
CLASS = ""  # in place of a student, for a decision about everyone

Action = Literal[
    "mark",
    "comment",
    "note",
    "add",
    "score",
    "accept",
    "group",
    "leave",
    "attempt",
    "file",
    "repair",
    "submitted",
    "extend",
    "id",
    "assign",
    "rubric",
    "void",
    "withdraw",
]
# These bear on which files count, and on when they were handed in.
CHOICES = ("attempt", "file", "repair", "submitted", "extend", "id")
# These give or take points for the code that was graded.
FOR_THE_CODE: tuple[Action, ...] = ("add", "score", "mark")
# These are about a person or the class, so they outlast a resubmission.
UNTIED = ("extend", "id", "assign", "rubric", "void", "note")

Number = Annotated[float, Field(ge=-1_000_000, le=1_000_000, allow_inf_nan=False)]
_SPAN = re.compile(r"\+?(\d{1,3}(?:[.,]\d+)?)\s?(d|days?|h|hours?)")


class Target(Table):
    """Exactly what a decision is about, within its submission."""

    attempt: str = ""
    """The attempt that was marked, chosen or given a time."""
    code: str = ""
    """A hash of the code for which points were given or taken."""
    reasons: tuple[str, ...] = ()
    """The keys of the reasons that were accepted."""
    losses: Mapping[str, str] = Field(default_factory=dict)
    """For a cluster: a hash of what failed in each part."""
    cases: Mapping[str, tuple[str, ...]] = Field(default_factory=dict)
    """For a cluster: the cases that its members all failed, by part."""
    lost: Number = 0.0
    """For a cluster: the points that the student lost in those parts."""


class Decision(Table):
    action: Action
    student: str = ""
    """Empty for a decision about the whole class."""
    team: tuple[str, ...] = ()
    """Every member at the time, if it is for the student's whole team."""
    submission: str = ""
    """The code of the submission that the marker looked at."""
    about: Target | None = None
    """If absent, it is taken from the folder when the decision first applies there."""
    part: str = ""
    items: tuple[str, ...] = ()
    """The ids of the rubric items of a mark."""
    points: Number | None = None
    """In a mark, these stand in place of the items' sum."""
    is_bonus: bool = False
    """Whether the points may take the mark over the maximum."""
    text: str = Field(default="", max_length=MAX_COMMENT)
    """The student reads this, unless it is a note."""
    file: str = ""
    line: int = Field(default=0, ge=0)
    """The line of `file` that a comment is on, or its page if it is a PDF; 0 for the whole."""
    quote: str = ""
    """That line's text, by which it is found again in a changed file."""
    value: str = Field(default="", max_length=500)
    """As in an adjustments file; or a cluster's key, a rubric item's id, or an assigned marker."""
    attachment: str = ""
    """The hash of the file that a repair adds. `value` is its name."""
    mends: str = ""
    """The graded file that a repair stands for, if a marker edited it in place."""
    overrules: Number | None = None
    """The points that assignment.toml or an adjustments file gave when this was decided."""
    replaces: tuple[str, ...] = ()
    """Earlier decisions, each as its step's id, a dot, and its position in that step from 0."""

    @model_validator(mode="after")
    def _has_its_value(self) -> Self:
        if self.action in ("add", "rubric", "score") and self.points is None:
            raise ValueError(f"{self.action} needs points")
        if self.action in ("attempt", "extend", "submitted"):
            typed_value(self.action, self.value)
        return self

    @property
    def labels(self) -> tuple[str, ...]:
        return self.team or (self.student,)

    @property
    def is_credit(self) -> bool:
        """Whether it may make up for failed cases, which a repair could then pay for again."""
        return self.action == "score" or (self.action == "add" and (self.points or 0) > 0)


class LogLine(Table):
    """One step of one marker. It is applied, and undone, as a whole."""

    format_version: Literal[1, 2] = 2
    id: str = Field(pattern="^[0-9a-f]{8,32}$")
    assignment: str
    marker: str = Field(min_length=1, max_length=100)
    time: AwareDatetime
    decisions: tuple[Decision, ...] = ()
    undoes: str = ""
    """The id of an earlier step, which then counts as if it had never been taken."""
    attachments: Mapping[str, str] = Field(default_factory=dict)
    """The files that its decisions add, in Base64, by their hashes."""


@dataclass(frozen=True)
class RecordedDecision:
    """A decision that has been neither undone nor replaced, with who made it and when."""

    id: str
    decision: Decision
    marker: str  # for a row of a spreadsheet, the file's path
    time: datetime
    row: int = 0  # its line, if it is a row of a spreadsheet
    about: Target | None = None  # the decision's own, or what it was found to be about
    names_team: bool = False  # it is a row with a team's name for its student

    @property
    def step(self) -> str:
        return self.id.partition(".")[0]

    @property
    def who(self) -> str:
        return f"{self.marker}, line {self.row}" if self.row else self.marker

    @property
    def is_personal(self) -> bool:
        return not (self.names_team or self.decision.team)


@lru_cache(maxsize=1024)
def typed_value(action: Action, value: str) -> str | float | datetime | timedelta:
    """What a decision's value means. Raises ValueError if it does not suit the action."""
    if action == "attempt":
        return number(value)
    if action == "extend" and (span := _SPAN.fullmatch(value.lower())):
        return timedelta(hours=number(span[1]) * (24 if span[2][0] == "d" else 1))
    if action == "extend":
        try:
            return read_time(value)
        except ValueError as error:
            raise ValueError(f"{error}, or like 2 days") from error
    if action == "submitted":
        return read_time(value)
    return value.casefold() if action == "id" else value
