"""Turns the test cells of an nbgrader notebook into tests, which `notebook_cells` runs.

`from_nbgrader.py` calls this on the author's machine. Sources are parsed, and never run.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from grader.errors import InputError
from grader.importers.written_tests import WrittenTest, identifier, literal
from grader.model.source import names_read_by, names_set_by, parse, python_in_cell
from grader.model.statements import FUNCTIONS, first_line

# The lines of IPython's that change no verdict.
_HARMLESS_MAGIC = re.compile(r"^%(%time|matplotlib\b.*|(re)?load_ext .*|autoreload\b.*) *$", re.M)
_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFINITIONS = (*_IMPORTS, *FUNCTIONS, ast.ClassDef)


class SourceCell(NamedTuple):
    """A cell of the author's notebook, once nbgrader has written out its AUTOTEST lines."""

    number: int  # in the author's file; 0 for a cell of the course's header or footer
    id: str
    code: str  # empty unless it is a code cell
    shown: str  # what is left of that without the hidden tests
    points: float
    is_test: bool
    is_marked_by_hand: bool


@dataclass
class _Names:
    """Whose each name is, at some place in the notebook."""

    of_notebook: set[str] = field(default_factory=set)  # what the solution goes on to use
    definitions: set[str] = field(default_factory=set)  # its functions, classes and imports
    of_tests: set[str] = field(default_factory=set)  # last set by a test cell
    of_hidden_tests: set[str] = field(default_factory=set)
    replaced: set[str] = field(default_factory=set)  # tests' names that a cell has since set


def tests_of(cells: Sequence[SourceCell], source: Path) -> Iterator[WrittenTest]:
    names = _Names()
    taken: set[str] = set()
    for index, cell in enumerate(cells):
        if not cell.is_test:
            statements = _solution_in([cell])
            assigned = _assigned(statements)
            names.definitions |= _assigned([s for s in statements if isinstance(s, _DEFINITIONS)])
            names.replaced |= assigned & names.of_tests
            names.of_tests -= assigned
            names.of_hidden_tests -= assigned
            continue
        name = identifier(cell.id)
        if name in taken:
            name += f"_{len(taken)}"
        taken |= {name, f"{name}_public"}
        names.of_notebook = _names_still_used(cells[:index], cells[index:])
        origin = f"{source}, cell {cell.number}"
        test = WrittenTest(name, origin, "", "", cell.points, is_public=True, place=cell.id)
        yield from _tests_of_cell(test, cell, names)


def _tests_of_cell(test: WrittenTest, cell: SourceCell, names: _Names) -> Iterator[WrittenTest]:
    """A cell earns its points whole. The lines above its hidden ones are also a public test."""
    code, shown = (_HARMLESS_MAGIC.sub("", dedent(text)) for text in (cell.code, cell.shown))
    if (tree := parse(code)) is None:
        raise InputError(
            f"{test.origin}: Python cannot read this test. Move any line that starts with % or ! "
            "to a read-only cell above it."
        )
    if code.strip() == shown.strip():
        yield _with_code(test, code, names)
        return
    lines = code.split("\n")
    cut = _first_hidden_line(tree, lines, shown.split("\n"))
    above, below = "\n".join(lines[:cut]), "\n".join(lines[cut:])
    nodes = (node for statement in _statements(above) for node in ast.walk(statement))
    if any(isinstance(node, (ast.Assert, ast.Call)) for node in nodes):
        public = _with_code(replace(test, name=f"{test.name}_public", points=0), above, names)
        yield public
        test, code = replace(test, needs=[public.name]), below
    yield _with_code(replace(test, is_public=False), code, names)


def _first_hidden_line(tree: ast.Module, lines: list[str], shown: list[str]) -> int:
    """Its index, or that of the start of the statement that it is in."""
    cut = 0
    while cut < min(len(lines), len(shown)) and lines[cut] == shown[cut]:
        cut += 1
    for statement in tree.body:
        if first_line(statement) <= cut < (statement.end_lineno or 0):
            return first_line(statement) - 1
    return cut


def _with_code(test: WrittenTest, code: str, names: _Names) -> WrittenTest:
    statements = _statements(code)
    assigned = _assigned(statements)
    own: set[str] = set()
    for statement in statements:
        if (names_read_by(statement) - own) & names.of_hidden_tests:
            test = replace(test, is_public=False)  # it cannot run without a hidden test
        own |= names_set_by(statement)
    arguments = [literal(code.strip("\n"), "    ")]
    not_imported = _assigned([each for each in statements if not isinstance(each, _IMPORTS)])
    if in_notebook := sorted(not_imported & names.of_notebook):
        arguments.append(f"in_notebook={in_notebook!r}")
    if names.replaced:
        arguments.append(f"forget={sorted(names.replaced)!r}")
    call = f"notebook.run({', '.join(arguments)})"
    body = f"    {call}"
    if test.points and statements and isinstance(statements[-1], ast.Expr):
        body = f"    value = {call}\n"
        body += f'    record_property("partial_credit", share_of(value, {test.points!r}))'
    names.replaced = set()
    names.of_tests |= assigned
    if test.is_public:
        names.of_hidden_tests -= assigned
    else:
        names.of_hidden_tests |= assigned - names.definitions
    return replace(test, body=body, code=code)


def _names_still_used(before: Sequence[SourceCell], after: Sequence[SourceCell]) -> set[str]:
    """The solution's functions and classes, the globals that they read, and what later cells do."""
    used: set[str] = set()
    for statement in reversed(_solution_in(after)):
        used = (used - names_set_by(statement)) | names_read_by(statement)
    for statement in _solution_in(before):
        if isinstance(statement, (*FUNCTIONS, ast.ClassDef)) or "Lambda(" in ast.dump(statement):
            used |= names_set_by(statement) | names_read_by(statement)
    return used


def _solution_in(cells: Sequence[SourceCell]) -> list[ast.stmt]:
    statements = []
    for cell in cells:
        if not cell.is_test:
            statements += _statements(python_in_cell(cell.code))
    return statements


def _assigned(statements: Sequence[ast.stmt]) -> set[str]:
    return set().union(*map(names_set_by, statements))


def _statements(code: str) -> list[ast.stmt]:
    tree = parse(code)
    return tree.body if tree else []
