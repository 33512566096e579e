"""Takes a folder of check50's checks, which the real check50 then runs, offline."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from grader.errors import InputError
from grader.files import read_text
from grader.importers.command_files import files_under
from grader.importers.command_suite import CommandSuite
from grader.importers.conversion import AuthorFiles

REQUIREMENT = "check50>=3.3,<4"

_SETTINGS = (".cs50.yml", ".cs50.yaml")
_IMPORTS_CHECK50 = re.compile(r"^(import|from) +check50\b", re.M)
_IMPORTED_CHECKS = re.compile(r"""import_checks\(\s*["']([^"']+)["']""")
_LIBRARY = ("cs50.h", "cs50.c")
_LIBRARY_FOLDERS = ("/usr/local/include", "/usr/local/src", "/usr/include", "/usr/src")
# A check waits several seconds for a program that never answers, and the next check then runs.
_LIMITS = {"part_seconds": 120, "wall_seconds": 150}


def recognises(path: Path) -> bool:
    folder = _folder(path)
    checks = folder / "__init__.py"
    if checks.is_file() and _IMPORTS_CHECK50.search(checks.read_text("utf-8", "replace")):
        return True
    return any("check50" in read_text(file) for file in _settings_files(folder))


def convert(given: AuthorFiles, work: Path) -> CommandSuite:
    folder = _folder(given.tests).resolve()
    settings, folders = _settings(folder), _with_imported_checks(folder)
    top = Path(os.path.commonpath(folders))
    home = (Path("checks") / folder.relative_to(top)).as_posix()
    more_files = {}
    if not _settings_files(folder):
        more_files[f"{home}/.cs50.yml"] = b"check50: true\n"
    for other in folders[1:]:
        prefix = (Path("checks") / other.relative_to(top)).as_posix() + "/"
        more_files |= {name: path.read_bytes() for name, path in files_under(other, prefix).items()}
    source = "\n".join(read_text(file) for each in folders for file in each.glob("*.py"))
    source += str(settings.get("checks", ""))
    part: dict[str, object] = {"results": "check50", "submission_folder": "submission"}
    variables, tools = "CHECK50_WORKERS=1", []
    if re.search(r"\bc\.compile\(", source):
        tools.append("clang")
    if re.search(r"\bc\.valgrind\(", source):
        tools.append("valgrind")
    provided = list(given.provided)
    if "lcs50" in source:
        library = _library_files([*given.provided, *given.solutions])
        provided = [path for path in provided if path.name not in _LIBRARY]
        more_files |= {f"cs50/{path.name}": path.read_bytes() for path in library}
        part["build"] = "cd cs50 && clang -c cs50.c && ar rcs libcs50.a cs50.o"
        variables += " C_INCLUDE_PATH=$PWD/../cs50 LIBRARY_PATH=$PWD/../cs50"
    checks = shlex.quote(f"../{home}")
    part["command"] = (
        f"cd submission && {variables} check50 --dev {checks} --log-level error -o json"
    )
    packages = [REQUIREMENT, *map(str, settings.get("dependencies") or ()), *given.packages]
    return CommandSuite(
        replace(given, tests=folder, packages=packages, provided=provided),
        part,
        more_files,
        notes=["Each check is worth 1 point."],
        staff_in=home,
        settings={"limits": _LIMITS, "tools": tools},
    )


def _folder(path: Path) -> Path:
    return path.parent if path.name in (*_SETTINGS, "__init__.py") else path


def _settings_files(folder: Path) -> list[Path]:
    return [folder / name for name in _SETTINGS if (folder / name).is_file()]


def _settings(folder: Path) -> dict[str, Any]:
    """The table `check50`. The base loader reads tags such as `!require` as plain text."""
    for file in _settings_files(folder):
        try:
            table = yaml.load(read_text(file), yaml.BaseLoader)["check50"]
        except (yaml.YAMLError, TypeError, KeyError, RecursionError) as error:
            raise InputError(f"{file} is not YAML with a key check50: {error}") from error
        return table if isinstance(table, dict) else {}
    return {}


def _with_imported_checks(folder: Path) -> list[Path]:
    """The folder, and then each one whose checks it imports."""
    folders = [folder]
    for each in folders:
        for file in each.glob("*.py"):
            for relative in _IMPORTED_CHECKS.findall(read_text(file)):
                other = (each / relative).resolve()
                if not other.is_dir():
                    raise InputError(f"{file} imports the checks in {other}, which is missing.")
                if other not in folders:
                    folders.append(other)
    return folders


def _library_files(given: Sequence[Path]) -> list[Path]:
    """The source of CS50's library for C: as given, beside the solution, or as installed."""
    folders = [path if path.is_dir() else path.parent for path in given]
    folders += map(Path, _LIBRARY_FOLDERS)
    found = []
    for name in _LIBRARY:
        paths = [folder / name for folder in folders if (folder / name).is_file()]
        if not paths:
            raise InputError(
                f"These checks link CS50's library, and {name} was not found. Install libcs50, or "
                "give its source: --provided cs50.h --provided cs50.c"
            )
        found.append(paths[0])
    return found
