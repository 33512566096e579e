"""Lets a test's side remember a module's functions, so that `work.add(1, 2)` is one message.

`submission.py` keeps one of these, in the sandbox. Each of its messages says whether a name that
the test has read may have changed. A false word could only choose among the student's own objects.
"""

from __future__ import annotations

from _thread import _count as count_other_threads
from types import ModuleType
from typing import Any

REBOUND = "rebound"  # the event on which the test's side forgets every name


class WatchedNames:
    def __init__(self) -> None:
        self._watched: dict[tuple[int, str], tuple[dict[str, Any], object]] = {}
        self._is_computed = False  # a module's own code has just worked out an attribute

    def read(self, module: object, name: str) -> object:
        value = getattr(module, name)
        if not callable(value):
            return value
        if type(module) is ModuleType and vars(module).get(name) is value:
            self._watched[id(module), name] = vars(module), value
        else:
            self._is_computed = True
        return value

    def events(self) -> tuple[tuple[str, bytes], ...]:
        """What the next message must say. A thread could change a name between two messages."""
        may_differ = self._is_computed or (self._watched and count_other_threads())
        for (_, name), (names, value) in self._watched.items():
            may_differ = may_differ or names.get(name) is not value
        if not may_differ:
            return ()
        self.forget()
        return ((REBOUND, b""),)

    def forget(self) -> None:
        self._watched, self._is_computed = {}, False
