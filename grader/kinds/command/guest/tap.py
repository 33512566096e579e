"""Reads the Test Anything Protocol from a command's output, in the sandbox."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from grader.kinds.command.guest.messages import MAX_TESTS, ReportedTest, State

_TEST_POINT = re.compile(r"((?:    )*)(not )?ok(?: +(\d+))?(?: +(?:- ?)?(.*))?")
_DIRECTIVE = re.compile(r"(?<!\\)# *(skip|todo|time=)", re.I)
# What a runner adds to every failure, which says nothing of this one.
_ROUTINE = re.compile(r"(duration_ms|type|location|failureType|code|name|operator): .*|# Subtest.*")
_SUMMARY = re.compile(r"# (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) +[\d.]+")
_MAX_LINE = 2000
_MAX_DEPTH = 20


@dataclass
class _Point:
    name: str
    state: State
    depth: int
    lines: list[str] = field(default_factory=list)


def read_tap(text: str) -> list[ReportedTest]:
    """The tests that have no subtests. A subtest is named `parent > child`."""
    points: list[_Point] = []
    latest = _Point("", State.PASSED, 0)
    block_end = ""  # the line that ends the YAML block that we are in
    for line in text.split("\n"):
        line = line[:_MAX_LINE].rstrip()
        if block_end and line[: len(block_end) - 3].strip():
            block_end = ""  # it was never closed
        if line.startswith("Bail out!") or len(points) > MAX_TESTS:
            break
        if block_end:
            if line == block_end:
                block_end = ""
            else:
                latest.lines.append(line.strip())
        elif line.startswith("  ") and line.strip() == "---":
            block_end = line.replace("---", "...")
        elif (match := _TEST_POINT.fullmatch(line)) and len(match[1]) <= 4 * _MAX_DEPTH:
            latest = _point(match)
            _add(points, latest)
        elif line.lstrip().startswith("#") and not _SUMMARY.fullmatch(line):
            latest.lines.append(line.strip())
    return [ReportedTest(point.name, point.state, _message(point.lines)) for point in points]


def _point(match: re.Match[str]) -> _Point:
    indent, negation, number, description = match.groups("")
    state = State.FAILED if negation else State.PASSED
    if directive := _DIRECTIVE.search(description):
        description = description[: directive.start()]
        if directive[1].lower() != "time=":
            state = State.SKIPPED
    name = description.replace("\\#", "#").strip() or f"test {number}".strip()
    return _Point(name, state, len(indent) // 4)


def _add(points: list[_Point], point: _Point) -> None:
    """Subtests come before their parent, which stands only if it has none."""
    children = []
    for earlier in reversed(points):
        if earlier.depth <= point.depth:
            break
        children.append(earlier)
    fails_by_itself = point.state is State.FAILED and all(
        child.state is not State.FAILED for child in children
    )
    for child in children:
        child.name, child.depth = f"{point.name} > {child.name}", point.depth
        if fails_by_itself and child.state is State.PASSED:
            child.state, child.lines = State.FAILED, point.lines
    if not children:
        points.append(point)


def _message(lines: list[str]) -> str:
    kept = []
    for line in lines:
        if line.startswith("stack:"):
            break
        if line and line != "error: |-" and not _ROUTINE.fullmatch(line):
            kept.append(line.removeprefix("# "))
    return "\n".join(kept)
