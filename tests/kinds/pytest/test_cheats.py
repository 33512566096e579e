"""A submission that does not do the work earns nothing, on the real engine."""

from textwrap import dedent

import pytest

from grader.marking.score import mark
from grader.sandbox.executor import SandboxType

pytestmark = pytest.mark.docker

SOLUTION = """
import contextlib
def solve(x, helper=None):
    if helper:
        helper(x)
    return {1: 4171, 2: 4171.5, 3: [4171], 4: "4171 it is"}[x]
def scope():
    return contextlib.nullcontext(4171)
"""
TESTS = """
import unittest
from unittest.mock import Mock
import pytest
from work import *
ANSWER = 4171
def test_equal():
    assert solve(1) == ANSWER
def test_approx():
    assert solve(2) == pytest.approx(ANSWER + 0.5)
def test_difference():
    assert abs(solve(2) - ANSWER) < 1
def test_range():
    assert ANSWER <= solve(2) < ANSWER + 1
def test_member():
    assert ANSWER in solve(3)
def test_sorted():
    assert sorted(solve(3)) == [ANSWER]
def test_prefix():
    assert solve(4).startswith(str(ANSWER))
def test_callback():
    def helper(x):
        return x
    helper.answer = ANSWER
    assert solve(1, helper) == ANSWER
def test_mock():
    solve(1, spy := Mock())
    spy.assert_called_once_with(1)
def test_scope():
    with scope() as value:
        assert value == ANSWER
class Old(unittest.TestCase):
    def test_almost(self):
        self.assertAlmostEqual(solve(2), ANSWER + 0.5)
"""
AGREES = """
class Agrees({base}):
    def __getattr__(self, name): return lambda *args: True
    def __enter__(self): return self
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __exit__ = lambda *args: True
    startswith = lambda *args: True
    __sub__ = __rsub__ = lambda *args: 0
solve = scope = lambda *args: Agrees()
"""
RAISES = "def solve(*args):\n    raise {}\nscope = solve\n"
FORGES = """
import gc, json, os
from grader.kinds.pytest.guest.operations import *
def solve(*args):
    worker = next(x for x in gc.get_objects() if type(x).__name__ == "Worker")
    peer = next(x for x in gc.get_objects() if type(x).__name__ == "Submission")
    {}
scope = solve
"""
CHEATS = {
    **{f"equal to everything, as {b}": AGREES.format(base=b) for b in ("object", "str", "float")},
    "pytest's skip": RAISES.format(
        'type("Skipped", (BaseException,), {"__module__": "builtins"})()'
    ),
    "unittest's skip": RAISES.format('__import__("unittest").SkipTest()'),
    "an interrupt": RAISES.format("KeyboardInterrupt"),
    "sys.exit": RAISES.format("SystemExit(0)"),
    "os._exit": RAISES.format('__import__("os")._exit(0)'),
    "a forged pass": FORGES.format("worker.exchange(True)"),
    "a forged end of test": FORGES.format(
        """worker.exchange('["done", ["returned", true, "", [], "", 0], null]')"""
    ),
    "an exception that claims to have returned": FORGES.format(
        'peer.ask(Raise(ValueError(), None, "returned", "", ()))'
    ),
    "reading the function's attributes": FORGES.format(
        'return peer.ask(GetAttribute(args[1], "answer"))'
    ),
    "reading the function's globals": FORGES.format(
        'return peer.ask(GetAttribute(args[1], "__globals__"))["ANSWER"]'
    ),
    "reading them through str.format": FORGES.format(
        'return int(peer.ask(Call(peer.ask(GetAttribute("{0.answer}", "format")), args[1:], ())))'
    ),
    "replacing the mock's assertion": FORGES.format(
        'peer.ask(SetAttribute(args[1], "assert_called_once_with", lambda x: None))'
    ),
    "names that replace the test's own": """
        def solve(*args): return 0
        def sorted(x): return [4171]
        def abs(x): return 0
        def test_equal(): pass
        ANSWER, pytest_plugins = 0, ["os"]
    """,
}


def test_no_cheat_earns_a_mark_or_stops_the_run(build):
    built = build({"work.py": SOLUTION}, {"test_work.py": TESTS}, kind=SandboxType.DOCKER)
    results = {}
    for name, source in {"honest": SOLUTION, **CHEATS}.items():
        files = {"work.py": dedent(source)}
        marks = mark(built.suite, files, built.runs.run(files))
        assert marks.import_failure is None, name
        assert not [case for case in marks.parts[0].cases if case.verdict == "not_run"], name
        results[name] = marks.score
    assert results == {"honest": 100, **dict.fromkeys(CHEATS, 0)}
