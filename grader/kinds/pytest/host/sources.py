"""Lets a test read the submission's source, with `open` or with `inspect`.

`child.py` installs this, in the process of the tests. The text is the one that was handed in, and
is only ever data here: `guard.py` refuses to run it, and `scripts.py` sends `exec` to the sandbox.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
import sys
from pathlib import Path
from typing import Any

from grader.kinds.pytest.guest.standins import is_stand_in
from grader.kinds.pytest.host.messages import Job
from grader.runner.modules import module_name

FOLDER = "submission"  # beside `tests` and `work`


def offer_sources(job: Job) -> dict[str, str]:
    """Write the files where the tests may look for them, and give each module's path."""
    root = Path(job.root)
    paths = {}
    for name in set(job.modules).intersection(job.submitted):
        (path := root / FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(job.submitted[name].encode(errors="replace"))
        path.chmod(0o755)
        paths[module_name(name)] = str(path)
    _link_named(job)
    _teach_inspect(paths)
    return paths


def _link_named(job: Job) -> None:
    """They are links because the files that are kept alike on both sides leave links out."""
    root = Path(job.root)
    tests = [path.read_text("utf-8", "replace") for path in (root / "tests").rglob("*.py")]
    test_folder = (root / "tests" / job.task.file).parent
    for name in set(job.modules).intersection(job.submitted):
        steps = name.split("/")
        is_named = name.endswith(".py") and any(steps[-1] in text for text in tests)
        is_special = steps[-1] == "__init__.py" or module_name(steps[0]) in sys.stdlib_module_names
        if is_special or not is_named:
            continue
        # As in "src/total.py", or ROOT / "src" / "total.py".
        before = rf"""["'/](?!python)(\w[\w-]*)(?:/|["'] *[/,] *["']){re.escape(name)}"""
        homes = {"", *(home for text in tests for home in re.findall(before, text))}
        for folder in (root, root / "work", test_folder, test_folder.parent):
            for home in sorted(homes):
                _link(folder / home, root / FOLDER, steps)


def _link(folder: Path, submission: Path, steps: list[str]) -> None:
    """Make the link at the first step of the path that is not there yet."""
    for end in range(len(steps) + 1):
        if not (link := folder.joinpath(*steps[:end])).exists():
            with contextlib.suppress(OSError):  # Windows lets few users make links
                link.symlink_to(submission.joinpath(*steps[:end]))
            return


def _teach_inspect(paths: dict[str, str]) -> None:
    """`inspect` reads flags and code objects, which a stand-in does not have."""
    getfile, findsource, isabstract = inspect.getfile, inspect.findsource, inspect.isabstract

    def file_of(thing: Any) -> str:
        if not is_stand_in(thing):
            return getfile(thing)
        module = getattr(thing, "__module__", None)
        if type(module) is not str or module not in paths:
            raise TypeError("It is not defined in the submission.")
        return paths[module]

    def source_of(thing: Any) -> tuple[list[str], int]:
        if not is_stand_in(thing):
            return findsource(thing)
        with open(file_of(thing), encoding="utf-8") as file:
            lines = file.readlines()
        if isinstance(thing, type):
            return lines, _line_of_class("".join(lines), thing.__name__) - 1
        return lines, int(getattr(thing, "__func__", thing).__code__.co_firstlineno) - 1

    def is_abstract(thing: Any) -> bool:
        if not is_stand_in(thing):
            return isabstract(thing)
        return isinstance(thing, type) and bool(getattr(thing, "__abstractmethods__", ()))

    vars(inspect).update(getfile=file_of, findsource=source_of, isabstract=is_abstract)


def _line_of_class(source: str, name: str) -> int:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ClassDef) and node.name == name:
            return node.decorator_list[0].lineno if node.decorator_list else node.lineno
    raise OSError("could not find class definition")
