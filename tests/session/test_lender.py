"""The lender's memory of calls, with a real reference in a local sandbox."""

from contextlib import closing

import pytest

from grader.model.ending import Ending
from grader.runner.mirror import Mirror
from grader.runner.sealed_answers import label_of
from grader.session import lender as lending
from grader.session.local import LocalSandbox
from tests.samples import suite_of

SUITE = suite_of(reference={"work.py": "def square(n):\n    return n * n\n"})


@pytest.fixture
def lender(monkeypatch):
    monkeypatch.setattr(lending, "ANSWERS", lending.Answers())
    with closing(lending.Lender(LocalSandbox(), SUITE)) as lender:
        yield lender


def squares(lender, case, numbers):
    """Ask as a worker that unseals nothing. The result has what was sent ahead at the start."""
    lender.start_case(case)
    mirror, results, sent = Mirror(lambda _: None), [], lender.send_ahead()[1]
    for number in numbers:
        history, _ = lender.send_ahead()
        outcome = lender.call("square", mirror.send([[], (number,), {}]), history)
        results.append(mirror.receive(outcome.value)[2])
    return results, len(sent)


def test_answers_are_sent_ahead_only_within_one_case(lender):
    assert squares(lender, "first", [2, 3]) == ([4, 9], 0)
    assert squares(lender, "first", [2, 5, 6]) == ([4, 25, 36], 2)
    assert squares(lender, "first", [2]) == ([4], 3)
    assert squares(lender, "second", [2, 3]) == ([4, 9], 0)


def test_a_worker_cannot_skip_ahead_with_what_it_was_sent(lender):
    squares(lender, "first", [2, 3])
    lender.start_case("first")
    history, sealed = lender.send_ahead()
    for forged in (*sealed, label_of(history)):
        assert lender.call("square", [[], []], forged).ending is Ending.GARBLED
