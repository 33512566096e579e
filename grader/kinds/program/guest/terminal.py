"""Runs a program at a terminal and types to it, a line at a time, in the worker process.

Only at a terminal does a C program print its prompt before it reads. So a conversation is played
here, and a failed case is replayed here to show the student where each line was read.
"""

from __future__ import annotations

import os
import select
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager

from grader.kinds.program.guest.requests import Answer, Request, to_bytes, to_text
from grader.runner.launch import TICK, Program
from grader.runner.usage import Activity, measure
from grader.runner.worker import Worker

QUIET_SECONDS = 0.4  # taken for waiting to read, where the system cannot tell us
_END_OF_INPUT = b"\x04"


class Terminal:
    def __init__(self, program: Program, keyboard: int, probe: int) -> None:
        self.program = program
        self._keyboard = keyboard
        self._probe = probe  # the program's end of the terminal, opened once more

    def type(self, keys: bytes) -> None:
        os.write(self._keyboard, keys)

    def wait_for_read(self) -> bool:
        """Wait until the program has read all that was typed and wants more. False if it ends."""
        program, pause = self.program, TICK / 128
        printed, quiet_since = len(program.stdout), time.monotonic()
        program.resume()
        while program.status is None:
            program.watch(pause)
            pause = min(2 * pause, TICK)
            if len(program.stdout) != printed:
                printed, quiet_since = len(program.stdout), time.monotonic()
            elif program.status is None and self._is_reading(time.monotonic() - quiet_since):
                program.read_pending()
                return True
        return False

    def _is_reading(self, quiet_seconds: float) -> bool:
        if select.select([self._probe], [], [], 0)[0]:  # something typed is still unread
            return False
        if sys.platform != "linux":
            return quiet_seconds > QUIET_SECONDS and _is_at_rest()
        if not self._has_reader():
            return False
        # A reader that has just got its line is still there for a moment, but it is not asleep.
        return _is_at_rest() and self._has_reader()

    def _has_reader(self) -> bool:
        """Linux lets one process read a terminal at a time, even for a read of nothing."""
        try:
            os.read(self._probe, 0)
        except BlockingIOError:
            return True
        return False


def _is_at_rest() -> bool:
    return measure(os.getpid()).activity in (Activity.STIRRING, Activity.ASLEEP)


@contextmanager
def _started(request: Request) -> Iterator[Terminal]:
    outside, inside = os.openpty()
    probe = os.open(os.ttyname(inside), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        modes = termios.tcgetattr(inside)
        modes[0], modes[1], modes[3] = 0, 0, termios.ICANON  # no echo, and no bytes are changed
        termios.tcsetattr(inside, termios.TCSANOW, modes)
        streams = (inside, inside, outside)
        with Program(
            request.argv, request.environment, request.allowance, streams, request.prompts
        ) as program:
            yield Terminal(program, outside, probe)
    finally:
        for descriptor in (outside, inside, probe):
            os.close(descriptor)


def replay(request: Request) -> Answer:
    """Type each line when it is asked for. `read_at` has one more if it then asked again."""
    read_at = []
    with _started(request) as terminal:
        lines = to_bytes(request.stdin).splitlines()
        for keys in (*(line + b"\n" for line in lines), _END_OF_INPUT):
            if not terminal.wait_for_read():
                break
            read_at.append(len(to_text(bytes(terminal.program.stdout))))
            terminal.type(keys)
        terminal.wait_for_read()
    return Answer.of(terminal.program.finished())._replace(read_at=read_at)


def converse(worker: Worker, request: Request) -> None:
    """Answer each line from the host with what the program prints before it reads again."""
    with _started(request) as terminal:
        program, sent = terminal.program, 0

        def turn(line: str | None) -> Answer:
            nonlocal sent
            if line is not None and program.status is None:
                terminal.type(to_bytes(line))
            terminal.wait_for_read()
            finished = program.finished()
            answer = Answer.of(finished._replace(stdout=finished.stdout[sent:]))
            sent = len(finished.stdout)
            return answer._replace(status=program.status)

        worker.answer_each(turn, first=turn(None))
