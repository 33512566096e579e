"""Gives a test the host's own copy of each name in the submission that is the author's.

It runs in the process of the tests. A test may reach `math`, or a helper such as `close`, through
the student's module, where the student could have replaced it. The reference's run notes the
statement that defines each such name, as a permission, and every later run executes it here.
"""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from grader.kinds.pytest.guest.operations import ListExports
from grader.kinds.pytest.guest.standins import is_stand_in
from grader.kinds.pytest.host.given_code import GivenCode
from grader.kinds.pytest.host.link import Link
from grader.kinds.pytest.host.messages import GIVEN, Job
from grader.model.statements import free_names
from grader.runner.modules import module_name

# Libraries that tests compare with, and whose values cross the wall.
_FOR_COMPARING = (
    *("math", "cmath", "operator", "statistics", "decimal", "fractions", "re", "string"),
    *("collections", "itertools", "functools", "copy", "unittest", "pytest", "nose"),
    *("numpy", "pandas", "scipy", "sklearn.metrics"),
)
# These make objects that cannot cross, so they must be made where the student's code is.
_FOR_OBJECTS = (
    *("argparse", "array", "asyncio", "concurrent", "configparser", "multiprocessing", "pickle"),
    *("queue", "socket", "sqlite3", "threading", "xml", "scipy.sparse"),
)


def is_for_comparing(library: str) -> bool:
    return _is_within(library, _FOR_COMPARING) and not _is_within(library, _FOR_OBJECTS)


def stays_in_sandbox(library: str) -> bool:
    """Whether a doctest example that imports this library gets the sandbox's copy."""
    if library.partition(".")[0] in sys.stdlib_module_names:
        return _is_within(library, _FOR_OBJECTS)
    return not is_for_comparing(library)


def _is_within(library: str, packages: Iterable[str]) -> bool:
    return any(f"{library}.".startswith(f"{package}.") for package in packages)


class GivenNames:
    def __init__(self, link: Link, job: Job) -> None:
        self._link, self._job = link, job
        self._is_survey = job.task.wanted is None
        self._own = {module_name(path).partition(".")[0] for path in job.modules}
        self._code: dict[str, GivenCode] = {}
        self._statements: dict[str, str] = {}  # by the full name, such as hw.math
        for test in (job.task.wanted or {}).values():
            for permission in test.permissions:
                if permission.startswith(GIVEN):
                    _, full_name, statement = permission.split(" ", 2)
                    self._statements[full_name] = statement

    def statement(self, module: ModuleType, name: str, theirs: object = None) -> str | None:
        """The author's statement that defines the name, if there is one.

        `theirs` is the sandbox's value, by which a module is known however it came there.
        """
        full_name = f"{module.__name__}.{name}"
        if not self._is_survey:
            return self._statements.get(full_name)
        statement = self._find(module.__name__, name, theirs)
        permission = f"{GIVEN}{full_name} {statement}"
        if statement and permission not in self._link.used:
            self._link.permits(permission)
            # A student's answer may take a helper down a branch that the reference's did not.
            for inner in sorted(free_names(ast.parse(statement))):
                self.statement(module, inner)
        return statement

    def could_decide(self, statement: str) -> bool:
        """False for the import of a library such as `os`, which a test reaches only to patch it."""
        keyword, source, *rest = statement.split()
        if keyword not in ("import", "from") or source.partition(".")[0] in self._own:
            return True
        return is_for_comparing(f"{source}.{rest[1]}" if keyword == "from" else source)

    def _find(self, module: str, name: str, theirs: Any) -> str | None:
        code = self._code_of(module)
        if code and name in code.statements:
            return code.statements[name]
        if is_stand_in(theirs) and type(theirs).__name__ == "module":
            library = theirs.__name__
            # The runner adds an underscore to a module that is named like a standard one.
            if library.partition(".")[0].removesuffix("_") not in self._own:
                return f"import {library} as {name}"
        for library in code.starred_modules(name) if code else ():
            if name in self._link.ask(ListExports(library)):
                return f"from {library} import {name}"
        return None

    def _code_of(self, module: str) -> GivenCode | None:
        job = self._job
        paths = [p for p in job.modules if module_name(p) == module and p in job.submitted]
        if paths and module not in self._code:
            written = set(job.modules) - set(job.provided)
            students = {module_name(path).partition(".")[0] for path in written}
            reference = job.submitted[paths[0]]
            template = job.template.get(paths[0], "") if paths[0] in written else reference
            self._code[module] = GivenCode(reference, template, students)
        return self._code.get(module)


class Scope(dict[str, Any]):
    """The globals of a statement that is given. It looks other names up as they are needed."""

    def __init__(self, look_up: Callable[[str], Any], import_function: Callable[..., Any]) -> None:
        super().__init__(__builtins__={**vars(builtins), "__import__": import_function})
        self._look_up = look_up

    def __missing__(self, name: str) -> Any:
        try:
            return self._look_up(name)
        except AttributeError:
            raise KeyError(name) from None

    def define(self, name: str, statement: str) -> Any:
        exec(compile(statement, "<given code>", "exec", dont_inherit=True), self)
        return self[name]
