"""Makes a case of each known mistake, for a student's tests to catch, on the author's machine."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field

from grader.authoring import Case
from grader.errors import InputError
from grader.kinds.mutants.host import HAS_TESTS, PASSES_WHEN_CORRECT
from grader.model.source import parse
from grader.model.suite import Files, Group, Part, Suite, digest
from grader.parts.builder import AssignmentFiles, Builder, Context, HandoutPlan, PartSettings

MAX_MISTAKES = 50
PythonFile = Annotated[str, Field(pattern=r"^([A-Za-z_]\w*/)*[A-Za-z_]\w*\.py$")]


class MutantsSettings(PartSettings):
    """A part that marks the student's own tests."""

    kind: Literal["mutants"] = "mutants"
    student_tests: PythonFile
    """The pytest file that students write. The reference has a model of it."""
    solution: PythonFile | None = None
    """The file that those tests are about, if it is not the assignment's `file`."""
    mistakes: tuple[str, ...] = ("*",)
    """Patterns for the names of the known mistakes that the tests must catch."""

    def students_tests(self) -> tuple[str, str | None]:
        return self.student_tests, self.solution

    def fault_with_file(self, file: str) -> str:
        if not file.endswith(".py"):
            return f"parts: {self.id} marks pytest tests, so file must be a Python file"
        if (self.solution or file) == self.student_tests:
            return f"parts: {self.id} needs solution, the file that {self.student_tests} tests"
        return ""


class MutantsBuilder(Builder[MutantsSettings]):
    settings_model = MutantsSettings
    reference_advice = (
        "\nThe model tests must pass on the reference and each accepted solution, and catch "
        "every known mistake of the part."
    )
    handout_plan = HandoutPlan(("pytest>=8",))

    def recognises(self, table: Mapping[str, object]) -> bool:
        return "student_tests" in table

    def build(self, context: Context[MutantsSettings], draft: Suite) -> Suite:
        parts = []
        for settings, part in zip(context.settings, context.parts(draft), strict=True):
            parts.append(_with_cases(context.assignment, settings, part))
        return draft.with_parts(parts)

    def used_values(
        self, context: Context[MutantsSettings], suite: Suite, shown: bool
    ) -> Iterator[tuple[str, object]]:
        """The cases hold whole solutions, and no values of their own."""
        return iter(())


def _with_cases(assignment: AssignmentFiles, settings: MutantsSettings, part: Part) -> Part:
    tests, reference = settings.student_tests, assignment.reference()
    for folder in (assignment.reference_folder, assignment.template_folder):
        if not (folder / tests).is_file():
            raise InputError(f"{folder / tests} is missing. The part {part.id} needs it.")
    correct = []
    for number, files in enumerate([reference, *assignment.accepted().values(), reference]):
        correct.append(_disguised(files, tests, salt=number))
    hidden = [Case(PASSES_WHEN_CORRECT, input=correct)]
    for mistake in assignment.mistakes():
        if not any(fnmatchcase(mistake.id, pattern) for pattern in settings.mistakes):
            continue
        if mistake.title in (HAS_TESTS, *(case.name for case in hidden)):
            path = assignment.reference_folder / "wrong" / f"{mistake.id}.toml"
            raise InputError(f"{path}: another mistake has this title. Students see only titles.")
        hidden.append(Case(mistake.title, input=_disguised(mistake.files, tests, mistake.id)))
    if not 1 < len(hidden) <= MAX_MISTAKES + 1:
        raise InputError(
            f"The part {part.id} needs 1 to {MAX_MISTAKES} known mistakes to catch, in "
            f"{assignment.reference_folder / 'wrong'}, and has {len(hidden) - 1}."
        )
    return replace(
        part,
        details={"tests": tests},
        public=(Case(HAS_TESTS, input=None),),
        hidden=tuple(hidden),
        groups=tuple(Group((case.name,)) for case in hidden[1:]),
    )


def _disguised(files: Files, tests: str, salt: object) -> Files:
    """The solution's modules, changed so that no two runs see the same compiled code."""
    disguised = {}
    for path, source in files.items():
        if path == tests or path.rpartition("/")[2].startswith("test_"):
            continue
        if parse(source) is None:
            raise InputError(f"{path} is not valid Python, in the solution {salt}.")
        tree = ast.parse(source)
        marker = ast.parse(f"({int(digest(salt, path)[:12], 16)}).real").body
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                start = 0 if ast.get_docstring(node) is None else 1
                node.body[start:start] = marker
        disguised[path] = ast.unparse(tree)
    return disguised


BUILDER = MutantsBuilder()
