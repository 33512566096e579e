"""A guest that runs another guest's case on an edited copy of the submission's main file.

An edit may make a loop endless, so loops and calls are counted, and the case is stopped at a
number of them that is the same on any machine.
"""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any, NamedTuple, NoReturn

from grader.model.ending import Ending
from grader.runner.worker import Worker

REACHED = "grader-reached"  # the key of a watched case's reply, and the file of a watched script
WATCHED_STEPS = 200_000  # statements
_STEP = "_grader_step"
_REPEATING = (ast.For, ast.While, ast.FunctionDef)


class Edited(NamedTuple):
    source: str
    steps: int  # the most passes of loops and calls; 0 if the other guest has a limit of its own
    is_watched: bool  # the reply is to list the statements that ran


class _Overrun(BaseException):
    pass


class _Counter:
    """There is one, so that the built-in names are the same from one case to the next."""

    def __init__(self) -> None:
        self.lines: set[int] = set()
        self._left = 0
        self._stop: Callable[[], NoReturn] = _overrun

    def start(self, edit: Edited, stop: Callable[[], NoReturn]) -> None:
        self.lines, self._left, self._stop = set(), edit.steps, stop
        if edit.is_watched:
            self._left, self._stop = WATCHED_STEPS, _overrun

    def step(self, line: int) -> None:
        self.lines.add(line)
        self._left -= 1
        if self._left < 0:
            self._stop()


def _overrun() -> NoReturn:
    raise _Overrun


_COUNTER = _Counter()
vars(builtins)[_STEP] = _COUNTER.step


def run(worker: Worker, request: tuple[list[Any], str, Any]) -> Any:
    fields, guest, case_input = request
    edit, file = Edited(*fields), worker.job.main_file
    _COUNTER.start(edit, lambda: worker.stop(Ending.STEP_LIMIT, ()))
    worker.modules.use_code(file, _compiled(file, edit.source, bool(edit.steps), edit.is_watched))
    if not edit.is_watched:
        return import_module(guest).run(worker, case_input)
    with suppress(BaseException):
        import_module(guest).run(worker, case_input)
    return [{REACHED: sorted(_COUNTER.lines)}]  # a list, as some hosts expect one for a batch


def script_for(file: str, edit: Edited) -> str:
    """A script that runs the copy. It must be forked from a worker which has this module."""
    return f"import sys\nsys.modules[{__name__!r}].run_script({file!r}, {tuple(edit)!r}, globals())"


def run_script(file: str, fields: tuple[Any, ...], names: dict[str, Any]) -> None:
    edit = Edited(*fields)
    del names["sys"]
    _COUNTER.start(edit, lambda: os._exit(1))
    try:
        exec(_compiled(file, edit.source, True, edit.is_watched), names)
    finally:
        if edit.is_watched:
            with open(REACHED, "w") as reached:
                print(*_COUNTER.lines, file=reached)


@lru_cache(maxsize=2)
def _compiled(file: str, source: str, is_counted: bool, is_watched: bool) -> CodeType:
    path = os.path.abspath(file)
    if not is_counted and not is_watched:
        return compile(source, path, "exec", dont_inherit=True)
    tree = ast.parse(source, path)
    _add_steps(tree, is_watched)
    return compile(tree, path, "exec", dont_inherit=True)


def _add_steps(node: ast.AST, everywhere: bool) -> None:
    """Count at the start of each loop's and function's body, or else before every statement."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, field, [])
        is_due = isinstance(node, _REPEATING) and field == "body"
        counted = []
        for child in block:
            _add_steps(child, everywhere)
            is_text = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            must_lead = is_text or isinstance(child, ast.ImportFrom)  # a docstring, or __future__
            if isinstance(child, ast.stmt) and not must_lead and (everywhere or is_due):
                step = ast.Call(ast.Name(_STEP, ast.Load()), [ast.Constant(child.lineno)], [])
                counted.append(ast.fix_missing_locations(ast.copy_location(ast.Expr(step), child)))
                is_due = False
            counted.append(child)
        block[:] = counted
