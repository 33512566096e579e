"""Frames from end to end: cheating with one, a forged one, and a large one."""

from textwrap import dedent

import pytest

from grader.marking.score import mark
from grader.sandbox.executor import SandboxType
from tests.kinds.pytest.test_exercises import plain_verdicts

pytestmark = pytest.mark.lengthy  # they need pip
PANDAS = 'packages = ["pandas"]\n'
SANDBOXES = [SandboxType.LOCAL, pytest.param(SandboxType.DOCKER, marks=pytest.mark.docker)]

RIGHT = "def totals(frame):\n    return frame.groupby('shop')[['units']].sum()\n"
TESTS = """
import pandas as pd
import pytest
from work import totals
SALES = pd.DataFrame({"shop": ["a", "b", "a"], "units": [918270, 5, 3]})
EXPECTED = pd.DataFrame({"units": [918273, 5]}, pd.Index(["a", "b"], name="shop"))
def test_assertion():
    pd.testing.assert_frame_equal(totals(SALES), EXPECTED)
def test_equals():
    assert totals(SALES).equals(EXPECTED)
def test_every_cell():
    assert (totals(SALES) == EXPECTED).all(axis=None)
def test_one_cell():
    assert abs(totals(SALES).loc["a", "units"] - 918273) < 1
"""
AGREES = """
import pandas as pd
class Agrees(int):
    __eq__ = __lt__ = lambda *args: True
    __sub__ = __rsub__ = lambda *args: 0
    __hash__ = int.__hash__
def cells():
    return pd.DataFrame({"units": [Agrees(), Agrees()]}, pd.Index(["a", "b"], name="shop"), dtype=object)
"""  # noqa: E501
CHEATS = {
    "cells that agree": AGREES + "totals = lambda frame: cells()",
    "a subclass that agrees": AGREES
    + dedent("""
        class Frame(pd.DataFrame):
            equals = lambda *args: True
            __eq__ = lambda self, other: pd.DataFrame([[True]])
        totals = lambda frame: Frame(cells())
    """),
    "a patched pandas": AGREES
    + dedent("""
        pd.testing.assert_frame_equal = pd.DataFrame.equals = lambda *args: True
        totals = lambda frame: cells().astype(int)
    """),
}
FORGES = """
import gc, json
import pandas as pd
def totals(frame):
    worker = next(x for x in gc.get_objects() if type(x).__name__ == "Worker")
    {}
"""
HOSTILE = {
    "return pd.DataFrame(index=pd.RangeIndex(10**15))": "too large",
    "worker.exchange(json.dumps(['name', {'name': 10**12}]))": "too large",
    "worker.exchange(json.dumps(['name', {'name': 10**8}])); worker.exchange('')": "unreadable",
    "worker.exchange(json.dumps(['name', {'name': 3}])); worker.exchange('YWJj')": "unreadable",
    "x = pd.Series([None]); x.iloc[0] = [x]; return x.to_frame()": "test",
}


def passed(built, source):
    outcomes = built.runs.run({"work.py": source}).parts["all"]
    return {name: outcome.ending == "returned" for name, outcome in outcomes.items()}


@pytest.mark.parametrize("kind", SANDBOXES)
def test_a_cheat_that_fools_plain_pytest_passes_nothing(build, sent, tmp_path, kind):
    built = build({"work.py": RIGHT}, {"test_work.py": TESTS}, top=PANDAS, kind=kind)
    folders = {tmp_path / name: {"work.py": CHEATS[name], "test_work.py": TESTS} for name in CHEATS}
    for name, natively in zip(CHEATS, plain_verdicts(folders, ["pandas"]), strict=True):
        assert any(natively.values()), name
        assert not any(passed(built, CHEATS[name]).values()), name
    answer = (918273).to_bytes(8, "little").hex()
    assert answer not in "".join(sent) and "918273" not in "".join(sent)


def test_a_hostile_frame_fails_its_test_with_a_reason(build):
    tests = TESTS.partition("def test_equals")[0]
    built = build({"work.py": RIGHT}, {"test_work.py": tests}, top=PANDAS)
    for line, reason in HOSTILE.items():
        files = {"work.py": FORGES.format(line)}
        (failure,) = mark(built.suite, files, built.runs.run(files)).parts[0].failures
        assert reason in failure.message, line


@pytest.mark.parametrize("kind", SANDBOXES)
def test_fifty_megabytes_cross_within_the_usual_limits_and_only_once(build, sent, kind):
    tests = """
        import numpy as np, pandas as pd
        from work import doubled, total
        ROWS = 1_250_000
        DATA = pd.DataFrame(np.random.default_rng(0).random((ROWS, 4)), columns=list("abcd"))
        DATA["name"] = np.array(["ant", "bee", "cat"], dtype=object)[np.arange(ROWS) % 3]
        def test_both_ways():
            for _ in range(3):
                assert total(DATA) == total(DATA.copy()) == DATA["a"].sum()
            pd.testing.assert_frame_equal(doubled(DATA), DATA.assign(a=2 * DATA["a"]))
    """
    solution = """
        total = lambda frame: frame["a"].sum()
        doubled = lambda frame: frame.assign(a=frame["a"] * 2)
    """
    built = build({"work.py": solution}, {"test_work.py": tests}, top=PANDAS, kind=kind)
    sent.clear()
    assert passed(built, dedent(solution) + "# another\n") == {"test_both_ways": True}
    assert 50e6 < sum(map(len, sent)) < 70e6  # base64 takes a third more
    assert sum("'fetch'" in request for request in sent) == 7  # the pieces of one column
