"""Finds the options under which an author's tests run, and writes them as a `pytest.ini`.

`from_pytest.py` calls this on the author's machine.
"""

import configparser
import io
import shlex
from pathlib import Path
from typing import Any

import tomllib

from grader.errors import InputError
from grader.files import read_text
from grader.kinds.pytest.host.options import KEYS

# In pytest's order, each with the section that it reads.
_FILES = {
    "pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


def pytest_ini_for(tests_folder: Path) -> str:
    """The options of the nearest file that has any, or "" if none bears on a verdict."""
    folder = tests_folder.resolve()
    for each in (folder, *folder.parents):
        for name, section in _FILES.items():
            if (each / name).is_file() and (options := _read(each / name, section)) is not None:
                return _as_ini(options)
    return ""


def _read(path: Path, section: str) -> dict[str, Any] | None:
    try:
        if path.suffix == ".toml":
            table = tomllib.loads(read_text(path))
            for step in section.split("."):
                table = table.get(step, {})
            return table.get("ini_options", table) or None
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(read_text(path))
    except (configparser.Error, tomllib.TOMLDecodeError) as error:
        raise InputError(
            f"{path} may hold pytest's options, but cannot be read: {error}"
        ) from error
    if parser.has_section(section):
        return dict(parser[section])
    return {} if path.name == "pytest.ini" else None


def _as_ini(options: dict[str, Any]) -> str:
    kept = {}
    for key in (*KEYS, "addopts"):
        if isinstance(value := options.get(key), list):
            words = list(map(str, value))
            kept[key] = shlex.join(words) if key == "addopts" else "\n".join(words)
        elif value is not None:
            kept[key] = str(value)
    if not kept:
        return ""
    parser, text = configparser.ConfigParser(interpolation=None), io.StringIO()
    parser["pytest"] = kept
    parser.write(text)
    return text.getvalue()
