"""A worker that is kept after its case, and the workers that are forked from it for later cases.

This is how a notebook's cells run once. It runs in the supervisor. The origin has run student
code, so it is never sent a case, and is stopped except while it forks.
"""

from __future__ import annotations

import contextlib
import os
import select
import signal
import socket
import time
from functools import partial

from grader.runner.child import TICK, Child, run_as
from grader.runner.forking import fork_on_request
from grader.runner.messages import CaseLimits, Job
from grader.runner.usage import LINUX, proc, state_of

ANSWER_SECONDS = 20  # by the clock, for a step that takes milliseconds
_ENDED = (b"Z", b"X", b"")


class Origin(Child):
    def __init__(self, job: Job, limits: CaseLimits) -> None:
        self._root = os.getcwd()
        self._control, theirs = socket.socketpair()
        with theirs:
            super().__init__(job, limits, after_first_case=partial(self._serve, theirs))

    def _serve(self, control: socket.socket, requests: int, replies: int) -> None:
        """This alone runs in the worker."""
        self._control.close()
        fork_on_request(self._root, control, requests, replies)

    def settle(self) -> bool:
        """After its case: end all that it started. False if it is not fit to fork from."""
        if self._listen() != b"ready":
            return False
        self._signal(signal.SIGSTOP)
        return self.end_all_others()

    def fork(self, limits: CaseLimits) -> Fork | None:
        """A worker for one case, or None if the origin makes none."""
        requests, to_worker = os.pipe()
        from_worker, replies = os.pipe()
        self._signal(signal.SIGCONT)
        with contextlib.suppress(OSError):
            socket.send_fds(self._control, [b"f"], [requests, replies])
        os.close(requests)
        os.close(replies)
        said = self._listen()
        self._signal(signal.SIGSTOP)
        if said.isdigit() and self._is_parent_of(int(said)):
            return Fork(self, limits, int(said), to_worker, from_worker)
        os.close(to_worker)
        os.close(from_worker)
        return None

    def is_alive(self) -> bool:
        return self._usage is None and not self._ended()

    def end_all_others(self) -> bool:
        """End the student's other processes. False if some remain."""
        uid = self.job.surroundings.uid
        if uid is None:
            return True  # they cannot be told from the user's own
        deadline = time.monotonic() + ANSWER_SECONDS
        while others := [pid for pid in _processes_of(uid) if pid != self.pid]:
            if time.monotonic() > deadline:
                return False
            run_as(uid, partial(_end, others))
        if self.job.surroundings.container:
            self._collect_orphans()
        return True

    def kill(self, offspring: bool) -> None:
        self._control.close()
        super().kill(offspring)

    def _collect_orphans(self) -> None:
        """A container's first process inherits them, and they count against its limit."""
        for name in filter(str.isdigit, os.listdir("/proc")):
            if int(name) != self.pid:
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(int(name), os.WNOHANG)

    def _is_parent_of(self, pid: int) -> bool:
        if not LINUX:
            return pid > 1
        return proc(pid, "stat").rpartition(b") ")[2].split()[1:2] == [b"%d" % self.pid]

    def _listen(self) -> bytes:
        deadline = time.monotonic() + ANSWER_SECONDS
        while self.is_alive() and time.monotonic() < deadline:
            if select.select([self._control], [], [], TICK)[0]:
                with contextlib.suppress(OSError):
                    return self._control.recv(16)
                break
        return b""

    def _signal(self, number: int) -> None:
        if self._usage is None:
            os.kill(self.pid, number)


class Fork(Child):
    """A worker for one case. It is the origin's child, so the supervisor cannot wait for it."""

    def __init__(
        self, origin: Origin, limits: CaseLimits, pid: int, requests: int, replies: int
    ) -> None:
        self._origin, self.job, self.limits, self.pid = origin, origin.job, limits, pid
        self._attach(requests, replies)
        # A new fork does not count the pages of libraries yet, which would look like growth.
        self._resident_before = self._peak = origin.resident_mb()
        self._cpu = 0.0

    def cpu(self) -> float:
        self._cpu = max(self._cpu, super().cpu())
        return self._cpu

    def has_grown(self) -> bool:
        return True  # so it is never given a second case

    def peak_mb(self) -> float:
        return self._peak - self._resident_before

    def kill(self, offspring: bool) -> None:
        self._ended()
        surroundings = self.job.surroundings
        # Elsewhere this is root, which must not signal a number that a student has named.
        if surroundings.container or surroundings.uid is None:
            for target in (-self.pid, self.pid):
                with contextlib.suppress(OSError):
                    os.kill(target, signal.SIGKILL)
        os.close(self._requests)
        os.close(self._replies)
        deadline = time.monotonic() + ANSWER_SECONDS
        is_done = not offspring or self._origin.end_all_others()
        while is_done and not self._ended():
            time.sleep(0.001)
            is_done = time.monotonic() < deadline
        if not is_done:
            os.kill(self._origin.pid, signal.SIGKILL)  # so the sandbox is replaced

    def _ended(self) -> bool:
        self._peak = max(self._peak, self.highest_mb())
        return state_of(self.pid) in _ENDED


def _processes_of(uid: int) -> list[int]:
    """Those with a thread that has not ended."""
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.stat(f"/proc/{name}").st_uid == uid and (
                state_of(int(name)) not in _ENDED or len(os.listdir(f"/proc/{name}/task")) > 1
            ):
                found.append(int(name))
    return found


def _end(pids: list[int]) -> None:
    """This runs as the student. All are stopped first, so that none can start another."""
    with contextlib.suppress(OSError):
        os.kill(-1, signal.SIGSTOP)
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)
