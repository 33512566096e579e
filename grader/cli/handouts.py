"""handout and gradescope: the commands that pack an assignment to be run elsewhere."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from grader.cli import options
from grader.cli.options import SandboxName


def handout(
    id: options.Id,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder; DIR.zip goes beside it.")],
    course: options.CourseDir = None,
    sandbox: options.Sandbox = SandboxName.DOCKER,
) -> None:
    """Write what students get: the text, the template, the public cases and check.py.

    \b
    Example:
      grader handout lab1 --out handouts/lab1
    """
    from grader.course.folder import find_course
    from grader.sandbox.executor import SandboxType
    from grader.workflows import handout as workflow

    written = workflow.handout(find_course(course).assignment(id), out, SandboxType(sandbox))
    leaks = written.leaks
    if leaks.faults:
        print("No handout was written. In it:", *leaks.faults, sep="\n  ", file=sys.stderr)
        raise typer.Exit(options.Exit.CHECK_FAILED)
    for note in leaks.notes:
        print(f"Note: {note}")
    print(f"Folder: {out}\nZip: {written.archive}")


def gradescope(
    id: options.Id,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The zip. By default, ID-autograder.zip.")
    ] = None,
    course: options.CourseDir = None,
    sandbox: options.Sandbox = SandboxName.DOCKER,
) -> None:
    """Write a Gradescope autograder zip. It holds the hidden cases, so keep it from students.

    \b
    Example:
      grader gradescope lab1
    """
    from grader.course.folder import find_course
    from grader.model.text import points
    from grader.sandbox.executor import SandboxType
    from grader.workflows import gradescope as workflow

    written = workflow.gradescope(find_course(course).assignment(id), out, SandboxType(sandbox))
    total = points(written.points)
    print(
        f"Upload {written.path} under Configure Autograder, and set Autograder Points to {total}."
    )
    for warning in written.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


COMMANDS = (handout, gradescope)
