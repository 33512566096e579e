"""Misconceptions by which one call of a Python function leaves something for the next.

Each small example starts afresh, so these may fail the hidden tests and no example.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator

from grader.feedback.pointers.misconceptions import IN_PLACE, Misconception, found_by
from grader.feedback.pointers.python_source import FUNCTIONS, PythonSource, names_in, variables_in

_Found = Iterator[Misconception]


def shared_state(text: str, reached: Collection[int]) -> list[Misconception]:
    """`reached` are the statements that some runs went through."""
    rules = (_shares_a_default, _shares_a_class_list, _keeps_a_global, _changes_a_table)
    return found_by(rules, text, reached)


def _shares_a_default(source: PythonSource, node: ast.stmt) -> _Found:
    """B006"""
    scope = source.scope_of(node)
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if (
            method in IN_PLACE and isinstance(scope, FUNCTIONS)
        ):
            pairs = zip(reversed(scope.args.args), reversed(scope.args.defaults), strict=False)
            for parameter, default in pairs:
                if parameter.arg == name and ast.unparse(default) in ("[]", "{}", "set()"):
                    yield Misconception(
                        default.lineno,
                        "A default value that is shared",
                        f"The default value of `{name}` is made when `def` runs, and not for each "
                        "call. What one call leaves in it is still there for the next.",
                    )


def _shares_a_class_list(source: PythonSource, node: ast.stmt) -> _Found:
    """RUF012"""
    change = re.match(r"self\.(\w+)\.(\w+)\(", source.of(node))
    if not change or change[2] not in IN_PLACE or re.search(rf"\.{change[1]} *[:=]", source.text):
        return
    classes = [each for each in source.ancestors(node) if isinstance(each, ast.ClassDef)]
    for start in classes[0].body if classes else ():
        if ast.unparse(start) in (f"{change[1]} = []", f"{change[1]} = set()"):
            text = (
                f"`{change[1]}` is made once, for the class, and not for each object. What one "
                "object puts into it is there in all the others."
            )
            yield Misconception(start.lineno, "A value that all objects share", text)


def _keeps_a_global(source: PythonSource, node: ast.stmt) -> _Found:
    """The answer comes from a global that the function adds to, and that nothing sets back."""
    scope = source.scope_of(node)
    if not isinstance(node, ast.Return) or not isinstance(scope, FUNCTIONS):
        return
    for start in source.tree.body:
        match start:
            case ast.Assign([ast.Name(name)], first) if name in names_in(node):
                is_empty = ast.unparse(first) in ("[]", "{}", "set()")
                is_the_result = is_empty and ast.unparse(node) == f"return {name}"
                is_kept = is_the_result or _is_added_to(name, source.of(scope))
                if is_kept and _is_set_once(source, name, node):
                    yield Misconception(
                        start.lineno,
                        "A result that is shared",
                        f"`{name}` gets its first value once, outside the function that uses it. "
                        "What one call leaves in it is still there for the next.",
                    )


def _is_added_to(name: str, function: str) -> bool:
    """A table that grows until it is long enough is kept on purpose."""
    additions = rf"\b{name}( *[-+*]=|\.(append|extend|add)\()"
    return bool(re.search(additions, function)) and not re.search(rf"while .*len\({name}", function)


def _is_set_once(source: PythonSource, name: str, use: ast.stmt) -> bool:
    """Whether this use is of a global, and no function assigns or empties that."""
    declared = [n for n in source.parents if isinstance(n, ast.Global) and name in n.names]
    sharing = [source.scope_of(each) for each in declared]
    around = [each for each in source.ancestors(use) if isinstance(each, FUNCTIONS)]
    if any(name in variables_in(each) for each in around if each not in sharing):
        return False
    assignments = [n for scope in sharing for n in ast.walk(scope) if isinstance(n, ast.Assign)]
    is_emptied = re.search(rf"\b{name}\.(clear|pop|remove)\(|del {name}\b", source.text)
    return not is_emptied and not any(name in variables_in(each) for each in assignments)


def _changes_a_table(source: PythonSource, node: ast.stmt) -> _Found:
    """One place of a global list is set on some calls, and nothing ever sets it back."""
    scope = source.scope_of(node)
    match node:
        case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant()) as place]) if isinstance(
            scope, FUNCTIONS
        ) and isinstance(source.parents[node], ast.If):
            is_global = name in variables_in(source.tree) and name not in variables_in(scope)
            setters = re.findall(rf"{re.escape(source.of(place))} *=(?!=)", source.text)
            if is_global and len(setters) == 1:
                yield Misconception(
                    node.lineno,
                    "A table that is changed for good",
                    f"`{name}` is made once, outside this function. What this line puts into it is "
                    "still there for the next call.",
                )
