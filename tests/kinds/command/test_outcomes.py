"""What a run that ends badly comes to."""

import pytest

from grader.authoring import Case
from grader.kinds.command.guest.messages import Answer, ReportedTest, State, StepResult
from grader.kinds.command.host.outcomes import doubts, failure_of_the_whole, reported_outcomes
from grader.kinds.command.host.plan import Baseline, Plan
from grader.model.suite import Limits

PLAN = Plan((), "", "make test", "tap", baseline=Baseline(["mean"]))


@pytest.mark.parametrize(
    ("status", "errors", "has_crashed"),
    [
        (2, "make: *** [Makefile:2: test] Floating point exception", True),
        (139, "", True),
        (-6, "", True),
        (2, "a.c:1: error: expected ';'", False),
    ],
)
def test_a_crash_that_loses_the_report_goes_to_review(status, errors, has_crashed):
    answer = Answer([StepResult(status, "", errors, 0.0, "")], [], None, "missing", [], False, True)
    outcome = failure_of_the_whole(PLAN, answer, Limits())
    assert ("crashed" in outcome.message) is has_crashed
    assert bool(list(doubts(PLAN, answer, {"mean": outcome}))) is has_crashed


def test_a_file_of_tests_that_does_not_load_shows_its_error():
    step = StepResult(1, "# SyntaxError: Unexpected token\nnot ok 1 - a.test.js", "", 0.0, "")
    answer = Answer([step], [ReportedTest("a.test.js", State.FAILED)], None, "", [], False, True)
    outcomes = reported_outcomes(PLAN, answer, [Case("mean", None)], Limits())
    assert "SyntaxError" in outcomes["mean"].printed
