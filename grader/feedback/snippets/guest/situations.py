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
# What the marked code calls.
OPERATE, NOTE_SIGN, NOTE_TRUTH = "__operate__", "__note_sign__", "__note_truth__"
CUT = "__cut__"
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

    def note_truth(place: int, condition: Any) -> bool:
        is_true = bool(condition)
        met.add((place, str(is_true)))
        return is_true

    def cut(place: int, sequence: Any, start: Any, end: Any) -> Any:
        reaches = [abs(bound) for bound in (start, end) if type(bound) is int]
        if type(sequence) in (list, tuple, str) and max(reaches, default=0) > len(sequence):
            met.add((place, "past the end"))
        return sequence[start:end]

    notes = {OPERATE: operate, NOTE_SIGN: note_sign, NOTE_TRUTH: note_truth, CUT: cut}
    vars(builtins).update(notes)
    return met
