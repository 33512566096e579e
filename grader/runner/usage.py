"""Reads from the kernel what a worker and its offspring are doing. It runs in the sandbox.

The offspring of a worker are all the processes that it has started, at any depth.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

LINUX = sys.platform == "linux"

# Positions in /proc/PID/stat, counted from the field after the program's name.
_STATE, _PARENT, _SESSION, _STARTED, _RESIDENT = 0, 1, 3, 19, 21
_OWN_TICKS, _CHILDREN_TICKS = slice(11, 13), slice(13, 15)  # of CPU time; of children that ended
_AWAKE = (b"R", b"D", b"U")  # computing, or waiting for a core or a disk


class Usage(NamedTuple):
    cpu_seconds: float  # of all the offspring, living or ended
    memory_mb: float  # what the largest holds beyond the worker; a container limits their sum
    is_asleep: bool  # whether every thread is waiting, and not for a core or a disk
    active_seconds: dict[str, float]  # by thread: how long it has computed or waited for a core


class _Thread(NamedTuple):
    is_awake: bool
    active_seconds: float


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
    """What a worker's offspring use. If another process asks, the worker too has to be asleep."""
    if not LINUX:
        return _measure_with_ps(worker)
    family = _family(worker)
    if worker not in family:
        return Usage(0.0, 0.0, False, {})
    ticks = pages = 0
    for pid, fields in family.items():
        ticks += sum(map(int, fields[_CHILDREN_TICKS]))
        if pid != worker:
            ticks += sum(map(int, fields[_OWN_TICKS]))
        # A forked script shares the worker's pages, and is not charged for them.
        pages = max(pages, int(fields[_RESIDENT]) - int(family[worker][_RESIDENT]))
    threads = _threads(family)
    return Usage(
        cpu_seconds=ticks / os.sysconf("SC_CLK_TCK"),
        memory_mb=pages * os.sysconf("SC_PAGE_SIZE") / 2**20,
        is_asleep=_stay_asleep(worker, threads),
        active_seconds={name: thread.active_seconds for name, thread in threads.items()},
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


def _threads(pids: Iterable[int]) -> dict[str, _Thread]:
    """The threads of these processes, without our own."""
    threads = {}
    for pid in set(pids) - {os.getpid()}:
        with contextlib.suppress(OSError):  # it has just ended
            for name in os.listdir(f"/proc/{pid}/task"):
                path = f"{pid}/task/{name}"
                state = _stat(path)[:1] or [b"R"]
                nanoseconds = sum(map(int, proc(path, "schedstat").split()[:2]))
                threads[name] = _Thread(state[_STATE] in _AWAKE, nanoseconds / 1e9)
    return threads


def _stay_asleep(worker: int, threads: dict[str, _Thread]) -> bool:
    """Whether threads that look asleep really are.

    They are read one by one, so one may have woken or started another in between. And a thread
    that waits for a file system in user space, as rootless Docker has, is shown as asleep. So we
    queue behind it with a request of our own, and then see whether any thread has stirred.
    """
    if any(thread.is_awake for thread in threads.values()):
        return False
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
        return Usage(0.0, 0.0, False, {})
    offspring = _descendants(worker, {pid: row[0] for pid, row in rows.items()})
    is_asleep = worker == os.getpid() or rows[worker][1] not in _AWAKE
    cpu_seconds = sum(os.times()[2:4]) if worker == os.getpid() else 0.0  # of those that ended
    memory_mb = 0.0
    for pid in offspring:
        _, state, size, seconds = rows[pid]
        is_asleep = is_asleep and state not in _AWAKE
        cpu_seconds += seconds
        memory_mb = max(memory_mb, (size - rows[worker][2]) / 1024)
    return Usage(cpu_seconds, memory_mb, is_asleep, {})


def _seconds(clock: bytes) -> float:
    """`ps` writes a time as [[DAYS-]HOURS:]MINUTES:SECONDS."""
    numbers = reversed(clock.replace(b"-", b":").split(b":"))
    return sum(float(n) * unit for n, unit in zip(numbers, (1, 60, 3600, 86_400), strict=False))


def _ps(*options: str) -> bytes:
    import subprocess

    return subprocess.run(["/bin/ps", *options], capture_output=True, check=False).stdout
