"""Reads the options in the `pytest.ini` of the folder of tests that can change a verdict.

The builder and `run.py` call this on the host. Options about reports, coverage and paths are left.
"""

from __future__ import annotations

import configparser
import shlex
from collections.abc import Collection, Mapping

from grader.errors import InputError
from grader.model.suite import Files

OPTIONS_FILE = "pytest.ini"
OUR_MARKERS = "public: students see it\npoints(n): what it is worth"
KEYS = (
    *("filterwarnings", "timeout", "usefixtures", "log_level", "asyncio_mode", "markers"),
    *("python_functions", "python_classes"),
)


def running_options(tests: Files) -> list[str]:
    """pytest's arguments for how each test runs."""
    settings = _settings(tests)
    arguments = _added(settings, ("-W", "--pythonwarnings", "--asyncio-mode"))
    if timeout := _added(settings, ("--timeout",)):
        settings["timeout"] = timeout[-1]
    if "markers" in settings:
        settings["markers"] += f"\n{OUR_MARKERS}"
    for key in KEYS:
        if key in settings:
            arguments += ["-o", f"{key}={settings[key]}"]
    return arguments


def choosing_options(tests: Files) -> list[str]:
    """pytest's arguments for which tests run. They may name hidden ones."""
    return _added(_settings(tests), ("-m", "-k"))


def _settings(tests: Files) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(tests.get(OPTIONS_FILE, "").removeprefix("\ufeff"), OPTIONS_FILE)
        shlex.split(parser.get("pytest", "addopts", fallback=""))
    except (configparser.Error, ValueError) as error:
        raise InputError(f"The tests' {OPTIONS_FILE} cannot be read: {error}") from error
    return dict(parser["pytest"]) if parser.has_section("pytest") else {}


def _added(settings: Mapping[str, str], flags: Collection[str]) -> list[str]:
    """Each of these flags that `addopts` has, followed by its value."""
    found = []
    words = iter(shlex.split(settings.get("addopts", "")))
    for word in words:
        if word.startswith("--"):
            flag, _, value = word.partition("=")
        else:
            flag, value = word[:2], word[2:]
        if flag in flags:
            found += [flag, value or next(words, "")]
    return found
