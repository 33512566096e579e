"""What a test holds in place of one of the submission's modules, or of a name that it lacks.

`imports.py` makes these, in the process of the tests. Each module has its Importer as `__link__`.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.guest.standins import crosses, is_dunder
from grader.kinds.pytest.host.link import Link
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.text import printable

STANDS_FOR = "__stands_for__"  # in a copy of a module's globals: the module


def not_written(name: str) -> Outcome:
    return Outcome(Ending.NOT_WRITTEN, message=f"There is nothing named {printable(name, 80)}.")


class Missing:
    """A name that the submission lacks. Only the tests that use it fail."""

    def __init__(self, link: Link, name: str) -> None:
        self._link = link
        self.outcome = not_written(name)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        self._link.stop(self.outcome)


class Module(ModuleType):
    """A module whose attributes are in the sandbox."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__doc__":
            return vars(self)["__link__"].link.ask(operations.GetAttribute(self, name))
        if name == "__dict__":
            local = super().__getattribute__(name)
            if "__link__" in local and _looks_inside(local["__link__"].link, sys._getframe(1)):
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
            vars(self)["__link__"].replace(self, name, value)

    def __delattr__(self, name: str) -> None:
        vars(self)["__link__"].remove(self, name)

    def __dir__(self) -> Any:
        return vars(self)["__link__"].link.ask(operations.ListAttributes(self))


def _looks_inside(link: Link, caller: FrameType) -> bool:
    """Whether the caller of `vars` means the student's names. A patch does, to put them back."""
    is_patching = caller.f_globals.get("__name__") in ("unittest.mock", "_pytest.monkeypatch")
    return is_patching or link.access.is_tests_code(caller.f_code.co_filename)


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
        importer = vars(self._module)["__link__"]
        for name in dir(self._module):
            is_ordinary = crosses(name) and not is_dunder(name)
            if is_ordinary and not importer.hides_a_built_in(self._module, name):
                yield name

    def __len__(self) -> int:
        return len(list(iter(self)))

    def copy(self) -> dict[str, Any]:
        """doctest makes one, and `doctests.py` adds the names that the examples use."""
        names = vars(self._module)
        file = names.get("__file__", "")
        return {"__name__": names["__name__"], "__file__": file, STANDS_FOR: self._module}
