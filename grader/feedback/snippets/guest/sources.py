"""Writes what a test passes to the reference as Python source, while the tests are recorded."""

from __future__ import annotations

import ast
import builtins
import enum
import linecache
import math
import types
from collections.abc import Collection
from contextlib import suppress
from typing import Any

MAX_NODES = 3000
MAX_TEXT = 5000
MAX_LAMBDA = 50  # characters
_LIBRARY_VALUES = ("Fraction", "Decimal", "date", "datetime", "time", "timedelta")


class Unwritable(Exception):
    """The value has no source that a student could paste, as with a mock or an open file."""


class Sources:
    """An object that the reference made is written as a variable: v0, v1 and so on."""

    def __init__(self, modules: Collection[str]) -> None:
        self.modules = modules  # the names of the solution's own and the provided ones
        self.homes: dict[str, str] = {}  # the module from which to import each name
        self._variables: dict[int, tuple[str, object]] = {}  # by id(); the object is kept alive
        self.constants: dict[int, tuple[str, object]] = {}  # likewise
        self._room = 0

    def is_ours(self, value: object) -> bool:
        return getattr(value, "__module__", None) in self.modules

    def name(self, value: object) -> str:
        """Give the object a variable, unless it has one."""
        return self._variables.setdefault(id(value), (f"v{len(self._variables)}", value))[0]

    def mark_constants(self, module: types.ModuleType, names: Collection[str]) -> None:
        """Make these constants known by their names, since a student's may have other values."""
        for name, value in list(vars(module).items()):
            if name in names and name.isupper() and type(value) in (int, str):
                marked = type("Constant", (type(value),), {})(value)
                setattr(module, name, marked)
                self.constants[id(marked)] = name, marked
                self.homes.setdefault(name, module.__name__)

    def write(self, value: object) -> str:
        self._room = MAX_NODES
        try:
            return self._write(value)
        except RecursionError:
            raise Unwritable from None

    def _write(self, value: Any) -> str:
        self._room -= 1
        cls = type(value)
        if self._room < 0:
            raise Unwritable
        if id(value) in self._variables:
            return self._variables[id(value)][0]
        if id(value) in self.constants:
            return self.constants[id(value)][0]
        if cls is float and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or cls in (bool, float, range, complex):
            return repr(value)
        if cls is int and value.bit_length() < MAX_TEXT:
            return repr(value)
        if cls in (str, bytes) and len(value) < MAX_TEXT:
            return repr(value)
        if cls is dict:
            pairs = [f"{self._write(key)}: {self._write(item)}" for key, item in value.items()]
            return "{" + ", ".join(pairs) + "}"
        if cls in (list, tuple, set):
            items = "".join(f"{self._write(item)}, " for item in value)
            if cls is set:
                return "{" + items + "}" if value else "set()"
            return f"[{items}]" if cls is list else f"({items})"
        return self._write_named(value)

    def _write_named(self, value: Any) -> str:
        cls = type(value)
        if isinstance(value, enum.Enum) and self.is_ours(cls):
            return f"{self._imported(cls)}.{value.name}"
        if isinstance(value, tuple) and self.is_ours(cls):  # a named tuple
            return f"{self._imported(cls)}({', '.join(map(self._write, value))})"
        if cls.__name__ in _LIBRARY_VALUES and getattr(value, "tzinfo", None) is None:
            self._imported(cls)
            return repr(value).removeprefix("datetime.")
        if cls.__module__ == "numpy" and cls.__name__ == "ndarray":
            self.homes["array"] = "numpy"
            return f"array({self._write(value.tolist())})"
        if not isinstance(value, (type, types.FunctionType, types.BuiltinFunctionType)):
            raise Unwritable
        name: str = value.__name__
        if getattr(builtins, name, None) is value:
            return name
        if isinstance(value, types.FunctionType) and value.__name__ == "<lambda>":
            return _lambda_source(value)
        if self.is_ours(value) and value.__qualname__ == value.__name__:
            return self._imported(value)
        raise Unwritable

    def _imported(self, value: Any) -> str:
        name: str = value.__name__
        self.homes.setdefault(name, value.__module__)
        return name


def _lambda_source(function: types.FunctionType) -> str:
    """The source of a short lambda that needs nothing of the test's."""
    code = function.__code__
    line = linecache.getline(code.co_filename, code.co_firstlineno)
    uses_the_test = code.co_freevars or any(name in function.__globals__ for name in code.co_names)
    if not uses_the_test and line.count("lambda") == 1:
        text = line[line.index("lambda") :]
        for end in range(min(len(text), MAX_LAMBDA), 0, -1):
            with suppress(SyntaxError):
                node = ast.parse(text[:end], mode="eval").body
                if isinstance(node, ast.Lambda) and text[end:].lstrip()[:1] in ",)]#":
                    return ast.unparse(node)
    raise Unwritable
