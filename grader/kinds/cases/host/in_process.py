"""Answers a public case in the student's own pytest process, so that a debugger can step in."""

from __future__ import annotations

import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from grader.authoring import Case, WrongAnswer
from grader.kinds.cases import guest
from grader.kinds.cases.host.questions import question_for
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.source import without_trial_runs
from grader.model.staff import staff_module
from grader.model.suite import Files, Part, Suite
from grader.runner import wire
from grader.runner.messages import DRIVER
from grader.runner.modules import Modules, module_name
from grader.runner.worker import RECURSION_LIMIT

__tracebackhide__ = True  # pytest then shows the student's frames, and not ours


def answer_in_process(suite: Suite, part: Part, case: Case, files: Files, folder: Path) -> Outcome:
    """An exception in the student's code is left to pytest."""
    sys.setrecursionlimit(RECURSION_LIMIT + 100)
    try:
        with closing(_imported(suite, files, folder)) as modules:
            return Outcome(Ending.RETURNED, _output(suite, modules, part, case))
    except WrongAnswer as error:
        return Outcome(Ending.REJECTED, message=str(error))
    except wire.WireError as error:
        return Outcome(Ending.REJECTED, message=f"It returned {error}, which cannot be an answer.")


def _imported(suite: Suite, files: Files, folder: Path) -> Modules:
    """Fresh modules. As in grading, trial runs at the top level are skipped if they fail."""
    try:
        return _load(suite, files, folder)
    except KeyboardInterrupt:
        raise
    except BaseException:
        if (text := without_trial_runs(files[suite.file])) == files[suite.file]:
            raise
    return _load(suite, {**files, suite.file: text}, folder)


def _load(suite: Suite, files: Files, folder: Path) -> Modules:
    sources = {**files, **suite.provided, DRIVER: suite.driver}
    modules = Modules(sources, suite.limits.steps, str(folder))
    try:
        vars(modules.load(module_name(DRIVER)))["__tracebackhide__"] = True
        modules.load(module_name(suite.file))
    except BaseException:
        modules.close()
        raise
    return modules


def _output(suite: Suite, modules: Modules, part: Part, case: Case) -> Any:
    driver, student = (modules.load(module_name(file)) for file in (DRIVER, suite.file))
    answer = guest.answer(driver, student, guest.Question(*_sent(question_for(part, case))))
    if not (world_name := part.details.get("conversation")):
        return _sent(answer)
    world = getattr(staff_module(suite, "judge.py"), world_name)
    return world(case, lambda message: _sent(answer(_sent(message))))


def _sent(value: object) -> Any:
    """A value as it would be after crossing into or out of a sandbox."""
    return wire.decode(wire.encode(value))
