"""The three standard streams of one case, in the worker process.

They are real text streams with buffers and descriptors, so `reconfigure`, `buffer` and `fileno`
work as they do anywhere. What is written is kept, up to a limit, for the report and for tests.
"""

from __future__ import annotations

import builtins
import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

MAX_PRINTED = 2000  # bytes that a report can show
MAX_DIRECT = 500_000  # bytes taken at once from what was written straight to a descriptor
MAX_EMPTY_READS = 200  # code that asks this often for input that never comes is in a loop

_PRINT, _INPUT = print, input


class NoInput(EOFError, OSError):
    """Nobody is there to type. A terminal raises EOFError for that, and pytest OSError."""


class Descriptors:
    """Two nameless files behind descriptors 1 and 2, for `os.write` and child processes."""

    def __init__(self) -> None:
        self._null = os.open(os.devnull, os.O_RDONLY)
        self._files = {1: nameless_file(), 2: nameless_file()}

    def attach(self) -> None:
        """Open descriptors 0 to 2 again, since an earlier case may have closed them."""
        os.dup2(self._null, 0)
        for descriptor, file in self._files.items():
            os.dup2(file, descriptor)

    def take(self, descriptor: int) -> bytes:
        """What has been written since the last call."""
        file = self._files[descriptor]
        if os.lseek(file, 0, os.SEEK_END) == 0:
            return b""
        os.lseek(file, 0, os.SEEK_SET)
        data = os.read(file, MAX_DIRECT)
        os.ftruncate(file, 0)
        os.lseek(file, 0, os.SEEK_SET)
        return data


class Streams:
    """Making one replaces `sys.stdin`, `sys.stdout`, `sys.stderr` and `input`.

    A part made of tests sets `listener` and `keyboard`, to join the streams to the test's own.
    """

    def __init__(self, descriptors: Descriptors, give_up: Callable[[], NoReturn]) -> None:
        self.listener: Callable[[str, bytes], None] | None = None
        self.keyboard: Callable[[str, str | None], str | None] | None = None
        self._descriptors = descriptors
        self._give_up = give_up
        self._printed = bytearray()
        self._empty_reads = 0
        builtins.input = self._input
        self._open()

    def _open(self) -> None:
        self._descriptors.attach()
        self._stdin = _text(io.BufferedReader(_Keyboard(self._read)))
        self._stdout = _text(_Screen("stdout", 1, self._write))
        self._stderr = _text(_Screen("stderr", 2, self._write), errors="backslashreplace")
        for name in ("stdin", "stdout", "stderr"):
            setattr(sys, name, getattr(self, f"_{name}"))
            setattr(sys, f"__{name}__", getattr(self, f"_{name}"))

    def flush(self) -> None:
        """Collect what still waits in a stream of the student's own, or in a descriptor."""
        for stream in (sys.stdout, sys.stderr):
            if stream is not self._stdout and stream is not self._stderr:
                with contextlib.suppress(Exception):
                    stream.flush()
        for descriptor in (1, 2):
            if data := self._descriptors.take(descriptor):
                self._write(f"descriptor {descriptor}", data)

    def printed(self) -> str:
        """The start of what has been written."""
        with contextlib.suppress(OSError):
            self.flush()
        return self._printed.decode(errors="replace")

    def forget_printed(self) -> None:
        self.flush()
        self._printed.clear()
        self.restore_print()

    def start_again(self) -> None:
        """Give the next test new streams, as pytest does. The old ones still work."""
        self.forget_printed()
        self._empty_reads = 0
        self._open()

    @contextlib.contextmanager
    def unattended(self) -> Iterator[None]:
        """Nobody types, and what is printed is not kept for the report."""
        keyboard, self.keyboard = self.keyboard, None
        try:
            yield
        finally:
            self.keyboard = keyboard
            self.forget_printed()

    def restore_print(self) -> None:
        if builtins.print == self._print_nothing:
            builtins.print = _PRINT

    def restore(self) -> None:
        """Put the built-in functions back, so that the case can be seen to have left no trace."""
        self.restore_print()
        if builtins.input == self._input:
            builtins.input = _INPUT

    def _write(self, stream: str, data: bytes) -> None:
        room = MAX_PRINTED - len(self._printed)
        if room > 0:
            self._printed += data[:room]
        if self.listener is not None:
            self.listener(stream, data)
        elif room <= 0 and builtins.print is _PRINT:
            builtins.print = self._print_nothing

    def _print_nothing(self, *values: object, file: Any = None, **options: Any) -> None:
        """Once output is being dropped, a debug print must not cost the time to format it."""
        target = sys.stdout if file is None else file
        if target is not self._stdout and target is not self._stderr:
            _PRINT(*values, file=file, **options)

    def _read(self, how: str, prompt: str | None = None) -> str | None:
        """Some input, or None if there is nobody to type. `how` is input, readline or read."""
        text = self.keyboard(how, prompt) if self.keyboard else None
        if text is None:
            self._empty_reads += 1
            if self._empty_reads > MAX_EMPTY_READS:
                self._give_up()
        return text

    def _input(self, *prompt: object) -> str:
        if sys.stdin is not self._stdin or len(prompt) > 1:
            return _INPUT(*prompt)
        line = self._read("input", str(prompt[0]) if prompt else None)
        if line is None:
            raise NoInput("EOF when reading a line")
        return line


class _Screen(io.BufferedIOBase):
    """The bytes under `sys.stdout` or `sys.stderr`."""

    mode = "wb"

    def __init__(self, stream: str, descriptor: int, write: Callable[[str, bytes], None]) -> None:
        self.name = f"<{stream}>"
        self._stream, self._descriptor, self._write = stream, descriptor, write

    def write(self, data: Any) -> int:
        if type(data) is not bytes:
            data = bytes(memoryview(data))
        self._write(self._stream, data)
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """Stay open: a text stream that has been replaced closes its buffer as it goes."""


class _Keyboard(io.RawIOBase):
    """The bytes under `sys.stdin`. It takes a line at a time, so `input` misses none."""

    name, mode = "<stdin>", "rb"

    def __init__(self, read: Callable[[str], str | None]) -> None:
        self._read = read
        self._waiting = b""

    def readinto(self, buffer: Any) -> int:
        self._waiting = self._waiting or self._take("readline")
        size = min(len(buffer), len(self._waiting))
        buffer[:size] = self._waiting[:size]
        self._waiting = self._waiting[size:]
        return size

    def readall(self) -> bytes:
        waiting, self._waiting = self._waiting, b""
        return waiting + self._take("read")

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def close(self) -> None:
        """Stay open, as `_Screen` does."""

    def _take(self, how: str) -> bytes:
        return (self._read(how) or "").encode(errors="surrogateescape")


def _text(buffer: Any, errors: str = "surrogateescape") -> io.TextIOWrapper:
    stream = io.TextIOWrapper(buffer, "utf-8", errors, newline="\n", write_through=True)
    vars(stream)["mode"] = buffer.mode[0]
    return stream


def nameless_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("output")
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
