"""Reads a submission's source, on the host: which files may be used, and what needs a person."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.kinds.command.host.plan import KIND, Plan
from grader.languages import goes_with
from grader.model.suite import MISSING, Files, Suite
from grader.session.installed import COMMON_LIBRARIES

EXITS = "exit with a status of success"

# Names that a tool finds by itself, and takes for its settings or for tests.
_FOUND_BY_TOOLS = re.compile(
    r"conftest|\w*customize|setup|(gnu)?makefile|build|\w*config|\w+rc|(run_?)?tests?"
    r"|test_\w*|\w*_(test|spec)s?|gradescope_utils|check50|lib50|node_modules",
    re.I,
)
_IMPORT = re.compile(r"\b(import|from|include|require\w*|use|mod|source|library)\b")
_WITHOUT_IMPORTS = (".java", ".kt", ".scala", ".cs", ".go", ".swift")
_COMMENT = re.compile(r"^[ \t]*(?://|#(?![ \t]*(?:include|define))|/?\*[ *]).*$", re.M)
_TEXT = r"""["'`<](?:[^"'`\n]{0,200}[/ ])?"""  # the start of a quoted text, up to a file's name
_SIGNS = {
    "name a folder of the system or of the grader": r"""["'`]/(proc|autograder|tmp/\.command)\b""",
    "change the test runner": (
        r"\b(_pytest|gradescope_utils|check50\.|org\.junit\.platform|testing::UnitTest)"
        r"|\b(TestCase|assert)\.\w+ *=[^=]|\bsetattr\( *[\w.]*TestCase|# *define +assert\b"
    ),
    "search a folder": (
        r"\b(listdir|scandir|os\.walk|r?glob|iterdir|opendir|readdirSync|listFiles|Files\.(walk|list))\("
    ),
    "look into its caller": r"\b(_getframe|inspect\.(stack|currentframe)|import __main__)\b",
    "run after the tests": (
        r"""\b(atexit|addShutdownHook)\b|process\.on\( *["']exit|\(\( *destructor"""
    ),
    EXITS: (
        r"\b(_?[eE]xit|quick_exit|quit|halt|SystemExit) *\( *(0|EXIT_SUCCESS|None)? *\)"
        r"|\braise SystemExit *$"
    ),
}
_FORGED_REPORT = {
    "tap": r"""(["'`]|\\n)ok (\d|%d|\$?\{|- )|TAP version""",
    "junit": r"<test(case|suite)",
    "gradescope": r"""["']max_score\\?["']""",
    "check50": r"""["']slug\\?["']""",
}
_MAX_LINE = 2000


class ChosenFiles(NamedTuple):
    used: Files
    left_out: list[str]
    wanted: list[str]  # those of `left_out` that the used files name


def choose_files(suite: Suite, handed_in: Files) -> ChosenFiles:
    """The files to lay under the staff's.

    Besides the files that the assignment asks for, a file is used only if one of those names it,
    and if it cannot be taken for a module of the staff's or of a library, or for a tool's settings.
    """
    staff = suite.materials[KIND].files
    used = {p: t for p, t in handed_in.items() if p in suite.template or p.startswith(MISSING)}
    others = [path for path in handed_in if path not in used]
    taken = _taken_names(suite) if others else set()
    candidates = [path for path in others if _is_plain_module(path, taken)]
    while named := _named_by(used, [path for path in candidates if path not in used]):
        used |= {path: handed_in[path] for path in named}
    # Students often hand the public tests back, unchanged.
    left_out = [p for p in others if p not in used and handed_in[p] != staff.get(p)]
    return ChosenFiles(used, left_out, _named_by(used, [p for p in left_out if p not in staff]))


def _named_by(files: Files, paths: list[str]) -> list[str]:
    """The paths whose modules the files import, or mention in a language that needs no import."""
    words: set[str] = set()
    for path, text in files.items():
        for line in text.split("\n"):
            if path.endswith(_WITHOUT_IMPORTS) or _IMPORT.search(line):
                words.update(re.findall(r"[\w-]+", line))
    return [path for path in paths if _module_of(path) in words]


def _module_of(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.name == "__init__.py" else file.stem


def _taken_names(suite: Suite) -> set[str]:
    staff = {**suite.provided, **suite.materials[KIND].files}
    names = set(map(_module_of, staff))
    for path, text in staff.items():
        if not goes_with(path, suite.file):
            continue
        for line in filter(_IMPORT.search, text.split("\n")):
            names.update(re.findall(r"\w+", line))
    return names - set(map(_module_of, suite.template)) - _own_folders(suite)


def _own_folders(suite: Suite) -> set[str]:
    return {step for path in suite.template for step in path.split("/")[:-1]}


def _is_plain_module(path: str, taken: set[str]) -> bool:
    *folders, _ = path.split("/")
    module = _module_of(path)
    if not re.fullmatch(r"[A-Za-z][\w-]*", module) or module in taken:
        return False
    top = [*folders, module][0]
    if path.endswith(".py") and top in (*sys.stdlib_module_names, *COMMON_LIBRARIES):
        return False
    return not any(map(_FOUND_BY_TOOLS.fullmatch, [*folders, module]))


def warning_signs(files: Files, plan: Plan, provided: Iterable[str]) -> Mapping[str, str]:
    """What the source seems to do that could forge a verdict, each with the first place."""
    if not plan.runs_submission:
        return {}
    signs = dict(_SIGNS)
    format, _, report = plan.results.partition(":")
    if format != "exit":
        del signs[EXITS]  # there, a test that is not reported has failed
        signs["write a test report"] = _FORGED_REPORT[format]
    for step in report.split("/"):
        if "*" not in step and ("." in step or "-" in step):
            signs[f"name the report, {step}"] = _TEXT + re.escape(step) + r"\b"
    for path in set(plan.files) - set(provided):
        # Data and headers may well be meant for the student's code.
        if _is_test_source(path):
            name = PurePosixPath(path).name
            pattern = _TEXT + re.escape(name) + r"""["'`>]"""
            if name.endswith(".py"):
                pattern += rf"|\b(import|from) +([\w.]+\.)?{re.escape(name[:-3])}\b"
            signs[f"name the staff's file {name}"] = pattern
    found: dict[str, str] = {}
    for path, text in files.items():
        code = _COMMENT.sub("", "\n".join(line[:_MAX_LINE] for line in text.split("\n")))
        for sign, pattern in signs.items():
            if match := re.search(pattern, code, re.M):
                line = code.count("\n", 0, match.start()) + 1
                found.setdefault(sign, f"{path}, line {line}")
    return found


def _is_test_source(path: str) -> bool:
    is_for_tests = re.search(r"test|spec|check|grade|expect|answer|solution|\.out$", path, re.I)
    return bool(is_for_tests) and not path.endswith((".h", ".hpp"))
