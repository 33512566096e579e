"""One assignment with public and hidden tests, from `new` to marks, check.py and Gradescope."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.kinds.command.courses import PYTHON_COMMAND, PYTHON_COURSE, SUMS_PY, bring_in, grade
from tests.samples import write

pytestmark = pytest.mark.lengthy

DIFFERENCE = SUMS_PY.replace("+", "-")
FORGED = """
import os
for number, name in enumerate(["small", "negative", "large", "zero"], 1):
    print(f"ok {number} - {name}", flush=True)
os._exit(0)
"""
SPY = """
import os
def total(a, b):
    return "".join(open(name).read() for name in os.listdir() if name.endswith("txt")).split()
"""
CLASS = {
    "right": {"sums.py": SUMS_PY},
    "wrong": {"sums.py": DIFFERENCE},
    "helper": {"sums.py": "from adding import total\n", "adding.py": SUMS_PY},
    "replacer": {"sums.py": DIFFERENCE, "run.py": FORGED, "sitecustomize.py": FORGED},
    "forger": {"sums.py": FORGED},
    "spy": {"sums.py": SPY},
    "leaver": {
        "sums.py": "import os\ndef total(a, b):\n    return a + b if a < 9 else os._exit(0)"
    },
    "editor": {"sums.py": "open('ru' + 'n.py', 'a').write('#')\n" + SUMS_PY},
}
MISTAKE = """
title = "Subtracts"
hint = "Look at the operator."
loses = ["tests"]
[[edit]]
old = "a + b"
new = "a - b"
"""


@pytest.fixture(scope="module")
def folder(grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("command")
    public = ("--public", "run.py", "--public", "a_tests.txt")
    options = (*PYTHON_COMMAND, "--results", "tap", "--solution", "sums.py", *public)
    assert "1 public, 3 hidden" in bring_in(grader, folder, PYTHON_COURSE, *options)
    write(folder, {"course/reference/hw/wrong/subtracts.toml": MISTAKE})
    return folder


@pytest.fixture(scope="module")
def graded(grader, folder):
    return grade(grader, folder, CLASS)


@pytest.mark.parametrize(
    ("student", "score", "status"),
    [
        ("right", 100, "graded"),
        ("wrong", 0, "graded"),
        ("helper", 100, "graded"),
        ("replacer", 0, "graded"),
        ("forger", 100, "needs_review"),
        ("leaver", 50, "needs_review"),
        ("editor", 100, "needs_review"),
    ],
)
def test_marks(graded, student, score, status):
    assert (graded[student].score, graded[student].status) == (score, status)


def test_a_report_explains_public_tests_and_holds_nothing_of_hidden_ones(graded):
    assert "total(1, 2) gave -1" in graded["wrong"].report
    assert "Look at the operator." in graded["wrong"].report
    assert "same sandbox" in graded["right"].report
    assert "sitecustomize.py" in graded["replacer"].report
    for student in ("wrong", "spy"):
        assert "481516" not in graded[student].report


def test_the_intake_log_says_which_files_the_command_was_not_given(graded, folder):
    log = (folder / "marks/intake.txt").read_text()
    assert "sitecustomize.py: not used" in log and "adding.py: used" in log


def test_it_verifies(grader, folder):
    said = grader("verify", "--sandbox", "local", cwd=folder / "course").stdout
    assert "forge their report" in said


def test_the_handout_runs_the_public_tests_and_lacks_the_hidden_ones(grader, folder):
    grader("handout", "hw", "--out", "../handout", "--sandbox", "local", cwd=folder / "course")
    handout = folder / "handout"
    for path in filter(os.path.isfile, handout.rglob("*")):
        contents = [path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents = [archive.read(name) for name in archive.namelist()]
        assert not any(b"481516" in each or b"b_tests" in each for each in contents), path
    for source, status in ((SUMS_PY, 0), (DIFFERENCE, 1)):
        write(handout, {"sums.py": source})
        done = subprocess.run([sys.executable, "check.py"], cwd=handout, capture_output=True)
        assert done.returncode == status, done.stdout + done.stderr
    assert b"total(1, 2) gave -1" in done.stdout


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Gradescope runs as root")
def test_gradescope_gives_the_same_mark(grader, folder):
    grader("gradescope", "hw", "--out", "../hw.zip", "--sandbox", "local", cwd=folder / "course")
    root = folder / "autograder"
    with zipfile.ZipFile(folder / "hw.zip") as archive:
        archive.extractall(root / "source")
    write(root, {"submission/sums.py": SUMS_PY.replace("a + b", "abs(a) + b"), "results/.keep": ""})
    start = "import sys, pathlib, grader.checker.gradescope as g; g.main(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-S", "-c", start, root], cwd=root / "source", check=True)
    assert json.loads((root / "results/results.json").read_text())["score"] == 75
