"""Larger edits of Python, put together from a function's own variables, values and statements.

They are many, and are tried last: a further condition, a further term, or a step that the function
takes elsewhere.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import combinations, permutations, takewhile

from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.python_names import text_of
from grader.feedback.pointers.python_source import (
    LOOPS,
    PythonSource,
    last_line,
    names_in,
    own_expressions,
    variables_in,
)
from grader.feedback.pointers.slips import Slip

MAX_VALUES, MAX_PAIRED = 8, 5  # that are used alone, and in pairs
MAX_PIECES = 16  # expressions or statements that are taken from elsewhere in the function
MAX_PIECE, MAX_CONSTANT = 50, 12  # characters
LETTERS = 26
_TESTS = ("{}", "not {}", "{} > 0", "{} >= 0", "{} <= 0", "{} < 0", "{} > 1")
_STEPS = (ast.Assign, ast.AugAssign, ast.Expr)


def guesses(source: PythonSource, node: ast.stmt) -> Iterator[Edit]:
    """Those that matter only if this statement runs."""
    values, line = _values_near(source, node), node.lineno
    for condition in _conditions_in(node):
        for text in _with_more_conditions(source, node, condition, values):
            yield Edit(Slip.CONDITION, line, source.with_text(condition, text), line)
    for value in _values_in(node):
        for text in _with_another_term(source, value, values):
            yield Edit(Slip.TERM, value.lineno, source.with_text(value, text), line)
    for piece in _replaceable(source, node):
        for text in _pieces_near(source, node):
            yield Edit(Slip.VALUE, piece.lineno, source.with_text(piece, text), line)
    if isinstance(node, _STEPS) and source.starts_row(node):
        for test in _simple_tests(values):
            edited = source.with_text(node, f"if {test}: {source.of(node)}")
            yield Edit(Slip.ALWAYS, line, edited, line)
    if isinstance(node, (ast.If, ast.While)):
        yield from _with_a_step(source, node)
    if isinstance(node, LOOPS):
        yield from _with_the_rest(source, node)
        yield from _with_a_skip(source, node)
        yield from _with_an_update(source, node)


def _values_near(source: PythonSource, node: ast.stmt) -> list[str]:
    """The statement's own values, and then the variables that are used nearest to it."""
    scope = source.scope_of(node)
    known = variables_in(scope)
    own = [each for each in own_expressions(node) if _is_a_value(source, each)]
    texts = [text_of(each) for each in own if not isinstance(each, ast.Name) or each.id in known]
    if isinstance(outer := source.parents[node], ast.If):
        texts += names_in(outer.test)
    texts += [each.arg for each in ast.walk(scope) if isinstance(each, ast.arg)][:2]
    uses = [each for each in ast.walk(scope) if isinstance(each, ast.Name) and each.id in known]
    uses.sort(key=lambda use: abs(use.lineno - node.lineno))
    return list(dict.fromkeys([*texts, *(use.id for use in uses), *known]))[:MAX_VALUES]


def _is_a_value(source: PythonSource, node: ast.expr) -> bool:
    """A variable, an item, an attribute or a length, or a sum that is used as an index."""
    parent = source.parents[node]
    if getattr(parent, "func", None) is node or getattr(node, "id", "") == "self":
        return False
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") == "len"
    is_index = isinstance(node, ast.BinOp) and isinstance(parent, ast.Subscript)
    return is_index or isinstance(node, (ast.Name, ast.Subscript, ast.Attribute))


def _conditions_in(node: ast.stmt) -> Iterator[ast.expr]:
    match node:
        case ast.If(test) | ast.While(test) if not isinstance(test, ast.Constant):
            yield test
        case ast.Return(test) | ast.Assign(value=test) if isinstance(
            test, (ast.Compare, ast.BoolOp)
        ):
            yield test
    for each in own_expressions(node):
        for generator in getattr(each, "generators", ()):
            yield from generator.ifs


def _simple_tests(values: list[str]) -> list[str]:
    return [test.format(value) for value in values for test in _TESTS]


def _with_more_conditions(
    source: PythonSource, node: ast.stmt, condition: ast.expr, values: list[str]
) -> Iterator[str]:
    text, paired, tests = text_of(condition), values[:MAX_PAIRED], _simple_tests(values)
    for constant in _constants_near(source, node):
        tests += [f"{value} {sign} {constant}" for value in paired for sign in ("==", "!=")]
    tests += [f"{a} {sign} {b}" for a, b in combinations(paired, 2) for sign in ("==", "!=")]
    for a, b in permutations(paired, 2):
        tests += [f"{a} < {b}", f"{a} <= {b}", f"{a} in {b}", f"{a} not in {b}"]
    for test in tests:
        yield f"{test} and {text}"
        yield f"{test} or {text}"
    match condition:
        case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE() as op], [right]):
            one, other = text_of(left), text_of(right)
            sign = "<" if isinstance(op, (ast.Lt, ast.LtE)) else ">"
            for kept, new in _assigned_in(node):  # a tie is settled by what the branch keeps
                for test in (f"{new} < {kept}", f"{new} > {kept}"):
                    yield f"{one} {sign} {other} or ({one} == {other} and {test})"
        case ast.BoolOp(ast.Or(), [ast.Compare(left, _, [right]) as first, second]):
            yield f"{text_of(first)} or ({text_of(left)} == {text_of(right)} and {text_of(second)})"


def _constants_near(source: PythonSource, node: ast.stmt) -> list[str]:
    """The numbers and short texts of the statement's function, the nearest first."""
    found = [each for each in ast.walk(source.scope_of(node)) if isinstance(each, ast.Constant)]
    found.sort(key=lambda each: abs(each.lineno - node.lineno))
    texts = [repr(each.value) for each in found if type(each.value) in (int, str)]
    short = [text for text in dict.fromkeys(texts) if len(text) <= MAX_CONSTANT]
    return list(dict.fromkeys([*short[:MAX_PAIRED], "0", "1", "2"]))


def _assigned_in(node: ast.stmt) -> Iterator[tuple[str, str]]:
    for step in getattr(node, "body", ()):
        if isinstance(step, ast.Assign):
            yield ast.unparse(step.targets[0]), text_of(step.value)


def _values_in(node: ast.stmt) -> Iterator[ast.expr]:
    """What the statement assigns, returns or passes on."""
    match node:
        case ast.Return(ast.Tuple(values)):
            yield from values
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(ast.expr() as value):
            if not isinstance(value, (ast.Compare, ast.BoolOp, ast.List, ast.Dict, ast.JoinedStr)):
                yield value
        case ast.Expr(ast.Call(args=[*_, value])) if not isinstance(value, ast.Constant):
            yield value
        case ast.If(ast.Compare(ast.BinOp() as value)):
            yield value


def _with_another_term(source: PythonSource, node: ast.expr, values: list[str]) -> Iterator[str]:
    text = text_of(node)
    yield f"max({text}, 0)"
    constants = [getattr(each, "value", None) for each in source.parents]
    numbers = {each for each in constants if type(each) is int and each > 2}
    for number in sorted({*sorted(numbers)[:MAX_PAIRED], 7, 10, 12, 24, 26, 60}):
        yield f"{text} % {number}"
    if isinstance(node, ast.BinOp) and isinstance(node.right, ast.Name):
        yield f"{text_of(node.left)} + {node.right.id} % {LETTERS}"
    if isinstance(source.parents[node], ast.Assign):
        return  # any term there could make up for a fault where the variable is used
    for other in values:
        if other not in text.strip("()").split():
            yield from (f"{text} {sign} {other}" for sign in "+-*%")
            yield from (f"{call}({text}, {other})" for call in ("min", "max"))
            yield f"{other} + {text}"
    for piece in _pieces_near(source, node):
        yield from (f"{text} {sign} {piece}" for sign in "+-")


def _replaceable(source: PythonSource, node: ast.stmt) -> Iterator[ast.expr]:
    """The operands, and the whole values, that the statement reads."""
    for each in own_expressions(node):
        parent = source.parents[each]
        is_read = isinstance(getattr(each, "ctx", ast.Load()), ast.Load)
        is_in_text = any(isinstance(outer, ast.JoinedStr) for outer in source.ancestors(each))
        is_operand = isinstance(parent, (ast.BinOp, ast.Compare, ast.Assign, ast.AugAssign))
        if is_read and not is_in_text and (is_operand or isinstance(parent, ast.Return)):
            yield each


def _pieces_near(source: PythonSource, node: ast.expr | ast.stmt) -> list[str]:
    """The items, calls and sums that the function works out, the nearest first."""
    pieces: list[ast.expr] = []
    for each in ast.walk(source.scope_of(node)):
        is_piece = isinstance(each, (ast.Subscript, ast.Call, ast.BinOp))
        if is_piece and not isinstance(source.parents[each], (ast.Expr, ast.For)):
            pieces.append(each)  # type: ignore[arg-type]
    pieces.sort(key=lambda piece: abs(piece.lineno - node.lineno))
    texts = [text for text in map(text_of, pieces) if len(text) <= MAX_PIECE]
    return [text for text in dict.fromkeys(texts) if "input(" not in text][:MAX_PIECES]


def _with_a_step(source: PythonSource, node: ast.If | ast.While) -> Iterator[Edit]:
    """What the condition tests is not used up, or not counted, when it holds."""
    steps = [f"{name} {sign}= 1" for name in names_in(node.test) for sign in "+-"]
    match node.test:
        case ast.Compare(item, [ast.In()], [items]):
            steps.append(f"{text_of(items)}.remove({text_of(item)})")
        case ast.Compare(item, [ast.NotIn()], [items]):
            steps += [f"{text_of(items)}.{add}({text_of(item)})" for add in ("append", "add")]
    last = node.body[-1]
    for step in steps if source.starts_row(last) else ():
        edited = source.with_rows(last_line(last), [source.margin(last) + step])
        yield Edit(Slip.UPDATE, last_line(last), edited, last.lineno)


def _with_a_skip(source: PythonSource, loop: ast.For | ast.While) -> Iterator[Edit]:
    """Some items should be passed over."""
    first = loop.body[0]
    items = names_in(loop.target) if isinstance(loop, ast.For) and source.starts_row(first) else []
    for test in _simple_tests(items):
        rows = [f"{source.margin(first)}if {test}: continue"]
        yield Edit(Slip.GUARD, first.lineno, source.with_rows(first.lineno - 1, rows), first.lineno)


def _with_an_update(source: PythonSource, loop: ast.For | ast.While) -> Iterator[Edit]:
    """A variable that the loop reads, and never changes, should follow it at the end of a pass."""
    inside, last = variables_in(loop), loop.body[-1]
    before = [name for name in variables_in(source.scope_of(loop)) if name not in inside]
    for name in (name for name in before if name in names_in(loop)):
        for value in (*inside, *_pieces_near(source, last), f"{name} + 1"):
            edited = source.with_rows(last_line(last), [f"{source.margin(last)}{name} = {value}"])
            yield Edit(Slip.UPDATE, last_line(last), edited, loop.lineno)


def _with_the_rest(source: PythonSource, loop: ast.For | ast.While) -> Iterator[Edit]:
    """The loop ends before it has gone through all of a list, or of two, and the rest is lost."""
    rests, results = [], []
    for each in ast.walk(loop):
        match each:
            case ast.Subscript(ast.Name(items), ast.Name(index)) if index in variables_in(loop):
                rests.append(f"{items}[{index}:]")
            case ast.Call(ast.Attribute(ast.Name(items), "pop")):
                rests.append(items)
            case ast.Call(ast.Attribute(ast.Name(items), "append")):
                results.append(items)
            case ast.AugAssign(ast.Name(items), value=value) if names_in(value):
                results.append(items)
    rests, block = list(dict.fromkeys(rests)), source.block_of(loop)
    *_, last_loop = takewhile(lambda each: isinstance(each, LOOPS), block[block.index(loop) :])
    for result in dict.fromkeys(results):
        for rest in (*rests, " + ".join(rests)) if rests else ():
            rows = [f"{source.margin(loop)}{result} += {rest}"]
            edited = source.with_rows(last_line(loop), rows)
            yield Edit(Slip.LEFTOVER, source.line_after(last_loop), edited, loop.lineno)
