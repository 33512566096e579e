"""Adds the values of numpy, pandas and time zone libraries to `runner/standard_values.py`.

`codec.py` calls this on both sides. `arrays.py`, `frames.py` and `zones.py` know each library.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import is_
from typing import Any

from grader.kinds.pytest.guest import arrays, cells, frame_decoder, frames, zones
from grader.runner import standard_values
from grader.runner.standard_values import ATOMS

_BUILDERS: dict[str, Callable[..., Any]] = {
    "numpy": lambda *layout: arrays.put_together(layout),
    "pandas": lambda *layout: frame_decoder.put_together(layout),
    "zone": lambda *layout: zones.put_together(layout),
    "cells": cells.Cells.put_together,
}
# The contents of these are a layout, with snapshots of the arrays in it: see `cells.py`.
LIBRARY_CONTAINERS = (*arrays.CONTAINERS, *frames.CONTAINERS)
CONTAINERS = (*standard_values.CONTAINERS, *LIBRARY_CONTAINERS)  # what either side can change
# By the library that a value's class comes from: the kind of value, and how it is taken apart.
_LIBRARIES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "numpy": ("numpy", arrays.take_apart),
    "pandas": ("pandas", frames.take_apart),
    "pytz": ("zone", zones.take_apart),
    "dateutil": ("zone", zones.take_apart),
}


def take_apart(value: Any, name: str | None) -> tuple[str, Any] | None:
    """The kind and parts of a value that cannot change, given the name of its class."""
    if name in standard_values.UNCHANGING:
        return name, standard_values.take_apart(value, name)
    if type(value) is cells.Cells:
        return "cells", value.take_apart()
    if (library := cells.library_of(value)) in _LIBRARIES:
        kind, layout_of = _LIBRARIES[library]
        if layout := layout_of(value):
            return kind, layout if kind == "zone" else cells.freeze(layout)
    return None


def put_together(kind: str, parts: list[Any]) -> Any:
    if kind in _BUILDERS:
        return _BUILDERS[kind](*parts)
    return standard_values.put_together(kind, parts)


def is_container(value: Any, name: str | None) -> bool:
    return name in CONTAINERS and (name != "ndarray" or arrays.is_supported(value.dtype))


def outline(base: Any, value: Any) -> tuple[Any, ...]:
    """What is needed to make an object before its items are known; for an atom, all of it."""
    name = base.__name__
    if name == "deque":
        return (), value.maxlen
    if name == "defaultdict":
        return (value.default_factory,)
    if name in arrays.CONTAINERS:
        return arrays.outline(value)
    if name == "frozenset":
        return (tuple(base.__iter__(value)),)
    return tuple(base.__getnewargs__(value)) if name in ATOMS else ()


def from_outline(base: Any, cls: type, parts: tuple[Any, ...]) -> Any:
    if base.__name__ in arrays.CONTAINERS:
        return arrays.from_outline(base, parts)
    if base.__name__ in frames.CONTAINERS:
        return base(dtype=object)
    if base.__name__ in ATOMS:
        return base.__new__(cls, *parts)
    value = base.__new__(cls)
    if parts:
        base.__init__(value, *parts)
    return value


def _is_built_in(cls: type) -> bool:
    return cls.__module__ == "builtins" and type(cls) is type


def bare_instance(cls: type) -> Any:
    """An instance made by the nearest built-in ancestor, so that none of the class's code runs."""
    native: Any = cls
    while not _is_built_in(native):
        native = native.__base__  # of several bases, the one that lays the instance out
    return native.__new__(cls)


def layout(value: Any) -> tuple[Any, ...]:
    """The live contents of one of the LIBRARY_CONTAINERS."""
    if type(value).__name__ in arrays.CONTAINERS:
        return arrays.layout(value)
    return frames.layout(value)


def contents(base: Any, value: Any, earlier: Sequence[Any] = ()) -> list[Any]:
    """A container's items, read past any methods that a subclass has replaced.

    Snapshots of arrays among the `earlier` items are used again, which saves their memory.
    """
    if base.__name__ in LIBRARY_CONTAINERS:
        return list(cells.freeze(layout(value), tuple(earlier)))
    if base.__name__ == "bytearray":
        return [bytes(memoryview(value))]
    return standard_values.contents(base, value)


def has_changed(base: Any, value: Any, before: list[Any]) -> bool:
    if base.__name__ in LIBRARY_CONTAINERS:
        return not cells.is_same(tuple(before), layout(value))
    now = contents(base, value)
    if base.__name__ == "bytearray":
        return before != now
    return len(before) != len(now) or not all(map(is_, before, now))


def refill(base: Any, value: Any, items: list[Any]) -> None:
    name = base.__name__
    if name in arrays.CONTAINERS:
        arrays.refill(value, tuple(items))
        return
    if name in frames.CONTAINERS:
        frame_decoder.refill(value, tuple(items))
        return
    base.clear(value)
    standard_values.add_contents(base, value, items[0] if name == "bytearray" else items)
