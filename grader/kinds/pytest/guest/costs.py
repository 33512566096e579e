"""Estimates the CPU time of passing values, which is not the student's to pay for.

`codec.py` adds these up while the reference is run, and each side is then allowed that much more.
They count bytes and arrays, and never read a clock, so that every machine builds the same suite.
Each is several times the real cost.
"""

from __future__ import annotations

from typing import Any

from grader.kinds.pytest.guest.cells import Cells, leaves
from grader.kinds.pytest.guest.packets import MIN_BLOB

SECONDS_A_MESSAGE = 0.001
SECONDS_A_BYTE = 40e-9  # of a blob
_TO_COMPARE_ARRAY, _TO_COMPARE_BYTE = 0.0003, 2e-9
_TO_CROSS_ARRAY, _TO_CROSS_OBJECT = 0.002, 2e-6
_TO_CROSS_CHARACTER = 0.3e-6


def size_of(contents: list[Any]) -> int:
    """The bytes in the arrays of a container's snapshot."""
    return sum(cells.size for cells in _arrays_in(contents))


def of_comparing(contents: list[Any]) -> float:
    seconds = _TO_COMPARE_ARRAY
    for cells in _arrays_in(contents):
        seconds += _TO_COMPARE_ARRAY + _TO_COMPARE_BYTE * cells.size
    return seconds


def of_crossing(contents: list[Any]) -> float:
    seconds = _TO_CROSS_ARRAY
    for cells in _arrays_in(contents):
        seconds += _TO_CROSS_ARRAY
        if cells.dtype.kind == "O":
            seconds += _TO_CROSS_OBJECT * cells.size / cells.dtype.itemsize
    return seconds


def of_text(text: str) -> float:
    """What a message's JSON costs beyond SECONDS_A_MESSAGE."""
    return _TO_CROSS_CHARACTER * len(text) if len(text) > MIN_BLOB else 0.0


def _arrays_in(contents: list[Any]) -> list[Cells]:
    return [leaf for leaf in leaves(tuple(contents)) if type(leaf) is Cells]
