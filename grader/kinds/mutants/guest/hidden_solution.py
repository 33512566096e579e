"""Makes a solution importable with no source on disk, and notices tests that look at its code.

It runs in the worker. The tests share that process, so this is a guard and not a wall.
"""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import CodeType, FrameType, ModuleType
from typing import Any

from grader.runner.modules import module_name

# Python's audit events through which code objects, frames or raw memory can be reached.
_REFLECTION = (
    "object.__getattr__",
    "sys._getframe",
    "sys._current_frames",
    "sys.settrace",
    "sys.setprofile",
    "sys.monitoring.",
    "gc.get_",
    "code.__new__",
    "marshal.dumps",
    "ctypes.",
    "grader.solution_code",
)
# These reflect on behalf of whoever calls them, so the caller is the one to judge.
_TOOLS = ("inspect.py", "dis.py", "linecache.py", "tokenize.py", "pathlib.py", "pkgutil.py")
_SIGNATURES = ("signature", "getfullargspec", "iscoroutinefunction", "isgeneratorfunction")


def install_solution(sources: dict[str, str]) -> Callable[[], bool]:
    """Empties `sources`. The result says whether a test has looked at code since."""
    folder = os.getcwd()
    codes = {}
    for path in list(sources):
        file = os.path.join(folder, path)
        codes[module_name(path)] = compile(sources.pop(path), file, "exec", dont_inherit=True)
    sys.meta_path.insert(0, _finder(codes))
    return _watch(frozenset(code.co_filename for code in codes.values()))


def _finder(codes: dict[str, CodeType]) -> Any:
    packages = {name.rpartition(".")[0] for name in codes} - {""}

    class Finder:
        def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
            if name not in codes and name not in packages:
                return None
            spec = ModuleSpec(name, self, is_package=name in packages)  # type: ignore[arg-type]
            if name in codes:
                spec.origin, spec.has_location = codes[name].co_filename, True
            if name in packages:
                spec.submodule_search_locations = [os.path.abspath(name.replace(".", os.sep))]
            return spec

        def create_module(self, spec: ModuleSpec) -> None:
            return None

        def exec_module(self, module: ModuleType) -> None:
            if module.__name__ in codes:
                exec(codes[module.__name__], vars(module))

        def get_code(self, name: str) -> CodeType:
            """For `runpy.run_module`."""
            sys.audit("grader.solution_code")
            return codes[name]

        def get_source(self, name: str) -> None:
            sys.audit("grader.solution_code")

    return Finder()


def _watch(solution_files: frozenset[str]) -> Callable[[], bool]:
    """The hook keeps all that it needs in its closure, where a test cannot rebind it by name."""
    import pytest

    reflection, tools, signatures = _REFLECTION, _TOOLS, _SIGNATURES
    get_frame, own_file = sys._getframe, __file__
    libraries = (
        *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
        *(path for path in sys.path if os.path.isabs(path) and path != os.getcwd()),
        os.path.dirname(os.path.dirname(pytest.__file__)),
        os.path.dirname(os.path.dirname(os.path.dirname(os.path.dirname(own_file)))),
        "<frozen ",
        "/proc/self/fd/",  # through which a local sandbox reaches its libraries
    )
    working_folder = os.path.join(os.getcwd(), "")
    solution_names = tuple(os.path.basename(file) for file in solution_files)
    has_looked = is_checking = False

    def is_by_a_test(frame: FrameType | None) -> bool:
        while frame is not None:
            file = frame.f_code.co_filename
            if file in solution_files:
                return False
            if file.startswith(working_folder) or not file.startswith(libraries):
                return True
            if frame.f_code.co_name in signatures or not file.endswith((*tools, own_file)):
                return False
            frame = frame.f_back
        return False

    def is_a_look(event: str, arguments: tuple[Any, ...]) -> bool:
        if event == "open":
            path = str(arguments[0])
            return path.rpartition(os.sep)[2] in solution_names or path.startswith("/proc/")
        if event == "compile":  # under a library's name, a test would be taken for the library
            return not str(arguments[1]).startswith(("<string>", "<unknown>"))
        return event.startswith(reflection)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        nonlocal has_looked, is_checking
        if is_checking or not is_a_look(event, arguments):
            return
        is_checking = True  # reading the stack raises events too
        try:
            has_looked = has_looked or is_by_a_test(get_frame().f_back)
        finally:
            is_checking = False

    sys.addaudithook(hook)
    return lambda: has_looked
