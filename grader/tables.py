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
    """The base of every model that is read from a table. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def load_toml(
    path: Path, model: type[Model], defaults: Mapping[str, object] | None = None
) -> Model:
    """Read a TOML file into the model, with `defaults` for the keys that it leaves out.

    Raises InputError with one line for each fault, naming the file and the key.
    """
    if path.is_file() and path.stat().st_size > MAX_TOML:
        raise InputError(f"{path} is larger than {MAX_TOML >> 20} MB.")
    try:
        return model.model_validate({**(defaults or {}), **tomllib.loads(read_text(path))})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            # Pydantic also calls a list too short when its only item is faulty.
            is_side_effect = fault["type"] == "too_short" and fault["input"]
            if not is_side_effect:
                lines.append(f"{path}: {describe(fault, model)}")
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
        return _describe_unknown_key(key, str(fault["loc"][-1]), kind, model)
    if fault["type"] == "missing":
        return f"{key} is missing."
    if fault["type"] == "string_pattern_mismatch":
        last = next(step for step in reversed(fault["loc"]) if isinstance(step, str))
        return f"{key} must be {_SPELLINGS.get(last, 'a name of letters, digits and _')}."
    if fault["type"] == "tuple_type":
        return f"{key} must be a list."
    if fault["type"] == "model_type":
        return f"{key} must be a table."
    if key == "format_version":
        versions = fault.get("ctx", {}).get("expected", "1 or 2")
        return f"format_version must be the number {versions}. For a later one, upgrade the grader."
    message = fault["msg"].removeprefix("Value error, ")
    return f"{key}: {message}." if key else f"{message}."


def _describe_unknown_key(key: str, name: str, kind: str, model: type[BaseModel]) -> str:
    """Say that the key belongs to another kind of part, or suggest a known one that is close.

    `name` is the last step of `key`. `kind` is such as "kind cases", or empty outside a part.
    """
    schema = model.model_json_schema()
    known: set[str] = set()
    for table in (schema, *schema.get("$defs", {}).values()):
        keys = table.get("properties", {})
        if kind and "kind" in keys and name in keys:
            return f"{key} is not for a part of the {kind}."
        known.update(keys)
    if close := difflib.get_close_matches(name, known - {name}, 1):
        return f"{key} is not a known key here. Did you mean {close[0]}?"
    return f"{key} is not a known key here."
