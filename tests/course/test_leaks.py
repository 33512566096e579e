"""A value that only hidden tests use is trimmed from a handout, or else stops it."""

import pytest

from grader.course import bundles
from grader.course.leaks import find_leaks

pytestmark = pytest.mark.lengthy

SETTINGS, TESTS = "assignments/sums/assignment.toml", "assignments/sums/tests/"
PART = '[[parts]]\nid = "more"\npoints = 20\ntests = "test_more.py"\npublic = ["test_shown"]\n'
TOP = "import pathlib, pytest, unittest\nfrom sums import double\n"
BODY = "assert double(n) == n + n"
EACH = '@pytest.mark.parametrize("n", CASES)'
READ = 'n = int((pathlib.Path(__file__).parent / "{}" / "n.txt").read_text()); ' + BODY
TRIMMED = {
    "a name bound twice": f"CASES = [3]\n{EACH}\ndef test_shown(n): {BODY}\n"
    f"CASES = [918273645]\n{EACH}\ndef test_hidden(n): {BODY}",
    "one file name in two folders": f"def test_shown(): {READ.format('shown')}\n"
    f"def test_hidden(): {READ.format('hidden')}",
    "a fixture named as a parameter": "@pytest.fixture\ndef n(): return 918273645\nCASES = [3]\n"
    f"{EACH}\ndef test_shown(n): {BODY}\ndef test_hidden(n): {BODY}",
    "generated parameters": "def pytest_generate_tests(metafunc):\n"
    " if 'm' in metafunc.fixturenames: metafunc.parametrize('m', [3])\n"
    " if 'n' in metafunc.fixturenames: metafunc.parametrize('n', [918273645])\n"
    f"def test_shown(m): assert double(m) == 6\ndef test_hidden(n): {BODY}",
    "setUp": "class T(unittest.TestCase):\n def setUp(self):\n  self.a = 3\n  self.b = 918273645\n"
    f" def test_shown(self): n = self.a; {BODY}\n def test_hidden(self): n = self.b; {BODY}",
    "two names in one import": "from table import A, B\n"
    f"def test_shown(): n = A; {BODY}\ndef test_hidden(): n = B; {BODY}",
    "a helper named like setUp": "def setup_large(): return 918273645\n"
    f"def test_shown(): n = 3; {BODY}\ndef test_hidden(): n = setup_large(); {BODY}",
    "an inherited test": f"class Base:\n def test_shown(self): n = self.N; {BODY}\n"
    f"class TestIt(Base):\n N = 3\ndef test_hidden(): n = 918273645; {BODY}",
}
TABLE = f"""N = {{"a": 3, "b": 918273645}}
def test_shown(): n = N["a"]; {BODY}
def test_hidden(): n = N["b"]; {BODY}
"""


@pytest.fixture
def hand_out(change, build):
    change(SETTINGS, PART)

    def hand_out(tests):
        change(TESTS + "test_more.py", TOP + tests)
        with build() as built:
            bundle = bundles.handout(built)
            return bundle, find_leaks(built, bundle)

    return hand_out


@pytest.mark.parametrize("kind", TRIMMED)
def test_what_only_hidden_tests_reach_is_left_out(change, hand_out, kind):
    change(TESTS + "shown/n.txt", "3")
    change(TESTS + "hidden/n.txt", "918273645")
    change(TESTS + "table.py", "A, B = 3, 918273645\n")
    bundle, leaks = hand_out(TRIMMED[kind])
    assert [name for name, content in bundle.items() if b"918273645" in content] == []
    assert leaks.faults == []


def test_a_value_that_cannot_be_trimmed_stops_the_handout_until_it_is_shared(
    change, grader, course, tmp_path
):
    change(SETTINGS, PART)
    change(TESTS + "test_more.py", TOP + TABLE)
    command = ("handout", "sums", "--out", tmp_path / "out", "--sandbox", "local")
    fault = "tests/test_more.py, line 3: 918273645 is used only by hidden test test_hidden."
    assert fault in grader(*command, cwd=course, expect=1).stderr
    assert not (tmp_path / "out").exists()
    assert fault in grader("verify", "--sandbox", "local", cwd=course, expect=1).stdout
    change(SETTINGS, 'shared = ["N"]\n[limits]', "[limits]")
    grader(*command, cwd=course)


CHECK = "assert double(n) == want"
# How a public and a hidden test each get `n, want`, after what they share.
SHARED = {
    "a row": ("CASES = [(2, 4), (37, 74)]", "CASES[0]", "CASES[1]", "37"),
    "a row of public values": ("CASES = [(1, 2), (2, 4), (0, 0)]", "CASES[0]", "CASES[2]", "0"),
    "the public result": ("NS = [2, 4]", "NS[0], 4", "NS[1], 8", "4"),
    "a class": ("class Data: a = 2; b = 3", "Data.a, 4", "Data.b, 6", "3"),
    "a branch": ("def row(big): return (3, 6) if big else (2, 4)", "row(0)", "row(1)", "3"),
    "a text": (
        'ROWS = [[*map(int, r.split())] for r in "2 4\\n3 6".splitlines()]',
        *("ROWS[0]", "ROWS[1]", "3"),
    ),
    "a file": (
        "import json; ROWS = json.loads(pathlib.Path(__file__).with_name('rows.json').read_text())",
        *("ROWS['shown']", "ROWS['big']", "3"),
    ),
}


@pytest.mark.parametrize("kind", SHARED)
def test_hidden_data_beside_public_data_stops_the_handout_however_short(change, hand_out, kind):
    shared, shown, hidden, value = SHARED[kind]
    change(TESTS + "rows.json", '{"shown": [2, 4], "big": [3, 6]}')
    _, leaks = hand_out(
        f"{shared}\ndef test_shown(): n, want = {shown}; {CHECK}\n"
        f"def test_hidden(): n, want = {hidden}; {CHECK}\n"
    )
    place = "rows.json, line 1" if kind == "a file" else "test_more.py, line 3"
    assert leaks.faults[:-1] == [f"tests/{place}: {value} is used only by hidden test test_hidden."]


def test_what_set_up_builds_for_hidden_tests_alone_stops_the_handout(hand_out):
    _, leaks = hand_out(
        "class T(unittest.TestCase):\n def setUp(self):\n  self.a = double(1)\n"
        "  self.b = double(3)\n def test_shown(self): assert self.a == 2\n"
        " def test_hidden(self): assert self.b == 6\n"
    )
    assert leaks.faults[0] == "tests/test_more.py, line 6: self.b is used only by hidden tests."


def test_data_and_helpers_that_both_sorts_of_test_use_are_handed_out(hand_out):
    _, leaks = hand_out(
        """
import collections, time
Pair = collections.namedtuple("Pair", "left right")
@pytest.fixture
def items(): return [*Pair(5, 5), "a" * 3000 + "b"]
def check(got, want, unit=None):
    assert unit is None
    double(time.time())
    assert got == want, "it is not doubled"
def test_shown(items): assert double(items)
def test_hidden(items): check(double(Pair(items, 0).left), items + items)
"""
    )
    assert leaks.faults == []


def test_an_expected_value_in_a_comment_is_found(hand_out):
    tests = "def test_shown(): assert double(1) == 2  # and later 97462\n"
    _, leaks = hand_out(tests + "def test_hidden(): assert double(48731) == 97462")
    assert leaks.faults[0] == "test_more.py, line 2: 97462 is used only by hidden test test_hidden."


def test_a_hidden_test_that_comes_along_whole_is_found(hand_out):
    tests = f"if True:\n def test_shown(): n = 3; {BODY}\n def test_hidden(): n = 4; {BODY}"
    assert hand_out(tests)[1].faults[0] == "test_more.py, line 4: test_hidden is a hidden test."


def test_code_that_resembles_a_hidden_text_is_no_fault(hand_out):
    tests = "def test_shown(): assert double(len([10, 200])) == 4\n"
    _, leaks = hand_out(tests + "def test_hidden(): assert double('len([10, 200])')")
    assert leaks.faults == []


def test_an_example_in_the_text_is_only_noted(change, hand_out):
    change("assignments/sums/README.md", "\nDouble `hello, world` as well.\n")
    tests = "def test_shown(): assert double(1) == 2\n"
    _, leaks = hand_out(tests + "def test_hidden(): assert double('hello, world')")
    assert leaks.faults == []
    assert "'hello, world' is used only by hidden test test_hidden." in leaks.notes[0]


def test_a_hidden_case_in_the_text_and_a_misspelt_shared_name_are_faults(change, build):
    change("assignments/sums/cases.py", "def hidden(part, rng): yield case(part, 918273645)\n")
    change("assignments/sums/cases.py", "def case(part, n): return Case('n', [[n]])\n")
    change("assignments/sums/README.md", "Try 918273645.\n")
    change(SETTINGS, 'shared = ["READNE.md"]\n[limits]', "[limits]")
    with build() as built:
        faults = find_leaks(built, bundles.handout(built)).faults
    assert "918273645 is used only by hidden case double/hidden-n." in faults[0]
    assert faults[-1] == "shared has 'READNE.md', which is no file or name in the handout."
