"""Small edits of a name, an attribute or a call in Python."""

from __future__ import annotations

import ast
import builtins
import copy
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations
from typing import Any

from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    Node,
    PythonSource,
    names_in,
    variables_in,
)
from grader.feedback.pointers.slips import Slip

Rewrites = Iterator[tuple[Slip, str]]  # texts to put in an expression's place

MAX_NAMES = 10  # that are tried in place of one
MAX_SEQUENCES = 3
MAX_SWAPPED = 5  # arguments, or items of a tuple
_CONFUSED = [
    group.split()
    for group in (
        "min max", "any all", "int float round", "sum len", "lower upper", "title capitalize",
        "append extend add", "get setdefault", "pop popleft", "append appendleft",
        "keys values items", "find rfind", "index count", "strip lstrip rstrip",
        "startswith endswith", "floor ceil", "list set tuple sorted", "isalpha isalnum isdigit",
        "islower isupper", "sort reverse", "sorted reversed", "union intersection difference",
        "issubset issuperset", "remove discard pop",
    )
]  # fmt: skip


def text_of(node: ast.AST) -> str:
    """The node as text that may stand anywhere."""
    is_loose = isinstance(node, (ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.UnaryOp))
    return f"({ast.unparse(node)})" if is_loose else ast.unparse(node)


def changed(node: ast.AST, **fields: Any) -> str:
    other = copy.copy(node)
    vars(other).update(fields)
    return ast.unparse(other)


def names_near(source: PythonSource, node: ast.expr) -> list[str]:
    return variables_in(source.scope_of(node))


def of_name(source: PythonSource, node: ast.Name) -> Rewrites:
    parent, names = source.parents[node], names_near(source, node)
    defined = [n.name for n in source.tree.body if isinstance(n, (*FUNCTIONS, ast.ClassDef))]
    if node.id not in (*names, *defined, *variables_in(source.tree), *dir(builtins), "self"):
        near = get_close_matches(node.id, [*names, *defined, *dir(builtins)], 2)
        yield from ((Slip.NAME, name) for name in near)
        if any(isinstance(each, ast.ClassDef) for each in source.ancestors(node)):
            yield Slip.NAME, f"self.{node.id}"
    if isinstance(parent, ast.Call) and parent.func is node:
        yield from ((Slip.CALL, name) for name in _confused_with(node.id))
        yield from ((Slip.CALL, name) for name in defined[:MAX_NAMES] if node.id in defined)
    elif node.id in defined and node.id not in names:  # a function that is not called
        yield from ((Slip.SYNTAX, f"{node.id}({name})") for name in ("", *names[:MAX_NAMES]))
    elif node.id != "self":
        yield from ((Slip.NAME, name) for name in names[:MAX_NAMES])
        if not isinstance(parent, ast.Subscript):  # the whole, where one item is meant
            items = re.findall(rf"\b{node.id}\[\w+\]", source.text)
            yield from ((Slip.NAME, item) for item in items[:1])
        if getattr(getattr(parent, "func", None), "id", "") == "range":
            for grid in sequences_near(source, node):
                yield Slip.NAME, f"len({grid}[0])"
        if isinstance(node.ctx, ast.Load):
            yield from as_an_item(source, node)
            yield from ((Slip.ITEM, f"{node.id}[{place}]") for place in (0, 1, -1))


def as_an_item(source: PythonSource, node: ast.expr) -> Rewrites:
    """A position where the item at it is meant, on one side of an operator or on both."""
    for items in sequences_near(source, node):
        if isinstance(node, ast.BinOp):
            left, right = (ast.Name(f"{items}[{ast.unparse(n)}]") for n in (node.left, node.right))
            yield Slip.ITEM, f"({changed(node, left=left, right=right)})"
        elif items != text_of(node):
            yield Slip.ITEM, f"{items}[{text_of(node)}]"


def sequences_near(source: PythonSource, node: ast.expr) -> list[str]:
    """The variables that the function indexes or measures."""
    scope = source.scope_of(node)
    text = source.text if isinstance(scope, ast.Module) else source.of(scope)
    used = re.findall(r"(\w+)\[", text) + re.findall(r"\blen\((\w+)\)", text)
    return [name for name in names_near(source, node) if name in used][:MAX_SEQUENCES]


def with_positions(source: PythonSource, loop: ast.For) -> Iterator[Edit]:
    """The loop's own position, in place of a search for its item."""
    search = f"{ast.unparse(loop.iter)}.index({ast.unparse(loop.target)})"
    calls = [each for each in ast.walk(loop) if isinstance(each, ast.Call)]
    if searches := [call for call in calls if ast.unparse(call) == search]:
        changes: dict[Node, str] = dict.fromkeys(searches, "position")
        changes[loop.target] = f"position, ({ast.unparse(loop.target)})"
        changes[loop.iter] = f"enumerate({ast.unparse(loop.iter)})"
        line = min(call.lineno for call in searches)
        yield Edit(Slip.SEARCH, line, source.with_texts(changes), loop.lineno)


def _confused_with(name: str) -> list[str]:
    return [other for group in _CONFUSED if name in group for other in group]


def of_attribute(source: PythonSource, node: ast.Attribute) -> Rewrites:
    parent, owner = source.parents[node], text_of(node.value)
    is_called = isinstance(parent, ast.Call) and parent.func is node
    if is_called:
        yield from ((Slip.CALL, f"{owner}.{name}") for name in _confused_with(node.attr))
        return
    yield Slip.RESULT, f"{owner}.{node.attr}()"
    others = []
    for other, its_parent in source.parents.items():
        if isinstance(other, ast.Attribute) and getattr(its_parent, "func", None) is not other:
            others.append(other.attr)
    yield from ((Slip.NAME, f"{owner}.{name}") for name in list(dict.fromkeys(others))[:MAX_NAMES])
    yield Slip.NAME, owner


def of_call(node: ast.Call) -> Rewrites:
    name, args = getattr(node.func, "id", getattr(node.func, "attr", "")), node.args
    if name != "range":
        yield from ((Slip.NAME, changed(node, args=swapped)) for swapped in with_a_swap(args))
    if args:
        yield Slip.CALL, changed(node, args=args[:-1])
        yield Slip.CALL, text_of(args[0])
    if isinstance(node.func, ast.Attribute):
        yield Slip.CALL, text_of(node.func.value)
    for keyword in node.keywords:
        yield Slip.CALL, changed(node, keywords=[k for k in node.keywords if k is not keyword])
    extra = {"sort": "reverse=True", "sorted": "reverse=True", "print": "end=''"}.get(name)
    if extra:
        yield Slip.CALL, changed(node, args=[*args, ast.Name(extra)])
    if name == "print":
        yield Slip.FORMAT, changed(node, args=[*args, ast.Name("sep=''")])
        yield Slip.FORMAT, changed(node, args=[*args, ast.Name("end=' '")])
    if name == "print":
        yield from ((Slip.FORMAT, changed(node, args=joined)) for joined in _with_no_space(args))
    if name in ("int", "float") and len(args) == 1 and isinstance(args[0], ast.BinOp):
        left = ast.Name(changed(node, args=[args[0].left]))  # a bracket that closes too late
        yield Slip.TYPE, f"({changed(args[0], left=left)})"
    if name == "print" and len(args) == 1 and isinstance(args[0], ast.Name):
        yield Slip.TYPE, changed(node, args=[ast.Starred(args[0])])
    if name == "str" and len(args) == 1:
        yield Slip.TYPE, f"''.join({text_of(args[0])})"
        yield from ((Slip.CALL, f"{text_of(node)}.{pad}(2)") for pad in ("zfill", "rjust"))
    if name in ("round", "int") and len(args) == 1:
        yield Slip.CALL, f"-int(-{text_of(args[0])} // 1)"
    if name in ("sort", "sorted") and any(keyword.arg == "reverse" for keyword in node.keywords):
        for key in ("(-item[0], item[1])", "(-item[1], item[0])"):
            by_key = ast.Name(f"key=lambda item: {key}")
            yield Slip.CALL, changed(node, args=[*args, by_key], keywords=[])
    if name in ("list", "tuple") and len(args) == 1:
        yield Slip.TYPE, f"[{text_of(args[0])}]" if name == "list" else f"({text_of(args[0])},)"
    if name in ("max", "min", "sum", "sorted") and args and isinstance(args[0], ast.Name):
        yield Slip.CALL, changed(node, args=[ast.Name(f"{args[0].id}.values()"), *args[1:]])
    if name in ("isdigit", "isalpha", "isupper", "islower") and isinstance(
        node.func, ast.Attribute
    ):
        for other in _confused_with(name):
            yield Slip.CALL, f"(not {text_of(node.func.value)}.{other}())"
    if name == "abs" and args:
        yield Slip.CALL, f"max({text_of(args[0])}, 0)"
    if name in ("copy", "list"):
        yield Slip.COPY, f"[list(row) for row in {text_of(node)}]"
    if name == "len" and args:
        yield Slip.CALL, f"len(set({text_of(args[0])}))"
    if name == "set" and args:
        yield Slip.CALL, f"dict.fromkeys({text_of(args[0])})"
    if name in ("sort", "sorted", "max", "min") and not any(k.arg == "key" for k in node.keywords):
        for key in ("lambda item: item[1]", "len", "abs", "int", "str.lower"):
            yield Slip.CALL, changed(node, args=[*args, ast.Name(f"key={key}")])
    if name in ("max", "min", "sorted") and len(args) == 1 and not node.keywords:
        yield Slip.CALL, changed(node, args=[*args, ast.Name(f"key={text_of(args[0])}.get")])
    if name == "round" and len(args) == 2 and isinstance(args[1], ast.Constant):
        yield Slip.FORMAT, f"format({text_of(args[0])}, '.{text_of(args[1])}f')"
    if name == "pop" and not args:
        yield Slip.BOUND, changed(node, args=[ast.Constant(0)])
    if name in ("range", "enumerate") and len(args) == 1:
        one = ast.Constant(1)
        yield Slip.BOUND, changed(node, args=[one, *args] if name == "range" else [*args, one])
        yield Slip.BOUND, f"range(1, {text_of(args[0])} + 1)"
    if name == "range" and len(args) == 1:
        yield Slip.CALL, f"range(len({text_of(args[0])}))"
    if name == "reversed" and args:
        yield Slip.TYPE, f"{text_of(args[0])}[::-1]"
    if name == "append" and args and isinstance(node.func, ast.Attribute):
        yield Slip.CALL, f"{text_of(node.func.value)}.insert(0, {text_of(args[0])})"


def with_a_swap(values: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for one, other in combinations(range(min(len(values), MAX_SWAPPED)), 2):
        swapped = list(values)
        swapped[one], swapped[other] = values[other], values[one]
        yield swapped


def _with_no_space(values: list[ast.expr]) -> Iterator[list[ast.expr]]:
    """The arguments of a `print`, with a text joined to the value before it, after it, or both."""
    for position, value in enumerate(values):
        if isinstance(getattr(value, "value", None), str):
            for start, end in ((-1, 1), (0, 2), (-1, 2)):
                start, end = max(position + start, 0), position + end
                joined = " + ".join(f"str({ast.unparse(each)})" for each in values[start:end])
                if values[start + 1 : end]:
                    yield [*values[:start], ast.Name(joined), *values[end:]]


def of_extent(source: PythonSource, node: ast.Call) -> Rewrites:
    """A grid's width for its height, or a search or an inner loop that starts too early."""
    match node:
        case ast.Call(ast.Attribute(_, "index" | "find"), [_]):
            for name in names_near(source, node)[:MAX_NAMES]:
                yield Slip.SEARCH, changed(node, args=[*node.args, ast.Name(name)])
        case ast.Call(ast.Name("len"), [ast.Name(grid)]):
            if re.search(rf"{grid}\[[^]]*\]\[", source.text):
                yield Slip.BOUND, f"len({grid}[0])"
    if getattr(node.func, "id", "") != "range" or not 0 < len(node.args) < 3:
        return
    for loop in list(source.ancestors(node))[1:]:
        if isinstance(loop, ast.For):
            for name in names_in(loop.target)[:1]:
                for start in (f"{name} + 1", name):
                    yield Slip.BOUND, f"range({start}, {text_of(node.args[-1])})"
