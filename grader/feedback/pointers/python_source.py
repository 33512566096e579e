"""A Python file with its syntax tree, from which edited copies are made. Nothing here runs it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate

from grader.model.source import parse

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LOOPS = (ast.For, ast.While)
Node = ast.expr | ast.stmt
Function = ast.FunctionDef | ast.AsyncFunctionDef


class PythonSource:
    def __init__(self, text: str, tree: ast.Module) -> None:
        self.text, self.tree, self.rows = text, tree, text.split("\n")
        self._starts = [0, *accumulate(len(row) + 1 for row in self.rows)]
        self.parents: dict[ast.AST, ast.AST] = {}
        for parent in ast.walk(tree):
            self.parents.update(dict.fromkeys(ast.iter_child_nodes(parent), parent))

    def statements(self) -> list[ast.stmt]:
        """All of them, from the top of the file down."""
        found = [node for node in self.parents if isinstance(node, ast.stmt)]
        return sorted(found, key=lambda node: node.lineno)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope_of(self, node: ast.AST) -> Function | ast.Module:
        return next((n for n in self.ancestors(node) if isinstance(n, FUNCTIONS)), self.tree)

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statement and its siblings."""
        for _, value in ast.iter_fields(self.parents[statement]):
            if isinstance(value, list) and statement in value:
                return value
        return [statement]

    def span(self, node: Node) -> tuple[int, int]:
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(last_line(node), node.end_col_offset or 0)

    def of(self, node: Node) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def with_text(self, node: Node, text: str) -> str:
        start, end = self.span(node)
        return self.text[:start] + text + self.text[end:]

    def with_texts(self, changes: Mapping[Node, str]) -> str:
        """None of the nodes may be within another."""
        text = self.text
        for node in sorted(changes, key=self.span, reverse=True):
            start, end = self.span(node)
            text = text[:start] + changes[node] + text[end:]
        return text

    def rows_of(self, statement: ast.stmt, margin: str) -> list[str]:
        """The statement's lines, moved to another margin."""
        own = self.margin(statement)
        rows = self.rows[statement.lineno - 1 : last_line(statement)]
        return [margin + row.removeprefix(own) for row in rows]

    def margin(self, statement: ast.stmt) -> str:
        row = self.rows[statement.lineno - 1]
        return row[: len(row) - len(row.lstrip())]

    def starts_row(self, statement: ast.stmt) -> bool:
        """Whether nothing stands before it on its line. An `elif` is no statement of its own."""
        row = self.rows[statement.lineno - 1]
        return statement.col_offset == len(self.margin(statement)) and not row.lstrip().startswith(
            "elif"
        )

    def line_after(self, statement: ast.stmt) -> int:
        """That of the next statement in its block, or else its own last one."""
        block = self.block_of(statement)
        following = block[block.index(statement) + 1 :]
        return following[0].lineno if following else last_line(statement)

    def has_elif(self, node: ast.If) -> bool:
        return bool(node.orelse) and self.of(node.orelse[0]).startswith("elif")

    def with_rows(self, after: int, rows: list[str], without: ast.stmt | None = None) -> str:
        """The file with rows put in after a line, and perhaps with a statement taken out."""
        slots = [[], *([row] for row in self.rows)]
        if without:
            for line in range(without.lineno, last_line(without) + 1):
                slots[line] = []
            if len(self.block_of(without)) == 1:
                slots[without.lineno] = [self.margin(without) + "pass"]
        slots[after] += rows
        return "\n".join(row for slot in slots for row in slot)

    def with_margin(self, statements: list[ast.stmt], margin: str) -> str:
        """The file with these neighbouring statements moved to another margin."""
        moved = [row for statement in statements for row in self.rows_of(statement, margin)]
        start, end = statements[0].lineno - 1, last_line(statements[-1])
        return "\n".join([*self.rows[:start], *moved, *self.rows[end:]])

    def _offset(self, line: int, column: int) -> int:
        """The tree counts columns in bytes."""
        before = self.rows[line - 1].encode(errors="replace")[:column]
        return self._starts[line - 1] + len(before.decode(errors="replace"))


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno


def statements_at(text: str, lines: Iterable[object]) -> set[int]:
    """The first line of each statement that has one of these lines, which a worker has sent.

    Among them are the constants that they read, which were set when the file was imported.
    """
    spans, readers = _outline(text)
    reached = {spans[line] for line in lines if type(line) is int and line in spans}
    return reached | {line for line, read_at in readers.items() if read_at & reached}


@lru_cache(maxsize=4)
def _outline(text: str) -> tuple[dict[int, int], dict[int, set[int]]]:
    """The first line of each line's statement, and the statements that read each constant."""
    tree, spans = parse(text) or ast.Module([], []), dict[int, int]()
    for node in ast.walk(tree):  # an inner statement comes after those around it
        if isinstance(node, ast.stmt):
            spans.update(dict.fromkeys(range(node.lineno, last_line(node) + 1), node.lineno))
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    readers = {}
    for start in (node for node in tree.body if isinstance(node, ast.Assign)):
        assigned = variables_in(start)
        readers[start.lineno] = {spans.get(n.lineno, 0) for n in names if n.id in assigned}
    return spans, readers


def names_in(node: ast.AST) -> list[str]:
    """The variables that it reads or assigns, without the functions that it calls."""
    called = {each.func for each in ast.walk(node) if isinstance(each, ast.Call)}
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name) and each not in called]
    return list(dict.fromkeys(each.id for each in names))


def sorts_by_itself(scope: ast.AST) -> bool:
    """Whether a loop compares sizes. A call of `sorted` would then hide the fault, not mend it."""
    for loop in (node for node in ast.walk(scope) if isinstance(node, LOOPS)):
        for node in ast.walk(loop):
            is_ordering = isinstance(node, (ast.Lt, ast.LtE, ast.Gt, ast.GtE))
            if is_ordering or getattr(node, "id", "") in ("min", "max"):
                return True
    return False


def own_expressions(statement: ast.stmt) -> Iterator[ast.expr]:
    """Those in a statement, but not those in the statements within it, nor in annotations."""
    waiting: list[ast.AST] = [statement]
    for node in waiting:
        if isinstance(node, ast.expr):
            yield node
        for field, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                is_own = isinstance(child, ast.AST) and not isinstance(child, ast.stmt)
                if is_own and field not in ("annotation", "returns", "format_spec"):
                    waiting.append(child)


def variables_in(scope: ast.AST) -> list[str]:
    """A function's parameters and the names that it assigns, or those of a file's top level."""
    names, waiting = [], list(ast.iter_child_nodes(scope))
    for node in waiting:
        if isinstance(node, ast.arg) and node.arg != "self":
            names.append(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            waiting += ast.iter_child_nodes(node)
    return [name for name in dict.fromkeys(names) if name != "_"]
