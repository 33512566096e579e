"""Snapshots of arrays: what crosses for a numpy array or a column, and what shows that it changed.

`arrays.py` and `frames.py` describe a value as a *layout*: nested tuples whose leaves are ordinary
values and the live arrays inside it. `freeze` puts Cells in place of those arrays. This runs on
both sides. numpy is imported only once an array has been met.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from grader.kinds.pytest.guest.packets import MAX_BYTES, TooLarge
from grader.kinds.pytest.guest.standins import is_stand_in

PLAIN_KINDS = "biufcSUMm"  # the kinds of dtype whose bytes hold no pointer
_FEW = 1000  # cells. More than this are worth the quicker ways of comparing and sending.
_FOR_JSON = {str, float, int, bool, type(None)}


class Unsupported(TypeError):
    """A value that cannot be taken apart. The text names it, as the subject of a sentence."""


class Cells:
    """The cells of an array at one moment.

    `held` is bytes, or a copy of an array of objects, or a pyarrow array, which never changes.
    """

    def __init__(self, dtype: Any, shape: tuple[int, ...], held: Any) -> None:
        self.dtype, self.shape, self.held = dtype, shape, held

    @classmethod
    def of(cls, array: Any) -> Cells:
        if _is_arrow(array):
            return cls(import_module("numpy").dtype(object), (len(array),), array)
        held = array.copy() if array.dtype.kind == "O" else array.tobytes()
        return cls(array.dtype, array.shape, held)

    @property
    def size(self) -> int:
        """In bytes, counting an object as its pointer."""
        return math.prod(self.shape) * int(self.dtype.itemsize)

    def matches(self, array: Any) -> bool:
        """Whether the array has these cells. Objects are compared by identity."""
        if _is_arrow(array) or _is_arrow(self.held):
            return array is self.held
        if array.shape != self.shape or array.dtype != self.dtype:
            return False
        if self.dtype.kind == "O":
            return bool(array.tobytes() == self.held.tobytes())
        if array.size > _FEW and array.flags.c_contiguous:
            return bool(self.held.startswith(array.reshape(-1).view("u1")))  # this copies nothing
        return bool(array.tobytes() == self.held)

    def array(self) -> Any:
        """A new array of these cells."""
        if _is_arrow(self.held):
            return _object_array(self.held.to_pylist())
        if self.dtype.kind == "O":
            return self.held.copy()
        return import_module("numpy").ndarray(self.shape, self.dtype, self.held).copy()

    def take_apart(self) -> tuple[Any, ...]:
        """The dtype, the shape, the content, and where in the content each cell is, if not next."""
        if self.dtype.kind != "O":
            return self.dtype, self.shape, self.held, None
        objects = self.array().reshape(-1)
        if objects.size <= _FEW:
            return self.dtype, self.shape, tuple(objects), None
        objects, positions = _distinct(objects)
        return self.dtype, self.shape, _in_bulk(objects.tolist()), positions

    @classmethod
    def put_together(cls, dtype: Any, shape: Any, content: Any, positions: Any) -> Cells:
        numpy = import_module("numpy")
        size = checked_size(dtype, shape)
        if dtype.kind != "O":
            if type(content) is not bytes or len(content) != size:
                raise ValueError("the cells do not fill the shape")
            return cls(dtype, shape, content)
        if type(content) is bytes:
            content = json.loads(content, object_hook=lambda _: import_module("pandas").NA)
        if type(content) not in (tuple, list):
            raise ValueError("not a row of objects")
        objects = _object_array(content)
        if positions is not None:
            objects = objects[numpy.frombuffer(positions, "<u4")]
        return cls(dtype, shape, objects.reshape(shape))


def checked_size(dtype: Any, shape: Any) -> int:
    """The bytes that such an array takes. A few bytes of a message can ask for any number."""
    if not issubclass(type(dtype), import_module("numpy").dtype) or type(shape) is not tuple:
        raise ValueError("not a dtype and a shape")
    if len(shape) > 64 or not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError("not a shape")
    count = math.prod(shape)
    if count * max(dtype.itemsize, 1) > MAX_BYTES:
        raise TooLarge
    return count * int(dtype.itemsize)


def freeze(layout: Any, earlier: Any = None) -> Any:
    """The layout with Cells for its arrays. Those of an earlier one are used again if they fit."""
    if type(layout) is tuple:
        if type(earlier) is not tuple or len(earlier) != len(layout):
            earlier = (None,) * len(layout)
        return tuple(map(freeze, layout, earlier))
    if not _is_array(layout):
        return layout
    if type(earlier) is Cells and earlier.matches(layout):
        return earlier
    return Cells.of(layout)


def is_same(frozen: Any, layout: Any) -> bool:
    """Whether a value still has the layout that was frozen."""
    if frozen is layout:
        return True
    if type(frozen) is Cells:
        return _is_array(layout) and frozen.matches(layout)
    if type(frozen) is not type(layout):
        return False
    if type(frozen) is tuple:
        return len(frozen) == len(layout) and all(map(is_same, frozen, layout))
    # A library makes these anew whenever it is asked. Other objects could run a student's code.
    is_remade = type(frozen) in (str, int, range) or library_of(frozen) in ("numpy", "pandas")
    return is_remade and repr(frozen) == repr(layout)


def leaves(layout: Any) -> Iterator[Any]:
    if type(layout) is tuple:
        for part in layout:
            yield from leaves(part)
    else:
        yield layout


def library_of(value: object) -> str:
    """The package that a value's class comes from. None does for a stand-in, whatever it says."""
    if is_stand_in(value):
        return ""
    return str(type(value).__module__).partition(".")[0]


def _is_array(value: object) -> bool:
    return type(value) is import_module("numpy").ndarray or _is_arrow(value)


def _is_arrow(value: object) -> bool:
    return type(value).__name__ == "ChunkedArray" and library_of(value) == "pyarrow"


def _object_array(items: Any) -> Any:
    return import_module("numpy").fromiter(items, object, len(items))


def _distinct(objects: Any) -> tuple[Any, bytes | None]:
    """Each object once, and which of them each cell holds. A column often repeats a few texts."""
    numpy = import_module("numpy")
    addresses = numpy.frombuffer(objects.tobytes(), numpy.intp)
    _, firsts, which = numpy.unique(addresses, return_index=True, return_inverse=True)
    if len(firsts) == len(objects):
        return objects, None
    # In order of first appearance, so that the same column gives the same bytes in any process.
    order = firsts.argsort()
    return objects[firsts[order]], order.argsort()[which].astype("<u4").tobytes()


def _in_bulk(objects: list[Any]) -> bytes | tuple[Any, ...]:
    """JSON, if these are all simple, in which `{}` is pandas.NA."""
    for cls in set(map(type, objects)) - _FOR_JSON:
        if cls.__name__ != "NAType" or is_stand_in(cls):
            return tuple(objects)
    try:
        return json.dumps(objects, separators=(",", ":"), default=lambda _: {}).encode()
    except ValueError:  # an int with too many digits
        return tuple(objects)
