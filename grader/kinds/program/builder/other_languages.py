"""The further languages that a program part takes, and the file and commands of each."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from grader.languages import JAVA, PROGRAM_LANGUAGES, main_language
from grader.languages.language import Commands
from grader.tables import Table

_BY_NAME = {language.name.lower(): language for language in PROGRAM_LANGUAGES}


class OwnCommands(Table):
    """A language, with the commands that the author gives for it."""

    file: Annotated[str, Field(pattern=r"^\w[\w-]*\.\w+$", max_length=100)]
    build: Annotated[str, Field(max_length=2000)] = ""
    run: Annotated[str, Field(min_length=1, max_length=2000)]


LanguageChoice = Literal["python", "c", "c++", "java", "javascript", "rust", "r"] | OwnCommands


def commands_by_file(choices: Sequence[LanguageChoice], main_file: str) -> dict[str, Commands]:
    """The language of `main_file` is left out, since it has the part's own commands."""
    found = {}
    for choice in choices:
        if isinstance(choice, OwnCommands):
            found[choice.file] = Commands(choice.build, choice.run)
            continue
        language, stem = _BY_NAME[choice], PurePosixPath(main_file).stem
        if language is main_language(main_file):
            continue
        if language is JAVA:
            stem = "Main"
        file = stem + language.suffixes[0]
        build, run = language.commands(file, [file], stem)
        if language.standards and language is not JAVA:  # whose releases depend on the JDK
            build = re.sub(" ", f" {language.standards[0]} ", build, count=1)
        found[file] = Commands(build, run)
    found.pop(main_file, None)
    return found
