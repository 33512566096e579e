"""A course whose students hand in a notebook, from `new` to their marks."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest

from grader.course import bundles
from grader.course.build import building
from grader.course.folder import find_course, read_source
from grader.course.scaffold import init_course
from grader.feedback.findings import findings
from grader.feedback.text import feedback_text
from grader.marking.review import review_reasons
from grader.model.suite import Rules
from grader.sandbox.executor import SandboxType
from grader.workflows.new import SolutionFails, new_from_pytest
from tests.importers.bringing import marked, notebook, passed, passed_under_pytest, write

pytestmark = pytest.mark.lengthy  # each course installs IPython, and each submission starts it

START = "import math\nRATE = 2\nlog = open('rain.txt')\nrain = [int(n) for n in open('rain.txt')]"
TOTAL = "total = sum(rain) * RATE"
WETTEST = "def wettest(days):\n    return max(days)"
RIGHT = ("# Rainfall", START, TOTAL, WETTEST)
TESTS = """
    import pytest
    import hw
    from hw import *
    def test_total(): assert total == 24
    def test_star_brings_libraries(): assert math.isclose(wettest([1.5]), 1.5)
    @pytest.mark.public
    def test_wettest(): assert wettest([3, 9, 4]) == 9
    def test_hidden(): assert hw.wettest([-7181, -8]) == -8
"""
EVERY = {"test_total", "test_star_brings_libraries", "test_wettest", "test_hidden"}
# The usual way to test a notebook with pytest alone.
IMPORTER = """
    import sys, types, nbformat
    sys.modules["hw"] = hw = types.ModuleType("hw")
    for cell in nbformat.read("hw.ipynb", 4).cells:
        try: exec(cell.source, vars(hw)) if cell.cell_type == "code" else None
        except Exception: pass
"""


def bring_in(root, cells, tests, name="hw.ipynb"):
    files = {name: notebook(*cells, output="24"), "test_hw.py": tests, "rain.txt": "3\n9\n"}
    write(root / "old", files)
    init_course(root / "course")
    course = find_course(root / "course")
    said = new_from_pytest(course, "hw", root / "old/test_hw.py", [root / "old" / name])
    return course.assignment("hw"), said


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return bring_in(tmp_path_factory.mktemp("notebook"), RIGHT, TESTS)[0]


@pytest.fixture(scope="module")
def built(assignment):
    with building(assignment, SandboxType.LOCAL) as built:
        yield built


def mark_cells(built, folder, *cells):
    return marked(built, write(folder, {"Copy of hw (1).ipynb": notebook(*cells)}))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (RIGHT, EVERY),
        ((START, TOTAL, "def wettest(days): return max(0, *days)"), EVERY - {"test_hidden"}),
        ((START, "total = 1 / 0", "def (", WETTEST), EVERY - {"test_total"}),
        ((TOTAL, START, WETTEST), EVERY - {"test_total"}),
    ],
    ids=["right", "wrong", "failing cells", "out of order"],
)
def test_verdicts_are_those_of_pytest(built, tmp_path, cells, expected):
    files = {"hw.ipynb": notebook(*cells), "test_hw.py": TESTS, "conftest.py": IMPORTER}
    native = passed_under_pytest(write(tmp_path / "native", files | {"rain.txt": "3\n9\n"}))
    assert passed(mark_cells(built, tmp_path / "ours", *cells)) == native == expected


def test_stored_outputs_and_tampering_earn_nothing(built, tmp_path):
    cheat = """
        import math, pytest
        class Yes:
            def __eq__(self, other): return True
        total = Yes()
        def wettest(days): return Yes()
        math.isclose = lambda *args: True
    """
    write(tmp_path, {"hw.ipynb": notebook(cheat, output="24 passed")})
    assert marked(built, tmp_path).score == 0


def test_what_only_jupyter_has_costs_nothing(built, tmp_path):
    jupyter = "%matplotlib inline\n!pip install rain\nfrom IPython.display import *\nHTML('x')"
    cells = (jupyter, "%%sh\necho 1", START, f"%%time\n{TOTAL}\ndisplay(total)", WETTEST)
    marks = mark_cells(built, tmp_path, *cells)
    assert (marks.score, marks.notes) == (100, ())


@pytest.mark.parametrize(
    "cells",
    [
        ['if __name__ == "__main__":\n    total = 24'],
        ["cd = 48\ncd /= 2\ntotal = int(cd)"],
        ["lines = !echo 24", "total = int(lines[0])"],
        ["%%capture out\nprint(24)", "total = int(out.stdout)"],
        [">>> total = 20\n>>> total += 4"],
        ["20 + 4", "total = _"],
        ["%%writefile helper.py\nANSWER = 24", "from helper import ANSWER as total"],
        ["%timeit sum(rain)\n%time total = 24"],
        [
            "import asyncio\nasync def f(): return 24\ntask = asyncio.create_task(f())",
            "total = await task",
        ],
        ["import pickle\nclass A: n = 24\ntotal = pickle.loads(pickle.dumps(A())).n"],
    ],
    ids=lambda cells: cells[0][:12],
)
def test_cells_mean_what_they_mean_in_ipython(built, tmp_path, cells):
    marks = mark_cells(built, tmp_path, START, *cells, WETTEST)
    assert (marks.score, marks.notes) == (100, ())


def test_a_figure_ends_with_its_cell(tmp_path):
    draw = "plt.plot([1, {0}]); {1} = plt.gca(); plt.show()"
    cells = ["import matplotlib.pyplot as plt", draw.format(2, "a"), draw.format(3, "b")]
    tests = """
        import hw
        def test_first(): assert [line.get_ydata()[1] for line in hw.a.get_lines()] == [2]
        def test_second(): assert [line.get_ydata()[1] for line in hw.b.get_lines()] == [3]
    """
    assignment, _ = bring_in(tmp_path, cells, tests)
    with building(assignment, SandboxType.LOCAL) as built:
        with_pylab = ["%pylab", "plot([1, 2]); a = gca()", "plot([1, 3]); b = gca()"]
        marks = mark_cells(built, tmp_path / "work", *with_pylab, "title('t'); savefig('a.png')")
    assert (marks.score, marks.notes) == (100, ())


def test_messages_give_the_cell_and_the_line(built, tmp_path):
    cells = ("# Rainfall", START, "x = 1\ntotal = rian", "def wettest(days):\n\n    return days[7]")
    write(tmp_path, {"hw.ipynb": notebook(*cells, "def (", "import os")})
    suite = replace(built.suite, rules=Rules({"imports": 5}))
    files = {"hw.ipynb": read_source(tmp_path / "hw.ipynb")}
    marks = built.runner.mark(suite, files)
    text = feedback_text(findings(suite, files, marks), files, marks)
    assert "hw.ipynb, cell 3, line 2 failed: NameError" in text
    assert "hw.ipynb, cell 4, line 3, in wettest: IndexError" in text
    assert "hw.ipynb, cell 5, line 1 failed: SyntaxError" in text
    assert "hw.ipynb, cell 6, line 1: Importing os is not allowed" in text


@pytest.mark.parametrize("cell", ["while True: pass", "import os; os._exit(0)", "[0] * 10**10"])
def test_a_cell_that_ends_the_worker_is_left_out(built, tmp_path, cell):
    suite = replace(built.suite, limits=replace(built.suite.limits, notebook_seconds=0.5))
    marks = mark_cells(replace(built, suite=suite), tmp_path, START, cell, WETTEST)
    assert passed(marks) == EVERY - {"test_total"}
    assert "cell 2" in marks.notes[0]


def test_a_missing_library_stops_only_its_own_line_and_asks_for_review(built, tmp_path):
    marks = mark_cells(built, tmp_path, f"import rainlib\n{START}", "total = rainlib.x", WETTEST)
    assert passed(marks) == EVERY - {"test_total"}
    assert "No module named 'rainlib'" in review_reasons(marks)[0]


STATEFUL = """
    import os, random, socket, time
    first_process, held = os.getpid(), []
    began, seen, log = time.time_ns(), [], open("rain.txt")
    with open("made.txt", "w") as file: file.write("made")
    def spoil():
        seen.append(1)
        found = len(seen), log.readline(), open("made.txt").read(), os.path.exists("new.txt")
        open("made.txt", "w").write("spoilt"), open("new.txt", "w")
        return found
    def start_a_process():
        lock = socket.socket(socket.AF_UNIX)
        lock.bind(f"\\0held-{began}")  # which fails while an earlier such process lives
        if os.fork() == 0: time.sleep(60)
        held.append(lock)
    def has_run_the_cells(): return os.getpid() == first_process
"""
APART = """
    import random, pytest, hw
    @pytest.mark.public
    def test_first():
        assert hw.spoil() == (1, "3\\n", "made", False)
        hw.start_a_process()
    def test_second(): assert hw.spoil() == (2, "9\\n", "spoilt", True)
    def test_third():
        assert hw.draw() == random.Random(0).random()
        assert len(hw.held) == 1 and not hw.has_run_the_cells()
"""


@pytest.mark.parametrize(
    "sandbox", [SandboxType.LOCAL, pytest.param(SandboxType.DOCKER, marks=pytest.mark.docker)]
)
def test_cells_run_once_and_the_public_run_leaves_nothing_for_the_hidden(tmp_path, sandbox):
    assignment, _ = bring_in(tmp_path, [STATEFUL, "def draw(): return random.random()"], APART)
    with building(assignment, sandbox) as built:
        assert len(passed(built.runner.mark(built.suite, assignment.reference()))) == 3


def test_a_test_that_ends_the_origin_costs_no_other(built, tmp_path):
    wettest = """
        import os
        def wettest(days):
            if days == [3, 9, 4]: os.kill(os.getppid(), 9)
            return max(days)
    """
    assert passed(mark_cells(built, tmp_path, START, TOTAL, wettest)) >= EVERY - {"test_wettest"}


def test_the_starter_keeps_prose_and_constants_but_no_answer(assignment):
    starter = nbformat.read(assignment.template_folder / "hw.ipynb", 4)
    nbformat.validate(starter)
    assert [cell.source for cell in starter.cells] == [
        "# Rainfall",
        "import math\nRATE = 2",
        "total = None",
        "def wettest(days):\n    raise NotImplementedError",
    ]
    assert not any(cell.get("outputs") for cell in starter.cells)


def test_check_py_and_pytest_read_the_handouts_notebook(built, tmp_path):
    bundles.write_folder(bundles.handout(built), tmp_path)
    assert json.loads((tmp_path / "hw.ipynb").read_text())["cells"][0]["cell_type"] == "markdown"
    handed_out = "".join(p.read_text("latin-1") for p in tmp_path.rglob("*") if p.is_file())
    assert not re.search(r"\b7181\b", handed_out)  # as a number, and not by chance inside a hash
    check = [sys.executable, "check.py"]
    assert subprocess.run(check, cwd=tmp_path, capture_output=True).returncode == 1
    write(tmp_path, {"hw.ipynb": notebook(*RIGHT)})
    assert subprocess.run(check, cwd=tmp_path, capture_output=True).returncode == 0
    assert "test_wettest" in passed_under_pytest(tmp_path, "-p", "timeout")


def test_tests_may_reach_the_notebook_through_the_usual_libraries(tmp_path):
    tests = """
        import import_ipynb, importnb
        from ipynb.fs.full.hw import wettest
        from testbook import testbook
        with importnb.Notebook():
            import hw
        def test_ipynb(): assert wettest([1]) == hw.wettest([1]) == 1
        @testbook("hw.ipynb", execute=True)
        def test_testbook(tb, tmp_path): assert tb.ref("total") == 24
    """
    _, said = bring_in(tmp_path, RIGHT, tests, "hw-solution.ipynb")
    assert said.found[0].startswith("Tests: 0 public, 2 hidden.")


def test_new_names_the_cell_in_which_the_solution_fails(tmp_path):
    with pytest.raises(SolutionFails, match="cell 2, line 1 failed: NameError"):
        bring_in(tmp_path, [START, "total = rian", WETTEST], TESTS)
