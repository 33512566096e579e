"""A forked worker as the supervisor sees it: confined, timed, and killed with all its offspring.

It runs in the supervisor, inside the sandbox. `Child.exchange` is where a time-out is decided.
"""

from __future__ import annotations

import contextlib
import os
import resource
import select
import signal
import time
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

from grader.model.ending import Ending
from grader.runner import messages, wire
from grader.runner.load import INFLATION, Stopwatch, machine_ran_out_of_memory
from grader.runner.messages import CaseLimits, Job
from grader.runner.usage import LINUX, Activity, measure, proc
from grader.runner.worker import Worker

TICK = 0.05

Forking = Callable[[int, int], None]  # see forking.py


def become(uid: int | None) -> None:
    if uid is not None:
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)


def run_as(uid: int | None, action: Callable[[], object]) -> None:
    """Do something with the student's rights and no more. Its failure is for the caller to see."""
    if (pid := os.fork()) == 0:
        try:
            become(uid)
            action()
        finally:
            os._exit(0)
    os.waitpid(pid, 0)


def _reserved_bytes(pid: int) -> int:
    """What counts against a process's memory limit, whether or not it has been touched."""
    pages = proc(pid, "statm").split()
    return int(pages[5]) * resource.getpagesize() if pages else 0


def _confine(job: Job, memory_mb: int) -> None:
    os.setsid()
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: job.scratch_mb << 20}
    if LINUX:
        limits[resource.RLIMIT_DATA] = _reserved_bytes(os.getpid()) + (memory_mb << 20)
        if os.access("/proc/self/oom_score_adj", os.W_OK):
            with open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
                file.write(b"1000")
    # This limit counts a uid across containers, so there the cgroup does the job.
    if job.surroundings.uid is not None and not job.surroundings.container:
        limits[resource.RLIMIT_NPROC] = job.processes
    for which, value in limits.items():
        hard = resource.getrlimit(which)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(which, (value, value))
    become(job.surroundings.uid)


def _work(
    job: Job, memory_mb: int, requests: int, replies: int, forking: Forking | None
) -> NoReturn:
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    _confine(job, memory_mb)
    pid, reader, writer = os.getpid(), open(requests, "rb"), open(replies, "wb")  # noqa: SIM115

    received, expiry = 0, 0.0

    def receive() -> bytes:
        nonlocal received
        received += 1
        return reader.readline()

    def send(line: bytes) -> None:
        if os.getpid() != pid:  # a process that the student forked has run off the end of the case
            os._exit(0)
        writer.write(b"%d" % received + line)
        writer.flush()

    def start_clock(seconds: float) -> None:
        nonlocal expiry
        expiry = time.process_time() + seconds
        # On Linux the supervisor reads our clock, and sends this signal when the time is up.
        signal.setitimer(signal.ITIMER_PROF, seconds * (2 * INFLATION if LINUX else 1))

    def on_timer(_: int, frame: FrameType | None) -> None:
        """This only finds the line. The limit itself is enforced from outside."""
        # The timer counts whole ticks, so on a busy machine it runs ahead of the true clock.
        if (left := expiry - time.process_time()) <= 0:
            worker.stop(Ending.CPU_LIMIT, worker.frames_at(frame))
        signal.setitimer(signal.ITIMER_PROF, max(left, 0.001))

    worker = Worker(job, receive, send, start_clock)
    signal.signal(signal.SIGPROF, on_timer)
    if forking is not None:
        worker.serve_one()
        forking(requests, replies)
        pid, received = os.getpid(), 0
        worker.renew_descriptors()
    worker.serve()


class Child:
    """One worker process."""

    def __init__(
        self, job: Job, limits: CaseLimits, after_first_case: Forking | None = None
    ) -> None:
        self.job, self.limits = job, limits
        requests, to_worker = os.pipe()
        from_worker, replies = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.close(to_worker)
                os.close(from_worker)
                _work(job, limits.memory_mb, requests, replies, after_first_case)
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)
        self._attach(to_worker, from_worker)

    def _attach(self, requests: int, replies: int) -> None:
        self._requests, self._replies = requests, replies
        os.set_blocking(self._requests, False)
        self._usage: resource.struct_rusage | None = None
        self._cpu_before = 0.0
        self.requests = 0  # a reply starts with this count, so that a stray line is never taken
        self._was_killed = False
        self._next_heartbeat = 0.0
        self.begin(self.limits)
        self._resident_before = self.resident_mb()
        self._reserved_before = _reserved_bytes(os.getpid())  # a fork starts with as much

    def begin(self, limits: CaseLimits) -> None:
        """Start a case's clocks. Work done since the last reply is charged to this case."""
        self.limits, self._stopwatch = limits, Stopwatch(limits.cpu_seconds)
        self.was_late = False  # it replied past its CPU limit, as only a held-up case may
        self._offspring_cpu = 0.0
        self._offspring_cpu_before: float | None = None

    def finish(self) -> None:
        self._cpu_before += self.cpu()

    def cpu(self) -> float:
        """The CPU seconds of this case, over all threads."""
        if self._usage is not None:
            return self._usage.ru_utime + self._usage.ru_stime - self._cpu_before
        try:
            clock = ~self.pid << 3 | 2  # how Linux numbers the CPU clock of another process
            return time.clock_gettime(clock) - self._cpu_before if LINUX else 0.0
        except OSError:
            return 0.0

    def waited(self) -> float:
        """The seconds that this case has slept, or that its offspring have computed."""
        return self._stopwatch.asleep_seconds + self._offspring_cpu

    def resident_mb(self) -> float:
        pages = proc(self.pid, "statm").split()
        return int(pages[1]) * resource.getpagesize() / 2**20 if pages else 0.0

    def has_grown(self) -> bool:
        """Whether the process holds a good share of its memory limit."""
        reserved_mb = (_reserved_bytes(self.pid) - self._reserved_before) / 2**20
        grown_mb = max(reserved_mb, self.resident_mb() - self._resident_before)
        return bool(grown_mb > self.limits.memory_mb / 8)

    def peak_mb(self) -> float:
        """How far the process has ever grown."""
        peak = self._usage.ru_maxrss / 1024 if self._usage and LINUX else self.highest_mb()
        return peak - self._resident_before

    def highest_mb(self) -> float:
        """The most memory that the process has held, or 0 once it has ended."""
        kilobytes = proc(self.pid, "status").partition(b"VmHWM:")[2].split()[:1]
        return int(kilobytes[0]) / 1024 if kilobytes else 0.0

    def exchange(self, request: bytes) -> tuple[Ending | None, bytes]:
        """Send a line and read one. The first item, if any, says why the worker has to go."""
        unsent, reply = memoryview(request), bytearray()
        self.requests += 1
        number = b"%d" % self.requests
        starts = (number + wire.REUSABLE, number + wire.SPENT)
        self._stopwatch.resume()
        self._next_heartbeat = time.monotonic() + messages.HEARTBEAT_SECONDS
        interrupted_at: float | None = None  # its CPU seconds, when it was told that time was up
        while True:
            unsent = self._send_some(unsent) if unsent else unsent
            sending = [self._requests] if unsent else []
            readable, writable, _ = select.select([self._replies], sending, [], TICK)
            chunk = os.read(self._replies, 1 << 16) if readable else b""
            reply += chunk
            line = bytes(reply[len(number) : -1]) if b"\n" in chunk else None
            if line is not None and (b"\n" in line or not reply.startswith(starts)):
                return Ending.GARBLED, b""
            if line:
                self._stopwatch.advance()
                cpu_seconds = self.cpu()
                if interrupted_at is not None or self._stopwatch.is_out_of_cpu(cpu_seconds):
                    return Ending.CPU_LIMIT, line
                self.was_late = cpu_seconds > self.limits.cpu_seconds
                return None, line
            if len(reply) > self.limits.reply_bytes + len(starts[0]):
                return Ending.GARBLED, b""
            if chunk or writable:
                self._stopwatch.advance()
            elif self._ended():
                return self._ending_of_exit(), b""
            else:
                if readable:  # it closed its end of the pipe, and may be about to exit
                    time.sleep(0.002)
                self._measure(sending, has_closed=bool(readable))
                _stop_if_abandoned()
            if interrupted_at is None and self._stopwatch.is_out_of_cpu(self.cpu()):
                interrupted_at = self.cpu()
                self._interrupt()
            if interrupted_at is not None and self.cpu() > interrupted_at + TICK:
                return Ending.CPU_LIMIT, b""
            if self.waited() > self.limits.wait_seconds:
                return Ending.WAIT_LIMIT, b""
            if self._stopwatch.has_stalled(self.cpu() + self._offspring_cpu):
                return Ending.OVERLOADED, b""
            self._show_signs_of_life()

    def _measure(self, sending: list[int], has_closed: bool) -> None:
        usage = measure(self.pid)
        # A worker that has just replied, or emptied its pipe, is asleep because it waits for us.
        if not has_closed and any(select.select([self._replies], sending, [], 0)):
            usage = usage._replace(activity=Activity.BLOCKED)
        self._stopwatch.advance(usage)
        if self._offspring_cpu_before is None:
            self._offspring_cpu_before = usage.cpu_seconds
        used = usage.cpu_seconds - self._offspring_cpu_before
        self._offspring_cpu = max(self._offspring_cpu, used)

    def _ending_of_exit(self) -> Ending:
        if self._stopwatch.is_out_of_cpu(self.cpu()):
            return Ending.CPU_LIMIT
        is_small = self.peak_mb() < self.limits.memory_mb
        if self._was_killed and is_small and machine_ran_out_of_memory():
            return Ending.OVERLOADED
        return Ending.EXITED

    def _interrupt(self) -> None:
        """Have the worker say which line it is on, and end."""
        surroundings = self.job.surroundings
        if surroundings.container or surroundings.uid is None:
            with contextlib.suppress(OSError):
                os.kill(self.pid, signal.SIGPROF)
        else:  # this is root, which must not signal a number that a student may have named
            run_as(surroundings.uid, lambda: os.kill(self.pid, signal.SIGPROF))

    def _show_signs_of_life(self) -> None:
        """A case may take any time by the clock, so the host is told that we are still here."""
        if time.monotonic() > self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + messages.HEARTBEAT_SECONDS
            os.write(1, messages.HEARTBEAT)

    def kill(self, offspring: bool) -> None:
        """End the worker and, if it may have any, every process that it started."""
        for target in (-self.pid, self.pid) if self._usage is None else (-self.pid,):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(target, signal.SIGKILL)
        if self._usage is None:
            self._usage = os.wait4(self.pid, 0)[2]
        os.close(self._requests)
        os.close(self._replies)
        if offspring and self.job.surroundings.container:
            _empty_container()
        elif offspring and self.job.surroundings.uid is not None:
            run_as(self.job.surroundings.uid, lambda: os.kill(-1, signal.SIGKILL))

    def _send_some(self, request: memoryview) -> memoryview:
        """Write what the pipe has room for, and return the rest."""
        try:
            return request[os.write(self._requests, request) :]
        except BlockingIOError:
            return request
        except BrokenPipeError:
            return request[:0]

    def _ended(self) -> bool:
        pid, status, usage = os.wait4(self.pid, os.WNOHANG)
        if pid:
            self._was_killed = os.waitstatus_to_exitcode(status) == -signal.SIGKILL
            self._usage = usage
        return bool(pid)


def _empty_container() -> None:
    if os.getpid() != 1:
        raise RuntimeError("only a container's first process may signal all the others")
    try:
        while True:
            os.kill(-1, signal.SIGKILL)
            os.wait()
    except (ProcessLookupError, ChildProcessError):
        pass


def _stop_if_abandoned() -> None:
    """A slow case must not keep the sandbox alive after the host has hung up."""
    if hasattr(select, "poll"):
        watcher = select.poll()
        watcher.register(0, select.POLLHUP)
        if any(events & select.POLLHUP for _, events in watcher.poll(0)):
            raise BrokenPipeError
