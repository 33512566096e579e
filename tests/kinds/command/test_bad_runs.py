"""Builds and reports that go wrong end as that student's verdict, in a real container."""

import pytest

from tests.kinds.command.courses import grade
from tests.samples import write

pytestmark = [pytest.mark.docker, pytest.mark.lengthy]

SETTINGS = """
title = "Runs"
file = "work.py"
[limits]
wall_seconds = 1
[[parts]]
id = "tests"
kind = "command"
points = 10
build = "python3 work.py build"
command = "python3 run.py"
results = "junit:out.xml"
syntax_check = "python3 -m py_compile work.py"
"""
RUNNER = """
import work
open("out.xml", "w").write(work.spoil('<testsuite><testcase name="a"/></testsuite>'))
work.finish()
"""
RIGHT = "spoil = str\nfinish = dict\n"
IN_BUILD = RIGHT + "import time\nif __name__ == '__main__':\n    "
CLASS = {
    "hangs": (IN_BUILD + "time.sleep(999)", "ran out of time"),
    "fills": (
        IN_BUILD + "[open(f'f{n}', 'w').write('x' * 2**20) for n in range(99)]",
        "16 MB of disk",
    ),
    "huge": (RIGHT + "spoil = lambda text: text + ' ' * 9_000_000", "has over 8 MB"),
    "malformed": (RIGHT + "spoil = lambda text: text[:-3]", "cut off or malformed"),
    "entities": (RIGHT + "spoil = '<!DOCTYPE a [<!ENTITY b \"c\">]>'.__add__", "entities"),
    "missing": (RIGHT + "spoil = lambda text: exit()", "without a report"),
}


def test_each_gets_a_clear_verdict(grader, tmp_path):
    course = {
        "course.toml": 'title = "Course"\nseed = 1\n',
        "assignments/hw/assignment.toml": SETTINGS,
        "assignments/hw/staff/run.py": RUNNER,
        "assignments/hw/staff/out.xml": '<testcase name="a"/>',
        "reference/hw/work.py": RIGHT,
        "student_template/hw/work.py": "",
    }
    write(tmp_path / "course", course)
    submissions = {student: {"work.py": source} for student, (source, _) in CLASS.items()}
    submissions["disagrees"] = {"work.py": RIGHT + "finish = lambda: exit(3)"}
    submissions["loops"] = {"work.py": RIGHT + "spoil = lambda text: __import__('time').sleep(999)"}
    submissions["unfit"] = {"work.py": IN_BUILD + "exit(1)"}
    graded = grade(grader, tmp_path, submissions, "docker")
    for student, (_, words) in CLASS.items():
        assert (graded[student].score, graded[student].status) == (0, "graded"), student
        assert words in graded[student].report
    for student in ("disagrees", "loops", "unfit"):
        assert graded[student].status == "needs_review", student
