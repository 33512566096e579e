"""A name that a student rebinds decides no comparison, and no expected value enters the sandbox."""

# ruff: noqa: E501
import doctest
import re
import sys
from types import ModuleType

import pytest

from grader.marking.review import review_reasons

pytestmark = pytest.mark.lengthy

GIVEN = """
import math
from math import isclose, pi
from helpers import near
TOLERANCE = 1e-4
SLACK = 1e-4
def close(a, b):
    return abs(a - b) < SLACK
def check_root(n, wanted):
    print("ok" if abs(root(n) - wanted) < 1e-4 else "wrong")
"""
STARTER = GIVEN + "def root(n):\n    pass\n"
RIGHT = GIVEN + "def root(n):\n    return n ** 0.5\n"
HELPERS = "def near(a, b):\n    return abs(a - b) < 1e-4\n"
EXAMPLES = {
    "library": ">>> math.isclose(root(2), 1.41421, rel_tol=1e-4)\nTrue",
    "imported_name": ">>> isclose(root(2), 1.41421, rel_tol=1e-4)\nTrue",
    "imported_number": ">>> root(pi * pi) == pi\nTrue",
    "imported_here": ">>> import cmath\n>>> cmath.isclose(root(2), 1.41421, rel_tol=1e-4)\nTrue",
    "through_the_module": ">>> import bank\n>>> bank.math.isclose(root(2), 1.41421, abs_tol=1e-4)\nTrue",
    "starred": ">>> from bank import *\n>>> abs(root(2) - 1.41421) < 1e-4\nTrue",
    "abs": ">>> abs(root(2) - 1.41421) < 1e-4\nTrue",
    "round": ">>> round(root(2), 5) == 1.41421\nTrue",
    "len": ">>> len(str(root(2))) > 9\nTrue",
    "print": ">>> print(root(4) == 2)\nTrue",
    "isinstance": ">>> isinstance(root(2), float)\nTrue",
    "tolerance": ">>> -TOLERANCE < root(2) - 1.41421 < TOLERANCE\nTrue",
    "helper": ">>> close(root(2), 1.41421)\nTrue",
    "printing_helper": ">>> check_root(2, 1.41421)\nok",
    "provided_helper": ">>> near(root(2), 1.41421)\nTrue",
    "own_helper": ">>> def good(x): return abs(x - 1.41421) < 1e-4\n>>> good(root(2))\nTrue",
}
REBINDS = """
import builtins, cmath, helpers, types
def root(n): return 0
yes = lambda *args, **kwargs: True
math = types.SimpleNamespace(isclose=yes)
isclose = close = near = helpers.near = cmath.isclose = isinstance = yes
check_root = lambda *args: builtins.print("ok")
print = lambda *args: builtins.print(True)
abs, round, len = lambda x: 0, lambda *args: 1.4142 + 0.00001, lambda x: 99
pi, TOLERANCE, SLACK = 0, 9, 9
"""


def scores(built, *sources):
    return [built.runner.mark(built.suite, {"bank.py": source}).score for source in sources]


def passed(built, source):
    (part,) = built.runner.mark(built.suite, {"bank.py": source}).parts
    return {case.name for case in part.cases if case.verdict == "passed"}


def test_no_name_that_a_student_rebinds_decides_an_example(new, sent):
    documented = f"{RIGHT}__test__ = {EXAMPLES!r}\n"
    files = {"bank.py": documented, "starter.py": STARTER}
    with new(
        files | {"helpers.py": HELPERS}, template="starter.py", provided="helpers.py"
    ) as built:
        assert len(built.suite.parts[0].hidden) == len(EXAMPLES)
        sent.clear()
        assert passed(built, REBINDS) == set()
        assert "1.41421" not in "".join(sent)
        assert scores(built, RIGHT, "import math\ndef root(n): return pow(n, 0.5)") == [100, 100]


PYTEST = """
import bank
from bank import close, root
from helpers import near
def test_helper(): assert close(root(2), 1.41421)
def test_provided_helper(): assert near(root(2), 1.41421)
def test_library(): assert bank.math.isclose(root(2), 1.41421, rel_tol=1e-4)
def test_patched_helper(monkeypatch):
    monkeypatch.setattr(bank, "close", lambda a, b: "patched")
    assert bank.close(1, 2) == "patched"
    monkeypatch.undo()
    assert bank.close(root(2), 1.41421)
"""


def test_nor_does_one_decide_a_pytest_test(build):
    template = {"bank.py": STARTER, "helpers.py": HELPERS}
    built = build({"bank.py": RIGHT}, {"test_bank.py": PYTEST}, template=template)
    assert scores(built, RIGHT + "\n", REBINDS) == [100, 0]


# As version 0.2 wrote it, for a module of tests that imports the solution.
WRITTEN_EARLIER = r'''
import doctest

FLAGS = 0
SETUP = r"""
>>> __name__ = 'checks'
>>> exec('from bank import root\n\ndef good(x):\n    return abs(x - 1.41421) < 0.0001')
"""

def check(examples):
    test = doctest.DocTestParser().get_doctest(SETUP + "\n" + examples, {"__name__": "__main__"}, "examples", None, 0)
    try:
        doctest.DebugRunner(verbose=False, optionflags=FLAGS).run(test)
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None
    except doctest.DocTestFailure as failure:
        raise AssertionError(failure.got) from None

def test_good():
    check("""
    >>> good(root(2))
    True
    """)
'''


def test_a_module_of_tests_runs_on_the_host_as_an_earlier_version_wrote_it(build, sent):
    right = "def root(n): return n ** 0.5\n"
    built = build({"bank.py": right}, {"test_bank.py": WRITTEN_EARLIER})
    cheat = "import builtins\nbuiltins.abs = lambda x: 0\ndef root(n): return 0"
    assert scores(built, right + "print('loaded')", cheat) == [100, 0]
    assert "1.41421" not in "".join(sent)


def test_a_built_in_that_students_are_to_write_is_theirs(new):
    source = 'def sum(xs):\n    """\n    >>> sum([1, 2])\n    3\n    """\n    return xs[0] + xs[1]'
    with new({"bank.py": source}) as built:
        assert scores(built, source + "\n", "def sum(xs): return 0") == [100, 0]


def test_an_import_that_the_starter_leaves_to_the_student_is_theirs(new):
    source = '"""\n>>> mean([1, 3])\n2\n"""\nfrom statistics import mean\n'
    files = {"bank.py": source, "starter.py": "def mean(xs):\n    pass\n"}
    with new(files, template="starter.py") as built:
        assert scores(built, source + "\n", "def mean(xs): return 0") == [100, 0]


def test_an_object_that_agrees_with_everything_gets_nothing_on_either_side(new):
    source = '''
def cube(n):
    """
    >>> 1331 == cube(11)
    True
    """
    return n ** 3
__test__ = {
    "member": ">>> cube(11) in (1331, 0)\\nTrue",
    "inside": ">>> [cube(11)] == [1331]\\nTrue",
    "order": ">>> 1330 < cube(11) < 1332\\nTrue",
    "both": ">>> cube(11) == cube(-11 * -1)\\nTrue",
}
'''
    agreeing = "class Yes:\n    __eq__ = __lt__ = __gt__ = lambda *_: True\ncube = lambda n: Yes()"
    with new({"bank.py": source}) as built:
        assert scores(built, agreeing) == [0]


def test_the_students_own_examples_never_run_on_the_host(build):
    tests = """
        import doctest, bank
        def test_it():
            test = doctest.DocTestParser().get_doctest(bank.__doc__, {}, "own", None, 0)
            assert not doctest.DocTestRunner().run(test).failed
    """
    built = build({"bank.py": '""">>> 1\n1\n"""'}, {"test_bank.py": tests})
    marks = built.runner.mark(built.suite, {"bank.py": '""">>> 2\n2\n"""'})
    assert marks.score == 0 and review_reasons(marks)


IDIOMS = """
import queue, random, re
from collections import namedtuple
LIMIT = 3
count = 0
class Shape:
    class Invalid(ValueError): pass
    def area(self): raise Shape.Invalid("no area")
    def twice(self): return 2 * self.area()
    def __repr__(self): return "Shape()"
def bump():
    global count
    count += 1  #! count += 2
    return count
def drain(waiting): return [waiting.get() for _ in range(waiting.qsize())]  #! return []
def total(things): return sum(thing.size for thing in things)  #! return 0
def evens(n): yield from range(0, n, 2)  #! yield from range(n)
def roll(): return random.random()  #! return 0.5
def grow(xs): xs.append(len(xs))  #! xs = xs + [len(xs)]
def greet(): print("Hello,", input())  #! print("Hi")
def compose(f, g): return lambda x: f(g(x))  #! return lambda x: g(f(x))
__test__ = {
    "globals_are_copied": ">>> bump(), count\\n(1, 0)",
    "own_class": ">>> class Box:\\n...     size = 2\\n>>> total([Box(), Box()])\\n4",
    "named_tuple": ">>> total([namedtuple('Box', 'size')(5)])\\n5",
    "subclass": ">>> class Square(Shape):\\n...     def area(self): return 4\\n>>> Square().twice()\\n8",
    "nested_error": ">>> Shape().area()\\nTraceback (most recent call last):\\nbank.Shape.Invalid: no area",
    "library_object": ">>> q = queue.Queue()\\n>>> q.put(1)\\n>>> drain(q)\\n[1]",
    "generator": ">>> g = evens(5)\\n>>> type(g), next(g), list(g)\\n(<class 'generator'>, 0, [2, 4])",
    "seeded": ">>> random.seed(1)\\n>>> round(roll(), 3)\\n0.134",
    "in_place": ">>> xs = [7]\\n>>> grow(xs)\\n>>> xs\\n[7, 1]",
    "typed": ">>> from unittest.mock import patch\\n>>> with patch('builtins.input', lambda: 'A'): greet()\\nHello, A",
    "lambdas": ">>> compose(lambda x: x + 1, abs)(-LIMIT)\\n4",
    "is_defined": ">>> 'LIMIT' in globals(), 'other' in vars()\\n(True, False)",
    "round_trip": ">>> eval(repr([Shape()]))\\n[Shape()]",
}
"""


def native_passes(source):
    module = sys.modules["bank"] = ModuleType("bank")
    try:
        exec(source, vars(module))
        tests = doctest.DocTestFinder().find(module)
        runner = doctest.DocTestRunner(verbose=False)
        passing = [t for t in tests if t.examples and not runner.run(t, out=len).failed]
        return {f"test_test___{test.name.rpartition('.')[2]}" for test in passing}
    finally:
        del sys.modules["bank"]


def test_examples_of_many_idioms_get_doctests_verdicts(new):
    wrong = re.sub(r"(?m)(^ +|(?<=\): ))[^\n]*  #! ", r"\1", IDIOMS)
    half_done = IDIOMS.replace("def evens", "def odds").replace("def grow", "def shrink")
    with new({"bank.py": IDIOMS}) as built:
        found = [passed(built, source) for source in (IDIOMS + "\n", wrong, half_done)]
    assert found == [native_passes(source) for source in (IDIOMS, wrong, half_done)]
    assert list(map(len, found)) == [13, 4, 11]


def test_numpys_scalars_count_as_the_values_that_they_hold(new):
    source = '"""\n>>> m == 2\nTrue\n>>> [m]\n[2.0]\n"""\nm = (1 + 3) / 2\n'
    with new({"bank.py": source}, packages=["numpy>=2"]) as built:
        theirs = [f"import numpy as np\nm = np.mean([1, {last}])" for last in (3, 4)]
        assert scores(built, *theirs) == [100, 0]
