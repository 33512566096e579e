"""The late policy: when work is due, and what lateness costs.

`Deadline.penalty` is the only place where lateness is priced, with or without a term's late days.
"""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, field_validator, model_validator

from grader.intake.times import read_time
from grader.model.text import counted
from grader.results import Timing
from grader.tables import Table

DAY = timedelta(days=1)
_MOST_PERIODS = 10_000  # so that a tiny penalty cannot take a date out of the calendar


def _moment(value: object) -> datetime:
    return read_time(value.isoformat() if isinstance(value, date) else str(value))


Moment = Annotated[datetime, BeforeValidator(_moment)]


class Policy(Table):
    """The file given as --policy."""

    format_version: Literal[1] = 1
    timezone: str
    """Such as America/Toronto. Times with no zone, here and in the download, are in this one."""
    due: Moment
    """A date alone means 23:59 on that day."""
    cutoff: Moment | None = None
    """Attempts after this are not counted."""
    grace_minutes: int = Field(0, ge=0, le=100_000)
    """Work this soon after the due date, or after the cut-off, counts as before it."""
    penalty_percent: float = Field(0, ge=0, le=100)
    """Lost for each day or hour begun since the due date."""
    penalty_per: Literal["day", "hour"] = "day"
    penalty_of: Literal["maximum", "earned"] = "maximum"
    """Whether the percentage is of the assignment's points or of the student's."""
    max_penalty_percent: float = Field(100, ge=0, le=100)

    @field_validator("timezone")
    @classmethod
    def _zone_exists(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError) as error:
            raise ValueError(f"{name!r} is not a zone's name, such as America/Toronto") from error
        return name

    @model_validator(mode="after")
    def _cutoff_follows_due(self) -> Self:
        if self.cutoff and self.local(self.cutoff) < self.local(self.due):
            raise ValueError("cutoff is before due")
        return self

    def local(self, time: datetime) -> datetime:
        """As the clock on the wall showed it, to the minute: a day late is not an hour longer
        when the clocks change, and 23:59:30 is not after 23:59."""
        zoned = time.astimezone(ZoneInfo(self.timezone)) if time.tzinfo else time
        return zoned.replace(tzinfo=None, second=0, microsecond=0)

    def extension_to(self, until: datetime | timedelta) -> timedelta:
        """The length of an extension that is given as a length or as a new due date."""
        if isinstance(until, timedelta):
            return until
        return self.local(until) - self.local(self.due)


@dataclass(frozen=True)
class Allowance:
    """What a term gives one student on one assignment."""

    late_days: int = 0  # those that are left after the assignments before it
    extension: timedelta = timedelta()  # a standing one
    is_uncertain: bool = False  # an earlier mark is in doubt, and so are the days left


@dataclass(frozen=True)
class Penalty:
    label: str
    percent: float
    of: Literal["maximum", "earned"]
    days_late: int = 0
    late_days_used: int = 0


@dataclass(frozen=True)
class Deadline:
    """The policy as it applies to one student. An extension moves the cut-off too."""

    policy: Policy
    extension: timedelta = timedelta()  # their own, for this assignment
    own_cutoff: datetime | None = None  # from the LMS
    allowance: Allowance = Allowance()

    @property
    def due(self) -> datetime:
        return self.policy.local(self.policy.due) + self._longest_extension

    @property
    def cutoff(self) -> datetime | None:
        if not self.policy.cutoff:
            return None
        extended = self.policy.local(self.policy.cutoff) + self._longest_extension
        return max(extended, self.policy.local(self.own_cutoff or extended))

    @property
    def last_moment(self) -> datetime:
        """Until when work can still be handed in.

        With no cut-off, that is until the late days are spent and the penalty has stopped growing.
        """
        policy = self.policy
        grace = timedelta(minutes=policy.grace_minutes)
        if self.cutoff:
            return self.cutoff + grace
        periods = 0
        if policy.penalty_percent:
            periods = math.ceil(policy.max_penalty_percent / policy.penalty_percent) - 1
        periods = min(max(periods, 0), _MOST_PERIODS)
        lateness = self.allowance.late_days * DAY + periods * self._period
        return self.due + max(lateness, grace)

    def is_cut_off(self, time: datetime | None) -> bool:
        return bool(time and self.cutoff and self._past(time, self.cutoff))

    def penalty(self, time: datetime, spend_late_days: bool = True) -> Penalty | None:
        """What work handed in at this time loses, after any late days. None if it is not late."""
        policy = self.policy
        if not self._past(time, policy.local(policy.due) + self.extension):
            return None
        late = self._past(time, self.due)
        days_late = math.ceil(late / DAY)
        used = min(days_late, self.allowance.late_days) if spend_late_days else 0
        periods = max(math.ceil((late - used * DAY) / self._period), 0)
        percent = min(periods * policy.penalty_percent, policy.max_penalty_percent)
        whole = "points earned" if policy.penalty_of == "earned" else "maximum"
        cost, unforgiven = f"{percent:g}% of the {whole}", counted(periods, policy.penalty_per)
        times = f"{shown(policy.local(time))}, due {shown(self.due)}"
        if self.allowance.extension > self.extension:
            times += " with your standing extension"
        if not late:
            label = f"Handed in {times}: in time"
        elif not used:
            label = f"Late: handed in {times}. {unforgiven} begun, so {cost}"
        else:
            spent = f"{counted(days_late, 'day')} begun, {counted(used, 'late day')} spent"
            outcome = f"{cost} for {unforgiven}" if periods else "no penalty"
            label = f"Handed in {times}. {spent}, so {outcome}"
        return Penalty(label, percent, policy.penalty_of, days_late, used)

    def timing(self, time: datetime | None, cut_off: bool = False) -> Timing:
        """The times and the terms behind a penalty, for a student's result."""
        policy = self.policy
        return Timing(
            class_due=shown(policy.local(policy.due)),
            due=shown(self.due),
            handed_in=shown(policy.local(time)) if time else "",
            cut_off=cut_off,
            grace_minutes=policy.grace_minutes,
            penalty_percent=policy.penalty_percent,
            penalty_per=policy.penalty_per,
            penalty_of=policy.penalty_of,
            max_penalty_percent=policy.max_penalty_percent,
        )

    @property
    def _longest_extension(self) -> timedelta:
        return max(self.extension, self.allowance.extension)

    @property
    def _period(self) -> timedelta:
        return DAY if self.policy.penalty_per == "day" else timedelta(hours=1)

    def _past(self, time: datetime, limit: datetime) -> timedelta:
        """How long after the limit the time is. Within the grace, that is nothing."""
        late = self.policy.local(time) - limit
        return late if late > timedelta(minutes=self.policy.grace_minutes) else timedelta()


def shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %z}".strip()
