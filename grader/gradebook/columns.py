"""columns.toml, in which an instructor says what the headings of their tables mean.

`sheet.py` looks for it beside each roster, gradebook, groups or adjustments file, on the host.
"""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from grader.intake.attempt import words
from grader.tables import Table, load_toml

FILE_NAME = "columns.toml"


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


Headings = Annotated[tuple[str, ...], BeforeValidator(_one_or_more), Field(max_length=50)]


class ColumnsFile(Table):
    """Each key is a kind of column. Its value is the heading that it has, or a list of them."""

    format_version: Literal[1] = 1
    sheet: Headings = ()
    """The sheet to read, in a workbook that has several."""
    items: dict[str, str] = Field(default_factory=dict)
    """The heading of each grade item, and what the LMS would call it in English."""
    username: Headings = ()
    email: Headings = ()
    student_id: Headings = ()
    first_name: Headings = ()
    last_name: Headings = ()
    full_name: Headings = ()
    github_username: Headings = ()
    brightspace_id: Headings = ()
    canvas_id: Headings = ()
    group: Headings = ()
    members: Headings = ()
    student: Headings = ()
    submission: Headings = ()
    action: Headings = ()
    value: Headings = ()
    comment: Headings = ()
    identifier: Headings = ()
    status: Headings = ()
    grade: Headings = ()
    maximum_grade: Headings = ()
    last_modified_submission: Headings = ()
    last_modified_grade: Headings = ()
    due_date: Headings = ()
    cut_off_date: Headings = ()
    points_possible: Headings = ()
    """The first cell of the row in which Canvas gives each item's points."""
    draft: Headings = ()
    """How the status of a draft begins, in a Moodle worksheet."""

    def by_meaning(self) -> dict[str, list[str]]:
        """For each English heading, those that stand for it. All are as `heading` gives them."""
        named: dict[str, list[str]] = defaultdict(list)
        for key, theirs in self:
            if isinstance(theirs, tuple):
                named[heading(key)] += filter(None, map(heading, theirs))
        return {ours: theirs for ours, theirs in named.items() if theirs}


def heading(cell: str) -> str:
    """What is left of a heading without its case, accents, spaces and punctuation."""
    return "".join(words(cell[:200]))


def columns_beside(table: Path) -> ColumnsFile:
    path = table.with_name(FILE_NAME)
    return load_toml(path, ColumnsFile) if path.is_file() else ColumnsFile()


def how_to_name(table: Path, *keys: str) -> str:
    lines = " and ".join(f'{key} = "YOUR HEADING"' for key in keys)
    return (
        f"If its headings are in another language, name them in {table.with_name(FILE_NAME)}, "
        f"with lines such as {lines}."
    )
