"""A guest that runs another guest's case on edited copies of the submission's files.

An edit may make a loop endless, so lines are counted, and the case is stopped at a number of them
that is the same on any machine.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from types import CodeType, FrameType
from typing import Any, NamedTuple, NoReturn

from grader.runner.worker import Worker

REACHED = "grader-reached"  # the key of a watched case's reply, and the file of a watched script
STOPPED = 113  # the exit status of a script that has run too many lines

# Python tells a watcher nothing of a loop that is one jump, so such a loop is given a step.
_EMPTY_LOOP = re.compile(r"^([ \t]*while\b.*: *)(?:pass|continue)\b", re.M)


class Edited(NamedTuple):
    file: str  # the one whose lines are counted
    sources: dict[str, str]  # by file
    steps: int  # the most lines that may run; 0 if the other guest has a limit of its own
    is_watched: bool  # the reply is to say how many lines ran, and which


class StepLimit(BaseException):
    """The worker knows this by its name."""


class _Watch:
    """While it is entered, notes the lines that a file runs, and stops it after too many."""

    def __init__(self, edit: Edited, stop: Callable[[], NoReturn]) -> None:
        self._path, self._limit, self._stop = os.path.abspath(edit.file), edit.steps, stop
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
            self._stop()
        return self._on_step


def _stop_case() -> NoReturn:
    raise StepLimit


def run(worker: Worker, request: tuple[list[Any], str, Any]) -> Any:
    fields, guest, case_input = request
    edit = Edited(*fields)
    for file, source in edit.sources.items():
        worker.modules.use_code(file, _compiled(file, source))
    watch, run_case = _Watch(edit, _stop_case), import_module(guest).run
    worker.load_driver()  # before the watch, which slows all code down
    if not edit.is_watched:
        with watch:
            return run_case(worker, case_input)
    with suppress(BaseException), watch:
        run_case(worker, case_input)
    return {REACHED: watch.report()}


def script_for(edit: Edited) -> str:
    """A script that runs the copy. It must be forked from a worker which has this module."""
    return f"import sys\nsys.modules[{__name__!r}].run_script({tuple(edit)!r}, globals())"


def run_script(fields: tuple[Any, ...], names: dict[str, Any]) -> None:
    edit = Edited(*fields)
    del names["sys"]

    def write_report() -> None:
        if edit.is_watched:
            with open(REACHED, "w") as file:
                json.dump(watch.report(), file)

    def stop() -> NoReturn:  # not by an exception, which a loop that asks again would catch
        write_report()
        os._exit(STOPPED)

    watch = _Watch(edit, stop)
    try:
        with watch:
            exec(_compiled(edit.file, edit.sources[edit.file]), names)
    finally:
        write_report()


@lru_cache(maxsize=8)
def _compiled(file: str, source: str) -> CodeType:
    source = _EMPTY_LOOP.sub(r"\1id(0)", source)
    return compile(source, os.path.abspath(file), "exec", dont_inherit=True)
