"""Reads files in the OK format, `test = {...}`, which okpy and otter-grader share.

The importers of those two call this on the author's machine. A file is parsed, and never run.
"""

import ast
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from grader.errors import InputError
from grader.importers import author_sources
from grader.importers.written_tests import WrittenTest
from grader.model.cells import SUFFIX


class KnownFields(BaseModel):
    """A table of another tool's. A field that is not listed could bear on a mark, so is refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


Fields = TypeVar("Fields", bound=KnownFields)


def read_fields(model: type[Fields], table: object, place: str) -> Fields:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "its table"
        cause = fault["msg"]
        if fault["type"] == "extra_forbidden":
            cause = "the grader does not know this field, so marks could differ. Remove it"
        raise InputError(f"{place}, {field}: {cause}.") from error


def python_files(path: Path) -> list[Path]:
    """The file itself, or those in the folder."""
    if path.is_dir():
        return sorted(path.glob("*.py"))
    return [path] if path.suffix == ".py" else []


def table_in(file: Path) -> object | None:
    """The value of `test`, or None if the file is not in the OK format."""
    if (node := author_sources.ok_table_in(file)) is None:
        return None
    try:
        table: object = ast.literal_eval(node)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{file}, line {node.lineno}: `test` must hold only plain values."
        ) from error
    return table


def module_under_test(file: str) -> str:
    """The expression by which a written test names the student's file."""
    return "notebook.module" if file.endswith(SUFFIX) else "submission"


def marked_together(name: str, cases: Sequence[WrittenTest], points: float) -> list[WrittenTest]:
    """Tests for cases that earn their points only if all pass. Public ones still run as public."""
    tests: list[WrittenTest] = []
    for is_public in (True, False):
        if members := [case for case in cases if case.is_public == is_public]:
            body = "\n".join(case.body for case in members)
            code = "\n".join(case.code for case in members)
            tests.append(replace(members[0], name=name, body=body, code=code, points=points))
    if len(tests) == 2:
        public = replace(tests[0], name=f"{name}_public", points=0)
        return [public, replace(tests[1], needs=[public.name])]
    return tests
