"""Follows the student's code line by line, in the worker process.

A `LineCounter` only counts, and stops code that does not end. A `Tracer` also notes what each
line did, for the report. As a guest, this module runs another guest under a `Tracer`.
"""

from __future__ import annotations

import ast
import os
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from types import FrameType
from typing import Any

from grader.runner.showing import show
from grader.runner.worker import Worker

MAX_NOTED = 2000  # lines whose variables are looked at; the rest are only counted
MAX_VISITS = 3  # to one line, before further ones are folded
FIRST_ROWS, LAST_ROWS = 24, 6
MAX_CHANGES = 4  # variables, for one line
_GENERATOR = 0x20  # the flag of a code object
_UNNAMED = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>", "<lambda>", "<module>")


class Overrun(BaseException):
    """The code has run more lines than it was allowed."""


def run(worker: Worker, request: tuple[str, Any]) -> list[list[Any]]:
    """The trace of one case of another guest, however that case ends."""
    guest, case_input = request
    worker.load_student()
    tracer = Tracer(worker, MAX_NOTED)
    with suppress(BaseException), tracer:
        import_module(guest).run(worker, case_input)
    return tracer.rows()


class LineCounter:
    """While it is entered, raises Overrun once the student's files have run `limit` lines."""

    def __init__(self, worker: Worker, limit: int) -> None:
        self.count, self.limit = 0, limit
        self.jumps: set[tuple[str, int, int]] = set()  # a function, a line, and the line before
        self._last_line = 0
        self._files = {os.path.join(os.getcwd(), path): path for path in worker.job.files}

    def __enter__(self) -> None:
        sys.settrace(self._enter_frame)

    def __exit__(self, *error: object) -> None:
        sys.settrace(None)

    def _enter_frame(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self._count if frame.f_code.co_filename in self._files else None

    def _count(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.count += 1
            if self.count > self.limit:
                raise Overrun
            if self.count <= MAX_NOTED:
                self.jumps.add((frame.f_code.co_name, frame.f_lineno, self._last_line))
                self._last_line = frame.f_lineno
        return self._count


@dataclass
class _Row:
    file: str
    line: int
    depth: int
    notes: list[str] = field(default_factory=list)


@dataclass
class _Call:
    """A function that is running."""

    variables: dict[str, str]
    row: _Row  # of the line that it is on
    is_raising: bool = False


class Tracer(LineCounter):
    def __init__(self, worker: Worker, limit: int) -> None:
        super().__init__(worker, limit)
        self._rows: list[_Row] = []
        self._calls: list[_Call] = []
        self._is_full = False
        self._sources = worker.job.files
        self._conditions: dict[str, dict[int, tuple[range, range]]] = {}  # by file

    def rows(self) -> list[list[Any]]:
        """Each row's file, line, depth and note. Repeats and the middle of a long run fold."""
        rows: list[list[Any]] = []
        visits: Counter[tuple[str, int]] = Counter()
        end = len(self._rows) - (0 if self._is_full else LAST_ROWS)
        folded: list[_Row] = []
        for position, row in enumerate(self._rows):
            visits[row.file, row.line] += 1
            is_repeat = visits[row.file, row.line] > MAX_VISITS
            if position < end and (is_repeat or len(rows) >= FIRST_ROWS):
                folded.append(row)
                continue
            if len(folded) == 1:
                rows.append(_as_json(folded[0]))
            elif folded:
                rows.append(["", 0, 0, f"{len(folded)} more lines"])
            folded = []
            rows.append(_as_json(row))
        if self._is_full:
            rows.append(["", 0, 0, "and many more lines"])
        return rows

    def _enter_frame(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if self._is_full or code.co_filename not in self._files or code.co_name in _UNNAMED:
            return super()._enter_frame(frame, event, argument)
        variables = _variables(frame)
        row = _Row(self._files[code.co_filename], frame.f_lineno, len(self._calls))
        if frame.f_lineno == code.co_firstlineno:  # and not a generator that goes on
            given = [f"{name} = {text}" for name, text in variables.items() if "." not in name]
            row.notes.append("called with " + ", ".join(given) if given else "called")
            self._rows.append(row)
        self._calls.append(_Call(variables, row))
        return self._follow

    def _follow(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._is_full |= self.count >= MAX_NOTED
        self._count(frame, event, argument)
        if self._is_full:
            return self._count
        call = self._calls[-1]
        self._note_changes(call, frame)
        if event in ("line", "return") and not call.is_raising:
            self._note_condition(call, frame.f_lineno if event == "line" else 0)
        if event == "line":
            call.row, call.is_raising = _Row(call.row.file, frame.f_lineno, call.row.depth), False
            self._rows.append(call.row)
        elif event == "exception" and not issubclass(argument[0], StopIteration):
            call.is_raising = True
            self._note(call, f"raises {argument[0].__name__}")
        elif event == "return":
            if frame.f_code.co_flags & _GENERATOR:
                if argument is not None:
                    self._note(call, f"yields {show(argument)}")
            elif not call.is_raising and frame.f_code.co_name != "__init__":
                self._note(call, f"returns {show(argument)}")
            self._calls.pop()
        return self._follow

    def _note_condition(self, call: _Call, next_line: int) -> None:
        """If the line that has just run is a condition, what comes next tells how it came out."""
        file = call.row.file
        if file not in self._conditions:
            self._conditions[file] = _conditions_in(self._sources[file])
        if found := self._conditions[file].get(call.row.line):
            condition, body = found
            if next_line not in condition:
                self._note(call, "true" if next_line in body else "false")

    def _note_changes(self, call: _Call, frame: FrameType) -> None:
        variables = _variables(frame)
        changed = [name for name, text in variables.items() if call.variables.get(name) != text]
        for name in changed[:MAX_CHANGES]:
            self._note(call, f"{name} = {variables[name]}")
        call.variables = variables

    def _note(self, call: _Call, note: str) -> None:
        """A line that has called a function is shown again, with what it did afterwards."""
        if not self._rows or self._rows[-1] is not call.row:
            call.row = _Row(call.row.file, call.row.line, call.row.depth)
            self._rows.append(call.row)
        call.row.notes.append(note)


def _conditions_in(source: str) -> dict[int, tuple[range, range]]:
    """For each line of the condition of an `if` or a `while`: its lines, and those of the body."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):  # as in a notebook's cell with a magic
        return {}
    found: dict[int, tuple[range, range]] = {}
    for node in nodes:
        if isinstance(node, (ast.If, ast.While)):
            condition = range(node.lineno, (node.test.end_lineno or 0) + 1)
            body = range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1)
            if body.start not in condition:
                found.update(dict.fromkeys(condition, (condition, body)))
    return found


def _as_json(row: _Row) -> list[Any]:
    return [row.file, row.line, row.depth, "; ".join(row.notes)]


def _variables(frame: FrameType) -> dict[str, str]:
    """The function's own variables, with those of `self` listed one by one."""
    variables = {}
    for name, value in frame.f_locals.items():
        if name == "self" and type(getattr(value, "__dict__", None)) is dict:
            for attribute, item in vars(value).items():
                variables[f"self.{attribute}"] = show(item, 60)
        elif not name.startswith((".", "__")):
            variables[name] = show(value, 60)
    return variables
