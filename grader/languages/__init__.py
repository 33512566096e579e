"""The languages that students write in: one module for each, and the table of them all.

A file's name tells its language. This is used outside the sandbox, also by `check.py`.
"""

import re

from grader.languages.c import C
from grader.languages.cpp import CPP
from grader.languages.java import JAVA
from grader.languages.javascript import JAVASCRIPT
from grader.languages.language import Language, SystemPackages
from grader.languages.other import OtherLanguage
from grader.languages.python import NOTEBOOK, PYTHON
from grader.languages.r import R
from grader.languages.rust import RUST
from grader.languages.sql import SQL

__all__ = ["CPP", "JAVA", "NOTEBOOK", "PYTHON", "SQL", "C", "Language"]

PROGRAM_LANGUAGES = (PYTHON, C, CPP, JAVA, JAVASCRIPT, RUST, R, SQL)  # whose commands are known
LANGUAGES = (*PROGRAM_LANGUAGES, NOTEBOOK)
PROGRAM_SUFFIXES = tuple(suffix for each in PROGRAM_LANGUAGES for suffix in each.suffixes)
HEADER_SUFFIXES = tuple(suffix for each in PROGRAM_LANGUAGES for suffix in each.headers)


class Make(Language):
    name, lexer = "Make", "make"


MAKE = Make()

_NUMBER = r"(?: ?\(\d+\)|-\d+)?"  # which a browser or an LMS adds to a repeated name
_SUFFIXES = "|".join(suffix[1:] for each in LANGUAGES for suffix in each.suffixes + each.headers)
SOURCE_SUFFIX = re.compile(rf"(\.(?:{_SUFFIXES})){_NUMBER}(?:\.txt)?$", re.I)
MAKEFILE = re.compile(rf"(?:GNU)?makefile{_NUMBER}(?:\.txt)?", re.I)
_ANY_SUFFIX = re.compile(rf"(\.[^./]+?){_NUMBER}(?:\.txt)?$", re.I)


def suffix_of(name: str) -> str:
    """A file's suffix, such as ".c" for `main.C (1).txt`. Empty if it has none."""
    match = SOURCE_SUFFIX.search(name) or _ANY_SUFFIX.search(name)
    return match[1].lower() if match else ""


def has_plain_suffix(name: str) -> bool:
    """Whether the name ends as a compiler expects, with nothing that a browser has added."""
    suffix = suffix_of(name)
    return name.endswith((suffix, ".R"))


def goes_with(path: str, main_file: str) -> bool:
    """Whether a file is source that a program in the language of `main_file` could use."""
    language = main_language(main_file)
    if language in (C, CPP) and language_of(path) is MAKE:
        return True
    return suffix_of(path) in language.suffixes + language.headers


def main_language(main_file: str) -> Language:
    """The language of an assignment's `file`, whatever its suffix. With none, it is Python."""
    suffix = suffix_of(main_file)
    return language_of(main_file) or (OtherLanguage(suffix) if suffix else PYTHON)


def language_of(path: str) -> Language | None:
    """None for a file that is in none of the languages here."""
    suffix = suffix_of(path)
    for language in LANGUAGES:
        if suffix in language.suffixes + language.headers:
            return language
    return MAKE if MAKEFILE.fullmatch(path.rpartition("/")[2]) else None


def language_with(tool: str) -> Language | None:
    """The language that a compiler or an interpreter belongs to."""
    for language in LANGUAGES:
        if tool in language.tools:
            return language
    return None


def packages_with(tool: str) -> SystemPackages:
    """What to install in order to have a compiler or another tool."""
    language = language_with(tool)
    return language.tools[tool] if language else SystemPackages(debian=tool, conda=tool)
