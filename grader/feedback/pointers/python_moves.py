"""Edits that move statements or branches of a Python file."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile

from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.python_source import (
    LOOPS,
    PythonSource,
    last_line,
)
from grader.feedback.pointers.slips import Slip

SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)


def moved(source: PythonSource, node: ast.stmt) -> Iterator[tuple[Slip, str]]:
    """The statement one level out or in, or further down. Each text is a whole file."""
    if not isinstance(node, (*SIMPLE, ast.If)) or not source.starts_row(node):
        return
    block = source.block_of(node)
    position = block.index(node)
    outer = [each for each in source.ancestors(node) if isinstance(each, (ast.If, *LOOPS))]
    for parent in outer[:3]:
        if source.scope_of(parent) is source.scope_of(node):
            rows = source.rows_of(node, source.margin(parent))
            if node is block[-1] or isinstance(node, (ast.AugAssign, ast.If)):
                yield Slip.INDENT, source.with_rows(last_line(parent), rows, node)
            if position and node is not block[-1] and parent is source.parents[node]:
                yield Slip.INDENT, source.with_margin(block[position:], source.margin(parent))
            if isinstance(parent, LOOPS) and isinstance(node, ast.Assign):
                yield Slip.INDENT, source.with_rows(parent.lineno - 1, rows, node)
    if position and isinstance(before := block[position - 1], (ast.If, *LOOPS)):
        rows = source.rows_of(node, source.margin(before.body[-1]))
        yield Slip.INDENT, source.with_rows(last_line(before.body[-1]), rows, node)
        yield (
            Slip.INDENT,
            source.with_margin(block[position : position + 2], source.margin(before.body[-1])),
        )
    if position and isinstance(loop := block[position - 1], (ast.If, *LOOPS)) and not loop.orelse:
        rows = [f"{source.margin(loop)}else:", *source.rows_of(node, source.margin(loop.body[0]))]
        yield Slip.BRANCHES, source.with_rows(last_line(loop), rows, node)
        if isinstance(loop, ast.If) and block[position + 1 :]:  # with all the rest of its block
            rest = source.with_margin(block[position:], source.margin(loop.body[0])).split("\n")
            rest.insert(node.lineno - 1, rows[0])
            yield Slip.BRANCHES, "\n".join(rest)
    for after in block[position + 1 : position + 2]:
        rows = source.rows_of(node, source.margin(node))
        yield Slip.ORDER, source.with_rows(last_line(after), rows, node)
    later = [each for each in block[position + 2 :] if not isinstance(each, ast.Return)]
    for after in later[-1:] if not isinstance(node, ast.Return) else ():
        yield Slip.ORDER, source.with_rows(last_line(after), rows, node)


def of_branches(source: PythonSource, node: ast.If) -> Iterator[Edit]:
    """A branch or its condition left out, a later one tested first, or `if`s made one chain."""
    if not node.orelse and source.starts_row(node) and source.starts_row(node.body[0]):
        edited = source.with_text(node.test, "True")
        yield Edit(Slip.EXTRA, node.lineno, edited, node.lineno)
    if node.orelse and not source.has_elif(node) and source.starts_row(node.orelse[0]):
        rows = source.rows[: last_line(node.body[-1])] + source.rows[last_line(node) :]
        first = node.orelse[0].lineno
        yield Edit(Slip.EXTRA, first, "\n".join(rows), first)
    later = node
    while source.has_elif(later):
        assert isinstance(later.orelse[0], ast.If)
        later = later.orelse[0]
        if later is node.orelse[0]:  # a run that this matters to does not reach the `elif`
            edited = source.with_text(later, source.of(later).removeprefix("el"))
            yield Edit(Slip.BRANCHES, later.lineno, edited, node.lineno)
        margin, start, end = source.margin(node), later.lineno - 1, last_line(later.body[-1])
        heading = source.rows[node.lineno - 1].lstrip()
        word = "elif" if heading.startswith("elif") else "if"
        moved = [source.rows[start].replace("elif", word, 1), *source.rows[start + 1 : end]]
        passed = [f"{margin}elif{heading.removeprefix(word)}", *source.rows[node.lineno : start]]
        rows = [*source.rows[: node.lineno - 1], *moved, *passed, *source.rows[end:]]
        yield Edit(Slip.BRANCHES, later.lineno, "\n".join(rows), node.lineno)
    block, rows = source.block_of(node), list(source.rows)
    chain = list(takewhile(lambda each: isinstance(each, ast.If), block[block.index(node) + 1 :]))
    for each in chain:
        rows[each.lineno - 1] = rows[each.lineno - 1].replace("if", "elif", 1)
    for length in {1, len(chain)} if chain and not node.orelse else ():
        end = chain[length - 1].lineno
        edited = "\n".join(rows[:end] + source.rows[end:])
        slip = Slip.BRANCHES if length == 1 else Slip.REPEATED
        yield Edit(slip, chain[0].lineno, edited, chain[0].lineno)


def as_a_swap(source: PythonSource, node: ast.stmt) -> Iterator[Edit]:
    """Two assignments in a row are made at once, as `a, b = b, a` is."""
    block = source.block_of(node)
    match block[block.index(node) :][:2]:
        case [ast.Assign([one], first), ast.Assign([other], second) as after]:
            left, right, *values = (ast.unparse(each) for each in (one, other, first, second))
            if left in values[1] and "input(" not in values[0]:
                start, end = source.span(node)[0], source.span(after)[1]
                both = f"{left}, {right} = ({values[0]}), ({values[1]})"
                edited = source.text[:start] + both + source.text[end:]
                yield Edit(Slip.SWAP, after.lineno, edited, node.lineno)
