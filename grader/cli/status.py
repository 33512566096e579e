"""Says what a command is doing whenever it is otherwise silent, on standard error.

A terminal gets one line, which is redrawn, and erased before any other output. A log gets a line
for each new activity and then a row of dots. Steps name themselves with `activities.doing`.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

from grader.activities import Activity, current_activity

TICK_SECONDS = 0.2
BAR_WIDTH = 20
LOG_SECONDS = 15  # between a log's lines about one activity

_lock = threading.RLock()  # held for each write
_waits: list[object] = []  # an item for each reason to say nothing


class TerminalStatus:
    after_seconds = 0.5  # of silence

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._drawn = ""

    def show(self, activity: Activity, now: float) -> None:
        columns = os.get_terminal_size(self._stream.fileno()).columns or 80
        line = _with_bar(activity, now)[: columns - 1]  # a line that wraps cannot be erased
        if line != self._drawn:
            self._stream.write(f"\r{line.ljust(len(self._drawn))}\r")
            self._stream.flush()
            self._drawn = line

    def make_way(self) -> None:
        if self._drawn:
            self._stream.write(f"\r{' ' * len(self._drawn)}\r")
            self._stream.flush()
            self._drawn = ""


class LogStatus:
    after_seconds = 1.4

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._named: set[str] = set()
        self._last_line = self._last_write = -float("inf")
        self._has_dots = False

    def show(self, activity: Activity, now: float) -> None:
        if now < self._last_write + self.after_seconds:
            return
        if activity.name in self._named and now < self._last_line + LOG_SECONDS:
            self._stream.write(".")
            self._has_dots = True
        else:
            self.make_way()
            count = f": {activity.done} of {activity.total}" if activity.total else " ..."
            self._stream.write(f"{activity.name}{count}\n")
            self._named.add(activity.name)
            self._last_line = now
        self._stream.flush()
        self._last_write = now

    def make_way(self) -> None:
        if self._has_dots:
            self._stream.write("\n")
            self._stream.flush()
            self._has_dots = False


class _Output:
    """What the command itself has written, where the status is shown."""

    def __init__(self, status: TerminalStatus | LogStatus) -> None:
        self.status = status
        self.last_write = time.monotonic()
        self.is_mid_line = False


class _WatchedStream:
    """A text stream that has the status make way for each write."""

    def __init__(self, stream: TextIO, output: _Output) -> None:
        self._stream, self._output = stream, output

    def write(self, text: str) -> int:
        with _lock:
            if text:
                with suppress(OSError):
                    self._output.status.make_way()
                self._output.last_write = time.monotonic()
                self._output.is_mid_line = text[-1] != "\n"
            return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


_shown: list[_Output] = []  # that of the command, while one runs


@contextmanager
def showing_status() -> Iterator[None]:
    """Break every silence of the block."""
    is_terminal = sys.stderr.isatty()
    output = _Output(TerminalStatus(sys.stderr) if is_terminal else LogStatus(sys.stderr))
    errors: Any = _WatchedStream(sys.stderr, output)
    printed: Any = sys.stdout
    # What goes into a pipe may still reach the terminal, as through `tee`.
    if is_terminal or _is_one_log():
        printed = _WatchedStream(sys.stdout, output)
    ended = threading.Event()
    _shown.append(output)
    threading.Thread(target=_break_silences, args=(output, ended), daemon=True).start()
    try:
        with redirect_stdout(printed), redirect_stderr(errors):
            yield
    finally:
        with _lock, suppress(OSError):
            ended.set()
            _shown.pop().status.make_way()


@contextmanager
def waiting() -> Iterator[None]:
    """Show no status in the block, which waits for a person: it prompts, serves or watches."""
    with _lock:
        _waits.append(None)
        for output in _shown:
            output.status.make_way()
    try:
        yield
    finally:
        with _lock:
            _waits.pop()
            for output in _shown:  # the answer to a prompt has ended its line
                output.last_write, output.is_mid_line = time.monotonic(), False


def _is_one_log() -> bool:
    try:
        return os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    except OSError:  # a stream with no file
        return False


def _break_silences(output: _Output, ended: threading.Event) -> None:
    unnamed = Activity("Starting")
    with suppress(OSError):  # nobody is reading any more
        while not ended.wait(TICK_SECONDS):
            with _lock:
                now = time.monotonic()
                is_silent = now > output.last_write + output.status.after_seconds
                if is_silent and not (output.is_mid_line or _waits or ended.is_set()):
                    output.status.show(current_activity() or unnamed, now)


def _with_bar(activity: Activity, now: float) -> str:
    taken = now - activity.began
    if not activity.total:
        return f"{activity.name} ... {_clock(taken)}"
    bar = "#" * (BAR_WIDTH * activity.done // activity.total)
    line = f"{activity.name} [{bar:<{BAR_WIDTH}}] {activity.done} of {activity.total}"
    line += f", {_clock(taken)}"
    if activity.done:
        line += f", about {_clock(taken * (activity.total / activity.done - 1))} left"
    return line


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))
