"""Finds the functions and files that an author wrote, but that nothing would call or read.

It reads sources on the host. `build` refuses an unused function that may be a misnamed judge,
driver or generator, since that changes marks. `verify` reports all the rest.
"""

import ast
import difflib
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.course.folder import Assignment
from grader.errors import InputError
from grader.files import read_text
from grader.kinds.builders import builder_of
from grader.kinds.table import KINDS

_STAFF_FILES = ("cases.py", "driver.py", "judge.py", "draw.py")


def refuse_unused_functions(assignment: Assignment) -> None:
    """Refuse a function that may have been meant as one that the grader looks for."""
    if faults := [fault for fault, may_change_marks in _unused(assignment) if may_change_marks]:
        raise InputError("\n".join(faults))


def _unused(assignment: Assignment) -> Iterator[tuple[str, bool]]:
    """Each public function that neither the grader calls nor other code names."""
    called = _called_functions(assignment)
    trees = _trees(assignment.folder.glob("*.py"))
    statements = [node for tree in trees.values() for node in tree.body]
    mentions = {node: _mentioned(node) for node in statements}
    for path, tree in trees.items():
        if path.name not in called:
            continue
        defined = {name: node for node in tree.body for name in _defined(node)}
        lacking = [name for name in called[path.name] if name not in defined]
        by_computed_name = not _mentioned(tree).isdisjoint(("globals", "vars", "modules"))
        for name, node in defined.items():
            is_named = any(name in names for other, names in mentions.items() if other is not node)
            if name.startswith("_") or name in called[path.name] or is_named:
                continue
            fault = f"{path}, line {node.lineno}: nothing uses {name}."
            if close := difflib.get_close_matches(name.lower(), lacking, 1, cutoff=0.7):
                # A constant may well be named after a part.
                if isinstance(node, ast.FunctionDef) or _could_be_a_function(node):
                    yield f"{fault} Did you mean {close[0]}?", True
            elif _is_plain_function(node) and not by_computed_name:
                yield f"{fault} {_advice(called[path.name])}", _could_stand_in(node, lacking)


def _could_stand_in(function: ast.stmt, lacking: Collection[str]) -> bool:
    """Whatever the grader calls takes two arguments, and a function that it lacks has a default."""
    return bool(lacking) and isinstance(function, ast.FunctionDef) and len(function.args.args) == 2


def unread_files(assignment: Assignment) -> Iterator[str]:
    """A fault for each file that lies where the grader looks, but that it does not read."""
    yield from (fault for fault, _ in _unused(assignment))
    main = assignment.solution_file
    suffix = Path(main).suffix
    for path in _visible(assignment.reference_folder / "wrong"):
        if path.suffix != ".toml" or path.is_dir():
            yield f"{path} is not read. A known mistake is a file wrong/NAME.toml."
    for path in _visible(assignment.reference_folder / "accepted"):
        if path.is_dir() and path.with_name(path.name + suffix).exists():
            yield f"{path}{suffix} is not read, since a folder has that name. Rename one of them."
        elif not ((path / main).is_file() if path.is_dir() else path.suffix == suffix):
            yield f"{path} is not read. Use accepted/NAME{suffix}, or accepted/NAME/{main}."
    trees = _trees(assignment.folder.glob("*.py"))
    mentioned = {name for tree in trees.values() for name in _mentioned(tree)}
    has_cases = bool(_called_functions(assignment)["cases.py"])
    for path in trees:
        if path.name == "cases.py" and not has_cases:
            yield f"{path} is not read, since no part has generated cases."
        elif path.name not in _STAFF_FILES and mentioned.isdisjoint((path.stem, path.name)):
            for close in difflib.get_close_matches(path.name.lower(), _STAFF_FILES, 1, cutoff=0.8):
                yield f"{path} is not read. Did you mean {close}?"
    for kind in KINDS:
        yield from builder_of(kind).unread_files(assignment, assignment.parts_by_kind.get(kind, []))


def _called_functions(assignment: Assignment) -> dict[str, list[str]]:
    called: dict[str, list[str]] = {file: [] for file in _STAFF_FILES}
    for kind, settings in assignment.parts_by_kind.items():
        for file, names in builder_of(kind).called_functions(settings).items():
            called[file] += names
    return called


def _advice(called: Collection[str]) -> str:
    names = ", ".join(dict.fromkeys(called)) or "nothing, for parts of these kinds"
    return f"In this file the grader calls {names}. Rename it, or start its name with _."


def _visible(folder: Path) -> list[Path]:
    """What is in a folder, without notes and what editors and systems leave there."""
    return [
        path
        for path in sorted(folder.glob("*"))
        if not path.name.lower().startswith((".", "__", "readme", "thumbs.db", "desktop.ini"))
        and not path.name.endswith("~")
    ]


def _trees(paths: Iterator[Path]) -> dict[Path, ast.Module]:
    trees = {}
    for path in sorted(paths):
        try:
            trees[path] = ast.parse(read_text(path))
        except (SyntaxError, ValueError, InputError):
            continue  # whatever runs the file reports that, with the line
    return trees


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Assign):
        return [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, ast.FunctionDef) else []


def _could_be_a_function(node: ast.stmt) -> bool:
    if not isinstance(node, ast.Assign) or any(name.isupper() for name in _defined(node)):
        return False
    return isinstance(node.value, (ast.Name, ast.Attribute, ast.Lambda, ast.Call))


def _is_plain_function(node: ast.stmt) -> bool:
    """A decorator may register a function, which is then called without its name."""
    return isinstance(node, ast.FunctionDef) and not node.decorator_list


def _mentioned(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Load()) | ast.Attribute(attr=name):
                names.add(name)
            case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                names.update(name.split("."))
            case ast.Constant(value=str(name)):
                names.add(name)
    return names
