"""The small examples on which a failing submission is tried, and the one that it is shown.

A pool is a function of the assignment alone, so no submission can put anything into it.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from grader.authoring import Case
from grader.model.outcome import Outcome
from grader.model.suite import Part, Suite
from grader.model.verdict import CaseResult


@dataclass(frozen=True)
class Series:
    """Examples of one subject, such as a function, from small to large."""

    part: str  # the id of the marked part
    examples: Part  # unmarked; its public cases are the examples
    tested_by: tuple[str, ...] = ()  # the marked cases that use the subject; if none, they all do
    # Why the task may rule these inputs out, as a sentence. Students are never shown these.
    doubt: str = ""


class TraceRow(NamedTuple):
    """A line that ran, and what it did. Line 0 stands for lines that were folded away."""

    file: str
    line: int
    depth: int  # of calls
    note: str


Trace = tuple[TraceRow, ...]


class Wording(NamedTuple):
    """A failing example as text."""

    code: str  # to paste
    expected: str
    got: str
    tabulated: bool = False  # whether to set the two side by side; else the message says them


@dataclass(frozen=True)
class Counterexample:
    """An example that a submission fails."""

    part: str
    case: Case
    outcome: Outcome
    result: CaseResult
    wording: Wording
    trace: Trace = ()
    subject: str = ""  # the id of its series' examples


def pool_suite(suite: Suite, parts: Sequence[Part]) -> Suite:
    """The suite in which each of these parts is searched for its first failure."""
    return replace(suite, parts=tuple(parts), materials={}, is_pool=True)


def pool_to_json(pool: Sequence[Series]) -> str:
    parts = Suite("", "", "", tuple(series.examples for series in pool))
    return json.dumps([parts.to_json(), [[s.part, s.tested_by, s.doubt] for s in pool]])


def pool_from_json(text: str) -> list[Series]:
    parts, rows = json.loads(text)
    pool = []
    for examples, (part, tested_by, doubt) in zip(Suite.from_json(parts).parts, rows, strict=True):
        pool.append(Series(part, examples, tuple(tested_by), doubt))
    return pool
