"""Compares the rows that two SQL files give, as `guest/sql_rows.py` prints them."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from grader.kinds.program.host.display import quoted


class _Rows(NamedTuple):
    order: str  # what the heading says of it; empty if there is no ORDER BY
    rows: list[str]


def difference(expected: str, actual: str) -> str:
    """What is wrong with the student's rows, or nothing. Order counts where `expected` has one."""
    wanted, found = _sections(expected), _sections(actual)
    counts = [sum(name.startswith("result") for name in each) for each in (wanted, found)]
    if counts[0] != counts[1]:
        return f"It has {_counted(counts[1], 'SELECT')}, where the answer has {counts[0]}."
    for name, answer in wanted.items():
        title = name.removeprefix("new ").capitalize()
        if name.startswith("dropped") and name not in found:
            return f"It does not drop the {name.removeprefix('dropped ')}."
        if name not in found:
            verb = "make" if name.startswith("new") else "change"
            return f"It does not {verb} the {name.removeprefix('new ')}."
        if fault := _fault(answer, found[name].rows):
            return f"{'Its result' if name == 'result 1' and counts[0] == 1 else title} {fault}"
    for name in found:
        if name not in wanted and not name.startswith("new"):  # which may be a step on the way
            return f"It changes the {name.removeprefix('dropped ')}, and should not."
    return ""


def _sections(text: str) -> dict[str, _Rows]:
    sections: dict[str, _Rows] = {}
    rows: list[str] = []
    for line in text.removesuffix("\n").split("\n"):
        if line.startswith("-- "):
            name, is_ordered, ties = line[3:].partition(", in order")
            rows = []
            sections[name] = _Rows(is_ordered + ties, rows)
        else:
            rows.append(line)
    return sections


def _fault(answer: _Rows, rows: list[str]) -> str:
    missing, extra = Counter(answer.rows) - Counter(rows), Counter(rows) - Counter(answer.rows)
    if missing and extra and (width := _width(rows[0])) != _width(answer.rows[0]):
        return f"has {_counted(width, 'column')}, where the answer has {_width(answer.rows[0])}."
    faults = []
    if missing:
        faults.append(f"lacks {_counted(missing.total(), 'row')}, such as {_first(missing)}")
    if extra:
        faults.append(f"has {_counted(extra.total(), 'row')} too many, such as {_first(extra)}")
    if faults:
        return ", and ".join(faults) + "."
    if answer.order and _with_ties_sorted(rows, answer) != _with_ties_sorted(answer.rows, answer):
        return "has the right rows, but in the wrong order."
    return ""


def _with_ties_sorted(rows: list[str], answer: _Rows) -> list[str]:
    rows = list(rows)
    for first, last in re.findall(r"(\d+)-(\d+)", answer.order):
        tied = slice(int(first) - 1, int(last))
        rows[tied] = sorted(rows[tied])
    return rows


def _width(row: str) -> int:
    return re.sub(r"\\.", "", row).count("|") + 1


def _first(rows: Counter[str]) -> str:
    return quoted(next(iter(rows)))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
