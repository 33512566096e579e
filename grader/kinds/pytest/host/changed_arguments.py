"""Puts arguments back as they were passed, in the text of a failed assertion.

pytest writes a call out after it has returned, so a function that empties its list would seem to
have been given an empty one. `link.py` keeps one of these, in the process of the tests.
"""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Callable

from grader.kinds.pytest.host.views import holds_stand_in

MAX_KEPT = 20
MAX_ITEMS = 1000
_CALL = re.compile(r"^( *\+ +(?:where|and) .* = [^(\n]*\()(.*)$", re.M)


class ChangedArguments:
    def __init__(self, is_test_file: Callable[[object], bool]) -> None:
        self._is_test_file = is_test_file
        self._place: tuple[str, int] | None = None  # the test's line that made the latest change
        self._before: dict[int, tuple[object, str]] = {}  # each container and its text, by its id

    def note(self, container: object) -> None:
        """Call this just before the submission's change to a container is copied."""
        frames = traceback.walk_stack(sys._getframe())
        places = ((frame.f_code.co_filename, line) for frame, line in frames)
        place = next((each for each in places if self._is_test_file(each[0])), None)
        if place != self._place:
            self._place, self._before = place, {}
        if len(self._before) < MAX_KEPT and _is_plain(container):
            self._before[id(container)] = container, _written(container)

    def forget(self) -> None:
        self._place, self._before = None, {}

    def as_passed(self, text: str, place: tuple[str, int] | None) -> str:
        """The text of an assertion that failed at `place`."""

        def restored(call: re.Match[str]) -> str:
            arguments = call[2]
            for container, before in self._before.values():
                if _is_plain(container) and arguments.count(after := _written(container)) == 1:
                    arguments = arguments.replace(after, before)
            return call[1] + arguments

        calls = list(_CALL.finditer(text))
        if place != self._place or not calls:
            return text
        innermost = max(calls, key=lambda call: len(call[1]) - len(call[1].lstrip(" +")))
        return text[: innermost.start()] + restored(innermost) + text[innermost.end() :]


def _is_plain(container: object) -> bool:
    """Whether it can be written out without asking the sandbox."""
    if not isinstance(container, (list, dict, set)) or type(container) not in (list, dict, set):
        return False
    return len(container) <= MAX_ITEMS and not holds_stand_in(container)


def _written(container: object) -> str:
    """As pytest writes it. pytest is not yet on the path when this module is imported."""
    from _pytest._io.saferepr import saferepr

    return saferepr(container)
