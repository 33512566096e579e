"""Views: second stand-ins for a submission's objects, which are never given a test's value.

`value_policy.py` makes them, in the process of the tests, where the reference gave plain data. The
first stand-in is left as it is, since the same object may also come from a place where the
reference gave an object.
"""

from __future__ import annotations

import operator
import sys
from typing import Any

from grader.kinds.pytest.guest import arrays, cells, frames, values
from grader.kinds.pytest.guest.standins import is_stand_in
from grader.runner.standard_values import name_of, plain_base

_SEQUENCES = (list, tuple, set, frozenset)
_SCALARS = {int, float, str, bool, type(None)}


def holds_stand_in(value: Any) -> bool:
    """Whether a value is, or contains, one of the submission's own objects."""
    waiting = [value]
    seen: dict[int, object] = {}  # holding each keeps its id() from being given to another
    while waiting:
        item = waiting.pop()
        if type(item) in _SCALARS or id(item) in seen:
            continue
        if is_stand_in(item):
            return True
        seen[id(item)] = item
        waiting += _items(item)
    return False


def _items(value: Any) -> list[Any]:
    if type(value) in _SEQUENCES:
        return list(value)
    name = name_of(type(value))
    if name in values.CONTAINERS and name not in ("bytearray", *values.LIBRARY_CONTAINERS):
        return values.contents(type(value), value)
    items = []
    for array in _object_arrays(value):
        if not _SCALARS.issuperset(map(type, array.flat)):
            items += array.flat
    return items


def _object_arrays(value: Any) -> list[Any]:
    """The live arrays of objects inside an array, a frame or another of a library's values."""
    library = cells.library_of(value)
    if library not in ("numpy", "pandas"):
        return []
    if name_of(type(value)) in values.LIBRARY_CONTAINERS:
        layout: Any = values.layout(value)
    else:
        layout = arrays.take_apart(value) if library == "numpy" else frames.take_apart(value)
    ndarray = sys.modules["numpy"].ndarray
    return [leaf for leaf in cells.leaves(layout) if type(leaf) is ndarray and leaf.dtype == object]


class Views:
    def __init__(self) -> None:
        self._views: dict[int, Any] = {}  # by the id() of the first stand-in
        self._originals: dict[int, Any] = {}  # by the id() of the view

    def __contains__(self, value: object) -> bool:
        return id(value) in self._originals

    def original(self, value: object) -> Any:
        """The stand-in that the sandbox knows, for a view; any other value as it is."""
        return self._originals.get(id(value), value)

    def release_unused(self) -> None:
        """Forget the views that no test holds, so that their objects can be freed."""
        for key in list(self._views):
            if sys.getrefcount(self._views[key]) <= 2:
                del self._originals[id(self._views.pop(key))]

    def of(self, stand_in: Any) -> Any:
        if stand_in in self or isinstance(stand_in, type):
            return stand_in
        if id(stand_in) not in self._views:
            view = _another(stand_in)
            self._views[id(stand_in)], self._originals[id(view)] = view, stand_in
        view = self._views[id(stand_in)]
        base = plain_base(type(view))
        if base and base.__name__ in values.CONTAINERS:
            values.refill(base, view, values.contents(base, stand_in))
        return view

    def within(self, value: Any, seen: set[int] | None = None) -> Any:
        """The value with a view in place of each stand-in. A container is changed in place."""
        seen = set() if seen is None else seen
        if is_stand_in(value):
            return self.of(value)
        if type(value) in _SCALARS or id(value) in seen:
            return value
        is_frozen = type(value) in (tuple, frozenset)
        if not is_frozen:
            seen.add(id(value))
        if cells.library_of(value) in ("numpy", "pandas"):
            for array in _object_arrays(value):
                self._within_array(array, seen)
            return value
        before = _items(value)
        after = [self.within(item, seen) for item in before]
        if all(map(operator.is_, before, after)):
            return value
        if is_frozen:
            return type(value)(after)
        values.refill(type(value), value, after)
        return value

    def _within_array(self, array: Any, seen: set[int]) -> None:
        for position, item in enumerate(array.flat):
            if (view := self.within(item, seen)) is not item:
                array.flags.writeable = True
                array[sys.modules["numpy"].unravel_index(position, array.shape)] = view


def _another(stand_in: Any) -> Any:
    """A new instance of a stand-in's class, made without asking the sandbox."""
    cls = type(stand_in)
    base = plain_base(cls)
    if base is None:
        return values.bare_instance(cls)
    is_container = base.__name__ in values.CONTAINERS
    return values.from_outline(base, cls, () if is_container else values.outline(base, stand_in))
