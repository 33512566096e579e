"""The one table of the types that cross a sandbox's wall by value, and how each is taken apart.

Pytest parts, follow-through and small examples all use it, each with its own kind of message.
Types are listed by name, so that neither side imports a module that nobody has used.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from operator import attrgetter
from typing import Any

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
    "float": lambda value: [repr(value)],
    "bytes": lambda value: [value.hex()],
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
    "bytes": bytes.fromhex,
    "Pattern": lambda *parts: import_module("re").compile(*parts),
    **dict.fromkeys(("PosixPath", "WindowsPath"), lambda text: import_module("pathlib").Path(text)),
}
_MAPPINGS = ("dict", "OrderedDict", "defaultdict", "Counter")
CONTAINERS = ("list", "set", "deque", "bytearray", *_MAPPINGS)  # these can change
UNCHANGING = frozenset(_PARTS)
ATOMS = ("int", "float", "complex", "str", "bytes", "tuple", "frozenset")  # those with subclasses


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
        if name_of(base) in (*CONTAINERS, *ATOMS):
            return base
    return None


def take_apart(value: Any, name: str) -> list[Any]:
    """The parts of a value whose class is the one of UNCHANGING with this name."""
    return list(_PARTS[name](value))


def put_together(name: str, parts: list[Any]) -> Any:
    """The value again. It is a ValueError if the name is not one of UNCHANGING."""
    if name in _BUILDERS:
        return _BUILDERS[name](*parts)
    if name in ("time", "datetime"):
        return named(name)(*parts[:-1], fold=parts[-1])
    if name not in _PARTS:
        raise ValueError(name)
    return named(name)(*parts)


def contents(base: Any, value: Any) -> list[Any]:
    """The items of one of the CONTAINERS, read past any methods that a subclass has replaced.

    A mapping's keys and values alternate.
    """
    if base.__name__ in _MAPPINGS:
        return list(chain.from_iterable(base.items(value)))
    return list(base.__iter__(value))


def add_contents(base: Any, value: Any, items: Any) -> None:
    """Put items, as `contents` gives them, after those that the container has."""
    if base.__name__ in _MAPPINGS:
        for key, item in zip(items[::2], items[1::2], strict=True):
            base.__setitem__(value, key, item)
    elif base.__name__ == "set":
        base.update(value, items)
    else:
        base.extend(value, items)
