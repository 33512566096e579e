"""What a workflow tells its caller while it runs. The callback runs in the caller's thread."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """Something to tell the user now, and not when the run ends."""

    text: str


@dataclass(frozen=True)
class Caution:
    """Something is amiss, but the run goes on."""

    text: str


@dataclass(frozen=True)
class StudentsGraded:
    """Sent with `done` at 0 when the assignment has been built, and then after each student."""

    done: int
    total: int


@dataclass(frozen=True)
class Counted:
    """Sent after each of the many steps of an activity, such as "Fetching"."""

    activity: str
    done: int
    total: int


Progress = Notice | Caution | StudentsGraded | Counted
OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The callback of a caller that wants only the result."""
