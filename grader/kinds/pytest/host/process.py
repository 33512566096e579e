"""Starts a pytest process in a folder of its own, and exchanges lines with it.

`run.py` calls this, in the grader's own process. `child.py` is the other end.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from textwrap import indent

from grader.errors import GraderFault
from grader.kinds.pytest.guest.files import TEMPORARY
from grader.kinds.pytest.host.messages import (
    Event,
    Exited,
    Finished,
    Job,
    Ready,
    Relay,
    Task,
    read_event,
)
from grader.kinds.pytest.host.options import OUR_MARKERS
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files
from grader.runner.scratch import link_data
from grader.session.installed import packages_folder
from grader.session.local import BUNDLE, PACKAGE, is_readable
from grader.session.session import Session

HOST_SHARE = 5  # a test's own side may use this many times the CPU time of a case
CHECK_SECONDS = 0.5  # how often, while pytest is silent, we ask whether the run is still wanted
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONPYCACHEPREFIX")
_SETTINGS = "[pytest]\nmarkers =\n" + indent(OUR_MARKERS, "  ")


class Pytest:
    """A process with pytest imported, which runs one job at a time."""

    def __init__(self, paths: tuple[str, ...]) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
        environment |= {"OMP_NUM_THREADS": "1", "MPLBACKEND": "Agg"}
        start = (
            f"import sys; sys.path[:] = [*filter(None, sys.path), {str(PACKAGE.parent)!r}]; "
            "from grader.kinds.pytest.host.child import main; sys.path.pop(); main()"
        )
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-c", start],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                cwd=PACKAGE if PACKAGE.is_dir() else BUNDLE,
                env=environment | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
                start_new_session=True,  # Ctrl-C must not look like a failed test
            )
        except OSError as error:
            raise GraderFault(f"pytest could not start: {error}") from error
        self.finished = False
        self._code: int | None = None
        self._unread = bytearray()
        self._check: Callable[[], None] = lambda: None
        self.send(paths)

    def begin(self, job: Job, check: Callable[[], None]) -> None:
        """`check` is called while a test computes. If it raises an error, so does reading."""
        self.finished, self._code, self._check = False, None, check
        self.send(job)
        if not isinstance(next(iter(self), None), Ready):
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace").strip()
            raise GraderFault(f"pytest could not start: {said[-300:]}")

    def send(self, message: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # if it has ended, reading will say so
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def __iter__(self) -> Iterator[Event]:
        """The job's events, until its process ends."""
        while (line := self._read_line()) is not None:
            event = read_event(line) if line else None
            if isinstance(event, Exited):
                self._code = event.code
                return
            if event is not None:
                self.finished = isinstance(event, Finished)
                yield event

    def _read_line(self) -> bytes | None:
        """None once the process has gone."""
        assert self._process.stdout
        pipe, searched = self._process.stdout.fileno(), 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            while not is_readable(pipe, CHECK_SECONDS):
                self._check()
            if not (chunk := os.read(pipe, 1 << 16)):
                return None
            self._unread += chunk
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line

    def let_finish(self) -> None:
        """Wait for the end of a job that has given up, so that the process can take another."""
        for event in self:
            if isinstance(event, Relay):
                self.send((None, 0.0))
            elif isinstance(event, Finished):
                return

    def outcome_of_exit(self) -> Outcome:
        """What it means that the job has ended without a word."""
        code = self._process.wait() if self._code is None else self._code
        if self._code is None and hasattr(os, "fork"):
            raise GraderFault("Something outside the grader ended pytest.")
        if code == -getattr(signal, "SIGPROF", 0):
            return Outcome(
                Ending.CPU_LIMIT, message="The test never got to the end of what it returned."
            )
        if code == 1:  # how pytest-timeout exits
            return Outcome(Ending.WAIT_LIMIT, message="It took longer than the test allows.")
        return Outcome(Ending.SANDBOX_LOST)

    def is_reusable(self) -> bool:
        return self.finished and not list(self) and self._code == 0

    def close(self) -> None:
        with contextlib.suppress(OSError), self._errors, self._process:
            if hasattr(os, "killpg") and self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()


_IDLE: defaultdict[tuple[str, ...], list[Pytest]] = defaultdict(list)  # by library paths


@atexit.register
def _close_idle() -> None:
    for idle in _IDLE.values():
        while idle:
            idle.pop().close()


@contextlib.contextmanager
def start_pytest(session: Session, sources: Files, task: Task) -> Iterator[Pytest]:
    paths = tuple(_library_paths(session.suite.packages))
    with tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True) as name:
        root = Path(name).resolve()
        _lay_out(root, sources)
        if session.data is not None:
            for folder in ("tests", "work"):
                link_data(str(session.data.resolve()), str(root / folder))
        try:
            running = _IDLE[paths].pop()
        except IndexError:
            running = Pytest(paths)
        try:
            running.begin(_job(session, task, root), session.check)
            yield running
        finally:
            with contextlib.ExitStack() as closing:
                closing.callback(running.close)
                if running.is_reusable():
                    closing.pop_all()
                    _IDLE[paths].append(running)


def _job(session: Session, task: Task, root: Path) -> Job:
    suite, limits = session.suite, session.suite.limits
    longest = max(map(task.allowance, task.wanted or [""]))
    return Job(
        task=task,
        root=str(root),
        modules=[suite.file, *suite.template, *suite.provided],
        submitted={**session.files, **suite.provided},
        provided=list(suite.provided),
        template=suite.template if task.wanted is None else {},
        packages=suite.packages,
        data=str(session.data.resolve()) if session.data else None,
        engine=str(PACKAGE),
        cpu_seconds=max(HOST_SHARE * limits.cpu_seconds, 2.0),
        wall_seconds=30 + limits.wall_seconds + 40 * limits.cpu_seconds + 20 * longest,
        script_limits=(limits.cpu_seconds, limits.wall_seconds, limits.memory_mb),
        memory_mb=512 + 2 * limits.memory_mb,
    )


def _library_paths(packages: tuple[str, ...]) -> list[str]:
    """Installed libraries, and never the folder that a submission may be in."""
    paths = [str(packages_folder(packages))] if packages else []
    for name in ("pytest", "pytest_timeout"):
        if (spec := find_spec(name)) is None or spec.origin is None:
            raise GraderFault(
                "This assignment's tests need pytest. "
                "Install it with: python -m pip install pytest pytest-timeout"
            )
        paths.append(str(Path(spec.origin).parents[bool(spec.submodule_search_locations)]))
    return list(dict.fromkeys([*paths, *(p for p in sys.path if p.endswith("-packages"))]))


def _lay_out(root: Path, sources: Files) -> None:
    """The tests work in a folder that is not theirs, since the submission can write to it."""
    (root / "work" / TEMPORARY).mkdir(parents=True)
    (root / "pytest.ini").write_text(_SETTINGS, "utf-8")
    for name, text in sources.items():
        for folder in ("tests",) if name.endswith(".py") else ("tests", "work"):
            (path := root / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(errors="surrogateescape"))
