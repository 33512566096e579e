"""The keys of a `[[parts]]` table of the command kind. They are read on the author's machine."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from grader.model.cells import SUFFIX
from grader.parts.builder import PartSettings
from grader.tables import Points, Table

Command = Annotated[str, Field(max_length=20_000)]

RESULTS = "tap, junit:GLOB, gradescope:FILE, check50 or exit"


class ExitTestSettings(Table):
    """A test that is a command of its own."""

    name: str = Field(min_length=1, max_length=300)
    command: Command
    points: Points = 1
    """Its weight in the part."""
    input: str = ""
    output: str | None = None
    """What it must print, apart from white space at either end."""
    compare: Literal["exact", "included", "regex"] = "exact"

    @model_validator(mode="after")
    def _pattern_compiles(self) -> Self:
        try:
            re.compile(self.output or "" if self.compare == "regex" else "")
        except re.error as error:
            raise ValueError(f"output is not a regular expression: {error}") from error
        return self


class CommandSettings(PartSettings):
    """A part that runs the course's own tests, with the staff's files, inside the sandbox."""

    kind: Literal["command"] = "command"
    command: Command = ""
    """Runs the tests, in bash, in a folder that has the submission and the files of staff/."""
    results: str
    """Where the verdicts are: tap, junit:GLOB, gradescope:FILE, check50 or exit."""
    build: Command = ""
    """Run first. If it fails, so does every test."""
    steps: tuple[ExitTestSettings, ...] = Field(default=(), max_length=200)
    """With results = "exit", in place of `command`: tests that run in order, in one folder."""
    files: tuple[str, ...] = ("*",)
    """Patterns for the files of staff/ that this part uses."""
    public_files: tuple[str, ...] | None = None
    """Patterns for those that students get. The tests that run with only these are public."""
    public_command: Command = ""
    """Runs the public tests, if `command` does not."""
    only: tuple[str, ...] = ("*",)
    """Patterns for the names of the tests that this part marks."""
    leave_out: tuple[str, ...] = ()
    """Patterns for the names of tests that it does not."""
    weights: dict[str, Points] = Field(default_factory=dict)
    """By a pattern for their names. Other tests have the report's own points, or else 1."""
    syntax_check: Command = ""
    """Compiles the student's files alone. If no test is public and none passes, they see why."""
    submission_folder: str = Field(default="", pattern=r"^(\w+(/\w+)*)?$")
    """Where the submission is put, if not at the top of the working folder."""
    mount: str = Field(default="", pattern=r"^(/\w+)*$")
    """A path such as /autograder. In the staff's text files, it stands for the working folder."""
    runs_submission: bool = True
    """False for a linter: code that is only read cannot forge a verdict."""

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if fault := fault_in_results(self.results):
            raise ValueError(f"results {fault}")
        if bool(self.command.strip()) == bool(self.steps):
            raise ValueError("give either command or steps")
        if self.steps and (self.results != "exit" or self.public_command):
            raise ValueError('steps needs results = "exit", and no public_command')
        if len({step.name for step in self.steps}) < len(self.steps):
            raise ValueError("steps: two of them have the same name")
        if self.public_command and self.public_files is None:
            raise ValueError("public_command needs public_files")
        return self

    def fault_with_file(self, file: str) -> str:
        return "a command part cannot mark a notebook" if file.endswith(SUFFIX) else ""

    def commands(self) -> list[str]:
        own = [self.build, self.command, self.public_command, self.syntax_check]
        return [*own, *(step.command for step in self.steps)]


def fault_in_results(results: str) -> str:
    """What is wrong with the value, to follow the setting's name. Empty if nothing is."""
    if not re.fullmatch(r"tap|exit|check50|(junit|gradescope):.+", results):
        return f"must be {RESULTS}"
    path = results.partition(":")[2]
    if path.startswith("/") or ".." in path.split("/"):
        return "must name a file in the working folder, such as junit:reports/*.xml"
    return ""
