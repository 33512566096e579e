"""Copies the student's objects without running their code, and can change values in the copy.

`comparisons.py` calls this in the sandbox, so that it can try an operator out and leave the test's
own objects as they were.
"""

from __future__ import annotations

import enum
import numbers
import types
from collections.abc import Callable, Collection, Iterator
from typing import Any

from grader.kinds.pytest.guest import cells, values
from grader.kinds.pytest.guest.standins import is_stand_in
from grader.runner.standard_values import name_of, plain_base

MAX_NODES = 300
_UNCHANGING = (type, enum.Enum, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)
_NEVER_FINALISED: list[object] = []  # copies whose `__del__` must not run


class Uncopyable(Exception):
    """The value is too large, or holds something such as an iterator, which using would spoil."""


class Replicator:
    """Makes one copy. `leaves` then has its numbers and texts, in the order in which they were met.

    `change` gives what the copy gets in place of a leaf, from the leaf's position and the leaf.
    Objects whose ids are in `shared`, such as a module's sentinels, are not copied.
    """

    def __init__(
        self, shared: Collection[int], change: Callable[[int, Any], Any] = lambda _, leaf: leaf
    ) -> None:
        self.leaves: list[Any] = []
        self._shared, self._change = shared, change
        self._copies: dict[int, Any] = {}
        self._room = MAX_NODES

    def copy(self, value: Any) -> Any:
        self._room -= 1
        if self._room < 0:
            raise Uncopyable
        if id(value) in self._copies:
            return self._copies[id(value)]
        if _is_leaf(value):
            self.leaves.append(value)
            return self._change(len(self.leaves) - 1, value)
        if id(value) in self._shared or _is_unchanging(value):
            return value
        if cells.library_of(value) in ("numpy", "pandas") and hasattr(value, "copy"):
            return value.copy()
        return self._copy_object(value)

    def _copy_object(self, value: Any) -> Any:
        cls, base = type(value), plain_base(type(value))
        if base in (tuple, frozenset):
            copy = base.__new__(cls, [self.copy(item) for item in base.__iter__(value)])
        elif base:
            copy = values.from_outline(base, cls, values.outline(base, value))
        else:
            try:
                copy = object.__new__(cls)
            except TypeError:  # its contents are kept in C
                raise Uncopyable from None
        self._copies[id(value)] = copy
        if hasattr(cls, "__del__"):
            _NEVER_FINALISED.append(copy)
        for slot in _slots(cls):
            try:
                content = slot.__get__(value)
            except AttributeError:
                continue
            slot.__set__(copy, self.copy(content))
        if cls.__dictoffset__:
            for name, content in object.__getattribute__(value, "__dict__").items():
                object.__getattribute__(copy, "__dict__")[name] = self.copy(content)
        if base and base.__name__ in values.CONTAINERS:
            values.refill(base, copy, [self.copy(item) for item in values.contents(base, value)])
        return copy


def _is_leaf(value: object) -> bool:
    cls = type(value)
    if cls in (bool, int, float, complex, str, bytes):
        return True
    is_a_librarys = cells.library_of(value) in ("decimal", "fractions", "numpy")
    return is_a_librarys and issubclass(cls, numbers.Number)


def _is_unchanging(value: object) -> bool:
    cls = type(value)
    if value is None or cls is object or is_stand_in(value) or issubclass(cls, _UNCHANGING):
        return True
    name = name_of(cls)
    return name is not None and name not in (*values.CONTAINERS, "tuple", "frozenset")


def _slots(cls: type) -> Iterator[Any]:
    for owner in cls.__mro__:
        if "__slots__" in vars(owner):
            for member in vars(owner).values():
                if type(member) is types.MemberDescriptorType:
                    yield member
