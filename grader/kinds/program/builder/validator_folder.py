"""Reads the source of a Kattis output validator, on the author's machine."""

from pathlib import Path

from grader.errors import InputError
from grader.kinds.program.host.kattis import validator_command

MAX_VALIDATOR_MB = 4


def validator_sources(folder: Path) -> dict[str, str]:
    """The folder's files, by their paths in it. Raises InputError unless they can be run."""
    paths = sorted(p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    if not paths or sum(path.stat().st_size for path in paths) > MAX_VALIDATOR_MB << 20:
        raise InputError(f"{folder} must hold a validator of at most {MAX_VALIDATOR_MB} MB.")
    files = {p.relative_to(folder).as_posix(): p.read_text("utf-8-sig", "replace") for p in paths}
    try:
        validator_command(files)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    return files
