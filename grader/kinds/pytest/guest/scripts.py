"""Runs a submission as a script for a test: in a process of its own, or as `runpy` would.

`submission.py` calls this, in the sandbox, for the requests that `host/scripts.py` makes.
"""

from __future__ import annotations

import contextlib
import logging
import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from grader.kinds.pytest.guest.files import TEMPORARY
from grader.kinds.pytest.guest.operations import (
    Progress,
    RunFile,
    ScriptRequest,
    StartScript,
    TendScript,
)
from grader.runner.launch import TICK, Allowance, Program
from grader.runner.script import run_script
from grader.runner.worker import Worker

MAX_OUTPUT = 900_000  # bytes from one process; they must fit in one message


def run(worker: Worker, _: None) -> None:
    """As a guest: check the syntax of a script, which cannot be imported to find that out."""
    name = worker.job.main_file
    compile(worker.job.files[name], os.path.abspath(name), "exec", dont_inherit=True)


class Globals:
    """What a script has left behind, as attributes."""


class Scripts:
    def __init__(self, worker: Worker, unpatch: Callable[[], None]) -> None:
        """`unpatch` undoes the test's patches, which another process would not have."""
        self._worker, self._unpatch, self._root = worker, unpatch, os.getcwd()
        self._processes: list[_Process | _ProcessWithoutFork] = []

    def perform(self, request: ScriptRequest) -> Any:
        if isinstance(request, RunFile):
            return self._run_file(request)
        if isinstance(request, TendScript):
            return tuple(self._processes[request.process].tend(request))
        if hasattr(os, "fork"):
            self._processes.append(_Process(request, partial(self._become, request)))
        else:
            self._processes.append(_ProcessWithoutFork(request, self._path_of(request), self._root))
        return len(self._processes) - 1

    def _run_file(self, request: RunFile) -> Globals:
        path, module = os.path.join(self._root, request.file), ModuleType(request.name)
        vars(module).update(request.names)
        self._describe(module, request.file, request.package)
        with open(path, encoding="utf-8") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        replaced = sys.modules.get(request.name)
        sys.modules[request.name] = module
        try:
            exec(code, vars(module))
        finally:
            sys.modules.pop(request.name, None)
            if replaced is not None:
                sys.modules[request.name] = replaced
        left = Globals()
        vars(left).update({k: v for k, v in vars(module).items() if not k.startswith("__")})
        return left

    def _describe(self, module: ModuleType, file: str, package: str) -> None:
        module.__file__, module.__package__ = os.path.join(self._root, file), package or None
        module.__loader__ = self._worker.modules  # type: ignore[assignment]

    def _path_of(self, request: StartScript) -> str:
        if request.file:
            return os.path.join(self._root, request.file)
        os.makedirs(os.path.join(self._root, TEMPORARY), exist_ok=True)
        path = os.path.join(self._root, TEMPORARY, "command.py")
        with open(path, "w", encoding="utf-8") as file:
            file.write(request.code)
        return path

    def _become(self, request: StartScript) -> int:
        """In the forked process: be as a new interpreter would be, and run the script."""
        self._unpatch()
        self._worker.modules.reset()
        logging.root.handlers.clear()
        logging.root.setLevel(logging.WARNING)
        warnings.resetwarnings()
        warnings.simplefilter("ignore", ResourceWarning)
        warnings.showwarning = vars(warnings)["_showwarning_orig"]
        os.environ.update(request.environment)
        if request.folder is not None:
            os.chdir(os.path.join(self._root, request.folder))
        if request.joins_errors:
            os.dup2(1, 2)

        def prepare(main: ModuleType) -> None:
            sys.argv = list(request.argv)
            self._describe(main, request.file, request.package)
            if request.is_unbuffered:
                sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]

        return run_script([self._path_of(request)], "print", prepare)


class _Process:
    """A running script, with pipes for its streams."""

    def __init__(self, request: StartScript, become: Callable[[], int]) -> None:
        stdin, self._input = os.pipe()
        output, stdout = os.pipe()
        os.set_blocking(self._input, False)
        allowance = Allowance(
            request.cpu_seconds, request.wait_seconds, request.memory_mb, MAX_OUTPUT
        )
        self._program = Program(become, {}, allowance, (stdin, stdout, output))
        os.close(stdin)
        os.close(stdout)
        self._output = output
        self._unwritten = b""
        self._is_input_open, self._is_input_complete = True, False
        self._told = 0  # how much of its output the test has

    def tend(self, request: TendScript) -> Progress:
        program = self._program
        self._unwritten += request.input
        self._is_input_complete |= request.ends_input
        if request.signal:
            os.kill(program.pid, request.signal)
        # The script's own time, and not the clock's, so that load cannot cause a time-out.
        started = program.seconds
        program.resume()
        while program.status is None:
            self._write_some()
            is_answered = request.until_output and len(program.stdout) > self._told
            is_late = request.timeout is not None and program.seconds - started >= request.timeout
            program.watch(0 if is_answered or is_late else TICK / 20 if self._unwritten else TICK)
            if is_answered or is_late:
                break
        done = program.finished()
        stdout, self._told = done.stdout[self._told :], len(done.stdout)
        if program.status is None:
            return Progress(stdout)
        self._close_input()
        program.__exit__()
        os.close(self._output)
        return Progress(stdout, done.stderr, program.status, done.exceeded, done.cpu_seconds)

    def _write_some(self) -> None:
        try:
            if self._unwritten and self._is_input_open:
                self._unwritten = self._unwritten[os.write(self._input, self._unwritten) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unwritten = b""
        if self._is_input_complete and not self._unwritten:
            self._close_input()

    def _close_input(self) -> None:
        if self._is_input_open:
            self._is_input_open = False
            os.close(self._input)


class _ProcessWithoutFork:
    """For `check.py` on Windows. The script runs whole, once the test waits for it."""

    def __init__(self, request: StartScript, path: str, root: str) -> None:
        self._request, self._root, self._input = request, root, b""
        self._command = [sys.executable, "-X", "utf8", path, *request.argv[1:]]
        if request.package:
            self._command[3:4] = ["-m", request.file.removesuffix(".py").replace("/", ".")]

    def tend(self, request: TendScript) -> Progress:
        import subprocess

        self._input += request.input
        if request.signal:
            return Progress(b"", status=-request.signal)
        if request.timeout == 0:
            return Progress(b"")
        start = self._request
        with contextlib.suppress(subprocess.TimeoutExpired):
            done = subprocess.run(
                self._command,
                input=self._input,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if start.joins_errors else subprocess.PIPE,
                cwd=None if start.folder is None else os.path.join(self._root, start.folder),
                env={**os.environ, **dict(start.environment), "PYTHONPATH": self._root},
                timeout=start.cpu_seconds + start.wait_seconds,
                check=False,
            )
            stdout = done.stdout.replace(b"\r\n", b"\n")[:MAX_OUTPUT]
            return Progress(stdout, (done.stderr or b"")[-8000:], done.returncode)
        return Progress(b"", status=1, exceeded="cpu")
