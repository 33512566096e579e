"""A template has the solution's signatures and none of its answers."""

import ast
import inspect

import pytest

from grader.importers.stubs import names_in, stub

SOLUTION = '''\
"""Shapes."""
import enum, heapq
from dataclasses import dataclass
ANSWER, UNIT = 4171, "cm"
LIMIT = 4172
TABLE = {1: 2}
TOTAL = traced(4173)
scratch = sorted([4178])
SIZE = 3
def traced(function):
    return function
@traced
def area(side: float, *, size=SIZE) -> float:
    """The area."""
    return heapq.nsmallest(4174, [side])
def _private():
    return 4175
class SandboxType(enum.Enum):
    ROUND = 1
@dataclass
class Box:
    width: int = 2
    @property
    def half(self):
        return 4176
print(area(4177))
'''


def template(solution, tests):
    return stub(solution, names_in(ast.walk(ast.parse(solution)), ast.walk(ast.parse(tests))))


def test_a_template_imports_and_keeps_signatures_and_docstrings():
    text = template(SOLUTION, "assert LIMIT == expected and ANSWER == 1 and area(1) == 1")
    assert not [word for word in ("417", "_private") if word in text]
    exec(text, names := {})
    assert str(inspect.signature(names["area"])) == "(side: float, *, size=3) -> float"
    assert (names["area"].__doc__, names["__doc__"]) == ("The area.", "Shapes.")
    assert (names["LIMIT"], names["SandboxType"].ROUND.value, names["Box"]().width) == (None, 1, 2)
    assert (names["TABLE"], names["heapq"].__name__) == ({1: 2}, "heapq")
    with pytest.raises(NotImplementedError):
        _ = names["Box"]().half


@pytest.mark.parametrize(
    ("test", "value"),
    [
        ("assert cost(2) == 2 * RATE", 7),
        ("assert RATE == 7", None),
        ("self.assertEqual(m.RATE, 7)", None),
    ],
)
def test_a_constant_is_given_unless_a_test_asks_for_its_value(test, value):
    exec(template("RATE = 7\ndef cost(n): return n * RATE", test), names := {})
    assert names["RATE"] == value
