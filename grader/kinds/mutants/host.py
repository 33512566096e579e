"""Runs a student's tests on each of the course's solutions, in a new sandbox each time.

It runs beside the judge. Every message is written here: of what a sandbox sends, only a line
number in the student's file and the name of a built-in exception are passed on.
"""

from __future__ import annotations

import ast
import builtins
import re
from dataclasses import replace

from grader.authoring import Case
from grader.kinds.mutants.guest.messages import Report, Request
from grader.model.ending import Ending
from grader.model.outcome import Frame, Outcome
from grader.model.reason import ReasonCode
from grader.model.source import parse
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.parts.host import Host, Preparation
from grader.parts.verdicts import explain
from grader.session.budget import COSTLY, Budget
from grader.session.session import Session

HAS_TESTS = "the file has tests"
PASSES_WHEN_CORRECT = "the tests pass on correct solutions"
PYTEST_SECONDS = 3.0  # CPU time for pytest's own start
PYTEST_MB = 96

_PASSED = Outcome(Ending.RETURNED, True)
_LOOKS_AT_CODE = (
    "The tests look at the solution's code, so they earn nothing. Test only what it does."
)
_MISSED = "All your tests pass on a solution with this mistake. Add a test that it would fail."
_NOT_TRIED = "Tests can catch mistakes only once they pass on every correct solution."
_NOT_FOUND = "A test imports a module that the sandbox does not have."
_NOT_ON_DISK = (
    "A test fails, and may need the solution as a file. In grading it is not on disk: import it, "
    "or run it with runpy.run_module."
)
_STOPPED = (
    "The tests stopped pytest before it had finished. Do not exit from a test, and put any call "
    'such as unittest.main() under `if __name__ == "__main__":`.'
)
_USES_FILES = re.compile(r"\b(subprocess|run_path|pexpect|os\.system|os\.popen|\w+\.__file__)\b")
_CODE_ATTRIBUTES = {"__code__", "__closure__", "__loader__", "f_locals", "f_back", "getsource"}


class MutantsHost(Host):
    guest = "grader.kinds.mutants.guest"
    can_be_opened = False  # they hold the reference

    def prepare(self, session: Session, files: Files) -> Preparation:
        return Preparation(Outcome(Ending.RETURNED), files)

    def files_used(self, part: Part, files: Files) -> Files:
        tests = part.details["tests"]
        return {tests: files[tests]} if tests in files else {}

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        tests = part.details["tests"]
        files = self.files_used(part, session.files)
        readable = _read_tests(tests, files)
        if shown:
            return {HAS_TESTS: readable}
        not_tried = Outcome(Ending.NOT_RUN, message=_NOT_TRIED)
        outcomes = {case.name: not_tried for case in part.hidden}
        if readable.ending is Ending.RETURNED:
            session.use_files(files)
            outcomes |= self._try_solutions(session, part, tests)
        return outcomes

    def _try_solutions(self, session: Session, part: Part, tests: str) -> dict[str, Outcome]:
        """Run the tests on the correct solutions and on each mistake. The outcomes are by case.

        One correct solution comes last, so that tests which fail after a while gain nothing.
        """
        mistakes = [case for case in part.hidden if case.name != PASSES_WHEN_CORRECT]
        *correct, last = part.hidden[0].input
        if _names_code(session.files[tests]):
            return {PASSES_WHEN_CORRECT: Outcome(Ending.REJECTED, message=_LOOKS_AT_CODE)}
        for solution in correct:
            outcome = _on_correct(self._run_on(session, tests, solution), tests, session.files)
            if outcome.ending is not Ending.RETURNED:
                return {PASSES_WHEN_CORRECT: outcome}
        outcomes = {}
        for case in mistakes:
            # With twice the time, tests that are merely slow do not seem to catch an endless loop.
            outcomes[case.name] = _on_mistake(self._run_on(session, tests, case.input, 2))
            if outcomes[case.name].message == _LOOKS_AT_CODE:
                return {PASSES_WHEN_CORRECT: outcomes[case.name]}
        outcome = _on_correct(self._run_on(session, tests, last), tests, session.files)
        if outcome.ending is not Ending.RETURNED:
            return {PASSES_WHEN_CORRECT: outcome}
        return {PASSES_WHEN_CORRECT: outcome, **outcomes}

    def _run_on(self, session: Session, tests: str, solution: Files, times: int = 1) -> Outcome:
        """Run the tests on one solution, in a new sandbox, with `times` the usual time limits."""
        usual = session.limits(PYTEST_SECONDS)
        limits = usual._replace(
            cpu_seconds=times * usual.cpu_seconds,
            wait_seconds=times * usual.wait_seconds,
            memory_mb=usual.memory_mb + PYTEST_MB,
        )
        request = Request(tests, dict(solution), bool(session.suite.packages))
        session.close()
        try:
            return session.begin(self.guest, request, limits=limits)
        finally:
            session.close()

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        """The cases are hidden, since they hold solutions, but students may see how each went."""
        shown = shown or suite.hidden_results == "verdicts"
        if outcome.ending is Ending.RETURNED:
            return CaseResult(case.name, shown, Verdict.PASSED)
        result = explain(case.name, shown, outcome, suite.limits)
        if outcome.message == _LOOKS_AT_CODE:
            doubt = f"The tests of {part.id} seem to look at the solution's code."
            return result.with_doubt(ReasonCode.CASE_IN_DOUBT, doubt)
        if outcome.message in (_NOT_FOUND, _NOT_ON_DISK):
            return result.with_doubt(ReasonCode.ENVIRONMENT_DIFFERS, outcome.message)
        if outcome.ending is Ending.CPU_LIMIT:
            return replace(result, message="The tests ran out of time on a correct solution.")
        return result


def _read_tests(tests: str, files: Files) -> Outcome:
    """Whether the file is there, is Python, and defines a test. Nothing is run."""
    if tests not in files:
        return Outcome(Ending.NOT_WRITTEN, message=f"{tests} was not handed in.")
    tree = parse(files[tests])
    if tree is None:
        return _PASSED  # the sandbox's Python may be newer, and it gives the line of an error
    for node in ast.walk(tree):
        is_function = isinstance(node, ast.FunctionDef) and node.name.startswith("test")
        is_assigned = isinstance(node, ast.Name) and node.id.startswith("test")
        if is_function or is_assigned:
            return _PASSED
    message = f"{tests} has no test. A test is a function whose name starts with test_."
    return Outcome(Ending.NOT_WRITTEN, message=message)


def _names_code(source: str) -> bool:
    """Whether the source has a way to the solution's code that no audit event would show."""
    for node in ast.walk(parse(source) or ast.Pass()):
        match node:
            case ast.Attribute(attr=name) | ast.Constant(value=str(name)) if (
                name in _CODE_ATTRIBUTES or name.startswith("grader.")
            ):
                return True
            case ast.alias(name=name) | ast.ImportFrom(module=str(name)) if (
                name.partition(".")[0] == "grader"
            ):
                return True
    return False


def _on_correct(outcome: Outcome, tests: str, files: Files) -> Outcome:
    """The case's outcome, given how the tests went on a correct solution. They must pass."""
    report = Report.checked(outcome.value)
    if outcome.ending is not Ending.RETURNED or report is None:
        return _without_details(outcome)
    if report.has_looked_at_code:
        return Outcome(Ending.REJECTED, message=_LOOKS_AT_CODE)
    if not report.has_failed:
        none_ran = Outcome(Ending.REJECTED, message="No test ran to its end and passed.")
        return _PASSED if report.passed > 0 else none_ran
    frames: tuple[Frame, ...] = ()
    if 1 <= report.line <= files[tests].count("\n") + 1:
        frames = (Frame(tests, report.line, "<module>"),)
    if report.error == "ModuleNotFoundError":
        return Outcome(Ending.REJECTED, message=_NOT_FOUND, frames=frames)
    if report.error == "FileNotFoundError" or _USES_FILES.search(files[tests]):
        return Outcome(Ending.REJECTED, message=_NOT_ON_DISK, frames=frames)
    if report.error in ("", "SystemExit"):
        return Outcome(Ending.REJECTED, message=_STOPPED, frames=frames)
    message = "A test fails on a correct solution. Check that it asks only what the task does."
    if report.error != "AssertionError" and isinstance(vars(builtins).get(report.error), type):
        message = f"On a correct solution, the tests stop with {report.error}."
    return Outcome(Ending.REJECTED, message=message, frames=frames)


def _on_mistake(outcome: Outcome) -> Outcome:
    """The case's outcome, given how the tests went on a mistake. They must fail, hang or crash."""
    if outcome.ending is Ending.SANDBOX_LOST:
        return Outcome(outcome.ending)
    report = Report.checked(outcome.value)
    if report and report.has_looked_at_code:
        return Outcome(Ending.REJECTED, message=_LOOKS_AT_CODE)
    if report and not report.has_failed:
        return Outcome(Ending.REJECTED, message=_MISSED)
    return _PASSED


def _without_details(outcome: Outcome) -> Outcome:
    """How a run that gave no report ended. Its text may hold the solution, so it is dropped."""
    if outcome.ending in (*COSTLY, Ending.WANTS_INPUT):
        return Outcome(outcome.ending)
    return Outcome(Ending.REJECTED, message=_STOPPED)


HOST = MutantsHost()
