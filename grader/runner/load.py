"""Tells a case's own time from what a busy machine adds to it. It runs in the sandbox.

Limits count only the time in which a case computes, or sleeps of its own accord. The rest is the
machine's. Where that is so much that the case cannot be judged, the case ends as `OVERLOADED`.
"""

from __future__ import annotations

import contextlib
import os
import time

from grader.runner.usage import Activity, Thread, Usage

STALL_SECONDS = 60.0  # by the clock; a case that gets less than LEAST_SHARE of them is given up
LEAST_SHARE = 1 / 200
HELD_UP_SHARE = 1 / 3  # a case that gets less of the clock's time than this is held up
INFLATION = 1.25  # how much more CPU time the same work may take when it is held up
_LONGEST_STEP = 0.5  # seconds; after a longer gap, we cannot say what happened in it
_IDLE_TURNS = 100  # waking this often with no page fault is a loop of naps, and not loading files
# Where a container sees its own memory, and the file that counts its kills, in versions 2 and 1.
_CONTROL_GROUPS = {"/sys/fs/cgroup": "memory.events", "/sys/fs/cgroup/memory": "memory.oom_control"}


class Stopwatch:
    """Times one case, from the measures that it is given while the case is watched."""

    def __init__(self, cpu_limit: float) -> None:
        self._cpu_limit = cpu_limit
        self.asleep_seconds = 0.0
        self._watched = 0.0
        self._since = time.monotonic()
        self._checkpoint = (0.0, 0.0)  # the seconds watched, and the case's own seconds by then
        # A stretch runs from one measure that finds no thread running to the next.
        self._stretch_start = Usage(0.0, 0.0, Activity.ASLEEP)
        self._stretch_seconds = 0.0
        self._was_blocked = False  # in this stretch
        self._idle_turns = 0

    def resume(self) -> None:
        """Leave out the time since the last measure, in which the case was waiting for us."""
        self._since = time.monotonic()

    def advance(self, usage: Usage | None = None) -> None:
        """Count the time since the last measure. With no `usage`, the case has just spoken."""
        now = time.monotonic()
        step, self._since = now - self._since, now
        self._watched += step
        self._stretch_seconds += step
        if usage is None or usage.activity is Activity.BLOCKED or step > _LONGEST_STEP:
            self._was_blocked = True
        if usage is not None and usage.activity in (Activity.STIRRING, Activity.ASLEEP):
            self.asleep_seconds += max(self._sleep_in_stretch(usage, step), 0.0)
            self._stretch_start, self._stretch_seconds, self._was_blocked = usage, 0.0, False

    def _sleep_in_stretch(self, end: Usage, last_step: float) -> float:
        """The kernel counts the time that threads compute or wait for a core.

        The rest is sleep, unless they were waiting for files, or some came and went unseen. Both of
        those bring page faults, and then we count only the step whose end found all fast asleep.
        """
        start, unaccounted, turns = self._stretch_start, self._stretch_seconds, 0
        for name, thread in end.threads.items():
            before = start.threads.get(name, Thread(b"", 0.0, 0))
            unaccounted -= thread.active_seconds - before.active_seconds
            turns += thread.turns - before.turns
        is_counted = any(thread.turns for thread in end.threads.values())
        is_same = (
            end.page_faults == start.page_faults and end.threads.keys() == start.threads.keys()
        )
        is_idle = is_counted and is_same and not self._was_blocked
        self._idle_turns = self._idle_turns + turns if is_same else 0
        if is_idle and (end.activity is Activity.ASLEEP or self._idle_turns >= _IDLE_TURNS):
            return unaccounted
        if end.activity is Activity.ASLEEP:
            return min(unaccounted, last_step, _LONGEST_STEP)
        return 0.0

    def is_out_of_cpu(self, cpu_seconds: float) -> bool:
        """Whether the case would have passed its CPU limit on a quiet machine too."""
        is_held_up = cpu_seconds + self.asleep_seconds < HELD_UP_SHARE * self._watched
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


def _kills_for_memory() -> int:
    """How many processes the kernel has ended to free memory.

    In a container, only its own are counted. The machine's count also has those that a classmate's
    container lost at its own limit.
    """
    for group, counts in _CONTROL_GROUPS.items():
        with contextlib.suppress(OSError), open(f"{group}/cgroup.procs", "rb") as members:
            if (
                os.path.exists(f"{group}/{counts}")
                and b"%d" % os.getpid() in members.read().split()
            ):
                return _counter(f"{group}/{counts}", b"oom_kill")
    return _counter("/proc/vmstat", b"oom_kill")


_KILLS_AT_START = _kills_for_memory()


def machine_ran_out_of_memory() -> bool:
    """Whether the kernel has ended a process to free memory, though we kept within our limit."""
    times_at_our_limit = (
        _counter("/sys/fs/cgroup/memory.events", b"oom")
        + _counter("/sys/fs/cgroup/memory/memory.failcnt")
        + _counter("/sys/fs/cgroup/memory/memory.memsw.failcnt")
    )
    return not times_at_our_limit and _kills_for_memory() > _KILLS_AT_START
