"""Times `grader new` on a suite of 40 hypothesis tests and on a small one, beside plain pytest.

python -m benchmarks.new

The large suite is like the first assignment of a course on machine learning: small operators on
floats, and functions that take functions and lists. Its tests make thousands of small calls.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import counterexamples
from benchmarks.speed import grader

EXAMPLES = 100  # of each test, as hypothesis draws by default
SOLUTION = """\
import math

def mul(x, y): return x * y
def add(x, y): return x + y
def same(x): return x
def neg(x): return -x
def less(x, y): return 1.0 if x < y else 0.0
def equal(x, y): return 1.0 if x == y else 0.0
def larger(x, y): return x if x > y else y
def is_close(x, y): return abs(x - y) < 1e-2
def relu(x): return x if x > 0 else 0.0
def relu_back(x, d): return d if x > 0 else 0.0
def log(x): return math.log(x)
def log_back(x, d): return d / x
def exp(x): return math.exp(x)
def inv(x): return 1.0 / x
def inv_back(x, d): return -d / x**2

def sigmoid(x):
    return 1.0 / (1.0 + math.exp(-x)) if x >= 0 else math.exp(x) / (1.0 + math.exp(x))

def each(function):
    return lambda items: [function(item) for item in items]

def pairwise(function):
    return lambda left, right: [function(x, y) for x, y in zip(left, right)]

def fold(function, start):
    def folded(items):
        result = start
        for item in items:
            result = function(result, item)
        return result
    return folded

def neg_list(items): return each(neg)(items)
def add_lists(left, right): return pairwise(add)(left, right)
def total(items): return fold(add, 0.0)(items)
def product(items): return fold(mul, 1.0)(items)
"""
HEADER = """\
import math

from hypothesis import given, settings
from hypothesis.strategies import floats, lists

import operators
from operators import add, inv, larger, less, mul, neg, relu, sigmoid

settings.register_profile("course", deadline=None, max_examples={examples})
settings.load_profile("course")
small = floats(min_value=-100, max_value=100)
STRATEGIES = dict.fromkeys("abc", small) | dict.fromkeys(["xs", "ys"], lists(small, max_size=5))

def close(x, y):
    assert abs(x - y) < 1e-2
"""
TEST = """

@given({strategies})
def test_{number}({parameters}):
    {body}
"""
# The parameters and the body of each test.
PROPERTIES = (
    ("a, b", "close(mul(a, b), a * b)"),
    ("a, b", "close(add(a, b), a + b)"),
    ("a", "close(neg(a), -a)"),
    ("a", "assert operators.same(a) == a"),
    ("a, b", "close(larger(a, b), max(a, b))"),
    ("a", "close(inv(abs(a) + 1), 1 / (abs(a) + 1))"),
    ("a", "assert relu(a) == max(a, 0.0)"),
    ("a, b", "assert operators.relu_back(a, b) == (b if a > 0 else 0.0)"),
    ("a", "assert less(a - 1, a) == 1.0 and less(a, a - 1) == 0.0"),
    ("a", "assert larger(a - 1, a) == a and larger(a, a - 1) == a and larger(a + 1, a) == a + 1"),
    ("a", "assert operators.equal(a, a) == 1.0 and operators.equal(a, a - 1) == 0.0"),
    ("a", "assert operators.is_close(a, a + 1e-3) and not operators.is_close(a, a + 1)"),
    ("a", "assert 0.0 <= sigmoid(a) <= 1.0 and sigmoid(0.0) == 0.5"),
    ("a", "close(1 - sigmoid(a), sigmoid(-a))"),
    ("a", "assert sigmoid(a / 10) < sigmoid(a / 10 + 1)"),
    ("a, b, c", "assert less(a, c) >= less(a, b) * less(b, c) and less(0.0, 1.0)"),
    ("a, b", "assert mul(a, b) == mul(b, a) == a * b"),
    ("a, b, c", "close(mul(c, add(a, b)), c * a + c * b)"),
    ("a", "close(operators.log(abs(a) + 1), math.log(abs(a) + 1))"),
    ("a", "close(operators.exp(a / 50), math.exp(a / 50))"),
    ("a, b", "close(operators.log_back(abs(a) + 4, b), b / (abs(a) + 4))"),
    ("a, b", "close(operators.inv_back(abs(a) + 2, b), -b / (abs(a) + 2) ** 2)"),
    ("a", "close(operators.log(operators.exp(a / 50)), a / 50)"),
    ("a", "close(neg(neg(a)), a)"),
    ("a", "close(relu(a) + relu(neg(a)), abs(a))"),
    ("a", "close(mul(a, mul(a, a)), a**3)"),
    ("a, b", "close(add(a, neg(b)), a - b)"),
    ("a, b", "close(mul(a, inv(abs(b) + 5)), a / (abs(b) + 5))"),
    ("xs", "assert operators.neg_list(xs) == [-x for x in xs]"),
    ("xs, ys", "assert operators.add_lists(xs, ys) == [x + y for x, y in zip(xs, ys)]"),
    ("a, b, c", "assert operators.add_lists([a, b], [c, a]) == [a + c, b + a]"),
    ("xs", "close(operators.total(xs), sum(xs))"),
    ("a, b, c", "close(operators.product([a, b, c]), a * b * c)"),
    ("xs, ys", "close(operators.total(xs) + operators.total(ys), sum(xs + ys))"),
    ("xs", "assert operators.each(relu)(xs) == [max(x, 0.0) for x in xs]"),
    ("xs", "assert operators.each(lambda x: 2 * x)(xs) == [2 * x for x in xs]"),
    ("xs, ys", "assert operators.pairwise(mul)(xs, ys) == [x * y for x, y in zip(xs, ys)]"),
    ("xs", "assert operators.pairwise(lambda x, y: x - y)(xs, xs) == [0.0] * len(xs)"),
    ("xs, a", "assert operators.fold(larger, a)(xs) == max([a, *xs])"),
    ("xs", "assert operators.fold(lambda count, _: count + 1, 0)(xs) == len(xs)"),
)


def hypothesis_tests(examples: int) -> str:
    text = HEADER.format(examples=examples)
    for number, (parameters, body) in enumerate(PROPERTIES):
        strategies = ", ".join(f"STRATEGIES[{name!r}]" for name in parameters.split(", "))
        text += TEST.format(strategies=strategies, number=number, parameters=parameters, body=body)
    return text


def write_suite(folder: Path, module: str, solution: str, tests: str) -> Path:
    """The file of tests, which has the solution beside it."""
    folder.mkdir()
    (folder / f"{module}.py").write_text(solution)
    (folder / f"test_{module}.py").write_text(tests)
    return folder / f"test_{module}.py"


def plain_pytest(tests: Path) -> float:
    """The seconds that it takes with no plugin, and with the examples that the grader draws."""
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", tests.name]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "CI": "true"}
    started = time.perf_counter()
    subprocess.run(command, cwd=tests.parent, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def grader_new(tests: Path) -> float:
    """The seconds that it takes, in a course with an empty cache."""
    course = tests.parent.with_suffix(".course")
    solution = tests.with_name(tests.name.removeprefix("test_"))
    grader("init", course)
    return grader("new", "hw", "--from", tests, "--solution", solution, "--course", course).seconds


def measure(work: Path) -> None:
    # The first use installs hypothesis for the grader, which is left out.
    grader_new(write_suite(work / "first", "operators", SOLUTION, hypothesis_tests(10)))
    suites = {
        f"{len(PROPERTIES)} hypothesis tests, {EXAMPLES} examples each": write_suite(
            work / "large", "operators", SOLUTION, hypothesis_tests(EXAMPLES)
        ),
        "32 ordinary tests": write_suite(
            work / "small", "lists", counterexamples.SOLUTION, counterexamples.TESTS
        ),
    }
    print("| suite | pytest, seconds | grader new, seconds | ratio |\n| --- | --- | --- | --- |")
    for name, tests in suites.items():
        # pytest is timed on both sides of the grader, since a machine's speed drifts.
        before, ours, after = plain_pytest(tests), grader_new(tests), plain_pytest(tests)
        plain = (before + after) / 2
        print(f"| {name} | {plain:.2f} | {ours:.2f} | {ours / plain:.1f} x pytest |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name))
