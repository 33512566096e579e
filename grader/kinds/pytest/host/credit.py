"""Judges a test that has awarded a score of its own. It runs beside the judge."""

from __future__ import annotations

from dataclasses import replace

from grader.authoring import Case
from grader.kinds.pytest.host.messages import Score
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.reason import ReasonCode
from grader.model.suite import Limits
from grader.model.verdict import CaseResult, Verdict
from grader.parts.verdicts import explain


def score_in(value: object) -> Score | None:
    """The score, if that is what an outcome's value holds."""
    return Score(*value) if isinstance(value, (list, tuple)) else None


def judge_score(
    case: Case, shown: bool, outcome: Outcome, score: Score, limits: Limits
) -> CaseResult:
    """The score stands even if the test went on to fail, as it does on Gradescope.

    Extra credit stops at what the reference earns. Past that, or below 0, a person decides.
    """
    by_reference = score_in(case.expected) or Score(0.0, 0.0)
    most = max(score.out_of, by_reference.earned) if score.out_of else 0.0
    earned, doubt = min(max(score.earned, 0.0), most), ""
    if round(earned - score.earned, 6):
        doubt = f"{case.name} gave {score.earned:g} of {score.out_of:g}, counted as {earned:g}."
    credit = earned / score.out_of if score.out_of else 0.0
    message = f"It earned {credit:.0%} of this test's points."
    if outcome.ending is not Ending.RETURNED:
        result = explain(case.name, shown, outcome, limits)
        if credit:
            result = replace(result, message=f"{result.message}\n{message}")
    elif round(score.earned - score.out_of, 6) >= 0:
        result = CaseResult(case.name, shown, Verdict.PASSED)
    else:
        verdict = Verdict.WRONG_ANSWER
        result = CaseResult(case.name, shown, verdict, message, (), outcome.printed, message)
    return replace(result, credit=credit).with_doubt(ReasonCode.SCORE_OUT_OF_RANGE, doubt)
