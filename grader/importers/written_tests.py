"""Writes the pytest file that stands for another tool's tests, with the files that they need.

The importers of nbgrader, otter and okpy call this, on the author's machine.
"""

import ast
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from grader.files import write_atomically
from grader.importers import author_sources
from grader.importers.author_sources import FilePaths
from grader.importers.data_files import mentioned_files
from grader.importers.libraries import NEVER_INSTALLED
from grader.model.source import parse

_OK_CASES = Path(__file__).with_name("ok_cases.py")
_PASSED = "passed = set()  # the tests so far that a later one relies on"


@dataclass(frozen=True)
class WrittenTest:
    name: str  # without `test_`
    origin: str  # where the author wrote it, such as "ps1.ipynb, cell 4"
    body: str
    code: str  # the author's own, as plain Python
    points: float
    is_public: bool
    place: str = ""  # in a notebook: the id of its cell, or the name of its question
    needs: Sequence[str] = ()  # the earlier tests that must have passed too

    @property
    def function(self) -> str:
        return f"test_{identifier(self.name)}"


@dataclass
class TestsFolder:
    """A new folder of tests. Students get what its public tests name, and nothing else."""

    __test__ = False

    path: Path
    original_folder: Path  # where the tool ran the tests
    provided: list[Path] = field(default_factory=list)
    data: FilePaths = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # as in `Conversion`

    def add(self, file: str, tests: Sequence[WrittenTest], students: Sequence[Path]) -> str:
        """Write the tests of the student's `file`, and return the name that they are written under.

        `students` are all the files that students write.
        """
        module = Path(file).stem
        own = {module, *(path.stem for path in students)}
        modules, data = self._files_named_by([t.code for t in tests if t.is_public], own)
        self.provided += modules.values()
        self.data |= data
        all_modules, all_data = self._files_named_by([test.code for test in tests], own)
        for name, path in (all_modules | all_data).items():
            if name not in modules:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, self.path / name)
        name = f"test_{identifier(module)}.py"
        source = _source(file, tests, sorted(all_data))
        write_atomically(self.path / name, source)
        if "ok_cases" in source:
            shutil.copyfile(_OK_CASES, self.path / _OK_CASES.name)
        for test in tests:
            self.failures[test.function] = f"{test.origin}: the solution fails {test.name}"
        return name

    def _files_named_by(self, codes: Iterable[str], own: set[str]) -> tuple[FilePaths, FilePaths]:
        """The modules and the data in the original folder."""
        probe = self.path.with_name("code_of_tests.py")
        write_atomically(probe, "\n".join(ast.unparse(node) for node in _statements(codes)))
        files = {probe.name: probe}
        skipped = {*own, "client", "otter"}
        modules = author_sources.with_local_imports(files, [self.original_folder], skipped)
        data = mentioned_files(modules, self.original_folder)
        del modules[probe.name]
        return author_sources.without_other_tests(modules, files), data


def identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_") or "examples"


def literal(text: str, margin: str = "") -> str:
    """A string for the text, on lines of its own, which is as readable as the text allows."""
    rows = text.removesuffix("\n").split("\n")
    if not all(row.replace("\t", "").isprintable() for row in rows):
        return repr("\n" + text)
    prefix = "r" if "\\" in text else ""
    for quotes in ('"""', "'''"):
        if quotes not in text:
            lines = indent("\n".join(rows), margin)
            return f"{prefix}{quotes}\n{lines}\n{margin}{quotes}"
    return repr("\n" + text)


def _statements(codes: Iterable[str]) -> list[ast.stmt]:
    found = []
    for code in codes:
        if tree := parse(code):
            found += tree.body
    return found


def _source(file: str, tests: Sequence[WrittenTest], data: Sequence[str]) -> str:
    module = Path(file).stem
    relied_on = {name for test in tests for name in test.needs}
    head = [f'"""The tests of {file}. They run in order."""', "", "import pytest"]
    if any("ok_cases" in test.body for test in tests):
        head.append("import ok_cases")
    if file.endswith(".py"):
        head += ["", f"import {module} as submission"]
    else:
        head += ["from notebook_cells import Notebook, share_of", ""]
        head.append(f'notebook = Notebook("{file}")')
    if relied_on:
        head.append(_PASSED)
    blocks = ["\n".join(head), _needs(module, tests, data)]
    blocks += [_function(test, test.name in relied_on) for test in tests]
    return "\n\n\n".join(blocks) + "\n"


def _needs(module: str, tests: Sequence[WrittenTest], data: Sequence[str]) -> str:
    imported = {module}
    for statement in _statements(test.code for test in tests):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                imported.add(node.module)
    lines = ["def needed_by_the_tests():"]
    lines.append('    """Never called: it tells `grader new` what the code in the texts needs."""')
    for name in sorted(imported):
        if name == module or name.partition(".")[0] not in NEVER_INSTALLED:
            lines.append(f"    import {name}")
    if data:
        lines.append(f"    return {list(data)!r}")
    return "\n".join(lines)


def _function(test: WrittenTest, is_relied_on: bool) -> str:
    lines = ["@pytest.mark.public"] if test.is_public else []
    lines.append(f"@pytest.mark.points({test.points!r})")
    if test.place:
        lines.append(f"@notebook.at({test.place!r})")
    parameters = "record_property" if "record_property(" in test.body else ""
    lines.append(f"def {test.function}({parameters}):")
    if test.needs:
        lines.append(f"    if not passed.issuperset({list(test.needs)!r}):")
        lines.append('        pytest.fail("it earns its points only if the test before it passes")')
    lines.append(test.body)
    if is_relied_on:
        lines.append(f"    passed.add({test.name!r})")
    return "\n".join(lines)
