"""Reads an assignment's staff/ folder, on the author's machine."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from grader.errors import InputError

FOLDER = "staff"
MAX_BYTES = 16 << 20
MAX_FILES = 1500

_CLUTTER = {".git", "__pycache__", ".pytest_cache", ".DS_Store"}


def read_staff_files(folder: Path) -> dict[str, str]:
    """Each file's bytes as text, in which a byte that is not UTF-8 is a lone surrogate."""
    paths = {}
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and _CLUTTER.isdisjoint(relative.parts):
            paths[relative.as_posix()] = path
    check_size(folder, paths.values())
    return {
        name: path.read_bytes().decode(errors="surrogateescape") for name, path in paths.items()
    }


def check_size(folder: Path, paths: Collection[Path]) -> None:
    if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise InputError(
            f"{folder} holds more than {MAX_FILES:,} files or {MAX_BYTES >> 20} MB. Leave out what "
            "the tests do not need. Large files that students may have can go in data/."
        )


def matches(name: str, patterns: Iterable[str]) -> bool:
    """A pattern may also be the name as it stands, or that of a folder above it."""
    for pattern in patterns:
        if name == pattern or fnmatchcase(name, pattern):
            return True
        if name.startswith(pattern.rstrip("/") + "/"):
            return True
    return False
