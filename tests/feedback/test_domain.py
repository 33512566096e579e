"""Varied inputs keep what the recorded ones have in common, and give none of them away."""

import pytest

from grader.feedback.variations.cases import varied
from grader.feedback.variations.secrets import Secrets
from grader.feedback.variations.values import leaves


def vary(*inputs, known=()):
    found = varied(inputs, Secrets([a for each in inputs for a in each], known), 24, lambda x: x)
    assert len(found) >= 8
    assert not any(each in inputs for each in found)
    return found


def test_a_sorted_distinct_list_stays_so_and_keeps_the_item_that_is_sought():
    for items, sought in vary(([2, 5, 8, 12, 23], 8), ([1, 40], 40), ([3, 7, 9, 30], 3)):
        assert items == sorted(set(items))
        assert sought in items


def test_an_empty_list_is_used_only_if_a_case_has_one():
    assert all(items for items, _ in vary(([4, 1, 4], 1), ([9], 2), ([2, 7], 5)))
    assert not all(items for items, _ in vary(([4, 1, 4], 1), ([], 2), ([], 9), ([2, 7], 5)))


def test_a_count_never_exceeds_the_length_and_no_number_turns_negative():
    for items, count in vary(([9, 9, 4, 7, 1], 2), ([4, 5, 2], 3), ([8, 3, 3, 6], 0)):
        assert 0 <= count <= len(items)
        assert min(items) > 0


def test_a_graph_names_only_its_own_vertices():
    graphs = [({"a": ["b"], "b": ["c", "a"], "c": []}, "a"), ({"a": ["d"], "d": [], "b": []}, "b")]
    for graph, start in vary(*graphs):
        assert {start, *(end for ends in graph.values() for end in ends)} <= graph.keys()


def test_a_grid_stays_rectangular_and_its_cells_keep_to_the_tasks_words():
    grids = [([["x", "o"], ["o", "o"], ["x", "x"]],), ([["o", "x", "x"]],), ([["x"], ["o"]],)]
    for (grid,) in vary(*grids, known=["x", "o"]):
        assert len(set(map(len, grid))) == 1
        assert set(leaves(grid)) <= {"x", "o"}


@pytest.mark.parametrize("secret", [918273645, 55123, 7919])
def test_no_number_is_a_distinctive_hidden_one_or_next_to_it(secret):
    for (number,) in vary((secret,), (secret * 3,)):
        assert abs(number - secret) > 1


def test_no_text_keeps_a_piece_of_a_hidden_word():
    for (text,) in vary(("marvellous bananas today",), ("xylophone quartz",)):
        assert not any(piece in text for piece in ("marv", "bana", "xylo", "quar", "phon"))
