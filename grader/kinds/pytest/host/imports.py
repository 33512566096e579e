"""Makes `import` in a test give stand-ins for the submission's modules.

The plugin installs it, in the process of the tests.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Collection, Iterator, Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.guest.standins import crosses, is_dunder
from grader.kinds.pytest.host.link import Link
from grader.kinds.pytest.host.messages import IMPORTS_LATE
from grader.kinds.pytest.host.stars import Stars
from grader.model import cells
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.parts.notebook_tools import offer_notebook_tools
from grader.runner.modules import module_name

_IS_REBOUND = "type(getattr(package, name, package)) is not type(package)"


class Missing:
    """A name that the submission lacks. Only the tests that use it fail."""

    def __init__(self, link: Link, name: str) -> None:
        self._link = link
        self.outcome = Outcome(Ending.NOT_WRITTEN, message=f"There is nothing named {name}.")

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        self._link.stop(self.outcome)


class Module(ModuleType):
    """A module whose attributes are in the sandbox."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__doc__":
            return vars(self)["__link__"].link.ask(operations.GetAttribute(self, name))
        if name == "__dict__":
            local = super().__getattribute__(name)
            caller = sys._getframe(1).f_code.co_filename
            if "__link__" in local and local["__link__"].link.access.is_test_file(caller):
                return _ModuleDictionary(self)
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        if "__link__" not in vars(self) or not (crosses(name) or name == "__all__"):
            raise AttributeError(name)
        return vars(self)["__link__"].attribute(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(value, Module) and value.__name__ == f"{self.__name__}.{name}":
            return  # the import system's doing. `Importer.attribute` finds a package's modules
        if is_dunder(name) or isinstance(value, Module):
            super().__setattr__(name, value)
        else:
            vars(self)["__link__"].link.ask(operations.SetAttribute(self, name, value))

    def __delattr__(self, name: str) -> None:
        vars(self)["__link__"].link.ask(operations.DeleteAttribute(self, name))

    def __dir__(self) -> Any:
        return vars(self)["__link__"].link.ask(operations.ListAttributes(self))


class _ModuleDictionary(Mapping[str, Any]):
    """What `vars` gives a test. Each value crosses only when the test asks for it."""

    def __init__(self, module: Module) -> None:
        self._module = module

    def __getitem__(self, name: str) -> Any:
        try:
            return getattr(self._module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self._module) if not is_dunder(name) and crosses(name))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def copy(self) -> dict[str, Any]:
        """doctest makes one, and `doctests.py` finds the module by it."""
        return dict(vars(self._module))


class Importer:
    """A finder and loader for the files that run in the sandbox."""

    def __init__(self, paths: Collection[str]) -> None:
        self.link: Link
        self.stars: Stars
        self.paths: dict[str, str] = {}  # where a test can read each module's source
        self.collecting = True
        self._packages = {
            ".".join(steps[:end])
            for steps in (path.split("/") for path in paths)
            for end in range(1, len(steps))
        }
        self._names = {*map(module_name, paths), *self._packages}
        self._with_code = {module_name(path) for path in paths}
        self._shadows: dict[str, Module] = {}
        self._real_import = builtins.__import__
        if any(path.endswith(cells.SUFFIX) for path in paths):
            offer_notebook_tools()
        if self._names & sys.stdlib_module_names:
            builtins.__import__ = self._import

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
        vars(module)["__link__"] = self
        if module.__name__ in self.paths:
            module.__file__ = self.paths[module.__name__]
        if not self.collecting:
            self.link.permits(IMPORTS_LATE)
        self.link.ask(operations.Import(module.__name__))

    def attribute(self, module: Module, name: str) -> Any:
        link, full = self.link, f"{module.__name__}.{name}"
        if name == "__all__":
            return self.stars.names(module)
        if self.collecting and full in self.stars.from_libraries:
            return self.stars.from_libraries[full]
        if full in self._names and not self._is_rebound(module, name):
            return import_module(full)
        try:
            value = link.received(link.ask(operations.GetAttribute(module, name)), [name])
        except AttributeError:
            if self.collecting and f"has {full}" in (link.allowed or ()):
                return Missing(link, name)
            raise
        if self.collecting:
            link.permits(f"has {full}")
        return value

    def _is_rebound(self, package: Module, name: str) -> bool:
        """After `from .count import count` in a package, that name is no longer its module's."""
        if package.__name__ not in self._with_code:
            return False
        names = (("package", package), ("name", name))
        return self.link.ask(operations.Evaluate(_IS_REBOUND, names)) is True

    def _import(self, name: str, globals: Any = None, *rest: Any, **more: Any) -> ModuleType:
        """A submission named like a standard module replaces it for the tests alone."""
        shadows = name in self._names and name in sys.stdlib_module_names
        if not shadows or not self.link.access.is_test_file((globals or {}).get("__file__")):
            return self._real_import(name, globals, *rest, **more)
        if name not in self._shadows:
            self._shadows[name] = Module(name)
            self.exec_module(self._shadows[name])
        return self._shadows[name]
