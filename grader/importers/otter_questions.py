"""Reads one of otter-grader's questions: a table in the OK format, or `@test_case` functions.

`from_otter.py` calls this on the author's machine. Sources are parsed, and never run.
"""

import ast
import doctest
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from textwrap import dedent, indent
from typing import Annotated

from pydantic import Field, NonNegativeFloat

from grader.errors import InputError
from grader.importers import author_sources, ok_format
from grader.importers.ok_format import KnownFields, read_fields
from grader.importers.written_tests import WrittenTest, literal
from grader.model.cells import SUFFIX
from grader.model.source import names_set_by, parse
from grader.model.statements import free_names

_QUESTION_FIELDS = ("name", "points", "all_or_nothing")
_CASE_FIELDS = ("name", "points", "hidden", "success_message", "failure_message")


class _Case(KnownFields):
    code: str = ""
    hidden: bool = True
    points: NonNegativeFloat | None = None
    locked: bool = False
    name: str | None = None
    success_message: str | None = None
    failure_message: str | None = None


class _Suite(KnownFields):
    cases: list[_Case]
    type: str = "doctest"
    scored: bool = True  # otter scores a suite whatever this says
    setup: Annotated[str, Field(pattern=r"^\s*$")] = ""
    teardown: Annotated[str, Field(pattern=r"^\s*$")] = ""


class _Question(KnownFields):
    suites: list[_Suite] = Field(max_length=1)
    points: NonNegativeFloat | list[NonNegativeFloat] | None = None
    all_or_nothing: bool = False
    name: str = ""
    hidden: bool = False  # otter looks only at each case's


def is_test_file(file: Path) -> bool:
    if author_sources.ok_table_in(file):
        return True
    text = author_sources.python_text(file, strict=False)
    return "OK_FORMAT" in text and "@test_case" in text


def tests_of(name: str, origin: Path, table: object, file: str) -> list[WrittenTest]:
    """`table` is the OK format's, or the source of test functions. `file` is the student's."""
    where, module = f"{origin}: in test {name}", ok_format.module_under_test(file)
    functions: list[str] = []
    if isinstance(table, str):
        table, functions = _read_functions(table, where)
    question = read_fields(_Question, table, where)
    cases = [case for suite in question.suites for case in suite.cases]
    for suite in question.suites:
        if suite.type != "doctest":
            raise InputError(f"{origin}: test {name} is of the type {suite.type}, not Python.")
    if any(case.locked for case in cases):
        raise InputError(f"{origin}: test {name} is locked. Give the staff's copy.")
    points = _points_of(cases, question, f"{origin}: test {name}")
    place = name if file.endswith(SUFFIX) else ""
    tests = []
    for index, case in enumerate(cases):
        if functions:
            code = case.code
            body = f"{indent(code, '    ')}\n"
            body += f"    ok_cases.call_otter_function({module}, {functions[index]})"
        else:
            text = dedent(case.code).strip("\n")
            code = _code_of_examples(text, f"{where}, case {index + 1}")
            body = f"    ok_cases.run_otter_case({module}, {literal(text, '    ')})"
        title = f"{name}_{index + 1}"
        tests.append(WrittenTest(title, str(origin), body, code, points[index], not case.hidden))
    tests = [replace(test, place=place) for test in tests]
    if question.all_or_nothing:
        return ok_format.marked_together(name, tests, round(sum(points), 9))
    return tests


def _code_of_examples(text: str, where: str) -> str:
    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError as error:
        raise InputError(f"{where}: {error}.") from error
    return "".join(example.source for example in examples if parse(example.source))


def _points_of(cases: list[_Case], question: _Question, where: str) -> list[float]:
    """Cases that state none share what is left of the question's, which is 1 if nothing is said."""
    if isinstance(question.points, list):
        if len(question.points) != len(cases):
            raise InputError(f"{where} has {len(cases)} cases, but {len(question.points)} points.")
        return question.points
    stated = sum(case.points or 0 for case in cases)
    total = (stated or 1) if question.points is None else question.points
    if stated > total + 1e-9:
        raise InputError(f"{where} is worth {total:g}, but its cases are worth {stated:g}.")
    others = sum(case.points is None for case in cases)
    return [max(total - stated, 0) / others if c.points is None else c.points for c in cases]


def _read_functions(source: str, where: str) -> tuple[dict[str, object], list[str]]:
    """A table as in the OK format, and the functions' names. A case's code defines its function."""
    if (tree := parse(source)) is None:
        raise InputError(f"{where}: Python cannot read this.")
    table: dict[str, object] = {}
    cases: dict[str, dict[str, object]] = {}
    helpers: list[ast.stmt] = []
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(field)], value) if field in _QUESTION_FIELDS:
                table[field] = _plain(value, where)
            case ast.ImportFrom(str(module)) if module.partition(".")[0] == "otter":
                pass
            case ast.FunctionDef(decorator_list=[ast.Call(func, arguments, keywords)]) if (
                ast.unparse(func).endswith("test_case")
            ):
                given = dict(zip(_CASE_FIELDS, arguments, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in keywords}
                case = {field: _plain(value, where) for field, value in given.items()}
                cases[node.name] = {"hidden": False, **case, "code": _definition(node, helpers)}
            case _ if "test_case" in free_names(node):
                raise InputError(f"{where}, line {node.lineno}: write this as `@test_case(...)`.")
            case _:
                helpers.append(node)
    return table | {"suites": [{"cases": list(cases.values())}]}, list(cases)


def _plain(node: ast.expr, where: str) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError) as error:
        raise InputError(f"{where}, line {node.lineno}: this must be a plain value.") from error


def _definition(function: ast.FunctionDef, helpers: Sequence[ast.stmt]) -> str:
    """The function, after those statements above it that it needs. Others may hold answers."""
    function = copy(function)
    function.decorator_list = []
    needed, kept = free_names(function), [ast.unparse(function)]
    for statement in reversed(helpers):
        is_call = isinstance(statement, ast.Expr)
        if (free_names(statement) if is_call else names_set_by(statement)) & needed:
            needed |= free_names(statement)
            kept.insert(0, ast.unparse(statement))
    return "\n".join(kept)
