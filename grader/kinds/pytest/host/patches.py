"""Notices what a test patches in a library, so that the sandbox can make the same patch.

`surroundings.py` calls this in the process of the tests. `unittest.mock.patch` and pytest's
`monkeypatch` are followed, on a module such as `urllib.request` or a class such as `Thread`.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import Any
from unittest import mock

from grader.kinds.pytest.guest.operations import Patch, Unpatch
from grader.kinds.pytest.guest.standins import is_stand_in

Place = tuple[str, str]  # a module, and a name in it such as "urlopen" or "Thread.start"

# These belong to the running of tests, or are joined to the sandbox in some other way.
_STAY_HERE = ("sys", "unittest", "pytest", "_pytest", "warnings", "grader")
_ABSENT = object()


class LibraryPatches:
    """Making one starts the following. `known` are modules whose changes are seen anyway."""

    def __init__(self, tests: str, known: Collection[str]) -> None:
        self._tests = tests + os.sep
        self._known = [sys.modules[name] for name in known]
        self._originals: dict[Place, tuple[object, str, object]] = {}  # owner, name and value
        self._follow_mock()
        self._follow_monkeypatch()

    def news(self, told: dict[Any, Any]) -> Iterator[Patch | Unpatch]:
        for place, (owner, name, original) in list(self._originals.items()):
            now = vars(owner).get(name, _ABSENT)
            if now is not told.get(("patch", place), original):
                told["patch", place] = now
                if now is original or now is _ABSENT:
                    yield Unpatch(*place)
                else:
                    yield Patch(*place, now)

    def _watch(self, owner: Any, name: str) -> None:
        """Called just before a patch is made."""
        if is_stand_in(owner):
            return
        if isinstance(owner, ModuleType):
            if owner in self._known or "__link__" in vars(owner):
                return
            module, path = owner.__name__, name
        elif isinstance(owner, type) and "<" not in owner.__qualname__:
            module, path = owner.__module__, f"{owner.__qualname__}.{name}"
        else:
            return
        home = sys.modules.get(module)
        if home is None or str(vars(home).get("__file__")).startswith(self._tests):
            return
        if module.partition(".")[0] not in _STAY_HERE:
            original = vars(owner).get(name, _ABSENT)
            self._originals.setdefault((module, path), (owner, name, original))

    def _follow_mock(self) -> None:
        get_original = mock._patch.get_original

        def watching(patcher: Any) -> Any:
            self._watch(patcher.getter(), patcher.attribute)
            return get_original(patcher)

        mock._patch.get_original = watching  # type: ignore[method-assign, assignment]

    def _follow_monkeypatch(self) -> None:
        def watching(owner: object, name: str, value: object) -> None:
            self._watch(owner, name)
            setattr(owner, name, value)

        # `monkeypatch.setattr` ends by calling the built-in, which this now hides from it.
        vars(sys.modules["_pytest.monkeypatch"])["setattr"] = watching
