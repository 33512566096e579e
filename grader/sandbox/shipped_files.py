"""Lists the grader's own files that leave this machine. Images and bundles are made from these.

A kind's `guest` goes into the sandbox, and all but its `builder` goes to students.
"""

from collections.abc import Collection
from functools import cache
from hashlib import sha256
from pathlib import Path

from grader.kinds.table import EXAMPLE_KINDS, KINDS
from grader.session.local import PACKAGE

_EVERY_KIND = KINDS | EXAMPLE_KINDS
_FOR_THE_SANDBOX = (
    "__init__",
    "authoring",
    "runner",
    "model/__init__",
    "model/ending",
    "model/cells",
)
_FOR_STUDENTS = ("errors", "files", "model", "languages", "session", "marking", "checker")
_AUTHORS_ONLY = ("kinds/builders", "parts/builder")


def sandbox_files(kinds: Collection[str] = _EVERY_KIND) -> dict[str, str]:
    """The source of all that runs inside a sandbox for parts of these kinds, by its path."""
    names = [*_FOR_THE_SANDBOX, "kinds/__init__", "feedback/__init__"]
    for folder in map(_folder_of, kinds):
        names += [f"{folder}/__init__", f"{folder}/guest"]
    return _sources(names)


def student_files(kinds: Collection[str] = _EVERY_KIND) -> dict[str, str]:
    """The source of all that `check.py` and Gradescope need for these kinds, by its path."""
    names = list(_FOR_STUDENTS)
    for package in ("kinds", "parts", "feedback"):
        modules = [f"{package}/{path.stem}" for path in PACKAGE.glob(f"{package}/*.py")]
        names += [name for name in modules if name not in _AUTHORS_ONLY]
    names += [f"{_folder_of(kind)}/host" for kind in kinds]
    return sandbox_files(kinds) | _sources(names)


@cache
def whole_grader_hash() -> str:
    """Changes with any of the grader's code or templates."""
    paths = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".j2"))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _folder_of(kind: str) -> str:
    return _EVERY_KIND[kind].removeprefix("grader.").replace(".", "/")


def _sources(names: list[str]) -> dict[str, str]:
    """Each name is a module or a package, from the grader's own folder."""
    paths: list[Path] = []
    for name in names:
        paths += [*PACKAGE.glob(f"{name}.py"), *PACKAGE.glob(f"{name}/**/*.py")]
    return {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_text("utf-8")
        for path in sorted(paths)
    }
