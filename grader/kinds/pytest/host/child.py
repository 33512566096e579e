"""The limited process that runs pytest. It reaches the sandbox only through its parent.

`process.py` starts it, on the host. It may trust the tests, and nothing that the sandbox sends.
"""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import io
import os
import re
import signal
import sys
import tempfile
import threading
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from grader.kinds.pytest.guest.files import TEMPORARY
from grader.kinds.pytest.guest.peer import decode_json
from grader.kinds.pytest.host import guard, popen, property_tests
from grader.kinds.pytest.host.given_names import GivenNames
from grader.kinds.pytest.host.imports import Importer
from grader.kinds.pytest.host.messages import (
    Description,
    Event,
    Exited,
    Finished,
    Job,
    Ready,
    Relay,
    read_job,
    write_event,
)
from grader.kinds.pytest.host.plots import PYPLOT, shares_pyplot
from grader.kinds.pytest.host.scripts import Scripts
from grader.kinds.pytest.host.sources import offer_sources
from grader.kinds.pytest.host.value_policy import DecidingLink
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.text import printable
from grader.parts.notebook_plan import NotebookOrder

COLLECTION_SECONDS = 60
RECURSION_LIMIT = 6000  # a call that crosses takes several frames
_OURS = ("grader.kinds.pytest.host.plugin", "grader.kinds.pytest.host.doctests")
# The modules to import ahead of time, by the package of an assignment that has them.
_SLOW_TO_IMPORT = {
    "numpy": ("numpy", "numpy.random"),
    "pandas": ("pandas", "numpy.random"),
    "scikit-learn": ("sklearn.metrics", "numpy.random"),
    property_tests.PACKAGE: property_tests.MODULES,
}
_OFF = (
    *("cacheprovider", "faulthandler", "junitxml", "pastebin", "stepwise", "doctest"),
    *("setuponly", "setupplan", "unraisableexception", "threadexception"),
)


class Parent:
    """Standard input and output, moved to where neither pytest nor a test can touch them."""

    def __init__(self) -> None:
        self._in, self._out = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        self.null = os.open(os.devnull, os.O_RDWR)
        self.is_owed_a_reply = False
        for standard in (0, 1):
            os.dup2(self.null, standard)

    def tell(self, event: Event) -> None:
        self._out.write(write_event(event))
        self._out.flush()

    def listen(self) -> Any:
        return decode_json(self._in.readline().decode() or os._exit(1))

    def relay(self, steps: object) -> Any:
        self.is_owed_a_reply = True
        self.tell(Relay(steps))
        reply = self.listen()
        self.is_owed_a_reply = False
        return reply


def main() -> None:
    """Import pytest once, then fork for each job, so that no submission meets another's state."""
    parent = Parent()
    sys.path += parent.listen()
    for name in ("pytest", "pytest_timeout", "pdb", "secrets", *_OURS):
        import_module(name)
    for name in import_module("_pytest.config").default_plugins:
        if name not in _OFF:
            import_module(f"_pytest.{name}")
    gc.freeze()
    while True:
        job = read_job(parent.listen())
        _import_once(job.packages)
        _plugins(tuple(job.packages))  # so that every fork finds them in the cache
        if not hasattr(os, "fork") or os.fork() == 0:
            _run(parent, job)
        parent.tell(Exited(os.waitstatus_to_exitcode(os.wait()[1])))


def _import_once(packages: Sequence[str]) -> None:
    """Before the fork, so that no later job spends its time on them."""
    names = {re.split(r"[^\w.-]", package)[0].lower() for package in packages}
    if any(name.startswith(property_tests.PACKAGE) for name in names):  # or one of its extensions
        names.add(property_tests.PACKAGE)
        property_tests.prepare_import()
    for package, modules in _SLOW_TO_IMPORT.items():
        if package in names and modules[0] not in sys.modules:
            with contextlib.suppress(Exception):  # a test that imports it will say why
                for module in modules:
                    import_module(module)
            gc.freeze()


def _run(parent: Parent, job: Job) -> NoReturn:
    import pytest

    from grader.kinds.pytest.host.declared_marks import offer_gradescope_utils
    from grader.kinds.pytest.host.doctests import Examples
    from grader.kinds.pytest.host.plugin import Plugin

    os.chdir(os.path.join(job.root, "work"))
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP"), os.path.abspath(TEMPORARY)))
    os.environ["HOME"], tempfile.tempdir = job.root, None
    libraries = [*sys.path, job.engine, *filter(None, [sys.pycache_prefix, job.data])]
    sys.dont_write_bytecode = True
    sys.setrecursionlimit(RECURSION_LIMIT)
    threading.stack_size(1 << 19)  # stacks count as memory, and a test may start a thousand
    tests = os.path.join(job.root, "tests")
    vars(os)["system"] = popen.system  # before the link, which would take it for a test's patch
    importer = Importer(job.modules, tests)
    if shares_pyplot(tests):
        importer.share(PYPLOT)
    importer.link = link = DecidingLink(parent.relay, tests, os.getcwd())
    importer.given = GivenNames(link, job)

    def start_clock(test: str) -> None:
        faulthandler.cancel_dump_traceback_later()
        _allow_cpu(job.cpu_seconds + job.task.allowance(test))

    offer_gradescope_utils(link, job.submitted)
    importer.paths = offer_sources(job)
    scripts = Scripts(importer, job)
    scripts.install()
    Examples(importer, scripts).install()
    plugin = Plugin(importer, scripts, job, parent.tell, start_clock)
    plugins = ["pytest_timeout", *_plugins(tuple(job.packages))]
    arguments = [
        *(os.path.join(tests, job.task.file), "-c", os.path.join(job.root, "pytest.ini")),
        *("--rootdir", tests, "--confcutdir", tests, "--capture=sys", "--tb=no", "-qq"),
        *("--basetemp", os.path.join(os.getcwd(), TEMPORARY, "pytest"), "--color=no"),
        *(
            "-o",
            "verbosity_assertions=0",
            "--timeout",
            str(job.wall_seconds),
            "--timeout-method=thread",
        ),
        *job.task.options,
        "-Wignore::pytest.PytestAssertRewriteWarning",  # we have imported the plugins already
        *(f"-pno:{name}" for name in _OFF),
        *(f"-p{name}" for name in plugins if name not in sys.modules),
    ]
    # For a plugin that is given by name, pytest would search every installed package.
    imported = [sys.modules[name] for name in plugins if name in sys.modules]
    property_tests.set_up(job)
    sys.path.append(tests)
    if any(Path(tests).rglob("grader.py")) or Path(tests, "grader").is_dir():
        del sys.modules["grader"]  # the name is the author's. Our own modules are loaded already
    _limit(job.memory_mb)
    _allow_cpu(COLLECTION_SECONDS)
    guard.install(link, job.root, libraries)
    faulthandler.dump_traceback_later(
        COLLECTION_SECONDS + job.wall_seconds, exit=True, file=parent.null
    )
    parent.tell(Ready())
    os.dup2(parent.null, 2)
    complaints = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaints):
            code = pytest.main(arguments, [plugin, NotebookOrder(job.submitted), *imported])
    except BaseException as error:
        plugin.note(error)
        code = pytest.ExitCode.INTERRUPTED
    failure = link.failure or plugin.failure
    if failure is None and code not in (0, 1, 5):  # such as a conftest.py that cannot be imported
        text = complaints.getvalue().replace(tests + os.sep, "").strip()[-600:]
        failure = Outcome(Ending.REJECTED, message=printable(f"pytest stopped. {text}".strip()))
    if failure is None:
        failure = Outcome(Ending.REJECTED, message="pytest found no such test.")
    if job.task.wanted is None:
        failure = failure._replace(value=Description(failed=plugin.place()))
    parent.tell(Finished(failure))
    os._exit(2 if parent.is_owed_a_reply else 0)  # the next job must not read that reply


@cache
def _plugins(packages: tuple[str, ...]) -> list[str]:
    """The pytest plugins among the assignment's own packages."""
    if not packages:
        return []
    from importlib import metadata

    names = [re.split(r"[^\w.-]", package)[0] for package in packages]
    found = [each for name in names for each in metadata.distributions(name=name)]
    modules = {e.value for each in found for e in each.entry_points if e.group == "pytest11"}
    return sorted(modules - {"pytest_timeout"})


def _limit(memory_mb: int) -> None:
    if sys.platform == "linux":
        import resource

        limits = {resource.RLIMIT_DATA: memory_mb << 20, resource.RLIMIT_CORE: 0}
        for which, value in limits.items():
            with contextlib.suppress(ValueError):  # it is lower already
                resource.setrlimit(which, (value, value))


def _allow_cpu(seconds: float) -> None:
    """The signal has no handler, so it ends even a loop in C."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)
