"""Turns a value into JSON that keeps its types, so that the host can compare two of them.

A tree is a JSON scalar, or a list that starts with the kind of value: `["tuple", 1, 2]`.
"""

from __future__ import annotations

import enum
import math
from collections import deque
from collections.abc import Mapping, Set
from typing import Any

from grader.runner.showing import show
from grader.runner.standard_values import UNCHANGING, name_of

MAX_NODES = 1000
MAX_DEPTH = 20
MAX_TEXT = 2000
TOO_LARGE = ["too large"]
_EXACT_NUMBERS = ("Fraction", "Decimal")


def tree_of(value: object) -> Any:
    room = MAX_NODES

    def tree(item: Any, depth: int) -> Any:
        nonlocal room
        room -= 1
        if room < 0 or depth > MAX_DEPTH:
            raise OverflowError
        if type(item).__module__ == "numpy" and hasattr(item, "tolist"):
            item = item.tolist()
        if isinstance(item, Mapping):
            return ["dict", *(tree([key, item[key]], depth + 1) for key in item)]
        for name, types in (("list", (list, deque)), ("tuple", (tuple, range)), ("set", (Set,))):
            if isinstance(item, types):
                return [name, *(tree(each, depth + 1) for each in item)]
        return _leaf(item)

    try:
        return tree(value, 0)
    except OverflowError:
        return TOO_LARGE


def _leaf(value: Any) -> Any:
    cls = type(value)
    if isinstance(value, enum.Enum):
        return ["other", show(value)]
    if value is None or cls is bool:
        return value
    if isinstance(value, int):
        if value.bit_length() > MAX_TEXT:
            raise OverflowError
        return int(value)
    if isinstance(value, float) or cls.__name__ in _EXACT_NUMBERS:
        return float(value) if math.isfinite(value) else ["other", str(float(value))]
    if isinstance(value, str):
        if len(value) > MAX_TEXT:
            raise OverflowError
        return str(value)
    if name_of(cls) in UNCHANGING:
        return ["other", show(value, 200)]
    return ["object"]
