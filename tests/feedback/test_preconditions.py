"""Each kind of precondition that a few cases keep is kept by every input that is made from them."""

import re
from collections import Counter
from datetime import datetime
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from random import Random

import pytest

from grader.feedback.variations.cases import varied
from grader.feedback.variations.secrets import Secrets
from grader.feedback.variations.values import Name, leaves

X, O = Name("X"), Name("O")  # noqa: E741


def is_connected(vertices, edges):
    reached = {min(vertices)}
    for _ in vertices:
        reached.update(*(edge for edge in edges if reached & {*edge}))
    return reached == set(vertices)


def is_simple_and_connected(graph):
    edges = [(start, end) for start in graph for end in graph[start]]
    is_simple = all(start != end and (end, start) in edges for start, end in edges)
    return is_simple and is_connected(graph, edges)


def is_nested(text):
    for _ in text:
        text = text.replace("()", "").replace("[]", "")
    return not text


def is_postfix(tokens):
    depths = list(accumulate(1 if token.isdigit() else -1 for token in tokens))
    return min(depths) == depths[-1] == 1


def keys_of(tree):
    return [*keys_of(tree[1]), tree[0], *keys_of(tree[2])] if tree else []


def alone(*values):
    return [(value,) for value in values]


LEAF = (2, None, None)
TASKS = {
    "sizes that agree": (
        [([[1, 2], [3, 4]], [[5], [7]]), ([[1, 2, 3]], [[4], [5], [6]]), ([[2]], [[3]])],
        lambda left, right: all(len(row) == len(right) for row in left),
    ),
    "one size more than another": (
        [("abcd", "abcde"), ("", "y"), ("aab", "baaa"), ("cat", "tack")],
        lambda short, long: len(long) == len(short) + 1 and not Counter(short) - Counter(long),
    ),
    "a length in threes": (
        alone("AUG", "AUGGCC", "", "UUUAAAGGG"),
        lambda text: len(text) % 3 == 0 and set(text) <= set("ACGU"),
    ),
    "a fixed total": (
        [(60, 60, 60), (90, 45, 45), (30, 120, 30), (50, 60, 70)],
        lambda *angles: sum(angles) == 180,
    ),
    "one total within another": (
        [([1, 2, 6], [3, 4, 1]), ([5], [4]), ([2, 1, 4], [1, 3, 1]), ([3, 1], [1, 3])],
        lambda fuel, costs: sum(fuel) >= sum(costs),
    ),
    "digits below a base": (
        [("101", 2), ("777", 8), ("120", 3), ("42", 10), ("0", 5)],
        lambda text, base: int(max(text)) < base <= 10,
    ),
    "binary numbers": (
        alone(1, 101, 1110, 10),
        lambda number: set(str(number)) <= {"0", "1"},
    ),
    "a weekday": ([(0, 1), (6, 1), (3, 14), (2, 0)], lambda day, _: day in range(7)),
    "no leading zero": (
        alone([1, 2, 0], [9], [4, 0, 2, 9], [9, 9]),
        lambda digits: digits == [0] or (digits[0] and max(digits) <= 9),
    ),
    "one start and one end": (
        alone(["SE"], ["S.", ".E"], ["S#E"], ["S..", "##.", "E.."]),
        lambda rows: "".join(rows).count("S") == "".join(rows).count("E") == 1,
    ),
    "two words": (
        alone("Ada Byron", "alan turing", "Grace Hopper", "tim Lee"),
        lambda name: len(name.split()) == 2,
    ),
    "brackets": (alone("", "()", "([])", "()[]", "[()(())]"), is_nested),
    "postfix": (alone(["2", "3", "+"], ["7"], ["4", "1", "5", "-", "*"]), is_postfix),
    "a tree": (
        [(2, [(0, 1)]), (4, [(0, 1), (2, 0), (0, 3)]), (5, [(1, 4), (0, 1), (1, 2), (2, 3)])],
        lambda count, edges: len(edges) == count - 1 and is_connected(range(count), edges),
    ),
    "an undirected graph": (
        alone({0: [1], 1: [0]}, {0: [1, 2], 1: [0, 2], 2: [0, 1, 3], 3: [2]}, {0: []}),
        is_simple_and_connected,
    ),
    "no cycle": (
        alone({"a": ["b"], "b": []}, {"a": ["b", "c"], "b": ["d"], "c": ["d"], "d": []}),
        lambda graph: list(TopologicalSorter(graph).static_order()),
    ),
    "a search tree": (
        alone((5, LEAF, None), (5, LEAF, (8, None, None)), (3, LEAF, (9, (6, None, None), None))),
        lambda tree: keys_of(tree) == sorted(set(keys_of(tree))),
    ),
    "a heap": (
        alone([1, 3, 2], [2, 5, 3, 9, 6], [1, 8, 2, 9, 10, 4]),
        lambda heap: all(heap[(n - 1) // 2] <= heap[n] for n in range(1, len(heap))),
    ),
    "intervals that do not overlap": (
        alone([(1, 3), (5, 8)], [(0, 2), (2, 4), (7, 9)], [(3, 6)]),
        lambda spans: all(a <= b for a, b in pairwise(leaves(spans))),
    ),
    "a board of constants": (
        alone([[X, O, None], [None, X, None], [None] * 3], [[X, X, X], [O, O, None], [None] * 3]),
        lambda board: leaves(board).count(X) - leaves(board).count(O) in (0, 1),
    ),
    "counters that have dropped": (
        alone([[0, 0], [0, 0]], [[0, 0], [1, 0], [2, 1]], [[0, 1], [0, 2], [1, 2]]),
        lambda rows: all(b or not a for r, s in pairwise(rows) for a, b in zip(r, s, strict=True)),
    ),
    "a last item that is fixed": (
        alone([25, 10, 5, 1], [1], [10, 5, 1], [50, 20, 2, 1]),
        lambda coins: coins[-1] == 1,
    ),
    "the item that an index names": (
        [("()", 0), ("(a(b))", 2), ("x(y)", 1), ("()()", 2)],
        lambda text, position: text[position] == "(",
    ),
    "a cell that is named from 1": (
        [
            (["*..", "..*", ".*."], 2, 2),
            ([".*.", "*..", "*.*"], 1, 1),
            (["*..", ".**", ".*."], 3, 3),
            (["*.*.", "..**"], 1, 4),
            (["..", "*.", ".*", "**"], 3, 1),
            ([".*.*."], 1, 3),
        ],
        lambda grid, row, column: grid[row - 1][column - 1] == ".",
    ),
    "corners in order": (
        alone([0, 0, 2, 2], [4, 1, 5, 3], [1, 3, 2, 6]),
        lambda box: box[0] < box[2] and box[1] < box[3],
    ),
    "choices that two arguments share": (
        [("rock", "paper"), ("scissors", "rock"), ("paper", "paper")],
        lambda *moves: set(moves) <= {"rock", "paper", "scissors"},
    ),
    "a base and a numeral that may look like a number": (
        [(2, 1011), (16, "1F"), (8, 777), (10, 42), (16, "FF"), (3, 210)],
        lambda base, numeral: base <= 16 and all(int(d, 36) < base for d in str(numeral)),
    ),
    "cards": (
        alone(["2H", "3D"], ["AS", "KH"], ["10H", "QD", "5S"], ["JC", "7D", "AH"]),
        lambda hand: all(re.fullmatch("([2-9AJQK]|10)[HDSC]", card) for card in hand),
    ),
    "times in order": (
        [("09:00", "10:30"), ("08:45", "09:15"), ("00:00", "23:59"), ("12:10", "12:10")],
        lambda start, end: datetime.strptime(start, "%H:%M") <= datetime.strptime(end, "%H:%M"),
    ),
}


@pytest.mark.parametrize("task", TASKS)
def test_every_new_input_keeps_the_precondition(task):
    inputs, is_allowed = TASKS[task]
    assert all(is_allowed(*each) for each in inputs)
    found = varied(inputs, Secrets([], []), 12, lambda arguments: arguments)
    assert len(found) >= 3  # the narrowest task has only a handful
    assert [each for each in found if not is_allowed(*each)] == []


def test_a_hidden_date_is_never_repeated_but_its_day_may_be():
    secrets = Secrets(["28/02/2020"], [])
    assert secrets.are_in("on 28/02/2020")
    assert not secrets.are_in("28/02/2016")


def odd_value(rng, depth):
    plain = [0, -1, 7, 10**30, 2.5, 1e300, None, True, "", "X", "1:2", "é²", "( a", Name("A.B")]
    kind = rng.choice([list, tuple, set, dict, None]) if depth else None
    if kind is None:
        return rng.choice(plain)
    keys = rng.sample(plain, rng.randint(0, 3))
    if kind is dict:
        return {key: odd_value(rng, depth - 1) for key in keys}
    return set(keys) if kind is set else kind(odd_value(rng, depth - 1) for _ in keys)


@pytest.mark.parametrize("seed", range(20))
def test_inputs_of_any_mix_of_types_can_be_varied(seed):
    rng = Random(seed)
    inputs = [(odd_value(rng, 2), odd_value(rng, 1)) for _ in range(rng.randint(1, 4))]
    found = varied(inputs, Secrets([], []), 2, lambda arguments: arguments)
    assert all(len(each) == 2 and repr(each) not in map(repr, inputs) for each in found)
