"""Turns an okpy assignment into a pytest file whose scores are those of `ok --score`.

It runs on the author's machine. The cases are run by `ok_cases.py`, which goes with the tests.
"""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from pydantic import Field, NonNegativeFloat

from grader.errors import InputError
from grader.files import read_text
from grader.importers import author_sources, ok_format
from grader.importers.conversion import AuthorFiles, Conversion
from grader.importers.ok_cases import okpy_prompts
from grader.importers.ok_format import KnownFields, read_fields
from grader.importers.written_tests import TestsFolder, WrittenTest, literal
from grader.model.cells import SUFFIX
from grader.model.source import parse

_QUIZZES = ("concept", "wwpp")  # okpy asks these of the student, and runs nothing of theirs
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PROMPT = re.compile(r"(\s*)(>>>|\.\.\.) ")
_LOCKED = re.compile(r"^\s*#\s*locked\b", re.M)


class _Settings(KnownFields):
    """A `.ok` file."""

    tests: dict[str, str] = Field(default={})
    src: tuple[str, ...] = ()
    default_tests: tuple[str, ...] = ()
    # These bear on no mark.
    name: str = ""
    endpoint: str = ""
    decryption_keypage: str = ""
    protocols: tuple[str, ...] = ()
    parsons: object = None
    help: object = None


class _Case(KnownFields):
    code: str = ""
    hidden: bool = False
    locked: bool = False
    multiline: bool = False


class _Suite(KnownFields):
    cases: list[object]
    type: str = "doctest"
    scored: bool | None = None
    setup: str = ""
    teardown: str = ""


class _Question(KnownFields):
    suites: list[_Suite]
    points: NonNegativeFloat = 1
    disabled: bool = False
    name: str = ""
    description: str = ""
    partner: str = ""
    hidden: bool = False


class _Target(NamedTuple):
    """What the tests are run on."""

    file: str  # the student's main one, as the assignment names it
    solutions: dict[str, Path]  # by the names that okpy knows them under
    template: str | None  # the text of the author's starter, if one is given


def recognises(path: Path) -> bool:
    """okpy's tests are known by a `.ok` file, or else by what otter does not have."""
    if _settings_file(path):
        return True
    for file in ok_format.python_files(path):
        if table := author_sources.ok_table_in(file):
            text = ast.unparse(table)
            if text.count("'cases':") > 1 or re.search(r"'setup': ['\"][^'\"]*>>>", text):
                return True
    return False


def convert(given: AuthorFiles, work: Path) -> Conversion:
    settings_file = _settings_file(given.tests)
    settings = _read_settings(settings_file)
    root = settings_file.parent if settings_file else None
    target = _target(given, settings, root)
    root = root or next(iter(target.solutions.values())).parent
    questions = dict(_questions(given.tests, settings, root, target))
    wanted = list(settings.default_tests) or list(questions)
    if given.tests.is_file() and author_sources.ok_table_in(given.tests):
        wanted = [given.tests.stem]
    tests: list[WrittenTest] = []
    for name in dict.fromkeys(wanted):
        if name not in questions:
            raise InputError(f"{settings_file or given.tests}: there is no test named {name}.")
        tests += questions[name]
    if not tests:
        raise InputError(f"{given.tests} has no test of Python code that okpy would score.")
    folder = TestsFolder(work / "tests", root)
    solutions = list(target.solutions.values())
    written = folder.add(target.file, tests, [*solutions, *map(Path, target.solutions)])
    notes = [
        f"okpy's suites are now tests in {written}, in the assignment's tests. Edit them there."
    ]
    if others := [name for name in questions if name not in wanted]:
        notes.append(f"As in okpy, only default_tests count. {len(others)} more are left out.")
    provided = [*given.provided, *folder.provided]
    files = replace(given, tests=folder.path / written, solutions=solutions, provided=provided)
    return Conversion(files, root, folder.data, failures=folder.failures, notes=notes)


def _settings_file(path: Path) -> Path | None:
    """The `.ok` file that is the path, lies in it, or lies beside it and lists it as tests."""
    if path.suffix == ".ok":
        return path
    full = path.resolve()
    is_tests = any(map(author_sources.ok_table_in, ok_format.python_files(path)))
    folders = [full] if path.is_dir() else []
    if is_tests:
        folders += full.parents[: 1 if path.is_dir() else 2]
    for folder in folders:
        if len(found := list(_settings_in(folder))) > 1:
            raise InputError(f"{folder} has several .ok files. Give the one to use.")
        if found:
            return found[0]
    for file, table in _settings_in(full.parent).items() if path.is_file() else ():
        if f"'{path.name}" in str(table.get("tests")):
            return file
    return None


def _settings_in(folder: Path) -> dict[Path, dict[str, object]]:
    """Other tools name files `.ok` too, such as the right output of a program."""
    found = {}
    for file in sorted(folder.glob("*.ok")):
        with suppress(OSError, ValueError):
            table = json.loads(file.read_bytes())
            if isinstance(table, dict) and (not table or "tests" in table):
                found[file] = table
    return found


def _read_settings(file: Path | None) -> _Settings:
    try:
        return read_fields(_Settings, json.loads(read_text(file)) if file else {}, str(file))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: this is not JSON: {error.msg}.") from error


def _target(given: AuthorFiles, settings: _Settings, root: Path | None) -> _Target:
    names = [name for name in settings.src if name.endswith((".py", SUFFIX))]
    solutions: dict[str, Path] = {}
    for path in given.solutions:
        if path.is_dir():
            solutions |= {name: path / name for name in names if (path / name).is_file()}
        elif len(names) == len(given.solutions) == 1 and names[0].endswith(path.suffix):
            solutions[names[0]] = path
        else:
            solutions[path.name] = path
    if root and not given.solutions:
        solutions = {name: root / name for name in names}
    if not solutions:
        raise InputError(f"Give --solution too: the file or notebook that {given.tests} tests.")
    main = Path(next(iter(solutions)))
    template = None
    if given.templates:
        starters = []
        for path in given.templates:
            starters += author_sources.sources_in(path) if path.is_dir() else [path]
        template = "\n".join(author_sources.python_text(path, False) for path in starters)
    return _Target(author_sources.importable_name(main) + main.suffix, solutions, template)


def _questions(
    given: Path, settings: _Settings, root: Path, target: _Target
) -> Iterator[tuple[str, Iterator[WrittenTest]]]:
    """By the name that `default_tests` uses. A question is looked into only if it is wanted."""
    files = [] if settings.tests else ok_format.python_files(given)
    for pattern, kinds in settings.tests.items():
        pattern, _, only = pattern.partition(":")
        for kind in kinds.split(","):
            if kind == "ok_test":
                files += sorted(root.glob(pattern))
            elif kind == "doctest":
                for name, solution in target.solutions.items():
                    if Path(name).match(pattern):
                        yield from _docstring_questions(name, solution, only, target)
            else:
                raise InputError(f"{root}: its .ok file has tests of the kind {kind}, not Python.")
    for file in files:
        if (table := ok_format.table_in(file)) is not None:
            yield file.stem, _suite_tests(file, table, target)
        elif settings.tests and file.name != "__init__.py" and "suites" in read_text(file):
            raise InputError(f"{file}: `test` must be written out as one table of plain values.")


def _suite_tests(file: Path, table: object, target: _Target) -> Iterator[WrittenTest]:
    """The scored suites share a question's points equally. Each earns its share whole."""
    where = f"{file}: in test {file.stem}"
    question = read_fields(_Question, table, where)
    suites = {}
    for number, suite in enumerate(question.suites, 1):
        is_scored = suite.type not in _QUIZZES if suite.scored is None else suite.scored
        if is_scored and not question.disabled:
            suites[number] = suite
    place = file.stem if target.file.endswith(SUFFIX) else ""
    for number, suite in suites.items():
        name = f"{file.stem}_suite_{number}" if len(suites) > 1 else file.stem
        share = question.points / len(suites)
        empty = WrittenTest(name, str(file), "    pass", "", share, True, place)
        if suite.type not in (*_QUIZZES, "doctest"):
            raise InputError(f"{file}: test {file.stem} is of the type {suite.type}, not Python.")
        cases = []
        for index, raw in enumerate(suite.cases if suite.type == "doctest" else (), 1):
            case = read_fields(_Case, raw, f"{where}, suite {number}, case {index}")
            if case.locked or _LOCKED.search(case.code):
                raise InputError(f"{file}: test {file.stem} is locked. Give the staff's copy.")
            test = _case_test(empty, case.code, suite.setup, suite.teardown, target)
            cases.append(replace(test, is_public=not case.hidden))
        # A scored quiz has nothing to run, so okpy gives everyone its share.
        yield from ok_format.marked_together(name, cases, share) or [empty]


def _case_test(
    empty: WrittenTest, text: str, setup: str, teardown: str, target: _Target
) -> WrittenTest:
    try:
        prompts = okpy_prompts(setup, False) + okpy_prompts(text) + okpy_prompts(teardown, False)
    except ValueError as error:
        raise InputError(f"{empty.origin}: {error}.") from error
    arguments = [ok_format.module_under_test(target.file)]
    for keyword, each in (("", text), ("setup=", setup), ("teardown=", teardown)):
        if each.strip() or not keyword:
            arguments.append(keyword + literal(dedent(each).strip("\n"), "    "))
    code = "\n".join(prompt.source for prompt in prompts if parse(prompt.source))
    return replace(empty, body=f"    ok_cases.run_okpy_case({', '.join(arguments)})", code=code)


def _docstring_questions(
    name: str, solution: Path, only: str, target: _Target
) -> Iterator[tuple[str, Iterator[WrittenTest]]]:
    """Each function, class and method is a question of 1 point, even one with no example."""
    module = name.removesuffix(".py").replace("/", ".")
    for dotted, node in _callables(ast.parse(author_sources.python_text(solution)), ""):
        if only in ("", dotted):
            docstring = ast.get_docstring(node, False) if isinstance(node, _DEFINITIONS) else ""
            text = _examples_in(docstring or "")
            is_public = target.template is None or all(
                line.strip() in target.template for line in text.splitlines()
            )
            empty = WrittenTest(dotted, f"{solution}, line {node.lineno}", "", "", 1, is_public)
            setup = f">>> from {module} import *"
            yield dotted, iter([_case_test(empty, text, setup, "", target)])


def _callables(owner: ast.Module | ast.ClassDef, prefix: str) -> Iterator[tuple[str, ast.stmt]]:
    for node in owner.body:
        match node:
            case ast.Assign([ast.Name(name)], ast.Lambda()):
                yield prefix + name, node
            case ast.ClassDef(name):
                yield prefix + name, node
                yield from _callables(node, f"{prefix}{name}.")
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                decorators = " ".join(map(ast.unparse, node.decorator_list))
                if not re.search(r"property|\.setter|\.deleter", decorators):
                    yield prefix + name, node


def _examples_in(docstring: str) -> str:
    """The prompts and the lines that follow them, without the prose."""
    lines, margin = [], None
    for line in docstring.split("\n"):
        if prompt := _PROMPT.match(line):
            margin = prompt[1] if margin is None else margin
            lines.append(line.lstrip())
        elif not line.strip():
            margin = None
        elif margin is not None and not line.endswith("..."):
            lines.append(line.removeprefix(margin))
    return "\n".join(lines)
