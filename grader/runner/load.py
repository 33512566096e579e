"""Tells a case's own time from what a busy machine adds to it. It runs in the sandbox.

Limits count only the time in which a case computes, or sleeps of its own accord. The rest is the
machine's. Where that is so much that the case cannot be judged, the case ends as `OVERLOADED`.
"""

from __future__ import annotations

import contextlib
import time

from grader.runner.usage import Usage

STALL_SECONDS = 60.0  # by the clock; a case that gets less than LEAST_SHARE of them is given up
LEAST_SHARE = 1 / 200
HELD_UP_SHARE = 1 / 3  # a case that gets less of the clock's time than this is held up
INFLATION = 1.25  # how much more CPU time the same work may take when it is held up
_LONGEST_STEP = 0.5  # seconds; after a longer gap, we cannot say what happened in it


class Stopwatch:
    """Times one case, from the measures that it is given while the case is watched."""

    def __init__(self, cpu_limit: float) -> None:
        self._cpu_limit = cpu_limit
        self._watched = self._asleep = 0.0
        self._first_active: dict[str, float] = {}
        self._most_active = 0.0  # of any one thread, while it was watched
        self._checkpoint = (0.0, 0.0)  # the seconds watched, and the case's own seconds by then
        self._since = time.monotonic()

    def resume(self) -> None:
        """Leave out the time since the last measure, in which the case was waiting for us."""
        self._since = time.monotonic()

    def advance(self, usage: Usage | None = None) -> None:
        """Count the time since the last measure. With no `usage`, the case was awake in it."""
        now = time.monotonic()
        step, self._since = now - self._since, now
        self._watched += step
        if usage is None:
            return
        if usage.is_asleep:
            self._asleep += min(step, _LONGEST_STEP)
        for thread, seconds in usage.active_seconds.items():
            active = seconds - self._first_active.setdefault(thread, seconds)
            self._most_active = max(self._most_active, active)

    @property
    def asleep_seconds(self) -> float:
        """Measures are only samples, so this is kept within what the kernel's totals allow."""
        return max(min(self._asleep, self._watched - self._most_active), 0.0)

    def is_out_of_cpu(self, cpu_seconds: float) -> bool:
        """Whether the case would have passed its CPU limit on a quiet machine too."""
        is_held_up = cpu_seconds + self._asleep < HELD_UP_SHARE * self._watched
        return cpu_seconds > self._cpu_limit * (INFLATION if is_held_up else 1)

    def has_stalled(self, cpu_seconds: float) -> bool:
        """Whether the machine has lately given the case almost no time."""
        own_seconds = cpu_seconds + self.asleep_seconds
        watched_before, own_before = self._checkpoint
        if own_seconds - own_before >= LEAST_SHARE * STALL_SECONDS:
            self._checkpoint = (self._watched, own_seconds)
            return False
        return self._watched - watched_before > STALL_SECONDS


def _counter(path: str, name: bytes = b"") -> int:
    """The number after `name` in one of the kernel's files, or 0 if there is none."""
    with contextlib.suppress(OSError, ValueError, IndexError), open(path, "rb") as file:
        words = file.read().split()
        return int(words[words.index(name) + 1] if name else words[0])
    return 0


_KILLS_AT_START = _counter("/proc/vmstat", b"oom_kill")


def machine_ran_out_of_memory() -> bool:
    """Whether the kernel has ended a process to free memory, though we kept within our limit."""
    times_at_our_limit = (
        _counter("/sys/fs/cgroup/memory.events", b"oom")
        + _counter("/sys/fs/cgroup/memory/memory.failcnt")
        + _counter("/sys/fs/cgroup/memory/memory.memsw.failcnt")
    )
    return not times_at_our_limit and _counter("/proc/vmstat", b"oom_kill") > _KILLS_AT_START
