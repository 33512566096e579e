"""With no judge, a result must have the reference's types. Only a tuple may stand for a list."""

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.parts.pictures import picture_of
from grader.sandbox.executor import SandboxType
from tests.importers.bringing import write

RESULTS = {
    "ordered": "sorted(items)",
    "unordered": "set(items)",
    "nested": "{'rows': [sorted(items)]}",
    "counts": "{item: 0.5 for item in items}",
    "judged": "set(items)",
}
PARTS = "".join(f'[[parts]]\nid = "{id}"\npoints = 10\n' for id in RESULTS)
CASES = "from grader import Case\ndef hidden(part, rng): return [Case('a', [[3, 1, 2]])]\n"


def source(results):
    return "".join(f"def {id}(items): return {result}\n" for id, result in results.items())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = {
        "course.toml": 'title = "C"\nseed = 1',
        "assignments/a/assignment.toml": f'title = "A"\nfile = "a.py"\n{PARTS}',
        "assignments/a/cases.py": CASES,
        "assignments/a/judge.py": "def judged(case, output): assert output == [1, 2, 3]",
        "assignments/a/draw.py": "def unordered(case, output): return case.expected, output",
        "reference/a/a.py": source(RESULTS),
        "student_template/a/a.py": "",
    }
    course = find_course(write(tmp_path_factory.mktemp("course"), files))
    with building(course.assignment("a"), SandboxType.LOCAL) as built:
        yield built


def test_a_set_is_not_a_list_and_a_number_is_not_a_text_key(built):
    wrong = {
        "ordered": "set(items)",
        "unordered": "sorted(items)",
        "nested": "{'rows': [frozenset(items)]}",
        "counts": "{str(item): 0.5 for item in items}",
    }
    marks = built.runner.mark(built.suite, {"a.py": source(RESULTS | wrong)})
    assert [part.score for part in marks.parts] == [0, 0, 0, 0, 10]
    assert [part.cases[0].message for part in marks.parts[:3]] == [
        "It returned {1, 2, 3}, but the answer is [1, 2, 3]. It must be a list, not a set.",
        "It returned [1, 2, 3], but the answer is {1, 2, 3}. It must be a set, not a list.",
        "It returned {'rows': [{1, 2, 3}]}, but the answer is {'rows': [[1, 2, 3]]}.",
    ]


def test_equal_results_pass_in_any_order(built):
    right = {
        "ordered": "tuple(sorted(items))",
        "unordered": "dict.fromkeys(map(float, reversed(items))).keys()",
        "counts": "{item: 0.5 + 1e-14 for item in sorted(items)}",
    }
    assert built.runner.mark(built.suite, {"a.py": source(RESULTS | right)}).score == 50


def test_a_picture_gets_plain_json(built):
    (case,) = built.suite.parts[1].hidden
    assert picture_of(built.suite, "unordered", case, case.expected) == ([1, 2, 3], [1, 2, 3])
