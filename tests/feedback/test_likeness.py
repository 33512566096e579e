"""Examples that are most like the tests are tried first."""

import pytest

from grader.feedback.variations.cases import varied
from grader.feedback.variations.likeness import Likeness
from grader.feedback.variations.secrets import Secrets
from grader.feedback.variations.values import size


@pytest.mark.parametrize(
    ("tested", "new", "risks"),
    [
        ([10, 50, 20], [10, 40, 20], 0),
        ([10, 50, 20], [1, 3, 2], 1),
        ([10, 50, 20], [10, 20], 1),
        ([10, 50, 20], [10, 5, 20], 1),
        ([10, 50, 20], [3, 2, 1], 2),
        ("abba", "otto", 1),
        ("abba", "toto", 2),
    ],
)
def test_a_new_pattern_and_a_long_step_are_a_risk_each(tested, new, risks):
    assert Likeness([(tested,)]).risks((new,)) == risks


def test_of_two_inputs_of_one_size_the_safer_comes_first():
    inputs = [([1, 3, 2], 3), ([5, 2, 2], 1), ([4, 9, 7], 6)]
    found = varied(inputs, Secrets([], []), 24, lambda arguments: arguments)[:18]
    risks = [Likeness(inputs).risks(each) for each in found if int(size(each)) == 16]
    assert len(set(risks)) > 1
    assert risks == sorted(risks)
