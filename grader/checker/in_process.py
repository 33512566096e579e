"""The public cases as pytest runs them: in pytest's own process, so that a debugger can step in."""

from __future__ import annotations

import sys
from contextlib import closing
from functools import cache
from typing import Any

from grader.authoring import Case, WrongAnswer
from grader.checker.check import EDITED
from grader.checker.folder import BUNDLE, edited_provided, load_suite, student_files
from grader.marking.outcome import Outcome
from grader.marking.rules import check_rules
from grader.marking.source import without_trial_runs
from grader.marking.suite import Files, Part, Suite
from grader.marking.verdicts import Verdict, judge_case
from grader.runner import wire
from grader.runner.modules import Modules, module_name
from grader.runner.worker import DRIVER, RECURSION_LIMIT

__tracebackhide__ = True  # pytest then shows the student's frames, and not ours

FOLDER = BUNDLE.parent
_suite = cache(load_suite)


def check_case(part_id: str, name: str) -> None:
    suite = _suite()
    part = next(part for part in suite.parts if part.id == part_id)
    case = next(case for case in part.public if case.name == name)
    sys.setrecursionlimit(RECURSION_LIMIT + 100)
    try:
        with closing(_imported(suite)) as modules:
            outcome = Outcome("returned", _output(suite, modules, part, case))
    except WrongAnswer as error:
        outcome = Outcome("rejected", message=str(error))
    except wire.WireError as error:
        outcome = Outcome("rejected", message=f"It returned {error}, which cannot be an answer.")
    result = judge_case(suite, part, case, True, outcome)
    if result.verdict is not Verdict.PASSED:
        code = f"\n\nTo see it yourself:\n{case.code}" if case.code else ""
        raise AssertionError(f"[{result.verdict.label}] {result.message}{code}")


def check_file() -> None:
    """The coding rules hold, and the provided files are unchanged."""
    suite = _suite()
    broken = check_rules(suite, student_files(suite, FOLDER / suite.file))
    faults = [f"{v.file}, line {v.line}: {v.message}" for v in broken]
    if faults := faults + [EDITED.format(name) for name in edited_provided(suite, FOLDER)]:
        raise AssertionError("\n".join(faults))


def _imported(suite: Suite) -> Modules:
    """Fresh modules. As in grading, trial runs at the top level are skipped if they fail."""
    files = student_files(suite, FOLDER / suite.file)
    try:
        return _load(suite, files)
    except KeyboardInterrupt:
        raise
    except BaseException:
        if (text := without_trial_runs(files[suite.file])) == files[suite.file]:
            raise
    return _load(suite, {**files, suite.file: text})


def _load(suite: Suite, files: Files) -> Modules:
    sources = {**files, **suite.provided, DRIVER: suite.driver}
    modules = Modules(sources, suite.limits.steps, str(FOLDER))
    try:
        vars(modules.load(module_name(DRIVER)))["__tracebackhide__"] = True
        modules.load(module_name(suite.file))
    except BaseException:
        modules.close()
        raise
    return modules


def _output(suite: Suite, modules: Modules, part: Part, case: Case) -> Any:
    driver, student = (modules.load(module_name(file)) for file in (DRIVER, suite.file))
    if not hasattr(driver, part.id):
        return _sent(getattr(student, part.id)(*_sent(case.input)))
    answer = getattr(driver, part.id)(student, _sent(case.input))
    if part.conversation is None:
        return _sent(answer)
    world = getattr(suite.module("judge.py"), part.conversation)
    return world(case, lambda message: _sent(answer(_sent(message))))


def _sent(value: object) -> Any:
    """A value as it would be after crossing into or out of a sandbox."""
    return wire.decode(wire.encode(value))
