"""Options that several commands share, and the exit codes."""

from enum import IntEnum, StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Exit(IntEnum):
    DONE = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    FAULT = 3


class SandboxName(StrEnum):
    DOCKER = "docker"
    LOCAL = "local"


Id = Annotated[str, typer.Argument(metavar="ID", help="The assignment.")]
AnyId = Annotated[
    str | None, typer.Argument(metavar="[ID]", help="The assignment; all if left out.")
]
CourseDir = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="The course. By default, the one that you are in."
    ),
]
Sandbox = Annotated[
    SandboxName,
    typer.Option("--sandbox", help="Where code runs. Use local only for code that you trust."),
]
AsGraded = Annotated[
    bool,
    typer.Option("--as-graded", help="Go on although the assignment has changed since grading."),
]
Junit = Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML.")]
Summary = Annotated[
    Path | None, typer.Option("--summary", metavar="FILE", help="Append a Markdown job summary.")
]
Sources = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[SOURCE]...",
        help="Downloads, folders, zips or files. By default, the work in --out.",
    ),
]
Groups = Annotated[
    Path | None,
    typer.Option("--groups", metavar="FILE", help="A table of the teams and their members."),
]
