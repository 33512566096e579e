"""An example is shown only if the reference meets nothing on it that it met in no test."""

import ast

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.course.pools import Pools
from grader.feedback.snippets.builder.situations import marked
from grader.feedback.snippets.guest.situations import start_noting
from grader.sandbox.executor import SandboxType
from tests.intake.downloads import write

CUBE_ROOT = """\
def root(cube):
    side = 0
    while side**3 < cube:
        side += 1
    return side
"""


def run_marked(source, *arguments):
    situations, names = start_noting(), {}
    exec(marked({"work.py": source})["work.py"], names)
    return names["f"](*arguments), situations


@pytest.mark.parametrize(
    ("body", "allowed", "ruled_out"),
    [
        ("return a if a > b else b", (3, 1), (2, 2)),
        ("return a // b", (6, 3), (7, 3)),
        ("return abs(b - a)", (1, 4), (4, 1)),
        ("return [5, 6][a - b]", (2, 1), (1, 2)),
        ("return sum([5, 6, 7][a : a + b])", (1, 2), (2, 2)),
        ("if a in {b}: a = 0\n    return a", (1, 2), (2, 2)),
        ("a -= b; return a * a", (5, 2), (2, 5)),
        ("left = a - b; return left * left", (5, 2), (2, 5)),
    ],
)
def test_an_odd_input_meets_a_new_situation_and_gets_the_same_answer(body, allowed, ruled_out):
    source, plain = f"def f(a, b):\n    {body}\n", {}
    exec(source, plain)
    _, usual = run_marked(source, *allowed)
    answer, met = run_marked(source, *ruled_out)
    assert answer == plain["f"](*ruled_out)
    assert met - usual


def pools_of(folder, solution, tests):
    part = '[[parts]]\nid = "work"\npoints = 1\ntests = "test_work.py"\n'
    files = {
        "course.toml": 'title = "C"\nseed = 1\n',
        "assignments/work/assignment.toml": f'title = "W"\nfile = "work.py"\n{part}',
        "assignments/work/tests/test_work.py": f"from work import *\n{tests}",
        "reference/work/work.py": solution,
        "student_template/work/work.py": "",
    }
    write(folder, files)
    with building(find_course(folder).assignment("work"), SandboxType.LOCAL) as built:
        pools = Pools(built)
        return pools.of(built.suite.parts), pools.for_audit(built.suite.parts[0])


def arguments_in(series):
    return {ast.literal_eval(case.code.rpartition("(")[2][:-1]) for case in series.examples.public}


@pytest.mark.lengthy
def test_students_see_only_cubes_and_an_audit_tries_other_numbers_too(tmp_path):
    tests = "def test_root():\n    assert [root(n) for n in (0, 1, 27, 125)] == [0, 1, 3, 5]\n"
    (shown,), (sure, *doubtful) = pools_of(tmp_path, CUBE_ROOT, tests)
    assert arguments_in(shown) == arguments_in(sure) == {8, 64}
    assert all(series.doubt for series in doubtful)
    assert set().union(*map(arguments_in, doubtful)) > {9, -1}


@pytest.mark.lengthy
def test_a_long_recursion_is_recorded_only_in_part_and_still_gives_examples(tmp_path):
    solution = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
    tests = "def test_small():\n    assert [fib(0), fib(1), fib(4)] == [0, 1, 3]\n"
    tests += "def test_large():\n    assert fib(27) == 196418\n"
    (shown,), _ = pools_of(tmp_path, solution, tests)
    assert arguments_in(shown) >= {2, 3, 10}
