"""What this process is busy with. Slow steps name themselves here, and `cli/status.py` shows it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class Activity:
    name: str  # such as "Building the sandbox's image"
    done: int = 0
    total: int = 0  # of its steps, if it counts them
    began: float = field(default_factory=time.monotonic)


_under_way: list[Activity] = []  # in every thread, the oldest first


@contextmanager
def doing(name: str, total: int = 0) -> Iterator[Activity]:
    """Name the work of a block, or of a function. With a `total`, it keeps `done` up to date."""
    activity = Activity(name, total=total)
    _under_way.append(activity)
    try:
        yield activity
    finally:
        _under_way.remove(activity)


def current_activity() -> Activity | None:
    """The newest that counts its steps, since it says most. Otherwise the newest."""
    activities = list(_under_way)
    counting = [activity for activity in activities if activity.total]
    return next(reversed(counting or activities), None)
