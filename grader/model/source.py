"""Reads a submission's source as text and syntax. Nothing here runs it."""

from __future__ import annotations

import ast
import re
import textwrap
import threading
import warnings
from functools import lru_cache

from grader.model.cells import cells_of, has_cells
from grader.model.statements import free_names

MAX_SOURCE = 200_000  # characters; a longer file is refused at intake

_PARSING = threading.Lock()  # the parser of some Python versions is not safe in threads
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_LINE_START = r"^([ \t]{0,99}(?:\w[\w.,\[\] ]{0,99}= *)?)"  # a margin, and perhaps an assignment
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d+\]:| +\.\.\.:) ", re.M)
_TIMED = re.compile(_LINE_START + r"%(?:time|timeit|prun) +(?:-[nr] *\d+ +|-\w +)*", re.M)
_COMMAND = re.compile(
    _LINE_START + r"(?:(?:%%?[a-zA-Z]|!(?!=)|\?)(?:.*\\\n)*.*|[\w.*]{1,200}\?\??$)", re.M
)


@lru_cache(maxsize=32)
def parse(text: str) -> ast.Module | None:
    """The syntax tree of a file, or None if it cannot be parsed.

    The tree is cached, so callers must not change it. A notebook's tree joins those of its cells,
    and leaves out any cell that cannot be parsed.
    """
    if not has_cells(text):
        return _parse(text)
    whole = ast.Module([], [])
    for cell in cells_of(text):
        if tree := _parse(python_in_cell(cell.source)):
            whole.body += ast.increment_lineno(tree, cell.heading_line).body
    return whole


def python_in_cell(source: str) -> str:
    """A notebook's cell as plain Python, without IPython's prompts, magics and shell commands.

    Every line keeps its number. The result is for reading only, and must never be run.
    """
    if _parse(source) is not None:
        return source
    source = _PROMPT.sub("", textwrap.dedent(source))
    source = _TIMED.sub(r"\1", source)
    return _COMMAND.sub(lambda found: f"{found[1]}None" + "\n" * found[0].count("\n"), source)


def _parse(text: str) -> ast.Module | None:
    try:
        with _PARSING, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text) if len(text) <= MAX_SOURCE else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def functions(text: str) -> dict[str, ast.FunctionDef]:
    """The top-level functions, by name. There are none in a file that cannot be parsed."""
    tree = parse(text)
    if tree is None:
        return {}
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def names_set_by(node: ast.AST) -> set[str]:
    """The names that a statement assigns, defines, imports or deletes in its own scope."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        return {node.id}
    names: set[str] = set()
    if not isinstance(node, (ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            names |= names_set_by(child)
    return names


def names_read_by(statement: ast.stmt) -> set[str]:
    """The globals whose values a statement may use, now or when a function of it is called."""
    read: set[str] = set()
    loop_variables: set[str] = set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load() | ast.Del()) | ast.AugAssign(ast.Name(name)):
                read.add(name)
            case ast.For(target=target) | ast.comprehension(target=target):
                loop_variables |= names_set_by(target)
    return (read - loop_variables) & free_names(statement)


def without_trial_runs(text: str) -> str:
    """The text with the student's own trial runs blanked out. Every line keeps its number.

    A trial run is a top-level statement that uses one of the file's functions, `open`, `exit`,
    `quit` or the result of an earlier trial run. It stays if it sets a name that a function needs.
    """
    tree = parse(text)
    if tree is None:
        return text
    needed: set[str] = set()
    for node in tree.body:
        if isinstance(node, _DEFINITIONS):
            needed |= _outside_names(node)
    trial_names = {"open", "exit", "quit", *functions(text)}
    lines = text.split("\n")
    for node in tree.body:
        assigned = _names(node, ast.Store)
        if isinstance(node, _DEFINITIONS) or assigned & needed:
            continue
        if _outside_names(node) & trial_names:
            trial_names |= assigned
            for index in range(node.lineno - 1, node.end_lineno or node.lineno):
                lines[index] = ""
    return "\n".join(lines)


def _outside_names(node: ast.AST) -> set[str]:
    """The names that a statement takes from outside itself."""
    arguments = {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
    return _names(node, ast.Load) - _names(node, ast.Store) - arguments


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}
