"""Runs every test once against the reference, to learn what the tests are and what each needs.

It runs on the author's machine.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import InputError
from grader.kinds.pytest.builder.settings import TestsSettings
from grader.kinds.pytest.host.messages import RUNS_A_SCRIPT, CaseInput, Description, Place
from grader.kinds.pytest.host.run import KIND, SURVEY
from grader.model.cells import line_name
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Material, Part, Suite
from grader.model.text import printable
from grader.parts.builder import AssignmentFiles, Context, reference_fault
from grader.parts.verdicts import explain

MAX_TESTS = 2000  # in one file
MAX_FAULTS = 20  # that are listed


@dataclass(frozen=True)
class Surveyed:
    """One test, as the reference's run found it."""

    file: str
    name: str  # such as TestStack::test_pop[empty]
    number: str  # Gradescope's, such as 1.2, or empty
    defined: Place | None
    public: bool
    points: float | None
    input: list[Any]  # a CaseInput
    values: Sequence[Any]  # the numbers and texts that passed between it and the reference


class Survey(NamedTuple):
    tests: list[Surveyed]
    is_script: bool  # whether a right submission might not survive being imported


class Trial(NamedTuple):
    """How one test ran on the reference."""

    name: str
    has_passed: bool
    values: Sequence[Any]
    fingerprint: str  # a hash of all the data that passed between them


class _Row(NamedTuple):
    file: str
    key: str
    outcome: Outcome
    about: Description


def tests_folder(assignment: AssignmentFiles) -> Path:
    return assignment.folder / "tests"


def survey(
    context: Context[TestsSettings], draft: Suite, sources: Files, files: list[str]
) -> Survey:
    """Every test in these files that is not skipped. The reference's failures are said together."""
    assignment = context.assignment
    for file in set(files) - sources.keys():
        raise InputError(f"{tests_folder(assignment) / file} is missing.")
    suite = replace(draft, materials={KIND: Material(sources, {})})
    done = context.runner.run(_survey_suite(suite, files, False), assignment.reference())
    imported = done.prepared[files[0]]
    is_importable = imported.ending is Ending.RETURNED
    if not is_importable:
        # It may be a script, which runs only with the input that the tests give it.
        if assignment.main_file.endswith(".py") and "ModuleNotFound" not in imported.message:
            done = context.runner.run(_survey_suite(suite, files, True), assignment.reference())
        if not any(key for file in files for key in done.parts[file]):
            raise InputError(reference_fault(assignment, "import", imported))
    rows = []
    for file in files:
        if len(done.parts[file]) > MAX_TESTS:
            raise InputError(f"{tests_folder(assignment) / file} has over {MAX_TESTS} tests.")
        for key, outcome in done.parts[file].items():
            about = Description.of(outcome)
            if not about.skipped:
                rows.append(_Row(file, key, outcome, about))
    failed = [row for row in rows if row.outcome.ending is not Ending.RETURNED]
    if faults := _faults(assignment, failed):
        if len(faults) > MAX_FAULTS:
            faults[MAX_FAULTS:] = [f"... and {len(faults) - MAX_FAULTS} more."]
        if is_importable and imported.message:
            faults.insert(0, imported.message)  # such as a notebook's cells that failed
        raise InputError("\n".join(faults))
    # On Gradescope, a test that has no weight counts for nothing.
    unstated = 0.0 if any(row.about.weighted for row in rows) else None
    tests = [_surveyed(assignment, row, unstated) for row in rows]
    starts_it = any(RUNS_A_SCRIPT in CaseInput(*test.input).permissions for test in tests)
    return Survey(tests, is_script=starts_it or not is_importable)


def trial(
    context: Context[TestsSettings], draft: Suite, sources: Files, files: list[str], is_script: bool
) -> dict[str, Trial]:
    """Like `survey`, for tests that may fail. The result is by each test's key."""
    suite = replace(draft, materials={KIND: Material(sources, {})})
    done = context.runner.run(
        _survey_suite(suite, files, is_script), context.assignment.reference()
    )
    trials = {}
    for file in files:
        for key, outcome in done.parts[file].items():
            about = Description.of(outcome)
            has_passed = outcome.ending is Ending.RETURNED and not about.skipped
            name = about.id.partition("::")[2]
            trials[key] = Trial(name, has_passed, about.values, about.fingerprint)
    return trials


def _survey_suite(suite: Suite, files: list[str], is_script: bool) -> Suite:
    parts = []
    for file in files:
        details = part_details(file, is_script)
        parts.append(Part(file, file, 0, kind=KIND, details=details, hidden=(SURVEY,)))
    return replace(suite, parts=tuple(parts))


def part_details(tests: str, is_script: bool) -> dict[str, object]:
    return {"tests": tests, "script": True} if is_script else {"tests": tests}


def _faults(assignment: AssignmentFiles, failed: list[_Row]) -> list[str]:
    """Each cause once, however many tests or files it stops."""
    by_cause: dict[object, list[str]] = {}
    for row in failed:
        place = row.outcome.frames[-1:] or row.about.failed or row.about.defined
        message = explain("", True, row.outcome, assignment.limits).message
        cause = (place, row.outcome.ending, message)
        by_cause.setdefault(cause, []).append(_fault(assignment, row, message))
    faults = []
    for first, *rest in by_cause.values():
        others = set(rest) - {first}
        faults.append(f"{first}\n  {len(others)} more failed in the same way." if others else first)
    return faults


def _fault(assignment: AssignmentFiles, row: _Row, message: str) -> str:
    name = (row.about.id or row.key.rpartition("#")[0]).partition("::")[2]
    if row.outcome.frames:
        file, line, _ = row.outcome.frames[-1]
        message += f" ({file}, {line_name(assignment.reference().get(file, ''), line)})"
    if " == " in message or " != " in message:
        message += (
            "\n  If it passes under plain pytest, see `What differs` in docs/pytest-parts.md."
        )
    if not name and "no such test" in message:
        message = "It has no function or method whose name starts with `test`."
    doing = f"the reference fails {name}" if name else "no test can be run on the reference"
    return f"{_place(assignment, row)}: {doing}. {message}"


def _place(assignment: AssignmentFiles, row: _Row) -> str:
    if place := row.about.failed or row.about.defined:
        return f"{tests_folder(assignment) / place[0]}, line {place[1]}"
    return str(tests_folder(assignment) / row.file)


def _surveyed(assignment: AssignmentFiles, row: _Row, unstated: float | None) -> Surveyed:
    """`unstated` is the points of a test that states none."""
    about, name = row.about, printable(row.about.id.partition("::")[2], 120)
    points = unstated if about.points is None else about.points
    if isinstance(points, str) or (points or 0) < 0:
        raise InputError(
            f"{_place(assignment, row)}: the points of {name} must be a number, 0 or more."
        )
    return Surveyed(
        file=row.file,
        name=name,
        number=printable(about.number, 20).replace(")", ""),
        defined=about.defined,
        public=about.public,
        points=points,
        input=list(about.input or ()),
        values=about.values,
    )
