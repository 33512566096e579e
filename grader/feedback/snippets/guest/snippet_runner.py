"""Runs snippets on a solution, each on a fresh import, and says what each of them did.

It runs in the worker process. It is told no answer: the host compares.
"""

from __future__ import annotations

import ast
import builtins
import io
import os
from contextlib import redirect_stdout
from functools import lru_cache
from types import CodeType
from typing import Any

from grader.feedback.snippets.guest.situations import start_noting
from grader.feedback.snippets.guest.trees import MAX_TEXT, tree_of
from grader.model import cells
from grader.runner.showing import show
from grader.runner.streams import NoInput
from grader.runner.tracing import LineCounter, Overrun, Tracer
from grader.runner.worker import Worker

MAX_SHOWN = 300  # characters of a value


class _Screen(io.StringIO):
    """Keeps only the start of what is printed."""

    def write(self, text: str) -> int:
        if self.tell() <= MAX_TEXT:
            super().write(text[: MAX_TEXT + 1])
        return len(text)


def run(worker: Worker, request: tuple[list[str], int, str]) -> list[dict[str, Any]]:
    """`extra` is "trace", "jumps" or nothing. Only with "jumps" does it go on after an overrun."""
    snippets, max_lines, extra = request
    observations = []
    for code in snippets:
        counter = (Tracer if extra == "trace" else LineCounter)(worker, max_lines)
        situations = start_noting() if extra == "jumps" else set()
        observation = _observe(worker, code, counter)
        if isinstance(counter, Tracer):
            observation["trace"] = counter.rows()
        elif extra == "jumps":
            observation["jumps"] = sorted(counter.jumps)
            observation["situations"] = sorted(situations)
        observations.append(observation)
        if counter.count > max_lines and extra != "jumps":
            break
    return observations


def _observe(worker: Worker, code: str, counter: LineCounter) -> dict[str, Any]:
    """The value of the last line and what it printed, or else what was raised."""
    imports, steps, last = _compiled(code)
    names = {"__name__": "__main__", "__loader__": worker.modules}
    screen, keyboard = _Screen(), builtins.input
    seen: dict[str, Any] = {}
    is_last = False
    worker.modules.reset()
    try:
        with redirect_stdout(_Screen()):
            if worker.job.main_file.endswith(cells.SUFFIX):  # it is pasted into a cell
                names |= vars(worker.load_student())
            exec(imports, names)
            with counter:
                exec(steps, names)
                is_last = True
                with redirect_stdout(screen):
                    value = eval(last, names)
                seen = {"value": tree_of(value), "text": show(value, MAX_SHOWN)}
    except MemoryError:
        raise
    except Overrun as error:
        seen = {"endless": True, "frames": worker.frames_of(error)}
    except BaseException as error:
        seen = _raised(worker, error) | {"early": not is_last}
    finally:
        builtins.input = keyboard
    return seen | {"printed": screen.getvalue()}


@lru_cache(maxsize=256)  # the search for pointers runs each on many edits
def _compiled(code: str) -> tuple[CodeType, CodeType, CodeType]:
    """A snippet's imports, its other statements, and its last line."""
    *before, last = ast.parse(code).body
    assert isinstance(last, ast.Expr)
    count = sum(isinstance(line, (ast.Import, ast.ImportFrom)) for line in before)
    return (
        compile(ast.Module(before[:count], []), "<example>", "exec"),
        compile(ast.Module(before[count:], []), "<example>", "exec"),
        compile(ast.Expression(last.value), "<example>", "eval"),
    )


def _raised(worker: Worker, error: BaseException) -> dict[str, Any]:
    try:
        message = str(error)[:MAX_SHOWN].replace(os.path.join(os.getcwd(), ""), "")
    except Exception:
        message = ""
    if isinstance(error, NoInput):
        message = "it waits for input, but nobody is there to type"
    classes = [cls.__name__ for cls in type(error).__mro__ if cls is not NoInput]
    return {"raised": classes, "message": message, "frames": worker.frames_of(error)}
