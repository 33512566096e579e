"""Generated right, wrong and half-done submissions get the scores of real pytest and doctest."""

import doctest
import random
import sys
from types import ModuleType

import pytest

from grader.marking.review import review_reasons
from tests.kinds.pytest.test_exercises import plain_verdicts

pytestmark = pytest.mark.lengthy

# Each piece of a submission: two right ways to write it, and then wrong ones.
PIECES = (
    (
        "def tags(tag, seen=None): return [*(seen or []), tag]",
        "def tags(tag, seen=()): return list(seen) + [tag]",
        "def tags(tag, seen=[]):\n    seen.append(tag)\n    return seen",
        "def tags(tag, seen=None): return (tag,)",
    ),
    (
        "def digits(n): return [int(d) for d in str(n)]",
        "def digits(n): return digits(n // 10) + [n % 10] if n > 9 else [n]",
        "import functools\n@functools.lru_cache\ndef digits(n): return list(map(int, str(n)))",
        "def digits(n): return [int(d) for d in str(n)][::-1]",
        "def digits(n): raise NotImplementedError",
    ),
    (
        "class Account:\n    def __init__(self): self.total = 0\n"
        "    def add(self, x): self.total += x",
        "class Account:\n    total = 0\n    def add(self, x): self.total += x",
        "class Account:\n    total = 0\n    def add(self, x): Account.total += x",
        "class Account:\n    total = 0\n    def add(self, x): self.total = x",
    ),
    (
        "class Cart:\n    def __init__(self): self.items = []",
        "import dataclasses as d\n@d.dataclass\nclass Cart:\n"
        "    items: list = d.field(default_factory=list)",
        "import dataclasses as d\n@d.dataclass\nclass Cart:\n    items = []",
    ),
    (
        "def root(n):\n    if n < 0: raise ValueError('negative')\n    return n ** 0.5",
        "def root(n):\n    if n >= 0: return math.sqrt(n)\n    raise ValueError('negative')",
        "def root(n): return abs(n) ** 0.5",
        "def root(n): return n / 2",
        "def root(n): print(n ** 0.5)",
    ),
)
# Each check is some statements, an expression, and its value.
CHECKS = (
    ("pass", "bank.tags('a')", ["a"]),
    ("a = bank.Account(); a.add(5); a.add(2)", "a.total", 7),
    ("found = bank.digits(123)", "found.pop()", 3),
    ("c = bank.Cart(); c.items.append(1)", "c.items", [1]),
    ("pass", "bank.math.isclose(bank.root(2), 1.41421, rel_tol=1e-4)", True),
    ("pass", "bank.tags('b')", ["b"]),
    ("a = bank.Account(); a.add(4)", "a.total", 4),
    ("pass", "[1, 2, 3] == bank.digits(123)", True),
    ("pass", "len(bank.Cart().items)", 0),
    ("pass", "bank.root(4)", 2.0),
)
PYTEST = "import bank, pytest\n" + "".join(
    f"def test_{n}():\n    {setup}\n    assert ({expression}) == {value!r}\n"
    for n, (setup, expression, value) in enumerate(CHECKS)
)
PYTEST += "def test_error():\n    with pytest.raises(ValueError): bank.root(-1)\n"
EXAMPLES = {
    f"t{n}": f">>> {setup}\n>>> {expression}\n{value!r}".replace("bank.", "")
    for n, (setup, expression, value) in enumerate(CHECKS)
}
# What follows a failed example still runs, and leaves its state.
EXAMPLES["t4"] += "\n>>> tags.was_reached = True"
EXAMPLES["t5"] += "\n>>> tags.was_reached\nTrue"
EXAMPLES["u"] = ">>> root(-1)\nTraceback (most recent call last):\nValueError: negative"


def source_of(pieces):
    return "\n".join(["import math", *pieces, ""])


def generated():
    chance = random.Random(0)
    sources = [source_of(ways[1] for ways in PIECES), source_of(ways[2] for ways in PIECES)]
    for done in (5, 5, 5, 5, 4, 3, 3, 2):
        sources.append(source_of(map(chance.choice, chance.sample(PIECES, done))))
    return sources


SOLUTION = source_of(ways[0] for ways in PIECES)


def assert_same_scores(built, their_verdicts):
    for source, verdicts in zip(generated(), their_verdicts, strict=True):
        marks = built.runner.mark(built.suite, {"bank.py": source})
        assert [case.verdict == "passed" for case in marks.parts[0].cases] == verdicts, source
        assert marks.score == pytest.approx(100 * sum(verdicts) / len(verdicts), abs=0.01)
        assert not review_reasons(marks)
    assert all(their_verdicts[0]) and len(set(map(sum, their_verdicts))) >= 5


def test_scores_equal_pytests(build, tmp_path):
    folders = {
        tmp_path / f"plain{n}": {"bank.py": source, "test_bank.py": PYTEST}
        for n, source in enumerate(generated())
    }
    theirs = [list(verdicts.values()) for verdicts in plain_verdicts(folders)]
    assert_same_scores(build({"bank.py": SOLUTION}, {"test_bank.py": PYTEST}), theirs)


def doctests_verdicts(source, monkeypatch):
    module = ModuleType("bank")
    monkeypatch.setitem(sys.modules, "bank", module)
    exec(f"{source}__test__ = {EXAMPLES!r}", vars(module))
    tests = [test for test in doctest.DocTestFinder().find(module) if test.examples]
    return [not doctest.DocTestRunner(verbose=False).run(test, out=len).failed for test in tests]


def test_scores_equal_doctests(new, monkeypatch):
    theirs = [doctests_verdicts(source, monkeypatch) for source in generated()]
    with new({"bank.py": f"{SOLUTION}__test__ = {EXAMPLES!r}\n"}) as built:
        assert_same_scores(built, theirs)
