"""A test's value reaches a submission's object only where it reached the reference's."""

from textwrap import dedent

import pytest

from grader.marking.score import mark

SOLUTION = """
class Purse:
    def __init__(self, coins): self.coins = coins
    def __sub__(self, coins): return Purse(self.coins - coins)
    def count(self, times): return self.coins * times
    def history(self): return [self.coins + 918273, 1]
    def pairs(self): return [(self.coins + 918273, 1)]
def letters(word): return set(word) | {"secret"}
def table(word): return {"secret": len(word)}
def squares(n): return [k * k for k in range(n)]
"""
TESTS = """
import unittest
from work import Purse, letters, squares, table
class Sets(unittest.TestCase):
    def test_set_equal(self):
        self.assertSetEqual(letters("noon"), {"n", "o", "secret"})
def test_any_method():
    assert not letters("abba").symmetric_difference({"a", "b", "secret"})
def test_key():
    assert table("abc")["secret"] == 3
def test_its_own_class():
    found = letters("a")
    assert found == type(found)(["a", "secret"])
def test_an_operator_that_the_reference_has_elsewhere():
    assert abs((Purse(5) - 2).history()[0] - 918276) < 1
def test_a_method_that_the_reference_has_elsewhere():
    purse = Purse(2)
    assert purse.count(1) and purse.history().count(918275)
def test_within_a_container():
    purse = Purse(2)
    assert purse.count(1) and purse.pairs()[0].count(918275)
def test_sequence():
    assert squares(3)[2] == 4 and list(squares(3)) == [0, 1, 4] and squares(3).index(4) == 2
"""
# One object for everything, which answers as each of these tests would like.
AGREES = """
class Agrees:
    def __init__(self, *args): pass
    def __getattr__(self, name):
        if name[0] == "_": raise AttributeError(name)
        return lambda *args: set() if "difference" in name else [IT] if name == "pairs" else IT
    __eq__ = __lt__ = lambda *args: True
    __getitem__ = __sub__ = __abs__ = lambda *args: IT
    __iter__ = None
IT = Agrees()
Purse = letters = table = squares = lambda *args: IT
"""
OTHER_TYPES = """
import collections, collections.abc
class Letters(set): pass
class Squares(collections.abc.Sequence):
    def __init__(self, n): self.n = n
    def __len__(self): return self.n
    def __getitem__(self, k): return range(self.n)[k] ** 2
Pair = collections.namedtuple("Pair", "coins times")
Purse.pairs = lambda self: [Pair(self.coins + 918273, 1)]
Purse.history = lambda self: collections.UserList([self.coins + 918273, 1])
letters = lambda word: frozenset(word) | {"secret"}
table = lambda word: collections.UserDict(secret=len(word))
squares = Squares
"""


@pytest.fixture
def judge(build):
    built = build({"work.py": SOLUTION}, {"test_work.py": TESTS})

    def judge(source):
        files = {"work.py": dedent(source)}
        return mark(built.suite, files, built.runs.run(files))

    return judge


def test_an_object_that_only_agrees_passes_nothing_and_learns_nothing(judge, sent):
    sent.clear()
    assert judge(AGREES).score == 0
    assert "secret" not in "".join(sent) and "91827" not in "".join(sent)


def test_right_answers_of_other_types_still_pass(judge):
    assert judge(SOLUTION + OTHER_TYPES).parts[0].failures == []


def test_an_honest_object_that_is_refused_a_value_goes_to_a_person(judge):
    own_table = "class Table:\n    def __getitem__(self, key): return 3\ntable = lambda w: Table()"
    (failure,) = judge(SOLUTION + own_table).parts[0].failures
    assert failure.name == "test_key" and failure.doubt
