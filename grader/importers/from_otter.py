"""Turns otter-grader's tests into a pytest file that gives otter's scores.

They may be a folder of test files, a notebook that has them in its metadata, or a master notebook,
of which otter's own library makes the solution, the students' version and the test files.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.importers import author_sources, ok_format, otter_questions, templates
from grader.importers.conversion import AuthorFiles, Conversion
from grader.importers.data_files import mentioned_files
from grader.importers.ok_format import KnownFields, read_fields
from grader.importers.outside_tools import Tool, run_tool
from grader.importers.written_tests import TestsFolder, WrittenTest
from grader.model.cells import SUFFIX
from grader.parts.notebook_plan import BEFORE_EACH_CELL

OTTER = Tool("otter", "otter-grader>=6.1,<8", "otter_assign.py")

_MASTER_CELL = re.compile(r"^\s*#\s+(BEGIN\s+QUESTION|ASSIGNMENT\s+CONFIG)", re.I | re.M)
_OLD_MASTER_CELL = re.compile(r"^```\s*\nBEGIN QUESTION", re.M)
# The settings of otter's that bear on no score.
_HARMLESS_SETTINGS = (
    "assignment_id assignment_name autograder_dir course_id debug filtering log_level logo "
    "force_public_test_summary miniconda_path pagebreaks pdf pdf_via_html print_score "
    "print_summary show_all_public show_hidden show_stdout submit_blank_pdf_on_export_failure "
    "token use_submission_pdf warn_missing_pdf zips"
)


class _Settings(KnownFields):
    """otter_config.json, or `generate` in a master notebook."""

    seed: int | None = None
    seed_variable: str | None = None
    points_possible: float | None = None
    lang: Literal["python"] = "python"


def recognises(path: Path) -> bool:
    if path.suffix == SUFFIX:
        return _is_master(path) or bool(_tests_in_metadata(path))
    return any(map(otter_questions.is_test_file, ok_format.python_files(path)))


def convert(given: AuthorFiles, work: Path) -> Conversion:
    if given.tests.suffix == SUFFIX and _is_master(given.tests):
        return _convert_master(given, work)
    if not given.solutions and given.tests.suffix != SUFFIX:
        raise InputError(f"Give --solution too: the file or notebook that {given.tests} tests.")
    given = replace(given, solutions=given.solutions or [given.tests])
    root, settings = given.solutions[0].parent, _Settings()
    for folder in (given.tests.resolve().parent, root):
        if (file := folder / "otter_config.json").is_file():
            try:
                settings = _read_settings(json.loads(read_text(file)), str(file))
            except json.JSONDecodeError as error:
                raise InputError(f"{file}, line {error.lineno}: this is not JSON.") from error
    return _convert_tests(given, root, settings, work)


def _convert_tests(given: AuthorFiles, root: Path, settings: _Settings, work: Path) -> Conversion:
    main = given.solutions[0]
    file = author_sources.importable_name(main) + (main.suffix or ".py")
    tests = list(_tests(given.tests, file))
    if not tests:
        raise InputError(f"{given.tests} has no test case.")
    folder = TestsFolder(work / "tests", root)
    written = folder.add(file, tests, given.solutions)
    seeding = {BEFORE_EACH_CELL: _seeding(settings)} if settings.seed is not None else {}
    return Conversion(
        replace(given, tests=folder.path / written, provided=[*given.provided, *folder.provided]),
        root,
        folder.data,
        total_points=settings.points_possible,
        more_tests=lambda template: seeding,
        failures=folder.failures,
        notes=[
            f"otter's cases are now tests in {written}, in the assignment's tests. Edit them "
            "there. Messages for success and failure are left out."
        ],
    )


def _tests(path: Path, file: str) -> Iterator[WrittenTest]:
    if path.suffix == SUFFIX:
        for name, table in _tests_in_metadata(path).items():
            yield from otter_questions.tests_of(name, path, table, file)
    for source in ok_format.python_files(path):
        if otter_questions.is_test_file(source):
            table = ok_format.table_in(source) or author_sources.python_text(source)
            yield from otter_questions.tests_of(source.stem, source, table, file)


def _convert_master(given: AuthorFiles, work: Path) -> Conversion:
    master = given.tests
    if any(_OLD_MASTER_CELL.search(cell.source) for cell in templates.read_notebook(master).cells):
        raise InputError(
            f"{master} is in the format of otter 3 and earlier. Give the notebook and the folder "
            "of tests that `otter assign` made of it, in dist/autograder."
        )
    request = {"master": master.resolve(), "result": work / "dist"}
    answer = run_tool(OTTER, request, master.parent, work)
    settings = _read_settings(answer["settings"], f"{master}: in its ASSIGNMENT CONFIG")
    name = author_sources.importable_name(master) + SUFFIX
    solution, starter = work / "dist/autograder" / master.name, work / "starter" / name
    text = read_text(work / "dist/student" / master.name)
    write_atomically(starter, text.replace(f'\\"{master.name}\\"', f'\\"{name}\\"'))
    write_atomically(starter, templates.without_marks(starter))
    read_by_solution = mentioned_files({name: solution}, master.parent)
    for secret in answer["autograder_files"]:
        if any(f"{each}/".startswith(f"{Path(secret).as_posix()}/") for each in read_by_solution):
            raise InputError(
                f"{master}: the notebook reads {secret}, one of its autograder_files. Students get "
                "all that their code can read, so list it under `files`, or read it in a test."
            )
    files = replace(
        given,
        tests=Path(answer["tests"]),
        solutions=given.solutions or [solution],
        templates=given.templates or [starter],
    )
    converted = _convert_tests(files, master.parent, settings, work)
    data = dict(converted.data)
    for path in (work / "dist/student").rglob("*"):
        if path.is_file() and path.suffix not in (".py", ".pyc", SUFFIX):
            data[path.relative_to(work / "dist/student").as_posix()] = path
    failures = {}
    for test, text in converted.failures.items():
        failures[test] = f"{master}: {text.rpartition(': ')[2]}"
    notes = list(converted.notes)
    if answer["manual"]:
        questions = ", ".join(answer["manual"])
        notes.append(f'A person marks {questions}. Add a part with kind = "manual" for that.')
    return replace(converted, data=data, failures=failures, notes=notes)


def _read_settings(table: object, place: str) -> _Settings:
    if isinstance(table, dict):
        harmless = _HARMLESS_SETTINGS.split()
        is_off = [key for key, value in table.items() if value in (None, [], {}) or value is False]
        table = {key: table[key] for key in table if key not in (*harmless, *is_off)}
    return read_fields(_Settings, table, place)


def _seeding(settings: _Settings) -> str:
    heading = "# This runs before each of the notebook's cells, as otter's seeding does.\n"
    if settings.seed_variable:
        return f"{heading}{settings.seed_variable} = {settings.seed}\n"
    seeds = [f'__import__("random").seed({settings.seed})']
    seeds.append(f'__import__("numpy").random.seed({settings.seed})')
    return heading + "\n".join(seeds) + "\n"


def _is_master(notebook: Path) -> bool:
    for cell in templates.read_notebook(notebook).cells:
        is_raw = cell.cell_type == "raw" or "```otter" in cell.source
        if (is_raw and _MASTER_CELL.search(cell.source)) or _OLD_MASTER_CELL.search(cell.source):
            return True
    return False


def _tests_in_metadata(notebook: Path) -> dict[str, object]:
    match templates.read_notebook(notebook).metadata:
        case {"otter": {"tests": dict(tables)}}:
            return tables
    return {}
