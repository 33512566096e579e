"""Finds the values in the tests' source and data files, and a way to change each one.

`hidden_data.py` uses these on the author's machine. Sources are parsed, and never run.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.model.suite import Files

# A word of a text or a data file. One before `":` is a key of JSON, and so not data.
_WORD = re.compile(r"""\\.|(?P<word>[^\s,;|"':=()\[\]{}\\]++)(?!["']\s*:)""")
_NUMBER = re.compile(r"-?\d{1,99}(\.\d{1,99})?")
_OPPOSITES = {"true": "false", "false": "true", "True": "False", "False": "True", "null": "0"}
# The first two arguments of these name parts of the code, and are no test's input or answer.
_TAKES_NAMES = re.compile(
    r"(.*\.)?(namedtuple|NamedTuple|make_dataclass|\w*Enum|TypeVar|(get|set|has|del)attr"
    r"|patch|patch\.object|import_module|fixture)"
)
_OPERATIONS = (ast.BinOp, ast.Compare)


class Piece(NamedTuple):
    """One value, at a place in a line of a file. Its columns count characters."""

    file: str
    line: int
    start: int
    end: int
    text: str
    changed: str  # another value of the same type
    holder: int  # the first line of its statement, or 0 in a data file


def pieces_of_file(file: str, text: str) -> Iterator[Piece]:
    for number, row in enumerate(text.split("\n"), 1):
        yield from _words(file, number, row, 0, len(row), holder=0)


def pieces_of_statement(file: str, source: str, statement: ast.stmt) -> Iterator[Piece]:
    rows = source.split("\n")
    for node in _literals(statement):
        last = node.end_lineno or node.lineno
        for number in range(node.lineno, last + 1):
            row = rows[number - 1]
            start = _column(row, node.col_offset) if number == node.lineno else 0
            end = _column(row, node.end_col_offset) if number == last else len(row)
            if isinstance(node.value, (str, bytes)) and node.value.strip():
                if number == node.lineno:  # leave the prefix, as in r"..."
                    start += len(row[start:]) - len(row[start:].lstrip("rRbBuU"))
                yield from _words(file, number, row, start, end, statement.lineno)
            elif last == node.lineno:
                changed = repr(_another(node.value))
                yield Piece(file, number, start, end, row[start:end], changed, statement.lineno)


def with_changed(files: Files, pieces: Iterable[Piece]) -> Files:
    """The files with each of these values changed. Every line keeps its number."""
    rows: dict[str, list[str]] = {}
    for piece in sorted(pieces, reverse=True):
        if piece.file not in rows:
            rows[piece.file] = files[piece.file].split("\n")
        row = rows[piece.file][piece.line - 1]
        rows[piece.file][piece.line - 1] = row[: piece.start] + piece.changed + row[piece.end :]
    return {**files, **{file: "\n".join(lines) for file, lines in rows.items()}}


def _literals(node: ast.AST) -> Iterator[ast.Constant]:
    """The literals that are data: not names, keys, indexes, docstrings or parts of a formula."""
    children: Iterable[ast.AST] = ast.iter_child_nodes(node)
    match node:
        case ast.Constant():
            yield node
        case ast.Expr(value=ast.Constant()) | ast.JoinedStr():
            return
        case ast.Call(func=called, args=args) if _TAKES_NAMES.fullmatch(ast.unparse(called)):
            children = [child for child in children if child not in args[:2]]
        case ast.ClassDef(bases=[base, *_]) if ast.unparse(base).endswith("Enum"):
            return
        case ast.arguments():  # a default such as None or False only says that nothing was given
            children = [child for child in children if getattr(child, "value", True)]
        case ast.Subscript(value=value):
            children = [value]
        case ast.Dict(values=values):
            children = values
    is_formula = isinstance(node, _OPERATIONS) and any(map(_is_a_name, ast.walk(node)))
    for child in children:
        if not (is_formula and isinstance(child, ast.Constant)):
            yield from _literals(child)


def _is_a_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Name)


def _words(file: str, line: int, row: str, start: int, end: int, holder: int) -> Iterator[Piece]:
    for match in _WORD.finditer(row, start, end):
        if word := match["word"]:
            yield Piece(file, line, match.start(), match.end(), word, _another_word(word), holder)


def _another_word(word: str) -> str:
    if number := _NUMBER.fullmatch(word):
        return str(float(word) + 1 if number[1] else int(word) + 1)
    return _OPPOSITES.get(word, word + "x")


def _another(value: object) -> object:
    match value:
        case bool():
            return not value
        case int() | float() | complex():
            return value + 1
        case str():
            return "x"
        case bytes():
            return b"x"
    return 0


def _column(row: str, byte_offset: int | None) -> int:
    return len(row.encode()[:byte_offset].decode())
