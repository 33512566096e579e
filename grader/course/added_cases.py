"""The hidden cases that `grader audit` has added to parts whose cases are inputs.

They are in assignments/ID/added_cases.json. Building puts them after each part's own.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Literal

from pydantic import Field, JsonValue, ValidationError

from grader.authoring import Case
from grader.course.folder import Assignment
from grader.errors import InputError
from grader.files import read_text
from grader.model.suite import ADDED, Group, Suite
from grader.tables import Table

KINDS = ("cases", "program")


class AddedCase(Table):
    part: str
    name: str = Field(pattern=rf"^{ADDED}[\w-]+$")
    input: JsonValue
    table: JsonValue = None
    code: str = ""


class AddedCasesFile(Table):
    format_version: Literal[1] = 1
    cases: tuple[AddedCase, ...] = Field(default=(), max_length=1000)


def path_of(assignment: Assignment) -> Path:
    return assignment.folder / "added_cases.json"


def read_added(assignment: Assignment) -> AddedCasesFile:
    path = path_of(assignment)
    try:
        return AddedCasesFile.model_validate_json(read_text(path) if path.exists() else "{}")
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error


def typical_weight(weights: Iterable[float]) -> float:
    """The median of those that count for anything."""
    return median([weight for weight in weights if weight] or [1.0])


def with_added_cases(assignment: Assignment, suite: Suite) -> Suite:
    """Each is a group of its own, of the part's typical weight, and is no longer an example."""
    parts = {part.id: part for part in suite.parts if part.kind in KINDS}
    for added in read_added(assignment).cases:
        if added.part not in parts:
            raise InputError(f"{path_of(assignment)}: {added.part} is not a part made of inputs.")
        part, case = parts[added.part], Case(added.name, added.input, added.table, code=added.code)
        others = [e for e in part.examples if (e.input, e.table) != (case.input, case.table)]
        group = Group((case.name,), typical_weight(each.weight for each in part.groups))
        parts[part.id] = replace(
            part, hidden=(*part.hidden, case), groups=(*part.groups, group), examples=tuple(others)
        )
    return suite.with_parts(parts.values())
