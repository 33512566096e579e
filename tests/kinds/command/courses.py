"""Small courses with their own test commands, and a way to bring one in and grade a class."""

import json
import subprocess
from typing import NamedTuple

from tests.samples import write

SUMS = "int sum(int a, int b) { return a + b; }\nint twice(int a) { return 2 * a; }\n"
MAKE_COURSE = {
    "staff/Makefile": "test: checks\n\t./checks\nchecks: checks.c sums.c\n\tgcc -o $@ $^\n",
    "staff/sums.h": "int sum(int a, int b);\nint twice(int a);\n",
    "staff/checks.c": r"""
        #include <stdio.h>
        #include "sums.h"
        int count, failed;
        void check(int passed, char *name) {
            printf("%s %d - %s\n", passed ? "ok" : "not ok", ++count, name);
            fflush(stdout);
            failed += !passed;
        }
        int main(void) {
            puts("1..4");
            check(sum(1, 2) == 3, "sum of small numbers");
            check(sum(-481516, 2) == -481514, "sum of a negative number");
            check(twice(0) == 0, "twice nothing");
            check(twice(21) == 42, "twice a number");
            return failed;
        }
    """,
    "sums.c": '#include "sums.h"\n' + SUMS,
}

SUMS_PY = "def total(a, b):\n    return a + b\n"
RUNNER = """
import sys
import sums
cases = [line.split() for name in sys.argv[1:] for line in open(name)]
failed = 0
for number, (name, a, b, expected) in enumerate(cases, 1):
    got = sums.total(int(a), int(b))
    print("ok" if got == int(expected) else "not ok", number, "-", name, flush=True)
    if got != int(expected):
        print(f"# total({a}, {b}) gave {got}")
        failed = 1
sys.exit(failed)
"""
PYTHON_COURSE = {
    "staff/run.py": RUNNER,
    "staff/a_tests.txt": "small 1 2 3\n",
    "staff/b_tests.txt": "negative -481516 2 -481514\nlarge 900 100 1000\nzero 0 7 7\n",
    "sums.py": SUMS_PY,
}
PYTHON_COMMAND = ("--from-command", "python3 run.py *_tests.txt", "--tests", "staff")


class Graded(NamedTuple):
    score: float
    status: str
    result: dict
    report: str

    @property
    def passed(self):
        cases = [case for part in self.result["parts"] for case in part["cases"]]
        return {case["name"] for case in cases if case["verdict"] == "passed"}

    @property
    def verdicts(self):
        return {case["verdict"] for part in self.result["parts"] for case in part["cases"]}


def bring_in(grader, folder, files, *options, expect=0):
    """Make the assignment `hw` in `folder`/course. The result is what `new` has printed."""
    write(folder, {**files, "course/course.toml": 'title = "Course"\nseed = 1\n'})
    done = grader("new", "hw", *options, "--course", "course", cwd=folder, expect=expect)
    return done.stdout + done.stderr


def grade(grader, folder, submissions, sandbox="local"):
    """`submissions` has each student's files."""
    for student, files in submissions.items():
        write(folder / "class" / student, files)
    options = ("--out", "marks", "--course", "course", "--sandbox", sandbox)
    grader("grade", "hw", "class", *options, cwd=folder)
    graded = {}
    for student in submissions:
        result = json.loads((folder / "marks/results" / f"{student}.json").read_text())
        report = (folder / "marks/reports" / f"{student}.html").read_text()
        graded[student] = Graded(result["score"], result["status"], result, report)
    return graded


def run_natively(command, folder, files):
    """What the course's own runner prints, with no grader."""
    write(folder, files)
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True).stdout
