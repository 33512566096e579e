"""The languages that students write in: one module for each, and the table of them all.

A file's name tells its language. This is used outside the sandbox, also by `check.py`.
"""

import re

from grader.languages.c import C
from grader.languages.cpp import CPP
from grader.languages.java import JAVA
from grader.languages.language import Language, SystemPackages
from grader.languages.python import NOTEBOOK, PYTHON

__all__ = ["CPP", "JAVA", "NOTEBOOK", "PYTHON", "C", "Language"]

PROGRAM_LANGUAGES = (PYTHON, C, CPP, JAVA)  # in which a whole program can be graded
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


def suffix_of(name: str) -> str:
    """A source file's suffix, such as ".c" for `main.C (1).txt`. Empty for any other file."""
    match = SOURCE_SUFFIX.search(name)
    return match[1].lower() if match else ""


def goes_with(path: str, main_file: str) -> bool:
    """Whether a file is source that a program in the language of `main_file` could use."""
    language = language_of(main_file) or PYTHON
    if language in (C, CPP) and language_of(path) is MAKE:
        return True
    return suffix_of(path) in language.suffixes + language.headers


def language_of(path: str) -> Language | None:
    """None for a file that is not source code."""
    suffix = suffix_of(path)
    for language in LANGUAGES:
        if suffix in language.suffixes + language.headers:
            return language
    return MAKE if MAKEFILE.fullmatch(path.rpartition("/")[2]) else None


def packages_with(tool: str) -> SystemPackages:
    """What to install in order to have a compiler or another tool."""
    for language in LANGUAGES:
        if tool in language.tools:
            return language.tools[tool]
    return SystemPackages(debian=tool, conda=tool)
