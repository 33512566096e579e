"""Reads the TOML files that people write into pydantic models, and words what is wrong in them.

The course files, the late policy and each kind's settings are built on this. It runs on the host.
"""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import tomllib
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from grader.errors import InputError
from grader.files import read_text

MAX_TOML = 1 << 20
Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=80)]
Points = Annotated[float, Field(ge=0, le=100_000, allow_inf_nan=False)]
# What each pattern above asks for, by the key that has it.
_SPELLINGS = {
    "file": "a module's file name, such as solution.py",
    "python": 'a version from "3.10" on, in quotation marks',
    "packages": "a pip requirement, such as numpy or numpy==2.1",
    "tests": "a file in the assignment's tests folder, such as test_stack.py",
}
Model = TypeVar("Model", bound=BaseModel)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def load_toml(
    path: Path, model: type[Model], defaults: Mapping[str, object] | None = None
) -> Model:
    """Read a TOML file. Each fault is reported with the file and the key."""
    if path.is_file() and path.stat().st_size > MAX_TOML:
        raise InputError(f"{path} is larger than {MAX_TOML >> 20} MB.")
    try:
        return model.model_validate({**(defaults or {}), **tomllib.loads(read_text(path))})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    except ValidationError as error:
        # A list whose only item is faulty is not also too short.
        faults = [f for f in error.errors() if f["type"] != "too_short" or not f["input"]]
        lines = [f"{path}: {describe(fault, model)}" for fault in faults]
        raise InputError("\n".join(lines)) from error


def describe(fault: ErrorDetails, model: type[BaseModel]) -> str:
    """One fault as a sentence that starts with its key, such as `parts[2].points`."""
    key = kind = ""
    for step in fault["loc"]:
        if isinstance(step, int):
            key += f"[{step + 1}]"
        elif step.startswith("kind "):  # which of several models a table was read as
            kind = step
        else:
            key += f".{step}" if key else step
    if fault["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        tables = [schema, *schema.get("$defs", {}).values()]
        known = {name for table in tables for name in table.get("properties", ())}
        if kind and any(
            "kind" in t["properties"] and fault["loc"][-1] in t["properties"] for t in tables
        ):
            return f"{key} is not for a part of the {kind}."
        close = difflib.get_close_matches(str(fault["loc"][-1]), known - {fault["loc"][-1]}, 1)
        return f"{key} is not a known key here." + (f" Did you mean {close[0]}?" if close else "")
    if fault["type"] == "missing":
        return f"{key} is missing."
    if fault["type"] == "string_pattern_mismatch":
        last = next(step for step in reversed(fault["loc"]) if isinstance(step, str))
        return f"{key} must be {_SPELLINGS.get(last, 'a name of letters, digits and _')}."
    if fault["type"] in ("tuple_type", "model_type"):
        return f"{key} must be a {'list' if fault['type'] == 'tuple_type' else 'table'}."
    if key == "format_version":
        versions = fault.get("ctx", {}).get("expected", "1 or 2")
        return f"format_version must be the number {versions}. For a later one, upgrade the grader."
    return f"{key}{': ' * bool(key)}{fault['msg'].removeprefix('Value error, ')}."
