"""A guest that runs another guest's case on edited copies of the submission's files.

An edit may make a loop endless, so lines are counted, and the case is stopped at a number of them
that is the same on any machine.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from types import CodeType, FrameType
from typing import Any, NamedTuple

from grader.runner.worker import Worker

REACHED = "grader-reached"  # the key of a watched case's reply

# Python tells a watcher nothing of a loop that is one jump, so such a loop is given a step.
_EMPTY_LOOP = re.compile(r"^([ \t]*while\b.*: *)(?:pass|continue)\b", re.M)
_BARE_EXCEPT = re.compile(r"^([ \t]*except) *:", re.M)  # it would catch what stops the copy


class Edited(NamedTuple):
    file: str  # the one whose lines are counted
    sources: dict[str, str]  # by file
    steps: int  # the most lines that may run; 0 if the other guest has a limit of its own
    is_watched: bool  # the reply is to say how many lines ran, and which
    others: Sequence[str] = ()  # more sources for the file; the reply then lists each one's reply


class StepLimit(BaseException):
    """The worker knows this by its name."""


class Watch:
    """While it is entered, notes the lines that a file runs, and stops it after too many."""

    def __init__(self, file: str, limit: int) -> None:
        self._path, self._limit = os.path.abspath(file), limit
        self._steps = 0
        self._lines: set[int] = set()

    def __enter__(self) -> None:
        sys.settrace(self._on_call if self._limit else None)

    def __exit__(self, *error: object) -> None:
        sys.settrace(None)

    def report(self) -> list[int]:
        """The number of steps, and then the lines."""
        return [self._steps, *sorted(self._lines)]

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        is_import = code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__"
        return self._on_step if code.co_filename == self._path and not is_import else None

    def _on_step(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._lines.add(frame.f_lineno or 0)
        self._steps += 1
        if self._steps > self._limit:
            raise StepLimit
        return self._on_step


def run(worker: Worker, request: tuple[list[Any], str, Any]) -> Any:
    fields, guest, case_input = request
    edit = Edited(*fields)
    for file, source in edit.sources.items():
        worker.modules.use_code(file, compiled(file, source))
    worker.load_driver()  # before the watch, which slows all code down
    replies = [_run_copy(worker, edit, guest, case_input)]
    for source in edit.others:
        worker.modules.use_code(edit.file, compiled(edit.file, source))
        replies.append(_run_copy(worker, edit, guest, case_input))
    return replies if edit.others else replies[0]


def _run_copy(worker: Worker, edit: Edited, guest: str, case_input: Any) -> Any:
    watch, run_case = Watch(edit.file, edit.steps), import_module(guest).run
    if not edit.is_watched:
        with watch:
            return run_case(worker, case_input)
    with suppress(BaseException), watch:
        run_case(worker, case_input)
    return {REACHED: watch.report()}


@lru_cache(maxsize=8)
def compiled(file: str, source: str) -> CodeType:
    """An edit may be no Python at all. Such a copy raises its error when it is run."""
    source = _BARE_EXCEPT.sub(r"\1 Exception:", _EMPTY_LOOP.sub(r"\1id(0)", source))
    try:
        return compile(source, os.path.abspath(file), "exec", dont_inherit=True)
    except SyntaxError:
        return compile("raise SyntaxError", "<edit>", "exec")
