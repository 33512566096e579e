"""Finds all that a suite of tests needs beside it: conftest.py, its own modules and its data.

`assignment_draft.py` calls this on the author's machine. Sources are parsed, and never run.
"""

from pathlib import Path
from typing import NamedTuple

from grader.importers import author_sources
from grader.importers.author_sources import FilePaths
from grader.importers.data_files import mentioned_files
from grader.importers.file_paths import Solution
from grader.importers.libraries import is_library
from grader.runner.modules import module_name


class SuiteFiles(NamedTuple):
    """Each by its path from `root`."""

    root: Path
    tests: FilePaths  # each of these is a part
    sources: FilePaths  # those, and what they import
    data: FilePaths


def find_suite_files(test_files: FilePaths, folder: Path, solution: Solution) -> SuiteFiles:
    """Tests that need what is in the project's folder have that as their root."""
    found = _from_root(test_files, folder, solution)
    steps, root = "", folder.resolve()
    for _ in range(2):
        steps, root = f"{root.name}/{steps}", root.parent
        if not _may_be_the_project(root, steps, solution):
            break
        wider = _from_root(
            {steps + name: path for name, path in test_files.items()}, root, solution
        )
        if _paths(wider) - _paths(found) or _imports_own_folder(found, steps):
            # A file beside the tests may still be named from there.
            found = wider._replace(data=wider.data | _not_named_from(root, found.data, wider))
    return found


def _may_be_the_project(root: Path, steps: str, solution: Solution) -> bool:
    """Never a folder that only happens to be above the tests, nor a package of the solution's."""
    if not all(step.replace("-", "_").isidentifier() for step in steps.split("/")[:-1]):
        return False
    is_package = steps.partition("/")[0] in {name.partition("/")[0] for name in solution.files}
    return (
        author_sources.is_test(Path(steps.partition("/")[0]))
        and not is_package
        and root != root.parent
    )


def _imports_own_folder(found: SuiteFiles, steps: str) -> bool:
    """As in `from tests.helpers import x`."""
    return steps.partition("/")[0] in author_sources.imports(found.sources)


def _paths(found: SuiteFiles) -> set[Path]:
    return {path.resolve() for path in (found.sources | found.data).values()}


def _not_named_from(root: Path, data: FilePaths, wider: SuiteFiles) -> FilePaths:
    """The files as they lie from the wider root, and as a test that runs beside them names them."""
    moved = {path.resolve().relative_to(root).as_posix(): path for path in data.values()}
    return {name: path for name, path in (data | moved).items() if name not in wider.data}


def _from_root(test_files: FilePaths, root: Path, solution: Solution) -> SuiteFiles:
    folders = {root}
    for name in test_files:
        folders |= {root / parent for parent in Path(name).parents}
    sources = dict(test_files)
    for folder in sorted(folders):
        for path in (folder / "conftest.py", folder / "__init__.py"):
            if path.is_file() and not _is_solutions(path, solution):
                sources[path.relative_to(root).as_posix()] = path
    theirs = {module_name(name).partition(".")[0] for name in solution.files}
    size = 0
    while size < (size := len(sources)):
        for folder in sorted(folders):
            prefix = "" if folder == root else f"{folder.relative_to(root).as_posix()}/"
            for module in sorted(author_sources.imports(sources) - theirs):
                for name, path in _helper_files(folder, module).items():
                    sources.setdefault(prefix + name, path)
        sources = _on_the_authors_path(sources, root, theirs) | sources
    if not _has_relative_imports(sources) and "__init__.py" not in test_files:
        sources.pop("__init__.py", None)
    for path in sources.values():
        author_sources.python_text(path)
    data = {}
    for folder in sorted(folders):
        for path in mentioned_files(sources, folder).values():
            data[path.relative_to(root).as_posix()] = path
    return SuiteFiles(root, test_files, sources, data)


def _on_the_authors_path(sources: FilePaths, root: Path, theirs: set[str]) -> FilePaths:
    """Modules deeper in the folder of tests, which pytest's `pythonpath` lets the tests import."""
    if not author_sources.is_test(Path(root.resolve().name)):
        return {}
    known = theirs | {Path(step).stem for name in sources for step in name.split("/")}
    found = {}
    for module in sorted(author_sources.imports(sources) - known):
        paths = list(root.rglob(f"{module}.py")) if module.isidentifier() else []
        if len(paths) == 1 and not is_library(module):
            found[paths[0].name] = paths[0]
    return found


def _helper_files(folder: Path, module: str) -> FilePaths:
    """A folder of data or notes that is named like a library is not that library."""
    is_code = (folder / f"{module}.py").is_file() or (folder / module / "__init__.py").is_file()
    return author_sources.module_files(folder, module) if is_code or not is_library(module) else {}


def _has_relative_imports(sources: FilePaths) -> bool:
    return any(getattr(node, "level", 0) for node in author_sources.nodes_of(sources))


def _is_solutions(path: Path, solution: Solution) -> bool:
    return path.resolve() in {file.resolve() for file in solution.files.values()}
