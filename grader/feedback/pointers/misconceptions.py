"""Beginners' misconceptions that show in Python source, each in two plain sentences.

One is told only if a failing run reaches its line. Where linters have a rule, its code is given.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    LOOPS,
    PythonSource,
    own_expressions,
    variables_in,
)
from grader.model.source import functions, parse

_IN_PLACE = {"append", "extend", "insert", "remove", "sort", "reverse", "clear", "add", "update"}
_GIVE_A_COPY = {"lower", "upper", "strip", "lstrip", "rstrip", "replace", "title", "capitalize"}
_PURE = {"sorted", "reversed", "abs", "round", "str", "list", "set", "tuple"}
_METHODS = {*_IN_PLACE, *_GIVE_A_COPY, "split", "isdigit", "isalpha", "isupper", "islower", "pop"}


class Misconception(NamedTuple):
    line: int
    title: str
    text: str


_Found = Iterator[Misconception]


def misconceptions(text: str, reached: Collection[int]) -> list[Misconception]:
    """Those that a failing run passed through. `reached` are the statements that it ran."""
    if (tree := parse(text)) is None:
        return []
    source = PythonSource(text, tree)
    found: list[Misconception] = []
    for statement in source.statements():
        for rule in _RULES if statement.lineno in reached else ():
            found += rule(source, statement)
    return found


def _leaves_in_first_pass(source: PythonSource, node: ast.stmt) -> _Found:
    if not isinstance(node, LOOPS) or any(isinstance(n, ast.Continue) for n in ast.walk(node)):
        return
    if (last := _final_exit(node.body)) and not isinstance(last, ast.Raise):
        word = "return" if isinstance(last, ast.Return) else "break"
        yield Misconception(
            last.lineno,
            f"A {word} in a loop's first pass",
            f"Every way through this loop's body ends in a {word}, so the loop never gets to a "
            "second pass. An answer that depends on all the items can be given only after it.",
        )


def _final_exit(block: list[ast.stmt]) -> ast.stmt | None:
    """The last way out of a block that no run gets to the end of."""
    for node in block:
        if isinstance(node, (ast.Return, ast.Break, ast.Raise)):
            return node
        if isinstance(node, ast.If) and _final_exit(node.body) and _final_exit(node.orelse):
            return _final_exit(node.orelse)
    return None


def _compares_with_one_of_two(source: PythonSource, node: ast.stmt) -> _Found:
    for each in own_expressions(node):
        match each:
            case ast.BoolOp(
                _, [ast.Compare(_, [ast.Eq() | ast.NotEq()]), *_, ast.Constant(str() | int() as b)]
            ) if b and b is not True and not isinstance(source.parents[each], ast.BoolOp):
                yield Misconception(
                    each.lineno,
                    "One comparison for two values",
                    "Python reads `x == a or b` as `(x == a) or b`, and a value such as `b` counts "
                    "as true by itself. Each side of `or` and `and` needs its own comparison.",
                )


def _changes_what_it_loops_over(source: PythonSource, node: ast.stmt) -> _Found:
    """B909"""
    match node:
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name), "remove" | "pop" | "insert"))
        ) | ast.Delete([ast.Subscript(ast.Name(name))]) if not _final_exit(source.block_of(node)):
            for loop in source.ancestors(node):
                forms = (name, f"enumerate({name})", f"range(len({name}))")
                if isinstance(loop, ast.For) and ast.unparse(loop.iter) in forms:
                    yield Misconception(
                        node.lineno,
                        "Changing a list while looping over it",
                        f"This changes `{name}` while a loop is going through it. The items then "
                        "shift under the loop, so it skips some or runs past the end.",
                    )


def _throws_a_result_away(source: PythonSource, node: ast.stmt) -> _Found:
    """B015 and B018"""
    match node:
        case ast.Expr(ast.Compare(_, [ast.Eq()])):
            text = "`==` asks whether two values are equal, and changes neither. `=` assigns."
            yield Misconception(node.lineno, "A comparison in place of an assignment", text)
        case ast.Expr(ast.Call(ast.Attribute(_, name) | ast.Name(name))) if (
            name in _GIVE_A_COPY | _PURE and not _is_defined(source, name)
        ):
            yield Misconception(
                node.lineno,
                "A result thrown away",
                f"`{name}` gives a new value, and leaves the old one as it was. Nothing on this "
                "line keeps the new value.",
            )
        case ast.Expr(ast.BinOp()):
            text = "This works a value out, and changes no variable. Nothing keeps the value."
            yield Misconception(node.lineno, "A result thrown away", text)
        case ast.Expr(ast.Call(ast.Name(name))) if node is source.block_of(node)[-1]:
            scope = source.scope_of(node)
            is_in_loop = any(isinstance(each, LOOPS) for each in source.ancestors(node))
            is_last = node.lineno >= scope.body[-1].lineno and not is_in_loop
            if getattr(scope, "name", "") == name and _returns_a_value(scope) and is_last:
                yield Misconception(
                    node.lineno,
                    "A result thrown away",
                    f"This calls `{name}` again, but drops what that call returns. A `return` "
                    "in the inner call does not return from the outer one.",
                )


def _is_defined(source: PythonSource, name: str) -> bool:
    return any(isinstance(node, FUNCTIONS) and node.name == name for node in source.parents)


def _returns_a_value(scope: ast.AST) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(scope))


def _does_not_call(source: PythonSource, node: ast.stmt) -> _Found:
    for each in own_expressions(node):
        if not isinstance(each, ast.Attribute) or each.attr not in _METHODS:
            continue
        is_passed_on = isinstance(source.parents[each], (ast.Call, ast.keyword, ast.Assign))
        if not is_passed_on and ast.unparse(each.value) not in ("self", "str"):
            yield Misconception(
                each.lineno,
                "A method that is not called",
                f"`.{each.attr}` without brackets names the method, and does not run it. A method "
                "runs only when it is called.",
            )


def _keeps_none(source: PythonSource, node: ast.stmt) -> _Found:
    """PLE1111"""
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(_, name))) | ast.Return(
            ast.Call(ast.Attribute(_, name))
        ) if name in _IN_PLACE - {"add", "update"} and not _is_defined(source, name):
            yield Misconception(
                node.lineno,
                "Keeping the result of a change in place",
                f"`.{name}()` changes the list itself, and returns None. So None is the value "
                "that this line passes on.",
            )


def _shares_a_default(source: PythonSource, node: ast.stmt) -> _Found:
    """B006"""
    scope = source.scope_of(node)
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if (
            method in _IN_PLACE and isinstance(scope, FUNCTIONS)
        ):
            pairs = zip(reversed(scope.args.args), reversed(scope.args.defaults), strict=False)
            for parameter, default in pairs:
                if parameter.arg == name and ast.unparse(default) in ("[]", "{}", "set()"):
                    yield Misconception(
                        default.lineno,
                        "A default value that is shared",
                        f"The default value of `{name}` is made once, and not for each call. What "
                        "one call puts into it is still there in the next.",
                    )


def _assigns_the_loops_variable(source: PythonSource, node: ast.stmt) -> _Found:
    """PLW2901, where nothing reads the new value."""
    match node:
        case ast.For(
            ast.Name(name),
            body=[*_, ast.Assign([ast.Name(set_)]) | ast.AugAssign(ast.Name(set_)) as last],
        ) if name == set_:
            yield Misconception(
                last.lineno,
                "Assigning to a loop's variable",
                f"`{name}` gets its next value from the loop, so this value is lost. Assigning to "
                "it changes neither what the loop goes through nor which item comes next.",
            )


def _calls_for_nothing(source: PythonSource, node: ast.stmt) -> _Found:
    """The function that is called changes only its own variables."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name))) if function := functions(source.text).get(name):
            for each in ast.walk(function):
                is_store = isinstance(getattr(each, "ctx", None), (ast.Store, ast.Del))
                is_shared = isinstance(
                    each, (ast.Call, ast.Global, ast.Raise, ast.Assert, ast.AugAssign)
                )
                if is_shared or (is_store and not isinstance(each, ast.Name)):
                    return
            yield Misconception(
                node.lineno,
                "A result thrown away",
                f"`{name}` changes only its own variables, and not those of its caller. Nothing "
                "on this line keeps a result from it.",
            )


def _keeps_a_global(source: PythonSource, node: ast.stmt) -> _Found:
    scope = source.scope_of(node)
    match node:
        case ast.Return(ast.Name(name)) if name not in variables_in(scope):
            for start in source.tree.body:
                if (
                    isinstance(start, ast.Assign)
                    and ast.unparse(start.targets[0]) == name
                    and ast.unparse(start.value) in ("[]", "{}", "set()")
                ):
                    yield Misconception(
                        start.lineno,
                        "A result that is shared",
                        f"`{name}` is made once, outside the function that returns it. What one "
                        "call puts into it is still there in the next.",
                    )


def _repeats_one_row(source: PythonSource, node: ast.stmt) -> _Found:
    for each in own_expressions(node):
        match each:
            case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List())]), ast.Mult()):
                yield Misconception(
                    each.lineno,
                    "One list in every row",
                    "Multiplying a list of lists repeats one inner list, and does not copy it. A "
                    "change to one row then shows in all of them.",
                )


_RULES: tuple[Callable[[PythonSource, ast.stmt], _Found], ...] = (
    _compares_with_one_of_two,
    _keeps_none,
    _does_not_call,
    _throws_a_result_away,
    _leaves_in_first_pass,
    _changes_what_it_loops_over,
    _shares_a_default,
    _assigns_the_loops_variable,
    _calls_for_nothing,
    _keeps_a_global,
    _repeats_one_row,
)
