"""Says where the two values of a failed assertion differ, when pytest's own text does not.

`plugin.py` calls this in the process of the tests. Frames get a table of their first differing
cells, and values that look alike once they are cut short get a sentence.
"""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from grader.kinds.pytest.guest.peer import Broken
from grader.kinds.pytest.host.frame_difference import describe_difference
from grader.kinds.pytest.host.views import holds_stand_in
from grader.model.difference import first_difference
from grader.runner.standard_values import name_of

_ANSWER_WORDS = ("expect", "want", "correct", "solution", "ref", "true")
_STUDENT_WORDS = ("actual", "result", "got", "student", "out")
_PANDAS_ASSERTIONS = ("assert_frame_equal", "assert_series_equal")


class Comparison(NamedTuple):
    left: Any
    right: Any
    place: tuple[FrameType, int]  # the test's frame and line
    options: dict[str, Any]  # such as pandas's `rtol`


class Explainer:
    def __init__(
        self, is_test_file: Callable[[object], bool], is_students: Callable[[object], bool]
    ) -> None:
        self._is_test_file, self._is_students = is_test_file, is_students
        self._last: Comparison | None = None
        self._follows_equals = False

    def start_test(self) -> None:
        self._last = None
        if "pandas" in sys.modules and not self._follows_equals:
            self._follows_equals = True
            self._follow_equals(sys.modules["pandas"].core.generic.NDFrame)

    def note_unequal(self, left: object, right: object) -> None:
        for frame, line in traceback.walk_stack(sys._getframe()):
            if self._is_test_file(frame.f_code.co_filename):
                self._last = Comparison(left, right, (frame, line), {})
                return

    def explained(self, error: BaseException, text: str) -> str:
        """The text of a failed assertion, or a better one."""
        comparison = self._comparison_in(error)
        if comparison is None:
            return text
        try:
            return self._reworded(comparison, text)
        except (Exception, Broken):  # a student's value may do anything, and the text will do
            return text

    def _reworded(self, comparison: Comparison, text: str) -> str:
        yours, answer = self._students_first(comparison)
        kinds = {name_of(type(yours)), name_of(type(answer))}
        if kinds in ({"DataFrame"}, {"Series"}):
            difference = describe_difference(yours, answer, comparison.options)
            if difference is None:
                return text
            if comparison.options or text.startswith("assert "):
                return difference
            return f"{text.splitlines()[0]}\n{difference}"  # the author's own message
        if holds_stand_in((yours, answer)):
            if repr(yours) != repr(answer):
                return text
            return f"{text}\nThey print alike, but == does not find them equal."
        if "..." not in text.partition("\n")[0] and repr(yours) != repr(answer):
            return text
        if type(yours) is type(answer) is tuple:
            yours, answer = list(yours), list(answer)
        first_line, _, rest = text.partition("\n")
        return f"{first_line}\n{first_difference(answer, yours)}\n{rest}".rstrip()

    def _comparison_in(self, error: BaseException) -> Comparison | None:
        place = None
        for frame, line in traceback.walk_tb(error.__traceback__):
            module, names = frame.f_globals.get("__name__"), frame.f_locals
            function = frame.f_code.co_name
            if self._is_test_file(frame.f_code.co_filename):
                place = frame, line
            elif place and module == "pandas._testing.asserters" and function in _PANDAS_ASSERTIONS:
                return Comparison(names["left"], names["right"], place, dict(names))
            elif place and module == "unittest.case" and function == "assertEqual":
                return Comparison(names["first"], names["second"], place, {})
        if self._last is not None and self._last.place == place:
            return self._last
        return None

    def _students_first(self, comparison: Comparison) -> tuple[Any, Any]:
        """Tests put the two in either order. With no other clue, the student's is on the left."""
        left, right = comparison.left, comparison.right
        names = comparison.place[0].f_locals
        if self._likeness(right, names) > self._likeness(left, names):
            return right, left
        return left, right

    def _likeness(self, value: object, names: dict[str, Any]) -> int:
        """How much suggests that a value is the student's."""
        called = " ".join(name.lower() for name, each in names.items() if each is value)
        likeness = 2 if self._is_students(value) else 0
        likeness += any(word in called for word in _STUDENT_WORDS)
        return likeness - any(word in called for word in _ANSWER_WORDS)

    def _follow_equals(self, cls: Any) -> None:
        """`assert result.equals(expected)` tells pytest only that something was False."""
        original = cls.equals

        def equals(frame: object, other: object) -> Any:
            is_equal = original(frame, other)
            if not is_equal and self._is_test_file(sys._getframe(1).f_code.co_filename):
                self.note_unequal(frame, other)
            return is_equal

        cls.equals = equals
