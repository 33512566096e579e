"""The types that cross between a test and a submission by value, and how each is taken apart.

`codec.py` calls this on both sides. Types are listed by name, so that neither side imports a
module that nobody has used. `arrays.py`, `frames.py` and `zones.py` know those of libraries.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import chain
from operator import attrgetter, is_
from typing import Any

from grader.kinds.pytest.guest import arrays, cells, frame_decoder, frames, zones

_GROUPS = ("ExceptionGroup", "BaseExceptionGroup")
_BUILTIN_ERRORS = [
    name
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException) and name not in _GROUPS
]
_BY_MODULE = {
    "builtins": "object bool int float complex str bytes bytearray list tuple dict set frozenset "
    "range slice property staticmethod classmethod " + " ".join(_BUILTIN_ERRORS),
    "collections": "deque OrderedDict defaultdict Counter",
    "dataclasses": "FrozenInstanceError",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal DecimalException InvalidOperation DivisionByZero",
    "fractions": "Fraction",
    "io": "UnsupportedOperation",
    "json": "JSONDecodeError",
    "numpy": "ndarray float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64",
    "numpy.linalg": "LinAlgError",
    "numpy.random": "Generator RandomState",
    "pandas": "DataFrame Series",
    "pathlib": "PosixPath WindowsPath PurePosixPath PureWindowsPath",
    "queue": "Empty Full",
    "re": "Pattern",
    "statistics": "StatisticsError",
    "types": "NoneType",
    "uuid": "UUID",
    "zoneinfo": "ZoneInfo",
}
_CLASSES = {name: module for module, names in _BY_MODULE.items() for name in names.split()}
# Code tells these apart with `is`.
_SINGLETONS = {"NotImplemented": "builtins", "Ellipsis": "builtins"}
_SINGLETONS |= {"MISSING": "dataclasses", "_FIELD": "dataclasses", "NA": "pandas", "NaT": "pandas"}

_CLOCK = ("hour", "minute", "second", "microsecond", "tzinfo")
_PARTS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "frozenset": tuple,
    "int": lambda value: [hex(value)],
    "complex": attrgetter("real", "imag"),
    "range": attrgetter("start", "stop", "step"),
    "slice": attrgetter("start", "stop", "step"),
    "property": attrgetter("fget", "fset", "fdel"),
    "date": attrgetter("year", "month", "day"),
    "time": attrgetter(*_CLOCK, "fold"),
    "datetime": attrgetter("year", "month", "day", *_CLOCK, "fold"),
    "timedelta": attrgetter("days", "seconds", "microseconds"),
    "timezone": lambda value: value.__getinitargs__(),
    "Fraction": attrgetter("numerator", "denominator"),
    "Pattern": attrgetter("pattern", "flags"),
    **dict.fromkeys(("staticmethod", "classmethod"), lambda value: [value.__func__]),
    **dict.fromkeys(("Decimal", "UUID", "ZoneInfo"), lambda value: [str(value)]),
    **dict.fromkeys(_BY_MODULE["pathlib"].split(), lambda value: [value.as_posix()]),
}
_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "frozenset": lambda *items: frozenset(items),
    "int": lambda digits: int(digits, 16),
    "Pattern": lambda *parts: import_module("re").compile(*parts),
    "numpy": lambda *layout: arrays.put_together(layout),
    "pandas": lambda *layout: frame_decoder.put_together(layout),
    "zone": lambda *layout: zones.put_together(layout),
    "cells": cells.Cells.put_together,
    **dict.fromkeys(("PosixPath", "WindowsPath"), lambda text: import_module("pathlib").Path(text)),
}
_MAPPINGS = ("dict", "OrderedDict", "defaultdict", "Counter")
# The contents of these are a layout, with snapshots of the arrays in it: see `cells.py`.
LIBRARY_CONTAINERS = (*arrays.CONTAINERS, *frames.CONTAINERS)
_BUILTIN_CONTAINERS = ("list", "set", "deque", "bytearray", *_MAPPINGS)
CONTAINERS = (*_BUILTIN_CONTAINERS, *LIBRARY_CONTAINERS)  # what either side can change
ATOMS = ("int", "float", "complex", "str", "bytes", "tuple", "frozenset")
# By the library that a value's class comes from: the kind of value, and how it is taken apart.
_LIBRARIES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "numpy": ("numpy", arrays.take_apart),
    "pandas": ("pandas", frames.take_apart),
    "pytz": ("zone", zones.take_apart),
    "dateutil": ("zone", zones.take_apart),
}


def name_of(value: object) -> str | None:
    """The name of a class or singleton that both sides have."""
    if isinstance(value, type):
        module = sys.modules.get(_CLASSES.get(name := value.__name__, ""))
        return name if getattr(module, name, None) is value else None
    for name, home in _SINGLETONS.items():
        if home in sys.modules and getattr(sys.modules[home], name, None) is value:
            return name
    return None


def named(name: str) -> Any:
    return getattr(import_module(_CLASSES.get(name) or _SINGLETONS[name]), name)


def plain_base(cls: type) -> Any:
    """The nearest ancestor whose contents can be copied, such as tuple for a named tuple."""
    for base in cls.__mro__:
        if name_of(base) in (*_BUILTIN_CONTAINERS, *ATOMS):
            return base
    return None


def take_apart(value: Any, name: str | None) -> tuple[str, Any] | None:
    """The kind and parts of a value that cannot change, given the name of its class."""
    if name in _PARTS:
        return name, _PARTS[name](value)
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
    if kind in ("time", "datetime"):
        return named(kind)(*parts[:-1], fold=parts[-1])
    if kind not in _PARTS:
        raise ValueError(kind)
    return named(kind)(*parts)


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
    if base.__name__ in _MAPPINGS:
        return list(chain.from_iterable(base.items(value)))
    return list(base.__iter__(value))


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
    if name in _MAPPINGS:
        for key, item in zip(items[::2], items[1::2], strict=True):
            base.__setitem__(value, key, item)
    elif name == "set":
        base.update(value, items)
    else:
        base.extend(value, items[0] if name == "bytearray" else items)
