"""When a part's remaining cases are skipped."""

from types import SimpleNamespace

import pytest

from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Limits
from grader.session.budget import Budget
from tests.samples import suite_of

FINISHED, TIMED_OUT = Outcome(Ending.RETURNED, cpu=1), Outcome(Ending.CPU_LIMIT, cpu=1)


def after(outcomes, import_seconds=0.0):
    suite = suite_of(limits=Limits(part_seconds=10))
    budget = Budget(SimpleNamespace(suite=suite, start_seconds=import_seconds))
    for outcome in outcomes:
        budget.charge(outcome)
    return budget


@pytest.mark.parametrize(
    ("outcomes", "stops_tied_cases", "stops_independent_cases"),
    [
        ([TIMED_OUT], False, False),
        ([TIMED_OUT] * 2, True, False),
        ([TIMED_OUT] * 5, True, True),
        ([FINISHED] + [TIMED_OUT] * 5, True, False),
        ([FINISHED] * 10, False, False),
        ([FINISHED] * 11, True, True),
    ],
)
def test_time_outs_and_cpu_time_stop_a_part(outcomes, stops_tied_cases, stops_independent_cases):
    budget = after(outcomes)
    assert (budget.refusal() is not None) == stops_tied_cases
    assert (budget.refusal(independent=True) is not None) == stops_independent_cases


def test_a_slow_import_is_not_charged_to_each_case():
    assert after([FINISHED] * 11, import_seconds=0.9).refusal() is None
