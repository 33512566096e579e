"""Beginners' misconceptions that show in Python source, each in two plain sentences.

One is told only if a failing run reaches its line, and its sentences must be true of all code that
triggers it. Where linters have a rule, its code is given.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from grader.feedback.pointers.python_source import (
    FUNCTIONS,
    LOOPS,
    PythonSource,
    last_line,
    own_expressions,
    variables_in,
)
from grader.model.source import functions, parse

# How far a line is trusted to be the faulty one, on the scale of `slips.py`: that of a named
# misconception, of a crash whose cause is mostly on its own line, and of any other crash.
NAMED, PINNED, SYMPTOM = 0.4, 0.05, 0.0

IN_PLACE = {"append", "extend", "insert", "remove", "sort", "reverse", "clear", "add", "update"}
_GIVE_A_COPY = {"lower", "upper", "strip", "lstrip", "rstrip", "replace", "title", "capitalize"}
_PURE = {"sorted", "reversed", "abs", "round", "str", "list", "set", "tuple"}
_METHODS = {*IN_PLACE, *_GIVE_A_COPY, "split", "isdigit", "isalpha", "isupper", "islower", "pop"}


class Misconception(NamedTuple):
    line: int
    title: str
    text: str
    trust: float = NAMED


_Found = Iterator[Misconception]
Rule = Callable[[PythonSource, ast.stmt], _Found]


def misconceptions(text: str, reached: Collection[int]) -> list[Misconception]:
    """Those that a failing run passed through. `reached` are the statements that it ran."""
    return found_by(_RULES, text, reached)


def found_by(rules: Sequence[Rule], text: str, reached: Collection[int]) -> list[Misconception]:
    if (tree := parse(text)) is None:
        return []
    source = PythonSource(text, tree)
    found: list[Misconception] = []
    for statement in source.statements():
        for rule in rules if statement.lineno in reached else ():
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
            "Every way through this loop's body leaves the loop, so it never gets to a second "
            "pass. An answer that depends on all the items can be given only after the loop.",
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


def _compares_only_the_last(source: PythonSource, node: ast.stmt) -> _Found:
    """Three variables, or items of one list. Two variables may be a flag and a value."""
    for each in own_expressions(node):
        match each:
            case ast.BoolOp(_, [*firsts, ast.Compare(last, [ast.Eq()])]):
                values = [*firsts, last]
                are_names = len(values) > 2 and all(isinstance(n, ast.Name) for n in values)
                are_items = all(isinstance(n, ast.Subscript) for n in values)
                owners = {ast.unparse(value).partition("[")[0] for value in values}
                is_a_guard = ast.unparse(last).startswith(ast.unparse(firsts[-1]))
                if are_names or (are_items and len(owners) == 1 and not is_a_guard):
                    yield Misconception(
                        each.lineno,
                        "One comparison for two values",
                        "Python reads `a and b == x` as `a and (b == x)`, so `a` is not compared "
                        "with `x`. Is each side of `and` and `or` a whole condition here?",
                    )


def _tests_a_function(source: PythonSource, node: ast.stmt) -> _Found:
    """W0125"""
    test = getattr(node, "test", None)
    test = test.operand if isinstance(test, ast.UnaryOp) else test
    name = ast.unparse(test).removeprefix("self.") if test else ""
    own = [n for n in source.parents if isinstance(n, FUNCTIONS) and n.name == name]
    is_assigned = re.search(rf"\b{re.escape(name)} *=[^=]", source.text)
    is_variable = is_assigned or name in variables_in(source.scope_of(node))
    if own and not is_variable and not any(function.decorator_list for function in own):
        yield Misconception(
            node.lineno,
            "A function that is not called",
            f"Without brackets after it, `{name}` is only named, and does not run. A function "
            "that is only named counts as true.",
        )


def _changes_what_it_loops_over(source: PythonSource, node: ast.stmt) -> _Found:
    """B909"""
    match node:
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name), "remove" | "pop" | "insert"))
        ) | ast.Delete([ast.Subscript(ast.Name(name))]) if not _final_exit(source.block_of(node)):
            for loop in source.ancestors(node):
                forms = [name, f"enumerate({name})"]
                # By position, an insertion does no harm: the fault is then not to stop after it.
                forms += [f"range(len({name}))"] * (".insert(" not in source.of(node))
                if not isinstance(loop, ast.For) or ast.unparse(loop.iter) not in forms:
                    continue
                if name not in variables_in(loop) and node.lineno <= last_line(loop.body[-1]):
                    yield Misconception(
                        node.lineno,
                        "Changing a list while looping over it",
                        f"This changes `{name}` inside a loop that goes through it. Such a loop "
                        "can skip items, meet them twice, or end with an error.",
                    )


def _throws_a_result_away(source: PythonSource, node: ast.stmt) -> _Found:
    """B015 and B018"""
    match node:
        case ast.Expr(ast.Compare(_, [ast.Eq()])):
            text = "`==` asks whether two values are equal, and changes neither. `=` assigns."
            yield Misconception(node.lineno, "A comparison in place of an assignment", text)
        case ast.Expr(ast.Call(ast.Attribute() as method, keywords=[])) if (
            method.attr in _GIVE_A_COPY and _may_be_built_in(source, method)
        ):
            yield Misconception(
                node.lineno,
                "A result thrown away",
                f"On a string, `.{method.attr}()` gives a new string, and leaves the old one as it "
                "was. Nothing on this line keeps the result.",
            )
        case ast.Expr(ast.Call(ast.Name(name))) if name in _PURE and not _is_defined(source, name):
            yield Misconception(
                node.lineno,
                "A result thrown away",
                f"`{name}` gives a new value, and does not put it in place of the old one. Nothing "
                "on this line keeps the new value.",
            )
        case ast.Expr(ast.BinOp()):
            text = "This works a value out, but nothing on this line keeps the result."
            yield Misconception(node.lineno, "A result thrown away", text)
        case ast.Expr(ast.Call(ast.Name(name))) if node is source.block_of(node)[-1]:
            scope = source.scope_of(node)
            is_in_loop = any(isinstance(each, LOOPS) for each in source.ancestors(node))
            is_last = node.lineno >= scope.body[-1].lineno and not is_in_loop
            is_method = isinstance(source.parents.get(scope), ast.ClassDef)
            is_recursive = getattr(scope, "name", "") == name and not is_method
            if is_recursive and _returns_a_value(scope) and is_last:
                yield Misconception(
                    node.lineno,
                    "A result thrown away",
                    f"This calls `{name}` again, but drops what that call returns. A `return` "
                    "in the inner call does not return from the outer one.",
                )


def _is_defined(source: PythonSource, name: str) -> bool:
    return any(isinstance(node, FUNCTIONS) and node.name == name for node in source.parents)


def _may_be_built_in(source: PythonSource, method: ast.Attribute) -> bool:
    """Not if the file defines or assigns that name, nor if it is a module's, as in `np.sort`."""
    owner = ast.unparse(method.value).partition(".")[0]
    for node in source.parents:
        match node:
            case ast.alias(name, asname) if (asname or name.partition(".")[0]) == owner:
                return False
            case ast.Attribute(_, name, ast.Store()) if name == method.attr:
                return False
    return not _is_defined(source, method.attr)


def _returns_a_value(scope: ast.AST) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(scope))


def _does_not_call(source: PythonSource, node: ast.stmt) -> _Found:
    for each in own_expressions(node):
        if not isinstance(each, ast.Attribute) or each.attr not in _METHODS:
            continue
        is_passed_on = isinstance(source.parents[each], (ast.Call, ast.keyword, ast.Assign))
        is_on_a_value = ast.unparse(each.value) not in ("self", "str")
        if not is_passed_on and is_on_a_value and _may_be_built_in(source, each):
            yield Misconception(
                each.lineno,
                "A method that is not called",
                f"Is `.{each.attr}` meant to be called here? Without brackets after it, a method "
                "is only named, and does not run.",
            )


def _keeps_none(source: PythonSource, node: ast.stmt) -> _Found:
    """PLE1111"""
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute() as method)) | ast.Return(
            ast.Call(ast.Attribute() as method)
        ) if method.attr in IN_PLACE - {"add", "update"} and _may_be_built_in(source, method):
            yield Misconception(
                node.lineno,
                "Keeping the result of a change in place",
                f"On a list, `.{method.attr}()` changes the list itself, and returns None. None is "
                "then the value that this line passes on.",
            )


def _assigns_the_loops_variable(source: PythonSource, node: ast.stmt) -> _Found:
    """PLW2901, where nothing reads the new value."""
    match node:
        case ast.For(
            ast.Name(name),
            body=[*_, ast.Assign([ast.Name(set_)]) | ast.AugAssign(ast.Name(set_)) as last],
        ) if name == set_ and not _may_change_in_place(last):
            yield Misconception(
                last.lineno,
                "Assigning to a loop's variable",
                f"In the next pass, `{name}` gets its value from the loop, and not from this line. "
                "Giving it a new number or string does not change what the loop goes through.",
            )


def _may_change_in_place(node: ast.Assign | ast.AugAssign) -> bool:
    """As `row += [0]` does."""
    collections = (ast.List, ast.ListComp, ast.Set, ast.SetComp, ast.Dict)
    return isinstance(node, ast.AugAssign) and isinstance(node.value, collections)


def _calls_for_nothing(source: PythonSource, node: ast.stmt) -> _Found:
    """The function that is called changes only its own variables."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name))) if function := functions(source.text).get(name):
            if function.decorator_list or name in variables_in(source.scope_of(node)):
                return
            for each in ast.walk(function):
                is_store = isinstance(getattr(each, "ctx", None), (ast.Store, ast.Del))
                is_shared = isinstance(
                    each, (ast.Call, ast.Global, ast.Nonlocal, ast.Raise, ast.Assert, ast.AugAssign)
                )
                if is_shared or (is_store and not isinstance(each, ast.Name)):
                    return
            yield Misconception(
                node.lineno,
                "A result thrown away",
                f"`{name}` changes only its own variables, and not those of its caller. Nothing "
                "on this line keeps a result from it.",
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


_RULES: tuple[Rule, ...] = (
    _compares_with_one_of_two,
    _compares_only_the_last,
    _tests_a_function,
    _keeps_none,
    _does_not_call,
    _throws_a_result_away,
    _leaves_in_first_pass,
    _changes_what_it_loops_over,
    _assigns_the_loops_variable,
    _calls_for_nothing,
    _repeats_one_row,
)
