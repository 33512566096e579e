"""Which of a student's files are used, and what in them goes to a person."""

import pytest

from grader.kinds.command.host.plan import Plan
from grader.kinds.command.host.submission import choose_files, warning_signs
from grader.model.suite import Material, Suite

STAFF = {"test_sums.py": "import numpy\nimport sums\n", "oracle.py": "", "words.txt": ""}
SUITE = Suite(
    "hw", "hw", "sums.py", (), {"sums.py": ""}, materials={"command": Material(STAFF, {})}
)


@pytest.mark.parametrize(
    "name", ["conftest", "sitecustomize", "pytest", "json", "numpy", "oracle", "test_more"]
)
def test_a_file_that_could_change_the_tests_is_left_out_though_it_is_imported(name):
    files = {"sums.py": f"import {name}", f"{name}.py": "x = 1"}
    assert choose_files(SUITE, files).left_out == [f"{name}.py"]


def test_only_helpers_that_the_work_names_are_used():
    files = {"sums.py": "import one", "one.py": "import two", "two.py": "", "three.py": ""}
    assert choose_files(SUITE, files).left_out == ["three.py"]


def test_a_students_own_driver_and_the_staffs_files_need_no_review():
    files = {"sums.py": "import oracle\ndef main(): ...", "main.py": "", "oracle.py": ""}
    assert choose_files(SUITE, files) == ({"sums.py": files["sums.py"]}, ["main.py"], [])


@pytest.mark.parametrize(
    ("results", "source", "is_flagged"),
    [
        ("junit:out/report.xml", "open('out/report.xml', 'w')", True),
        ("junit:*.xml", "text = '<testcase name=\"a\"/>'", True),
        ("tap", 'printf("ok %d - sorts\\n", n);', True),
        ("tap", "open('test_sums.py').read()", True),
        ("tap", "unittest.TestCase.assertEqual = print", True),
        ("tap", 'system("cat test_sums.py");', True),
        ("tap", "from test_sums import CASES", True),
        ("tap", "os.listdir('..')", True),
        ("exit", "exit(0);", True),
        ("exit", "exit(1);", False),
        ("tap", "exit(0);", False),
        ("tap", "print('ok'); open('words.txt')", False),
        ("tap", "# run 'test_sums.py' to check", False),
    ],
)
def test_signs_of_forgery(results, source, is_flagged):
    plan = Plan(list(STAFF), "", "", results)
    assert bool(warning_signs({"sums.py": source}, plan, ())) is is_flagged
    assert not warning_signs({"sums.py": source}, plan._replace(runs_submission=False), ())
