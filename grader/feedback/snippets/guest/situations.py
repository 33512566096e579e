"""Notes the situations that the reference meets, once `builder/situations.py` has marked its code.

A situation is a place in the source and what happened there, such as "the two sides were equal".
"""

from __future__ import annotations

import builtins
import operator
from typing import Any

OPERATIONS = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
}
OPERATE, NOTE_SIGN = "__operate__", "__note_sign__"  # what the marked code calls
_NUMBERS = (int, float)


def start_noting() -> set[tuple[int, str]]:
    """The set to which marked code adds its situations, until this is called again."""
    met: set[tuple[int, str]] = set()

    def operate(place: int, operation: str, left: Any, right: Any) -> Any:
        result = OPERATIONS[operation](left, right)
        if type(left) in _NUMBERS and type(right) in _NUMBERS:
            if operation in ("Div", "FloorDiv"):
                if left % right:
                    met.add((place, "remainder"))
            else:
                met.add((place, "equal" if left == right else "less" if left < right else "more"))
        return result

    def note_sign(place: int, value: Any) -> Any:
        if type(value) in _NUMBERS and value < 0:
            met.add((place, "negative"))
        return value

    vars(builtins).update({OPERATE: operate, NOTE_SIGN: note_sign})
    return met
