"""Counts of hidden cases come with their total."""

from grader.feedback.sentences import hidden_failures
from grader.model.verdict import Verdict


def test_one_verdict():
    assert hidden_failures([(Verdict.WRONG_ANSWER, 4)], 5) == (
        "4 of 5 hidden cases gave a wrong answer."
    )


def test_a_driver_may_have_stopped_a_run_before_it_answered():
    assert hidden_failures([(Verdict.WRONG_ANSWER, 4)], 5, has_driver=True) == (
        "4 of 5 hidden cases gave a wrong answer or none."
    )


def test_several_verdicts_share_the_total():
    counts = [(Verdict.WRONG_ANSWER, 3), (Verdict.TIMEOUT, 1)]
    assert hidden_failures(counts, 9) == (
        "3 of 9 hidden cases gave a wrong answer, and 1 ran out of time."
    )
