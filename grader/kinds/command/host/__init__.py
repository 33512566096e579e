"""Runs a course's own test command on a submission, and judges the report, beside the judge."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grader.authoring import Case
from grader.kinds.command import guest
from grader.kinds.command.guest.messages import Answer
from grader.kinds.command.host.outcomes import (
    NOT_BUILT,
    Doubt,
    doubts,
    exit_outcomes,
    failure_of_the_whole,
    reported_outcomes,
)
from grader.kinds.command.host.plan import KIND, SURVEY, Plan
from grader.kinds.command.host.running import run_plan, syntax_errors
from grader.kinds.command.host.submission import EXITS, choose_files, warning_signs
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.reason import ReasonCode
from grader.model.suite import Files, Part, Suite, digest
from grader.model.text import printable
from grader.model.verdict import CaseResult, Verdict
from grader.parts.host import Host, Preparation
from grader.parts.verdicts import explain
from grader.session.budget import Budget
from grader.session.local import BUNDLE, LocalSandbox
from grader.session.session import Session

DISCLOSURE = (
    "The course's own tests ran in the same sandbox as this code, and their report was believed."
)
_MAY_HAVE_LEFT = "The code can exit by itself, so the tests may not have finished. Return instead."
_DOES_NOT_FIT = (
    "The code compiles by itself, but not with the tests. "
    "Look for a package line, a second main, or a name that differs."
)
_UNREPORTED = Outcome(Ending.NOT_RUN, message="The tests were stopped before they gave a report.")


class CommandHost(Host):
    guest = guest.__name__

    def __init__(self) -> None:
        self._public_runs: dict[str, dict[str, Outcome]] = {}

    def prepare(self, session: Session, files: Files) -> Preparation:
        """Nothing is run yet, since a build needs the staff's files, which may be hidden."""
        chosen = choose_files(session.suite, files)
        note, doubt = DISCLOSURE, ""
        if chosen.left_out:
            note += f" These files were not used: {printable(', '.join(chosen.left_out), 300)}."
        if chosen.wanted:
            name = printable(chosen.wanted[0], 200)
            doubt = f"The code may need {name}, which was left out because of its name."
        return Preparation(Outcome(Ending.RETURNED), chosen.used, note, doubt=doubt)

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        plan, cases = Plan.of(part, shown), part.public if shown else part.hidden
        answer = run_plan(session, plan, shown)
        if isinstance(answer, Outcome):
            outcome = answer if answer.ending is Ending.SANDBOX_LOST else _UNREPORTED
            doubt = ReasonCode.ENDING_IN_DOUBT, "The code disturbed the process that ran the tests."
            return {case.name: _with_doubt(outcome, doubt) for case in cases}
        if cases[0].name == SURVEY:
            return {SURVEY: Outcome(Ending.RETURNED, answer)}
        outcomes = _outcomes(plan, answer, cases, session.suite)
        if not shown and not part.public:
            outcomes = _with_syntax_errors(session, plan, answer, outcomes)
        signs = _new_signs(session, plan, outcomes)
        if EXITS in signs:
            outcomes = _without_unproven_passes(plan, outcomes)
        reasons: list[Doubt] = []
        for sign, place in signs.items():
            text = f"{printable(place, 200)}: the code seems to {sign}, which could forge a pass."
            reasons.append((ReasonCode.REACHES_FOR_TESTS, text))
        reasons += doubts(plan, answer, outcomes)
        if not reasons:
            return outcomes
        return {name: _with_doubt(outcome, reasons[0]) for name, outcome in outcomes.items()}

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        if outcome.ending is Ending.RETURNED:
            result = CaseResult(case.name, shown, Verdict.PASSED)
        else:
            result = explain(case.name, shown, outcome, suite.limits)
            sign = re.sub(r"0x[0-9a-f]+|[\d.]+ ?m?s\b", "", " ".join(result.message.split()))
            result = replace(result, sign=sign[:200])
            if shown and result.verdict is Verdict.NOT_RUN:  # so that its output is shown too
                result = replace(result, verdict=Verdict.EXCEPTION)
        value = outcome.value or {}
        if value.get("credit"):
            result = replace(result, credit=value["credit"])
        if "doubt" in value:
            code, text = value["doubt"]
            result = result.with_doubt(ReasonCode(code), text)
        return result

    def run_in_process(
        self, suite: Suite, part: Part, case: Case, files: Files, folder: Path
    ) -> Outcome:
        """Under the student's pytest, the command is run once for all of a part's cases."""
        key = digest(part.id, files)
        if key not in self._public_runs:
            data = BUNDLE / "data"
            sandbox = LocalSandbox(data if data.is_dir() else None, bool(suite.packages))
            used = choose_files(suite, files).used
            with closing(Session(sandbox, suite, used, [self.guest])) as session:
                self._public_runs[key] = self.run(session, part, True, Budget(session))
        return self._public_runs[key][case.name]

    def files_left_out(self, suite: Suite, files: Files) -> list[str]:
        used = choose_files(suite, files).used
        return [path for path in files if path not in used]

    def cache_key(self, suite: Suite, part: Part) -> object:
        cases = super().cache_key(suite, part)
        return [cases, part.hidden_details, suite.materials[KIND].files, suite.template]


def _outcomes(
    plan: Plan, answer: Answer, cases: Sequence[Case], suite: Suite
) -> dict[str, Outcome]:
    if failure := failure_of_the_whole(plan, answer, suite.limits):
        return {case.name: failure for case in cases}
    if plan.results != "exit":
        return reported_outcomes(plan, answer, cases, suite.limits)
    outcomes = exit_outcomes(plan, answer, suite.limits)
    return {case.name: outcomes.get(case.name, _UNREPORTED) for case in cases}


def _with_syntax_errors(
    session: Session, plan: Plan, answer: Answer, outcomes: dict[str, Outcome]
) -> dict[str, Outcome]:
    """A student with no public test still learns why their code did not compile.

    Code that compiles, but not with tests that its author never saw, goes to a person. Outside a
    container nothing is quoted, since the hidden run could have left a file for the compiler.
    """
    if any(map(_has_earned, outcomes.values())) or not plan.syntax_check:
        return outcomes
    said = syntax_errors(session, plan)
    if said and answer.in_container:
        failure = Outcome(Ending.NOT_RUN, message=f"The code does not compile:\n{said}\n")
        return dict.fromkeys(outcomes, failure)
    if not said and any(outcome.message == NOT_BUILT for outcome in outcomes.values()):
        doubt = ReasonCode.ENDING_IN_DOUBT, _DOES_NOT_FIT
        return {name: _with_doubt(outcome, doubt) for name, outcome in outcomes.items()}
    return outcomes


def _new_signs(session: Session, plan: Plan, outcomes: dict[str, Outcome]) -> dict[str, str]:
    """The source's warning signs that the course's own solutions lack, each with its place."""
    signs = dict(warning_signs(session.files, plan, session.suite.provided))
    by_status = [test.name for test in plan.exit_tests if test.output is None]
    if not any(_has_earned(outcomes[name]) for name in by_status if name in outcomes):
        signs.pop(EXITS, None)
    return {sign: place for sign, place in signs.items() if sign not in plan.baseline.suspicious}


def _without_unproven_passes(plan: Plan, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
    """For code that may exit with success: a test fails if only the status shows that it ended."""
    outcomes = dict(outcomes)
    for test, lines in zip(plan.exit_tests, plan.baseline.staff_lines, strict=True):
        is_proven = lines or test.output is not None
        if test.name in outcomes and _has_earned(outcomes[test.name]) and not is_proven:
            outcomes[test.name] = Outcome(Ending.EXITED, message=_MAY_HAVE_LEFT)
    return outcomes


def _has_earned(outcome: Outcome) -> bool:
    return outcome.ending is Ending.RETURNED or bool((outcome.value or {}).get("credit"))


def _with_doubt(outcome: Outcome, doubt: Doubt) -> Outcome:
    code, text = doubt
    return outcome._replace(value={**(outcome.value or {}), "doubt": [code.value, text]})


HOST = CommandHost()
