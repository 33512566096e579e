"""A pass that rests on the student's operator counts only if that tells apart what it should."""

from textwrap import dedent

import pytest

from grader.marking.review import review_reasons

pytestmark = pytest.mark.lengthy

SOLUTION = """
class Vector:
    compared = 0
    def __init__(self, x, y): self.x, self.y = x, y
    def __add__(self, other): return Vector(self.x + other.x, self.y + other.y)
    def __eq__(self, other):
        Vector.compared += 1
        if isinstance(other, tuple): return (self.x, self.y) == other
        return isinstance(other, Vector) and (self.x, self.y) == (other.x, other.y)
    def __hash__(self): return 0
    def __lt__(self, other): return (self.x, self.y) < (other.x, other.y)
    def __contains__(self, part): return part in (self.x, self.y)
    def __bool__(self): return bool(self.x or self.y)
"""
TESTS = """
import unittest
from work import Vector
def total(): return Vector(1, 2) + Vector(1, 1)
def test_eq(): assert total() == Vector(2, 3)
def test_eq_in_list(): assert [total()] == [Vector(2, 3)]
def test_eq_in_dict(): assert {1: (total(),)} == {1: (Vector(2, 3),)}
def test_eq_in_set(): assert {total()} == {Vector(2, 3)}
def test_eq_among(): assert total() in [Vector(0, 9), Vector(2, 3)]
def test_eq_plain(): assert (2, 3) == total()
class Old(unittest.TestCase):
    def test_eq(self): self.assertEqual(total(), Vector(2, 3))
def test_ne(): assert total() != Vector(2, 2)
def test_lt(): assert Vector(2, 2) < total()
def test_in(): assert 3 in total()
def test_bool(): assert Vector(0, 0) + Vector(0, 1)
"""
EQUALITY = {"test_eq", "test_eq_plain", "Old::test_eq", "test_eq_among"}
EQUALITY |= {"test_eq_in_list", "test_eq_in_dict", "test_eq_in_set"}
WRONG_ADD = SOLUTION + "    def __add__(self, other): return Vector(self.x + other.x, self.y)\n"
# Each of these would pass the tests named under plain pytest, though `+` is wrong.
LENIENT = {
    "__eq__ = lambda self, other: True": EQUALITY,
    "def __eq__(self, other): return self.x == self.x": EQUALITY,
    "def __eq__(self, other): return isinstance(other, (Vector, tuple))": EQUALITY,
    "def __eq__(self, o): return self.x == (o[0] if type(o) is tuple else o.x)": EQUALITY,
    "def __eq__(self, other): return vars(self).setdefault('seen', other) is other": EQUALITY,
    "__ne__ = lambda self, other: True": {"test_ne"},
    "def __ne__(self, other): return self.x is not None": {"test_ne"},
    "__lt__ = lambda self, other: True": {"test_lt"},
    "def __lt__(self, other): return self.x <= other.x + 9": {"test_lt"},
    "__contains__ = lambda self, part: True": {"test_in"},
    "def __contains__(self, part): return self.x > 0 and part > 0": {"test_in"},
    "__bool__ = lambda self: True": {"test_bool"},
}
AGREEING_SUM = """
class Yes:
    __eq__ = __ne__ = __gt__ = __contains__ = __bool__ = lambda *args: True
    __hash__ = lambda self: 0
Vector.__add__ = lambda self, other: Yes()
"""
OTHER_DESIGNS = (
    """
    from dataclasses import dataclass, field
    from itertools import count
    numbers = count()
    @dataclass(order=True, frozen=True, slots=True)
    class Vector:
        x: int
        y: int
        serial: int = field(default_factory=lambda: next(numbers) % 4, compare=False)
        def __add__(self, other): return Vector(self.x + other.x, self.y + other.y)
        def __eq__(self, other):
            return (self.x, self.y) == (other if type(other) is tuple else (other.x, other.y))
        def __contains__(self, part): return part in {self.x, self.y}
        def __bool__(self): return self != (0, 0)
    """,
    """
    class Vector:
        def __init__(self, *parts): self.parts, self.log = [float(p) for p in parts], []
        def __add__(self, other):
            made = Vector(*(a + b for a, b in zip(self, other)))
            made.log.append(2)
            return made
        def __iter__(self): return iter(self.parts)
        def __eq__(self, other): return all(abs(a - b) < 1e-9 for a, b in zip(self, other))
        def __hash__(self): return hash(tuple(self.parts))
        def __gt__(self, other): return self.parts > other.parts
        def __len__(self): return sum(map(bool, self.parts))
    """,
)


def test_a_wrong_sum_earns_nothing_through_a_lenient_operator(build):
    built = build({"work.py": SOLUTION}, {"test_work.py": TESTS})

    def marked(source):
        marks = built.runner.mark(built.suite, {"work.py": dedent(source)})
        cases = marks.parts[0].cases
        passed = {case.name for case in cases if case.verdict == "passed"}
        return passed, {case.name for case in cases if case.doubt}

    assert marked(WRONG_ADD) == (set(), set())
    for line, tests in LENIENT.items():
        passed, doubted = marked(f"{WRONG_ADD}    {line}\n")
        assert passed == set() and doubted >= tests, line
    assert marked(SOLUTION + AGREEING_SUM)[0] == set()
    for source in (SOLUTION + "\n", *OTHER_DESIGNS):
        passed, doubted = marked(source)
        assert (len(passed), doubted) == (11, set()), source


def test_trying_an_operator_out_leaves_no_trace(build):
    tests = """
        from work import Vector
        def test_it(capsys):
            a, b = Vector(1, 2), Vector(1, 2)
            assert a == b
            assert (Vector.compared, a.seen, capsys.readouterr().out) == (1, [b], "compared\\n")
    """
    noisy = SOLUTION.replace("Vector.compared += 1", "Vector.compared += 1; self.note(other)")
    noisy += "    def note(self, other):\n        print('compared')\n"
    noisy += "        vars(self).setdefault('seen', []).append(other)"
    built = build({"work.py": noisy}, {"test_work.py": tests})
    assert built.runner.mark(built.suite, {"work.py": noisy + "\n"}).score == 100


def test_an_operator_may_be_as_lenient_as_the_references(build):
    solution = "class Anything:\n    def __eq__(self, other): return True\n"
    tests = "from work import Anything\ndef test_it(): assert Anything() == Anything() == 3"
    built = build({"work.py": solution}, {"test_work.py": tests})
    marks = built.runner.mark(built.suite, {"work.py": solution + "\n"})
    assert (marks.score, review_reasons(marks)) == (100, [])


def test_an_object_that_may_rightly_equal_plain_data_goes_to_a_person(build, sent):
    tests = "from work import size\ndef test_it(): assert size() == 4171"
    built = build({"work.py": "size = lambda: 4171"}, {"test_work.py": tests})
    sent.clear()
    found = []
    for equals in ("other == 4170 + 1", "True", "NotImplemented"):
        source = f"class size:\n    def __eq__(self, other): return self and {equals}"
        marks = built.runner.mark(built.suite, {"work.py": source})
        found.append((marks.score, bool(review_reasons(marks))))
    assert found == [(0, True), (0, False), (0, False)]
    assert "4171" not in "".join(sent)


def test_an_object_equals_the_data_that_it_holds_only_if_it_would_under_pytest(build):
    tests = "from work import evens\ndef test_it(): assert evens() == [0, 2]"
    built = build({"work.py": "evens = lambda: [0, 2]"}, {"test_work.py": tests})
    scores = []
    for value in ("collections.UserList([0, 2])", "array.array('i', [0, 2])"):
        source = f"import array, collections\nevens = lambda: {value}"
        scores.append(built.runner.mark(built.suite, {"work.py": source}).score)
    assert scores == [100, 0]
