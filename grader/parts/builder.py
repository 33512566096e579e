"""What a kind of part offers on the author's machine. Each kind's `builder` has a `BUILDER`.

`course/` calls it to read a part's settings, build its cases, verify them and make the handout.
The course's files are trusted. None of this ships to students.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from grader.authoring import Case
from grader.model.cells import line_name
from grader.model.marks import Marks
from grader.model.outcome import Outcome, Run
from grader.model.rubric import ManualPart
from grader.model.suite import Files, Limits, Part, Suite
from grader.parts.verdicts import explain
from grader.tables import Name, Points, Table


class PartSettings(Table):
    """The keys that every `[[parts]]` table has. A kind adds its own."""

    kind: str = ""
    """Which kind of part this is. Left out, it follows from the other keys."""
    id: Name
    """The part's column in grades.csv, and its function in driver.py, judge.py and draw.py."""
    title: str | None = None
    points: Points
    needs: tuple[Name, ...] = ()
    """Earlier parts whose mistakes make this one fail too."""
    functions: tuple[Name, ...] = ()
    """For follow-through: the functions that this part marks. By default, the one with its id."""
    trusted: tuple[str, ...] = ()
    """Patterns for the cases or tests whose points may be earned without any work."""

    def trusts(self, case: Case) -> bool:
        """Whether the author accepts that code which computes nothing may pass the case."""
        return any(fnmatchcase(case.name, pattern) for pattern in self.trusted)

    def manual_part(self) -> ManualPart | None:
        """What a marker works from, if the part is marked by a person and not run."""
        return None

    def students_tests(self) -> tuple[str, str | None] | None:
        """For a part that marks a student's own tests: the tests' file and the file under test.

        The second is None if it is the assignment's own file. Other parts return None.
        """
        return None

    def alternatives(self, file: str) -> tuple[str, ...]:
        """The files in other languages that this part takes in place of the assignment's `file`."""
        return ()

    def fault_with_file(self, file: str) -> str:
        """Why a part of this kind cannot mark a file of that name. Empty if it can."""
        if re.fullmatch(r"([A-Za-z_]\w*/)*\w[\w-]*\.py|[\w-]+\.ipynb", file):
            return ""
        return "file must be a module's file name, such as solution.py, hw.ipynb or shop/cart.py"


Settings = TypeVar("Settings", bound=PartSettings)


class WrongSolution(Protocol):
    """A known mistake, with the solution that makes it."""

    @property
    def id(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def files(self) -> Files: ...


class AssignmentFiles(Protocol):
    """An assignment on disk."""

    @property
    def folder(self) -> Path: ...

    @property
    def reference_folder(self) -> Path: ...

    @property
    def template_folder(self) -> Path: ...

    @property
    def main_file(self) -> str: ...

    @property
    def seed(self) -> str: ...

    @property
    def limits(self) -> Limits: ...

    @property
    def independent_calls(self) -> bool: ...

    def reference(self) -> Files: ...

    def accepted(self) -> Mapping[str, Files]: ...

    def mistakes(self) -> Sequence[WrongSolution]: ...

    def provided(self) -> Files: ...

    def tests(self) -> Files: ...


class Runner(Protocol):
    """Runs and marks the course's own solutions, through the course's cache."""

    def run(self, suite: Suite, files: Files) -> Run: ...

    def mark(self, suite: Suite, files: Files) -> Marks: ...

    def score(self, suite: Suite, part: Part, outcomes: Mapping[str, Outcome]) -> float:
        """What a part would earn with these outcomes."""

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        """A JSON value, computed only if the cache has none under this key."""

    def install_packages(self) -> None:
        """Make the assignment's packages importable on this machine too."""


@dataclass(frozen=True)
class Context(Generic[Settings]):
    """What a builder is given: the assignment, the settings of its parts, and a runner."""

    assignment: AssignmentFiles
    settings: Sequence[Settings]  # of the parts of this kind
    runner: Runner

    def parts(self, suite: Suite) -> list[Part]:
        """The suite's parts of this kind."""
        ids = {settings.id for settings in self.settings}
        return [part for part in suite.parts if part.id in ids]


class Note(str):
    """What a check tells the author without failing."""


Check = Callable[[], Iterator[str]]  # yields each fault, and any Note
TrivialRuns = Mapping[str, Callable[[], Run]]  # by a name for the code, such as "the template"


# Given a file's name and text, it returns the numbers of the lines that are meant for students.
SharedLines = Callable[[str, str], set[int]]


class HiddenData(NamedTuple):
    """Data for hidden tests that would be handed out, at its place in the folder of tests."""

    file: str
    line: int
    value: str  # as it is written, if it is one value
    fault: str


@dataclass(frozen=True)
class HandoutPlan:
    """What a kind needs in the handout, besides its public cases and public material."""

    requirements: tuple[str, ...] = ()  # for pip, on the student's machine
    has_test_files: bool = False  # they import the student's modules under plain pytest
    runs_in_process: bool = False  # its cases are offered to pytest: see Host.run_in_process


class Builder(ABC, Generic[Settings]):
    """Reads, builds and verifies the parts of one kind. Only `build` has no default."""

    settings_model: type[Settings]

    reference_advice = ""
    """Added to the message when the reference fails one of this kind's cases."""

    handout_plan = HandoutPlan()

    def recognises(self, table: Mapping[str, object]) -> bool:
        """Whether a `[[parts]]` table that names no kind is of this one."""
        return False

    @abstractmethod
    def build(self, context: Context[Settings], draft: Suite) -> Suite:
        """Give this kind's parts their cases. The reference's outputs are filled in afterwards."""

    def checks(self, context: Context[Settings], suite: Suite) -> Mapping[str, Check]:
        """The kind's own checks for `verify`, by title. Checks with one title count as one."""
        return {}

    def trivial_runs(self, context: Context[Settings], suite: Suite) -> TrivialRuns:
        """Functions that each run a submission which computes nothing, such as the template.

        If one of them passes a whole part, grading is refused. The suite has only parts of this
        kind, and perhaps only their first few cases.
        """
        return {"the template": partial(context.runner.run, suite, suite.template)}

    def tools(self, settings: Sequence[Settings], main_file: str) -> Sequence[str]:
        """The programs that the sandbox must have, such as a compiler."""
        return ()

    def called_functions(self, settings: Sequence[Settings]) -> Mapping[str, Sequence[str]]:
        """The functions that this kind calls, by the name of the author's file that has them."""
        return {}

    def unread_files(
        self, assignment: AssignmentFiles, settings: Sequence[Settings]
    ) -> Iterator[str]:
        """A fault for each file that looks meant for this kind, but that no part reads.

        It is asked even if the assignment has no part of this kind.
        """
        return iter(())

    def used_values(
        self, context: Context[Settings], suite: Suite, shown: bool
    ) -> Iterator[tuple[str, object]]:
        """Yield the values that the public (`shown`) or the hidden cases use, with a label.

        The label names the case. A value that only hidden cases use must not be in the handout.
        """
        for part in context.parts(suite):
            for case in part.public if shown else part.hidden:
                values = [case.input, case.table, case.expected]
                if shown:
                    values.append(case.code)
                yield f"case {part.id}/{case.name}", values

    def hidden_data(
        self, context: Context[Settings], suite: Suite, shared_lines: SharedLines
    ) -> Iterator[HiddenData]:
        """Yield the data that only hidden cases use, but that the handout's files would hold."""
        return iter(())

    def hidden_source(
        self, context: Context[Settings], suite: Suite, source: str
    ) -> Iterator[tuple[int, str]]:
        """The line and name of each hidden test that stands whole in a file of the handout."""
        return iter(())


def reference_fault(assignment: AssignmentFiles, name: str, outcome: Outcome) -> str:
    """The message for a reference solution that fails the case `name`, with the file and line."""
    result = explain(name, True, outcome, assignment.limits)
    file, line = assignment.main_file, 0
    if result.frames:
        file, line = result.frames[-1].file, result.frames[-1].line
    place = str(assignment.reference_folder / file)
    if line:
        place += f", {line_name(assignment.reference().get(file, ''), line)}"
    return f"{place}: the reference fails on {name}. {result.message}"
