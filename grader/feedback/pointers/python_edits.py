"""All the small edits of a Python file. Those of whole statements are made here."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Collection, Iterator

from grader.feedback.pointers.edits import Edit, Slip, in_order
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.python_expressions import OPERATORS, rewrites
from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    LOOPS,
    PythonSource,
    last_line,
    own_expressions,
    variables_in,
)
from grader.model.source import parse

MAX_EDITS = 3000  # past which the rest of a file is left alone
Sources = Iterator[tuple[Slip, str]]  # whole files

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)
_EMPTY_ANSWERS = ("0", "None", "[]", "''", "False", "True", "1", "-1")


def python_edits(
    text: str, reached: Collection[int] | None, sound: Collection[str], output: OutputEdits
) -> list[Edit]:
    """`reached` are the lines that failing runs reach, if known. `sound` functions are spared."""
    if (tree := parse(text)) is None:
        return []
    source = PythonSource(text, tree)
    edits: list[Edit] = []
    for statement in source.statements():
        if len(edits) < MAX_EDITS and _may_be_at_fault(source, statement, reached, sound):
            edits += _of_statement(source, statement)
            is_reached = reached is None or statement.lineno in reached
            if is_reached and not isinstance(statement, FUNCTIONS):  # a signature is the template's
                edits += _of_expressions(source, statement, output)
    edits += _without_prompts(source, output)
    return in_order(edits, text)


def _without_prompts(source: PythonSource, output: OutputEdits) -> Iterator[Edit]:
    prompts: list[tuple[ast.Call, str]] = []
    for node in source.parents:
        match node:
            case ast.Call(ast.Name("input" | "print" as name), [ast.Constant(str(prompt))]):
                if output.is_unwanted(prompt):
                    prompts.append((node, "input()" if name == "input" else "None"))
    text = source.text
    for call, other in sorted(prompts, key=lambda pair: source.span(pair[0]), reverse=True):
        start, end = source.span(call)
        text = text[:start] + other + text[end:]
    if prompts:
        yield Edit(Slip.FORMAT, min(call.lineno for call, _ in prompts), text)


def _may_be_at_fault(
    source: PythonSource, node: ast.stmt, reached: Collection[int] | None, sound: Collection[str]
) -> bool:
    around = [node, *source.ancestors(node)]
    if getattr(around[-2], "name", "") in sound:
        return False
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return False
    function = next((each for each in around if isinstance(each, FUNCTIONS)), None)
    if reached is None:
        return True
    if function is None:
        return node.lineno in reached
    return any(statement.lineno in reached for statement in function.body)


def _of_expressions(source: PythonSource, node: ast.stmt, output: OutputEdits) -> Iterator[Edit]:
    needs = node.lineno
    for expression in own_expressions(node):
        # Before Python 3.12, the places within an f-string cannot be relied on.
        within = [each for each in source.ancestors(expression) if isinstance(each, ast.JoinedStr)]
        if within and (isinstance(expression, ast.Constant) or not _is_placed(source, expression)):
            continue
        for slip, text in rewrites(source, expression):
            yield Edit(slip, expression.lineno, source.with_text(expression, text), needs)
        is_text = isinstance(expression, (ast.Constant, ast.JoinedStr))
        if is_text and (literal := re.fullmatch(r"""(f?(["']))(.*)\2""", source.of(expression))):
            for content in output.of(literal[3]):
                edited = source.with_text(expression, literal[1] + content + literal[2])
                yield Edit(Slip.FORMAT, expression.lineno, edited, needs)


def _is_placed(source: PythonSource, node: ast.expr) -> bool:
    return source.of(node).replace(" ", "") == ast.unparse(node).replace(" ", "")


def _of_statement(source: PythonSource, node: ast.stmt) -> Iterator[Edit]:
    for slip, text in _rewritten(source, node):
        yield Edit(slip, node.lineno, source.with_text(node, text), node.lineno)
    if isinstance(node, FUNCTIONS):
        yield from _of_function(source, node)
    elif source.rows[node.lineno - 1].lstrip().startswith(source.of(node)[:2]):
        yield from (Edit(slip, node.lineno, text) for slip, text in _moved(source, node))
        yield from _with_a_step_added(source, node)


def _rewritten(source: PythonSource, node: ast.stmt) -> Iterator[tuple[Slip, str]]:
    text = source.of(node)
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [value])):
            yield Slip.RESULT, f"return {ast.unparse(value)}"
        case ast.Expr(ast.Compare(left, [ast.Eq()], [other_side])):
            yield Slip.SYNTAX, f"{ast.unparse(left)} = {ast.unparse(other_side)}"
        case ast.Expr(value):
            yield Slip.RESULT, f"return {text}"
            used = [n for n in ast.walk(value) if isinstance(n, (ast.Name, ast.Attribute))]
            yield from ((Slip.RESULT, f"{ast.unparse(n)} = {text}") for n in used[:4])
        case ast.Assign([target], value):
            name, right = ast.unparse(target), ast.unparse(value)
            if isinstance(value, ast.Call):
                yield Slip.RESULT, right
            if isinstance(value, ast.UnaryOp):  # as in `total =+ 1`
                yield Slip.SYNTAX, f"{name} {right[0]}= {right[1:]}"
            yield from ((Slip.OPERATOR, f"{name} {sign}= {right}") for sign in "+*")
            yield Slip.RESULT, f"{name}[:] = {right}"
            yield Slip.FLOW, f"return {right}"
        case ast.AugAssign(target, op, value):
            name, right = ast.unparse(target), ast.unparse(value)
            for other in OPERATORS.get(type(op), ()):
                changed = copy.copy(node)
                changed.op = other()
                yield Slip.OPERATOR, ast.unparse(changed)
            yield Slip.OPERATOR, f"{name} = {right}"
            yield Slip.OPERATOR, f"{name} = ({right}) + {name}"
            yield Slip.CALL, f"{name}.append({right})"
        case ast.Return(value) if value:
            yield Slip.RESULT, f"print({ast.unparse(value)})"
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                yield Slip.RESULT, f"{ast.unparse(value)}; return {ast.unparse(value.func.value)}"
        case ast.Break():
            yield Slip.FLOW, "continue"
        case ast.Continue() | ast.Pass():
            yield from ((Slip.FLOW, word) for word in ("break", "continue"))
        case ast.If():
            for old, new in (("if", "elif"), ("elif", "if"), ("if", "while")):
                if text.startswith(old):
                    yield Slip.FLOW, new + text.removeprefix(old)
        case ast.While():
            yield Slip.FLOW, "if" + text.removeprefix("while")
    if isinstance(node, (*_SIMPLE, ast.If)) and not text.startswith("elif"):
        yield Slip.EXTRA, "pass"


def _moved(source: PythonSource, node: ast.stmt) -> Sources:
    """The statement one level out or in, or after the next."""
    if not isinstance(node, (*_SIMPLE, ast.If)) or source.of(node).startswith("elif"):
        return
    block = source.block_of(node)
    position = block.index(node)
    outer = [each for each in source.ancestors(node) if isinstance(each, (ast.If, *LOOPS))]
    for parent in outer[:3]:
        if source.scope_of(parent) is source.scope_of(node):
            rows = source.rows_of(node, source.margin(parent))
            if node is block[-1] or isinstance(node, ast.AugAssign):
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
    for after in block[position + 1 : position + 2]:
        rows = source.rows_of(node, source.margin(node))
        yield Slip.FLOW, source.with_rows(last_line(after), rows, node)
    for loop in block[position + 1 :] if isinstance(node, ast.Assign) else ():
        if isinstance(loop, LOOPS):
            rows = source.rows_of(node, source.margin(loop.body[0]))
            yield Slip.INDENT, source.with_rows(loop.body[0].lineno - 1, rows)


def _with_a_step_added(source: PythonSource, node: ast.stmt) -> Iterator[Edit]:
    parent, end = source.parents[node], last_line(node)
    is_in_loop = any(isinstance(each, LOOPS) for each in source.ancestors(node))
    if isinstance(parent, ast.If) and node is parent.body[-1] and is_in_loop:
        for word in ("break", "continue"):
            edited = source.with_rows(end, [source.margin(node) + word])
            yield Edit(Slip.MISSING, node.lineno, edited, node.lineno)
    if isinstance(node, ast.While):
        margin = source.margin(node.body[0])
        for name in (each.id for each in ast.walk(node.test) if isinstance(each, ast.Name)):
            for step in ("+= 1", "-= 1", "//= 10"):
                edited = source.with_rows(last_line(node.body[-1]), [f"{margin}{name} {step}"])
                yield Edit(Slip.MISSING, node.lineno, edited, node.lineno)


def _of_function(
    source: PythonSource, node: ast.FunctionDef | ast.AsyncFunctionDef
) -> Iterator[Edit]:
    first, last = node.body[0], node.body[-1]
    if first.lineno == node.lineno:
        return
    margin = source.margin(first)
    parameters = [each.arg for each in node.args.args if each.arg != "self"]
    if not isinstance(last, ast.Return):
        lengths = [f"len({name})" for name in parameters]
        for value in (*variables_in(node), *_EMPTY_ANSWERS, *lengths):
            edited = source.with_rows(last_line(last), [f"{margin}return {value}"])
            yield Edit(Slip.MISSING, last_line(last), edited)
    with_defaults = zip(reversed(parameters), reversed(node.args.defaults), strict=False)
    for name, default in with_defaults:
        if isinstance(default, (ast.List, ast.Dict, ast.Set, ast.Call)):
            copied = f"{margin}{name} = {name} or {ast.unparse(default)}"
            yield Edit(Slip.START, node.lineno, source.with_rows(first.lineno - 1, [copied]))
    for name in parameters[:3]:
        steps = [f"if not {name}: return {value}" for value in (*_EMPTY_ANSWERS, name)]
        steps += [f"if {name} < 2: return {value}" for value in ("False", name)]
        for step in steps:
            edited = source.with_rows(first.lineno - 1, [margin + step])
            yield Edit(Slip.GUARD, node.lineno, edited)
        for form in ("{}.lower()", "abs({})", "{}.copy()", "sorted({})"):
            edited = source.with_rows(first.lineno - 1, [f"{margin}{name} = {form.format(name)}"])
            uses = [n.lineno for n in ast.walk(node) if isinstance(n, ast.Name) and n.id == name]
            yield Edit(Slip.ADJUSTMENT, min(uses, default=node.lineno), edited)
