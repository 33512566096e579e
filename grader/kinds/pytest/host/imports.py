"""Makes `import` in a test give stand-ins for the submission's modules.

The plugin installs it, in the process of the tests.
"""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Collection, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.host.given_names import GivenNames, Scope, stays_in_sandbox
from grader.kinds.pytest.host.link import Link
from grader.kinds.pytest.host.messages import HAS_NAME, IMPORTS_LATE
from grader.kinds.pytest.host.notebook_access import SandboxedNotebooks
from grader.kinds.pytest.host.remote_module import Missing, Module, not_written
from grader.model import cells
from grader.parts.notebook_tools import offer_notebook_tools
from grader.runner.modules import module_name

_IMPORT = "__import__(name, fromlist=fromlist) and None"
_IS_REBOUND = "type(getattr(package, name, package)) is not type(package)"


class Importer:
    """A finder and loader for the files that run in the sandbox."""

    def __init__(self, paths: Collection[str], tests: str) -> None:
        self.link: Link
        self.given: GivenNames
        self.paths: dict[str, str] = {}  # where a test can read each module's source
        self.collecting = True
        self.absent: set[str] = set()  # names that tests have wanted, and the submission lacks
        self.words: set[str] = set()  # all that the tests mention
        for path in Path(tests).rglob("*.py"):
            self.words.update(re.findall(r"\w+", path.read_text("utf-8", "replace")))
        self._tests = tests
        self._packages = {
            ".".join(steps[:end])
            for steps in (path.split("/") for path in paths)
            for end in range(1, len(steps))
        }
        self._names = {*map(module_name, paths), *self._packages}
        self._with_code = {module_name(path) for path in paths}
        self._shadows: dict[str, Module] = {}  # modules that are kept out of `sys.modules`
        self._starred: set[str] = set()  # full names that an `import *` is about to fetch
        self._replaced: set[str] = set()  # full names that a test has set or deleted
        self._swapped: dict[str, tuple[object, object]] = {}  # the host's value, and the student's
        self._real_import = builtins.__import__
        if any(path.endswith(cells.SUFFIX) for path in paths):
            offer_notebook_tools(SandboxedNotebooks(self))
        if self._names & sys.stdlib_module_names:
            builtins.__import__ = self._import_for_tests

    def share(self, library: str) -> None:
        """Make one of a library's modules the sandbox's too."""
        self._names.add(library)

    def install(self) -> None:
        """Go before pytest's own finder."""
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._names or name in sys.stdlib_module_names:
            return None
        return ModuleSpec(name, self, is_package=name in self._packages)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> Module:
        return Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        is_reload = "__link__" in vars(module)
        vars(module)["__link__"] = self
        if module.__name__ in self.paths:
            module.__file__ = self.paths[module.__name__]
        if not self.collecting:
            self.link.permits(IMPORTS_LATE)
        self.link.ask(operations.Import(module.__name__, is_reload))

    def attribute(self, module: Module, name: str) -> Any:
        """What `module.name` is to a test."""
        full = f"{module.__name__}.{name}"
        if name == "__all__":
            return self._exports(module)
        if full in self._names and not self._is_rebound(module, name):
            return import_module(full)
        try:
            if full in self._starred:
                self._starred.remove(full)
                return self.global_name(module, name)
            theirs = self._fetch(module, name)
        except AttributeError:
            if self.collecting and f"{HAS_NAME}{full}" in (self.link.allowed or ()):
                return Missing(self.link, name)
            raise
        statement = self.given.statement(module, name, theirs)
        if not statement or full in self._replaced or not self.given.could_decide(statement):
            return theirs
        ours = self._define(module, name, statement)
        self._swapped[full] = ours, theirs
        return ours

    def global_name(self, module: Module, name: str) -> Any:
        """What a name means to the author's code, where it is written as one of the module's own.

        It is an AttributeError if that is a built-in, or nothing. A student who lacks one of the
        author's imports still gets it.
        """
        full = f"{module.__name__}.{name}"
        statement = self.given.statement(module, name)
        if statement is None or full in self._replaced:
            if self.hides_a_built_in(module, name):
                raise AttributeError(name)
            theirs = self._fetch(module, name)
            statement = self.given.statement(module, name, theirs)
            if statement is None or full in self._replaced:
                return theirs
        return self._define(module, name, statement)

    def hides_a_built_in(self, module: Module, name: str) -> bool:
        """Whether the name is a built-in's, such as `abs`, and the reference left it alone."""
        if self.link.allowed is None or name not in vars(builtins):
            return False
        return f"{HAS_NAME}{module.__name__}.{name}" not in self.link.allowed

    def replace(self, module: Module, name: str, value: object) -> None:
        """Set an attribute. A patch that is undone puts the student's own value back."""
        full = f"{module.__name__}.{name}"
        self._replaced.add(full)
        if full in self._swapped and value is self._swapped[full][0]:
            self._replaced.remove(full)
            value = self._swapped[full][1]
        self.link.ask(operations.SetAttribute(module, name, value))

    def remove(self, module: Module, name: str) -> None:
        self._replaced.add(f"{module.__name__}.{name}")
        self.link.ask(operations.DeleteAttribute(module, name))

    def import_for_examples(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """`__import__` for doctest examples, which may build a library's objects in the sandbox."""
        top = name.partition(".")[0]
        if level or (top in self._names and top not in sys.stdlib_module_names):
            return self._real_import(name, globals, locals, fromlist, level)
        is_beside_tests = any(Path(self._tests, top + end).exists() for end in (".py", ""))
        wanted = [f"{name}.{each}" for each in fromlist or ()] or [name]
        if top not in self._names and (is_beside_tests or not any(map(stays_in_sandbox, wanted))):
            return self._real_import(name, globals, locals, fromlist, level)
        names = (("name", name), ("fromlist", tuple(fromlist or ())))
        if top not in self._names:
            self.link.ask(operations.Evaluate(_IMPORT, names))
        return self._shadow(name if fromlist else top)

    def _fetch(self, module: Module, name: str) -> Any:
        link = self.link
        try:
            value = link.received(link.global_of(module, name), [name])
        except AttributeError as error:
            self.absent.add(name)
            link.thrown.append((error, not_written(name)))
            raise
        link.permits(f"{HAS_NAME}{module.__name__}.{name}")
        return value

    def _define(self, module: Module, name: str, statement: str) -> Any:
        # A test file has the host's copy of every library, and so must what it imports with `*`.
        import_function = self._import_for_tests if self.collecting else self.import_for_examples
        scope = Scope(partial(self.global_name, module), import_function)
        try:
            return scope.define(name, statement)
        except ImportError:  # only the sandbox has that library, as with a notebook's own tools
            return self._fetch(module, name)

    def _exports(self, module: Module) -> list[str]:
        """The names that `import *` brings: the reference's, if a test mentions them.

        Any other name could replace `len`, `pytest` or a fixture.
        """
        link, prefix = self.link, f"{module.__name__}."
        theirs = [n for n in link.ask(operations.ListExports(module.__name__)) if type(n) is str]
        if "__all__" in self.words:  # a test looks at the list itself
            return [name for name in theirs if link.permits(f"star {prefix}{name}")]
        if link.allowed is None:
            names = [n for n in theirs if n in self.words and link.permits(f"star {prefix}{n}")]
        else:
            names = sorted(n for n in self.words if f"star {prefix}{n}" in link.allowed)
        if not self.collecting:  # a name that is missing must fail only what uses it
            lacking = [n for n in names if n not in theirs and not self.given.statement(module, n)]
            self.absent.update(lacking)
            names = [name for name in names if name not in lacking]
        self._starred = {prefix + name for name in names}
        return names

    def _is_rebound(self, package: Module, name: str) -> bool:
        """After `from .count import count` in a package, that name is no longer its module's."""
        if package.__name__ not in self._with_code:
            return False
        names = (("package", package), ("name", name))
        return self.link.ask(operations.Evaluate(_IS_REBOUND, names)) is True

    def _import_for_tests(
        self, name: str, globals: Any = None, *rest: Any, **more: Any
    ) -> ModuleType:
        """A submission named like a standard module replaces it for the tests alone."""
        shadows = name in self._names and name in sys.stdlib_module_names
        if not shadows or not self.link.access.is_test_file((globals or {}).get("__file__")):
            return self._real_import(name, globals, *rest, **more)
        return self._shadow(name)

    def _shadow(self, name: str) -> Module:
        if name not in self._shadows:
            self._shadows[name] = module = Module(name)
            if name in self._names:
                self.exec_module(module)
            else:
                vars(module)["__link__"] = self
        return self._shadows[name]
