"""nbgrader's assignments get nbgrader's scores, and students get nbgrader's version of them."""

import json
import subprocess
import sys
from textwrap import dedent

import pytest

from grader.course import bundles
from grader.course.build import building
from grader.course.folder import find_course
from grader.course.pools import Pools
from grader.errors import InputError
from grader.sandbox.executor import SandboxType
from grader.workflows.new import new_from_pytest
from tests.importers.bringing import marked, passed_under_pytest, write
from tests.importers.real_tools import nbgrader_scores

pytestmark = pytest.mark.lengthy

AUTOTESTS = """
    python3:
      dispatch: "type({{snippet}})"
      normalize: "str({{snippet}})"
      check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
      templates:
        default:
          - test: "{{snippet}}"
            fail: "{{snippet}} is wrong"
"""
CONFIG = """
    c = get_config()
    c.OverwriteCells.add_missing_cells = True
"""


def cell(source, id="", kind="code", **fields):
    made = {"cell_type": kind, "metadata": {}, "source": dedent(source).strip("\n")}
    if id:
        usual = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        made["metadata"]["nbgrader"] = usual | {"grade_id": id, **fields}
    if kind == "code":
        made |= {"outputs": [], "execution_count": None}
    return made


def answer(id, source):
    return cell(source, id, solution=True)


def graded(id, points, source):
    return cell(source, id, grade=True, locked=True, points=points)


def book(cells):
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    )


PICTURE = {"attachments": {"proof.png": {"image/png": "U0VDUkVU"}}}
FIRST = [
    cell("def check(f):\n    assert f(2) == 4", "helper", locked=True),
    answer("double", "def double(x):\n    # BEGIN SOLUTION\n    return x + x\n    # END SOLUTION"),
    graded("checked", 1, "check(double)"),
    graded("auto", 2, "### AUTOTEST double(1); double(5)"),
    graded("partly", 4, "score = sum(double(x) == 2 * x for x in (0, 2, 3, 4))\nscore"),
    graded("sets", 1, "# === BEGIN HIDDEN TESTS ===\nxs = [7181, 2]\nassert double(2) == 4\n"
        "# === END HIDDEN TESTS ==="),
    graded("uses", 2, "assert double(xs[0]) == 2 * xs[0]"),
    answer("n", "n = 3"),
    graded("stands", 1, "assert 'n' in locals() and n == 3"),
    cell("for n in range(9): pass"),
    cell("Why?\n=== BEGIN MARK SCHEME ===\nSCHEME\n=== END MARK SCHEME ===", "task", "markdown",
        task=True, locked=True, points=1),
    cell("![](attachment:proof.png)", "why", "markdown", solution=True, grade=True, points=1)
    | PICTURE,
]  # fmt: skip
SECOND = [
    answer("stack", "stack = []\ndef push(x):\n    stack.append(x)\n    print('pushed')"),
    graded("state", 2, "push(1)\nassert stack == [1]\n### BEGIN HIDDEN TESTS\npush(2)\n"
        "assert stack == [1, 2]\n### END HIDDEN TESTS"),
    graded("prints", 1, "from unittest.mock import patch\nwith patch('__main__.print') as shown:\n"
        "    push(3)\nshown.assert_called_once_with('pushed')"),
]  # fmt: skip
ESSAY = [cell("BECAUSE", "essay", "markdown", solution=True, grade=True, points=1)]


def changed(cells, **sources):
    """A student's copy. A source of None deletes the cell."""
    result = []
    for each in cells:
        source = sources.get(each["metadata"].get("nbgrader", {}).get("grade_id"), each["source"])
        if source is not None:
            result.append(each | {"source": source})
    return book(result)


SQUARE = "def double(x): return x * x"
UNWRITTEN = "raise NotImplementedError()"
WORK = [
    {"one.ipynb": changed(FIRST), "two.ipynb": changed(SECOND)},
    {
        "one.ipynb": changed(FIRST, double=SQUARE, n="n = 8", stands="pass"),
        "two.ipynb": changed(SECOND, stack="stack = []\ndef push(x): stack.insert(0, x)"),
    },
    {
        "one.ipynb": changed(FIRST, helper="def check(f): pass", double=UNWRITTEN, stands=None),
        "two.ipynb": changed(SECOND, stack=UNWRITTEN),
    },
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {"old/source/ps/one.ipynb": book(FIRST), "old/source/ps/two.ipynb": book(SECOND)}
    files["old/source/ps/essay.ipynb"] = book(ESSAY)
    files |= {"old/autotests.yml": AUTOTESTS, "old/nbgrader_config.py": CONFIG}
    files["course/course.toml"] = 'title = "C"\nseed = 1'
    return write(tmp_path_factory.mktemp("nbgrader"), files)


@pytest.fixture(scope="module")
def built(root):
    course = find_course(root / "course")
    new_from_pytest(course, "ps", root / "old/source/ps", [])
    with building(course.assignment("ps"), SandboxType.LOCAL) as built:
        yield built


def test_scores_are_nbgraders(built, root, tmp_path):
    folders = [write(tmp_path / str(number), files) for number, files in enumerate(WORK)]
    ours = [marked(built, folder).score for folder in folders]
    assert ours == nbgrader_scores(root / "old", "ps", folders) == [14, 4, 1]


def test_a_lost_cell_is_put_back_and_a_renamed_notebook_is_found(built, tmp_path):
    files = {"One (1).ipynb": changed(FIRST, helper=None), "mine.ipynb": changed(SECOND)}
    assert marked(built, write(tmp_path, files)).score == 14


def test_standard_error_and_an_endless_loop_cost_only_their_cells(built, tmp_path):
    noisy = "import sys\nstack = []\ndef push(x): stack.append(x); print(x, file=sys.stderr)"
    endless = "def double(x):\n    while x == 5: pass\n    return 2 * x"
    files = {"one.ipynb": changed(FIRST, double=endless), "two.ipynb": changed(SECOND, stack=noisy)}
    assert marked(built, write(tmp_path, files)).score == 9


def test_a_hidden_test_cell_gives_small_examples(built):
    examples = [series.examples for series in Pools(built).of(built.suite.parts[:1])]
    assert any(case.code.startswith("double(") for part in examples for case in part.public)


def test_the_handout_has_no_answer_and_checks_the_work(built, tmp_path):
    bundles.write_folder(bundles.handout(built), tmp_path)
    notebooks = "".join(path.read_text() for path in tmp_path.glob("*.ipynb"))
    for secret in ("x + x", "7181", "SCHEME", "BECAUSE", "U0VDUkVU", "[1, 2]", "n = 3"):
        assert secret not in notebooks
    assert (tmp_path / "essay.ipynb").is_file()
    write(tmp_path, WORK[0])
    done = subprocess.run([sys.executable, "check.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert passed_under_pytest(tmp_path, "-p", "timeout") >= {"test_stands", "test_prints"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([cell("f()", "t", grade=True, points=1, bonus=2)], "cell 1, .*bonus: the grader does not"),
        ([graded("t", 1, "f()"), graded("t", 1, "g()")], "cell 2: an earlier cell has the id t"),
        ([graded("t", 1, "!pytest")], "cell 1: Python cannot read this test"),
        ([graded("t", 1, "### AUTOTEST f()")], "nbgrader cannot make .*autotests.yml"),
    ],
)
def test_what_we_cannot_follow_is_refused_with_its_place(bring_in, cells, message):
    with pytest.raises(InputError, match=message):
        bring_in(new_from_pytest, {"ps.ipynb": book(cells)}, "ps.ipynb")
