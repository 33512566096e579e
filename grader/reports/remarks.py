"""Finds the place of each of the markers' comments in a student's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.gradebook.decisions.log import RecordedDecision
from grader.model.text import printable


@dataclass(frozen=True)
class PlacedRemarks:
    on_lines: dict[str, dict[int, list[RecordedDecision]]]  # by file and line
    elsewhere: list[RecordedDecision]


def source_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").split("\n")


def quote_of(line: str) -> str:
    return printable(line.strip(), 200)


def place(
    remarks: Sequence[RecordedDecision], texts: Mapping[str, Mapping[int, str]]
) -> PlacedRemarks:
    """Put each comment on the nearest line that reads as the one it was written on did."""
    placed = PlacedRemarks({}, [])
    for remark in remarks:
        decision = remark.decision
        lines = texts.get(decision.file, {}) if decision.line else {}
        same = [n for n, line in lines.items() if quote_of(line) == decision.quote]
        if same:
            nearest = min(same, key=lambda number: abs(number - decision.line))
            placed.on_lines.setdefault(decision.file, {}).setdefault(nearest, []).append(remark)
        else:
            placed.elsewhere.append(remark)
    return placed
