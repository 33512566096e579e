"""What the importers of JUnit, GoogleTest and Catch2 share: finding the tests and their layout."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from grader.errors import InputError
from grader.importers.command_files import CommandFiles, files_under, sort_files
from grader.importers.command_suite import CommandSuite
from grader.importers.conversion import AuthorFiles
from grader.importers.program_files import source_text

_RUNNERS = Path(__file__).parent / "unit_runners"
# Folders that hold a build's products, or a copy of the library with its own tests.
_NOT_THE_COURSES = re.compile(
    r"(^|/)(build|target|out|bin|cmake-build[\w-]*|_deps|third.?party|googletest[\w.-]*|[Cc]atch2)/"
)


def holds(path: Path, suffixes: tuple[str, ...], *patterns: re.Pattern[str]) -> bool:
    """Whether the path is or has a source file that matches all the patterns."""
    try:
        files = files_under(path)
    except InputError:
        return False
    for name, file in files.items():
        if name.endswith(suffixes) and is_the_courses(name):
            text = source_text(file)
            if all(pattern.search(text) for pattern in patterns):
                return True
    return False


def is_the_courses(name: str) -> bool:
    return not _NOT_THE_COURSES.search(name)


def laid_out(given: AuthorFiles, more_files: Mapping[str, bytes] | None = None) -> CommandFiles:
    """The files by their paths in the working folder, as `new` will write them."""
    courses = [file.parent.resolve() for file in given.tests.glob("**/course.toml")]
    suite = CommandSuite(given, {}, more_files or {})
    return sort_files(suite, courses[0] if courses else Path(given.tests.resolve().anchor))


def sources_in(files: CommandFiles, suffixes: tuple[str, ...]) -> dict[str, str]:
    """The texts of the staff's and the provided files that have one of the suffixes."""
    texts = {name: content.decode(errors="replace") for name, content in files.staff.items()}
    texts |= files.provided
    return {n: text for n, text in texts.items() if n.endswith(suffixes) and is_the_courses(n)}


def runner_files(*names: str) -> dict[str, bytes]:
    return {name: (_RUNNERS / name).read_bytes() for name in names}


def with_public(given: AuthorFiles, names: Sequence[str]) -> AuthorFiles:
    """If any test is public, students need these files of the staff's too."""
    return replace(given, public=[*given.public, *names]) if given.public else given


def folder_of(name: str) -> str:
    return str(PurePosixPath(name).parent)
