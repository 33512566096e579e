"""Wraps the reference's functions, methods and attributes, so that a listener hears of each use.

Only uses from outside count: what the reference does with itself is its own affair.
"""

from __future__ import annotations

import enum
import functools
import math
import sys
import types
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

_BINARY = {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
}
_FUNCTIONS = ("len", "str", "repr", "bool", "abs", "int", "float", "next", "iter", "reversed")
# How each special method is written. {0} is the object, and {rest} the other arguments.
OPERATORS = {
    **{f"__{name}__": "{0} " + sign + " {1}" for name, sign in _BINARY.items()},
    **{f"__r{name}__": "{1} " + _BINARY[name] + " {0}" for name in ("add", "sub", "mul")},
    **{f"__{name}__": name + "({0})" for name in _FUNCTIONS},
    "__getitem__": "{0}[{1}]",
    "__setitem__": "{0}[{1}] = {2}",
    "__delitem__": "del {0}[{1}]",
    "__contains__": "{1} in {0}",
    "__neg__": "-{0}",
    "__call__": "{0}({rest})",
}


class TooLong(Exception):
    """The reference has made more calls to itself than a recorded test is allowed."""


class Use(NamedTuple):
    """One thing that a test does."""

    subject: str  # such as "mean", "Stack" or "Stack.pop"
    form: str  # how it is written: see OPERATORS. {all} is every argument
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    perform: Callable[..., Any]
    makes: object = None  # the object that a constructor fills in


class Wrapper:
    def __init__(self, modules: Collection[str], listener: Callable[[Use], Any]) -> None:
        self._modules, self._listener = modules, listener
        self._classes: set[type] = set()
        self.is_inside = False  # whether the reference, or the listener, is running
        self.calls_left: float = math.inf  # that the reference may make to its own functions

    def wrap_module(self, module: types.ModuleType) -> list[str]:
        """Returns the names that are wrapped."""
        names = []
        for name, value in list(vars(module).items()):
            if getattr(value, "__module__", None) not in self._modules:
                continue
            if isinstance(value, type):
                self._wrap_class(value)
            elif isinstance(value, types.FunctionType) or hasattr(value, "cache_info"):
                setattr(module, name, self._function(value, name))
            names.append(name)
        return names

    def closure(self, function: types.FunctionType, maker: str) -> Any:
        """Wrap a function that the reference returned."""

        def perform(_: object, *args: Any, **kwargs: Any) -> Any:
            return function(*args, **kwargs)

        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if self._is_own_use():
                return function(*args, **kwargs)
            form = OPERATORS["__call__"]
            return self._tell(Use(f"{maker}.__call__", form, (wrapper, *args), kwargs, perform))

        return wrapper

    def _is_own_use(self) -> bool:
        """A generator's body runs after its call has returned, so the caller is looked at too."""
        if self.is_inside:
            self.calls_left -= 1
            if self.calls_left < 0:
                raise TooLong
            return True
        caller = sys._getframe(2)
        is_doctest = caller.f_code.co_filename.startswith("<doctest")  # it has the module's globals
        if is_doctest or "@pytest_ar" in caller.f_globals:  # a test cell has the notebook's name
            return False
        return caller.f_globals.get("__name__") in self._modules

    def _tell(self, use: Use) -> Any:
        self.is_inside = True
        try:
            return self._listener(use)
        finally:
            self.is_inside = False

    def _function(self, function: Any, name: str) -> Any:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if self._is_own_use():
                return function(*args, **kwargs)
            return self._tell(Use(name, name + "({all})", args, kwargs, function))

        return wrapper

    def _method(self, function: Any, name: str) -> Any:
        @functools.wraps(function)
        def wrapper(target: Any, /, *args: Any, **kwargs: Any) -> Any:
            if self._is_own_use() or type(target) not in self._classes:
                return function(target, *args, **kwargs)
            owner = type(target).__name__
            if name == "__init__":
                fill = functools.partial(function, target)
                return self._tell(Use(owner, owner + "({all})", args, kwargs, fill, target))
            form = OPERATORS.get(name, "{0}." + name + "({rest})")
            return self._tell(Use(f"{owner}.{name}", form, (target, *args), kwargs, function))

        return wrapper

    def _wrap_class(self, cls: Any) -> None:
        if cls in self._classes or issubclass(cls, (BaseException, enum.Enum)):
            return
        self._classes.add(cls)
        for name, member in list(vars(cls).items()):
            if name.startswith("__") and name != "__init__" and name not in OPERATORS:
                continue
            if isinstance(member, types.FunctionType):
                setattr(cls, name, self._method(member, name))
            elif isinstance(member, (staticmethod, classmethod)):
                bound = self._function(getattr(cls, name), f"{cls.__name__}.{name}")
                setattr(cls, name, staticmethod(bound))
        if cls.__init__ is object.__init__ and cls.__new__ is object.__new__:
            cls.__init__ = self._method(lambda target: None, "__init__")
        self._wrap_attributes(cls)

    def _wrap_attributes(self, cls: Any) -> None:
        read, write = cls.__getattribute__, cls.__setattr__

        def get(target: Any, name: str) -> Any:
            if self._is_own_use() or name.startswith("__") or callable(getattr(cls, name, None)):
                return read(target, name)
            subject = f"{type(target).__name__}.{name}"
            return self._tell(Use(subject, "{0}." + name, (target,), {}, lambda t: read(t, name)))

        def set_(target: Any, name: str, value: object) -> Any:
            if self._is_own_use():
                return write(target, name, value)
            subject, form = f"{type(target).__name__}.{name}=", "{0}." + name + " = {1}"
            return self._tell(
                Use(subject, form, (target, value), {}, lambda t, v: write(t, name, v))
            )

        cls.__getattribute__, cls.__setattr__ = get, set_
