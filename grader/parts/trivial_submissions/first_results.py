"""Learns what the reference first returns in each case, to choose constants that could pass.

It runs a copy of the reference in which a function that returns a value to a test or a driver
raises an error instead. The error's message describes that value.
"""

import ast
import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.model.source import parse
from grader.model.statements import FUNCTIONS
from grader.model.suite import Files, Suite
from grader.parts.builder import Runner
from grader.parts.trivial_submissions.constant_code import (
    Function,
    is_answer,
    with_statements_replaced,
)

CONSTANTS = ("None", "True", "False", "0", "1", "-1", "[]")

_REPORT = re.compile(r"<<([\w.]+)\|([^|]*)\|(.+?)>>")
_REPORTING = """
_own_globals = globals()

def _wrong_like(value, room=40):
    import builtins as b
    if value is None or b.isinstance(value, b.bool):
        return None if value is None else not value
    if b.isinstance(value, (b.int, b.float)):
        size = 2 if b.abs(value) == 1 else 1
        return (-size if value < 0 else size) * (1.0 if b.isinstance(value, b.float) else 1)
    if b.isinstance(value, b.str):
        return "y" if value == "x" else "x"
    if b.isinstance(value, b.dict):
        keys = [key for key in value if b.type(key) in (b.str, b.int)][:room]
        return {key: _wrong_like(value[key], room // b.len(keys)) for key in keys}
    for kind in (b.list, b.tuple, b.set):
        if b.isinstance(value, kind):
            items = [*value][:room]
            return kind(_wrong_like(item, room // b.len(items)) for item in items)
    return 1

def _reported(name, value):
    import builtins as b, sys
    caller = sys._getframe(2).f_globals
    if value is None or caller.get("_own_globals") is caller:
        return value
    constant, wrong = "", _wrong_like(value)
    if b.type(value) in (b.bool, b.int, b.float, b.str, b.list, b.tuple, b.dict, b.set):
        if not value or value in (1, -1):
            constant = b.repr(value)
        if not value and wrong == value:
            wrong = None
    raise RuntimeError(f"<<{name}|{constant}|{wrong!r}>>")
"""


class FirstResult(NamedTuple):
    """The first value that the reference returned in one case. Values are Python expressions."""

    part: str
    function: str  # such as "double" or "Stack.pop"
    constant: str  # the value, if it is one that anyone might try, such as 0 or []; or else empty
    wrong: str  # a wrong value of the same type and shape


def first_results(runner: Runner, suite: Suite, reference: Files) -> list[FirstResult]:
    """One for each case in which the reference returns a value, and the error is not caught."""
    reporting = {path: _reporting(text) for path, text in reference.items()}
    answers: set[str] = set()
    for text in reference.values():
        for node in getattr(parse(text), "body", ()):
            answers.update(name for name, function in _functions(node) if is_answer(function))
    found = []
    for part, outcomes in runner.run(suite, reporting).parts.items():
        for outcome in outcomes.values():
            if (report := _REPORT.search(outcome.message)) and _is_literal(report[3]):
                function, constant, wrong = report.groups()
                if function in answers:  # to give the right answer to a question is no trick
                    constant = ""
                found.append(FirstResult(part, function, constant, wrong))
    return found


def _reporting(text: str) -> str:
    new: dict[ast.stmt, ast.stmt] = {}
    for node in getattr(parse(text), "body", ()):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            new[node] = copy.deepcopy(node)
            for name, function in _functions(new[node]):
                _ReportReturns(name).generic_visit(function)
    return with_statements_replaced(text, new, _REPORTING)


def _functions(node: ast.stmt) -> Iterator[tuple[str, Function]]:
    """A function, or the methods of a class, with their names."""
    if isinstance(node, FUNCTIONS):
        yield node.name, node
    elif isinstance(node, ast.ClassDef):
        for method in node.body:
            if isinstance(method, FUNCTIONS):
                yield f"{node.name}.{method.name}", method


class _ReportReturns(ast.NodeTransformer):
    """Turns each `return VALUE` of one function into `return _reported(NAME, VALUE)`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, FUNCTIONS):  # an inner function
            return node
        if isinstance(node, ast.Return) and node.value:
            arguments = [ast.Constant(self._name), node.value]
            return ast.Return(ast.Call(ast.Name("_reported"), arguments, []))
        return self.generic_visit(node)


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return False
    return True
