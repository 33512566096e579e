"""A guest that runs edited copies of a Python script, one after another in the worker itself.

A process for each would cost fifty times as much. No mark depends on these runs.
"""

from __future__ import annotations

import glob
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, NamedTuple

from grader.runner.edited import StepLimit, Watch, compiled
from grader.runner.streams import nameless_file
from grader.runner.worker import Worker

MAX_OUTPUT = 20_000  # bytes that are kept of what a copy prints, and of each file that it writes
MAX_MESSAGE = 300  # characters


class ScriptRun(NamedTuple):
    source: str
    steps: int  # the most lines that may run
    stdin: str
    args: list[str]
    files: dict[str, str]  # to put in the working folder first
    collect: list[str]  # patterns for the files to read afterwards
    drops_prompts: bool


class _Screen(io.BytesIO):
    def write(self, data: Any) -> int:
        return super().write(data) if self.tell() < MAX_OUTPUT else len(data)

    def close(self) -> None:
        """Stay open, so that what was printed can be read."""


def run(worker: Worker, request: tuple[list[list[Any]], bool]) -> list[dict[str, Any]]:
    """Each run's `stdout`, `status`, `files` and any error; if watched, what it `reached`."""
    runs, is_watched = request
    return [_run(worker, ScriptRun(*fields), is_watched) for fields in runs]


def _run(worker: Worker, given: ScriptRun, is_watched: bool) -> dict[str, Any]:
    file, screen = worker.job.main_file, _Screen()
    watch = Watch(file, given.steps)
    names = {
        "__name__": "__main__",
        "__file__": os.path.abspath(file),
        "__loader__": worker.modules,
    }
    seen: dict[str, Any] = {"status": 0}
    worker.modules.reset()
    sys.argv = [file, *given.args]
    stdout = io.TextIOWrapper(screen, "utf-8", "replace", write_through=True)
    with _files_in_place(given.files), _typing(given.stdin), redirect_stdout(stdout):
        try:
            with watch:
                exec(compiled(file, given.source), names | _input_for(given))
        except SystemExit as exit:
            seen["status"] = exit.code if isinstance(exit.code, int) else int(exit.code is not None)
        except StepLimit as error:
            seen = {"status": 1, "endless": True, "frames": worker.frames_of(error)}
        except Exception as error:
            message = f"{type(error).__name__}: {str(error)[:MAX_MESSAGE]}"
            seen = {"status": 1, "message": message, "frames": worker.frames_of(error)}
        seen["files"] = _collected(given.collect)
    seen["stdout"] = screen.getvalue().decode(errors="replace")
    return seen | {"reached": watch.report()} if is_watched else seen


def _input_for(given: ScriptRun) -> dict[str, Callable[..., str]]:
    return {"input": lambda prompt="": input()} if given.drops_prompts else {}


@contextmanager
def _typing(text: str) -> Iterator[None]:
    """The text is behind descriptor 0 too, for a script that opens that."""
    file, keyboard = nameless_file(), sys.stdin
    os.write(file, text.encode(errors="surrogateescape"))
    os.lseek(file, 0, os.SEEK_SET)
    if file != 0:  # it is 0 if the last copy has closed that
        os.dup2(file, 0)
        os.close(file)
    with open(0, encoding="utf-8", errors="surrogateescape", closefd=False) as sys.stdin:
        yield
    sys.stdin = keyboard


@contextmanager
def _files_in_place(files: dict[str, str]) -> Iterator[None]:
    """Afterwards, the files that are new are removed."""
    folder = os.getcwd()
    before = _listing(folder)
    for name, text in files.items():
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        with open(name, "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.write(text)
    yield
    os.chdir(folder)  # the copy may have left it
    for name in _listing(folder) - before:
        with suppress(OSError):
            os.remove(name)


def _listing(folder: str) -> set[str]:
    return {os.path.join(inner, name) for inner, _, names in os.walk(folder) for name in names}


def _collected(patterns: list[str]) -> dict[str, str]:
    files = {}
    for name in (name for pattern in patterns for name in glob.glob(pattern)):
        with suppress(OSError), open(name, encoding="utf-8", errors="replace", newline="") as file:
            files[name] = file.read(MAX_OUTPUT)
    return files
