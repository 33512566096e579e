"""Reads tests in the OK format, which okpy and otter-grader use, as doctest examples.

`from_doctest.py` calls this on the author's machine. Each file is `test = {...}`, which is parsed
and never run. otter may keep the same tables in a notebook's metadata.
"""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

from pydantic import BaseModel, NonNegativeFloat, ValidationError

from grader.errors import InputError
from grader.files import read_text
from grader.importers import author_sources
from grader.importers.docstrings import Docstring, docstring_of_text, has_work
from grader.model.cells import SUFFIX

_QUIZZES = ("concept", "wwpp")  # okpy asks these of the student, and runs nothing of theirs
# okpy takes an exception's bare name for that exception.
_BARE_ERROR = re.compile(r"^(>>> .*)\n(\w+Error|\w*Exception|StopIteration)$", re.M)
_TRACEBACK = r"\1  # doctest: +IGNORE_EXCEPTION_DETAIL\nTraceback (most recent call last):\n\2"


class _Case(BaseModel):
    code: str = ""
    hidden: bool | None = None
    locked: bool = False
    points: NonNegativeFloat | None = None


class _Suite(BaseModel):
    cases: list[_Case]
    type: str = "doctest"
    scored: bool = True
    setup: str = ""
    teardown: str = ""


class _Question(BaseModel):
    suites: list[_Suite]
    points: NonNegativeFloat | list[NonNegativeFloat] | None = None
    all_or_nothing: bool = False
    disabled: bool = False


def holds_ok_tests(path: Path) -> bool:
    if path.is_dir() or path.suffix == SUFFIX:
        return True
    return path.suffix == ".py" and _table_in(path) is not None


def read_ok_tests(path: Path) -> list[Docstring]:
    """The path is a folder of such files, one of them, or a notebook."""
    found = []
    for name, file, table in _tables(path):
        try:
            question = _Question.model_validate(table)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "its table"
            raise InputError(f"{file}: in test {name}, {where}: {fault['msg']}.") from error
        if not question.disabled:
            found += _tests_of(name, file, question)
    if not found:
        raise InputError(
            f"{path} has no test in the format of okpy or otter, which is `test = {{...}}`. "
            "For doctests, give the module or the text file that holds them."
        )
    return found


def _tables(path: Path) -> Iterator[tuple[str, Path, object]]:
    if path.suffix == SUFFIX:
        author_sources.python_text(path)  # which reports a damaged notebook
        match json.loads(read_text(path)):
            case {"metadata": {"otter": {"tests": dict(tables)}}}:
                yield from ((name, path, table) for name, table in tables.items())
        return
    for file in sorted(path.glob("*.py")) if path.is_dir() else [path]:
        if node := _table_in(file):
            try:
                yield file.stem, file, ast.literal_eval(node)
            except (ValueError, TypeError) as error:
                raise InputError(
                    f"{file}, line {node.lineno}: `test` must hold only plain values."
                ) from error
        elif re.search(r"^OK_FORMAT *= *False", author_sources.python_text(file), re.M):
            raise InputError(
                f"{file} has otter's test functions, which cannot be read. Make it a pytest file "
                "that imports what they take as parameters, and give --from-pytest."
            )


def _table_in(file: Path) -> ast.Dict | None:
    for node in ast.parse(author_sources.python_text(file)).body:
        match node:
            case ast.Assign([ast.Name("test")], ast.Dict(keys) as table):
                if any(getattr(key, "value", None) == "suites" for key in keys):
                    return table
    return None


def _tests_of(name: str, file: Path, question: _Question) -> list[Docstring]:
    """otter marks each case. okpy, known by its settings file, marks a question as a whole."""
    has_setup = any(suite.setup.strip() for suite in question.suites)
    is_okpy = has_setup or len(question.suites) > 1 or any(file.resolve().parents[1].glob("*.ok"))
    cases = list(_cases(name, file, question, is_okpy))

    def test(title: str, members: list[_Case], points: float, is_public: bool) -> Docstring:
        text = docstring_of_text("\n\n".join(case.code for case in members), title, 1, file)
        return text._replace(file=file, points=points, is_public=is_public)

    shown = [case for case in cases if not case.hidden]
    points = _points_of(cases, question, f"{file}: test {name}")
    if is_okpy or question.all_or_nothing:
        tests = [test(name, cases, round(sum(points), 9), shown == cases)]
        if shown != cases:
            tests.insert(0, test(f"{name}_public", shown, 0, True))
    else:
        tests = [
            test(f"{name}_{index + 1}", [case], points[index], not case.hidden)
            for index, case in enumerate(cases)
        ]
    return [each for each in tests if has_work(each)]


def _cases(name: str, file: Path, question: _Question, is_okpy: bool) -> Iterator[_Case]:
    """Each with the code that comes before and after it."""
    for suite in question.suites:
        if suite.type in _QUIZZES or (is_okpy and not suite.scored):
            continue
        if suite.type != "doctest":
            raise InputError(f"{file}: test {name} is of the type {suite.type}, and not Python.")
        for case in suite.cases:
            if case.locked:
                raise InputError(f"{file}: test {name} is locked. Give the staff's copy.")
            code = "\n\n".join(map(dedent, (suite.setup, case.code, suite.teardown)))
            if is_okpy:
                code = _BARE_ERROR.sub(_TRACEBACK, code)
            hidden = not is_okpy if case.hidden is None else case.hidden
            yield _Case(code=code, hidden=hidden, points=case.points)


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
