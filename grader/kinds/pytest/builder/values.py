"""Says what the hidden tests hold, for the search of the handout, on the author's machine."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from grader.authoring import Case
from grader.kinds.pytest.builder.settings import TestsSettings, without_number
from grader.kinds.pytest.builder.survey import survey
from grader.kinds.pytest.host.run import KIND
from grader.model import statements
from grader.model.suite import Suite
from grader.parts.builder import Context


def test_values(
    context: Context[TestsSettings], suite: Suite, shown: bool
) -> Iterator[tuple[str, object]]:
    """What crossed in the public or in all the tests, and the constants in their functions.

    Public tests are recorded from their trimmed source, so that what hidden ones do while a file
    is collected is not counted with them.
    """
    material = suite.materials[KIND]
    sources = material.public if shown else material.files
    files = []
    for settings, part in zip(context.settings, context.parts(suite), strict=True):
        if (part.public or not shown) and settings.file not in files:
            files.append(settings.file)
    found = survey(context, suite, sources, files).tests if files else []
    functions = {}
    for file in {test.defined[0] for test in found if test.defined} & sources.keys():
        for node in ast.walk(ast.parse(sources[file])):
            if isinstance(node, statements.FUNCTIONS):
                functions[file, statements.first_line(node)] = node
    for test in found:
        values = [value for value in test.values if value not in _own_words()]
        if test.defined and (function := functions.pop(test.defined, None)):
            values += _constants(function)
        for value in values:
            yield f"test {test.name}", value


def hidden_functions(
    context: Context[TestsSettings], suite: Suite, source: str
) -> Iterator[tuple[int, str]]:
    """Whole tests that came along, such as one in the same `if` as a public test."""
    parts = context.parts(suite)
    hidden = _function_names(case for part in parts for case in part.hidden)
    hidden -= _function_names(case for part in parts for case in part.public)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, statements.FUNCTIONS) and node.name in hidden:
            yield node.lineno, node.name


def _function_names(cases: Iterable[Case]) -> set[str]:
    return {without_number(case.name).partition("[")[0].rpartition("::")[2] for case in cases}


@cache
def _own_words() -> frozenset[str]:
    """The names of this kind's operations, which cross as text beside the test's values."""
    sources = [path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("*.py")]
    return frozenset(re.findall(r'"([\w.]+)"', "\n".join(sources)))


def _constants(function: ast.AST) -> Iterator[object]:
    docstrings = {node.value for node in ast.walk(function) if isinstance(node, ast.Expr)}
    for node in ast.walk(function):
        if isinstance(node, ast.Constant) and node not in docstrings:
            yield node.value
        elif isinstance(node, (ast.List, ast.Tuple)):
            yield [each.value for each in node.elts if isinstance(each, ast.Constant)]
