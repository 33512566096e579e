"""How a test ends, and what that costs."""

import pytest

from grader.errors import GraderFault
from grader.kinds.pytest.host import process

SOLUTION = "def first(n):\n    return n\ndef second(n):\n    return [n]\n"
TESTS = """
import pytest
from work import first, second
pytestmark = pytest.mark.public
@pytest.mark.parametrize("n", [1, 2, 3])
def test_first(n):
    assert first(n) == n
def test_second():
    assert list(second(5)) == [5]
"""
LIMITS = "[limits]\ncpu_seconds = 0.2\nwall_seconds = 0.2\nmemory_mb = 64"


@pytest.fixture
def run(build):
    built = build({"work.py": SOLUTION}, {"test_work.py": TESTS}, top=LIMITS)
    return lambda source: list(built.runs.run({"work.py": source}).parts["all"].values())


def endings(outcomes):
    return [outcome.ending for outcome in outcomes]


def test_each_failure_is_told_in_the_students_terms(run):
    wrong, raised, waits, missing = run(
        "def first(n):\n    print('at', n)\n    return input() if n == 3 else 7 // (2 - n)"
    )
    assert wrong.message == "The test failed: assert 7 == 1\n +  where 7 = first(1)"
    assert wrong.printed == "at 1\n"
    assert raised.message.startswith("ZeroDivisionError")
    assert raised.frames == (("work.py", 3, "first"),)
    assert waits.ending == "input"
    assert (missing.ending, missing.message) == ("missing", "There is nothing named second.")


@pytest.mark.parametrize(
    ("body", "ending"),
    [("while True: pass", "cpu"), ("__import__('time').sleep(60)", "wall")],
)
def test_a_function_that_never_returns_costs_only_its_own_tests(run, body, ending):
    outcomes = run(f"{SOLUTION}def first(n):\n    {body}")
    assert endings(outcomes) == [ending, ending, "not_run", "returned"]


def test_an_endless_generator_is_a_time_out(run):
    outcomes = run(f"{SOLUTION}def second(n):\n    while True: yield n")
    assert endings(outcomes) == ["returned"] * 3 + ["cpu"]


def test_a_small_reply_that_is_huge_on_the_host_fails_its_own_test(run):
    outcomes = run(f"{SOLUTION}def second(n):\n    return range(10**10)")
    assert endings(outcomes) == ["returned"] * 3 + ["rejected"]


def test_a_test_finds_the_module_as_the_last_one_left_it(run):
    source = f"{SOLUTION}calls = []\ndef first(n):\n    calls.append(n)\n    return sum(calls)"
    assert endings(run(source)) == ["returned", "rejected", "rejected", "returned"]


@pytest.mark.lengthy
def test_a_tests_own_timeout_is_kept_and_the_rest_still_run(build):
    tests = TESTS.replace("def test_first", "@pytest.mark.timeout(2)\ndef test_first")
    built = build({"work.py": SOLUTION}, {"test_work.py": tests})
    slow = f"{SOLUTION}def first(n):\n    __import__('time').sleep(2.2 * (n == 1))\n    return n"
    outcomes = built.runs.run({"work.py": slow}).parts["all"].values()
    assert endings(outcomes) == ["wall"] + ["returned"] * 3


def test_parameters_named_by_the_submissions_constants_are_still_found(build):
    tests = """
        import pytest
        from work import YES, answer
        @pytest.mark.parametrize("wanted", [YES])
        def test_answer(wanted):
            assert answer() == wanted
    """
    built = build({"work.py": "YES = 1\nanswer = lambda: YES"}, {"test_work.py": tests})
    outcomes = built.runs.run({"work.py": "YES = 'y'\nanswer = lambda: YES"}).parts["all"]
    assert outcomes["test_answer[1]"].ending == "returned"


def test_a_missing_pytest_is_a_fault_and_not_a_zero(run, monkeypatch):
    monkeypatch.setattr(process, "find_spec", lambda name: None)
    monkeypatch.setattr("grader.sandbox.executor.RETRY_AFTER", ())
    with pytest.raises(GraderFault, match="pip install pytest pytest-timeout"):
        run(SOLUTION + "\n")
