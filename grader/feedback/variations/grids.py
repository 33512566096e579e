"""What tasks often promise of a grid. Each promise holds of a value that is not a grid."""

import math
from collections.abc import Callable
from functools import partial

from grader.feedback.variations.promises import is_distinct, is_sorted
from grader.feedback.variations.values import Name, Value, leaves

_BLANKS = (0, None, "", " ", ".", "0")


def _rows(value: Value) -> list[list[Value]]:
    """The cells of each row, where a row may be a text."""
    if not isinstance(value, (list, tuple)):
        return []
    if not all(isinstance(row, (list, tuple, str)) and len(row) == len(value[0]) for row in value):
        return []
    return [list(row) for row in value]


def _columns(value: Value) -> list[list[Value]]:
    return [list(column) for column in zip(*_rows(value), strict=True)]


def _boxes(value: Value) -> list[list[Value]]:
    """Those of a sudoku."""
    rows = _rows(value)
    side = math.isqrt(len(rows))
    if not rows or not side * side == len(rows) == len(rows[0]):
        return []
    boxes = []
    for top in range(0, len(rows), side):
        for left in range(0, len(rows), side):
            band = rows[top : top + side]
            boxes.append([cell for row in band for cell in row[left : left + side]])
    return boxes


def _repeats_only_blanks(cells: list[Value]) -> bool:
    return is_distinct([cell for cell in cells if cell not in _BLANKS])


def _has_blanks_first(cells: list[Value]) -> bool:
    """As in a column into which counters are dropped."""
    return is_sorted([cell not in _BLANKS for cell in cells])


def _has_blanks_last(cells: list[Value]) -> bool:
    return _has_blanks_first(cells[::-1])


def _holds_of_each(
    lines_of: Callable[[Value], list[list[Value]]], promise: Callable[[Value], bool], value: Value
) -> bool:
    return all(map(promise, lines_of(value)))


def _is_symmetric(value: Value) -> bool:
    return _rows(value) == _columns(value)


def _has_a_wall_around_it(value: Value) -> bool:
    rows, columns = _rows(value), _columns(value)
    if not columns:
        return True
    border = rows[0] + rows[-1] + columns[0] + columns[-1]
    return all(cell == border[0] for cell in border)


def _marks(value: Value) -> list[Value]:
    """The cells of a board in one list, whether they are characters, texts or constants."""
    cells: list[Value] = []
    for leaf in leaves(value):
        if isinstance(leaf, Name):
            cells.append(leaf.source.rpartition(".")[2])
        else:
            cells += list(leaf.upper()) if isinstance(leaf, str) and leaf else [None]
    return cells


def has_noughts_or_crosses(value: Value) -> bool:
    cells = _marks(value)
    return len(cells) == 9 and ("X" in cells or "O" in cells)


def is_tic_tac_toe_position(value: Value) -> bool:
    """Whether a game can reach the board: X starts, and nobody moves after a win."""
    cells = _marks(value)
    if len(cells) != 9:
        return True
    lines = [cells[0:3], cells[3:6], cells[6:9], cells[0::3], cells[1::3], cells[2::3]]
    lines += [cells[0::4], cells[2:7:2]]
    lead = cells.count("X") - cells.count("O")
    if ["X"] * 3 in lines and lead != 1:
        return False
    return lead == 0 if ["O"] * 3 in lines else lead in (0, 1)


def _has_at_most_one_winner(value: Value) -> bool:
    """Whether the full rows, columns and diagonals of a square all have one player's mark."""
    rows = _rows(value)
    if not rows or len(rows) != len(rows[0]):
        return True
    falling = [row[position] for position, row in enumerate(rows)]
    rising = [row[-1 - position] for position, row in enumerate(rows)]
    lines = [*rows, *_columns(value), falling, rising]
    winners = [line[0] for line in lines if line.count(line[0]) == len(line)]
    winners = [mark for mark in winners if mark not in _BLANKS]
    return all(mark == winners[0] for mark in winners)


PROMISES: list[Callable[[Value], bool]] = [
    _is_symmetric,
    _has_a_wall_around_it,
    _has_at_most_one_winner,
    partial(_holds_of_each, _columns, is_sorted),
    partial(_holds_of_each, _columns, _has_blanks_first),
    partial(_holds_of_each, _columns, _has_blanks_last),
    partial(_holds_of_each, _rows, _repeats_only_blanks),
    partial(_holds_of_each, _columns, _repeats_only_blanks),
    partial(_holds_of_each, _boxes, _repeats_only_blanks),
]
