"""The handout, used as a student would: unzipped in a bare folder, with nothing installed."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest

from grader.course.build import building
from grader.course.bundles import handout, write_zip
from grader.course.folder import find_course
from grader.sandbox.executor import SandboxType
from tests.conftest import ROOT
from tests.samples import RIGHT, SKIPS_FIRST

# Other Pythons to try, such as the oldest and the newest that the checker supports.
PYTHONS = [sys.executable, *filter(None, os.environ.get("OTHER_PYTHONS", "").split(os.pathsep))]
AS_ON_WINDOWS = (
    "import os, signal, sys; del os.fork, os.geteuid, signal.setitimer, signal.SIGKILL\n"
    "sys.modules['resource'] = sys.modules['pwd'] = None\n"
)


@pytest.fixture(scope="module")
def archive(grader, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    ignore = shutil.ignore_patterns(".grader")
    course = shutil.copytree(ROOT / "tests/sample_course", folder / "course", ignore=ignore)
    (course / "student_template/sums/given.py").write_text("LIMIT = 1\n")
    grader("handout", "sums", "--out", folder / "sums", "--sandbox", "local", cwd=course)
    return folder / "sums.zip"


@pytest.fixture
def home(archive, tmp_path):
    shutil.unpack_archive(archive, folder := tmp_path / "my work é")
    return folder


def check(home, source, *arguments, python=sys.executable, env=None):
    (home / "sums.py").write_text(source, encoding="utf-8")
    command = [python, "-S", home / "check.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=env or {}, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("python", PYTHONS)
def test_only_a_right_solution_passes_and_an_edit_is_picked_up(home, python):
    code, printed = check(home, RIGHT, python=python)
    assert (code, "hidden cases remain" in printed) == (0, True)
    code, printed = check(home, RIGHT.replace("2 *", "3 *"), python=python)
    assert (code, "Fix this first: double" in printed) == (1, True)


def test_a_handout_is_a_few_files_with_only_its_own_kinds(home):
    assert len([path for path in home.rglob("*") if path.is_file()]) <= 20
    shipped = zipfile.ZipFile(home / "_checker/checker.pyz").namelist()
    kinds = {name.split("/")[2] for name in shipped if re.match(r"grader/kinds/\w+/", name)}
    assert kinds == {"cases"}


@pytest.mark.lengthy
def test_students_can_read_the_driver_and_the_judge():
    assignment = find_course(ROOT).assignment("altnim")
    with building(assignment, SandboxType.LOCAL) as built:
        bundle = handout(built)
    for name in ("driver.py", "judge.py", "judge_trees.py", "judge_values.py"):
        assert bundle[f"_checker/{name}"].decode() == assignment.source(name) != ""


def test_it_says_which_files_to_hand_in_and_which_are_missing(grader, course, tmp_path):
    settings = course / "assignments/sums/assignment.toml"
    essay = '\n[[parts]]\nkind = "manual"\nid = "essay"\npoints = 5\nfiles = ["*.pdf"]\n'
    settings.write_text(settings.read_text() + essay)
    home = tmp_path / "handout"
    grader("handout", "sums", "--out", home, "--sandbox", "local", cwd=course)
    assert "Hand in: sums.py, a .pdf file (not in this folder yet)\n" in check(home, RIGHT)[1]
    (home / "My Essay.PDF").write_bytes(b"%PDF-1.4")
    assert "Hand in: sums.py, a .pdf file\n" in check(home, RIGHT)[1]


def test_a_part_or_a_case_can_be_run_alone(home):
    assert check(home, SKIPS_FIRST, "double")[0] == 0
    assert "0 of 1 public cases" in check(home, SKIPS_FIRST, "total/number-2")[1]
    code, printed = check(home, RIGHT, "dubble")
    assert (code, "double: number number-2" in printed) == (2, True)


def test_an_edited_provided_file_is_noticed_but_not_its_line_endings(home):
    (home / "given.py").write_bytes(b"\xef\xbb\xbfLIMIT = 1\r\n")
    assert check(home, RIGHT)[0] == 0
    (home / "given.py").write_text("LIMIT = 2\n")
    code, printed = check(home, RIGHT)
    assert (code, "given.py has been changed" in printed) == (1, True)


def test_a_students_file_cannot_shadow_the_standard_library(home):
    for name in ("queue.py", "json.py", "random.py"):
        (home / name).write_text("raise SystemExit('shadowed')")
    assert check(home, RIGHT)[0] == 0


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 2 * number", "4 of 4 public cases pass"),
        ("raise ValueError('\u2603')", "ValueError: \\u2603"),
        ("while True: pass", "line 2, in double: It was still running"),
        ("import os; os._exit(0)", "[exception]"),
    ],
)
def test_it_works_with_no_fork_no_resource_and_a_narrow_console(home, body, words):
    # The package is the first thing that both the checker and its child process import.
    application = home / "_checker/checker.pyz"
    with zipfile.ZipFile(application) as archive:
        sources = {name: archive.read(name) for name in archive.namelist()}
    sources["grader/__init__.py"] = AS_ON_WINDOWS.encode() + sources["grader/__init__.py"]
    write_zip(sources, application)
    printed = check(
        home, RIGHT.replace("return 2 * number", body), env={"PYTHONIOENCODING": "cp1252"}
    )[1]
    assert words in printed
    assert "2/2  total" in printed


def test_it_writes_junit_and_a_summary_that_keep_text_as_text(home, tmp_path):
    source = RIGHT.replace("return 2 * number", "raise ValueError('<b>|\\0\\x1b')")
    check(home, source, "--junit", tmp_path / "j.xml", "--summary", tmp_path / "s.md")
    failures = ElementTree.parse(tmp_path / "j.xml").findall(".//failure")
    assert [failure.text for failure in failures] == ["ValueError: <b>|\ufffd\ufffd"] * 2
    assert "<b>" not in (tmp_path / "s.md").read_text()


def test_pytest_names_each_case_runs_it_in_process_and_ends_a_loop(home):
    body = "assert 'pytest' in __import__('sys').modules\n    while number == 3: pass\n"
    body += "    return 2 * number"
    (home / "sums.py").write_text(RIGHT.replace("return 2 * number", body))
    command = [sys.executable, "-m", "pytest", "-rA", "-k", "double"]
    printed = subprocess.run(command, cwd=home, capture_output=True, text=True, check=False).stdout
    assert "PASSED test_public_cases.py::test_double[number]" in printed
    assert "FAILED test_public_cases.py::test_double[number-2] - Failed: Timeout" in printed
    assert "sums.py:3: in double" in printed


def test_a_handout_that_has_been_worked_in_is_not_overwritten(grader, course, tmp_path):
    command = ("handout", "sums", "--out", tmp_path / "h", "--sandbox", "local")
    grader(*command, cwd=course)
    (course / "assignments/sums/README.md").write_text("New text")
    grader(*command, cwd=course)
    assert zipfile.ZipFile(tmp_path / "h.zip").read("README.md") == b"New text"
    (tmp_path / "h/sums.py").write_text(RIGHT)
    assert "sums.py would be overwritten" in grader(*command, cwd=course, expect=2).stderr
    assert (tmp_path / "h/sums.py").read_text() == RIGHT


@pytest.mark.tool("actionlint")
def test_the_workflows_pass_actionlint(home):
    workflows = [*home.glob(".github/workflows/*"), *ROOT.glob(".github/workflows/*")]
    assert len(workflows) == 2
    subprocess.run(["actionlint", *workflows], check=True)
