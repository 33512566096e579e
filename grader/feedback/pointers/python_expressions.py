"""Small edits of one Python expression: an operator, a bound, a constant, a name or a call."""

from __future__ import annotations

import ast
import builtins
import copy
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from grader.feedback.pointers.edits import Slip
from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    PythonSource,
    names_in,
    sorts_by_itself,
    variables_in,
)

Rewrites = Iterator[tuple[Slip, str]]  # texts to put in an expression's place

MAX_NAMES = 10  # that are tried in place of one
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
_CONFUSED = [
    group.split()
    for group in (
        "min max", "any all", "int float round", "sum len", "lower upper", "append extend add",
        "pop popleft", "append appendleft", "keys values items", "find rfind", "index count",
        "strip lstrip rstrip", "startswith endswith", "floor ceil", "list set tuple sorted",
        "isalpha isalnum isdigit", "islower isupper", "sort reverse", "sorted reversed",
        "union intersection difference", "issubset issuperset", "remove discard pop",
    )
]  # fmt: skip
_WRAPPERS = ("abs({})", "int({})", "float({})", "str({})", "list({})", "len({})")
_ENDINGS = (
    "{}.lower()",
    "{}.strip()",
    "{}.copy()",
    "{}[::-1]",
    "round({}, 2)",
    "tuple({})",
    "{}.upper()",
    "''.join({})",
)


def rewrites(source: PythonSource, node: ast.expr) -> Rewrites:
    if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        if isinstance(node, ast.Name) and isinstance(source.parents[node], ast.stmt):
            yield from _of_name(source, node)
            yield Slip.NAME, f"self.{node.id}"
        if isinstance(node, ast.Tuple) and len(node.elts) == 2:
            yield Slip.NAME, _changed(node, elts=node.elts[::-1])
        if isinstance(node, ast.Attribute):
            yield from _of_attribute(source, node)
        return
    match node:
        case ast.Compare():
            yield from _of_comparison(node)
            if isinstance(node.ops[0], (ast.Eq, ast.NotEq)) and not isinstance(
                node.comparators[0], ast.Constant
            ):
                word = "in" if isinstance(node.ops[0], ast.Eq) else "not in"
                yield from (
                    (Slip.NAME, f"{_text(node.left)} {word} {name}")
                    for name in _names_near(source, node)[:3]
                )
        case ast.BoolOp():
            yield from _of_logic(node)
        case ast.UnaryOp(op, operand):
            yield Slip.LOGIC if isinstance(op, ast.Not) else Slip.OPERATOR, _text(operand)
        case ast.BinOp():
            yield from _of_arithmetic(source, node)
        case ast.Constant() | ast.List(elts=[]):
            yield from _of_constant(source, node)
        case ast.Name():
            yield from _of_name(source, node)
        case ast.Attribute():
            yield from _of_attribute(source, node)
        case ast.Call():
            yield from _of_call(node)
            yield from _of_inner_range(source, node)
            if (length := re.fullmatch(r"len\((\w+)\)", _text(node))) and re.search(
                rf"{length[1]}\[[^]]*\]\[", source.text
            ):
                yield Slip.BOUND, f"len({length[1]}[0])"  # a grid's width, for its height
        case ast.IfExp(_, body, orelse):
            yield Slip.LOGIC, _changed(node, body=orelse, orelse=body)
        case ast.Tuple(elts=[first, second]):
            yield Slip.NAME, _changed(node, elts=[second, first])
        case ast.Subscript(ast.Subscript(grid, row), column):
            yield Slip.NAME, f"{_text(grid)}[{_text(column)}][{_text(row)}]"
        case ast.Subscript(value, ast.Slice() as part):
            yield Slip.EXTRA, _text(value)
            yield from ((Slip.NAME, name) for name in _names_near(source, node)[:4])
            yield Slip.BOUND, _changed(node, slice=ast.Slice(part.upper, part.lower, part.step))
        case ast.Subscript(value, index):
            items, key = _text(value), _text(index)
            yield Slip.CALL, items
            yield Slip.EXTRA, key
            if isinstance(index, ast.Constant):
                yield from ((Slip.BOUND, f"{items}[{place}]") for place in (-1, -2))
            else:
                yield Slip.GUARD, f"{items}.get({key}, 0)"
                yield Slip.RANGE, f"{items}[{key} % len({items})]"
    yield from _by_place(source, node)


def _text(node: ast.AST) -> str:
    """The node as text that may stand anywhere."""
    is_loose = isinstance(node, (ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.UnaryOp))
    return f"({ast.unparse(node)})" if is_loose else ast.unparse(node)


def _changed(node: ast.AST, **fields: Any) -> str:
    other = copy.copy(node)
    vars(other).update(fields)
    return ast.unparse(other)


def _of_comparison(node: ast.Compare) -> Rewrites:
    if len(node.ops) > 1:  # as in `a == b == c` or `a != b != c`
        yield Slip.LOGIC, _changed(node, ops=node.ops[:1], comparators=node.comparators[:1])
    for position, op in enumerate(node.ops):
        value = getattr(node.comparators[position], "value", 0)
        has_no_order = value is None or isinstance(value, (str, bool))
        is_equality = isinstance(op, (ast.Eq, ast.NotEq, ast.Is, ast.IsNot))
        for other in _COMPARISONS[type(op)][
            : 1 + (value is None) if has_no_order and is_equality else None
        ]:
            ops = [*node.ops[:position], other(), *node.ops[position + 1 :]]
            yield Slip.COMPARISON, _changed(node, ops=ops)
    if len(node.ops) == 1 and isinstance(node.ops[0], (ast.In, ast.NotIn)):
        yield Slip.NAME, _changed(node, left=node.comparators[0], comparators=[node.left])
    elif len(node.ops) == 1 and not isinstance(node.comparators[0], ast.Constant):
        for form in ("{}[0]", "{}[1]", "len({})", "abs({})", "int({})", "{}.lower()"):
            left, right = (ast.Name(form.format(_text(n))) for n in (node.left, *node.comparators))
            yield Slip.CALL, _changed(node, left=left, comparators=[right])


def _of_logic(node: ast.BoolOp) -> Rewrites:
    other = ast.And() if isinstance(node.op, ast.Or) else ast.Or()
    first, *rest = node.values
    if isinstance(first, ast.Compare):  # as in `x == a or b`
        compared = [first]
        for value in rest:
            is_whole = isinstance(value, ast.Compare)
            compared.append(value if is_whole else ast.Compare(first.left, first.ops[:1], [value]))  # type: ignore[arg-type]
        if any(not isinstance(value, ast.Compare) for value in rest):
            yield Slip.LOGIC, _changed(node, values=compared)
            yield Slip.LOGIC, _changed(node, values=compared, op=other)
    yield Slip.LOGIC, _changed(node, op=other)
    signs = {type(op) for value in node.values for op in getattr(value, "ops", ())}
    if signs <= _WITH_OR_WITHOUT_EQUAL.keys():  # one slip in each, as in `c > "a" and c < "z"`
        values = [copy.copy(value) for value in node.values]
        for value in (each for each in values if isinstance(each, ast.Compare)):
            value.ops = [_WITH_OR_WITHOUT_EQUAL[type(op)]() for op in value.ops]
        yield Slip.COMPARISON, _changed(node, values=values)
    yield Slip.LOGIC, _changed(node, values=node.values[::-1])
    for value in node.values:
        yield Slip.EXTRA, _changed(node, values=[v for v in node.values if v is not value])


def _of_arithmetic(source: PythonSource, node: ast.BinOp) -> Rewrites:
    left, right = node.left, node.right
    for other in OPERATORS.get(type(node.op), ()):
        if other is ast.Mult and getattr(right, "value", None) == 1:
            continue  # leaving the 1 out says the same more plainly
        is_nested = isinstance(source.parents[node], ast.BinOp)
        text = _changed(node, op=other())
        yield Slip.OPERATOR, f"({text})" if is_nested else text
    yield Slip.OPERATOR, _changed(node, left=right, right=left)
    if isinstance(right, ast.BinOp):  # brackets that were left out
        inner = ast.BinOp(left, node.op, right.left)
        yield Slip.OPERATOR, _text(ast.BinOp(inner, right.op, right.right))
    if isinstance(left, ast.BinOp):
        inner = ast.BinOp(left.right, node.op, right)
        yield Slip.OPERATOR, _text(ast.BinOp(left.left, left.op, inner))
    yield Slip.BOUND if getattr(right, "value", None) == 1 else Slip.EXTRA, _text(left)
    yield Slip.EXTRA, _text(right)
    if isinstance(node.op, ast.Mult) and isinstance(left, ast.List) and len(left.elts) == 1:
        yield Slip.OPERATOR, f"[{_text(left.elts[0])} for _ in range({_text(right)})]"


def _of_constant(source: PythonSource, node: ast.Constant | ast.List) -> Rewrites:
    parent, value = source.parents[node], getattr(node, "value", [])
    is_start = isinstance(parent, (ast.Assign, ast.AnnAssign))
    slip = Slip.START if is_start else Slip.BOUND if _is_bound(source, node) else Slip.CONSTANT
    others: list[object] = []
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, (int, float)):
        others = [value + 1, value - 1, 0, 1, *([-1] if value == 0 else [])]
        others += [value + 10, value - 10, value * 10, value // 10] if value >= 10 else []
        if is_start:
            yield from ((slip, f"float('{sign}inf')") for sign in ("", "-"))
            firsts = [f"{name}[0]" for name in _names_near(source, node)[:2]]
            yield from ((Slip.FIRST_VALUE, first) for first in firsts)
    elif isinstance(value, str) and not isinstance(parent, (ast.JoinedStr, ast.Expr)):
        others = [value.lower(), value.upper(), value.capitalize(), "", " "]
        others += [value + value.upper(), "aeiou"] if set(value) <= set("aeiou") else []
        others += [int(value)] if value.isdecimal() and len(value) < 10 else []
        others += [value.lower() == "true"] if value.lower() in ("true", "false") else []
    elif isinstance(node, ast.List) and is_start:
        yield from ((slip, f"[{name}]") for name in _names_near(source, node)[:4])
    if isinstance(parent, ast.Return):
        slip, names = Slip.ANSWER, _names_near(source, node)[:5]
        others += [0, -1, None, False, True, [], ""]
        form = "not {}" if isinstance(value, bool) else "len({})"
        yield from ((slip, form.format(name)) for name in names)
    yield from ((slip, repr(other)) for other in others)
    if not isinstance(parent, (ast.JoinedStr, ast.Expr)):
        yield from ((Slip.NAME, name) for name in _names_near(source, node)[:5])


def _names_near(source: PythonSource, node: ast.expr) -> list[str]:
    return variables_in(source.scope_of(node))


def _unused_parameters(source: PythonSource, node: ast.expr) -> list[str]:
    scope = source.scope_of(node)
    return [name for name in variables_in(scope) if name not in names_in(scope)]


def _of_name(source: PythonSource, node: ast.Name) -> Rewrites:
    parent, names = source.parents[node], _names_near(source, node)
    defined = [n.name for n in source.tree.body if isinstance(n, (*FUNCTIONS, ast.ClassDef))]
    if node.id not in (*names, *defined, *variables_in(source.tree), *dir(builtins), "self"):
        near = get_close_matches(node.id, [*names, *defined, *dir(builtins)], 2)
        yield from ((Slip.NAME, name) for name in near)
        if any(isinstance(each, ast.ClassDef) for each in source.ancestors(node)):
            yield Slip.NAME, f"self.{node.id}"
    if isinstance(parent, ast.Call) and parent.func is node:
        yield from ((Slip.CALL, name) for name in _confused_with(node.id))
        yield from ((Slip.CALL, name) for name in defined[:MAX_NAMES] if node.id in defined)
    elif node.id != "self":
        yield from ((Slip.NAME, name) for name in names[:MAX_NAMES])


def _confused_with(name: str) -> list[str]:
    return [other for group in _CONFUSED if name in group for other in group]


def _of_attribute(source: PythonSource, node: ast.Attribute) -> Rewrites:
    parent, owner = source.parents[node], _text(node.value)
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


def _of_call(node: ast.Call) -> Rewrites:
    name, args = getattr(node.func, "id", getattr(node.func, "attr", "")), node.args
    if len(args) >= 2:
        yield Slip.NAME, _changed(node, args=[args[1], args[0], *args[2:]])
    if args:
        yield Slip.CALL, _changed(node, args=args[:-1])
        yield Slip.CALL, _text(args[0])
    if isinstance(node.func, ast.Attribute):
        yield Slip.CALL, _text(node.func.value)
    for keyword in node.keywords:
        yield Slip.CALL, _changed(node, keywords=[k for k in node.keywords if k is not keyword])
    extra = {"sort": "reverse=True", "sorted": "reverse=True", "print": "end=''"}.get(name)
    if extra:
        yield Slip.CALL, _changed(node, args=[*args, ast.Name(extra)])
    if name == "print":
        yield Slip.FORMAT, _changed(node, args=[*args, ast.Name("sep=''")])
        yield Slip.FORMAT, _changed(node, args=[*args, ast.Name("end=' '")])
    if name == "set" and args:
        yield Slip.CALL, f"dict.fromkeys({_text(args[0])})"
    if name in ("sort", "sorted", "max", "min") and not any(k.arg == "key" for k in node.keywords):
        for key in ("lambda item: item[1]", "len", "abs", "str.lower"):
            yield Slip.CALL, _changed(node, args=[*args, ast.Name(f"key={key}")])
    if name in ("max", "min", "sorted") and len(args) == 1 and not node.keywords:
        yield Slip.CALL, _changed(node, args=[*args, ast.Name(f"key={_text(args[0])}.get")])
    if name == "round" and len(args) == 2 and isinstance(args[1], ast.Constant):
        yield Slip.FORMAT, f"format({_text(args[0])}, '.{args[1].value}f')"
    if name == "pop" and not args:
        yield Slip.BOUND, _changed(node, args=[ast.Constant(0)])
    if name in ("range", "enumerate") and len(args) == 1:
        one = ast.Constant(1)
        yield Slip.BOUND, _changed(node, args=[one, *args] if name == "range" else [*args, one])
        yield Slip.BOUND, f"range(1, {_text(args[0])} + 1)"
    if name == "range" and len(args) == 1:
        yield Slip.CALL, f"range(len({_text(args[0])}))"
    if name == "reversed" and args:
        yield Slip.TYPE, f"{_text(args[0])}[::-1]"
    if name == "append" and args and isinstance(node.func, ast.Attribute):
        yield Slip.CALL, f"{_text(node.func.value)}.insert(0, {_text(args[0])})"


def _of_inner_range(source: PythonSource, node: ast.Call) -> Rewrites:
    """An inner loop starts from where an outer one is."""
    if getattr(node.func, "id", "") != "range" or not 0 < len(node.args) < 3:
        return
    for loop in list(source.ancestors(node))[1:]:
        if isinstance(loop, ast.For):
            for name in names_in(loop.target)[:1]:
                for start in (f"{name} + 1", name):
                    yield Slip.BOUND, f"range({start}, {_text(node.args[-1])})"


def _is_bound(source: PythonSource, node: ast.expr) -> bool:
    parent = source.parents[node]
    if isinstance(parent, ast.Call):
        return getattr(parent.func, "id", "") == "range" and node is not parent.func
    is_index = isinstance(parent, ast.Subscript) and parent.slice is node
    return isinstance(parent, ast.Slice) or (is_index and not isinstance(node, ast.Slice))


def _by_place(source: PythonSource, node: ast.expr) -> Rewrites:
    """Edits that suit any expression which stands where this one does."""
    parent, text = source.parents[node], _text(node)
    if getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ()):
        if not isinstance(node, (ast.Compare, ast.Constant)):
            yield Slip.LOGIC, f"not {text}"
            yield Slip.LOGIC, f"{text} is not None"
        for each in ast.walk(node):
            if isinstance(each, ast.Subscript) and not isinstance(each.slice, ast.Slice):
                items, index = _text(each.value), _text(each.slice)
                for guard in (f"{index} < len({items}) and", f"{items} and", f"not {items} or"):
                    yield Slip.GUARD, f"{guard} {text}"
                for guard in (f"{index} < 0 or", f"{index} >= 0 and") if "-" in index else ():
                    yield Slip.GUARD, f"{guard} {text}"
        return
    if isinstance(node, (ast.Constant, ast.Slice, ast.Starred, ast.JoinedStr, ast.Lambda)):
        return
    is_whole_value = isinstance(parent, (ast.Return, ast.Assign, ast.AugAssign))
    is_argument = isinstance(parent, ast.Call) and node is not parent.func
    is_length = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "len"
    if _is_bound(source, node) or is_length:
        yield from ((Slip.BOUND, f"({text} {sign} 1)") for sign in "+-")
    elif is_whole_value or is_argument or isinstance(parent, ast.Compare):
        yield from ((Slip.ADJUSTMENT, f"{text} {sign} 1") for sign in "+-")
    sorting = () if sorts_by_itself(source.scope_of(node)) else ("sorted({})",)
    if getattr(parent, "iter", None) is node:
        yield Slip.CALL, f"list({text})"
        for form in ("{}[1:]", "{}[:-1]", "reversed({})", "range(len({}))", *sorting):
            yield Slip.CONVERSION, form.format(text)
        for form in ("{}.lower()", "{}.split()", "{}.items()", "{}.values()", "set({})"):
            yield Slip.CALL, form.format(text)
    elif is_whole_value and not isinstance(node, (ast.List, ast.Dict, ast.Compare)):
        slip = Slip.CONVERSION if isinstance(parent, ast.Return) else Slip.CALL
        yield from ((slip, form.format(text)) for form in (*_WRAPPERS, *_ENDINGS))
        yield from ((Slip.CONVERSION, form.format(text)) for form in sorting)
        for name in _unused_parameters(source, node) if isinstance(parent, ast.Return) else ():
            yield Slip.MISSING, f"{text}[:{name}]"
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "split":
            yield Slip.TYPE, f"list(map(int, {text}))"
    elif isinstance(parent, (ast.Compare, ast.BinOp)) or is_argument:
        forms = ("{}.lower()", "abs({})", "int({})", "str({})", "len({})")
        yield from ((Slip.CONVERSION, form.format(text)) for form in forms)
        if getattr(getattr(parent, "func", None), "id", "") == "sorted":
            yield Slip.CONVERSION, f"set({text})"
    elif isinstance(parent, ast.Attribute) and parent.attr in ("split", "count", "replace"):
        yield from ((Slip.CALL, f"{text}.{method}()") for method in ("lower", "strip"))
