"""The term file, which an instructor writes. The `term` workflow loads it, on the host."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from grader.gradebook.policy import Moment
from grader.tables import Table

MAX_ASSIGNMENTS = 200

Days = Annotated[int, Field(ge=0, le=1000, strict=True)]
Positive = Annotated[float, Field(gt=0, le=1_000_000, allow_inf_nan=False, strict=True)]
Text = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
Id = Annotated[str, Field(min_length=1, max_length=200, coerce_numbers_to_str=True)]
Address = Annotated[str, Field(max_length=1000, pattern=r"^https?://\S+$")]

_SPAN = re.compile(r"(\d{1,3}(?:\.\d+)?)\s?(d|days?|h|hours?)", re.I)


class AssignmentTable(Table):
    """One [[assignments]] table."""

    folder: Text
    """What `grader grade --out` wrote, from the term file's folder."""
    weight: Positive
    """Its share of the total, relative to the other weights."""
    due: Moment | None = None
    """Its place in the order, if it was graded with no policy."""
    policy: Text | None = None
    """The late policy, for an assignment that is handed in on the site."""
    teams: Text | None = None
    """Who works with whom, for an assignment that is handed in on the site."""
    assignment: Text | None = None
    """Its id in the course, if the site is to start a folder that has another name."""
    uploads: bool = True
    """Whether students may hand it in on the site."""
    released: bool = False
    """Whether students may read their marks and reports on the site."""
    regrades_until: Moment | None = None
    """The closing date for regrade requests. A date alone means 23:59 on that day."""
    item: Text | None = None
    """Its column in the gradebook, if that is not named like the assignment."""
    points: Positive | None = None
    """What that column is out of, if the gradebook does not say."""


class StudentTable(Table):
    """One [[students]] table: what is different for one student."""

    id: Id
    """Any of their ids, or a name that only they have."""
    late_days: Days | None = None
    """Their whole budget, in place of the class's."""
    extension: str = ""
    """Such as "2 days" or "36 hours", on every assignment."""
    excused: tuple[Text, ...] = ()
    """The ids of assignments that do not count for them."""
    also: tuple[Id, ...] = ()
    """Other ids under which they handed work in."""

    @field_validator("extension")
    @classmethod
    def _is_a_span(cls, text: str) -> str:
        if text and not _SPAN.fullmatch(text):
            raise ValueError(f'{text[:40]!r} is not a length of time, such as "2 days"')
        return text

    @property
    def standing_extension(self) -> timedelta:
        span = _SPAN.fullmatch(self.extension)
        if not span:
            return timedelta()
        if span[2].lower().startswith("d"):
            return timedelta(days=float(span[1]))
        return timedelta(hours=float(span[1]))


class StaffTable(Table):
    """One [[staff]] table."""

    id: Annotated[str, Field(pattern=r"^\w[\w .@'-]{0,59}$", coerce_numbers_to_str=True)]
    """The name under which their decisions are recorded."""
    role: Literal["instructor", "marker"] = "marker"


class LtiTable(Table):
    """The [lti] table: what the LMS shows once the site is registered there as a tool."""

    issuer: Text
    client_id: Id
    deployment_id: Id
    login_url: Address
    """Where the LMS takes authentication requests."""
    token_url: Address
    keys_url: Address
    """The LMS's public key set."""
    audience: Text | None = None
    """The OAuth2 audience, if the LMS gives one, as Brightspace does."""
    course: Id | None = None
    """The LMS's id for the course. The first launch shows it."""


class TermFile(Table):
    """The file given to `grader term` and `grader serve`."""

    format_version: Literal[1] = 1
    title: Text = "Term"
    roster: Text | None = None
    """Who is in the class. By default, the rosters that the assignments were graded with."""
    late_days: Days = 0
    """Each student's budget."""
    drop_lowest: Days = 0
    """How many of each student's marks are left out of their total."""
    total_item: Text | None = None
    """The gradebook's column for the total. By default, one named Term total, if there is one."""
    not_in_class: tuple[Id, ...] = ()
    """The ids of students to leave out, such as those who withdrew."""
    assignments: tuple[AssignmentTable, ...] = Field(min_length=1, max_length=MAX_ASSIGNMENTS)
    students: tuple[StudentTable, ...] = ()
    staff: tuple[StaffTable, ...] = ()
    """Who may sign in to the site, besides the students."""
    lti: LtiTable | None = None

    @field_validator("staff")
    @classmethod
    def _each_is_listed_once(cls, staff: tuple[StaffTable, ...]) -> tuple[StaffTable, ...]:
        seen = set()
        for table in staff:
            if table.id.casefold() in seen:
                raise ValueError(f"{table.id} is listed twice")
            seen.add(table.id.casefold())
        return staff

    @model_validator(mode="after")
    def _something_counts(self) -> Self:
        if self.drop_lowest >= len(self.assignments):
            raise ValueError(
                f"drop_lowest is {self.drop_lowest}, which leaves none of the "
                f"{len(self.assignments)} assignments. Make it smaller"
            )
        return self
