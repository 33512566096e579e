"""Works out, from what the tests import, which path each of an author's files has in an assignment.

`assignment_draft.py` calls this for `new`. With `from shop.cart import Cart`, the file
src/shop/cart.py is shop/cart.py; with `from src.shop.cart import Cart` it keeps its whole path.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.scaffold import HOMES
from grader.errors import InputError
from grader.importers import author_sources
from grader.importers.author_sources import FilePaths
from grader.importers.libraries import is_library
from grader.model.cells import SUFFIX
from grader.runner.modules import module_name

MAX_DEPTH = 3  # folders between the one that is given and the code in it


@dataclass
class Solution:
    """The author's files, by their paths in the assignment."""

    written: FilePaths = field(default_factory=dict)  # students write these
    provided: FilePaths = field(default_factory=dict)  # and get these whole
    roots: list[Path] = field(default_factory=list)  # the folders that imports start from
    renamed: list[str] = field(default_factory=list)  # a sentence for each guess

    @property
    def files(self) -> FilePaths:
        return self.written | self.provided

    @property
    def main(self) -> str:
        """A notebook, or else the top of the first package, or else the first file."""
        notebooks = [name for name in self.written if name.endswith(SUFFIX)]
        packaged = [name for name in self.written if "/" in name]
        packaged.sort(key=lambda name: (name.count("/"), not name.endswith("/__init__.py")))
        return (notebooks or packaged or list(self.written))[0]


def find_solution(given: Sequence[Path], tests: FilePaths, tests_folder: Path) -> Solution:
    """Each path is a module, a notebook, a package, or a folder that holds some of them."""
    for path in given:
        if not path.is_dir():
            author_sources.python_text(path)  # a file that cannot be read is reported first
    helpers = author_sources.with_local_imports(
        tests, [tests_folder], [path.stem for path in given]
    )
    imported, named = author_sources.dotted_imports(helpers), author_sources.dotted_texts(helpers)
    imported |= author_sources.started_scripts(helpers)
    solution = Solution()
    for path in given:
        name = _import_name(path, imported) or _import_name(path, {n for n in named if "." in n})
        if name is None and path.is_dir() and (held := _held_in(path, imported, named, tests)):
            for entry, entry_name in held.items():
                _add(solution, entry, entry_name)
            inside = author_sources.with_local_imports(solution.written, solution.roots)
            solution.written |= {n: p for n, p in inside.items() if _is_within(p, path)}
            continue
        if name is None and not solution.written:
            name = _other_name(path, imported, named, tests, tests_folder)
            inner = author_sources.sources_in(path) if path.is_dir() else []
            if (
                len(inner) == 1
                and _import_name(inner[0], {n.partition(".")[2] for n in imported}) is None
            ):
                path = inner[0]  # a folder that holds one module, and is no package
            if name != path.stem:
                solution.renamed.append(f"{path} is what the tests import as {name}.")
        _add(solution, path, name or path.stem)
    if not solution.written:
        raise InputError(f"{given[0]} holds no Python file.")
    _add_imported(solution)
    return solution


def mark_provided(solution: Solution, given: Sequence[Path], tests: FilePaths) -> None:
    """Give students these modules whole, whether or not they are among the solution's files."""
    for path in given:
        own = [
            name
            for name, file in solution.files.items()
            if _is_within(file, path) or f"/{name}".endswith(f"/{path.as_posix()}")
        ]
        for name in own:
            if name in solution.written:
                solution.provided[name] = solution.written.pop(name)
        if not own:
            if not path.is_dir():
                author_sources.python_text(path)
            importers = author_sources.dotted_imports(tests | solution.files)
            extra = Solution(roots=solution.roots)
            _add(extra, path, _import_name(path, importers) or path.stem)
            solution.provided |= extra.written
            solution.written = {n: p for n, p in solution.written.items() if n not in extra.written}
    if not solution.written:
        raise InputError("Every file of the solution is --provided, so students would write none.")
    _add_imported(solution)


def find_template(solution: Solution, given: Sequence[Path]) -> FilePaths:
    """The author's own starter files, with the modules that those import."""
    found: FilePaths = {}
    for path in given:
        if not path.exists():
            raise InputError(f"{path}: No such file or directory.")
        matched = _starters_in(path, solution) if path.is_dir() else _starter(path, solution)
        if not matched:
            raise InputError(f"{path} has no template for {', '.join(solution.written)}.")
        for name, file in matched.items():
            if name in solution.written and file.resolve() == solution.written[name].resolve():
                raise InputError(f"{file} is the solution itself, so it cannot be the template.")
        roots = [file.resolve().parents[name.count("/")] for name, file in matched.items()]
        taken = {module_name(name) for name in solution.files if "/" not in name}
        imported = author_sources.with_local_imports(
            matched, list(dict.fromkeys(roots)), taken, strict=False
        )
        found |= author_sources.without_other_tests(imported, matched)
    return {name: file for name, file in found.items() if name not in solution.provided}


def _starter(path: Path, solution: Solution) -> FilePaths:
    by_name = [name for name in solution.written if f"/{name}".endswith(f"/{path.name}")]
    by_kind = [name for name in solution.written if name.endswith(path.suffix)]
    by_path = [name for name in by_name if path.resolve().as_posix().endswith(f"/{name}")]
    for names in (by_path, by_name, by_kind):
        if len(names) == 1:
            return {names[0]: path}
    return {}


def _starters_in(folder: Path, solution: Solution) -> FilePaths:
    """The folder may hold the package, or be the package under any name."""
    answers = {path.resolve() for path in solution.written.values()}
    files = [path for path in author_sources.sources_in(folder) if path.resolve() not in answers]
    files.sort(key=lambda path: len(path.parts))
    found = {}
    for name in solution.written:
        inner = folder / name.partition("/")[2]
        ending = [path for path in files if path.resolve().as_posix().endswith(f"/{name}")]
        if ending or inner in files:
            found[name] = ending[0] if ending else inner
    if not found and len(files) == 1:
        return _starter(files[0], solution)
    return found


def _add(solution: Solution, path: Path, name: str) -> None:
    """`name` is the dotted one under which the file or the package is imported."""
    place = name.replace(".", "/")
    if path.is_dir():
        for file in author_sources.sources_in(path):
            if file.suffix != SUFFIX:
                solution.written[f"{place}/{file.relative_to(path).as_posix()}"] = file
    elif path.suffix == SUFFIX:
        solution.written[name + SUFFIX] = path
    else:
        solution.written[f"{place}.py"] = path
    root = path.resolve().parents[0 if path.suffix == SUFFIX else name.count(".")]
    if root not in solution.roots:
        solution.roots.append(root)


def _add_imported(solution: Solution) -> None:
    """What the solution imports from beside it, and the rest of its packages, are provided."""
    taken = [module_name(name) for name in solution.files if "/" not in name]
    found = author_sources.with_local_imports(solution.files, solution.roots, taken)
    for name, path in author_sources.without_other_tests(found, solution.files).items():
        if name not in solution.written:
            solution.provided.setdefault(name, path)


def _import_name(path: Path, imported: set[str]) -> str | None:
    """The end of the path that the tests import it by."""
    if path.suffix == SUFFIX:
        return path.stem if path.stem in imported else None
    full = path.resolve()
    if _is_named_after_its_module(full, imported):
        return None
    if full.stem == full.parent.name and _is_named_after_its_module(full.parent, imported):
        return full.stem
    steps = [*full.parent.parts[1:], full.stem]
    for count in range(min(MAX_DEPTH + 2, len(steps)), 0, -1):
        dotted = ".".join(steps[-count:])
        if any(f"{name}.".startswith(f"{dotted}.") for name in imported):
            return dotted
    if (full.parent / "__init__.py").is_file() and (outer := _import_name(full.parent, imported)):
        return f"{outer}.{full.stem}"
    return None


def _is_named_after_its_module(folder: Path, imported: set[str]) -> bool:
    """Whether the folder `gcd` is no package, and `from gcd import gcd` means gcd/gcd.py's own."""
    name, module = folder.name, folder / f"{folder.name}.py"
    if not module.is_file() or (folder / "__init__.py").exists():
        return False
    if any(each.startswith(f"{name}.{name}.") for each in imported):
        return False
    nodes = author_sources.nodes_of({module.name: module})
    defined = [node.name for node in nodes if isinstance(node, (ast.FunctionDef, ast.ClassDef))]
    return name in imported or any(f"{name}.{each}" in imported for each in defined)


def _held_in(
    folder: Path, imported: set[str], named: set[str], tests: FilePaths
) -> dict[Path, str]:
    """The modules and packages in a folder that the tests import, each at its shallowest."""
    test_folders = {path.resolve().parent for path in tests.values()}
    found: dict[str, Path] = {}
    level = [folder]
    for _ in range(MAX_DEPTH):
        entries = [entry for each in level for entry in _entries(each, test_folders)]
        level, earlier = [], set(found)
        for entry in entries:
            wanted = imported | {n for n in named if "." in n or entry.suffix == SUFFIX}
            name = _import_name(entry, wanted)
            if entry.is_dir() and (name is None or not author_sources.sources_in(entry)):
                level.append(entry)
            elif name in found and name not in earlier:
                raise InputError(f"Both {found[name]} and {entry} could be {name}. Give one.")
            elif name is not None:
                found.setdefault(name, entry)
    return {path: name for name, path in found.items()}


def _entries(folder: Path, test_folders: set[Path]) -> list[Path]:
    ours = HOMES if (folder / "course.toml").exists() else ()
    entries = []
    for path in sorted(folder.iterdir()):
        is_code = path.is_dir() or path.suffix in (".py", SUFFIX)
        is_other = author_sources.is_clutter(Path(path.name)) or author_sources.is_test(
            Path(path.name)
        )
        if (
            is_code
            and not is_other
            and path.name not in ours
            and path.resolve() not in test_folders
        ):
            entries.append(path)
    return entries


def _other_name(
    path: Path, imported: set[str], named: set[str], tests: FilePaths, tests_folder: Path
) -> str:
    """The name under which the tests import a solution that is saved under another."""
    tops = {name.partition(".")[0] for name in imported}
    unknown = {name for name in tops if not is_library(name)}
    named_like_tests = {subject(name) for name in tests} & tops
    beside = (tests_folder, tests_folder.resolve().parent)
    absent = {n for n in unknown if not any(author_sources.module_files(f, n) for f in beside)}
    for candidates in (named_like_tests, absent, unknown):
        if len(candidates) == 1:
            return candidates.pop()
    if (
        any(path.stem in author_sources.python_text(test) for test in tests.values())
        or path.stem in named
    ):
        return path.stem  # as in importlib.import_module("NAME")
    advice = f"Name {path} after the module that they test"
    if unknown:
        advice += f": one of {', '.join(sorted(unknown))}"
    raise InputError(f"The tests do not import {path.stem or path.resolve().name}. {advice}.")


def subject(test_file: str) -> str:
    """`stack` for test_stack.py or stack_test.py."""
    return re.sub(r"^test_|_test$", "", Path(test_file).stem)


def _is_within(path: Path, other: Path) -> bool:
    return path.resolve().is_relative_to(other.resolve())
