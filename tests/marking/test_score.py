from dataclasses import replace

import pytest

from grader.marking.score import mark_part
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Group
from tests.samples import doubling, suite_of

JUDGE = """
from grader import WrongAnswer, WrongMethod
def f(case, output):
    if output == "slow": raise WrongMethod("slow")
    if output + 0 != case.expected: raise WrongAnswer("wrong")
"""
PART = replace(doubling(), method_points=3, groups=(Group(("n1", "n2")), Group(("n3",))))


def result(*values, judge=JUDGE, void=()):
    outcomes = {f"n{n}": Outcome(Ending.RETURNED, value) for n, value in enumerate(values, 1)}
    return mark_part(suite_of(PART, judge=judge), PART, outcomes, void)


@pytest.mark.parametrize(
    ("values", "score"),
    [((2, 4, 6), 10), ((2, 0, 6), 5), ((0, 0, 6), 5), ((2, 4, "slow"), 8.5), ((2, 4), 5)],
)
def test_a_group_earns_together_and_wrong_method_loses_only_method_marks(values, score):
    assert result(*values).score == score


def test_a_void_case_counts_for_nobody():
    assert result(2, 4, 0, void={"f/n3"}).score == 10


def test_an_output_that_breaks_the_judge_fails_and_is_flagged():
    case = result(2, 4, []).cases[2]
    assert (case.verdict.value, bool(case.doubt)) == ("wrong_answer", True)


def test_a_judge_that_fails_on_the_reference_too_is_the_graders_fault():
    case = result(2, 4, 6, judge="def f(case, output): 1 / 0").cases[0]
    assert case.verdict.value == "grader_error"


@pytest.mark.parametrize(
    ("second", "flagged"),
    [
        (Outcome(Ending.RETURNED, 4, cpu=0.2), True),
        (Outcome(Ending.RETURNED, 4, cpu=0.001), False),
        (Outcome(Ending.RETURNED, 5, cpu=0.2), False),
    ],
)
def test_a_time_out_after_slow_right_answers_is_flagged_and_a_loop_is_not(second, flagged):
    outcomes = {"n1": Outcome(Ending.RETURNED, 2), "n2": second, "n3": Outcome(Ending.CPU_LIMIT)}
    assert bool(mark_part(suite_of(PART), PART, outcomes).cases[2].doubt) is flagged


def test_one_time_out_among_many_right_answers_is_flagged():
    part = doubling(public=range(1, 9))
    outcomes = {f"n{n}": Outcome(Ending.RETURNED, 2 * n) for n in range(1, 8)} | {
        "n8": Outcome(Ending.CPU_LIMIT)
    }
    assert "only slow" in mark_part(suite_of(part), part, outcomes).cases[-1].doubt


def test_a_void_does_not_lower_a_student_who_passed_that_case():
    assert result(0, 0, 6).score == result(0, 0, 6, void={"f/n3"}).score == 5


def test_a_difference_past_the_cut_is_shown():
    part = replace(PART, public=(PART.public[0]._replace(expected=[0] * 40 + [8]),))
    marked = mark_part(suite_of(part), part, {"n1": Outcome(Ending.RETURNED, [0] * 40 + [7])})
    assert marked.cases[0].message == "At [40], it has 7 where the answer has 8."


@pytest.mark.parametrize(("first", "flagged"), [(2, True), (3, False)])
def test_skipped_cases_go_to_a_person_if_the_work_has_earned_something(first, flagged):
    part = doubling(public=range(1, 9))
    outcomes = {f"n{n}": Outcome(Ending.NOT_RUN) for n in range(5, 9)}
    outcomes |= {"n1": Outcome(Ending.RETURNED, first), "n2": Outcome(Ending.RETURNED, 0)}
    outcomes |= dict.fromkeys(("n3", "n4"), Outcome(Ending.CPU_LIMIT))
    assert ("skipped" in mark_part(suite_of(part), part, outcomes).cases[-1].doubt) is flagged
