"""Small edits of one Python expression: an operator, a bound, a constant or a conversion."""

from __future__ import annotations

import ast
import copy
import string

from grader.feedback.pointers.edits import mistaken_for
from grader.feedback.pointers.python_names import (
    Rewrites,
    as_an_item,
    changed,
    names_near,
    of_attribute,
    of_call,
    of_extent,
    of_name,
    sequences_near,
    text_of,
    with_a_swap,
)
from grader.feedback.pointers.python_places import by_place, is_bound
from grader.feedback.pointers.python_source import (
    PythonSource,
    names_in,
)
from grader.feedback.pointers.slips import Slip

_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt, ast.GtE, ast.NotEq),
    ast.LtE: (ast.Lt, ast.GtE, ast.Gt, ast.Eq),
    ast.Gt: (ast.GtE, ast.Lt, ast.LtE, ast.NotEq),
    ast.GtE: (ast.Gt, ast.LtE, ast.Lt, ast.Eq),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE, ast.Lt, ast.Gt, ast.In),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt, ast.NotIn),
    ast.Is: (ast.Eq, ast.IsNot),
    ast.IsNot: (ast.NotEq, ast.Is),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_WITH_OR_WITHOUT_EQUAL = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Pow, ast.Div),
    ast.Div: (ast.FloorDiv, ast.Mult, ast.Mod),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitXor: (ast.Pow, ast.BitOr),
    ast.BitAnd: (ast.BitOr, ast.Sub),
    ast.BitOr: (ast.BitAnd,),
}


def rewrites(source: PythonSource, node: ast.expr) -> Rewrites:
    if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        if isinstance(node, ast.Name) and isinstance(source.parents[node], ast.stmt):
            yield from of_name(source, node)
            yield Slip.NAME, f"self.{node.id}"
        if isinstance(node, ast.Tuple) and len(node.elts) == 2:
            yield Slip.NAME, changed(node, elts=node.elts[::-1])
        if isinstance(node, ast.Attribute):
            yield from of_attribute(source, node)
        return
    match node:
        case ast.Compare():
            yield from _of_comparison(source, node)
        case ast.BoolOp():
            yield from _of_logic(node)
        case ast.UnaryOp(op, operand):
            yield Slip.LOGIC if isinstance(op, ast.Not) else Slip.OPERATOR, text_of(operand)
            if isinstance(op, ast.Not):
                yield Slip.LOGIC, f"{text_of(operand)} is None"
        case ast.BinOp():
            yield from _of_arithmetic(source, node)
            yield from as_an_item(source, node)
        case ast.Constant() | ast.List(elts=[]):
            yield from _of_constant(source, node)
        case ast.Name():
            yield from of_name(source, node)
        case ast.Attribute():
            yield from of_attribute(source, node)
        case ast.Call():
            yield from of_call(node)
            yield from of_extent(source, node)
        case ast.IfExp(_, body, orelse):
            yield Slip.LOGIC, changed(node, body=orelse, orelse=body)
        case ast.Tuple(elts=[first, second]):
            yield Slip.NAME, changed(node, elts=[second, first])
            if isinstance(first, ast.Subscript) and isinstance(second, ast.Subscript):
                yield Slip.ITEM, changed(node, elts=[first.slice, second.slice])
        case ast.Tuple(elts=values):
            yield from ((Slip.NAME, changed(node, elts=each)) for each in with_a_swap(values))
        case ast.List(elts=values) if isinstance(source.parents[node], ast.Return):
            yield Slip.TYPE, ast.unparse(ast.Tuple(values))
        case ast.Subscript(ast.Subscript(grid, row), column):
            yield Slip.NAME, f"{text_of(grid)}[{text_of(column)}][{text_of(row)}]"
        case ast.Subscript(value, ast.Slice() as part):
            yield Slip.EXTRA, text_of(value)
            yield from ((Slip.NAME, name) for name in names_near(source, node)[:4])
            yield Slip.BOUND, changed(node, slice=ast.Slice(part.upper, part.lower, part.step))
        case ast.Subscript(value, index):
            items, key = text_of(value), text_of(index)
            yield from ((Slip.ITEM, text) for text in (items, key))
            yield from as_an_item(source, node)
            if isinstance(index, ast.Constant):
                yield from ((Slip.BOUND, f"{items}[{place}]") for place in (-1, -2))
            else:
                yield Slip.GUARD, f"{items}.get({key}, 0)"
                yield Slip.RANGE, f"{items}[{key} % len({items})]"
    yield from by_place(source, node)


def _of_comparison(source: PythonSource, node: ast.Compare) -> Rewrites:
    if len(node.ops) > 1:  # as in `a == b == c` or `a != b != c`
        yield Slip.LOGIC, changed(node, ops=node.ops[:1], comparators=node.comparators[:1])
    for position, op in enumerate(node.ops):
        value = getattr(node.comparators[position], "value", 0)
        has_no_order = value is None or isinstance(value, (str, bool))
        is_equality = isinstance(op, (ast.Eq, ast.NotEq, ast.Is, ast.IsNot))
        others = _COMPARISONS[type(op)]
        if has_no_order and is_equality:
            others = tuple(other for other in others if other not in _WITH_OR_WITHOUT_EQUAL)
        for other in others:
            ops = [*node.ops[:position], other(), *node.ops[position + 1 :]]
            is_widened = is_equality and other in _WITH_OR_WITHOUT_EQUAL
            yield Slip.EQUALITY if is_widened else Slip.COMPARISON, changed(node, ops=ops)
    if len(node.ops) == 1 and isinstance(node.ops[0], (ast.In, ast.NotIn)):
        yield Slip.NAME, changed(node, left=node.comparators[0], comparators=[node.left])
    elif len(node.ops) == 1 and not isinstance(node.comparators[0], ast.Constant):
        for form in ("{}[0]", "{}[1]", "len({})", "abs({})", "int({})", "{}.lower()"):
            left, right = (
                ast.Name(form.format(text_of(n))) for n in (node.left, *node.comparators)
            )
            yield Slip.CALL, changed(node, left=left, comparators=[right])
        if word := {ast.Eq: "in", ast.NotEq: "not in"}.get(type(node.ops[0])):
            for name in names_near(source, node)[:3]:
                yield Slip.NAME, f"{text_of(node.left)} {word} {name}"


def _of_logic(node: ast.BoolOp) -> Rewrites:
    other = ast.And() if isinstance(node.op, ast.Or) else ast.Or()
    first, *rest = node.values
    if isinstance(rest[-1], ast.Constant):  # as in `c.isalpha() or "_"`
        for name in names_in(first):
            test = ast.Name(f"{name} == {text_of(rest[-1])}")
            yield Slip.LOGIC, changed(node, values=[*node.values[:-1], test])
    if isinstance(first, ast.Compare):  # as in `x == a or b`
        compared = [first]
        for value in rest:
            is_whole = isinstance(value, ast.Compare)
            compared.append(value if is_whole else ast.Compare(first.left, first.ops[:1], [value]))  # type: ignore[arg-type]
        if any(not isinstance(value, ast.Compare) for value in rest):
            yield Slip.LOGIC, changed(node, values=compared)
            yield Slip.LOGIC, changed(node, values=compared, op=other)
    match node.values:  # as in `a and b == x`
        case [*firsts, ast.Compare(_, [ast.Eq()], sides)]:
            each = [ast.Compare(value, [ast.Eq()], sides) for value in firsts]
            if not any(isinstance(value, (ast.Compare, ast.BoolOp)) for value in firsts):
                yield Slip.LOGIC, changed(node, values=[*each, rest[-1]])
    yield Slip.LOGIC, changed(node, op=other)
    match node.values:  # brackets that were left out
        case [ast.BoolOp(op, [*firsts, middle]), last]:
            inner = ast.BoolOp(node.op, [middle, last])
            yield Slip.LOGIC, text_of(ast.BoolOp(op, [*firsts, inner]))
        case [start, ast.BoolOp(op, [middle, *lasts])]:
            inner = ast.BoolOp(node.op, [start, middle])
            yield Slip.LOGIC, text_of(ast.BoolOp(op, [inner, *lasts]))
    signs = {type(op) for value in node.values for op in getattr(value, "ops", ())}
    if signs <= _WITH_OR_WITHOUT_EQUAL.keys():  # one slip in each, as in `c > "a" and c < "z"`
        values = [copy.copy(value) for value in node.values]
        for value in (each for each in values if isinstance(each, ast.Compare)):
            value.ops = [_WITH_OR_WITHOUT_EQUAL[type(op)]() for op in value.ops]
        yield Slip.COMPARISON, changed(node, values=values)
    yield Slip.LOGIC, changed(node, values=node.values[::-1])
    for value in node.values:
        yield Slip.EXTRA, changed(node, values=[v for v in node.values if v is not value])


def _of_arithmetic(source: PythonSource, node: ast.BinOp) -> Rewrites:
    left, right = node.left, node.right
    for other in OPERATORS.get(type(node.op), ()):
        if other is ast.Mult and getattr(right, "value", None) == 1:
            continue  # leaving the 1 out says the same more plainly
        is_nested = isinstance(source.parents[node], ast.BinOp)
        text = changed(node, op=other())
        yield Slip.OPERATOR, f"({text})" if is_nested else text
    yield Slip.OPERATOR, changed(node, left=right, right=left)
    if isinstance(right, ast.BinOp):  # brackets that were left out
        inner = ast.BinOp(left, node.op, right.left)
        yield Slip.OPERATOR, text_of(ast.BinOp(inner, right.op, right.right))
    if isinstance(left, ast.BinOp):
        inner = ast.BinOp(left.right, node.op, right)
        yield Slip.OPERATOR, text_of(ast.BinOp(left.left, left.op, inner))
    for kept, dropped in ((left, right), (right, left)):
        # To drop a whole sum changes the method, as from a binary search to a linear one.
        slip = Slip.VALUE if isinstance(dropped, ast.BinOp) else Slip.EXTRA
        yield Slip.BOUND if getattr(dropped, "value", None) == 1 else slip, text_of(kept)
    if isinstance(node.op, ast.FloorDiv):
        yield Slip.CALL, f"(-(-{text_of(left)} // {text_of(right)}))"  # rounded up
    if isinstance(node.op, ast.Mult) and isinstance(left, ast.List) and len(left.elts) == 1:
        yield Slip.OPERATOR, f"[{text_of(left.elts[0])} for _ in range({text_of(right)})]"


def _of_constant(source: PythonSource, node: ast.Constant | ast.List) -> Rewrites:
    parent, value = source.parents[node], getattr(node, "value", [])
    is_start = isinstance(parent, (ast.Assign, ast.AnnAssign))
    slip = Slip.START if is_start else Slip.BOUND if is_bound(source, node) else Slip.CONSTANT
    others: list[object] = []
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, (int, float)):
        others = [value + 1, value - 1, 0, 1, *([-1] if value == 0 else [])]
        others += [value + 10, value - 10, value * 10, value // 10] if value >= 10 else []
        others += mistaken_for(value, source.text)
        for items in sequences_near(source, node) if value > 1 else ():
            yield Slip.NAME, f"len({items})"
        others += [str(value)] if isinstance(parent, ast.Compare) else []
        if is_start:
            yield from ((slip, f"float('{sign}inf')") for sign in ("", "-"))
            firsts = [f"{name}[0]" for name in names_near(source, node)[:2]]
            yield from ((Slip.FIRST_VALUE, first) for first in firsts)
    elif isinstance(value, str) and not isinstance(parent, (ast.JoinedStr, ast.Expr)):
        others = [value.lower(), value.upper(), value.capitalize(), "", " "]
        others += [value + value.upper(), "aeiou"] if set(value) <= set("aeiou") else []
        others += [value.split()] if value.strip().count(" ") > 1 else []
        others += [f"{value} ", value[1:]] if value.isspace() else []
        others += [string.digits] if value.isdecimal() and len(value) > 5 else []
        if len(value) > 20 and value.isalpha():
            others += [string.ascii_lowercase, string.ascii_uppercase]
        others += [int(value)] if value.isdecimal() and len(value) < 10 else []
        others += [value.lower() == "true"] if value.lower() in ("true", "false") else []
    elif isinstance(node, ast.List) and is_start:
        yield from ((slip, f"[{name}]") for name in names_near(source, node)[:4])
    if isinstance(parent, ast.Return):
        slip, names = Slip.ANSWER, names_near(source, node)[:5]
        others += [0, -1, None, False, True, [], "", {}, ()]
        form = "not {}" if isinstance(value, bool) else "len({})"
        yield from ((slip, form.format(name)) for name in names)
    yield from ((slip, repr(other)) for other in others)
    if not isinstance(parent, (ast.JoinedStr, ast.Expr)):
        yield from ((Slip.NAME, name) for name in names_near(source, node)[:5])
