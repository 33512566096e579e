"""Lists the grader's own files that leave this machine. Images and bundles are made from these.

A kind's `guest` goes into the sandbox, and all but its `builder` goes to students.
"""

from functools import cache
from hashlib import sha256
from pathlib import Path

from grader.kinds.table import EXAMPLE_KINDS, KINDS
from grader.session.local import PACKAGE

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


def sandbox_files() -> dict[str, str]:
    """The source of all that runs inside a sandbox, by its path."""
    names = [*_FOR_THE_SANDBOX, "kinds/__init__", "feedback/__init__"]
    for folder in _kind_folders():
        names += [f"{folder}/__init__", f"{folder}/guest"]
    return _sources(names)


def student_files() -> dict[str, str]:
    """The source of all that `check.py` and Gradescope need, by its path."""
    names = list(_FOR_STUDENTS)
    for package in ("kinds", "parts", "feedback"):
        modules = [f"{package}/{path.stem}" for path in PACKAGE.glob(f"{package}/*.py")]
        names += [name for name in modules if name not in _AUTHORS_ONLY]
    names += [f"{folder}/host" for folder in _kind_folders()]
    return sandbox_files() | _sources(names)


@cache
def whole_grader_hash() -> str:
    """Changes with any of the grader's code or templates."""
    paths = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".j2"))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _kind_folders() -> list[str]:
    packages = (KINDS | EXAMPLE_KINDS).values()
    return [package.removeprefix("grader.").replace(".", "/") for package in packages]


def _sources(names: list[str]) -> dict[str, str]:
    """Each name is a module or a package, from the grader's own folder."""
    paths: list[Path] = []
    for name in names:
        paths += [*PACKAGE.glob(f"{name}.py"), *PACKAGE.glob(f"{name}/**/*.py")]
    return {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_text("utf-8")
        for path in sorted(paths)
    }
