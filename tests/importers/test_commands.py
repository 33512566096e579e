"""Courses whose own command runs the tests come in with their own points."""

import json
import shlex
from pathlib import Path

import pytest

from grader.course.folder import find_course
from grader.importers import from_makefile
from grader.importers.command_draft import write_command_draft
from grader.importers.command_files import sort_files
from grader.importers.command_suite import OwnCommand
from grader.importers.conversion import AuthorFiles
from grader.importers.install_commands import split_installs
from tests.kinds.command.courses import PYTHON_COMMAND, PYTHON_COURSE, SUMS_PY, bring_in, grade
from tests.samples import write

COURSE = 'title = "Course"\nseed = 1\n'
DOUBLE = "print(2 * int(input()))\n"
CLASSROOM_JSON = {
    "tests": [
        {"name": "four", "setup": "sudo apt install x; echo 2 > two", "points": 3, "output": "4"}
        | {"run": "python3 double.py < two", "comparison": "exact"},
        {"name": "six", "run": "python3 double.py", "input": "3", "output": "^6", "points": 7}
        | {"comparison": "regex"},
    ]
}
WORKFLOW = """
jobs:
  grade:
    steps:
    - uses: actions/checkout@v4
    - uses: classroom-resources/autograding-command-grader@v1
      with: {test-name: four, command: 'echo 2 | python3 double.py | grep -x 4', max-score: 3}
    - uses: classroom-resources/autograding-io-grader@v1
      with: {test-name: six, command: python3 double.py, input: 3, expected-output: 6,
             comparison-method: contains, max-score: 7}
    - uses: classroom-resources/autograding-grading-reporter@v1
"""
RUN_AUTOGRADER = """#!/usr/bin/env bash\r
cp /autograder/submission/double.py /autograder/source/\r
cd /autograder/source && python3 score.py > /autograder/results/results.json\r
"""
SCORE = """
import json, subprocess
def ask(n): return subprocess.getoutput(f"echo {n} | python3 double.py") == str(2 * n)
print(json.dumps({"tests": [{"name": "all", "score": 3 * ask(2) + 7 * ask(3), "max_score": 10}]}))
"""


@pytest.mark.lengthy
@pytest.mark.parametrize(
    "files",
    [
        {"repo/.github/classroom/autograding.json": json.dumps(CLASSROOM_JSON)},
        {"repo/.github/workflows/classroom.yml": WORKFLOW},
        {"repo/run_autograder": RUN_AUTOGRADER, "repo/score.py": SCORE},
    ],
    ids=["autograding.json", "workflow", "run_autograder"],
)
def test_the_courses_own_points_stand(grader, tmp_path, files):
    files = {**files, "double.py": DOUBLE}
    bring_in(grader, tmp_path, files, "--from", "repo", "--solution", "double.py")
    work = {"right": {"double.py": DOUBLE}, "square": {"double.py": "print(int(input()) ** 2)"}}
    graded = grade(grader, tmp_path, work).values()
    assert [(each.score, each.status) for each in graded] == [(10, "graded"), (3, "graded")]


@pytest.mark.lengthy
@pytest.mark.parametrize(("last_line", "status"), [("print('All tests pass')", "1 - 1"), ("", "0")])
def test_leaving_early_earns_nothing_where_the_exit_status_is_the_verdict(
    grader, tmp_path, last_line, status
):
    tests = f"import sums\nassert sums.total(1, 2) == 3\n{last_line}\n"
    options = ("--from-command", "python3 t.py", "--tests", "staff", "--solution", "sums.py")
    said = bring_in(grader, tmp_path, {"staff/t.py": tests, "sums.py": SUMS_PY}, *options)
    assert "all or nothing" in said
    work = {"right": {"sums.py": SUMS_PY}, "early": {"sums.py": f"import os; os._exit({status})"}}
    assert [each.score for each in grade(grader, tmp_path, work).values()] == [100, 0]


@pytest.mark.lengthy
def test_a_suite_that_the_bridge_refuses_comes_in_by_the_printed_command(grader, tmp_path):
    tests = (
        "import subprocess, sums\n"
        "def test_it():\n"
        "    assert subprocess.check_output(['echo', str(sums.total(1, 2))]) == b'3\\n'\n"
    )
    files = {"tests/test_sums.py": tests, "sums.py": SUMS_PY}
    options = ("--from-pytest", "tests", "--solution", "sums.py")
    said = bring_in(grader, tmp_path, files, *options, expect=1)
    (line,) = (line for line in said.splitlines() if line.startswith("  grader new hw"))
    assert "1 hidden" in bring_in(grader, tmp_path, {}, *shlex.split(line)[3:])


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sums.py": SUMS_PY.replace("+", "*")}, "the reference fails negative"),
        ({"staff/run.py": "print('ok 1 - always')"}, "without computing anything"),
    ],
)
def test_a_failing_solution_and_tests_that_need_no_work_are_refused(
    grader, tmp_path, change, words
):
    options = (*PYTHON_COMMAND, "--results", "tap", "--solution", "sums.py")
    assert words in bring_in(grader, tmp_path, PYTHON_COURSE | change, *options, expect=1)
    assert not (tmp_path / "course/assignments/hw").exists()


def test_a_whole_repository_is_sorted_into_staff_starter_and_solution(tmp_path):
    repository = {
        "Makefile": "run: src/list.o\n",
        "run": b"\x7fELF",
        "src/list.c": "// to do\n",
        "src/list.o": b"\x7fELF",
        "src/list.h": "int size(void);\n",
        "test_list.c": '#include "src/list.h"\n',
        "solution/list.c": '#include "list.h"\nint size(void) { return 0; }\n',
    }
    write(tmp_path, repository)
    given = AuthorFiles(tmp_path, [tmp_path / "solution"])
    files = sort_files(OwnCommand("make run").convert(given, tmp_path), Path("/course"))
    assert sorted(files.staff) == ["Makefile", "test_list.c"]
    assert files.template == {"src/list.c": "// to do\n"}
    assert list(files.provided) == ["src/list.h"]


@pytest.mark.parametrize(
    ("makefile", "command"),
    [
        ("all check: a.c\n\t./a\n", "make check"),
        ("test: a.c\n\tgcc -o $@ a.c\n", "make test && ./test"),
        ("test: a.c\n\tgcc -o test a.c\ncheck: test\n\t./test\n", "make check"),
    ],
)
def test_the_target_that_runs_the_tests_is_chosen(tmp_path, makefile, command):
    write(tmp_path, {"Makefile": makefile})
    assert from_makefile.convert(AuthorFiles(tmp_path), tmp_path).part["command"] == command


@pytest.mark.tool("make")
def test_a_script_that_calls_make_gets_a_compiler(tmp_path):
    write(tmp_path, {"staff/run.sh": "make fib\n", "fib.c": "", "c/course.toml": COURSE})
    given = AuthorFiles(tmp_path / "staff", [tmp_path / "fib.c"])
    suite = OwnCommand("./run.sh").convert(given, tmp_path)
    draft = write_command_draft(find_course(tmp_path / "c"), "hw", suite)
    assert draft.settings["tools"] == ["gcc", "make"]


def test_installs_become_packages(tmp_path):
    write(tmp_path, {"requirements.txt": "numpy == 2.1  # pinned\npytest\n"})
    script = "sudo -H pip3 install -r requirements.txt rich && make; npm install"
    assert split_installs(script, tmp_path) == ("make", ["numpy==2.1", "rich"])
