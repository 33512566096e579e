"""Reads a submission's source, on the host: which files may be used, and what needs a person."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from grader.kinds.command.host.plan import KIND, Plan
from grader.model.suite import MISSING, Files, Suite
from grader.session.installed import COMMON_LIBRARIES

EXITS = "exit with a status of success"

# Names that a tool finds by itself, and takes for its settings or for tests.
_FOUND_BY_TOOLS = re.compile(
    r"conftest|\w*customize|setup|(gnu)?makefile|build|\w*config|\w+rc|(run_?)?tests?"
    r"|test_\w*|\w*_(test|spec)s?|gradescope_utils|check50|lib50|node_modules",
    re.I,
)
_IMPORT = re.compile(r"^.*\b(?:import|include|require|use|source|library)\b.*$", re.M)
_COMMENT = re.compile(r"^[ \t]*(?://|#(?![ \t]*(?:include|define))|/?\*[ *]).*$", re.M)
_TEXT = r"""["'`<](?:[^"'`\n]{0,200}/)?"""  # the start of a quoted path, up to its file's name
_SIGNS = {
    "name a folder of the system or of the grader": r"""["'`]/(proc|autograder|tmp/\.command)\b""",
    "change the test runner": (
        r"\b(_pytest|gradescope_utils|check50\.|org\.junit\.platform|testing::UnitTest)"
        r"|\b(TestCase|assert)\.\w+ *=[^=]|\bsetattr\( *[\w.]*TestCase|# *define +assert\b"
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


def usable_files(suite: Suite, handed_in: Files) -> tuple[Files, list[str]]:
    """The files to lay under the staff's, and the paths of those that are left out.

    Besides the files that the assignment asks for, a file is used only if one of those names it,
    and if it cannot be taken for a module of the staff's or of a library, or for a tool's settings.
    """
    used = {path: text for path, text in handed_in.items() if path in suite.template}
    others = {p: t for p, t in handed_in.items() if p not in used and not p.startswith(MISSING)}
    taken = _taken_names(suite) if others else set()
    candidates = [path for path in others if _is_plain_module(path, taken)]
    while True:
        words = set(re.findall(r"[\w-]+", "\n".join(used.values())))
        named = [path for path in candidates if path not in used and _module_of(path) in words]
        if not named:
            break
        used |= {path: others[path] for path in named}
    left_out = [path for path in others if path not in used]
    return {path: text for path, text in handed_in.items() if path not in left_out}, left_out


def _module_of(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.name == "__init__.py" else file.stem


def _taken_names(suite: Suite) -> set[str]:
    staff = {**suite.provided, **suite.materials[KIND].files}
    names = set(map(_module_of, staff))
    for text in staff.values():
        for line in _IMPORT.findall(text):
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
