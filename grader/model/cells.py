"""A notebook as the grader holds it: one text, with a heading above each code cell.

Intake makes this text, and everything after it treats it as the student's source: the sandbox, the
rules, the similarity check and the reports. So a line is a line of this text until it is shown.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

SUFFIX = ".ipynb"
MODULE = "__main__"  # the `__name__` of a notebook, as in Jupyter
HEADING = re.compile(r"# %% \[cell (\d{1,6})\]((?: [\w=.-]{1,200}){0,20})")

# The tags that may follow a heading. They come from the cell's metadata.
ID = "id="  # followed by nbgrader's id of the cell
LOCKED = "locked"  # nbgrader replaces a student's copy of this cell with the author's
TEST = "test"  # an nbgrader test cell, which is locked too
CHECKS = "checks="  # followed by the name of an otter question, which is tested after this cell
SKIPPED = "skipped"  # the notebook asks that this cell is not run


class Cell(NamedTuple):
    number: int  # among all the notebook's cells, from 1, as Jupyter's status bar counts them
    heading_line: int  # the cell's own lines follow it
    source: str
    tags: tuple[str, ...] = ()

    def values(self, prefix: str) -> list[str]:
        """What follows the prefix, in each tag that starts with it."""
        return [tag.removeprefix(prefix) for tag in self.tags if tag.startswith(prefix)]


class Step(NamedTuple):
    """One piece of code in a run of notebooks: a student's cell, or one of the author's."""

    file: str
    source: str
    cell: int = 0  # the number of the student's cell, or 0 for the author's
    lines_before: int = 0  # in the student's text
    place: str = ""  # the name of the test that stands just before this step


class Plan(NamedTuple):
    """How a submission's notebooks are run. It is given to the sandbox as the file `PLAN_FILE`."""

    steps: list[Step]
    before_each_cell: str = ""  # code, such as the setting of a seed
    reopens_figures: bool = False  # whether tests find the notebook's figures in pyplot

    def position_of(self, file: str, place: str) -> int:
        """How many steps run before the test named `place`, in the notebook `file`.

        A test that has no place in the notebook runs after the notebook's last step.
        """
        position = len(self.steps)
        for index, step in enumerate(self.steps):
            if step.file == file and place and step.place == place:
                return index
            if step.file == file:
                position = index + 1
        return position

    @property
    def first_place(self) -> int:
        """How many steps run before the first test that has a place. With none, all of them do."""
        for index, step in enumerate(self.steps):
            if step.place:
                return index
        return len(self.steps)

    def to_json(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_json(cls, text: str) -> Plan:
        steps, *rest = json.loads(text)
        return cls([Step(*step) for step in steps], *rest)


PLAN_FILE = ".notebook-plan.json"


def heading(number: int, tags: Sequence[str] = ()) -> str:
    """The line that stands above a cell, such as "# %% [cell 3] locked"."""
    return " ".join([f"# %% [cell {number}]", *tags])


def has_cells(text: str) -> bool:
    """Whether the text is a notebook's, and not a plain source file's."""
    return HEADING.fullmatch(text[:5000].partition("\n")[0]) is not None


def cells_of(text: str) -> list[Cell]:
    """The code cells. A script that was handed in for a notebook is one cell."""
    if not has_cells(text):
        return [Cell(1, 0, text)]
    lines = text.split("\n")
    headings = {}
    for index, line in enumerate(lines):
        if found := HEADING.fullmatch(line):
            headings[index] = found
    ends = [*headings, len(lines)][1:]
    cells = []
    for (start, found), end in zip(headings.items(), ends, strict=True):
        source = "\n".join(lines[start + 1 : end])
        cells.append(Cell(int(found[1]), start + 1, source, tuple(found[2].split())))
    return cells


def line_name(text: str, line: int) -> str:
    """How a message names a line of any source: "line 14", or "cell 3, line 2"."""
    if has_cells(text):
        for cell in reversed(cells_of(text)):
            if cell.heading_line <= line:
                return f"cell {cell.number}, line {max(line - cell.heading_line, 1)}"
    return f"line {line}"


def place_name(files: Mapping[str, str], file: str, line: int) -> str:
    """Such as "search.py, line 14"."""
    return f"{file}, {line_name(files.get(file, ''), line)}"


@lru_cache(maxsize=16)
def _line_numbers(text: str) -> tuple[str, ...]:
    is_notebook = has_cells(text)
    numbers = []
    count = 0
    for line in text.split("\n"):
        if is_notebook and HEADING.fullmatch(line):
            count = 0
            numbers.append("")
        else:
            count += 1
            numbers.append(str(count))
    return tuple(numbers)


def line_number(text: str, line: int) -> str:
    """The number that a listing shows beside a line of the text.

    A notebook's numbers start again in each cell, and a cell's heading has none.
    """
    numbers = _line_numbers(text)
    return numbers[line - 1] if 1 <= line <= len(numbers) else str(line)
