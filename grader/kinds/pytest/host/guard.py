"""Stops a test from running a submission's text, or following its paths, on the host.

Tests are trusted, but were written for a process with nothing to protect: `eval(repr(point))`
and `open(result)` are common. On Linux the kernel confines the process to its own folders. An
audit hook gives the clear messages, and is the only guard elsewhere. `child.py` installs both.
"""

from __future__ import annotations

import contextlib
import os
import sys
from ast import literal_eval
from pathlib import Path
from types import FrameType
from typing import Any

from grader.kinds.pytest.guest.operations import Evaluate
from grader.kinds.pytest.guest.standins import is_stand_in
from grader.kinds.pytest.host import landlock, sources
from grader.kinds.pytest.host.link import Link
from grader.kinds.pytest.host.pickles import Pickles

_EVALUATORS = ("runpy", "typing", "inspect", "annotationlib", "code")
# These write code from names and signatures alone.
_GENERATORS = ("collections", "dataclasses", "unittest.mock")
# These run only what the reference's run has shown to be the author's.
_VOUCHING = ("grader.kinds.pytest.host.doctests", "grader.kinds.pytest.host.given_names")
_REFUSED = {
    **dict.fromkeys(
        ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork"),
        "Another process",
    ),
    "socket.connect": "A network connection",
}
_READS = ("os.listdir", "os.scandir", "os.getxattr", "os.listxattr")
# Events that change files, each with the number of its first arguments that are paths.
_CHANGES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime", "os.setxattr", "os.removexattr"), 1),
    "sqlite3.connect": 1,
    "os.rename": 2,
    "os.link": 2,
}
_WRITING = os.O_WRONLY | os.O_RDWR
# What libraries read as they load: shared objects, time zones, the number of cores.
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom"),
    *("/sys/devices/system/cpu", os.path.join(sys.base_prefix, "lib")),
)


def install(link: Link, root: str, libraries: list[str]) -> None:
    own = _prefixes([root, os.devnull])
    readable = (*own, *_prefixes([*libraries, *_SYSTEM]))
    code, pickles = _Code(link, root), Pickles(os.path.join(root, "tests"))
    pickles.install()
    landlock.confine([*libraries, *_SYSTEM], [root, os.devnull])

    def check(path: object, places: tuple[str, ...]) -> None:
        if isinstance(path, (str, bytes, os.PathLike)):
            (real,) = _prefixes([os.fsdecode(path)])
            # Python itself looks for files in folders that do not exist, and must be told so.
            if not real.startswith(places) and os.path.exists(os.path.dirname(real[:-1]) or "."):
                raise PermissionError(f"{path!r} is outside the test's own folders.")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            code.note_opened(arguments[0])
            check(arguments[0], own if arguments[2] & _WRITING else readable)
            if arguments[2] & _WRITING and isinstance(arguments[0], (str, os.PathLike)):
                link.note_written(os.path.realpath(arguments[0]))
        elif event in _READS:
            check(arguments[0], readable)
        elif event in _CHANGES:
            for path in arguments[: _CHANGES[event]]:
                check(path, own)
        elif event in _REFUSED and not is_importing_a_library(link):
            link.refuse(_REFUSED[event])
        elif event == "pickle.find_class":
            if not pickles.is_trusted() and not is_importing_a_library(link):
                link.refuse("A pickle that is not a file of the tests, read by pickle.load,")
        elif event == "exec" and not code.may_run(arguments[0], sys._getframe(1)):
            link.refuse("Text that is run as code on the host (exec)")

    sys.addaudithook(audit)


class _Code:
    """Decides what may be run. The rule is stricter once the submission's source has been read."""

    def __init__(self, link: Link, root: str) -> None:
        self._link = link
        self._root, self._submission = _prefixes([root, os.path.join(root, sources.FOLDER)])
        tests = _prefixes([str(path) for path in Path(root, "tests").rglob("*.py")])
        self._tests = {path for path in tests if not path.startswith(self._submission)}
        self._has_read_source = False

    def note_opened(self, path: object) -> None:
        if isinstance(path, (str, bytes, os.PathLike)):
            self._has_read_source |= _prefixes([os.fsdecode(path)])[0].startswith(self._submission)

    def may_run(self, code: object, frame: FrameType) -> bool:
        caller = frame.f_globals
        access = self._link.access
        if access.is_test_file(caller.get("__file__")) or access.is_tests_code(
            frame.f_code.co_filename
        ):
            return False
        if caller.get("__name__") in _VOUCHING:
            return True
        if not self._has_read_source:
            return caller.get("__name__") not in _EVALUATORS or is_importing_a_library(self._link)
        file = getattr(code, "co_filename", "<>")
        if not file.startswith("<") and (real := _prefixes([file])[0]).startswith(self._root):
            return real in self._tests
        if caller.get("__name__") == "timeit":  # it may be given functions, but no text
            given = (frame.f_locals.get("stmt"), frame.f_locals.get("setup"))
            return all(each in ("_stmt()", "_setup()", "pass") for each in given)
        return caller.get("__name__") in _GENERATORS or is_importing_a_library(self._link)


def _prefixes(paths: list[str]) -> tuple[str, ...]:
    """Each path in one spelling, which on Windows also makes one of the null device's names."""
    real = (os.path.normcase(os.path.realpath(path)).removeprefix("\\\\.\\") for path in paths)
    return tuple(path.rstrip(os.sep) + os.sep for path in real)


def is_importing_a_library(link: Link) -> bool:
    """Whether the innermost module being imported, if there is one, is not a test's."""
    frame: Any = sys._getframe()
    while frame and not link.access.is_test_file(frame.f_code.co_filename):
        if frame.f_code.co_name == "_find_and_load":
            return True
        frame = frame.f_back
    return False


def remote_eval(link: Link, text: str, *scopes: dict[str, Any]) -> Any:
    """`eval` for tests. It runs in the sandbox, and sees only the submission's own names."""
    with contextlib.suppress(ValueError, SyntaxError):
        return literal_eval(text)
    caller = sys._getframe(1)
    names = {k: v for scope in scopes or (caller.f_globals,) for k, v in scope.items()}
    theirs = [(k, v) for k, v in names.items() if is_stand_in(v) or "__link__" in _own_names(v)]
    return link.ask(Evaluate(text, tuple(theirs)))


def _own_names(value: object) -> Any:
    return vars(value) if isinstance(value, type(sys)) else ()
