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
from collections.abc import Callable
from enum import Enum
from functools import partial
from itertools import chain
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


class _Form(NamedTuple):
    """How objects of one type cross. It is worked out once, since a search sends thousands."""

    name: str
    is_immutable: bool
    items_of: Callable[[Any], list[Any]]


class _Known:
    """An object as both ends last saw it."""

    __slots__ = ("form", "is_constant", "items", "live_items", "number", "value")

    def __init__(self, number: int, value: Any, form: _Form) -> None:
        self.number, self.value, self.form = number, value, form
        self.items: list[Any] = []
        self.live_items: list[Any] = []  # those that can change, or that hold something which can
        self.is_constant = False  # whether the other end never needs news of it


class Mirror:
    """One end. `find_class` gives the assignment's class for a name such as `planning.Node`."""

    def __init__(self, find_class: Callable[[str], type | None]) -> None:
        self._find_class = find_class
        self._values: dict[int, Any] = {}  # by number
        self._known: dict[int, _Known] = {}  # by id
        self._forms: dict[type, _Form] = {}
        self._classes: dict[str, Any] = {}

    def send(self, roots: list[Any]) -> Message:
        """The message that brings these values up to date at the other end."""
        # Nothing is noted until the whole message is known to be data.
        changed = self._changed_objects(roots)
        for value, _, _ in changed:
            if id(value) not in self._known:
                number = len(self._values)
                self._values[number] = value
                self._known[id(value)] = _Known(number, value, self._form_of(value))
        changes = []
        for value, items, kept in changed:
            known = self._known[id(value)]
            changes.append((known.number, known.form.name, kept, self._written(items[kept:])))
            self._remember(known, items, kept)
        return self._written(roots), changes

    def receive(self, message: Message) -> list[Any]:
        """Apply a message from the other end. The result is the values that it was made for."""
        roots, changes = message
        values = self._values
        for number, type_name, _, _ in changes:
            if number not in values and not self._is_immutable(type_name):
                values[number] = self._blank(type_name)
        for number, type_name, kept, written in changes:
            if number in values:
                _fill(values[number], kept, self._read(written))
            else:
                values[number] = self._built(type_name, self._read(written))
            value = values[number]
            known = self._known.get(id(value))
            if known is None:
                known = self._known[id(value)] = _Known(number, value, self._form_of(value))
            known.number = number  # Python may give equal values, such as (), one identity
            self._remember(known, known.form.items_of(value), kept)
        return self._read(roots)

    def _changed_objects(self, roots: list[Any]) -> list[_Visited]:
        """Each new or changed object, after the objects that it holds.

        With each come its items, and how many of those the other end has already. This keeps a
        stack of its own, since a chain of nodes may be deeper than Python's.
        """
        changed: list[_Visited] = []
        seen: set[int] = set()
        unbuilt: set[int] = set()  # new tuples and the like, which their items cannot refer to
        stack = list(roots)
        while stack:
            value = stack.pop()
            if type(value) is _Visited:
                unbuilt.discard(id(value.value))
                changed.append(value)
                continue
            key = id(value)
            if key in unbuilt:
                raise NotData("a tuple that holds itself")
            known = self._known.get(key)
            if key in seen or (known.is_constant if known else _is_scalar(value)):
                continue
            seen.add(key)
            if known is None:
                form = self._form_of(value)
                items, kept = form.items_of(value), 0
                if form.is_immutable:
                    unbuilt.add(key)
            elif known.form.is_immutable:
                items, kept = known.items, len(known.items)
            else:
                items = known.form.items_of(value)
                kept = _kept(known.items, items)
            if known is None or not kept == len(items) == len(known.items):
                stack.append(_Visited(value, items, kept))
            if known and kept:
                stack += known.live_items
            if kept < len(items):
                stack += [item for item in items[kept:] if type(item) not in _SCALARS]
        return changed

    def _remember(self, known: _Known, items: list[Any], kept: int) -> None:
        if not kept:
            known.live_items = []
        for item in items[kept:]:
            if type(item) not in _SCALARS:
                other = self._known.get(id(item))
                if not (other.is_constant if other else _is_scalar(item)):
                    known.live_items.append(item)
        known.items = items
        known.is_constant = known.form.is_immutable and not known.live_items

    def _written(self, items: list[Any]) -> list[Any]:
        """Scalars cross as they are, and any other value as a list that holds its number."""
        known = self._known
        return [item if _is_scalar(item) else [known[id(item)].number] for item in items]

    def _read(self, written: list[Any]) -> list[Any]:
        values = self._values
        return [values[item[0]] if type(item) is list else item for item in written]

    def _form_of(self, value: Any) -> _Form:
        form = self._forms.get(type(value))
        if form is None:
            form = self._forms[type(value)] = self._new_form(type(value))
        return form

    def _new_form(self, cls: type) -> _Form:
        if cls in _VIEWS:
            return _Form(_VIEWS[cls], False, list)
        name = name_of(cls)
        if name in UNCHANGING:
            return _Form(name, True, partial(standard_values.take_apart, name=name))
        if name in CONTAINERS:
            return _Form(name, False, partial(standard_values.contents, cls))
        name = f"{cls.__module__}.{cls.__qualname__}"
        if self._find_class(name) is cls:
            if issubclass(cls, Enum):
                return _Form(name, True, lambda member: [member.name])
            if issubclass(cls, tuple):
                return _Form(name, True, list)
            if _is_plain(cls):
                return _Form(name, False, _attributes)
        raise NotData(f"an object of type {cls.__name__}")

    def _class(self, type_name: str) -> Any:
        if type_name not in self._classes:
            found = self._find_class(type_name)
            if found is None:
                raise NotData(f"an object of type {type_name}")
            self._classes[type_name] = found
        return self._classes[type_name]

    def _is_immutable(self, type_name: str) -> bool:
        if type_name in UNCHANGING or type_name in CONTAINERS:
            return type_name in UNCHANGING
        return issubclass(self._class(type_name), (tuple, Enum))

    def _blank(self, type_name: str) -> Any:
        if type_name in CONTAINERS:
            return named(type_name)()
        return object.__new__(self._class(type_name))

    def _built(self, type_name: str, items: list[Any]) -> Any:
        if type_name in UNCHANGING:
            return standard_values.put_together(type_name, items)
        cls = self._class(type_name)
        return cls[items[0]] if issubclass(cls, Enum) else tuple.__new__(cls, items)


class _Visited(NamedTuple):
    """On the stack, it follows all that the value holds."""

    value: Any
    items: list[Any]
    kept: int


def _is_scalar(value: Any) -> bool:
    return type(value) in _SCALARS or (type(value) is float and math.isfinite(value))


def _is_plain(cls: type) -> bool:
    """Whether an object of this class is no more than the dict of its attributes."""
    for base in cls.__mro__[:-1]:
        if "__new__" in vars(base) or vars(base).get("__slots__"):
            return False
    return bool(cls.__dictoffset__)


def _attributes(value: Any) -> list[Any]:
    """An object's attributes: each name, followed by its value."""
    return list(chain.from_iterable(vars(value).items()))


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
    if type(container) is dict:
        container.update(zip(items[::2], items[1::2], strict=True))
    else:
        standard_values.add_contents(type(container), container, items)
