"""Runs snippets in batches, and judges them, on the host and on Gradescope.

A case's `input` is its code, its `table` a `Rule`, and its `expected` the reference's observation.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from grader.authoring import Case
from grader.feedback.snippets.guest import snippet_runner
from grader.feedback.snippets.host.comparison import Rule
from grader.feedback.snippets.host.observations import (
    Observation,
    read_observation,
    verdict_on,
    word_expected,
    word_got,
)
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.pool import Trace, Wording
from grader.model.suite import Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.parts.python_import import ImportingHost
from grader.parts.verdicts import explain
from grader.runner import wire
from grader.session.budget import Budget
from grader.session.session import Session
from grader.session.traces import read_trace

KIND = "snippets"
SUSPECT_LINES = 20_000  # ten times what the reference usually may run on an example
ENDLESS_LINES = 500_000  # when a suspect is run again, alone
SURVEY_SECONDS = 20.0  # CPU time for a part with a `survey`


class SnippetsHost(ImportingHost):
    """A part whose `details` have `survey` is no pool: it gives each input to the guest named."""

    guest = snippet_runner.__name__
    examples_at_once = 40

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        if surveyor := part.details.get("survey"):
            limits = session.limits(SURVEY_SECONDS)._replace(reply_bytes=wire.MAX_BYTES)
            return {c.name: session.begin(surveyor, c.input, limits=limits) for c in part.public}
        together = self._observe(session, part.public, SUSPECT_LINES, "")
        budget.charge(together)
        if together.ending is Ending.RETURNED:
            pairs = zip(part.public, together.value, strict=False)
            return {case.name: Outcome(Ending.RETURNED, seen) for case, seen in pairs}
        outcomes = {}  # one of them has ended the worker, so each is run alone
        for case in part.public:
            outcomes[case.name] = outcome = self._observe_one(session, case, SUSPECT_LINES, "")
            budget.charge(outcome)
            if outcome.ending is not Ending.RETURNED or budget.refusal():
                break
        return outcomes

    def replay(
        self, session: Session, part: Part, case: Case, outcome: Outcome
    ) -> tuple[Outcome, Trace]:
        if outcome.ending is Ending.RETURNED:
            outcome = self._observe_one(session, case, ENDLESS_LINES, "trace")
        return outcome, _trace_in(outcome)

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        if outcome.ending is not Ending.RETURNED:
            return explain(case.name, shown, outcome, suite.limits)
        rule, got = Rule(*case.table), read_observation(outcome.value)
        expected = read_observation(case.expected)
        verdict = verdict_on(expected, got, rule)
        printed = "" if rule.is_of_output else got.printed
        message = _remark(expected, got, rule) if verdict is not Verdict.PASSED else ""
        result = CaseResult(case.name, shown, verdict, message, got.frames, printed)
        is_alike = rule.is_of_output and expected.printed.split() == got.printed.split()
        return replace(result, format_only=is_alike and verdict is Verdict.WRONG_ANSWER)

    def word_example(
        self, suite: Suite, part: Part, case: Case, outcome: Outcome, result: CaseResult
    ) -> Wording:
        rule = Rule(*case.table)
        expected = word_expected(read_observation(case.expected), rule)
        got = f"no answer: {result.verdict.label}"
        if outcome.ending is Ending.RETURNED:
            got = word_got(read_observation(outcome.value), rule)
        return Wording(case.input, expected, got, tabulated=True)

    def _observe(self, session: Session, cases: Sequence[Case], lines: int, extra: str) -> Outcome:
        allowance = session.start_seconds * len(cases)  # each imports the submission
        request = [[case.input for case in cases], lines, extra]
        limits = session.limits(allowance)._replace(reply_bytes=wire.MAX_BYTES)
        outcome = session.begin(self.guest, request, limits=limits)
        if outcome.ending is Ending.RETURNED and not (
            type(outcome.value) is list and outcome.value
        ):
            return Outcome(Ending.GARBLED)
        return outcome

    def _observe_one(self, session: Session, case: Case, lines: int, extra: str) -> Outcome:
        outcome = self._observe(session, [case], lines, extra)
        if outcome.ending is Ending.RETURNED:
            return outcome._replace(value=outcome.value[0])
        return outcome


def _trace_in(outcome: Outcome) -> Trace:
    return read_trace(outcome.value.get("trace")) if isinstance(outcome.value, dict) else ()


def _remark(expected: Observation, got: Observation, rule: Rule) -> str:
    """What the two results, side by side, may not make plain."""
    if got.endless:
        return (
            f"It had not finished after {ENDLESS_LINES:,} lines. Look for a loop that never ends."
        )
    if got.raised or expected.raised:
        return ""
    if rule.is_of_output:
        if expected.printed.split() == got.printed.split():
            return "Only the spaces or line breaks differ."
        if not got.printed and got.value is not None:
            return "It returns a value, but it should print."
    elif got.value is None and got.printed and not expected.printed:
        return "It prints, but printing a value does not return it."
    elif expected.text == got.text:
        return "The two differ in their types, or past the part that is shown."
    return ""


HOST = SnippetsHost()
