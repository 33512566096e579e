"""`verify` reports each kind of unfairness."""

import pytest

from grader.course.verify import verify
from grader.sandbox.executor import LocalExecutor

SETTINGS, CASES = "assignments/sums/assignment.toml", "assignments/sums/cases.py"
WRONG = 'title = "T"\nhint = "H"\nloses = ["{}"]\n[[edit]]\nold = "{}"\nnew = "{}"\n'


@pytest.fixture
def checks(build):
    def checks(status="failure"):
        with build() as built:
            return {c.name: c.detail for c in verify(built) if c.status == status and c.detail}

    return checks


def test_a_sound_assignment_passes(checks):
    assert checks() == {}


def test_faults_of_solutions_are_all_reported_in_one_run(change, checks):
    right = "def double(n): return n + n\ndef total(numbers): return sum(numbers)\n"
    change("reference/sums/accepted/careless.py", right.replace("n + n", "n * n"))
    change("reference/sums/accepted/greedy.py", f"{right}SPARE = bytearray(30 << 20)\n")
    change("reference/sums/wrong/harmless.toml", WRONG.format("double", "2 * number", "number * 2"))
    change("reference/sums/wrong/spreads.toml", WRONG.format("double", "return ", "return 1 + "))
    change("reference/sums/wrong/spreads.toml", 'old = "sum("', 'old = "return "')
    change("reference/sums/wrong/spreads.toml", 'new = "min("', 'new = "return 1 + "')
    change("student_template/sums/sums.py", "\ndef double(number):\n    return number * 2\n")
    found = checks()
    assert "double/" in found.pop("accepted/careless gets full marks")
    assert "With a fifth of each limit" in found.pop("accepted/greedy gets full marks")
    assert "No hidden case of double catches it" in found.pop("wrong/harmless is caught")
    assert "a part that it should keep: total/" in found.pop("wrong/spreads is caught")
    assert "It earns 40 in double" in found.pop("template gets nothing")
    assert "the template earns all 40" in found.pop("no whole part is passed without work")
    assert all(name.startswith("always ") for name in found)  # they keep the template's double


def test_faults_of_cases_are_all_reported_in_one_run(change, checks):
    generators = """
        import os
        def hidden(part, rng):
            if part == "double":
                return [case(part, n) for n in (os.getpid(), -1, 0)]
            return []
    """
    change(CASES, generators)
    found = checks()
    assert "in double" in found["always 0 gets nothing"]
    assert (
        "Give every part hidden cases" in found["memorising the public cases earns almost nothing"]
    )
    assert "hidden cases of double changed" in found["building twice gives the same cases"]


def test_one_answer_that_fits_many_cases_is_reported(change, checks):
    same = "[Case('n', [[n, 50 - n]]) if part == 'total' else case(part, n) for n in range(9, 14)]"
    change(CASES, f"def hidden(part, rng):\n    return {same}\n")
    assert "Always answering 50 earns" in checks()["no one answer earns marks"]


def test_weak_tests_in_a_mixed_assignment_are_named(change, checks):
    box = """
        class Box:
            def __init__(self, n):
                {}
            def __eq__(self, other):
                {}
    """
    change("reference/sums/sums.py", box.format("self.n = n", "return self.n == other.n"))
    change("student_template/sums/sums.py", box.format(*["raise NotImplementedError"] * 2))
    change(SETTINGS, '[[parts]]\nid = "more"\npoints = 5\ntests = "test_more.py"\n')
    change(SETTINGS, 'trusted = ["test_known"]\n')
    tests = """
        from sums import Box, double
        def test_plain():
            assert double(4) == 8
        def test_zero():
            assert double(0) == 0
        def test_exists():
            assert callable(double)
        def test_boxes():
            assert Box(1) == Box(1) and Box(1) != Box(2)
        def test_nested():
            assert Box(Box(1)).n.n.real is not None
        def test_known():
            assert Box(Box(2)).n.n.real is not None
    """
    change("assignments/sums/tests/test_more.py", tests)
    named = {name: detail.split("\n  ")[1:] for name, detail in checks().items()}
    assert named == {
        "template gets nothing": ["more/test_exists"],
        "an object that agrees with everything gets nothing": ["more/test_nested"],
    }
    assert "test_zero" in checks("passed")["no whole part is passed without work"]


def test_the_remaining_checks_can_each_fail(change, checks):
    change("assignments/sums/draw.py", "def double(case, output): return 1 / 0\n")
    change("reference/sums/wrong/forgotten.py", "")
    change("reference/sums/sums.py", "SPARE = bytearray(30 << 20)\n")
    change("assignments/sums/judge.py", "def double(case, output): pass\n")
    found = checks()
    assert "ZeroDivisionError" in found["the pictures can be drawn"]
    assert "forgotten.py is not read" in found["every file is read"]
    assert "With a fifth of each limit" in found["reference gets full marks"]
    for value in ("None", "True", "False", "0", "1", "-1", "[]"):
        assert "It earns 40 in double" in found[f"always {value} gets nothing"]


def test_a_hidden_case_that_repeats_a_shown_one_is_left_out(change, build):
    change(CASES, "def hidden(part, rng):\n    return [*public(part, rng), case(part, 77)]\n")
    with build() as built:
        assert [len(part.hidden) for part in built.suite.parts] == [1, 1]


def test_after_an_edit_to_a_known_mistake_only_that_one_is_run(change, checks, monkeypatch):
    notes = checks("passed")
    ran, run = [], LocalExecutor.run
    monkeypatch.setattr(LocalExecutor, "run", lambda *given: ran.append(given[2]) or run(*given))
    assert (checks("passed"), ran) == (notes, [])
    change("reference/sums/wrong/harmless.toml", WRONG.format("double", "2 * number", "number * 2"))
    assert list(checks()) == ["wrong/harmless is caught"]
    assert ["number * 2" in files["sums.py"] for files in ran] == [True]


def test_a_check_that_has_passed_is_made_again_after_an_edit(change, checks):
    assert checks() == {}
    change("assignments/sums/draw.py", "def double(case, output): return 1 / 0\n")
    assert list(checks()) == ["the pictures can be drawn"]
