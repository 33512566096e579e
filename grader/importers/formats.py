"""Lists the outside formats of tests, and finds which of them a path holds.

Each format is a module that offers what `Format` describes.
"""

from pathlib import Path
from typing import Protocol

from grader.errors import InputError
from grader.importers import (
    from_check50,
    from_classroom,
    from_cpp_tests,
    from_doctest,
    from_gradescope,
    from_io,
    from_junit,
    from_kattis,
    from_makefile,
    from_nbgrader,
    from_okpy,
    from_otter,
    from_pytest,
)
from grader.importers.command_suite import CommandSuite
from grader.importers.conversion import AuthorFiles, Conversion


class Format(Protocol):
    def recognises(self, path: Path) -> bool:
        """Whether the file or folder holds tests of this format. None of it is run."""

    def convert(self, given: AuthorFiles, work: Path) -> Conversion | CommandSuite:
        """Make pytest files of the tests, or give the command that runs them.

        `work` is an empty folder for whatever is written.
        """


# The first that recognises a path reads it, so the more particular come first.
FORMATS: tuple[Format, ...] = (
    from_check50,
    from_classroom,
    from_nbgrader,
    from_okpy,
    from_otter,
    from_gradescope,
    from_junit,
    from_cpp_tests,
    from_pytest,
    from_makefile,
    from_doctest,
)


def format_of(path: Path) -> Format | None:
    if not path.exists():
        raise InputError(f"{path}: No such file or directory.")
    for each in FORMATS:
        if each.recognises(path):
            return each
    return None


def known_format_of(path: Path) -> Format:
    """Raises `InputError` if the path holds no format of tests."""
    found = format_of(path)
    if found is None:
        raise InputError(
            f"{path} holds no tests in a format that --from knows. The table at the top of "
            "docs/author.md lists the formats, and says which file or folder to give for each."
        )
    return found


def holds_program_inputs(path: Path) -> bool:
    """Whether the path is a program's inputs. Inputs beside tests are those tests' data."""
    if from_kattis.recognises(path):
        return True
    return format_of(path) is None and from_io.recognises(path)
