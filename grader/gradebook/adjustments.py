"""Markers' adjustments: a CSV file with a row for each decision."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from pydantic import Field, ValidationError

from grader.errors import InputError
from grader.gradebook.columns import how_to_name
from grader.gradebook.sheet import heading, number, read_sheet
from grader.intake.times import read_time
from grader.languages import language_of
from grader.marking.handed_in.contents import SubmittedFile, contents
from grader.marking.handed_in.tree import on_disk
from grader.tables import Table

COLUMNS = ("student", "submission", "action", "value", "comment")

Action = Literal[
    "accept",
    "add",
    "score",
    "attempt",
    "file",
    "repair",
    "submitted",
    "extend",
    "id",
    "void",
    "mark",
]
# These are about the student or the class. The rest are about one submission.
UNTIED = ("extend", "id", "void")


class AdjustmentRow(Table):
    """A row of an adjustments file."""

    format_version: Literal["1"] = "1"
    """The column may be left out."""
    student: str = ""
    submission: str = ""
    """The code of the submission that the marker looked at."""
    action: Action
    value: str = Field("", max_length=500)
    comment: str = Field("", max_length=2000)
    """The student reads this."""


class PartPoints(NamedTuple):
    """The value of a `mark`: the points for a manual part."""

    part: str
    points: float


Value = str | float | datetime | timedelta | SubmittedFile | PartPoints


@dataclass(frozen=True)
class Adjustment:
    student: str
    submission: str
    action: Action
    value: Value
    comment: str
    path: Path = field(compare=False, repr=False)
    line: int = field(compare=False, repr=False)

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"

    @property
    def subject(self) -> str:
        """What it settles. A submission can have only one value for each, except for `add`."""
        if isinstance(self.value, PartPoints):
            return f"mark for {self.value.part}"
        return self.action

    def error(self, message: str) -> InputError:
        return InputError(f"{self.where}: {message}.")

    def saying(self, text: str) -> str:
        return f"{text}: {self.comment}" if self.comment else text


def read_adjustments(path: Path) -> list[Adjustment]:
    """Every faulty row is reported at once."""
    sheet = read_sheet(path, COLUMNS, ", ".join(COLUMNS))
    columns = {key: sheet.column(heading(key)) for key in AdjustmentRow.model_fields}
    unknown = [cell for n, cell in enumerate(sheet.header) if n not in columns.values()]
    for key in (key for key in COLUMNS if columns[key] is None):
        # A column that no row needs may be left out, but a misspelt one must not be ignored.
        if close := get_close_matches(key, [heading(cell) for cell in unknown], 1, 0.75):
            advice = f"Is {close[0]} meant to be it? {how_to_name(path, key)}"
            raise InputError(f"{path} has no column headed {key}. {advice}")
        if key == "action":
            raise InputError(f"{path} has no column headed action. {how_to_name(path, key)}")
    found, faults = [], []
    for line, row in sheet.rows.items():
        cells = {key: row[n].strip() for key, n in columns.items() if n is not None}
        cells["action"] = cells["action"].lower()
        try:
            given = AdjustmentRow.model_validate({k: v for k, v in cells.items() if v})
            student, code = given.student.lstrip("'"), given.submission.strip("[]").lower()
            value, comment = read_value(given, path.parent), " ".join(given.comment.split())
            found.append(Adjustment(student, code, given.action, value, comment, path, line))
        except ValidationError as error:
            faults.append(f"{path}, line {line}: {_describe(error, cells['action'])}.")
        except ValueError as error:
            faults.append(f"{path}, line {line}: {error}.")
    if faults:
        raise InputError("\n".join(faults[:20]))
    return found


def _describe(error: ValidationError, action: str) -> str:
    fault = error.errors()[0]
    if fault["loc"] == ("action",):
        return f"the action must be one of {', '.join(get_args(Action))}, not {action[:40]!r}"
    if fault["loc"] == ("format_version",):
        return "format_version is not one that this grader knows. Upgrade the grader"
    return f"{fault['loc'][0]}: {fault['msg']}"


def read_value(row: AdjustmentRow, folder: Path) -> Value:
    action, value = row.action, row.value
    if bool(row.student) == (action == "void"):
        raise ValueError("void is for everyone: name no student" if row.student else "no student")
    if bool(value) == (action == "accept"):
        raise ValueError("accept takes no value: use score" if value else f"{action} needs a value")
    if action == "mark":
        part, equals, given = value.partition("=")
        if not equals or number(given.strip()) < 0:
            raise ValueError("a mark is a manual part and its points, 0 or more, such as style=15")
        return PartPoints(part.strip(), number(given.strip()))
    if action in ("add", "score", "attempt"):
        if (points := number(value)) < 0 and action != "add":
            raise ValueError(f"the {action} cannot be negative")
        return points
    span = re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d+)?)\s?(d|days?|h|hours?)", value.lower())
    if action == "extend" and span:
        return timedelta(hours=number(span[1]) * (24 if span[2][0] == "d" else 1))
    if action in ("extend", "submitted"):
        try:
            return read_time(value)
        except ValueError as error:
            raise ValueError(f"{error}{', or like 2 days' * (action == 'extend')}") from error
    path = value.replace("\\", "/")
    return _repaired(folder / path) if action == "repair" else path if action == "file" else value


def _repaired(path: Path) -> SubmittedFile:
    if not path.is_file() or not language_of(path.name):
        raise ValueError(f"there is no source file at {path}")
    (file,) = contents([on_disk(path)])
    if file.text is None:
        raise ValueError(f"{path} cannot be used: {file.refused or file.unreadable or 'hidden'}")
    return file
