"""The values that an assignment's generators, driver, judge and pictures exchange with the engine.

Every container imports this file, so it uses named tuples, which load faster than dataclasses.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple


class Case(NamedTuple):
    """One question to a submission. Only `input` enters the sandbox; all values are JSON."""

    name: str
    input: Any
    table: Any = None  # whatever the judge needs to know
    code: str = ""  # a few lines that reproduce the case, for the report
    expected: Any = None  # the reference's output, filled in by `grader build`


class WrongAnswer(Exception):
    """Raised by a judge or a driver: the case earns nothing.

    `sign` is what went wrong, put so that every way of writing one mistake gives the same sign.
    """

    def __init__(self, message: str, *, sign: object = None) -> None:
        super().__init__(message)
        self.sign = sign


class WrongMethod(WrongAnswer):
    """Raised by a judge: the answer is right, so the case loses only its method marks."""


Style = Literal["plain", "good", "bad", "faded"]


class Vertex(NamedTuple):
    """A box in a picture. `bad` marks what the student should check."""

    id: str
    label: str
    note: str = ""
    style: Style = "plain"
    at: tuple[int, int] | None = None  # column and row; leave out to have it laid out


class Edge(NamedTuple):
    """An arrow in a picture. A vertex's children are drawn in the order of its edges."""

    start: str
    end: str
    label: str = ""
    style: Style = "plain"


class Picture(NamedTuple):
    """A tree, graph or grid, with a caption that says how to read it."""

    caption: str
    vertices: Sequence[Vertex]
    edges: Sequence[Edge] = ()
