"""Reads a spreadsheet of adjustments, in which each row is a decision."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field, ValidationError

from grader.errors import InputError
from grader.gradebook.attempts import hash_of
from grader.gradebook.columns import how_to_name
from grader.gradebook.decisions.log import UNTIED, Decision, typed_value
from grader.gradebook.sheet import Sheet, heading, number, read_sheet
from grader.marking.handed_in.contents import MAX_KEPT
from grader.model.reason import ReasonCode
from grader.model.suite import digest
from grader.model.text import printable
from grader.tables import Table

COLUMNS = ("student", "submission", "action", "value", "comment")
_ESCAPED_FORMULA = re.compile(r"^'(?=[-=+@])")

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


@dataclass(frozen=True)
class Adjustment:
    decision: Decision
    path: Path
    line: int
    attachment: bytes | None = field(default=None, repr=False)

    @property
    def id(self) -> str:
        """A hash of what the row says, whatever its line and however its value is spelt."""
        decision = self.decision
        meaning = str(typed_value(decision.action, decision.value))
        fields = decision.model_dump(exclude={"value"}, exclude_defaults=True)
        return digest(fields, meaning)[:16]


def read_adjustments(path: Path, known_files: dict[str, str] | None = None) -> list[Adjustment]:
    """The rows of an adjustments file. Raises InputError, listing the faulty rows.

    `known_files` has the hash of each repaired file that the record holds, by its path as a row
    gives it. It stands in for a file that is gone.
    """
    sheet = read_sheet(path, COLUMNS, ", ".join(COLUMNS))
    columns = _find_columns(path, sheet)
    found, faults = [], []
    for line, row in sheet.rows.items():
        cells = {key: row[n].strip() for key, n in columns.items() if n is not None}
        cells["action"] = cells["action"].lower()
        try:
            given = AdjustmentRow.model_validate({k: v for k, v in cells.items() if v})
            decision, attachment = _as_decision(given), None
            if decision.action == "repair":
                decision, attachment = _with_file(decision, path.parent, known_files or {})
            found.append(Adjustment(decision, path, line, attachment))
        except ValidationError as error:
            faults.append(f"{path}, line {line}: {_describe(error, cells['action'])}.")
        except ValueError as error:
            faults.append(f"{path}, line {line}: {error}.")
    if faults:
        raise InputError("\n".join(faults[:20]))
    return found


def as_row(decision: Decision) -> list[str]:
    """The cells, under COLUMNS, that are read as this decision."""
    value = decision.file or decision.value
    if decision.action == "mark":
        value = f"{decision.part}={decision.points:g}"
    elif decision.points is not None:
        value = f"{decision.points:.12g}"
    return [decision.student, decision.submission, decision.action, value, decision.text]


def _find_columns(path: Path, sheet: Sheet) -> dict[str, int | None]:
    columns = {key: sheet.column(heading(key)) for key in AdjustmentRow.model_fields}
    unknown = [cell for n, cell in enumerate(sheet.header) if n not in columns.values()]
    for key in COLUMNS:
        if columns[key] is not None:
            continue
        # A column that no row needs may be left out, but a misspelt one must not be ignored.
        if close := get_close_matches(key, [heading(cell) for cell in unknown], 1, 0.75):
            advice = f"Is {close[0]} meant to be it? {how_to_name(path, key)}"
            raise InputError(f"{path} has no column headed {key}. {advice}")
        if key == "action":
            raise InputError(f"{path} has no column headed action. {how_to_name(path, key)}")
    return columns


def _describe(error: ValidationError, action: str) -> str:
    fault = error.errors()[0]
    if fault["loc"] == ("action",):
        return f"the action must be one of {', '.join(get_args(Action))}, not {action[:40]!r}"
    if fault["loc"] == ("format_version",):
        return "format_version is not one that this grader knows. Upgrade the grader"
    return f"{fault['loc'][0]}: {fault['msg']}"


def _as_decision(row: AdjustmentRow) -> Decision:
    action, value = row.action, row.value
    if action == "void" and row.student:
        raise ValueError("void is for everyone, so leave the student column empty")
    if action != "void" and not row.student:
        raise ValueError("no student")
    if not value and action != "accept":
        raise ValueError(f"{action} needs a value")
    part, given = "", None
    if action == "accept" and value and value.lower() not in [code.value for code in ReasonCode]:
        raise ValueError("accept takes no value but a reason's code. To set the mark, use score")
    if action == "mark":
        part, equals, typed = value.partition("=")
        if not equals or number(typed.strip()) < 0:
            raise ValueError("a mark is a manual part and its points, 0 or more, such as style=15")
        value, given = "", number(typed.strip())
    elif action in ("add", "score"):
        value, given = "", number(value)
        if given < 0 and action == "score":
            raise ValueError("the score cannot be negative")
    elif action in ("file", "repair"):
        value = value.replace("\\", "/")
    typed_value(action, value)  # raises ValueError if the value does not suit the action
    return Decision(
        action=action,
        student=row.student.lstrip("'"),
        submission="" if action in UNTIED else row.submission.strip("[]").lower(),
        part=part.strip(),
        points=given,
        is_bonus=action == "add",
        value=value.lower() if action == "accept" else value,
        text=_ESCAPED_FORMULA.sub("", " ".join(row.comment.split())),
    )


def _with_file(
    repair: Decision, folder: Path, known_files: dict[str, str]
) -> tuple[Decision, bytes | None]:
    """The repair with its file's name and hash, and the file's bytes unless the record has them."""
    path, content = folder / repair.value, None
    if path.is_file():
        if path.stat().st_size > MAX_KEPT:
            raise ValueError(f"{path} is larger than {MAX_KEPT >> 20} MB")
        content = path.read_bytes()
        attachment = hash_of(content)
    elif repair.value in known_files:
        attachment = known_files[repair.value]
    else:
        raise ValueError(f"there is no file at {path}")
    name = printable(path.name, 255)
    changes = {"file": repair.value, "value": name, "attachment": attachment}
    return repair.model_copy(update=changes), content
