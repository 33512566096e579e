"""Adds an assignment to a course. `grader new` calls it, on the host."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.course.folder import Course
from grader.course.scaffold import all_or_nothing, new_assignment
from grader.course.soundness import check_new_assignment
from grader.errors import InputError
from grader.files import write_atomically
from grader.importers import from_doctest, nbgrader_cells
from grader.importers.from_io import Options, ProgramDraft, fit_limits, write_from_io
from grader.importers.from_pytest import Draft, count_tests, write_from_pytest
from grader.importers.summary import what_was_assumed, what_was_found
from grader.model.suite import Suite


@dataclass(frozen=True)
class ImportedTests:
    """Each item is a sentence or two for the author."""

    found: Sequence[str]
    assumed: Sequence[str]


class SolutionFails(InputError):
    """The author's tests did not pass on the author's solution, or would pass with no work."""


def new_starter(course: Course, id: str) -> None:
    """Add a small working assignment, for the author to edit."""
    with all_or_nothing(course.root, id):
        new_assignment(course.root, id)


def new_from_pytest(
    course: Course,
    id: str,
    tests: Path,
    solutions: Sequence[Path],
    packages: Sequence[str] = (),
    keep: bool = False,
    templates: Sequence[Path] = (),
    provided: Sequence[Path] = (),
) -> ImportedTests:
    """Make an assignment of existing tests. On `SolutionFails`, its files stay only if `keep`."""
    cleanup = nullcontext() if keep else all_or_nothing(course.root, id)
    with cleanup:
        draft = write_from_pytest(course, id, tests, solutions, packages, templates, provided)
        return _tried(course, draft, keep)


def new_from_doctest(
    course: Course,
    id: str,
    examples: Path,
    solutions: Sequence[Path],
    packages: Sequence[str] = (),
    keep: bool = False,
    templates: Sequence[Path] = (),
    provided: Sequence[Path] = (),
) -> ImportedTests:
    """The same for doctests. With no solution, the module that holds them is the solution."""
    found = from_doctest.read_doctests(examples, solutions)
    solutions = solutions or [examples]
    students = [*solutions, *templates]
    hidden = from_doctest.hidden_files_beside(found, templates or solutions, students)
    hidden = {path for path in hidden if not any(map(path.samefile, filter(Path.exists, provided)))}
    provided = [*provided, *sorted(set(from_doctest.files_beside(found, students)) - hidden)]
    cleanup = nullcontext() if keep else all_or_nothing(course.root, id)
    with cleanup, TemporaryDirectory() as folder:
        tests = Path(folder) / found.test_file
        write_atomically(tests, from_doctest.pytest_source(found))
        for path in hidden:
            write_atomically(tests.with_name(path.name), path.read_bytes())
        draft = write_from_pytest(course, id, tests, solutions, packages, templates, provided)
        assignment = course.assignment(id)
        for path in hidden:
            if path.name not in draft.data and path.name not in draft.solution.files:
                write_atomically(assignment.tests_folder / path.name, path.read_bytes())
        public = from_doctest.public_tests(found, assignment.template())
        source = from_doctest.pytest_source(found, public)
        write_atomically(assignment.tests_folder / found.test_file, source)
        try:
            imported = _tried(course, draft, keep)
        except SolutionFails as error:
            raise SolutionFails(from_doctest.about_original(str(error), found)) from error
    return replace(imported, assumed=[*imported.assumed, from_doctest.account(found, id)])


def new_from_nbgrader(
    course: Course,
    id: str,
    notebook: Path,
    solutions: Sequence[Path],
    packages: Sequence[str] = (),
    keep: bool = False,
    templates: Sequence[Path] = (),
    provided: Sequence[Path] = (),
) -> ImportedTests:
    """The same for a notebook's test cells. With no solution, the notebook is the solution."""
    found = nbgrader_cells.read_test_cells(notebook)
    with TemporaryDirectory() as folder:
        write_atomically(tests := Path(folder) / found.file, found.source)
        try:
            imported = new_from_pytest(
                course, id, tests, solutions or [notebook], packages, keep, templates, provided
            )
        except SolutionFails as error:
            raise SolutionFails(found.about_original(str(error), notebook)) from error
    assumed = [
        f"Each test cell is now a test in assignments/{id}/tests/{found.file}. Edit them there. "
        "They run after the whole notebook."
    ]
    if found.by_hand:
        cells = ", ".join(found.by_hand)
        assumed.append(f'A person marks {cells}. Add a part with kind = "manual" for that.')
    return replace(imported, assumed=[*imported.assumed, *assumed])


def _tried(course: Course, draft: Draft, keep: bool) -> ImportedTests:
    try:
        fit = count_tests(course, draft)
        trivial = check_new_assignment(course.assignment(draft.id), fit.suite)
    except InputError as error:
        if keep:
            raise SolutionFails(str(error)) from error
        raise SolutionFails(draft.about_originals(str(error))) from error
    return ImportedTests([*what_was_found(draft, fit), *trivial], [*what_was_assumed(draft, fit)])


def new_from_io(
    course: Course, id: str, folder: Path, solutions: Sequence[Path], options: Options, keep: bool
) -> tuple[ProgramDraft, Suite, list[str]]:
    """Make an assignment of a program and its inputs. `keep` is as for `new_from_pytest`.

    The sentences name the cases that need no work.
    """
    with nullcontext() if keep else all_or_nothing(course.root, id):
        draft = write_from_io(course, id, folder, solutions, options)
        try:
            suite = fit_limits(course, draft)
            return draft, suite, check_new_assignment(course.assignment(id), suite)
        except InputError as error:
            message = str(error) if keep else draft.about_originals(str(error))
            raise SolutionFails(message) from error
