"""Runs test cases that were written for otter-grader or okpy, by the rules of those tools.

`grader new` copies this file to an assignment's tests, so it imports nothing of the grader's.
"""

from __future__ import annotations

import ast
import doctest
import inspect
import re
import textwrap
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

__tracebackhide__ = True

_TRACEBACK_HEADINGS = ("Traceback (most recent call last):", "Traceback (innermost last):")
_DEBUG_LINE = re.compile(r"^DEBUG[: ].*\n", re.M | re.I)
_REMARK = re.compile(r"#\s*(locked\s*$|.+?:)")  # such as `# explanation: ...`
_EXACTLY = doctest.DONT_ACCEPT_TRUE_FOR_1 | doctest.DONT_ACCEPT_BLANKLINE


def run_otter_case(module: ModuleType, text: str) -> None:
    """The case is a doctest, which sees a copy of the module's names."""
    test = doctest.DocTestParser().get_doctest(text, vars(module), "case", None, 0)
    try:
        doctest.DebugRunner(verbose=False).run(test)
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None
    except doctest.DocTestFailure as failure:
        example = failure.example
        raise AssertionError(_difference(example.source, example.want, failure.got)) from None


def call_otter_function(module: ModuleType, function: Callable[..., object]) -> None:
    """Each parameter of the function names a value in the module, and `env` all of them."""
    arguments = {}
    for name in inspect.signature(function).parameters:
        arguments[name] = vars(module) if name == "env" else getattr(module, name, None)
    function(**arguments)


class Prompt(NamedTuple):
    """One statement of an okpy case, and the lines that it should print."""

    source: str
    expected: list[str] | None  # None if it need only run


def okpy_prompts(text: str, is_compared: bool = True) -> list[Prompt]:
    prompts: list[Prompt] = []
    is_open = False  # whether the last statement may go on
    for line in textwrap.dedent(text).splitlines():
        if line.startswith(">>> ") or (line.startswith("... ") and not is_open):
            prompts.append(Prompt(line[4:], [] if is_compared else None))
            is_open = True
        elif not line:
            is_open = False
        elif line.startswith("... ") or (is_open and not is_compared):
            source = f"{prompts[-1].source}\n{line.removeprefix('... ')}"
            prompts[-1] = prompts[-1]._replace(source=source)
        elif not is_compared:
            prompts.append(Prompt(line, None))
            is_open = True
        elif not prompts:
            raise ValueError(f"{line!r} comes before any line that starts with >>>")
        else:
            is_open = False
            if (expected := prompts[-1].expected) is not None and not _REMARK.match(line):
                expected.append(line)
    return prompts


def run_okpy_case(module: ModuleType, text: str, setup: str = "", teardown: str = "") -> None:
    """What `setup` and `teardown` print is not looked at, and nor are lines that start DEBUG."""
    prompts = [*okpy_prompts(setup, False), *okpy_prompts(text), *okpy_prompts(teardown, False)]
    prompts = [each for each in prompts if re.search(r"^\s*[^#\s]", each.source, re.M)]
    examples = [doctest.Example(_as_okpy_runs_it(each.source), "") for each in prompts]
    _OkpyRunner(prompts).run(doctest.DocTest(examples, vars(module), "case", None, 0, None))


class _OkpyRunner(doctest.DocTestRunner):
    """doctest runs each example. Whatever it thinks of the output, okpy's rules decide."""

    def __init__(self, prompts: list[Prompt]) -> None:
        super().__init__(verbose=False)
        self._prompts = iter(prompts)

    def report_success(self, out: Any, test: Any, example: Any, got: str) -> None:
        self.report_failure(out, test, example, got)

    def report_failure(self, out: Any, test: Any, example: Any, got: str) -> None:
        source, expected = next(self._prompts)
        if expected is not None:
            want, got = _joined(expected), _joined(_DEBUG_LINE.sub("", got).splitlines())
            if not doctest.OutputChecker().check_output(want, got, _EXACTLY):
                raise AssertionError(_difference(source, want, got))

    def report_unexpected_exception(self, out: Any, test: Any, example: Any, exc_info: Any) -> None:
        expected, error = next(self._prompts).expected or [], exc_info[1]
        name = type(error).__name__
        if isinstance(error, Exception) and expected == [name]:
            return
        if expected and expected[0] in _TRACEBACK_HEADINGS:
            detail = expected[1:]
            while detail and not detail[0][0].isalnum():
                del detail[0]
            if detail == f"{name}: {error}".splitlines():
                return
        raise error


def _as_okpy_runs_it(source: str) -> str:
    """doctest would show the value of an expression inside a statement, and okpy does not."""
    try:
        statements = ast.parse(source).body
    except SyntaxError:
        return source
    if len(statements) == 1:
        is_plain = isinstance(statements[0], (ast.Expr, ast.FunctionDef, ast.ClassDef))
        if is_plain or not any(isinstance(node, ast.Expr) for node in ast.walk(statements[0])):
            return source
    return f"exec({source!r})"


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _difference(source: str, want: str, got: str) -> str:
    difference = doctest.OutputChecker().output_difference(doctest.Example(source, want), got, 0)
    return f"an example gave other output.\n>>> {source.rstrip()}\n{difference}".rstrip()
