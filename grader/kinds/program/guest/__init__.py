"""Builds and runs a student's program, in the worker process, inside the sandbox.

Bytes cross as text, with each byte that is not UTF-8 as a lone surrogate.
"""

from __future__ import annotations

import os
import sys
from typing import Any

from grader.kinds.program.guest.class_files import arrange_classes
from grader.kinds.program.guest.repeats import run_repeatedly
from grader.kinds.program.guest.requests import SQL_RUNNER, Answer, Request, Step, to_bytes, to_text
from grader.runner.launch import Allowance, Finished, run_program
from grader.runner.worker import Worker

if sys.platform != "win32":
    from grader.kinds.program.guest import terminal

MAX_COLLECTED = 100  # files

# Read on import, since the worker's user may not be able to open the grader's files.
_SQL_SCRIPT = __spec__.loader.get_data(os.path.join(__path__[0], "sql_rows.py"))  # type: ignore[union-attr]


def run(worker: Worker, fields: list[Any]) -> object:
    request = Request.from_json(fields)
    worker.streams.restore()
    if request.step is Step.FIND_TOOLS:
        return _missing(request.argv)
    if request.step is Step.CHECK_SYNTAX:
        (file,) = request.argv
        compile(worker.job.files[file], os.path.abspath(file), "exec", dont_inherit=True)
        return None
    _write_input_files(request.files)
    if request.step is Step.BUILD:
        return {"answer": _answer(worker, request), "classes": arrange_classes()}
    if request.step is Step.REPEAT:
        once = request._replace(step=Step.RUN)
        return run_repeatedly(lambda: _answer(worker, once), request.repeats)
    return _answer(worker, request)


def _answer(worker: Worker, request: Request) -> Answer | None:
    """None after a conversation, which has sent its answers itself."""
    try:
        if request.step in (Step.BUILD, Step.RUN):
            return _run(request)
        if sys.platform == "win32":
            raise OSError(0, "Windows has no terminal to type to it at. Try WSL")
        if request.step is Step.REPLAY:
            return terminal.replay(request)
        terminal.converse(worker, request)
        return None
    except OSError as error:
        message = f"{request.argv[0]} could not be started: {error.strerror}".encode()
        return Answer.of(Finished(127, b"", message, 0.0, ""))


def _run(request: Request) -> Answer:
    stdin = to_bytes(request.stdin)
    argv = request.argv
    if argv[0] == SQL_RUNNER:
        argv = ["python3", _write_sql_script(), *argv[1:]]
    finished = run_program(argv, request.environment, request.allowance, stdin, request.prompts)
    return Answer.of(finished)._replace(files=_collect(request.collect, request.allowance))


def _write_sql_script() -> str:
    """Its path. It is copied because `check.py` has the grader's files in a zip."""
    with open(".sql_rows.py", "wb") as file:
        file.write(_SQL_SCRIPT)
    return file.name


def _missing(tools: list[str]) -> list[str]:
    """The tools that are not on the PATH."""
    return [tool for tool in tools if not _is_on_the_path(tool)]


def _is_on_the_path(tool: str) -> bool:
    if sys.platform == "win32":
        import shutil  # it knows the suffixes of programs, but is too slow to import elsewhere

        return bool(shutil.which(tool))
    paths = [tool] if "/" in tool else [f"{folder}/{tool}" for folder in os.get_exec_path()]
    return any(os.path.isfile(path) and os.access(path, os.X_OK) for path in paths)


def _write_input_files(files: dict[str, str]) -> None:
    for name, text in files.items():
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        with open(name, "wb") as file:
            file.write(to_bytes(text))


def _collect(patterns: list[str], allowance: Allowance) -> dict[str, str]:
    """The files that the program has left, as far as they fit in what it may print."""
    if not patterns:
        return {}
    import glob

    names = sorted({name for pattern in patterns for name in glob.glob(pattern)})
    files, room = {}, allowance.output_bytes
    for name in filter(os.path.isfile, names[:MAX_COLLECTED]):
        try:
            with open(name, "rb") as file:
                content = file.read(room)
        except OSError:
            continue
        room -= len(content)
        files[name.replace(os.sep, "/")] = to_text(content)
    return files
