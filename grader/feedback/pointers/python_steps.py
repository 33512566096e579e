"""Edits that add a statement to a Python file: a step, a return or a guard that was left out."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.python_source import (
    LOOPS,
    Function,
    PythonSource,
    last_line,
    names_in,
    sorts_by_itself,
    variables_in,
)
from grader.feedback.pointers.slips import Slip

MAX_UPDATED = 5  # variables, among which a forgotten assignment is looked for
MAX_PASSES = 12  # enough to sort a small example
_USUAL_EXITS = [f"return {value}" for value in ("0", "None", "[]", "''", "False", "True", "-1")]
_TIDIED = ("{}.lower()", "abs({})", "{}.copy()", "{}.strip()", "{}.replace(' ', '')")


def steps_near(source: PythonSource, node: ast.stmt, exits: Sequence[str]) -> Iterator[Edit]:
    """A statement added within this one, or next to it. `exits` are as for a function."""
    is_in_loop = any(isinstance(each, LOOPS) for each in source.ancestors(node))
    if isinstance(node, ast.While):
        yield from _of_while(source, node)
    if isinstance(node, LOOPS):
        yield from _after_loop(source, node)
        yield from _reset_in(source, node)
    if isinstance(node, ast.For) and source.starts_row(node):
        yield from _of_for(source, node)
    if isinstance(node, ast.If) and is_in_loop:
        yield from _in_branches(source, node)
    elif isinstance(node, ast.If) and not node.orelse and _is_last_step(source, node):
        for step in (*exits, "return True", "return False"):
            edited = _added(source, node, f"else: {step}")
            yield Edit(Slip.BRANCHES, last_line(node), edited, node.lineno)


def _is_last_step(source: PythonSource, node: ast.If) -> bool:
    """Whether a function that gives an answer ends with none if this condition is false."""
    around = [node, *takewhile(lambda each: isinstance(each, ast.If), source.ancestors(node))]
    is_last = all(source.block_of(each)[-1] is each for each in around if isinstance(each, ast.If))
    return is_last and any(isinstance(each, ast.Return) for each in ast.walk(node))


def _added(source: PythonSource, after: ast.stmt, *statements: str) -> str:
    return source.with_rows(last_line(after), [source.margin(after) + s for s in statements])


def _of_while(source: PythonSource, node: ast.While) -> Iterator[Edit]:
    """The loop's variable is not moved on: at the end of a pass, or before a `continue`."""
    for name in names_in(node.test):
        for step in ("+= 1", "-= 1", "//= 10"):
            edited = _added(source, node.body[-1], f"{name} {step}")
            yield Edit(Slip.MISSING, node.lineno, edited, node.lineno)
        for jump in (each for each in ast.walk(node) if isinstance(each, ast.Continue)):
            edited = source.with_text(jump, f"{name} += 1; continue")
            yield Edit(Slip.MISSING, jump.lineno, edited, jump.lineno)


def _of_for(source: PythonSource, loop: ast.For) -> Iterator[Edit]:
    """One pass where a sort needs many, or nothing for the item that finds no place."""
    margin, text = source.margin(loop), source.of(loop)
    if sorts_by_itself(loop) and re.search(r"\]\s*=[^=]", text):
        rows = [f"{margin}for _ in range({MAX_PASSES}):", *source.rows_of(loop, margin + " ")]
        edited = "\n".join(
            [*source.rows[: loop.lineno - 1], *rows, *source.rows[last_line(loop) :]]
        )
        yield Edit(Slip.REPEAT, loop.lineno, edited, loop.lineno)
    for call in ast.walk(loop) if "break" in text and not loop.orelse else ():
        match call:
            case ast.Call(ast.Attribute(items, "insert"), [_, item]):
                step = f"else: {ast.unparse(items)}.append({ast.unparse(item)})"
                yield Edit(Slip.LEFTOVER, last_line(loop), _added(source, loop, step), loop.lineno)


def _after_loop(source: PythonSource, node: ast.For | ast.While) -> Iterator[Edit]:
    """The loop deals with each group when the next one begins, and so never with the last."""
    line, margin = source.line_after(node), source.margin(node)
    counter = re.escape(ast.unparse(node.target)) if isinstance(node, ast.For) else "i"
    for inner in ast.walk(node):
        if not isinstance(inner, (ast.Assign, ast.AugAssign, ast.Expr, ast.If)):
            continue
        if isinstance(source.parents[inner], ast.If) and source.starts_row(inner):
            block = source.block_of(inner)
            for steps in ([inner], block[: block.index(inner) + 1]):
                rows = [row for step in steps for row in source.rows_of(step, margin)]
                rows = [re.sub(rf"\[{counter}( *- *1)?\]", "[-1]", row) for row in rows]
                edited = source.with_rows(last_line(node), rows)
                yield Edit(Slip.LEFTOVER, line, edited, node.lineno)
            for name in names_in(inner)[:3] if isinstance(inner, ast.Expr) else ():
                edited = _added(source, node, f"if {name}: {ast.unparse(inner)}")
                yield Edit(Slip.LEFTOVER, line, edited, node.lineno)


def _reset_in(source: PythonSource, node: ast.For | ast.While) -> Iterator[Edit]:
    """A variable gets its first value once, and needs it in each pass."""
    block, inner = source.block_of(node), node.body[0]
    counters = names_in(node.target if isinstance(node, ast.For) else node.test)[:1]
    for start in block[: block.index(node)]:
        match start:
            case ast.Assign([ast.Name(name)], first) if name in names_in(node):
                if set(names_in(first)) & set(variables_in(node)):
                    continue  # it would be an update, which may belong anywhere
                values = [ast.unparse(first)]
                if name in variables_in(node) and name not in counters:
                    values += [f"{counter} + 1" for counter in counters]
                for value in values:
                    rows = [f"{source.margin(inner)}{name} = {value}"]
                    edited = source.with_rows(inner.lineno - 1, rows)
                    yield Edit(Slip.RESET, start.lineno, edited, node.lineno)


def _in_branches(source: PythonSource, node: ast.If) -> Iterator[Edit]:
    """In a loop: a branch does not leave, reset or update what it should, or has no `else`."""
    scope = source.scope_of(node)
    starts = [
        each for each in scope.body if isinstance(each, ast.Assign) and each.lineno < node.lineno
    ]
    kept = [name for start in starts for name in variables_in(start)][:MAX_UPDATED]
    resets = [f"{name} = {value}" for name in kept for value in (0, 1)]
    resets += [source.of(start) for start in starts if not isinstance(start.value, ast.Call)]
    tested = [ast.unparse(e) for e in getattr(node.test, "comparators", ())]
    tested += [ast.unparse(node.test.left)] if isinstance(node.test, ast.Compare) else []
    values = [*tested, *names_in(node.test)][:MAX_UPDATED]
    updates = [f"{name} = {value}" for name in kept for value in values if name != value]
    branches = [node.body] if source.has_elif(node) or not node.orelse else [node.body, node.orelse]
    for branch in (each for each in branches if source.starts_row(each[0])):
        first, last = branch[0], branch[-1]
        if isinstance(last, (ast.Return, ast.Break, ast.Continue, ast.Raise)):
            continue
        for step in ("break", "continue"):
            yield Edit(Slip.MISSING, last.lineno, _added(source, last, step), last.lineno)
        for step in (*resets, *updates):
            yield Edit(Slip.UPDATE, last_line(last), _added(source, last, step), last.lineno)
        for name in (name for name in kept if name not in variables_in(first)):
            for overwritten in variables_in(first)[:1]:
                rows = [f"{source.margin(first)}{name} = {overwritten}"]
                edited = source.with_rows(first.lineno - 1, rows)
                yield Edit(Slip.UPDATE, first.lineno, edited, first.lineno)
    if not node.orelse and source.starts_row(node.body[0]):
        for step in ("break", *_own_exits(scope)):
            edited = _added(source, node, f"else: {step}")
            yield Edit(Slip.MISSING, last_line(node), edited, node.lineno)
        for step in (*resets, *_with_item(source, node)):
            rows = [f"{source.margin(node)}else: {step}"]
            edited = source.with_rows(last_line(node), rows)
            yield Edit(Slip.UPDATE, last_line(node), edited, node.lineno)


def _own_exits(scope: ast.AST) -> list[str]:
    """A `return` of each fixed answer that the function gives."""
    returns = [node for node in ast.walk(scope) if isinstance(node, ast.Return) and node.value]
    return list(dict.fromkeys(ast.unparse(node) for node in returns if not names_in(node)))


def _with_item(source: PythonSource, node: ast.If) -> Iterator[str]:
    """The branch's last step, but with the loop's own item."""
    loop = next(each for each in source.ancestors(node) if isinstance(each, LOOPS))
    item = ast.unparse(loop.target) if isinstance(loop, ast.For) else ""
    match node.body[-1]:
        case ast.AugAssign(target) | ast.Assign([target]) if item:
            yield f"{ast.unparse(target)} += {item}"
            yield f"{ast.unparse(target)} = 1"
        case ast.Expr(ast.Call(ast.Attribute(_, "append") as method)) if item:
            yield f"{ast.unparse(method)}({item})"


def steps_of_function(source: PythonSource, node: Function, exits: Sequence[str]) -> Iterator[Edit]:
    """`exits` return or raise what some failing examples expect."""
    body = node.body[1:] if ast.get_docstring(node) and node.body[1:] else node.body
    first, last = body[0], body[-1]
    if not source.starts_row(first):
        return

    def at_start(statement: str) -> str:
        return source.with_rows(first.lineno - 1, [source.margin(first) + statement])

    parameters = [each.arg for each in node.args.args if each.arg != "self"]
    if not isinstance(last, ast.Return):
        values = [*variables_in(node), *(f"len({name})" for name in parameters)]
        for step in (*(f"return {value}" for value in values), *exits, *_USUAL_EXITS):
            yield Edit(Slip.MISSING, last_line(last), _added(source, last, step))
    with_defaults = zip(reversed(parameters), reversed(node.args.defaults), strict=False)
    for name, default in with_defaults:
        if isinstance(default, (ast.List, ast.Dict, ast.Set, ast.Call)):
            copied = f"{name} = {name} or {ast.unparse(default)}"
            yield Edit(Slip.START, node.lineno, at_start(copied))
    for name in (name for name in variables_in(source.tree) if name in variables_in(node)):
        if name not in parameters:
            line = min(n.lineno for n in ast.walk(node) if isinstance(n, ast.Name) and n.id == name)
            yield Edit(Slip.NAME, line, at_start(f"global {name}"))
    for name in parameters[:3]:
        user = next((statement for statement in body if name in names_in(statement)), first)
        uses = [n.lineno for n in ast.walk(user) if isinstance(n, ast.Name) and n.id == name]
        line = min(uses, default=user.lineno)
        tests = (f"not {name}", f"{name} < 0", f"{name} <= 0", f"{name} < 2", f"len({name}) < 2")
        for step in (*(exits[:1] or _USUAL_EXITS[:2]), *_own_exits(node)[:2], f"return {name}"):
            for test in tests:
                yield Edit(Slip.GUARD, first.lineno, at_start(f"if {test}: {step}"))
        forms = [*_TIDIED, *(f"{{}} % len({other})" for other in parameters if other != name)]
        for form in forms if sorts_by_itself(node) else (*forms, "sorted({})"):
            rows = [f"{source.margin(user)}{name} = {form.format(name)}"]
            slip = {"sorted({})": Slip.SORTING, "{}.copy()": Slip.COPY}.get(form, Slip.CONVERSION)
            yield Edit(
                slip,
                first.lineno if slip is Slip.COPY else line,
                source.with_rows(user.lineno - 1, rows),
            )
