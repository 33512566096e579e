"""A new kind of part is a folder and one line in the table. `toy/` is that folder."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
LOCAL = ("--sandbox", "local")
RIGHT = "inches_in_foot = 12\nfeet_in_mile = 5280\n"
COURSE = {
    "course.toml": 'title = "Units"\nseed = 1\n',
    "assignments/units/assignment.toml": """
        title = "Units"
        file = "units.py"

        [[parts]]
        kind = "toy"
        id = "lengths"
        points = 10
        public = ["inches_in_foot"]
        hidden = ["feet_in_mile"]
        """,
    "reference/units/units.py": RIGHT,
    "reference/units/wrong/yards.toml": """
        title = "Counts yards"
        hint = "That is the number of yards."
        loses = ["lengths"]
        edit = [{ old = "5280", new = "1760" }]
        """,
    "student_template/units/units.py": "inches_in_foot = None\nfeet_in_mile = None\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A folder that holds a copy of the grader, with the toy kind added."""
    root = tmp_path_factory.mktemp("extended")
    shutil.copytree(HERE.parents[1] / "grader", root / "grader")
    shutil.copytree(HERE.parents[1] / "docker", root / "docker")
    shutil.copytree(HERE / "toy", root / "grader" / "toy")
    table = root / "grader" / "kinds" / "table.py"
    table.write_text(table.read_text().replace("KINDS = {", 'KINDS = {\n    "toy": "grader.toy",'))
    return root


@pytest.fixture
def run(grader, extended, tmp_path):
    """Run that copy's command line, in a course whose one part is of the toy kind."""
    write(tmp_path, COURSE)

    def command(*arguments, expect=0):
        return grader(*arguments, expect=expect, cwd=tmp_path, env={"PYTHONPATH": str(extended)})

    return command


def test_a_new_kind_is_built_and_verified(run, tmp_path):
    run("build", "units", *LOCAL)
    run("verify", "units", *LOCAL)
    write(tmp_path, {"reference/units/accepted/rounded.py": RIGHT.replace("5280", "5000")})
    failed = run("verify", "units", *LOCAL, expect=1)
    assert "lengths/feet_in_mile" in failed.stdout + failed.stderr


@pytest.mark.parametrize(
    "sandbox", ["local", pytest.param("docker", marks=[pytest.mark.docker, pytest.mark.lengthy])]
)
def test_a_new_kind_is_graded_and_reported(run, tmp_path, sandbox):
    submissions = {
        "class/student-01/units.py": RIGHT,
        "class/student-02/units.py": RIGHT.replace("12", "10"),
        "class/student-03/units.py": RIGHT.replace("5280", "1760"),
    }
    write(tmp_path, submissions)
    run("grade", "units", "class", "--out", "marks", "--sandbox", sandbox)
    results = sorted((tmp_path / "marks" / "results").glob("*.json"))
    assert [json.loads(path.read_text())["score"] for path in results] == [10, 5, 5]
    reports = tmp_path / "marks" / "reports"
    assert "It returned 10, but the answer is 12." in (reports / "student-02.html").read_text()
    assert "5280" not in (reports / "student-03.html").read_text()


def test_a_new_kind_is_handed_out_and_checked_with_nothing_installed(run, tmp_path):
    run("handout", "units", "--out", "handout", *LOCAL)
    handout = tmp_path / "handout"
    package = zipfile.Path(handout / "_checker/checker.pyz", "grader/toy/")
    shipped = {path.name for path in package.iterdir()}
    assert shipped == {"__init__.py", "guest.py", "host.py"}
    assert "5280" not in (handout / "_checker/suite.json").read_text()

    def check():
        command = [sys.executable, "-E", "-S", "check.py"]
        return subprocess.run(command, cwd=handout, capture_output=True, text=True, check=False)

    untouched = check()
    assert untouched.returncode == 1
    assert "It returned None, but the answer is 12." in untouched.stdout
    (handout / "units.py").write_text(RIGHT)
    solved = check()
    assert solved.returncode == 0
    assert "1 of 1 public cases pass" in solved.stdout
