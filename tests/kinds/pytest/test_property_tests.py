"""Suites written with hypothesis: they import, and every submission meets the same examples."""

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.marking.score import mark
from grader.sandbox.executor import SandboxType
from grader.workflows.new import new_from_pytest
from tests.samples import write

pytestmark = pytest.mark.lengthy  # they need pip

RIGHT = "def double(n):\n    return 2 * n\n\ndef size(n):\n    return abs(n)\n"
TESTS = """
from hypothesis import given, strategies
import work

@given(strategies.integers())
def test_double(n):
    assert work.double(n) == n + n

@given(strategies.integers(min_value=0))
def test_size(n):
    assert work.size(n) == n
"""


@pytest.fixture
def imported(course, tmp_path):
    write(tmp_path, {"work.py": RIGHT, "test_work.py": TESTS})
    found = find_course(course)
    told = new_from_pytest(found, "a", tmp_path / "test_work.py", [tmp_path / "work.py"])
    with building(found.assignment("a"), SandboxType.LOCAL) as built:
        yield built, told


def test_new_names_the_property_that_needs_no_work(imported):
    _, told = imported
    assert "Passed without any work, by code that returns its argument: test_size in work." in (
        told.found
    )


def test_a_students_failing_example_is_shrunk(imported):
    built, _ = imported
    files = {"work.py": RIGHT.replace("2 * n", "2 * n if n < 1000 else 0")}
    marks = mark(built.suite, files, built.runs.run(files))
    (failure,) = marks.parts[0].failures
    assert marks.score == 50
    assert "0 == (1000 + 1000)" in failure.message


def test_the_constants_in_a_submission_do_not_change_its_examples(imported, sent):
    built, _ = imported

    def calls(source):
        sent.clear()
        built.executor.run(built.suite, {"work.py": source})
        return [request for request in sent if "__call__" in request]

    usual = calls(RIGHT)
    assert len(usual) == 200
    assert calls(RIGHT + f"UNUSED = {list(range(918_200, 918_300))}\n") == usual
