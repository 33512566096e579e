"""A pass that plain pytest would not give, because data carries over, goes to a person."""

import pytest

from grader.kinds.pytest.host.carrying_over import CARRIES_OVER
from grader.marking.review import review_reasons

SOLUTION = "def twice(n):\n    return [n, n]\n"
TESTS = """
import pytest
from work import twice
@pytest.mark.parametrize("n", [1, 2, 3])
def test_twice(n):
    assert twice(n) == [n, n]
"""
CARRYING = (
    "def twice(n, found=[]):\n    found += [n, n]\n    return found\n",
    "FOUND = []\ndef twice(n):\n    FOUND.extend([n, n])\n    return FOUND\n",
    "class A:\n    found = []\ndef twice(n):\n    A().found += [n, n]\n    return A.found\n",
    "count = 1\ndef twice(n):\n    global count\n    count += 1\n    return [n] * count\n",
)
REMEMBERING = "def twice(n, memo={}):\n    return memo.setdefault(n, [n, n])\n"


@pytest.fixture
def marked(build):
    def marked(sources, solution=SOLUTION):
        built = build({"work.py": solution}, {"test_work.py": TESTS})
        found = [built.runs.mark({"work.py": source})[0] for source in sources]
        return [(marks.score, review_reasons(marks)) for marks in found]

    return marked


def test_data_that_carries_over_keeps_the_mark_and_asks_for_review(marked):
    assert marked([*CARRYING, REMEMBERING]) == [(100, [CARRIES_OVER])] * 4 + [(100, [])]


def test_nobody_is_doubted_for_what_the_reference_does_too(marked):
    assert marked(CARRYING[:1], solution=CARRYING[1]) == [(100, [])]


FRESH_START = """
import pytest, work

@pytest.mark.parametrize("turn", range(3))
def test_it(turn, capsys, monkeypatch, tmp_path):
    assert work.count() == 1
    assert work.rounded(2.4) == 2 and not work.is_marked()
    assert capsys.readouterr().out == ""
    HABIT
"""
WORK = """
import math
seen = []
class Noisy:
    def __del__(self): print("gone")
def count():
    seen.append(Noisy())
    [[] for _ in range(20000)]
    return len(seen)
def rounded(x): return math.floor(x)
def is_marked(): return hasattr(math, "mark")
def mark(): math.mark = 1
def apply(function, *arguments): function(*arguments)
def read(path): return open(path).read()
"""


@pytest.mark.parametrize(
    "habit",
    [
        "pass",
        "work.mark()",
        "monkeypatch.setattr('math.floor', abs); assert work.rounded(2.4) == 2.4",
        "work.apply(setattr, work.math, 'mark', 1)",
        "(tmp_path / 'f').write_text(str(turn)); assert work.read(tmp_path / 'f') == str(turn)",
    ],
)
def test_a_test_leaves_nothing_for_the_next_though_they_may_share_a_process(build, habit):
    built = build({"work.py": WORK}, {"test_work.py": FRESH_START.replace("HABIT", habit)})
    assert not any(case.input[2] for case in built.suite.parts[0].hidden)  # not in sequence
    outcomes = built.runs.run({"work.py": WORK + "# a student"}).parts["all"]
    assert [outcome.ending for outcome in outcomes.values()] == ["returned"] * 3


def test_memory_that_a_test_reserved_and_never_touched_is_free_for_the_next(build):
    work = {"work.py": "kept = []\ndef reserve():\n    kept.append(bytes(100 << 20))\n"}
    tests = "import pytest, work\n@pytest.mark.parametrize('n', range(4))\n"
    built = build(work, {"test_work.py": tests + "def test_it(n): work.reserve()"})
    assert {outcome.ending for outcome in built.runs.run(work).parts["all"].values()} == {
        "returned"
    }
