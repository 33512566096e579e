"""What the sandbox may do with an object that a test has passed to it.

`link.py` calls this in the process of the tests, for each request that the sandbox makes.
"""

from __future__ import annotations

import copy
import inspect
import io
import os
import sys
import types
from collections.abc import Iterator, MappingView
from typing import Any
from unittest import TestCase
from unittest.mock import NonCallableMock

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.guest.standins import OPERATORS, is_stand_in

_FILE_NAMES = {"read", "readline", "readlines", "write", "writelines", "seek", "tell", "flush"}
_FILE_NAMES |= {"close", "closed", "getvalue", "readable", "writable", "seekable", "truncate"}
_FILE_NAMES |= {"name", "mode", "encoding", "errors", "newlines", "isatty", "buffer", "reconfigure"}
_FILE_NAMES |= {"read1", "readinto", "peek", "line_buffering"}
_TUPLE_NAMES = {"_replace", "_asdict", "_fields", "_make"}
_GENERATOR_NAMES = {"send", "throw", "close"}
_AUTHORS_SNIPPETS = ("<doctest ", "<given code>")  # file names of code that has no file
_STAND_ALONE = (io.IOBase, Iterator, MappingView, NonCallableMock, types.SimpleNamespace)


class Access:
    """The rules, which turn on whether a class was written in the folder of tests."""

    def __init__(self, tests: str) -> None:
        self._tests = tests + os.sep
        self._added: set[tuple[int, str]] = set()  # private names that the sandbox has itself set
        self.refusals: set[str] = set()  # the errors for attributes that are there, but withheld
        self.example_modules: set[str] = set()  # each `__name__` under which examples have run

    def is_test_file(self, path: object) -> bool:
        return isinstance(path, str) and path.startswith(self._tests)

    def is_tests_code(self, path: str) -> bool:
        """Whether code with this file name is in a test file, a doctest example or a helper."""
        return self.is_test_file(path) or path.startswith(_AUTHORS_SNIPPETS)

    def can_cross(self, value: object) -> bool:
        """Whether a handle to this object would be of any use."""
        if is_stand_in(value) or isinstance(value, TestCase):
            return False
        simple = type(value) is object or isinstance(value, (BaseException, *_STAND_ALONE))
        return simple or self._is_authored(type(value))

    def perform(self, request: operations.ObjectRequest) -> Any:
        """Do what is allowed. The rest raises the error that the student's code would expect."""
        match request:
            case operations.Call(target, args, keywords) if self._may_call(target):
                return target(*args, **dict(keywords))
            case operations.Operate(target, name, args, keywords):
                if not self._may_operate(target, name):
                    raise TypeError(_not_offered(target, name))
                return getattr(target, name)(*args, **dict(keywords))
            case operations.Copy(target, deep) if self._is_authored(type(target)):
                return copy.deepcopy(target) if deep else copy.copy(target)
            case operations.GetAttribute(target, name) if self._is_open(target, name):
                return getattr(target, name)
            case operations.SetAttribute(target, name, value):
                return self._set_attribute(target, name, value)
            case operations.GetAttribute(target, name) | operations.DeleteAttribute(target, name):
                if inspect.getattr_static(target, name, None) is not None:
                    self.refusals.add(_not_offered(target, name))
                raise AttributeError(_not_offered(target, name))
        raise TypeError(_not_offered(request.target, "that"))

    def _may_call(self, target: object) -> bool:
        # A library's class, met as some object's type, could open files or start programs.
        return not isinstance(target, type) or self._is_authored(target)

    def _may_operate(self, target: object, name: str) -> bool:
        # The text of a failed assertion holds the expected value.
        if isinstance(target, AssertionError):
            return False
        return name in OPERATORS and self.can_cross(target)

    def _set_attribute(self, target: object, name: str, value: object) -> None:
        if self._is_authored(type(target)) and not hasattr(target, name):
            self._added.add((id(target), name))
        if not (self._is_open(target, name) and _is_data(target, name)):
            raise AttributeError(_not_offered(target, name))
        setattr(target, name, value)

    def _is_open(self, target: object, name: str) -> bool:
        if name[:1] in ("", "_"):
            added = (id(target), name) in self._added and name[:2] != "__"
            return added or (isinstance(target, tuple) and name in _TUPLE_NAMES)
        if isinstance(target, NonCallableMock):  # its own attributes are the test's evidence
            return not hasattr(type(target), name) and name != "method_calls"
        cls = target if isinstance(target, type) else type(target)
        if self._is_authored(cls) or type(target) is types.SimpleNamespace:
            return True
        if isinstance(target, io.IOBase):
            return name in _FILE_NAMES
        return isinstance(target, types.GeneratorType) and name in _GENERATOR_NAMES

    def _is_authored(self, cls: type) -> bool:
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        is_an_examples = cls.__module__ in self.example_modules and not is_stand_in(cls)
        return (is_an_examples or self.is_test_file(file)) and not issubclass(cls, TestCase)


def _is_data(target: object, name: str) -> bool:
    if isinstance(target, (type, io.IOBase)):
        return False
    return not callable(getattr(type(target), name, None))


def _not_offered(target: object, what: str) -> str:
    return f"The test's {type(target).__name__} does not offer {what}."
