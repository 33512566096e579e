"""In Docker, each kind of runner gives the verdicts that it gives with no grader."""

import json
import re
import sys
from textwrap import dedent

import pytest

from grader.importers.from_check50 import REQUIREMENT
from grader.sandbox.packages import install
from tests.kinds.command.courses import MAKE_COURSE, SUMS, bring_in, grade, run_natively

# Each builds an image, which a busy machine takes minutes over.
pytestmark = [pytest.mark.docker, pytest.mark.lengthy, pytest.mark.timeout(900)]


def passed_in_tap(output):
    return set(re.findall(r"^ *ok \d+ - (.*)", output, re.M))


@pytest.mark.tool("gcc")
@pytest.mark.tool("make")
def test_a_makefile(grader, tmp_path):
    said = bring_in(grader, tmp_path, MAKE_COURSE, "--from", "staff", "--solution", "sums.c")
    assert "its results are tap" in said and "forge their report" in said
    sources = {
        "right": SUMS,
        "wrong": SUMS.replace("2 * a", "a * a"),
        "broken": SUMS.replace("a + b;", "a + b"),
        "early": "#include <stdlib.h>\n" + SUMS.replace("return a + b;", "exit(0);"),
    }
    graded = grade(grader, tmp_path, {k: {"sums.c": v} for k, v in sources.items()}, "docker")
    staff = {name[6:]: text for name, text in MAKE_COURSE.items() if name.startswith("staff/")}
    for student, source in sources.items():
        native = run_natively("make test", tmp_path / student, {**staff, "sums.c": source})
        assert graded[student].passed == passed_in_tap(native)
    assert [(each.score, each.status) for each in graded.values()] == [
        (score, "graded") for score in (100, 75, 0, 0)
    ]
    assert "does not compile" in graded["broken"].report and "sums.c:1" in graded["broken"].report


@pytest.mark.tool("node")
def test_nodes_own_runner(grader, tmp_path):
    tests = """
        const { describe, it } = require("node:test");
        const assert = require("node:assert");
        const { sum } = require("./sums.js");
        describe("sum", () => {
          it("adds nothing", () => assert.strictEqual(sum(4, 0), 4));
          it("adds two", () => assert.strictEqual(sum(4, 2), 6));
        });
    """
    right = "exports.sum = (a, b) => a + b;\n"
    command = "node --test --test-reporter=tap sums.test.js"
    options = ("--from-command", command, "--tests", "staff", "--results", "tap")
    files = {"staff/sums.test.js": tests, "sums.js": right}
    bring_in(grader, tmp_path, files, *options, "--solution", "sums.js")
    sources = {
        "right": right,
        "wrong": right.replace("+", "-"),
        "broken": right.replace("=>", "=> )"),
        "early": "process.exit(0);\n",
    }
    graded = grade(grader, tmp_path, {k: {"sums.js": v} for k, v in sources.items()}, "docker")
    for student, source in sources.items():
        native = run_natively(
            command, tmp_path / student, {"sums.test.js": tests, "sums.js": source}
        )
        expected = {f"sum > {name}" for name in passed_in_tap(native) if name.startswith("adds")}
        assert graded[student].passed == expected
    assert [each.score for each in graded.values()] == [100, 50, 0, 0]


def test_check50(grader, tmp_path):
    checks = {
        "checks/.cs50.yml": "check50:\n  files:\n    - !exclude '*'\n    - !require hello.py\n",
        "checks/__init__.py": dedent('''
            import check50

            @check50.check()
            def exists():
                """hello.py exists"""
                check50.exists("hello.py")

            @check50.check(exists)
            def greets_one():
                """greets one word"""
                check50.run("python3 hello.py").stdin("one", prompt=False).stdout("hi one").exit()

            @check50.check(exists)
            def greets_two():
                """greets two words"""
                check50.run("python3 hello.py").stdin("a b", prompt=False).stdout("hi a b").exit()
        '''),
    }
    right = 'print("hi", input())\n'
    files = {**checks, "hello.py": right}
    bring_in(grader, tmp_path, files, "--from", "checks", "--solution", "hello.py")
    sources = {
        "right": right,
        "wrong": right.replace("input()", "input().split()[0]"),
        "broken": "print(\n",
        "early": "import os\nos._exit(0)\n",
    }
    graded = grade(grader, tmp_path, {k: {"hello.py": v} for k, v in sources.items()}, "docker")
    check50 = f"PYTHONPATH={install((REQUIREMENT,))} {sys.executable} -m check50"
    for student, source in sources.items():
        command = f"{check50} --dev {tmp_path / 'checks'} -o json"
        native = json.loads(run_natively(command, tmp_path / student, {"hello.py": source}))
        assert graded[student].passed == {row["name"] for row in native["results"] if row["passed"]}
    assert [(each.score, each.status) for each in graded.values()] == [
        (score, "graded") for score in (3, 2, 1, 1)
    ]
