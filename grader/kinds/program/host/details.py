"""A program part's settings and its cases' inputs, as the builder stores them in a suite."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from grader.authoring import Case
from grader.kinds.program.guest.class_files import JavaClass
from grader.languages import Language
from grader.model.suite import Part

Comparison = Literal["lines", "tokens", "exact", "patterns", "rows", "kattis"]


class Details(NamedTuple):
    """See `ProgramSettings` for what each means."""

    build: str
    run: str
    compare: Comparison
    tolerance: float
    patterns: Sequence[str]
    ignore_case: bool
    ignore_prompts: bool
    check_exit: bool
    collect: Sequence[str]
    conversation: str | None
    other_commands: Mapping[str, Sequence[str]]  # `build` and `run`, by each other language's file
    validator_flags: str
    validator_files: Mapping[str, str]
    format_share: float = 0.0

    @classmethod
    def of(cls, part: Part) -> Details:
        return cls(**part.details)

    def for_file(self, main_file: str) -> Details:
        """The settings, with the commands for the language that a submission is in."""
        build, run = self.other_commands.get(main_file, (self.build, self.run))
        return self._replace(build=build, run=run)


class ProgramInput(NamedTuple):
    """A case's `input` is its standard input alone, or a dict with some of these keys."""

    stdin: str = ""
    args: Sequence[str] = ()
    files: Mapping[str, str] = {}
    collect: Sequence[str] = ()

    @classmethod
    def of(cls, case: Case) -> ProgramInput:
        given: Any = case.input
        return cls(given) if isinstance(given, str) else cls(**given or {})


class BuiltProgram(NamedTuple):
    """What building a submission has shown of it."""

    language: Language
    main_file: str  # its path in the sandbox
    new_names: Mapping[str, str] = {}  # of the files that a compiler wanted under another name
    classes: Sequence[JavaClass] = ()

    def as_handed_in(self, path: str) -> str:
        return next((old for old, new in self.new_names.items() if new == path), path)
