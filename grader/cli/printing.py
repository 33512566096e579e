"""Prints lines that hold users' text, for the commands. None of it can steer the terminal."""

from collections.abc import Sequence

import typer

from grader.cli.status import waiting


def say(line: str) -> None:
    from grader.model.text import printable

    print(printable(line.replace("\n", " "), 500))


def say_list(heading: str, lines: Sequence[object]) -> None:
    """Nothing is printed for an empty list."""
    if lines:
        say(heading)
    for line in lines:
        say(f"  {line}")


@waiting()
def confirm(question: str, default: bool = False) -> bool:
    return typer.confirm(question, default)
