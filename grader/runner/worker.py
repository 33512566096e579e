"""The process that runs student code, inside the sandbox. Nothing that it says is trusted.

The supervisor forks it. For each case it calls a guest: the module of one kind of part, whose
`run(worker, input)` gives the answer.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.authoring import WrongAnswer
from grader.model.ending import Ending
from grader.runner import messages, wire
from grader.runner.messages import DRIVER, Begin, Job, Place, Renew, Reply, Request, Say
from grader.runner.modules import Modules, module_name
from grader.runner.streams import Descriptors, NoInput, Streams

MAX_TEXT = 2000
MAX_FRAMES = 12
RECURSION_LIMIT = 3000


class Worker:
    """Answers requests, one case at a time, until it is no longer fit for another."""

    def __init__(
        self,
        job: Job,
        receive: Callable[[], bytes],
        send: Callable[[bytes], None],
        start_clock: Callable[[float], object],
    ) -> None:
        self.job = job
        os.environ.update(job.environment)
        driver = {DRIVER: job.driver} if job.driver else {}
        self.modules = Modules({**self.given_files(), **driver}, job.steps, os.getcwd())
        self._receive, self._send, self._start_clock = receive, send, start_clock
        self._folder = os.path.join(os.getcwd(), "")
        self._descriptors = Descriptors()
        self.streams: Streams
        self._max_bytes = wire.MAX_BYTES
        self._student: ModuleType | None = None
        sys.setrecursionlimit(RECURSION_LIMIT)

    def serve(self) -> NoReturn:
        while True:
            self.serve_one()

    def serve_one(self) -> None:
        request = self._next_request()
        if not isinstance(request, Begin):
            os._exit(0)
        self._max_bytes = request.limits.reply_bytes
        self.modules.reset()
        self.streams = Streams(self._descriptors, self._refuse_input)
        guest = import_module(request.guest)
        self._start_clock(request.limits.cpu_seconds)
        try:
            reply = Reply(Ending.RETURNED, guest.run(self, request.input))
        except MemoryError as error:
            frames = self.frames_of(error)
            error.__traceback__ = None  # frees what the student's frames held
            self.stop(Ending.MEMORY_LIMIT, frames)
        except BaseException as error:
            reply = self.failure_of(error)
        self.streams.restore()
        self._reply(reply, self.modules.untouched())

    def renew_descriptors(self) -> None:
        """In a new fork, which must not share its output with the others."""
        self._descriptors = Descriptors()

    def given_files(self) -> dict[str, str]:
        """The files in the working folder: the student's own, and the provided ones."""
        return {**self.job.files, **self.job.provided}

    def load_driver(self) -> ModuleType | None:
        return self.modules.load(module_name(DRIVER)) if self.job.driver else None

    def load_student(self) -> ModuleType:
        self._student = self.modules.load(module_name(self.job.main_file))
        return self._student

    def exchange(self, value: object) -> Any:
        """In a live case: send a reply, and wait for the host's next message.

        If the host finishes the case instead, this process ends.
        """
        said = self._converse(value)
        while isinstance(said, Renew):
            self.streams.start_again()
            self._start_clock(said.limits.cpu_seconds)
            said = self._converse("")
        if isinstance(said, Say):
            return said.input
        os._exit(0)

    def answer_each(self, answer: Callable[[Any], object], first: object = None) -> None:
        """In a live case: send `first`, then answer each message until the host finishes."""
        reply = first
        while isinstance(said := self._converse(reply), Say):
            reply = answer(said.input)

    def stop(self, ending: Ending, frames: tuple[Place, ...]) -> NoReturn:
        """End the case at once, in a way that the student's `except` cannot catch."""
        self._reply(Reply(ending, frames=frames), reusable=False)
        os._exit(0)

    def frames_at(self, frame: FrameType | None) -> tuple[Place, ...]:
        """The student's own frames on a running stack, outermost first."""
        stack = []
        while frame is not None:
            stack.append((frame, frame.f_lineno or _last_line(frame)))
            frame = frame.f_back
        return self._own(stack[::-1])

    def frames_of(self, error: BaseException) -> tuple[Place, ...]:
        """The student's own frames in a traceback, outermost first."""
        stack, link = [], error.__traceback__
        while link is not None:
            stack.append((link.tb_frame, link.tb_lineno or 0))
            link = link.tb_next
        return self._own(stack)

    def _own(self, stack: list[tuple[FrameType, int]]) -> tuple[Place, ...]:
        places = dict.fromkeys(
            (self._name_of(frame.f_code.co_filename), line, frame.f_code.co_name)
            for frame, line in stack
        )
        return tuple(place for place in places if place[0] in self.job.files)[-MAX_FRAMES:]

    def _name_of(self, path: str | None) -> str:
        """A file's name in the submission."""
        return (path or "").removeprefix(self._folder).replace(os.sep, "/")

    def _converse(self, value: object) -> Request:
        self._reply(Reply(Ending.RETURNED, value), reusable=False)
        return self._next_request()

    def _next_request(self) -> Request:
        line = self._receive()
        if not line:
            os._exit(0)
        return messages.read_request(line)

    def failure_of(self, error: BaseException) -> Reply:
        """The reply for a case that ended with an exception."""
        name, frames = type(error).__name__, self.frames_of(error)
        try:
            text = str(error)[:MAX_TEXT].replace(self._folder, "")
        except Exception:
            text = ""
        if isinstance(error, WrongAnswer):
            return Reply(Ending.REJECTED, message=text)
        if isinstance(error, NotImplementedError):
            return Reply(Ending.NOT_WRITTEN, frames=frames)
        if isinstance(error, AttributeError) and not frames and error.obj is self._student:
            return Reply(Ending.NOT_WRITTEN, message=f"There is no function named {error.name}.")
        if isinstance(error, NoInput):
            return Reply(Ending.WANTS_INPUT, frames=frames)
        if isinstance(error, SystemExit):
            return Reply(Ending.EXITED, frames=frames)
        if name == "StepLimit":  # a provided module's own exception
            return Reply(Ending.STEP_LIMIT, message=text, frames=frames)
        if isinstance(error, SyntaxError) and self._name_of(error.filename) in self.job.files:
            text = error.msg
            frames = ((self._name_of(error.filename), error.lineno or 1, "<module>"),)
        return Reply(Ending.RAISED, message=f"{name}: {text}".rstrip(": "), frames=frames)

    def _reply(self, reply: Reply, reusable: bool) -> None:
        try:
            line = wire.encode(reply._replace(printed=self.streams.printed())._asdict())
            if len(line) >= self._max_bytes:
                raise wire.WireError(f"a value of more than {self._max_bytes >> 10} kB")
        except (wire.WireError, MemoryError) as error:
            text = f"It returned {str(error) or 'a huge value'}, which cannot be an answer."
            line = wire.encode(Reply(Ending.REJECTED, message=text)._asdict())
        self._send((wire.REUSABLE if reusable else wire.SPENT) + line + b"\n")

    def _refuse_input(self) -> NoReturn:
        self.stop(Ending.WANTS_INPUT, self.frames_at(sys._getframe()))


def _last_line(frame: FrameType) -> int:
    """The jump back to the top of a loop may have no line, so take that of the code before it."""
    lines = frame.f_code.co_lines()
    before = [line for start, _, line in lines if line and start <= frame.f_lasti]
    return before[-1] if before else frame.f_code.co_firstlineno
