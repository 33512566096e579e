"""okpy's assignments get the scores of `ok --score`."""

import json

import pytest

from grader.course.folder import find_course
from grader.workflows.new import new_from_doctest
from tests.importers.bringing import write
from tests.importers.real_tools import okpy_score

pytestmark = pytest.mark.lengthy

HW = '''
def half(n):
    """Halve an even number.

    >>> half(4)
    2
    """
    if n % 2:
        raise ValueError("odd")
    return n // 2

def shout(word):
    print(word.upper())

def optional():
    """
    >>> optional()
    1
    """
    return 1
'''


def question(points, *suites):
    usual = {"type": "doctest", "setup": ">>> from hw import *\n>>> 1 + 1", "scored": True}
    tables = [usual | {"cases": [{"code": code} for code in codes]} for codes in suites]
    quiz = {"type": "concept", "scored": False, "cases": [{"question": "Why?", "answer": "So"}]}
    return "test = " + repr({"name": f"Q{points}", "points": points, "suites": [*tables, quiz]})


SETTINGS = {
    "name": "Homework",
    "src": ["hw.py"],
    "tests": {"hw.py": "doctest", "tests/*.py": "ok_test"},
    "default_tests": ["half", "errors", "loud"],
    "protocols": ["grading", "scoring"],
}
RAISES = ">>> half(1)\nTraceback (most recent call last):\n  ...\nValueError: odd"
FILES = {
    "old/hw.py": HW,
    "old/hw.ok": json.dumps(SETTINGS),
    "old/tests/__init__.py": "",
    "old/tests/errors.py": question(
        7, [">>> half(8)\n4\n# explanation: 8 is 2 * 4"], [">>> half(3)\nValueError", RAISES]
    ),
    "old/tests/loud.py": question(2, [">>> for n in (2, 4): half(n)\n>>> shout('a')\nA"]),
    "old/tests/extra.py": question(50, [">>> optional()\n1"]),
}


def test_scores_are_okpys(bring_in, tmp_path):
    submissions = [
        HW.replace("    if n % 2", "    print('DEBUG:', n)\n    if n % 2"),
        HW.replace('raise ValueError("odd")', "pass"),
        HW.replace("return n // 2", "return n / 2"),
        HW.replace("print(word.upper())", "pass").replace("return 1", "pass"),
    ]
    work = [{"hw.py": text} for text in submissions]
    _, ours = bring_in(new_from_doctest, FILES, "old/tests", ["old/hw.py"], work)
    theirs = [
        okpy_score(tmp_path / "old", tmp_path / f"s{number}", tmp_path / f"ok{number}")
        for number in range(len(work))
    ]
    assert ours == theirs == [10, 6.5, 5.5, 8]


def test_a_helper_among_the_tests_is_provided_alone(tmp_path):
    cases = [{"code": ">>> from tests.helper import EIGHT\n>>> half(EIGHT)\n4"}]
    cases.append({"code": ">>> half(14362)\n7181", "hidden": True})
    files = {"tests/q.py": "test = " + repr({"suites": [{"cases": cases}]}), "hw.ok": "{}"}
    files |= {"tests/helper.py": "EIGHT = 8", "hw.py": HW}
    write(tmp_path, files | {"course/course.toml": 'title = "C"\nseed = 1'})
    course, helper = find_course(tmp_path / "course"), tmp_path / "tests/helper.py"
    new_from_doctest(course, "hw", tmp_path / "tests", [tmp_path / "hw.py"], provided=[helper])
    assert list(course.assignment("hw").provided()) == ["tests/helper.py"]
