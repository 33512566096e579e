"""All the small edits of a Python file. Those of whole statements are made here."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from grader.feedback.pointers.edits import Edit, in_order, repeated
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.python_expressions import OPERATORS, rewrites
from grader.feedback.pointers.python_guesses import guesses
from grader.feedback.pointers.python_moves import SIMPLE, as_a_swap, moved, of_branches
from grader.feedback.pointers.python_names import with_positions
from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    LOOPS,
    Function,
    Node,
    PythonSource,
    names_in,
    own_expressions,
    variables_in,
)
from grader.feedback.pointers.python_steps import steps_near, steps_of_function
from grader.feedback.pointers.slips import Slip
from grader.model.source import parse

MAX_EDITS = 3000  # past which the rest of a file is left alone


def python_edits(
    text: str,
    reached: Collection[int] | None,
    sound: Collection[str],
    output: OutputEdits,
    exits: Sequence[str] = (),
) -> list[Edit]:
    """`reached` are the lines that failing runs reach, if known. `sound` functions are spared.

    `exits` are statements that return or raise what some failing examples expect.
    """
    if (tree := parse(text)) is None:
        return []
    source = PythonSource(text, tree)
    edits: list[Edit] = []
    for statement in source.statements():
        if len(edits) >= MAX_EDITS or not _may_be_at_fault(source, statement, reached, sound):
            continue
        if isinstance(statement, FUNCTIONS):  # its signature is the template's
            edits += _all_returning(source, statement)
            edits += steps_of_function(source, statement, exits)
            continue
        edits += [Edit(slip, statement.lineno, new) for slip, new in moved(source, statement)]
        if reached is None or statement.lineno in reached:
            edits += _of_statement(source, statement, exits)
            edits += _of_expressions(source, statement, output)
    edits += _without_separators(source)
    edits += [*_without_prompts(source, output), *repeated(edits, text)]
    return in_order(edits, text)


def python_guesses(
    text: str, reached: Collection[int] | None, sound: Collection[str]
) -> list[Edit]:
    """The larger edits. Lines that no failing run is known to reach get none."""
    if (tree := parse(text)) is None or reached is None:
        return []
    source = PythonSource(text, tree)
    ran = [node for node in source.statements() if node.lineno in reached]
    suspects = [node for node in ran if _may_be_at_fault(source, node, reached, sound)]
    edits = (edit for node in suspects for edit in guesses(source, node))
    return in_order(islice(edits, MAX_EDITS), text)


def _without_separators(source: PythonSource) -> Iterator[Edit]:
    """Every `print` that repeats a character, and has commas, made to put no spaces for them."""
    changes: dict[Node, str] = {}
    for node in source.parents:
        match node:
            case ast.Call(ast.Name("print"), [_, _, *_] as values, []) if "*" in source.of(node):
                changes[node] = f"print({', '.join(map(source.of, values))}, sep='')"
    if changes:
        yield Edit(Slip.FORMAT, min(call.lineno for call in changes), source.with_texts(changes))


def _without_prompts(source: PythonSource, output: OutputEdits) -> Iterator[Edit]:
    prompts: dict[Node, str] = {}
    for node in source.parents:
        match node:
            case ast.Call(ast.Name("input" | "print" as name), [ast.Constant(str(prompt)), *_]):
                if output.is_unwanted(prompt):
                    prompts[node] = "input()" if name == "input" else "None"
    if prompts:
        yield Edit(Slip.FORMAT, min(call.lineno for call in prompts), source.with_texts(prompts))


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
        twins = _twins(source, node, expression)
        for slip, text in rewrites(source, expression):
            if _is_beside(source, expression, text):
                continue  # `x > x` would only cut a branch off, and `x + x` is nobody's meaning
            yield Edit(slip, expression.lineno, source.with_text(expression, text), needs)
            if twins[1:] and slip in (Slip.NAME, Slip.BOUND, Slip.CONSTANT):
                everywhere = source.with_texts(dict.fromkeys(twins, text))
                yield Edit(slip, expression.lineno, everywhere, needs)
        is_text = isinstance(expression, (ast.Constant, ast.JoinedStr))
        if is_text and (literal := re.fullmatch(r"""(f?(["']))(.*)\2""", source.of(expression))):
            for content in output.of(literal[3]):
                edited = source.with_text(expression, literal[1] + content + literal[2])
                yield Edit(Slip.FORMAT, expression.lineno, edited, needs)


def _is_beside(source: PythonSource, node: ast.expr, text: str) -> bool:
    sides: list[ast.expr] = []
    match source.parents[node]:
        case ast.Compare(left, _, others):
            sides = [left, *others]
        case ast.BinOp(left, op, right) if not isinstance(op, ast.Mult):
            sides = [left, right]
    return any(side is not node and source.of(side) == text for side in sides)


def _twins(source: PythonSource, statement: ast.stmt, node: ast.expr) -> list[ast.expr]:
    """For the first use of a name or a number in a statement: all its uses there."""
    if not isinstance(node, (ast.Name, ast.Constant)):
        return []
    alike = [each for each in own_expressions(statement) if type(each) is type(node)]
    twins: list[ast.expr] = [each for each in alike if source.of(each) == source.of(node)]
    return twins if twins[0] is node else []


def _is_placed(source: PythonSource, node: ast.expr) -> bool:
    return source.of(node).replace(" ", "") == ast.unparse(node).replace(" ", "")


def _of_statement(source: PythonSource, node: ast.stmt, exits: Sequence[str]) -> Iterator[Edit]:
    """Those that matter only if the statement runs."""
    for slip, text in _rewritten(source, node, exits):
        yield Edit(slip, node.lineno, source.with_text(node, text), node.lineno)
    yield from as_a_swap(source, node)
    yield from steps_near(source, node, exits)
    if isinstance(node, ast.For):
        yield from with_positions(source, node)
    if isinstance(node, ast.If):
        yield from of_branches(source, node)


def _rewritten(
    source: PythonSource, node: ast.stmt, exits: Sequence[str]
) -> Iterator[tuple[Slip, str]]:
    text = source.of(node)
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [value])):
            yield Slip.PRINTING, f"return {ast.unparse(value)}"
        case ast.Expr(ast.Compare(left, [ast.Eq()], [other_side])):
            yield Slip.SYNTAX, f"{ast.unparse(left)} = {ast.unparse(other_side)}"
        case ast.Expr(value):
            yield Slip.RESULT, f"return {text}"
            used = [n for n in ast.walk(value) if isinstance(n, (ast.Name, ast.Attribute))]
            yield from ((Slip.RESULT, f"{ast.unparse(n)} = {text}") for n in used[:4])
            yield from _of_lone_call(source, value)
        case ast.Assign([target], value):
            name, right = ast.unparse(target), ast.unparse(value)
            if isinstance(value, ast.Call):
                yield Slip.RESULT, right
            if isinstance(value, ast.UnaryOp):  # as in `total =+ 1`
                yield Slip.SYNTAX, f"{name} {right[0]}= {right[1:]}"
            for sign in "+*" if not isinstance(getattr(value, "value", 0), bool) else ():
                yield Slip.OPERATOR, f"{name} {sign}= {right}"
            yield Slip.RESULT, f"{name}[:] = {right}"
            if right == "0":
                for limit in _limits_around(source, node):
                    yield Slip.RANGE, f"{name} %= {limit}"
            yield Slip.FLOW, f"return {right}"
            if isinstance(target, ast.Subscript):
                items, key = ast.unparse(target.value), ast.unparse(target.slice)
                yield Slip.MISSING, f"{items}.setdefault({key}, {right})"
                if right != "0":  # in a branch, it would make up for a wrong condition
                    is_in_branch = isinstance(source.parents[node], ast.If)
                    slip = Slip.MISSING if is_in_branch else Slip.OPERATOR
                    yield slip, f"{name} = {items}.get({key}, 0) + {right}"
            if name not in right and any(isinstance(n, LOOPS) for n in source.ancestors(node)):
                yield from (
                    (Slip.MISSING, f"{name} = {name} {word} ({right})") for word in ("or", "and")
                )
                yield from (
                    (Slip.MISSING, f"{name} = {f}({name}, {right})") for f in ("max", "min")
                )
        case ast.AugAssign(target, op, value):
            name, right = ast.unparse(target), ast.unparse(value)
            for other in OPERATORS.get(type(op), ()):
                if other is ast.Mult and right == "1":
                    continue  # leaving the line out says the same more plainly
                changed = copy.copy(node)
                changed.op = other()
                yield Slip.OPERATOR, ast.unparse(changed)
            yield Slip.OPERATOR, f"{name} = {right}"
            yield Slip.OPERATOR, f"{name} = ({right}) + {name}"
            yield Slip.CALL, f"{name}.append({right})"
            yield Slip.COPY, f"{name} = {ast.unparse(ast.BinOp(target, op, value))}"
        case ast.Return(value) if value:
            yield Slip.PRINTING, f"print({ast.unparse(value)})"
            if any(isinstance(each, LOOPS) for each in source.ancestors(node)):
                yield from ((Slip.FLOW, word) for word in ("continue", "break"))
            if isinstance(value, (ast.Constant, ast.List, ast.UnaryOp)) and not names_in(value):
                yield from ((Slip.ANSWER, step) for step in exits)
            if isinstance(value, ast.BinOp) and isinstance(value.left, ast.Name):
                yield Slip.FLOW, f"{value.left.id} = {ast.unparse(value)}"
            if isinstance(value, ast.Call) and ast.unparse(value.func).endswith("Error"):
                yield Slip.RESULT, f"raise {ast.unparse(value)}"
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                yield Slip.RESULT, f"{ast.unparse(value)}; return {ast.unparse(value.func.value)}"
        case ast.Raise():
            yield Slip.REFUSAL, "pass"
        case ast.Break():
            yield Slip.FLOW, "continue"
        case ast.Continue() | ast.Pass():
            yield from ((Slip.FLOW, word) for word in ("break", "continue"))
        case ast.If():
            leaves = isinstance(node.body[-1], (ast.Break, ast.Continue, ast.Return))
            if not text.startswith("elif") and not leaves:
                is_used_up = set(names_in(node.test)) & set(variables_in(node))
                slip = Slip.REPEAT if is_used_up and not node.orelse else Slip.FLOW
                yield slip, "while" + text.removeprefix("if")
        case ast.While():
            yield Slip.FLOW, "if" + text.removeprefix("while")
    if isinstance(node, (*SIMPLE, ast.If)) and not text.startswith("elif"):
        yield Slip.EXTRA, "pass"


def _of_lone_call(source: PythonSource, call: ast.expr) -> Iterator[tuple[Slip, str]]:
    """For a call that is a statement by itself."""
    match call:
        case ast.Call(ast.Attribute(owner, method), arguments, keywords):
            items, given = ast.unparse(owner), [ast.unparse(e) for e in (*arguments, *keywords)]
            if method == "sort":
                yield Slip.SHARING, f"{items} = sorted({', '.join([items, *given])})"
            elif method == "reverse":
                yield Slip.SHARING, f"{items} = {items}[::-1]"
            elif method == "extend" and given:
                yield Slip.SHARING, f"{items} = {items} + list({given[0]})"
            elif method == "append" and given:
                yield Slip.CALL, f"{items} = [{given[0]}]"
            elif method == "remove" and given:
                yield Slip.CALL, f"{items}.pop()"
                if isinstance(arguments[0], ast.Subscript):
                    yield Slip.SEARCH, f"{items}.pop({ast.unparse(arguments[0].slice)})"
                yield Slip.REPEAT, f"while {given[0]} in {items}: {ast.unparse(call)}"
        case ast.Call(ast.Name(function)) if function != "print":
            for name in variables_in(source.scope_of(call)):
                yield Slip.RESULT, f"{name} += {ast.unparse(call)}"
                yield Slip.RESULT, f"{name} = {ast.unparse(call)}"


def _limits_around(source: PythonSource, node: ast.stmt) -> list[int]:
    """The numbers in the condition that the statement depends on, and 1 more than each."""
    test = getattr(source.parents[node], "test", ast.Pass())
    constants = [getattr(each, "value", None) for each in ast.walk(test)]
    return [each + more for each in constants if type(each) is int for more in (0, 1)]


def _all_returning(source: PythonSource, node: Function) -> Iterator[Edit]:
    """Every `print` of one value made a `return`."""
    changes: dict[Node, str] = {}
    for each in ast.walk(node):
        match each:
            case ast.Expr(ast.Call(ast.Name("print"), [value])):
                changes[each] = f"return {ast.unparse(value)}"
    if changes:
        yield Edit(Slip.PRINTING, min(n.lineno for n in changes), source.with_texts(changes))
