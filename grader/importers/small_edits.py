"""Makes candidate mistakes from a solution, each by one small edit. Nothing here runs code."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

_BOUNDARIES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_OPPOSITES = {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In}
_ARITHMETIC = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
}
_SKIPPED_STEPS = {
    "lower": "treats capitals differently",
    "upper": "treats small letters differently",
    "casefold": "treats capitals differently",
    "strip": "keeps spaces at the ends",
    "round": "does not round",
    "abs": "keeps a negative sign",
    "sorted": "does not sort",
}


class Candidate(NamedTuple):
    title: str  # says what goes wrong, and gives away no code
    source: str


def candidates(source: str) -> Iterator[Candidate]:
    """Edits of each function but `main`, which tests seldom call."""
    for function in ast.walk(ast.parse(source)):
        if not isinstance(function, ast.FunctionDef) or function.name == "main":
            continue
        body = function.body[1:] if ast.get_docstring(function) else function.body
        for statement in body:
            for node in _nodes_in(statement):
                for effect, changed in _changes(node):
                    edited = _replaced(source, node, changed)
                    yield Candidate(f"{function.name} {effect}", edited)


def _nodes_in(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    """Without inner functions, f-strings and what is raised, whose wording no task fixes."""
    if isinstance(node, (ast.FunctionDef, ast.JoinedStr)):
        return
    if isinstance(node, (ast.expr, ast.stmt)):
        yield node
    if not isinstance(node, ast.Raise):
        for child in ast.iter_child_nodes(node):
            yield from _nodes_in(child)


def _changes(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    match node:
        case ast.Compare(ops=operators):
            for index, operator in enumerate(operators):
                for effect, table in (
                    ("is wrong exactly on a boundary", _BOUNDARIES),
                    ("has a condition the wrong way round", _OPPOSITES),
                ):
                    if other := table.get(type(operator)):
                        changed = copy(node)
                        changed.ops = [*operators[:index], other(), *operators[index + 1 :]]
                        yield effect, changed
        case ast.BoolOp(values=[first, *_]):
            yield "checks only one of its conditions", first
        case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
            yield "calculates wrongly", ast.BinOp(left, _ARITHMETIC[type(operator)](), right)
        case ast.Return(ast.Constant(bool(value))):
            yield f"answers {not value} in one case", ast.Return(ast.Constant(not value))
        case ast.Constant(int(value)) if not isinstance(value, bool):
            yield "is off by one", ast.Constant(value + 1)
        case ast.Constant(str(text)) if len(text) > 1:
            yield "is one character short in a text", ast.Constant(text[:-1])
        case ast.Raise():
            yield "does not raise an error where it should", ast.Pass()
        case ast.Call(ast.Attribute(value, name), []) if name in _SKIPPED_STEPS:
            yield _SKIPPED_STEPS[name], value
        case ast.Call(ast.Name("round"), [value]):
            yield "rounds down", ast.Call(ast.Name("int"), [value], [])
        case ast.Call(ast.Name(name), [value, *_]) if name in _SKIPPED_STEPS:
            yield _SKIPPED_STEPS[name], value


def _replaced(source: str, node: ast.expr | ast.stmt, changed: ast.AST) -> str:
    lines = source.encode().splitlines(keepends=True)  # columns count bytes
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    last = (node.end_lineno or node.lineno) - 1
    after = lines[last][node.end_col_offset :] + b"".join(lines[last + 1 :])
    text = ast.unparse(changed)
    if isinstance(changed, (ast.BinOp, ast.BoolOp, ast.IfExp)):
        text = f"({text})"
    return before.decode() + text + after.decode()


def as_edit(source: str, changed: str) -> dict[str, str]:
    """The `old` and `new` of a known mistake: the lines that differ, and enough to place them."""
    old, new = source.splitlines(keepends=True), changed.splitlines(keepends=True)
    shorter = min(len(old), len(new))
    start = end = 0
    while start < shorter and old[start] == new[start]:
        start += 1
    while start + end < shorter and old[-1 - end] == new[-1 - end]:
        end += 1
    while (start or end) and source.count("".join(old[start : len(old) - end])) != 1:
        start, end = max(start - 1, 0), max(end - 1, 0)
    return {
        "old": "".join(old[start : len(old) - end]),
        "new": "".join(new[start : len(new) - end]),
    }
