"""Keeps copies of the same data in two sandboxes alike, so that one can call the other.

`borrowing.py` uses it in both workers. The ends take turns, and number each object when it is first
sent. Later messages hold only what has changed, so a call keeps the identity of its arguments, and
a change made in place at one end is made at the other.

Only data crosses: the standard values and containers, and the attributes of objects whose class is
defined in the assignment's files at both ends. No function or class does, and no
constructor of the assignment's is called.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from enum import Enum
from operator import is_
from typing import Any, NamedTuple

from grader.runner import standard_values
from grader.runner.standard_values import CONTAINERS, UNCHANGING, name_of, named

# An object's number, the name of its type, how many of its items are as before, and the rest.
Change = tuple[int, str, int, list[Any]]
Message = tuple[list[Any], list[Change]]

_SCALARS = frozenset({type(None), bool, int, str})
_VIEWS = {type({}.keys()): "set", type({}.values()): "list", type({}.items()): "set"}


class NotData(Exception):
    """A value, such as a function or an open file, that cannot be copied to the other end."""


class _Known(NamedTuple):
    """An object as both ends last saw it."""

    number: int
    value: Any
    kind: str
    items: list[Any]
    live_items: list[Any]  # those that can change, or that hold something which can
    is_constant: bool


class Mirror:
    """One end. `find_class` gives the assignment's class for a name such as `planning.Node`."""

    def __init__(self, find_class: Callable[[str], type | None]) -> None:
        self._find_class = find_class
        self._values: dict[int, Any] = {}  # by number
        self._known: dict[int, _Known] = {}  # by id

    def send(self, roots: list[Any]) -> Message:
        """The message that brings these values up to date at the other end."""
        staged: dict[int, _Known] = {}  # kept apart until the whole message is known to be data
        for value, items in self._walk(roots):
            before = self._known.get(id(value))
            kind = before.kind if before else self._kind_of(value)
            number = before.number if before else -1
            staged[id(value)] = _Known(number, value, kind, items, [], False)
        for key, entry in staged.items():
            if entry.number < 0:
                staged[key] = entry._replace(number=len(self._values))
                self._values[len(self._values)] = entry.value

        def written(item: Any) -> Any:
            if _is_scalar(item):
                return item
            return [(staged.get(id(item)) or self._known[id(item)]).number]

        changes = []
        for key, entry in staged.items():
            kept = _kept(self._known[key].items, entry.items) if key in self._known else 0
            changes.append((entry.number, entry.kind, kept, list(map(written, entry.items[kept:]))))
            self._remember(entry.number, entry.value, entry.kind, entry.items, kept)
        return list(map(written, roots)), changes

    def receive(self, message: Message) -> list[Any]:
        """Apply a message from the other end. The result is the values that it was made for."""
        roots, changes = message
        for number, kind, _, _ in changes:
            if number not in self._values and not self._is_immutable(kind):
                self._values[number] = self._blank(kind)
        for number, kind, kept, written in changes:
            items = list(map(self._read, written))
            if number in self._values:
                _fill(self._values[number], kept, items)
            else:
                self._values[number] = self._built(kind, items)
            value = self._values[number]
            self._remember(number, value, kind, _items_of(value), kept)
        return list(map(self._read, roots))

    def _walk(self, roots: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
        """Each new or changed object with its items, after the objects that it holds.

        It keeps a stack of its own, since a chain of nodes may be deeper than Python's.
        """
        seen: set[int] = set()
        unbuilt: set[int] = set()  # new tuples and the like, which their items cannot refer to
        stack: list[tuple[Any, list[Any] | None]] = [(root, None) for root in roots]
        while stack:
            value, items = stack.pop()
            if items is not None:
                unbuilt.discard(id(value))
                yield value, items
            elif id(value) in unbuilt:
                raise NotData("a tuple that holds itself")
            elif id(value) not in seen and not self._is_constant(value):
                seen.add(id(value))
                before = self._known.get(id(value))
                if before is None and self._is_immutable(self._kind_of(value)):
                    unbuilt.add(id(value))
                is_fixed = before is not None and self._is_immutable(before.kind)
                items = before.items if before and is_fixed else _items_of(value)
                kept = _kept(before.items, items) if before else 0
                if before is None or not kept == len(items) == len(before.items):
                    stack.append((value, items))
                inherited = before.live_items if before and kept else []
                stack += [(item, None) for item in inherited]
                stack += [(item, None) for item in items[kept:] if type(item) not in _SCALARS]

    def _remember(self, number: int, value: Any, kind: str, items: list[Any], kept: int) -> None:
        before = self._known.get(id(value))
        live = before.live_items if before and kept else []
        live += [item for item in items[kept:] if not self._is_constant(item)]
        is_constant = not live and self._is_immutable(kind)
        self._known[id(value)] = _Known(number, value, kind, items, live, is_constant)

    def _is_constant(self, value: Any) -> bool:
        """Whether the other end needs no news of this value."""
        known = self._known.get(id(value))
        return known.is_constant if known else _is_scalar(value)

    def _read(self, written: Any) -> Any:
        return self._values[written[0]] if type(written) is list else written

    def _kind_of(self, value: Any) -> str:
        kind = type(value)
        if kind in _VIEWS:
            return _VIEWS[kind]
        if name_of(kind) in (*UNCHANGING, *CONTAINERS):
            return kind.__name__
        name = f"{kind.__module__}.{kind.__qualname__}"
        if self._find_class(name) is kind and (isinstance(value, (tuple, Enum)) or _is_plain(kind)):
            return name
        raise NotData(f"an object of type {kind.__name__}")

    def _class(self, kind: str) -> Any:
        found = self._find_class(kind)
        if found is None:
            raise NotData(f"an object of type {kind}")
        return found

    def _is_immutable(self, kind: str) -> bool:
        if kind in UNCHANGING or kind in CONTAINERS:
            return kind in UNCHANGING
        return issubclass(self._class(kind), (tuple, Enum))

    def _blank(self, kind: str) -> Any:
        return named(kind)() if kind in CONTAINERS else object.__new__(self._class(kind))

    def _built(self, kind: str, items: list[Any]) -> Any:
        if kind in UNCHANGING:
            return standard_values.put_together(kind, items)
        found = self._class(kind)
        return found[items[0]] if issubclass(found, Enum) else tuple.__new__(found, items)


def _is_scalar(value: Any) -> bool:
    return type(value) in _SCALARS or (type(value) is float and math.isfinite(value))


def _is_plain(kind: type) -> bool:
    """Whether an object of this class is no more than the dict of its attributes."""
    for base in kind.__mro__[:-1]:
        if "__new__" in vars(base) or vars(base).get("__slots__"):
            return False
    return bool(kind.__dictoffset__)


def _items_of(value: Any) -> list[Any]:
    """What an object holds. A dict's keys and values alternate, as do attributes and theirs."""
    name = name_of(type(value))
    if name in UNCHANGING:
        return standard_values.take_apart(value, name)
    if isinstance(value, Enum):
        return [value.name]
    if isinstance(value, tuple) or type(value) in _VIEWS:
        return list(value)
    container = value if name in CONTAINERS else vars(value)
    return standard_values.contents(type(container), container)


def _kept(before: list[Any], now: list[Any]) -> int:
    """How many items need not be sent again: all the old ones, if they have only been added to."""
    is_extended = len(before) <= len(now) and all(map(is_, before, now))
    return len(before) if is_extended else 0


def _fill(value: Any, kept: int, items: list[Any]) -> None:
    """Give an object new items: after its old ones if those are kept, or else in their place."""
    if type(value) in _VIEWS:
        return
    container = value if name_of(type(value)) in CONTAINERS else vars(value)
    if not kept:
        container.clear()
    standard_values.add_contents(type(container), container, items)
