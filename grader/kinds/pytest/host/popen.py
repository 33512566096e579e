"""What a test gets for `subprocess.Popen`: a process in the sandbox, with the usual methods.

`scripts.py` puts this in its place, in the process of the tests. `subprocess.run`, `check_output`,
`getoutput` and `os.popen` are all built on it.
"""

from __future__ import annotations

import io
import os
import signal
import subprocess
import types
from collections.abc import Callable
from typing import IO, Any, ClassVar

from grader.kinds.pytest.guest.operations import Progress, TendScript
from grader.kinds.pytest.host.commands import Command

# Starts a process, from Popen's `args`, `shell`, `cwd` and `env`, and whether `stderr` is STDOUT.
Start = Callable[[Any, bool, Any, Any, bool], tuple[Command, int]]
_REAL_POPEN = subprocess.Popen


class Popen:
    start: ClassVar[Start]
    tend: ClassVar[Callable[[TendScript], Progress]]
    is_for_library: ClassVar[Callable[[], bool]]
    __class_getitem__ = classmethod(types.GenericAlias)  # type: ignore[var-annotated]

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        """A library that looks round the machine as it is imported gets the real thing."""
        return _REAL_POPEN(*args, **kwargs) if cls.is_for_library() else super().__new__(cls)

    def __init__(
        self,
        args: Any,
        bufsize: int = -1,
        executable: object = None,
        stdin: Any = None,
        stdout: Any = None,
        stderr: Any = None,
        *,
        shell: bool = False,
        cwd: object = None,
        env: object = None,
        universal_newlines: bool | None = None,
        text: bool | None = None,
        encoding: str | None = None,
        errors: str | None = None,
        **_: object,  # groups, sessions and the like, which change nothing here
    ) -> None:
        self.args = args
        self.returncode: int | None = None
        self._is_text = bool(text or universal_newlines or encoding or errors)
        self._coding = (encoding or "utf-8", errors or "strict")
        self._unread = (bytearray(), bytearray())  # of its output and of its errors
        command, self._number = Popen.start(args, shell, cwd, env, stderr == subprocess.STDOUT)
        self.pid = 2**22 + 1 + self._number  # no process on the host has so high a number
        if command.output_file:
            self._targets = [open(_in(cwd, command.output_file), "wb"), stderr]  # noqa: SIM115
        else:
            self._targets = [stdout, stderr]
        if command.drops_errors:
            self._targets[1] = subprocess.DEVNULL
        self.stdout = self._reader(0) if stdout == subprocess.PIPE else None
        self.stderr = self._reader(1) if stderr == subprocess.PIPE else None
        self.stdin: IO[Any] | None = None
        self._is_input_closed = False
        given = _given_input(command, stdin, cwd)
        if given is not None:
            self._tend(given, ends_input=True)
        else:
            self.stdin = self._wrapped(_Pipe(self, None))

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if isinstance(input, str) != self._is_text and input:
            raise TypeError("The input must be text if text=True is given, and else bytes.")
        data = input.encode(*self._coding) if isinstance(input, str) else bytes(input or b"")
        self._tend(data, ends_input=True, timeout=timeout)
        self._status_within(timeout)
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def wait(self, timeout: float | None = None) -> int:
        self._tend(timeout=timeout)
        return self._status_within(timeout)

    def poll(self) -> int | None:
        self._tend(timeout=0.01)  # a test may ask in a loop, and each time costs it a message
        return self.returncode

    def send_signal(self, number: int) -> None:
        self._tend(signal=int(number))

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))

    def __enter__(self) -> Popen:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None or issubclass(kind, Exception):
            self._tend(ends_input=True, timeout=None)

    def _tend(
        self,
        input: bytes = b"",
        *,
        ends_input: bool = False,
        signal: int = 0,
        until_output: bool = False,
        timeout: float | None = 0,
    ) -> None:
        if self.returncode is not None:
            return
        ends_input |= self._is_input_closed
        request = TendScript(self._number, input, ends_input, signal, until_output, timeout)
        progress = Popen.tend(request)
        self.returncode = progress.status
        for stream, data in enumerate((progress.stdout, progress.stderr)):
            target = self._targets[stream]
            if target == subprocess.PIPE:
                self._unread[stream].extend(data)
            elif target is None:
                os.write(stream + 1, data)
            elif target not in (subprocess.DEVNULL, subprocess.STDOUT):
                os.write(_descriptor(target), data)

    def _status_within(self, timeout: float | None) -> int:
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout or 0, bytes(self._unread[0]) or None)
        return self.returncode

    def _take(self, stream: int, size: int) -> bytes:
        """Some output, once there is any; or none, once the process has ended."""
        unread = self._unread[stream]
        while not unread and self.returncode is None:
            self._tend(until_output=stream == 0, timeout=None)
        taken = bytes(unread[:size])
        del unread[:size]
        return taken

    def _reader(self, stream: int) -> IO[Any]:
        return self._wrapped(io.BufferedReader(_Pipe(self, stream)))

    def _wrapped(self, pipe: Any) -> IO[Any]:
        if not self._is_text:
            return pipe  # type: ignore[no-any-return]
        newline = "\n" if pipe.writable() else None
        return io.TextIOWrapper(pipe, *self._coding, newline, write_through=True)


def system(command: str) -> int:
    """For `os.system`."""
    status = Popen(command, shell=True).wait()
    if os.name == "nt":
        return status
    return status << 8 if status >= 0 else -status


class _Pipe(io.RawIOBase):
    """One of a process's two output streams, or with None its input."""

    def __init__(self, process: Popen, stream: int | None) -> None:
        self._process, self._stream = process, stream

    def readable(self) -> bool:
        return self._stream is not None

    def writable(self) -> bool:
        return self._stream is None

    def readinto(self, buffer: Any) -> int:
        data = self._process._take(self._stream or 0, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        self._process._tend(bytes(data))
        return len(data)

    def close(self) -> None:
        # The sandbox is told later, since the garbage collector may call this at any moment.
        self._process._is_input_closed |= self.writable()
        super().close()


def _given_input(command: Command, stdin: Any, cwd: Any) -> bytes | None:
    """All that the process is to read, or None if the test will write to it."""
    if command.input_file:
        with open(_in(cwd, command.input_file), "rb") as file:
            return file.read()
    if command.input is not None or stdin in (None, subprocess.DEVNULL):
        return command.input or b""
    if stdin == subprocess.PIPE:
        return None
    if isinstance(getattr(stdin, "raw", None), _Pipe):  # another process's output
        return bytes(stdin.read())
    with open(_descriptor(stdin), "rb", closefd=False) as file:
        return file.read()


def _descriptor(file: Any) -> int:
    return file if isinstance(file, int) else int(file.fileno())


def _in(folder: Any, file: str) -> str:
    return os.path.join(folder or "", file)
