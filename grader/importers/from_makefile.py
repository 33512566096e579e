"""Takes a folder whose Makefile has a target that runs the tests."""

import re
from dataclasses import replace
from pathlib import Path

from grader.importers.command_suite import CommandSuite
from grader.importers.conversion import AuthorFiles
from grader.importers.program_files import source_text

_NAMES = ("GNUmakefile", "makefile", "Makefile")  # in make's own order
_TARGETS = ("test", "check", "tests", "run_tests", "run-tests", "runtests", "grade")
_JUNIT_FILE = re.compile(r"(?:--junit-?xml[= ]|_output=[\"']?xml:)([\w./-]+\.xml)")


def recognises(path: Path) -> bool:
    makefile = _makefile(path)
    return makefile is not None and bool(_test_target(source_text(makefile)))


def convert(given: AuthorFiles, work: Path) -> CommandSuite:
    makefile = _makefile(given.tests)
    assert makefile is not None
    text = source_text(makefile)
    target = _test_target(text)
    part = {"command": f"make {target}"}
    if _only_builds(text, target):
        part["command"] += f" && ./{target}"
    if report := _JUNIT_FILE.search(text):
        part["results"] = f"junit:{report[1]}"
    return CommandSuite(replace(given, tests=makefile.parent), part)


def _makefile(path: Path) -> Path | None:
    candidates = [path / name for name in _NAMES] if path.is_dir() else [path]
    return next((file for file in candidates if file.name in _NAMES and file.is_file()), None)


def _test_target(text: str) -> str:
    """The target that runs tests, or else the one that builds their program."""
    targets = " ".join(re.findall(r"^([\w .-]+?) *::?(?![=:])", text, re.M)).split()
    found = [target for target in _TARGETS if target in targets]
    return min(found, key=lambda target: _only_builds(text, target), default="")


def _only_builds(text: str, target: str) -> bool:
    """Whether the target's recipe links a program of that name, and does not start it."""
    recipe = "".join(re.findall(rf"^{target} *:.*\n((?:\t.*\n?)*)", text, re.M))
    links = re.search(rf"-o +(\$@|{target})(\s|$)", recipe)
    return bool(links) and not re.search(rf"\./(\$@|{target})(\s|$)", recipe)
