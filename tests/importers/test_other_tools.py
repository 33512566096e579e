"""Tests written for otter, okpy and nbgrader come in as they are, and keep their points."""

import json

import pytest

from grader.errors import InputError
from grader.workflows.new import new_from_doctest, new_from_pytest
from tests.importers.bringing import notebook

pytestmark = pytest.mark.lengthy

LAB = "def middle(xs):\n    return sorted(xs)[len(xs) // 2]\nhour = 60 * 60\n"
UNSORTED = LAB.replace("sorted(xs)", "xs")
AGREEABLE = "class A:\n    __eq__ = lambda a, b: True\nhour = A()\nmiddle = lambda xs: A()"


def question(*cases, suite=(), **more):
    return {"name": "q", "suites": [{"cases": list(cases), **dict(suite)}], **more}


OTTER = {
    "q1": question(
        {"code": ">>> type(hour) is int\nTrue", "hidden": False},
        {"code": ">>> hour == 3600\nTrue"},
        points=[1, 2],
    ),
    "q2": question(
        {"code": ">>> middle([3, 1, 2])\n2", "points": 3},
        {"code": ">>> middle([7])\n7", "hidden": False},
        {"code": ">>> middle([1, 5, 6])\n5", "hidden": True},
        points=4,
    ),
}


def public_names(suite):
    return [case.name for case in suite.parts[0].public]


def test_otters_cases_are_marked_one_by_one(bring_in):
    files = {f"tests/{name}.py": f"test = {table!r}" for name, table in OTTER.items()}
    work = [{"lab.ipynb": notebook(code)} for code in (LAB, UNSORTED, AGREEABLE)]
    suite, scores = bring_in(new_from_doctest, files | work[0], "tests", ["lab.ipynb"], work)
    assert scores == [7, 4, 0]
    assert public_names(suite) == ["test_q1_1", "test_q2_2"]


def test_otters_tests_in_a_notebook_stay_out_of_the_starter(bring_in, tmp_path):
    book = json.loads(notebook(LAB)) | {"metadata": {"otter": {"tests": OTTER}}}
    suite, _ = bring_in(new_from_doctest, {"lab 1.ipynb": json.dumps(book)}, "lab 1.ipynb")
    assert suite.parts[0].points == 7
    assert "3600" not in (tmp_path / "course/student_template/lab/lab_1.ipynb").read_text()


def test_okpy_marks_a_question_as_a_whole(bring_in):
    middle = question(
        {"code": "\n  >>> middle(ONE)\n  7\n  >>> middle([])  # empty\n  IndexError\n  "},
        {"code": ">>> middle([3, 1, 2])\n2", "hidden": True},
        suite={"setup": "\n  >>> from lab import *\n  >>> ONE = [7]\n  "},
        points=2,
    )
    middle["suites"].append({"type": "concept", "cases": [{"question": "Why?", "locked": True}]})
    tables = {"01": middle, "02": question({"code": ">>> hour\n3600"})}
    files = {f"tests/{name}.py": f"test = {table!r}" for name, table in tables.items()}
    files |= {"lab.py": LAB, "lab.ok": "{}"}
    work = [{"lab.py": code} for code in (LAB, UNSORTED)]
    suite, scores = bring_in(new_from_doctest, files, "tests", ["lab.py"], work)
    assert scores == [3, 1]
    assert public_names(suite) == ["test_01_public", "test_02"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"test = {question({'code': '', 'locked': True})}", "q.py: test q is locked"),
        (f"test = {question(suite={'type': 'scheme'})}", "of the type scheme"),
        (f"test = {question({}, points=[1, 2])}", "has 1 cases, but 2 points"),
        (f"test = {question({'points': 3}, points=1)}", "its cases are worth 3"),
        ("test = {'suites': 3}", "q.py: in test q, suites"),
        ("\ntest = {'suites': open('x')}", "q.py, line 2: `test` must hold only plain"),
        (f"test = {question({'weight': 2})}", "cases.0.weight: the grader does not know"),
        (f"test = {question(suite={'setup': '>>> 1'}, bonus=1)}", "q, bonus: the grader does not"),
        ("OK_FORMAT = False\n@test_case(points=x)\ndef f(): pass", "line 2: this must be a plain"),
        ("x = 1", "has no test in the format"),
        ("test = " + repr(question({"code": ">>> hour\n1"})), "q.py: the solution fails q_1"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_file(bring_in, text, message):
    with pytest.raises(InputError, match=message):
        bring_in(new_from_doctest, {"tests/q.py": text, "lab.py": LAB}, "tests", ["lab.py"])


CUBES = """
    def cubes(n):
        ### BEGIN SOLUTION
        return [i**3 for i in range(1, n + 1)]
        ### END SOLUTION
    def total(n):
        return sum(cubes(n))  # SOLUTION
"""
VALUES = """
    assert cubes(2) == [1, 8]
    ### BEGIN HIDDEN TESTS
    assert cubes(41)[-1] == 68921
    ### END HIDDEN TESTS
"""
CALLS_CUBES = """
    from unittest import TestCase
    saved = cubes
    del cubes
    try:
        TestCase().assertRaises(NameError, total, 1)
    finally:
        cubes = saved
"""


def nbgrader(solution, *tests):
    book = json.loads(notebook(solution, *tests))
    for points, cell in enumerate(book["cells"][1:], 1):
        cell["metadata"]["nbgrader"] = {"grade": True, "grade_id": f"c-{points}", "points": points}
    return {"ps.ipynb": json.dumps(book)}


def test_nbgraders_cells_are_tests_whatever_the_students_copies_say(bring_in, tmp_path):
    right = nbgrader(CUBES, VALUES, CALLS_CUBES)
    work = [
        right,
        nbgrader(CUBES.replace("sum(cubes(n))", "(n * (n + 1) // 2) ** 2"), VALUES, CALLS_CUBES),
        nbgrader(CUBES.replace("[i**3 for i in range(1, n + 1)]", "[1, 8]"), "pass", "pass"),
    ]
    suite, scores = bring_in(new_from_pytest, right, "ps.ipynb", submissions=work)
    assert scores == [3, 1, 2]
    assert public_names(suite) == ["test_c_1_public", "test_c_2"]
    assert "68921" not in (tmp_path / "course/student_template/lab/ps.ipynb").read_text()


def test_a_failing_test_cell_is_named(bring_in):
    with pytest.raises(InputError, match=r"ps\.ipynb, cell 3: the solution fails c_2"):
        bring_in(new_from_pytest, nbgrader(CUBES, VALUES, "assert total(1) > 5"), "ps.ipynb")
