"""`python check.py`: the public cases and coding rules, with grading's runner and judges."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from grader.checker.folder import (
    edited_provided,
    files_to_hand_in,
    load_suite,
    local_sandbox,
    student_files,
)
from grader.checker.known import load_mistakes
from grader.errors import GraderFault, InputError
from grader.feedback.diagnosis import diagnose
from grader.feedback.findings import findings
from grader.feedback.text import feedback_text, rules_text
from grader.marking.ci import Check, write_for_ci
from grader.marking.environment import warnings_for
from grader.marking.run import run_submission
from grader.marking.score import mark
from grader.model.marks import Marks
from grader.model.suite import Files, Suite
from grader.model.text import wanted_file
from grader.model.verdict import Verdict

EDITED = "{} has been changed. Grading uses the original, as this check did. Undo your changes."
NOTHING_CHECKED = "Nothing was checked by running your code: there is no public case."
_STATUS = {Verdict.PASSED: "passed", Verdict.NOT_RUN: "skipped", Verdict.GRADER_ERROR: "error"}


def main(folder: Path) -> int:
    """Check the work in the folder, and return the exit status.

    It is 0 if all is well, 1 if a check failed, 2 for bad input or nothing to check, and 3 if the
    checker itself failed.
    """
    parser = argparse.ArgumentParser(description="Run the public cases and the coding rules.")
    parser.add_argument("only", nargs="*", metavar="NAME", help="a part, a case, or PART/CASE")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    parser.add_argument("--summary", type=Path, metavar="FILE", help="append a Markdown summary")
    arguments = parser.parse_args()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        suite = _narrowed(load_suite(), arguments.only)
        checks = _check(suite, folder)
        write_for_ci(suite.title, checks, arguments.junit, arguments.summary)
    except (InputError, GraderFault, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 3
    except KeyboardInterrupt:
        return 130
    if any(check.status != "passed" for check in checks):
        return 1
    return 0 if suite.parts else 2


def _narrowed(suite: Suite, names: Sequence[str]) -> Suite:
    """The suite with only the public cases that are named, or with all of them if none is."""
    known: set[str] = set()
    parts = []
    for part in suite.parts:
        chosen = []
        for case in part.public:
            aliases = {part.id, case.name, f"{part.id}/{case.name}"}
            known |= aliases
            if not names or aliases.intersection(names):
                chosen.append(case)
        if chosen:
            parts.append(replace(part, public=tuple(chosen)))
    for name in names:
        if name not in known:
            lines = [f"No public part or case is named {name}. There are:"]
            for part in suite.parts:
                lines.append(f"  {part.id}: {' '.join(case.name for case in part.public)}")
            raise InputError("\n".join(lines))
    return replace(suite, parts=tuple(parts))


def _check(suite: Suite, folder: Path) -> list[Check]:
    """Run the work and print the feedback. The result is for CI's reports and the exit status."""
    files = student_files(suite, folder / suite.file)
    warnings = warnings_for(suite, files)
    for warning in warnings:
        print(f"Warning: {warning} Change this before you hand it in.\n", flush=True)
    marks = mark(suite, files, run_submission(local_sandbox(suite), suite, files))
    edited = [EDITED.format(name) for name in edited_provided(suite, folder)]
    print(suite.title)
    for part in marks.parts:
        count = f"{len(part.cases) - len(part.failures)}/{len(part.cases)}"
        print(f"  {'FAIL' if part.failures else 'ok  '} {count:>7}  {part.id}")
    found = findings(suite, files, marks, diagnose(suite, marks, load_mistakes()))
    for block in filter(None, [feedback_text(found, files, marks), *edited]):
        print(f"\n{block}")
    total = sum(len(part.cases) for part in marks.parts)
    passed = total - sum(len(part.failures) for part in marks.parts)
    summary = f"{passed} of {total} public cases pass." if total else NOTHING_CHECKED
    print(f"\n{summary} This is not your mark: hidden cases remain.")
    print(_what_to_hand_in(suite, folder))
    return list(_checks(marks, files, edited))


def _what_to_hand_in(suite: Suite, folder: Path) -> str:
    names = []
    for name, is_there in files_to_hand_in(suite, folder).items():
        names.append(wanted_file(name) + ("" if is_there else " (not in this folder yet)"))
    if suite.extra_files and "/" not in suite.file:
        names.append("and any other source files that you wrote")
    return f"Hand in: {', '.join(names)}"


def _checks(marks: Marks, files: Files, edited: list[str]) -> Iterator[Check]:
    if marks.import_failure:
        yield Check("file", "import", "failure", marks.import_failure.message)
    for part in marks.parts:
        for case in part.cases:
            yield Check(part.id, case.name, _STATUS.get(case.verdict, "failure"), case.message)
    for name, fault in (
        ("coding rules", rules_text(marks, files)),
        ("provided files", "\n".join(edited)),
    ):
        yield Check("file", name, "failure" if fault else "passed", fault)
