"""Lists the values and functions that tests hold, so that a handout can be searched for them."""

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
from grader.model.suite import Files, Suite
from grader.parts.builder import Context


def test_values(
    context: Context[TestsSettings], suite: Suite, shown: bool
) -> Iterator[tuple[str, object]]:
    """Yield the values of the public tests (`shown`) or of all, each after its test's name.

    They are what crossed to or from the solution, and the constants in the test's function. Public
    tests are recorded from their trimmed source, so that what hidden ones do while a file is
    collected is not counted with them.
    """
    material = suite.materials[KIND]
    sources = material.public if shown else material.files
    files = []
    for settings, part in zip(context.settings, context.parts(suite), strict=True):
        if (part.public or not shown) and settings.file not in files:
            files.append(settings.file)
    if not files:
        return
    tests = survey(context, suite, sources, files).tests
    defining_files = {test.defined[0] for test in tests if test.defined}
    functions = _functions_by_place(sources, defining_files & sources.keys())
    for test in tests:
        values = [value for value in test.values if value not in _own_words()]
        # A function's constants are given once, though it may have many sets of parameters.
        if test.defined and (function := functions.pop(test.defined, None)):
            values += _constants(function)
        for value in values:
            yield f"test {test.name}", value


def _functions_by_place(sources: Files, files: Iterable[str]) -> dict[tuple[str, int], ast.AST]:
    """Every function in these files, by its file and first line."""
    functions: dict[tuple[str, int], ast.AST] = {}
    for file in files:
        for node in ast.walk(ast.parse(sources[file])):
            if isinstance(node, statements.FUNCTIONS):
                functions[file, statements.first_line(node)] = node
    return functions


def hidden_functions(
    context: Context[TestsSettings], suite: Suite, source: str
) -> Iterator[tuple[int, str]]:
    """Yield the line and name of each hidden test that is defined in a handout's source.

    One can get there by standing in the same `if` as a public test.
    """
    hidden: set[str] = set()
    public: set[str] = set()
    for part in context.parts(suite):
        hidden.update(map(_function_name, part.hidden))
        public.update(map(_function_name, part.public))
    hidden -= public
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, statements.FUNCTIONS) and node.name in hidden:
            yield node.lineno, node.name


def _function_name(case: Case) -> str:
    """Such as "test_push", for the case "TestStack::test_push[3]"."""
    without_parameters = without_number(case.name).partition("[")[0]
    return without_parameters.rpartition("::")[2]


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
