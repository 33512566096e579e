"""Adds an assignment to a course. `grader new` calls it, on the host."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.course.folder import Course
from grader.course.scaffold import all_or_nothing, new_assignment
from grader.course.soundness import UnsoundAssignment, check_new_assignment
from grader.errors import InputError
from grader.importers import (
    command_draft,
    from_doctest,
    from_nbgrader,
    from_okpy,
    from_otter,
    from_pytest,
)
from grader.importers.assignment_draft import count_tests, write_draft
from grader.importers.command_suite import CommandSuite, OwnCommand
from grader.importers.conversion import AuthorFiles
from grader.importers.formats import Format, known_format_of
from grader.importers.from_io import Options, ProgramDraft, fit_limits, write_from_io
from grader.importers.summary import what_was_assumed, what_was_found
from grader.model.suite import Suite

_AS_A_COMMAND = (
    "If the tests pass under plain pytest, this brings them in as a command part. They then run "
    "beside the student's code, which is less safe: see docs/commands.md."
)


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


def new_from_path(
    course: Course,
    id: str,
    tests: Path,
    solutions: Sequence[Path],
    packages: Sequence[str] = (),
    keep: bool = False,
    templates: Sequence[Path] = (),
    provided: Sequence[Path] = (),
    public: Sequence[str] = (),
    command: OwnCommand | None = None,
) -> ImportedTests:
    """As `new_from_tests`, for whichever format the path holds, or for the author's command."""
    given = AuthorFiles(tests, solutions, packages, templates, provided, public)
    return new_from_tests(course, id, given, command or known_format_of(tests), keep)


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
    """As `new_from_tests`. Tests that are not another tool's are taken to be pytest's."""
    given = AuthorFiles(tests, solutions, packages, templates, provided)
    return new_from_tests(course, id, given, _format(tests, from_pytest), keep)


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
    """As `new_from_tests`. Tests that are not another tool's are taken to be doctests."""
    given = AuthorFiles(examples, solutions, packages, templates, provided)
    return new_from_tests(course, id, given, _format(examples, from_doctest), keep)


def _format(path: Path, usual: Format) -> Format:
    """The author's flag decides, unless the tests are written for one of these tools."""
    if not path.exists():
        raise InputError(f"{path}: No such file or directory.")
    tools: tuple[Format, ...] = (from_nbgrader, from_okpy, from_otter)
    return next((tool for tool in tools if tool.recognises(path)), usual)


def new_from_tests(
    course: Course, id: str, given: AuthorFiles, format: Format, keep: bool = False
) -> ImportedTests:
    """Make an assignment of existing tests. On `SolutionFails`, its files stay only if `keep`."""
    with all_or_nothing(course.root, id, keep), TemporaryDirectory() as work:
        conversion = format.convert(given, Path(work).resolve())
        if isinstance(conversion, CommandSuite):
            return _new_from_command(course, id, conversion)
        if given.public:
            raise InputError(f"--public is for command parts, and {given.tests} needs none.")
        draft = write_draft(course, id, conversion)
        try:
            fit = count_tests(course, draft, conversion.total_points)
            trivial = check_new_assignment(course.assignment(id), fit.suite)
        except InputError as error:
            message = str(error) if keep else draft.about_originals(str(error))
            if format is from_pytest and not isinstance(error, UnsoundAssignment):
                message += f"\n{_AS_A_COMMAND}\n  {from_pytest.as_command(id, given)}"
            raise SolutionFails(conversion.about_originals(message)) from error
        assumed = [*what_was_assumed(draft, fit), *conversion.notes]
        if conversion.total_points:
            assumed.append(f"The points are scaled to {conversion.total_points:g} in all.")
        return ImportedTests([*what_was_found(draft, fit), *trivial], assumed)


def _new_from_command(course: Course, id: str, tests: CommandSuite) -> ImportedTests:
    draft = command_draft.write_command_draft(course, id, tests)
    try:
        suite = command_draft.fit_command_draft(course, draft)
        trivial = check_new_assignment(course.assignment(id), suite)
    except InputError as error:
        raise SolutionFails(str(error)) from error
    found = [*command_draft.what_was_found(draft, suite), *trivial]
    return ImportedTests(found, list(command_draft.what_was_assumed(draft, suite)))


def new_from_io(
    course: Course, id: str, folder: Path, solutions: Sequence[Path], options: Options, keep: bool
) -> tuple[ProgramDraft, Suite, list[str]]:
    """Make an assignment of a program and its inputs. `keep` is as for `new_from_tests`.

    The sentences name the cases that need no work.
    """
    with all_or_nothing(course.root, id, keep):
        draft = write_from_io(course, id, folder, solutions, options)
        try:
            suite = fit_limits(course, draft)
            return draft, suite, check_new_assignment(course.assignment(id), suite)
        except InputError as error:
            message = str(error) if keep else draft.about_originals(str(error))
            raise SolutionFails(message) from error
