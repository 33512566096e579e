"""A master notebook of otter's gets otter's scores, and students get otter's version of it."""

import json

import pytest

from grader.errors import InputError
from grader.workflows.new import new_from_doctest
from tests.importers.real_tools import otter_scores
from tests.importers.test_from_nbgrader import book, cell

pytestmark = pytest.mark.lengthy


def raw(source):
    return cell(source, kind="raw")


def example(source, shown):
    result = {"output_type": "execute_result", "data": {"text/plain": shown}, "metadata": {}}
    return cell(source) | {"outputs": [result | {"execution_count": 1}]}


def question(settings, solution, *tests):
    return [
        *(raw(f"# BEGIN QUESTION\n{settings}"), raw("# BEGIN SOLUTION"), cell(solution)),
        *(raw("# END SOLUTION"), raw("# BEGIN TESTS"), *tests, raw("# END TESTS")),
        raw("# END QUESTION"),
    ]


def master(settings, *cells):
    return book(
        [raw(f"# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false\n{settings}"), *cells]
    )


MIDDLE = "def middle(xs):\n    return sorted(xs)[len(xs) // 2] # SOLUTION"
MASTER = master(
    "",
    *question("name: q1", "n = 3 #SOLUTION", example("n", "3")),
    *question(
        "name: q2\npoints: 6",
        MIDDLE,
        example("middle([7])", "7"),
        example("# HIDDEN\nmiddle([7181, 1, 2])", "2"),
    ),
    *question(
        "name: q3\npoints: 2\nall_or_nothing: true",
        "m = middle([5, 1, 9]) # SOLUTION",
        example("m > 0", "True"),
        example("# HIDDEN\nm", "5"),
    ),
    cell("for n in range(9): m = 0"),
)


def work(n="n = 3", middle=MIDDLE, m="m = middle([5, 1, 9])", checks=("q1", "q2", "q3")):
    cells = [cell('import otter\ngrader = otter.Notebook("lab.ipynb")')]
    for name, source in zip(("q1", "q2", "q3"), (n, middle, m), strict=True):
        cells.append(cell(source))
        if name in checks:
            cells.append(cell(f'grader.check("{name}")'))
    return {"lab.ipynb": book([*cells, cell("for n in range(9): m = 0")])}


def test_scores_are_otters(bring_in, tmp_path):
    submissions = [
        work(),
        work(middle="def middle(xs): return xs[len(xs) // 2]"),
        work(middle="def middle(xs): ...", m="m = ..."),
        work(checks=("q2", "q3")),  # so q1 is tested at the end
    ]
    _, ours = bring_in(
        new_from_doctest, {"old/lab.ipynb": MASTER}, "old/lab.ipynb", (), submissions
    )
    notebooks = [tmp_path / f"s{number}/lab.ipynb" for number in range(len(submissions))]
    assert ours == otter_scores(tmp_path / "old/lab.ipynb", notebooks) == [9, 4, 1, 8]
    starter = (tmp_path / "course/student_template/lab/lab.ipynb").read_text()
    assert "n = ..." in starter
    assert "7181" not in starter
    assert "sorted" not in starter


FUNCTIONS = """
    from otter.test_files import test_case
    OK_FORMAT = False
    name, SECRET = "q", 7181
    points = 3
    def near(a, b): return abs(a - b) < 0.1
    @test_case(points=1)
    def test_one(middle): assert near(middle([7]), 7)
    @test_case(hidden=True)
    def test_three(env): assert env["middle"]([SECRET, 1, 2]) == 2
"""


def test_test_functions_come_in_and_points_are_scaled(bring_in):
    files = {"tests/q.py": FUNCTIONS, "lab.py": MIDDLE}
    files["otter_config.json"] = json.dumps({"points_possible": 30, "show_hidden": True})
    wrong = {"lab.py": "def middle(xs): return xs[0]"}
    suite, scores = bring_in(new_from_doctest, files, "tests", ["lab.py"], [files, wrong])
    assert scores == [30, 10]
    assert "7181" not in str(suite.public_only())


def test_a_setting_that_we_cannot_follow_is_refused(bring_in):
    files = {"tests/q.py": FUNCTIONS, "lab.py": MIDDLE}
    files["otter_config.json"] = '{"score_threshold": 0.5}'
    with pytest.raises(InputError, match=r"otter_config\.json, score_threshold: the grader does"):
        bring_in(new_from_doctest, files, "tests", ["lab.py"])
