"""Turns an nbgrader assignment into pytest files that give the scores of `nbgrader autograde`.

nbgrader's own library makes the students' version, and writes out the AUTOTEST lines. Each test
cell then becomes a test that stands where the cell does.
"""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeFloat

from grader.errors import InputError
from grader.files import write_atomically
from grader.importers import author_sources, templates
from grader.importers.author_sources import FilePaths
from grader.importers.conversion import AuthorFiles, Conversion
from grader.importers.libraries import requirements
from grader.importers.nbgrader_cells import SourceCell, tests_of
from grader.importers.ok_format import KnownFields, read_fields
from grader.importers.outside_tools import Tool, run_tool
from grader.importers.written_tests import TestsFolder
from grader.model.cells import SUFFIX

NBGRADER = Tool("nbgrader", "nbgrader>=0.9.2,<0.10", "nbgrader_release.py")
MAX_NOTEBOOKS = 50

_PICTURE = re.compile(r"""(?:\]\(|src=\\?["'])(?:\./)?(\w[\w/-]*\.(?:png|jpe?g|gif|svg))""")


class _CellFields(KnownFields):
    """A cell's `nbgrader` metadata."""

    grade_id: str = Field(default="", pattern=r"^[\w.-]{0,180}$")
    grade: bool = False
    solution: bool = False
    task: bool = False
    locked: bool = False
    points: NonNegativeFloat | None = None
    schema_version: int = Field(default=3, le=3)
    checksum: str = ""
    cell_type: str = ""


def recognises(path: Path) -> bool:
    """A notebook with a test cell, or a folder that holds one and no pytest file."""
    if path.is_dir() and any(path.rglob("test_*.py")):
        return False
    return any(map(_has_test_cell, _notebooks_in(path)))


def convert(given: AuthorFiles, work: Path) -> Conversion:
    sources = [path for path in _notebooks_in(given.tests) if _has_test_cell(path)]
    if not given.solutions:  # a notebook that only a person marks is handed out and in too
        sources += [path for path in _notebooks_in(given.tests) if path not in sources]
    names = [author_sources.importable_name(path) + SUFFIX for path in sources]
    if len(set(names)) < len(names) or len(names) > MAX_NOTEBOOKS:
        raise InputError(
            f"{given.tests} needs 1 to {MAX_NOTEBOOKS} notebooks, with distinct names."
        )
    for source in sources:
        _check(source)
    folder = TestsFolder(work / "tests", sources[0].parent)
    solutions, starters, by_hand = [], [], []
    for source, name, made in zip(sources, names, _release(sources, given, work), strict=True):
        solutions.append(work / "solution" / name)
        if made["has_answers"]:
            write_atomically(solutions[-1], made["solution"])
            write_atomically(starter := work / "starter" / name, made["release"])
            write_atomically(starter, templates.without_marks(starter))
            starters.append(starter)
        else:  # no code is marked as an answer, so the starter is made as for any notebook
            write_atomically(solutions[-1], made["release"])
        folder.data |= _pictures_in(made["release"], source.parent)
        cells = [SourceCell(**cell) for cell in made["cells"]]
        by_hand += [cell.id for cell in cells if cell.is_marked_by_hand]
        if tests := list(tests_of(cells, source)):
            folder.add(name, tests, sources)
    notes = ["Each test cell is now a test in the assignment's tests. Edit them there."]
    if by_hand:
        listed = ", ".join(by_hand)
        notes.append(f'A person marks {listed}. Add a part with kind = "manual" for that.')
    files = AuthorFiles(
        folder.path,
        _renamed(given, names, work) or solutions,
        given.packages,
        given.templates or starters,
        [*given.provided, *folder.provided],
    )
    return Conversion(
        files, folder.original_folder, folder.data, failures=folder.failures, notes=notes
    )


def _notebooks_in(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(each for each in path.glob(f"*{SUFFIX}") if not each.name.startswith("."))
    return [path] if path.suffix == SUFFIX else []


def _pictures_in(notebook: str, folder: Path) -> FilePaths:
    """The pictures beside a notebook that its text shows."""
    names = _PICTURE.findall(notebook)
    return {name: folder / name for name in names if (folder / name).is_file()}


def _has_test_cell(notebook: Path) -> bool:
    for cell in templates.read_notebook(notebook).cells:
        match cell:
            case {"cell_type": "code", "metadata": {"nbgrader": {"grade": True} as fields}}:
                if not fields.get("solution"):
                    return True
    return False


def _check(source: Path) -> None:
    notebook = templates.read_notebook(source)
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if str(language).lower() != "python":
        raise InputError(f"{source} is a notebook for {language}, and only Python's can be graded.")
    seen = set()
    for number, cell in enumerate(notebook.cells, 1):
        where = f"{source}, cell {number}"
        table = cell.metadata.get("nbgrader", {})
        fields = read_fields(_CellFields, table, f"{where}, in nbgrader's metadata")
        if fields.grade and (not fields.grade_id or fields.points is None):
            raise InputError(f"{where}: a graded cell needs an id and its points.")
        if fields.grade or fields.solution or fields.locked:
            if fields.grade_id in seen:
                raise InputError(f"{where}: an earlier cell has the id {fields.grade_id} too.")
            seen |= {fields.grade_id} - {""}


def _release(sources: list[Path], given: AuthorFiles, work: Path) -> list[dict[str, Any]]:
    """What `tool_scripts/nbgrader_release.py` makes of each notebook."""
    folder = sources[0].resolve().parent
    nearby = [folder, *folder.parents[:3]]
    roots = [each for each in nearby if (each / "nbgrader_config.py").is_file()]
    roots += [each for each in nearby if (each / "autotests.yml").is_file()]
    files = {path.name: path for path in sources}
    text = "\n".join(map(author_sources.python_text, sources))
    packages: list[str] = []
    if re.search(r"#.*AUTOTEST", text):  # nbgrader runs the solution to write those tests
        packages = requirements(author_sources.imports(files), text, given.packages, [folder])
    request = {"notebooks": [path.resolve() for path in sources]}
    made: list[dict[str, Any]] = run_tool(
        NBGRADER, request, roots[0] if roots else folder, work, packages
    )["notebooks"]
    return made


def _renamed(given: AuthorFiles, names: list[str], work: Path) -> list[Path]:
    """The solutions that the author gave, each under the name of its source."""
    paths = []
    for path in given.solutions:
        paths += _notebooks_in(path) or [path]
    notebooks = [path for path in paths if path.suffix == SUFFIX]
    if paths and len(notebooks) != len(names):
        raise InputError(f"Give --solution a notebook for each of {', '.join(names)}, or none.")
    for path, name in zip(sorted(notebooks), names, strict=False):
        copy = work / "given" / name
        write_atomically(copy, templates.without_hidden_tests(path))
        paths[paths.index(path)] = copy
    return paths
