"""Finds each kind's builder. Reading and building a course call this, on the author's machine."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from grader.kinds.table import KINDS
from grader.parts.builder import Builder


def builder_of(kind: str) -> Builder[Any]:
    builder: Builder[Any] = import_module(f"{KINDS[kind]}.builder").BUILDER
    return builder


def kind_of(table: Mapping[str, object]) -> str:
    """The kind of one `[[parts]]` table: the one that it names, or else the one that it implies."""
    if "kind" in table:
        return str(table["kind"])
    return next(kind for kind in KINDS if builder_of(kind).recognises(table))
