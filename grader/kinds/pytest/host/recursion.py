"""The recursion limit that a test sees and sets, which is the sandbox's.

`surroundings.py` calls this in the process of the tests. That process keeps a higher limit of its
own, since each call that crosses takes several frames.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.kinds.pytest.guest.operations import SetRecursionLimit
from grader.runner.worker import RECURSION_LIMIT

_PYTHONS_OWN = 1000
_CEILING = 100_000  # frames that fit in memory, whatever limit the submission asks for


class Recursion:
    """Making one replaces `sys.getrecursionlimit` and `sys.setrecursionlimit`."""

    def __init__(self, tests: str) -> None:
        # A worker allows more than Python does, which is no kindness where the error is wanted.
        self._is_expected = any(
            b"RecursionError" in path.read_bytes() for path in Path(tests).rglob("*.py")
        )
        self._limit = _PYTHONS_OWN if self._is_expected else RECURSION_LIMIT
        self._seen = self._limit  # by the tests
        self._set_own, self._own = sys.setrecursionlimit, sys.getrecursionlimit()
        sys.getrecursionlimit, sys.setrecursionlimit = self._get, self._set

    def news(self, told: dict[Any, Any]) -> Iterator[SetRecursionLimit]:
        if self._limit != told.get("recursion limit", RECURSION_LIMIT):
            told["recursion limit"] = self._limit
            ceiling = max(_CEILING, self._limit) if self._is_expected else None
            yield SetRecursionLimit(self._limit, ceiling)

    def _get(self) -> int:
        return self._seen

    def _set(self, limit: int, /) -> None:
        if operator.index(limit) < 1:
            raise ValueError("recursion limit must be greater or equal than 1")
        self._set_own(max(limit, self._own))
        self._seen = limit
        # hypothesis makes room for its own frames around each example. They are all on this side.
        if not sys._getframe(1).f_globals.get("__name__", "").startswith("hypothesis."):
            self._limit = limit
