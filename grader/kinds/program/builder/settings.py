"""The keys of a `[[parts]]` table of the program kind. They are read on the author's machine."""

import re
import shlex
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from grader.kinds.program.builder.other_languages import LanguageChoice, commands_by_file
from grader.kinds.program.host import kattis
from grader.kinds.program.host.details import Comparison, Details
from grader.languages import NOTEBOOK, PYTHON, SQL, main_language
from grader.model.suite import Files
from grader.parts.builder import PartSettings
from grader.tables import Name, Points

Folder = Annotated[str, Field(pattern=r"^\w[\w -]*(/\w[\w .-]*)*$", max_length=200)]
Command = Annotated[str, Field(max_length=2000)]

_SHELL_WORDS = {"cd", "echo", "exec", "exit", "export", "printf", "set", "test", "true", "ulimit"}
_IN_EVERY_SANDBOX = {"python", "python3", "sh", SQL.runner}


class ProgramSettings(PartSettings):
    """A part that runs a command on each input, and judges what it prints."""

    kind: Literal["program"] = "program"
    io: Folder | None = None
    """The folder of NAME.in files, from the assignment's own. Left out, cases.py gives cases."""
    public: tuple[str, ...] = ()
    """Patterns for the inputs that students get, besides those in sample/."""
    groups: Literal["cases", "folders", "all"] = "cases"
    """What earns a share of the points: each input, each folder, or only all of them together."""
    build: Command = ""
    """Run once for a submission. It is the same in all of an assignment's parts."""
    run: Command = ""
    """Run for each case. For Python and SQL it may be left out."""
    languages: tuple[LanguageChoice, ...] = Field(default=(), max_length=20)
    """Others in which students may write: a name such as "java", or a file with its commands."""
    compare: Comparison = "lines"
    """For an SQL file, it is `rows` if left out."""
    validator: Folder | None = None
    """For `kattis`: the folder of an output validator, in place of the default one."""
    validator_flags: Command = ""
    """For `kattis`: the validator's arguments, such as "float_tolerance 1e-6"."""
    tolerance: float = Field(default=1e-6, ge=0, lt=1)
    """For `tokens`: how far a number with a fraction may be off, absolutely or relatively."""
    patterns: tuple[str, ...] = ()
    """For `patterns`: regular expressions that must match in order, unless a case has its own."""
    ignore_case: bool = False
    format_share: float = Field(default=0, ge=0, lt=1)
    """What a case earns, as a share, if only spacing, case, punctuation or zeros are wrong."""
    ignore_prompts: bool = False
    """Leave the prompts of Python's input() out of what is compared."""
    check_exit: bool = True
    """Whether the exit status must be the reference's."""
    collect: tuple[str, ...] = ()
    """Patterns for files that the program writes. They are compared too."""
    conversation: Name | None = None
    """The function in judge.py that plays the user, a line at a time."""
    method_points: Points = 0
    """How many of the points a WrongMethod loses."""

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        given = self.model_fields_set
        if "tolerance" in given and self.compare != "tokens":
            raise ValueError('tolerance needs compare = "tokens"')
        if self.patterns and self.compare != "patterns":
            raise ValueError('patterns needs compare = "patterns"')
        if (self.validator or self.validator_flags) and self.compare != "kattis":
            raise ValueError('validator and validator_flags need compare = "kattis"')
        if self.compare == "kattis" and not self.validator:
            kattis.read_flags(self.validator_flags)
        if not self.io and (self.public or self.groups != "cases"):
            raise ValueError("public and groups need io, the folder that they choose from")
        if self.method_points > self.points:
            raise ValueError("method_points is a share of points, so it cannot be greater")
        for pattern in self.patterns:
            if fault := fault_in_pattern(pattern):
                raise ValueError(f"patterns: {fault}")
        for key, command in (("build", self.build), ("run", self.run)):
            try:
                shlex.split(command)
            except ValueError as error:
                raise ValueError(f"{key} is not a command: {str(error).lower()}") from error
        return self

    def fault_with_file(self, file: str) -> str:
        language = main_language(file)
        if language is NOTEBOOK:
            return "file cannot be a notebook, for a program"
        if self.compare == "rows" and language is not SQL:
            return f'parts: compare = "rows" in {self.id} needs a file that ends with .sql'
        if self.languages and "/" in file:
            return f"parts: languages in {self.id} needs a file that is in no folder"
        if not self.run and language not in (PYTHON, SQL):
            return f"parts: {self.id} needs run, the command that starts the program"
        if self.ignore_prompts and not re.fullmatch(
            r"python3? +\S+\.py( [\w ./=-]*)?", self.command(file)
        ):
            return f"parts: ignore_prompts in {self.id} needs a run command such as python3 FILE.py"
        return ""

    def command(self, file: str) -> str:
        return self.run or main_language(file).commands(file, [file], "").run

    def alternatives(self, file: str) -> tuple[str, ...]:
        return tuple(commands_by_file(self.languages, file))

    def details(self, file: str, validator_files: Files | None = None) -> Details:
        values = self.model_dump(mode="json", include=set(Details._fields))
        if "compare" not in self.model_fields_set:
            values["compare"] = main_language(file).comparison
        others = {name: list(each) for name, each in commands_by_file(self.languages, file).items()}
        details = Details(**values, other_commands=others, validator_files=validator_files or {})
        return details._replace(run=self.command(file))

    def tools(self, file: str) -> set[str]:
        """The first word of each simple command, unless the build makes it."""
        names, commands = set(), [self.build, self.run]
        for others in commands_by_file(self.languages, file).values():
            commands += others
        for line in "\n".join(commands).splitlines():
            words = shlex.shlex(line, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            is_first = True
            for word in words:
                if is_first and re.fullmatch(r"[\w+][\w.+-]*", word):
                    names.add(word)
                is_first = word in ("&&", "||", "|", ";", "(") or (is_first and "=" in word)
        return names - _SHELL_WORDS - _IN_EVERY_SANDBOX


def fault_in_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        return f"{pattern} is not a regular expression: {error}"
    return ""
