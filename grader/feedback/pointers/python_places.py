"""Edits that suit any Python expression, by where it stands: as a test, a bound or a result."""

from __future__ import annotations

import ast

from grader.feedback.pointers.python_names import (
    Rewrites,
    text_of,
)
from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    PythonSource,
    names_in,
    sorts_by_itself,
    variables_in,
)
from grader.feedback.pointers.slips import Slip

_WRAPPERS = ("abs({})", "int({})", "float({})", "str({})", "list({})", "len({})")
_ENDINGS = (
    "{}.lower()",
    "{}.strip()",
    "{}.copy()",
    "round({}, 2)",
    "tuple({})",
    "{}.upper()",
    "''.join({})",
)


def _unused_parameters(source: PythonSource, node: ast.expr) -> list[str]:
    scope = source.scope_of(node)
    return [name for name in variables_in(scope) if name not in names_in(scope)]


def is_bound(source: PythonSource, node: ast.expr) -> bool:
    parent = source.parents[node]
    if isinstance(parent, ast.Call):
        return getattr(parent.func, "id", "") == "range" and node is not parent.func
    is_index = isinstance(parent, ast.Subscript) and parent.slice is node
    return isinstance(parent, ast.Slice) or (is_index and not isinstance(node, ast.Slice))


def _is_divided(source: PythonSource, node: ast.expr) -> bool:
    parent = source.parents[node]
    is_left = isinstance(parent, ast.BinOp) and parent.left is node
    return is_left and isinstance(getattr(parent, "op", None), (ast.Mod, ast.FloorDiv))


def by_place(source: PythonSource, node: ast.expr) -> Rewrites:
    """Edits that suit any expression which stands where this one does."""
    parent, text = source.parents[node], text_of(node)
    if getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ()):
        if not isinstance(node, (ast.Compare, ast.Constant)):
            yield Slip.LOGIC, f"not {text}"
            yield Slip.LOGIC, f"{text} is not None"
        for each in ast.walk(node):
            if isinstance(each, ast.Subscript) and not isinstance(each.slice, ast.Slice):
                items, index = text_of(each.value), text_of(each.slice)
                for guard in (f"{index} < len({items}) and", f"{items} and", f"not {items} or"):
                    yield Slip.GUARD, f"{guard} {text}"
                for guard in (f"{index} < 0 or", f"{index} >= 0 and") if "-" in index else ():
                    yield Slip.GUARD, f"{guard} {text}"
        return
    if isinstance(node, (ast.Constant, ast.Slice, ast.Starred, ast.JoinedStr, ast.Lambda)):
        return
    is_whole_value = isinstance(parent, (ast.Return, ast.Assign, ast.AugAssign))
    is_argument = isinstance(parent, ast.Call) and node is not parent.func
    is_argument |= isinstance(parent, (ast.FormattedValue, ast.Tuple))
    is_length = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "len"
    if is_bound(source, node) or (is_length and not is_whole_value):
        yield from ((Slip.BOUND, f"({text} {sign} 1)") for sign in "+-")
    elif (
        is_whole_value
        or is_argument
        or isinstance(parent, ast.Compare)
        or _is_divided(source, node)
    ):
        yield from ((Slip.ADJUSTMENT, f"({text} {sign} 1)") for sign in "+-")
    sorting = () if sorts_by_itself(source.scope_of(node)) else ("sorted({})",)
    if getattr(parent, "iter", None) is node:
        yield Slip.CALL, f"list({text})"
        for form in ("{}[1:]", "{}[:-1]", "range(len({}))"):
            yield Slip.CONVERSION, form.format(text)
        yield from ((Slip.SORTING, form.format(text)) for form in ("reversed({})", *sorting))
        if recursion := getattr(source.scope_of(node), "name", ""):
            yield Slip.CALL, f"{recursion}({text})"
        for form in ("{}.lower()", "{}.split()", "{}.items()", "{}.values()"):
            yield Slip.CALL, form.format(text)
        yield Slip.CONVERSION, f"set({text})"
    elif is_whole_value and not isinstance(node, (ast.List, ast.Dict, ast.Compare)):
        slip = Slip.CONVERSION if isinstance(parent, ast.Return) else Slip.CALL
        yield from ((slip, form.format(text)) for form in (*_WRAPPERS, *_ENDINGS))
        yield from ((Slip.SORTING, form.format(text)) for form in ("{}[::-1]", *sorting))
        for name in _unused_parameters(source, node) if isinstance(parent, ast.Return) else ():
            yield Slip.MISSING, f"{text}[:{name}]"
        yield Slip.TYPE, f"[{text}]"
        for function in source.tree.body if isinstance(parent, ast.Return) else ():
            if isinstance(function, FUNCTIONS) and function is not source.scope_of(node):
                yield Slip.CONVERSION, f"{function.name}({text})"
        yield Slip.OPERATOR, f"-{text}"
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "split":
            yield Slip.TYPE, f"list(map(int, {text}))"
    elif isinstance(parent, (ast.Compare, ast.BinOp)) or is_argument:
        forms = ("{}.lower()", "abs({})", "int({})", "str({})", "len({})")
        yield from ((Slip.CONVERSION, form.format(text)) for form in forms)
        if getattr(getattr(parent, "func", None), "attr", "") == "append":
            yield from ((Slip.TYPE, f"{kind}({text})") for kind in ("list", "tuple"))
            yield Slip.OPERATOR, f"-{text}"
        if getattr(getattr(parent, "func", None), "id", "") == "sorted":
            yield Slip.CONVERSION, f"set({text})"
    elif isinstance(parent, ast.Attribute) and parent.attr in ("split", "count", "replace"):
        yield from ((Slip.CALL, f"{text}.{method}()") for method in ("lower", "strip"))
