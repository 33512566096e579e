"""A handout on a student's disk: the public suite in it, and the student's own files."""

from __future__ import annotations

import os
import tokenize
from collections.abc import Iterator
from pathlib import Path

from grader.errors import InputError
from grader.marking.local import PACKAGE, LocalSandbox
from grader.marking.source import MAX_SOURCE
from grader.marking.suite import Files, Suite

BUNDLE = PACKAGE.parent  # holds this package, suite.json and data/
MAX_FILES = 200
CASES_FILE = "test_public_cases.py"


def load_suite() -> Suite:
    return Suite.from_json((BUNDLE / "suite.json").read_text("utf-8"))


def local_sandbox(suite: Suite) -> LocalSandbox:
    data = BUNDLE / "data"
    return LocalSandbox(data if data.is_dir() else None, bool(suite.packages))


def student_files(suite: Suite, main: Path) -> Files:
    """The file to be marked and, if the assignment takes them, the Python files beside it."""
    if not main.is_file():
        raise InputError(
            f"There is no {suite.file} in {main.parent}. Keep that name for your file."
        )
    files = {suite.file: _source(main)}
    ours = {suite.file, main.name, "check.py", CASES_FILE, *suite.provided, *suite.tests}
    for path in _python_files(main.parent) if suite.extra_files else ():
        if (name := path.relative_to(main.parent).as_posix()) not in ours:
            files[name] = _source(path)
        if len(files) > MAX_FILES:
            raise InputError(f"{main.parent} holds more than {MAX_FILES} Python files.")
    return files


def edited_provided(suite: Suite, folder: Path) -> list[str]:
    """The provided files that are no longer as they were handed out."""
    return [
        name
        for name, text in suite.provided.items()
        if (folder / name).is_file()
        and (folder / name).read_text("utf-8-sig", "replace").rstrip() != text.rstrip()
    ]


def _python_files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(
            name
            for name in folders
            if name[0] not in "._" and not Path(folder, name, "pyvenv.cfg").exists()
        )
        yield from (Path(folder, n) for n in sorted(names) if n.endswith(".py") and n[0] != ".")


def _source(path: Path) -> str:
    if path.is_symlink() or path.stat().st_size > MAX_SOURCE:
        raise InputError(f"{path.name} is a link, or is larger than {MAX_SOURCE // 1000} kB.")
    try:
        with tokenize.open(path) as file:
            return file.read()
    except (SyntaxError, UnicodeDecodeError) as error:
        raise InputError(f"Python cannot read {path.name} as text. Save it as UTF-8.") from error
