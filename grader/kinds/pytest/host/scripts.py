"""Runs the submission in the sandbox when a test starts it with `subprocess`, `runpy` or `exec`.

`child.py` installs this in the process of the tests, where `guard.py` refuses every other way to
start a process or run a file. What the sandbox says of a process is checked here.
"""

from __future__ import annotations

import importlib.util
import os
import re
import runpy
import subprocess
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.guest.operations import Progress
from grader.kinds.pytest.host import commands
from grader.kinds.pytest.host.commands import Command, file_at, file_of_module, package_of
from grader.kinds.pytest.host.guard import is_importing_a_library
from grader.kinds.pytest.host.imports import Importer
from grader.kinds.pytest.host.messages import RUNS_A_SCRIPT, Job
from grader.kinds.pytest.host.popen import Popen
from grader.model.ending import Ending
from grader.model.outcome import Frame, Outcome
from grader.model.text import printable
from grader.runner.modules import module_name
from grader.runner.worker import MAX_FRAMES
from grader.session.replies import MAX_MESSAGE, MAX_PRINTED

_EXCEEDED = {
    "cpu": Outcome(Ending.CPU_LIMIT),
    "wait": Outcome(Ending.WAIT_LIMIT),
    "load": Outcome(Ending.OVERLOADED),
    "memory": Outcome(Ending.MEMORY_LIMIT),
    "output": Outcome(Ending.REJECTED, message="It kept printing, and was stopped."),
}
_FRAME = re.compile(
    r'^  File "(.{1,500})", line (\d{1,6})(?:, in (\S{1,80}))?\n(?:(?:    |  \[).*\n)*', re.M
)
_REAL_SPEC = importlib.util.spec_from_file_location


class Scripts:
    def __init__(self, importer: Importer, job: Job) -> None:
        self._importer, self._link, self._job = importer, importer.link, job
        self._files = set(job.modules)
        self._printed = b""  # by this test's latest process
        self._crash: Outcome | None = None  # of that process
        self._cpu_seconds = 0.0

    def install(self) -> None:
        Popen.start, Popen.tend = self._start, self._tend
        Popen.is_for_library = partial(is_importing_a_library, self._link)
        vars(subprocess)["Popen"] = Popen
        vars(runpy).update(run_path=self._run_path, run_module=self._run_module)
        vars(importlib.util)["spec_from_file_location"] = self._spec_from_file

    def explain(self, outcome: Outcome) -> Outcome:
        """A test's outcome, with what its script did. A crash says more than `'' != '6'`."""
        printed, crash, cpu = self._printed, self._crash, self._cpu_seconds
        self._printed, self._crash, self._cpu_seconds = b"", None, 0.0
        if crash and outcome.ending is Ending.REJECTED:
            outcome = crash._replace(value=outcome.value)
        text = printable(printed.decode(errors="replace"), MAX_PRINTED)
        return outcome._replace(printed=text, cpu=cpu) if text or cpu else outcome

    def _start(
        self, args: Any, shell: bool, cwd: Any, env: Any, joins_errors: bool
    ) -> tuple[Command, int]:
        is_one = isinstance(args, (str, bytes, os.PathLike))
        words = [os.fsdecode(word) for word in ([args] if is_one else args)]
        try:
            if shell:
                command = commands.read_shell_line(words[0], self._files)
            else:
                command = commands.read_arguments(words, self._files)
        except commands.Unsupported:
            self._link.refuse(f"Another process than the submission ({' '.join(words)[:80]})")
        self._link.permits(RUNS_A_SCRIPT)
        self._printed, self._crash = b"", None
        changed = [(k, os.fspath(v)) for k, v in (env or {}).items() if os.environ.get(k) != v]
        cpu_seconds, wait_seconds, memory_mb = self._job.script_limits
        request = operations.StartScript(
            *(command.file, command.code, command.package, command.argv),
            folder=None if cwd is None else self._folder(cwd),
            environment=tuple(changed),
            joins_errors=joins_errors or command.joins_errors,
            is_unbuffered=command.is_unbuffered or "PYTHONUNBUFFERED" in (env or os.environ),
            cpu_seconds=cpu_seconds,
            wait_seconds=wait_seconds,
            memory_mb=memory_mb,
        )
        number = self._link.ask(request)
        if type(number) is not int:
            self._link.stop(Outcome(Ending.GARBLED))
        return command, number

    def _folder(self, cwd: Any) -> str:
        """From the working folder. Any folder outside it is taken to mean the submission's."""
        path, work = os.path.realpath(cwd), self._link.mirror.root
        if not path.startswith(work + os.sep):
            return ""
        return os.path.relpath(path, work).replace(os.sep, "/")

    def _tend(self, request: operations.TendScript) -> Progress:
        reply = self._link.ask(request)
        kinds = [type(field) for field in reply] if type(reply) is tuple else []
        if kinds not in ([bytes, bytes, status, str, float] for status in (int, type(None))):
            self._link.stop(Outcome(Ending.GARBLED))
        progress = Progress(*reply)
        self._printed = (self._printed + progress.stdout)[: 4 * MAX_PRINTED]
        if 0 < progress.cpu_seconds < 3600:
            self._cpu_seconds += progress.cpu_seconds
        if progress.exceeded:
            self._link.stop(_EXCEEDED.get(progress.exceeded, Outcome(Ending.GARBLED)))
        if progress.status == 1:
            self._crash = self._crash_in((progress.stderr or progress.stdout)[-8000:])
        return progress

    def _crash_in(self, errors: bytes) -> Outcome | None:
        """The exception at the end of a traceback, with the student's own frames."""
        text = errors.decode(errors="replace").rpartition("Traceback (most recent call last)")[2]
        frames, end = [], 0
        for match in _FRAME.finditer(text):
            end = match.end()
            if file := file_at(match[1], self._job.submitted):
                frames.append(Frame(file, int(match[2]), printable(match[3] or "<module>")))
        message = printable(text[end:].strip(), MAX_MESSAGE)
        if not frames or not message:
            return None
        own = tuple(dict.fromkeys(frames))[-MAX_FRAMES:]
        if message.startswith("NotImplementedError"):
            return Outcome(Ending.NOT_WRITTEN, frames=own)
        if message.startswith("EOFError"):
            message += ". It asked for more input than the test gives."
        return Outcome(Ending.RAISED, message=message, frames=own)

    def _run_path(
        self, path_name: Any, init_globals: Any = None, run_name: str | None = None
    ) -> Mapping[str, Any]:
        path = os.fsdecode(path_name)
        file = file_at(path, self._files) or file_at(f"{path}/__main__.py", self._files)
        return self._run(file, path, run_name or "<run_path>", "", init_globals)

    def _run_module(
        self,
        mod_name: str,
        init_globals: Any = None,
        run_name: str | None = None,
        alter_sys: bool = False,
    ) -> Mapping[str, Any]:
        file = file_of_module(mod_name, self._files)
        return self._run(file, mod_name, run_name or mod_name, package_of(file or ""), init_globals)

    def _run(
        self, file: str | None, given: str, name: str, package: str, names: Any
    ) -> Mapping[str, Any]:
        if file is None:
            self._link.refuse(f"A file that is run as code, but is not the submission ({given})")
        self._link.permits(RUNS_A_SCRIPT)
        request = operations.RunFile(file, name, package, tuple((names or {}).items()))
        return _Globals(self._link.ask(request))

    def run_text(self, source: Any, scope: dict[str, Any] | None = None, *_: object) -> None:
        """`exec` for tests. It takes the whole text of one of the submission's files."""
        files = [file for file in self._files if self._is_text_of(file, source)]
        if not files:
            self._link.refuse("Text that is run as code on the host (exec)")
        names = sys._getframe(1).f_globals if scope is None else scope
        given = {k: v for k, v in names.items() if not k.startswith("__")}
        if "__spec__" in names:  # a test file's own variables may hold answers
            given = {}
        run_name = names.get("__name__", "builtins")
        left = self._run(min(files), "", run_name, package_of(min(files)), given)
        if scope is not None:
            # Only the reference's names, since any other could replace one that the test relies on.
            found = {name: left[name] for name in left if self._link.permits(f"defines {name}")}
            scope.update({k: v for k, v in found.items() if type(v).__name__ != "module"})

    def _is_text_of(self, file: str, source: object) -> bool:
        if (text := self._job.submitted.get(file)) is None:
            return False
        text = text.replace("\r\n", "\n")
        if type(source) is CodeType:
            return source == compile(text, file, "exec", dont_inherit=True)
        if type(source) is bytes:
            source = source.decode(errors="replace").replace("\r\n", "\n")
        return type(source) is str and source == text

    def _spec_from_file(self, name: str, location: Any = None, **options: Any) -> ModuleSpec | None:
        """For tests that load the submission by its path. pytest loads the tests in this way."""
        caller = sys._getframe(1).f_code.co_filename
        file = file_at(os.fsdecode(location or ""), self._files)
        if file is None or not self._link.access.is_test_file(caller):
            return _REAL_SPEC(name, location, **options)
        self._link.permits(RUNS_A_SCRIPT)
        if name == "__main__":
            return ModuleSpec(name, self, origin=file)  # type: ignore[arg-type]
        return ModuleSpec(module_name(file), self._importer)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        self._run_path(module.__spec__.origin, run_name="__main__")


class _Globals(Mapping[str, Any]):
    """What `runpy` returns. Each value crosses only when the test asks for it."""

    def __init__(self, holder: object) -> None:
        self._holder = holder

    def __getitem__(self, name: str) -> Any:
        try:
            return getattr(self._holder, name)
        except AttributeError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self._holder) if not name.startswith("__"))

    def __len__(self) -> int:
        return len(list(iter(self)))
