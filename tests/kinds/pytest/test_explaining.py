"""A failed comparison says where its two values differ."""

import numpy as np
import pandas as pd
import pytest

from grader.kinds.pytest.host.frame_difference import describe_difference

ANSWER = pd.DataFrame({"name": ["a", "b"], "size": [1.0, np.nan]}, index=[10, 20])
CLOSE = {"check_exact": False, "rtol": 0.1, "atol": 0}


def test_differing_cells_make_a_table():
    yours = ANSWER.assign(name=["a|\n", "b"], size=[1.01, 2])
    assert describe_difference(yours, ANSWER, CLOSE).splitlines() == [
        "It differs from the answer in 2 cells:",
        "| row | column | yours  | the answer |",
        "| 10  | 'name' | 'a¦\\n' | 'a'        |",
        "| 20  | 'size' | 2.0    | nan        |",
    ]


@pytest.mark.parametrize(
    ("yours", "words"),
    [
        (ANSWER[["name"]], "lacks the column labelled 'size'"),
        (ANSWER[["size", "name"]], "columns are in another order"),
        (ANSWER[:1], "1 row where the answer has 2"),
        (ANSWER[::-1], "at position 0 it has 20 where the answer has 10"),
        (ANSWER.astype({"size": "float32"}), "'size' has the dtype float32"),
    ],
)
def test_other_differences_make_a_sentence(yours, words):
    assert words in describe_difference(yours, ANSWER, {})


def test_cells_that_start_alike_are_shown_where_they_differ():
    yours, answer = (pd.Series(["x" * 99 + end] * 9) for end in "ab")
    heading, _, first, *rest = describe_difference(yours, answer, {}).splitlines()
    assert heading.endswith("9 cells. The first 5:") and len(rest) == 4
    assert "xa'" in first and "xb'" in first


def test_two_values_never_read_alike(build):
    tests = """
        import unittest
        from work import numbers, pair
        def test_long():
            assert list(range(500)) == numbers()
        class Old(unittest.TestCase):
            def test_alike(self):
                self.assertEqual(pair(), (1, 2))
    """
    right = "numbers = lambda: list(range(500))\npair = lambda: (1, 2)\n"
    built = build({"work.py": right}, {"test_work.py": tests})
    wrong = (
        "numbers = lambda: [n + (n == 250) for n in range(500)]\n"
        "pair = type('Pair', (), {'__repr__': lambda self: '(1, 2)'})\n"
    )
    long, alike = built.runs.run({"work.py": wrong}).parts["all"].values()
    assert "At [250], it has 251 where the answer has 250." in long.message
    assert "They print alike" in alike.message
