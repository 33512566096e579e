"""Starts a program and watches what it uses. A kind's guest calls this, in the worker process.

The program may be a student's or a compiler. It cannot inspect the worker, but it can kill it, and
then the supervisor ends the case. Memory is counted as what is in use and not what is reserved,
since a JVM, a sanitiser or a large static array reserves far more than it touches.
"""

from __future__ import annotations

import contextlib
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from grader.runner.load import Stopwatch, machine_ran_out_of_memory
from grader.runner.script import Prompts, run_script, script_of
from grader.runner.streams import nameless_file
from grader.runner.usage import Activity, measure

TICK = 0.02
KEPT_ERRORS = 8000  # bytes from each end of the standard error stream


class Allowance(NamedTuple):
    cpu_seconds: float
    wait_seconds: float  # spent asleep or blocked
    memory_mb: int
    output_bytes: int


class Finished(NamedTuple):
    status: int  # negative for a signal
    stdout: bytes
    stderr: bytes
    cpu_seconds: float
    exceeded: str  # "cpu", "wait", "memory" or "output"; "load" if that is the machine's fault


class Program:
    """A running program, and every process that it starts. Use it in a `with` statement."""

    def __init__(
        self,
        argv: Sequence[str] | Callable[[], int],
        environment: Mapping[str, str],
        allowance: Allowance,
        streams: tuple[int, int, int],
        prompts: Prompts = "print",
    ) -> None:
        """`streams` are its standard input and output, and the other end of that output.

        In place of `argv`, a function may be run in a forked process. It returns the status.
        """
        stdin, stdout, self._output = streams
        self._errors, stderr = os.pipe()
        self._open = [self._output, self._errors]
        self._allowance = allowance
        self.stdout, self._stderr = bytearray(), bytearray()
        self.status: int | None = None
        self._exceeded = ""
        self._cpu_seconds = 0.0
        self._cpu_before = sum(os.times()[2:4])  # of the worker's earlier programs
        self._stopwatch = Stopwatch(allowance.cpu_seconds)
        self._measured = time.monotonic()
        self._pause = TICK / 128
        try:
            with _stack_of(allowance.memory_mb):
                self.pid = _start(argv, environment, (stdin, stdout, stderr), prompts)
        except OSError:
            os.close(self._errors)
            raise
        finally:
            os.close(stderr)

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        os.close(self._errors)

    @property
    def seconds(self) -> float:
        """How long it has computed or slept, which load does not change."""
        return self._cpu_seconds + self._stopwatch.asleep_seconds

    def resume(self) -> None:
        """Say that the program has been waiting for us since it was last watched."""
        self._stopwatch.resume()

    def watch(self, seconds: float = TICK) -> None:
        """Wait a moment for output. Then `status` is set if it has ended, or had to be stopped."""
        if self._open:
            self._read(seconds)
        else:  # it has closed its streams, and is most likely about to exit
            time.sleep(self._pause)
            self._pause = min(2 * self._pause, TICK)
        if not self._reap(os.WNOHANG) and time.monotonic() - self._measured >= TICK:
            self._measure()
        if self._exceeded or self.status is not None:
            self.stop()

    def stop(self) -> None:
        """End whatever is still running, and collect what it has written."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)  # it may have left its group
            self._reap(0)
        self.read_pending()

    def read_pending(self) -> None:
        deadline = time.monotonic() + 1  # a process that has left the group may write for ever
        while self._read(0) and not self._exceeded and time.monotonic() < deadline:
            pass

    def finished(self) -> Finished:
        stdout = bytes(self.stdout[: self._allowance.output_bytes])
        status = self.status or 0
        return Finished(status, stdout, bytes(self._stderr), self._cpu_seconds, self._exceeded)

    def _read(self, seconds: float) -> bool:
        readable = select.select(self._open, [], [], seconds)[0]
        for stream in readable:
            chunk = os.read(stream, 1 << 16)
            if not chunk:
                self._open.remove(stream)
            elif stream == self._errors:
                self._stderr += chunk
                del self._stderr[KEPT_ERRORS:-KEPT_ERRORS]
            else:
                self.stdout += chunk
        if len(self.stdout) > self._allowance.output_bytes:
            self._exceeded = self._exceeded or "output"
        return bool(readable)

    def _reap(self, options: int) -> bool:
        import resource

        pid, status, used = os.wait4(self.pid, options)
        if pid:
            self.status = os.waitstatus_to_exitcode(status)
            # A child's peak starts from that of the process which it was copied from.
            grown = used.ru_maxrss - resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            grown_mb = grown / (2**20 if sys.platform == "darwin" else 2**10)
            self._stopwatch.advance()
            self._charge(used.ru_utime + used.ru_stime, grown_mb)
            is_ours = not options  # we wait only for a program that we have killed
            was_killed = self.status in (-signal.SIGKILL, 128 + signal.SIGKILL) and not is_ours
            # It could go on past its CPU limit only because the machine was holding it up.
            is_late = self._cpu_seconds > self._allowance.cpu_seconds
            if is_late or (was_killed and machine_ran_out_of_memory()):
                self._exceeded = self._exceeded or "load"
        return bool(pid)

    def _measure(self) -> None:
        usage = measure(os.getpid())
        # A program that has filled a pipe is asleep because it waits for us.
        if select.select(self._open, [], [], 0)[0]:
            usage = usage._replace(activity=Activity.BLOCKED)
        self._stopwatch.advance(usage)
        self._measured = time.monotonic()
        self._charge(usage.cpu_seconds - self._cpu_before, usage.memory_mb)

    def _charge(self, cpu_seconds: float, memory_mb: float) -> None:
        self._cpu_seconds = max(self._cpu_seconds, cpu_seconds)
        if self._exceeded:
            return
        if memory_mb > self._allowance.memory_mb:
            self._exceeded = "memory"
        elif self._stopwatch.is_out_of_cpu(self._cpu_seconds):
            self._exceeded = "cpu"
        elif self._stopwatch.asleep_seconds > self._allowance.wait_seconds:
            self._exceeded = "wait"
        elif self._stopwatch.has_stalled(self._cpu_seconds):
            self._exceeded = "load"


def run_program(
    argv: Sequence[str],
    environment: Mapping[str, str],
    allowance: Allowance,
    stdin: bytes = b"",
    prompts: Prompts = "print",
) -> Finished:
    """Run a program to its end, as `program < input | cat` would. OSError if it is absent."""
    if not hasattr(os, "fork"):
        return _run_on_windows(argv, environment, allowance, stdin, prompts)
    with open(nameless_file(), "r+b") as input_file:
        input_file.write(stdin)
        input_file.flush()
        os.lseek(input_file.fileno(), 0, os.SEEK_SET)
        output, stdout = os.pipe()
        with open(output, "rb"):
            with open(stdout, "wb"):
                streams = (input_file.fileno(), stdout, output)
                program = Program(argv, environment, allowance, streams, prompts)
            with program:
                while program.status is None:
                    program.watch()
    return program.finished()


@contextlib.contextmanager
def _stack_of(megabytes: int) -> Iterator[None]:
    """Processes that are started meanwhile may use this much stack, if the system allows it."""
    import resource

    usual, most = resource.getrlimit(resource.RLIMIT_STACK)
    wanted = megabytes << 20
    if most != resource.RLIM_INFINITY:
        wanted = min(wanted, most)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_STACK, (wanted, most))
    try:
        yield
    finally:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_STACK, (usual, most))


def _start(
    argv: Sequence[str] | Callable[[], int],
    environment: Mapping[str, str],
    streams: Sequence[int],
    prompts: Prompts,
) -> int:
    """The id of a new process, which leads a group of its own."""
    if not callable(argv) and (script := script_of(argv)):
        argv = partial(run_script, script, prompts)
    if callable(argv):
        pid = os.fork()
        if pid == 0:
            try:
                os.setpgid(0, 0)
                for standard, stream in enumerate(streams):
                    os.dup2(stream, standard)
                os.environ.update(environment)
                os._exit(argv())
            finally:
                os._exit(1)
        return pid
    return os.posix_spawnp(
        argv[0],
        list(argv),
        {**os.environ, **environment},
        file_actions=[(os.POSIX_SPAWN_DUP2, stream, n) for n, stream in enumerate(streams)],
        setpgroup=0,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # which Python ignores
    )


def _run_on_windows(
    argv: Sequence[str],
    environment: Mapping[str, str],
    allowance: Allowance,
    stdin: bytes,
    prompts: Prompts,
) -> Finished:
    """For `check.py`, where the program is the user's own. Only the clock limits it."""
    import subprocess

    if script := script_of(argv):
        quiet = (
            "builtins.input = lambda prompt='', read=input: read(); " if prompts == "drop" else ""
        )
        start = f"import builtins, runpy, sys; {quiet}del sys.argv[0]; "
        argv = [sys.executable, "-c", start + "runpy.run_path(sys.argv[0], None, '__main__')"]
        argv += script
    try:
        done = subprocess.run(
            argv,
            input=stdin,
            capture_output=True,
            env={**os.environ, **environment},
            timeout=allowance.cpu_seconds + allowance.wait_seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Finished(1, b"", b"", allowance.cpu_seconds, "cpu")
    stdout = done.stdout.replace(b"\r\n", b"\n")  # as it would be in grading
    exceeded = "output" if len(stdout) > allowance.output_bytes else ""
    errors = done.stderr[-KEPT_ERRORS:]
    return Finished(done.returncode, stdout[: allowance.output_bytes], errors, 0.0, exceeded)
