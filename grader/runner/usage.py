"""Reads from the kernel what a worker and its offspring are doing. It runs in the sandbox.

The offspring of a worker are all the processes that it has started, at any depth.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

LINUX = sys.platform == "linux"

# Positions in /proc/PID/stat, counted from the field after the program's name.
_PARENT, _SESSION, _STARTED, _RESIDENT = 1, 3, 19, 21
_OWN_TICKS, _CHILDREN_TICKS = slice(11, 13), slice(13, 15)  # of CPU time; of children that ended
_PAGE_FAULTS = slice(7, 11)


class Activity(Enum):
    """What the threads of a family of processes are doing, taken together."""

    BLOCKED = auto()  # one waits for a disk, or for whoever is measuring
    RUNNING = auto()  # one computes, or waits for a core
    STIRRING = auto()  # each was asleep when we looked, but some did not stay so
    ASLEEP = auto()


class Thread(NamedTuple):
    state: bytes  # the letter that `ps` gives it
    active_seconds: float  # spent computing, or waiting for a core
    turns: int  # on a core; 0 if the kernel does not count these two


class Usage(NamedTuple):
    cpu_seconds: float  # of all the offspring, living or ended
    memory_mb: float  # what the largest holds beyond the worker; a container limits their sum
    activity: Activity
    page_faults: int = 0
    threads: Mapping[str, Thread] = {}  # by id


def proc(pid: int | str, name: str) -> bytes:
    """The start of a file in /proc/PID, or nothing if the process has ended."""
    try:
        file = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
        try:
            return os.read(file, 4096)
        finally:
            os.close(file)
    except OSError:
        return b""


def state_of(pid: int) -> bytes:
    """The letter that `ps` gives a process, or nothing if there is no such process."""
    if LINUX:
        return proc(pid, "stat").rpartition(b") ")[2][:1]
    return _ps("-o", "state=", "-p", str(pid)).strip()[:1]


def measure(worker: int) -> Usage:
    """What a worker's offspring use. Its own activity counts too, unless it is the caller."""
    if not LINUX:
        return _measure_with_ps(worker)
    family = _family(worker)
    ticks = pages = page_faults = 0
    for pid, fields in family.items():
        if pid != os.getpid():
            page_faults += sum(map(int, fields[_PAGE_FAULTS]))
        ticks += sum(map(int, fields[_CHILDREN_TICKS]))
        if pid != worker:
            ticks += sum(map(int, fields[_OWN_TICKS]))
        # A forked script shares the worker's pages, and is not charged for them.
        pages = max(pages, int(fields[_RESIDENT]) - int(family[worker][_RESIDENT]))
    threads = _threads(family)
    activity = _activity({thread.state for thread in threads.values()})
    if activity is Activity.ASLEEP and not _stay_asleep(worker, threads):
        activity = Activity.STIRRING
    return Usage(
        cpu_seconds=ticks / os.sysconf("SC_CLK_TCK"),
        memory_mb=pages * os.sysconf("SC_PAGE_SIZE") / 2**20,
        activity=activity,
        page_faults=page_faults,
        threads=threads,
    )


def _stat(path: str) -> list[bytes]:
    return proc(path, "stat").rpartition(b") ")[2].split()


def _family(worker: int) -> dict[int, list[bytes]]:
    """The fields of /proc/PID/stat, for a worker and its offspring.

    An orphan is known by its session, or in a container by being younger than the worker.
    """
    processes = {}
    for name in filter(str.isdecimal, os.listdir("/proc")):
        if fields := _stat(name):
            processes[int(name)] = fields
    if worker not in processes:
        return {}
    is_container = b"grader.runner.supervisor" in proc(1, "cmdline")
    started = int(processes[worker][_STARTED])
    parents = {}
    for pid, fields in processes.items():
        parents[pid] = int(fields[_PARENT])
        is_adopted = is_container and parents[pid] == 1 and int(fields[_STARTED]) >= started
        if is_adopted or int(fields[_SESSION]) == worker:
            parents[pid] = worker
    return {pid: processes[pid] for pid in (worker, *_descendants(worker, parents))}


def _descendants(ancestor: int, parents: dict[int, int]) -> list[int]:
    children = defaultdict(list)
    for pid, parent in parents.items():
        if pid != ancestor:
            children[parent].append(pid)
    found = [ancestor]
    for pid in found:
        found += children[pid]
    return found[1:]


def _threads(pids: Iterable[int]) -> dict[str, Thread]:
    """The threads of these processes, without our own."""
    threads = {}
    for pid in set(pids) - {os.getpid()}:
        with contextlib.suppress(OSError):  # it has just ended
            for name in os.listdir(f"/proc/{pid}/task"):
                path = f"{pid}/task/{name}"
                state = proc(path, "stat").rpartition(b") ")[2][:1] or b"R"
                totals = proc(path, "schedstat").split() or [b"0"] * 3
                running, queued, turns = map(int, totals)
                threads[name] = Thread(state, (running + queued) / 1e9, turns)
    return threads


def _activity(states: set[bytes]) -> Activity:
    if b"D" in states or b"U" in states:
        return Activity.BLOCKED
    if b"R" in states:
        return Activity.RUNNING
    return Activity.ASLEEP


def _stay_asleep(worker: int, threads: dict[str, Thread]) -> bool:
    """Whether threads that look asleep really are.

    They are read one by one, so one may have woken or started another in between. And a thread
    that waits for a file system in user space, as rootless Docker has, is shown as asleep. So we
    queue behind it with a request of our own, and then see whether any thread has stirred.
    """
    os.statvfs("/")
    return _threads(_family(worker)) == threads


def _measure_with_ps(worker: int) -> Usage:
    """For macOS, which has no /proc."""
    rows = {}
    for line in _ps("-A", "-o", "pid=,ppid=,state=,rss=,time=,comm=").splitlines():
        number, parent, state, kilobytes, clock, *command = line.split()
        if not b"".join(command).endswith(b"ps"):
            rows[int(number)] = (int(parent), state[:1], int(kilobytes), _seconds(clock))
    if worker not in rows:
        return Usage(0.0, 0.0, Activity.RUNNING)
    offspring = _descendants(worker, {pid: row[0] for pid, row in rows.items()})
    states = set() if worker == os.getpid() else {rows[worker][1]}
    cpu_seconds = sum(os.times()[2:4]) if worker == os.getpid() else 0.0  # of those that ended
    memory_mb = 0.0
    for pid in offspring:
        _, state, size, seconds = rows[pid]
        states.add(state)
        cpu_seconds += seconds
        memory_mb = max(memory_mb, (size - rows[worker][2]) / 1024)
    return Usage(cpu_seconds, memory_mb, _activity(states))


def _seconds(clock: bytes) -> float:
    """`ps` writes a time as [[DAYS-]HOURS:]MINUTES:SECONDS."""
    numbers = reversed(clock.replace(b"-", b":").split(b":"))
    return sum(float(n) * unit for n, unit in zip(numbers, (1, 60, 3600, 86_400), strict=False))


def _ps(*options: str) -> bytes:
    import subprocess

    return subprocess.run(["/bin/ps", *options], capture_output=True, check=False).stdout
