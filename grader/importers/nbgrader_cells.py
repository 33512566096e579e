"""Turns the test cells of an nbgrader notebook into a pytest file, with one test for each.

`grader new --from-pytest NOTEBOOK` calls this on the author's machine. The assertions then run on
the host, like any other tests, and the copies in a student's notebook count for nothing.
"""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.errors import InputError
from grader.files import read_text
from grader.importers import author_sources
from grader.model import cells
from grader.model.source import parse

_HIDDEN = re.compile(
    r"^[ \t]*#+ *BEGIN HIDDEN TESTS\b.*?(END HIDDEN TESTS\b|\Z)", re.I | re.M | re.S
)


@dataclass(frozen=True)
class NotebookTests:
    file: str
    source: str
    cell_numbers: dict[str, int]  # by the name of the test
    by_hand: list[str]  # the cells that a person marks

    def about_original(self, message: str, notebook: Path) -> str:
        """The message, with each test's cell in place of its line."""
        for name, number in self.cell_numbers.items():
            pattern = rf"^.*{self.file}, line \d+(?=: the reference fails {name}\.)"
            place = f"{notebook}, cell {number}".replace("\\", r"\\")
            message = re.sub(pattern, place, message, flags=re.M)
        return message


def read_test_cells(notebook: Path) -> NotebookTests:
    module = author_sources.importable_name(notebook)
    code = {
        cell.number: cell.source for cell in cells.cells_of(author_sources.python_text(notebook))
    }
    imports: list[str] = []
    functions, numbers, by_hand = [], {}, []
    for number, cell in enumerate(json.loads(read_text(notebook)).get("cells", ()), 1):
        about = _nbgrader_table(cell)
        id = re.sub(r"\W", "_", str(about.get("grade_id", number)), flags=re.ASCII)
        if about.get("task") or (about.get("grade") and about.get("solution")):
            by_hand.append(id)
        elif about.get("grade") and number in code:
            where = f"{notebook}, cell {number}"
            for name, source, marks in _tests(f"test_{id}", code[number], about.get("points", 0)):
                name += f"_{number}" if name in numbers else ""
                functions.append(_function(name, source, marks, where))
                numbers[name] = number
            imports += _imports(code[number])
    if not functions:
        raise InputError(
            f"{notebook} has no cell that nbgrader marks as a test. "
            "For otter's tests, give --from-doctest."
        )
    head = [
        f'"""The test cells of {module}.ipynb."""\n',
        f"import pytest\n\nimport {module} as submission\nfrom {module} import *",
        *dict.fromkeys(imports),
    ]
    source = "\n\n\n".join(["\n".join(head), *functions]) + "\n"
    return NotebookTests(f"test_{module}.py", source, numbers, by_hand)


def _nbgrader_table(cell: object) -> dict[str, Any]:
    match cell:
        case {"metadata": {"nbgrader": dict(table)}}:
            return table
    return {}


def _tests(name: str, source: str, points: object) -> list[tuple[str, str, list[str]]]:
    """A cell with hidden lines earns its points whole, and the rest is shown for no points."""
    shown, worth = _HIDDEN.sub("", source), f"points({points!r})"
    if shown == source:
        return [(name, source, ["public", worth])]
    if any(isinstance(node, (ast.Assert, ast.Call)) for node in ast.walk(_tree(shown))):
        return [(f"{name}_public", shown, ["public", "points(0)"]), (name, source, [worth])]
    return [(name, source, [worth])]


def _tree(source: str) -> ast.Module:
    return parse(source) or ast.Module([], [])


def _imports(source: str) -> list[str]:
    """A later cell may rely on them."""
    return [ast.unparse(node) for node in _tree(source).body if _is_import(node)]


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, (ast.Import, ast.ImportFrom))


def _function(name: str, source: str, marks: list[str], where: str) -> str:
    if (tree := parse(source)) is None:
        raise InputError(f"{where}: Python cannot read this.")
    (function,) = ast.parse(f"def {name}(): pass").body
    assert isinstance(function, ast.FunctionDef)
    tree = _InTheNotebook(tree).visit(tree)
    function.body = [node for node in tree.body if not _is_import(node)] or function.body
    return "".join(f"@pytest.mark.{mark}\n" for mark in marks) + ast.unparse(function)


class _InTheNotebook(ast.NodeTransformer):
    """A cell may delete one of the student's functions, to see whether another calls it."""

    def __init__(self, tree: ast.Module) -> None:
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        self._deleted = {node.id for node in names if isinstance(node.ctx, ast.Del)}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._deleted:
            return node
        return ast.Attribute(ast.Name("submission"), node.id, node.ctx)
