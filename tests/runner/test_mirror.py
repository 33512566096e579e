"""Two mirrors keep their copies of the same data alike."""

import json
import math
from collections import Counter, deque
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import NamedTuple

import pytest

from grader.runner.mirror import Mirror, NotData


class Node:
    def __init__(self, parent=None):
        self.parent = parent


class Pair(NamedTuple):
    left: object
    right: object


class Colour(Enum):
    RED = 1


class Unshared:
    pass


CLASSES = {f"{kind.__module__}.{kind.__name__}": kind for kind in (Node, Pair, Colour)}


@pytest.fixture
def ends():
    return Mirror(CLASSES.get), Mirror(CLASSES.get)


def passed(sender, receiver, value):
    (copy,) = receiver.receive(json.loads(json.dumps(sender.send([value]), allow_nan=False)))
    return copy


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 1, 1.5, -math.inf, "a", b"\0", range(3), Fraction(1, 3)],
        {(1, 2): {frozenset("ab")}, 3: deque([Counter("aab")])},
        [Decimal("0.10"), datetime(2025, 3, 4, tzinfo=UTC), timedelta(2), 1j, bytearray(b"ab")],
        Pair(Colour.RED, ([], ())),
    ],
)
def test_a_value_keeps_its_types(ends, value):
    copy = passed(*ends, value)
    assert (copy, type(copy)) == (value, type(value))
    assert passed(*ends[::-1], copy) is value


def test_changes_in_place_come_back_and_identity_is_kept(ends):
    here, there = ends
    root, seen = Node(), {"a": 1}
    root_copy, (seen_copy,) = passed(here, there, [root, (seen,)])
    seen_copy["b"] = 2
    child, _ = passed(there, here, [Node(root_copy), seen_copy])
    assert child.parent is root
    assert seen == {"a": 1, "b": 2}
    del seen["a"]
    assert passed(here, there, seen) is seen_copy
    assert seen_copy == {"b": 2}


def test_only_what_has_changed_is_sent_again(ends):
    numbers = list(range(1000))
    passed(*ends, numbers)
    numbers.append(7)
    assert ends[0].send([numbers]) == ([[0]], [(0, "list", 1000, [7])])


def test_long_chains_and_cycles_cross(ends):
    first = node = Node()
    for _ in range(5000):
        node = Node(node)
    first.parent = node
    copy = node = passed(*ends, first)
    for _ in range(5001):
        node = node.parent
    assert node is copy


@pytest.mark.parametrize("value", [len, Node, Unshared(), iter([]), json])
def test_anything_but_data_is_refused_and_spoils_nothing(ends, value):
    shared = [1]
    with pytest.raises(NotData):
        ends[0].send([[shared, value, shared]])
    assert passed(*ends, shared) == [1]
