"""What an assignment asks students to hand in, and how those files are recognised."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from grader.languages import NOTEBOOK, PYTHON, goes_with, language_of, main_language
from grader.model.suite import Files

CHECKER_FOLDER = "_checker"
CASES_FILE = "test_public_cases.py"

_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.M)
_NOTEBOOK_DEFINITION = re.compile(r"^(?:def +|class +|(?=\w+ *= ))(\w+)", re.M)
_MAIN_FUNCTION = re.compile(r"\bmain\s*\(")
_COPY = r"( ?\(\d+\)|[-_ ]\d+|[-_ ]+copy( \d+)?){0,4}"


@dataclass(frozen=True)
class WantedFiles:
    """What the assignment asks students to hand in."""

    file: str
    template: Files
    provided: Files
    extra_files: bool = False
    tests: tuple[str, ...] = ()  # the paths of the assignment's pytest files
    documents: tuple[str, ...] = ()  # the names or patterns of the files that a marker reads
    other_files: tuple[str, ...] = ()  # those that need only be there
    alternatives: tuple[str, ...] = ()  # files in other languages, which may stand for `file`

    @cached_property
    def in_each_language(self) -> "list[WantedFiles]":
        """What is wanted in each language that students may choose. That of `file` is first."""
        choices = [replace(self, alternatives=())]
        for file in self.alternatives:
            choices.append(replace(self, file=file, template={}, alternatives=()))
        return choices

    def main_file_in(self, paths: Collection[str]) -> str:
        """`file`, or the one in another language that a submission has in its place."""
        return next((name for name in (self.file, *self.alternatives) if name in paths), self.file)

    def is_source(self, name: str) -> bool:
        """Whether a file is in a language that the assignment takes."""
        return any(goes_with(name, file) for file in (self.file, *self.alternatives))

    def may_be_read(self, name: str) -> bool:
        """Whether a file could be one of the documents: it has its stem, or its suffix."""
        for pattern in self.documents:
            stem, _, suffix = pattern.lower().rpartition("/")[2].rpartition(".")
            near = [f"*.{suffix}", f"{stem}.*"] if stem.strip("*") else [f"*{suffix}"]
            if any(fnmatchcase(name.lower(), each) for each in near):
                return True
        return False

    def is_handout_file(self, path: str) -> bool:
        """Whether it is one of the handout's tools, which are often handed in with the work."""
        return path in ("check.py", CASES_FILE, *self.tests) or CHECKER_FOLDER in path.split("/")

    def is_named(self, name: str) -> bool:
        """Whether this is the file's name, or what a browser, an editor or an LMS makes of it."""
        if self.alternatives:
            return any(choice.is_named(name) for choice in self.in_each_language)
        if self.package:
            own = {path.rpartition("/")[2] for path in self.template} - {"__init__.py"}
            return name == self.package or name in own
        if not self.file:
            return any(fnmatchcase(name.lower(), each.lower()) for each in self.documents)
        return bool(self._names.fullmatch(name))

    def is_defined_in(self, text: str) -> bool:
        """Whether the text defines most of what the template does."""
        if self.language != PYTHON.name:
            has_main = _MAIN_FUNCTION.search(self.template.get(self.file, ""))
            return bool(has_main and _MAIN_FUNCTION.search(text))
        ours = self.definitions
        return 2 * len(ours.intersection(self._definition.findall(text))) > len(ours)

    @property
    def stem(self) -> str:
        return self.file.rpartition(".")[0]

    @property
    def package(self) -> str:
        """The folder that students hand in, if they hand in one."""
        return self.file.partition("/")[0] if "/" in self.file else ""

    @property
    def is_notebook(self) -> bool:
        return language_of(self.file) is NOTEBOOK

    @property
    def notebooks(self) -> list[str]:
        """Those that students fill in."""
        return [path for path in self.template if language_of(path) is NOTEBOOK]

    @property
    def _definition(self) -> re.Pattern[str]:
        return _NOTEBOOK_DEFINITION if self.is_notebook else _DEFINITION

    @property
    def language(self) -> str:
        return main_language(self.file).name

    @cached_property
    def definitions(self) -> set[str]:
        """The functions and classes that a Python template has."""
        return set(self._definition.findall(self.template.get(self.file, "")))

    @cached_property
    def _names(self) -> re.Pattern[str]:
        stem, suffix = re.escape(self.stem), re.escape(self.file.removeprefix(self.stem))
        return re.compile(rf"{stem}{_COPY}({suffix}){{1,2}}{_COPY}(\.txt)?", re.I)
