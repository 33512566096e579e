"""Audits take inputs to edges, one argument at a time."""

from grader.feedback.variations.edges import edges_of
from grader.feedback.variations.values import Name


def changed(*arguments):
    return [new for _, new in edges_of(arguments)]


def test_a_list_and_a_number_each_reach_their_edges():
    lists = [[], [3], [0, 5], [-3, -5], [3, 3], [5, 3]]
    expected = [(each, 2) for each in lists] + [([3, 5], 0), ([3, 5], -2)]
    assert sorted(changed([3, 5], 2)) == sorted(expected)


def test_a_record_keeps_its_length_and_what_has_no_edge_is_left_alone():
    assert changed((1, "a")) == [((0, "a"),), ((-1, "a"),)]
    assert changed(True, None, Name("v1"), [], "", 0, 0.0) == []
