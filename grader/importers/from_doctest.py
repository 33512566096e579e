"""Turns an author's doctests into a pytest file, with one test for each docstring.

`grader new --from-doctest` calls this on the author's machine, and then goes on as for any other
tests. The file runs under plain pytest too. In grading, `kinds/pytest/host/doctests.py` runs the
examples on the host, against stand-ins for the student's objects.
"""

import ast
import doctest
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.importers import author_sources, docstrings
from grader.importers.conversion import AuthorFiles, Conversion
from grader.importers.docstrings import Docstring
from grader.importers.written_tests import identifier, literal
from grader.model.source import MAX_SOURCE, parse

_CHECK = '''
class Runner(doctest.DocTestRunner):
    """Keeps the first failure. The later examples still run, as they do in doctest."""

    error = None

    def report_failure(self, out, test, example, got):
        difference = doctest.OutputChecker().output_difference(example, got, FLAGS)
        message = f"an example gave other output.\\n>>> {{example.source}}{{difference}}"
        if self.error is None:
            self.error = AssertionError(message.rstrip())

    def report_unexpected_exception(self, out, test, example, exc_info):
        if self.error is None:
            self.error = exc_info[1]


def check(examples):
    """Run the examples in order, as doctest does. They share their variables."""
    test = doctest.DocTestParser().get_doctest({examples}, {variables}, "examples", None, 0)
    runner = Runner(verbose=False, optionflags=FLAGS)
    runner.run(test)
    if runner.error is not None:
        raise runner.error from None
'''


@dataclass
class Doctests:
    """The examples in one file of the author's, and what they need in order to run."""

    path: Path
    docstrings: list[Docstring]
    module: str = ""  # the student's, if the examples see its names without an import
    flags: str = "0"
    setup: list[str] = field(default_factory=list)  # statements that come before each docstring's
    own_code: str = ""  # of a module that only holds tests

    @property
    def test_file(self) -> str:
        subject = self.module.rpartition(".")[2] or self.path.stem.removeprefix("test_")
        return f"test_{identifier(subject)}.py"

    def test_names(self) -> dict[str, Docstring]:
        names: dict[str, Docstring] = {}
        for docstring in self.docstrings:
            name = f"test_{identifier(docstring.name)}"
            names[f"{name}_{len(names)}" if name in names else name] = docstring
        return names

    def nodes(self) -> Iterator[ast.AST]:
        """Every node of the code that the examples run."""
        sources = [example.source for each in self.docstrings for example in each.examples]
        for source in (self.own_code, *sources):
            if tree := parse(source):
                yield from ast.walk(tree)

    def imports(self) -> list[str]:
        """An import statement for each module that the examples import."""
        found = set()
        for node in self.nodes():
            if isinstance(node, ast.Import):
                found |= {f"import {alias.name}" for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found.add(f"import {node.module}")
        return sorted(found - {"import doctest", "import __future__"})

    def imported_modules(self) -> set[str]:
        return {line.split()[1].partition(".")[0] for line in self.imports()}


def recognises(path: Path) -> bool:
    return path.is_file() and re.search(r"^\s*>>> ", _bounded_text(path), re.M) is not None


def convert(given: AuthorFiles, work: Path) -> Conversion:
    """With no solution, the module that holds the examples is the solution."""
    found = _read_doctests(given.tests, given.solutions)
    solutions = given.solutions or [given.tests]
    students = [*solutions, *given.templates]
    hidden = hidden_files_beside(found, given.templates or solutions, students)
    named = {path.resolve() for path in given.provided}
    hidden = {path for path in hidden if path.resolve() not in named}
    provided = [*given.provided, *sorted(set(files_beside(found, students)) - hidden)]
    with_tests = {path.name: path.read_bytes() for path in hidden}
    for name, content in with_tests.items():
        write_atomically(work / name, content)
    write_atomically(tests := work / found.test_file, pytest_source(found))
    failures = {}
    for test, docstring in found.test_names().items():
        failures[test] = f"{found.path}, line {docstring.line}: the solution fails {docstring.name}"
    return Conversion(
        replace(given, tests=tests, solutions=solutions, provided=provided),
        more_tests=lambda template: {
            **with_tests,
            found.test_file: pytest_source(found, public_tests(found, template)),
        },
        failures=failures,
        notes=[
            f"Each docstring is a test in {found.test_file}, in the assignment's tests, and is "
            "public if the template has all its examples. Edit them there: students' docstrings "
            "are ignored."
        ],
    )


def _read_doctests(path: Path, solutions: Sequence[Path]) -> Doctests:
    if path.is_dir() or path.suffix == ".ipynb":
        raise InputError(
            f"{path} has no test in the format of okpy, otter or nbgrader. "
            "For doctests, give the module or the text file that holds them."
        )
    if path.suffix == ".py":
        found = _from_module(path, solutions[0] if solutions else path)
    elif not solutions:
        raise InputError(f"Give --solution too: the file that the examples in {path} import.")
    else:
        text = docstrings.docstring_of_text(_bounded_text(path), path.stem, 1, path)
        found = Doctests(path, [text] if docstrings.has_work(text) else [])
    if not found.docstrings:
        raise InputError(
            f"{path} has no example to run. An example is a line that starts with >>>."
        )
    return found


def _bounded_text(path: Path) -> str:
    if path.is_file() and path.stat().st_size > 10 * MAX_SOURCE:
        raise InputError(f"{path} is larger than {10 * MAX_SOURCE // 10**6} MB.")
    return read_text(path)


def _from_module(path: Path, solution: Path) -> Doctests:
    """The module is a version of the student's own, unless it imports that."""
    tree = ast.parse(author_sources.python_text(path))
    found = Doctests(path, docstrings.docstrings_of_module(tree, path))
    arguments = docstrings.testmod_arguments(tree)
    if "optionflags" in arguments:
        found.flags = _flags(arguments["optionflags"], path)
    for name in ("globs", "extraglobs"):
        if name in arguments:
            found.setup.append(f"globals().update({ast.unparse(arguments[name])})")
    is_solution = path.resolve().is_relative_to(solution.resolve())
    imported = author_sources.imports({path.name: path})
    if is_solution:
        found.module = _dotted_name(path)
    elif solution.stem != path.stem and solution.stem in imported | found.imported_modules():
        found.own_code = docstrings.without_docstrings(tree)
        found.setup[:0] = [f"__name__ = {path.stem!r}", f"exec({found.own_code!r})"]
    elif re.search(r"test|example|sol", path.stem, re.I):
        found.module = solution.stem
    else:
        found.module = _dotted_name(path)
    if not all(step.isidentifier() for step in found.module.split(".") if found.module):
        raise InputError(f"{path} cannot be imported under that name. Rename it, as to hw1.py.")
    return found


def _dotted_name(path: Path) -> str:
    steps = [] if path.name == "__init__.py" else [path.stem]
    for folder in path.resolve().parents:
        if not (folder / "__init__.py").is_file():
            break
        steps.insert(0, folder.name)
    return ".".join(steps)


def _flags(node: ast.expr, path: Path) -> str:
    names = re.split(r" [|+] ", ast.unparse(node).replace("doctest.", ""))
    if names == ["0"]:
        return "0"
    if not all(name in doctest.OPTIONFLAGS_BY_NAME for name in names):
        raise InputError(
            f"{path}, line {node.lineno}: these flags cannot be read. "
            "Write them out, as in optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE."
        )
    return " | ".join(f"doctest.{name}" for name in names)


def files_beside(found: Doctests, students: Collection[Path]) -> list[Path]:
    """The modules and data beside the file that its examples use, other than the students' own."""
    folder, own = found.path.parent, {path.stem for path in students}
    modules = found.imported_modules()
    paths = set()
    if found.module or own & modules:  # else one of them is the solution, under another name
        modules -= {*own, found.path.stem, found.module}
        paths = {folder / f"{module}.py" for module in modules}
    for node in found.nodes():
        if isinstance(node, ast.Constant) and re.fullmatch(r"[\w -]{1,99}\.\w+", str(node.value)):
            paths.add(folder / str(node.value))
    others = {folder / f"{name}.py" for name in (*own, found.module)} | {found.path}
    return sorted(path for path in paths - others if path.is_file())


def hidden_files_beside(found: Doctests, given: Sequence[Path], students: list[Path]) -> set[Path]:
    """Those of `files_beside` that no public example uses. `given` is what students start from."""
    paths = [each for path in given for each in (path, *path.rglob("*.py")) if each.suffix == ".py"]
    public = public_tests(found, {str(path): read_text(path) for path in paths})
    shown = [docstring for name, docstring in found.test_names().items() if name in public]
    own_code = found.own_code if shown else ""
    for_students = files_beside(replace(found, docstrings=shown, own_code=own_code), students)
    return set(files_beside(found, students)) - set(for_students)


def public_tests(found: Doctests, template: Mapping[str, str]) -> set[str]:
    """The tests whose examples all stand in one docstring of the template."""
    given = []
    for name, text in template.items():
        with suppress(InputError):  # the template's own docstrings are never run
            if tree := parse(text):
                for docstring in docstrings.docstrings_of_module(tree, Path(name)):
                    given.append({(each.source, each.want) for each in docstring.examples})
    public = set()
    for name, docstring in found.test_names().items():
        examples = {(each.source, each.want) for each in docstring.examples}
        if any(examples <= shown for shown in given):
            public.add(name)
    return public


def pytest_source(found: Doctests, public: Collection[str] = ()) -> str:
    name = re.sub(r"[^\w. -]", "_", found.path.name)
    lines = [f'"""Tests made from the examples for {name}."""', "", "import doctest", ""]
    if public:
        lines += ["import pytest", ""]
    if found.module:
        lines += [f"import {found.module} as submission", ""]
    lines.append(f"FLAGS = {found.flags}")
    if found.setup:
        setup = "".join(f">>> {statement}\n" for statement in found.setup)
        lines.append(f"SETUP = {literal(setup, '')}")
    if imports := found.imports():
        lines += ["", "", "def imported_by_the_examples():"]
        lines += ['    """Never called: it tells `grader new` what the examples need."""']
        lines += [f"    {statement}" for statement in imports]
    check = _CHECK.format(
        examples='SETUP + "\\n" + examples' if found.setup else "examples",
        variables="vars(submission)" if found.module else '{"__name__": "__main__"}',
    )
    lines += ["", check.rstrip()]
    for test, docstring in found.test_names().items():
        lines += ["", ""]
        if test in public:
            lines.append("@pytest.mark.public")
        lines += [f"def {test}():", f"    check({literal(docstring.session(), '    ')})"]
    return "\n".join(lines) + "\n"
