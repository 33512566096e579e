"""What a system must offer so that `grader push` can deliver marks to it.

`workflows/push/` decides what to post, reads it back, tries again and keeps the record.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from grader.errors import GraderFault

REPORT_NAME = "report-{}.html"  # with its receipt


class Unreachable(GraderFault):
    """The system did not answer properly. The call may or may not have taken effect."""


@dataclass(frozen=True)
class MarkColumn:
    """The place in the system's gradebook that takes one assignment's marks."""

    name: str
    maximum: float  # marks are scaled to it
    takes_reports: bool = True
    takes_extra_credit: bool = False  # a mark over the maximum
    always_penalises: bool = False  # it takes a late penalty of its own, which cannot be waived
    # The team of each recipient whose mark goes to the whole team
    shared_marks: Mapping[str, str] = field(default_factory=dict)
    advice: tuple[str, ...] = ()  # for the instructor, such as how to release the marks


@dataclass(frozen=True)
class Standing:
    """What the system holds for one person."""

    mark: float | None = None  # as it was entered, before any penalty of the system's own
    receipts: frozenset[str] = frozenset()  # of the parcels whose reports they have
    refusal: str = ""  # why nothing may be posted, such as "Canvas excuses them"
    is_penalised: bool = False  # the system has taken a late penalty of its own off the mark
    is_waived: bool = False  # the system has been told to take no late penalty
    hides_reports: bool = False  # so that a report cannot be read back


@dataclass(frozen=True)
class Parcel:
    """One person's mark and report."""

    recipient: str
    mark: float  # out of the column's maximum
    report: str = ""  # a whole page of HTML
    receipt: str = ""  # names the report; empty if there is none to post
    is_priced: bool = False  # our late policy has been applied, so the system's must not be
    ends_waiver: bool = False  # an earlier parcel was priced, so the system's policy must return


class Destination(Protocol):
    """One assignment in one system. A call raises Unreachable, or InputError if it is refused."""

    @property
    def address(self) -> str:
        """Deliveries are recorded under it."""

    def column(self) -> MarkColumn: ...

    def recipient(self, ids: Mapping[str, str]) -> str:
        """The system's id for the student who has these ids, or "" if it has no such person."""

    def standings(self) -> Mapping[str, Standing]:
        """Everyone's, by recipient, in few calls. It may leave out receipts, and the unmarked."""

    def standing(self, recipient: str) -> Standing:
        """One person's, as it is now."""

    def post(self, parcel: Parcel) -> None:
        """Post once. If it fails, the caller reads what has arrived before it posts again."""
