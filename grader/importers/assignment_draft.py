"""Writes a solution and its pytest files into a course, as an assignment.

`grader new` calls this on the author's machine, whichever format the tests came in: `write_draft`,
and then `count_tests`, which runs the author's own solution and tests with no container.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import tomlkit
from pydantic import ValidationError

from grader.course.folder import Course
from grader.course.models import AssignmentFile
from grader.course.scaffold import write_assignment
from grader.course.soundness import checking_ahead
from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.importers import author_sources
from grader.importers.author_sources import FilePaths, python_text
from grader.importers.conversion import Conversion
from grader.importers.data_files import mentioned_files
from grader.importers.file_paths import (
    Solution,
    find_solution,
    find_template,
    mark_provided,
    subject,
)
from grader.importers.libraries import requirements
from grader.importers.limits import Fit, fit_limits
from grader.importers.pytest_options import pytest_ini_for
from grader.importers.stubs import names_in
from grader.importers.suite_files import SuiteFiles, find_suite_files
from grader.importers.templates import module_starter, notebook_starter, notebook_without_outputs
from grader.model.cells import SUFFIX
from grader.model.source import MAX_SOURCE
from grader.model.suite import Suite
from grader.model.text import points
from grader.runner.modules import module_name
from grader.tables import describe

TOTAL_POINTS = 100
_STATES_POINTS = re.compile(r"mark\.points|@[\w.]*\b(weight|partial_credit)\(|\bweight as ")


@dataclass(frozen=True)
class Draft:
    """An assignment that has been written, but whose tests have not been counted yet."""

    id: str
    solution: Solution
    suite_files: SuiteFiles
    template: FilePaths  # the author's own starter files
    data: FilePaths  # what the solution reads
    packages: Sequence[str]
    parts: Mapping[str, str]  # a test file by the id of its part
    course_root: Path

    @property
    def file(self) -> str:
        return self.solution.main

    def about_originals(self, message: str) -> str:
        """The message, naming the author's own files in place of their copies."""
        tests = self.course_root / "assignments" / self.id / "tests"
        reference = self.course_root / "reference" / self.id
        for folder, files in ((tests, self.suite_files.sources), (reference, self.solution.files)):
            for name, original in files.items():
                message = message.replace(str(folder / name), str(original))
        return message

    def settings(
        self,
        part_points: Mapping[str, float],
        other_files: Sequence[str] = (),
        limits: Mapping[str, int] | None = None,
    ) -> str:
        """The text of assignment.toml."""
        document = tomlkit.parse("#:schema ../../schemas/assignment.json\n")
        document.update(format_version=2, title=self.id, file=self.file, extra_files=True)
        if self.packages:
            document["packages"] = list(self.packages)
        if other_files:
            document["other_files"] = list(other_files)
        if limits:
            document["limits"] = dict(limits)
            document["limits"].comment("measured from the reference, with room to spare")
        parts = tomlkit.aot()
        for id, file in self.parts.items():
            worth = part_points.get(id, TOTAL_POINTS / len(self.parts))
            table = tomlkit.table()
            table.update(id=id, tests=file, points=tomlkit.value(points(worth)), public=[])
            table["public"].comment('more tests that students get, such as ["test_empty*"]')
            parts.append(table)
        document["parts"] = parts
        return tomlkit.dumps(document)


def write_draft(course: Course, id: str, conversion: Conversion) -> Draft:
    """Copy the tests and the solution into the course unchanged, and make a template."""
    given = conversion.files
    tests_folder = given.tests if given.tests.is_dir() else given.tests.parent
    test_files = author_sources.find_test_files(given.tests)
    conftest = {path.name: path for path in tests_folder.glob("conftest.py")}
    solution = find_solution(given.solutions, test_files | conftest, tests_folder)
    if conversion.original_folder and conversion.original_folder.resolve() not in solution.roots:
        solution.roots.append(conversion.original_folder.resolve())
    given_data = [path for path in given.provided if path.is_file() and path.suffix != ".py"]
    mark_provided(solution, [path for path in given.provided if path not in given_data], test_files)
    template = find_template(solution, given.templates)
    _provide_unchanged(solution, template)
    suite_files = find_suite_files(test_files, tests_folder, solution)

    data = _solution_data(solution, suite_files) | conversion.data
    data |= {path.name: path for path in given_data}
    needed = _requirements(solution, suite_files, given.packages)
    parts = _part_ids(suite_files.tests)
    draft = Draft(id, solution, suite_files, template, data, needed, parts, course.root)
    _check(draft)
    files = _files(draft, given.templates)
    if options := pytest_ini_for(tests_folder):
        files["assignments/tests/pytest.ini"] = options
    write_assignment(course.root, id, files)
    assignment = course.assignment(id)
    for name, text in conversion.more_tests(assignment.template()).items():
        if name not in data and name not in solution.files:
            write_atomically(assignment.tests_folder / name, text)
    return draft


def _provide_unchanged(solution: Solution, template: FilePaths) -> None:
    """A module that is the same in the author's starter and solution has nothing to fill in."""
    for name, path in template.items():
        if name not in solution.written:
            solution.provided[name] = path
        elif (
            len(solution.written) > 1
            and name.endswith(".py")
            and not name.endswith("__init__.py")
            and python_text(path, strict=False) == python_text(solution.written[name])
        ):
            solution.provided[name] = solution.written.pop(name)


def _solution_data(solution: Solution, suite_files: SuiteFiles) -> FilePaths:
    """What a module names beside itself, or in a folder that it may be run from."""
    data: FilePaths = {}
    for name, path in solution.files.items():
        package = name.removesuffix(name.rpartition("/")[2])
        for relative, file in mentioned_files({name: path}, path.parent).items():
            data[package + relative] = file
    projects = [root.parent for root in solution.roots if root.name in ("src", "python", "lib")]
    test_folders = {path.resolve().parent for path in suite_files.tests.values()}
    for folder in (*solution.roots, *projects, suite_files.root):
        for name, file in mentioned_files(solution.files, folder).items():
            # Students get this data, and a folder of tests may hold answers.
            is_the_tests = any(
                file.resolve().is_relative_to(tests) and not folder.resolve().is_relative_to(tests)
                for tests in test_folders
            )
            if not is_the_tests:
                data.setdefault(name, file)
    return data


def _requirements(solution: Solution, suite_files: SuiteFiles, given: Sequence[str]) -> list[str]:
    sources = [*solution.files.items(), *suite_files.sources.items()]
    own = {step for name, _ in sources for step in module_name(name).split(".")}
    imported = author_sources.imports(solution.files) | author_sources.imports(suite_files.sources)
    text = "\n".join(python_text(path, strict=False) for _, path in sources)
    folders = [suite_files.root, *solution.roots]
    folders += [folder.resolve().parent for folder in folders if folder.name in ("src", "tests")]
    return requirements(imported - own, text, given, folders)


def _files(draft: Draft, templates: Sequence[Path]) -> dict[str, str | bytes]:
    """The assignment's settings, text, sources and data, named as `write_assignment` takes them."""
    solution, tests = draft.solution, draft.suite_files
    task = f"Fill in {', '.join(f'`{name}`' for name in solution.written)}."
    readme = f"# {draft.id}\n\n{task} Run `python check.py` to try the public tests.\n"
    for folder in templates:
        if (folder / "README.md").is_file():
            readme = read_text(folder / "README.md")
    files: dict[str, str | bytes] = {
        "assignments/assignment.toml": draft.settings({}),
        "assignments/README.md": readme,
    }
    files |= {f"assignments/tests/{n}": python_text(p) for n, p in tests.sources.items()}
    for name, path in tests.data.items():
        if draft.data.get(name) != path:  # tests can read the assignment's data too
            files[f"assignments/tests/{name}"] = path.read_bytes()
    files |= {f"assignments/data/{n}": path.read_bytes() for n, path in draft.data.items()}
    files |= {f"student_template/{n}": _copy(path) for n, path in solution.provided.items()}
    names = names_in(
        author_sources.nodes_of(solution.files), author_sources.nodes_of(tests.sources)
    )
    for name, path in solution.written.items():
        if len(python_text(path)) > MAX_SOURCE:
            raise InputError(
                f"{path} is over the {MAX_SOURCE // 1000} kB that students may hand in."
            )
        files[f"reference/{name}"] = _copy(path)
        if name in draft.template:
            starter = _copy(draft.template[name])
        elif name.endswith(SUFFIX):
            starter = notebook_starter(path, names)
        else:
            starter = module_starter(python_text(path), names)
        files[f"student_template/{name}"] = starter
    return files


def _copy(path: Path) -> str:
    text = python_text(path, strict=False)
    return notebook_without_outputs(path) if path.suffix == SUFFIX else text


def count_tests(course: Course, draft: Draft, total_points: float | None) -> Fit:
    """Run the author's own solution, and write the points and the limits that it calls for."""
    assignment = course.assignment(draft.id)
    # No part is worth anything yet, since all of a file's tests may turn out to have no weight.
    parts = tuple(part.model_copy(update={"points": 0.0}) for part in assignment.settings.parts)
    settings = assignment.settings.model_copy(update={"parts": parts})
    fit = fit_limits(replace(assignment, settings=settings), partial(checking_ahead, assignment))
    part_points = {part.id: sum(group.weight for group in part.groups) for part in fit.suite.parts}
    if not any(part_points.values()):
        raise InputError("Every test is worth 0 points. Give some of them a weight.")
    if total_points or not states_points(fit.suite):
        part_points = _scaled_to_total(part_points, total_points or TOTAL_POINTS)
    text = draft.settings(part_points, fit.suite.other_files, fit.limits)
    write_atomically(assignment.folder / "assignment.toml", text)
    with_points = [replace(part, points=part_points[part.id]) for part in fit.suite.parts]
    return fit._replace(suite=fit.suite.with_parts(with_points))


def states_points(suite: Suite) -> bool:
    """Whether the tests say what they are worth."""
    return any(map(_STATES_POINTS.search, suite.material_files().values()))


def _scaled_to_total(weights: Mapping[str, float], total: float) -> dict[str, float]:
    """Points in proportion to the weights. The last part takes what rounding leaves over."""
    whole = sum(weights.values())
    scaled = {part: round(total * weight / whole, 2) for part, weight in weights.items()}
    last = list(scaled)[-1]
    scaled[last] += total - sum(scaled.values())
    return scaled


def _part_ids(test_files: FilePaths) -> dict[str, str]:
    """Each test file by the id of its part: its subject, or else a number."""
    parts: dict[str, str] = {}
    for name in test_files:
        id = re.sub(r"\W", "_", subject(name), flags=re.ASCII)[:60]
        taken = (*parts, "student", "score", "max_score", "status")
        if not id.isidentifier() or id in taken:
            id = f"part_{len(parts) + 1}"
        parts[id] = name
    return parts


def _check(draft: Draft) -> None:
    parts = [{"id": id, "points": 1, "tests": file} for id, file in draft.parts.items()]
    settings = {"title": draft.id, "file": draft.file, "packages": draft.packages, "parts": parts}
    try:
        AssignmentFile.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        culprit = draft.file if fault["input"] == settings else fault["input"]
        raise InputError(f"{culprit} cannot be used: {describe(fault, AssignmentFile)}") from error
