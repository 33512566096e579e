"""init and new: start a course, and add an assignment to it."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli import options


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The course's folder.")],
) -> None:
    """Start a course, with one small working assignment and a CI workflow.

    \b
    Example:
      grader init my-course
    """
    from grader.course.scaffold import EXAMPLE, init_course

    init_course(folder)
    print(f"Started a course in {folder}, with the assignment {EXAMPLE}.")
    print("In that folder, try `grader demo`, then add your own with `grader new`.")


COMMANDS = (init,)
