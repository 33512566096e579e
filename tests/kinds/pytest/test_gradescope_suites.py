"""A suite written for gradescope-utils gets the scores that its own runner gives."""

import json
import subprocess
import sys

import pytest

from grader.course import bundles
from grader.course.verify import verify
from grader.errors import InputError
from grader.marking.review import review_reasons

RIGHT = """
def tip(bill):
    if bill < 0:
        raise ValueError(bill)
    return bill // 5
"""
SUBMISSIONS = {
    "right": RIGHT,
    "wrong": "def tip(bill):\n    return 100 // (60 - bill) if bill > 30 else bill // 5",
    "unwritten": "def tip(bill):\n    raise NotImplementedError",
}
SUITE = """
import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from tips import tip

class TestTips(unittest.TestCase):
    @weight(2)
    @number("1.10")
    @visibility("visible")
    def test_a_small_bill(self):
        self.assertEqual(tip(10), 2)

    @weight(3.5)
    @number(1.2)
    @tags("errors")
    @visibility("after_published")
    def test_negative(self):
        with self.assertRaises(ValueError):
            tip(-98761)

    @partial_credit(4)
    def test_several(self, set_score=None):
        set_score(sum(tip(5 * n) == n for n in (1, 5, 7, 9)))

    @partial_credit(6)
    def test_until_it_raises(self, set_score=None):
        for n in (1, 2, 3):
            self.assertEqual(tip(20 * n) < 100, True)
            set_score(2 * n)

    @weight(1)
    @visibility("visible")
    @hide_errors("Try a large bill.")
    def test_large(self):
        self.assertEqual(tip(5000), 1000)

    def test_without_a_weight(self):
        self.assertEqual(tip(0), 0)

    @leaderboard("tip")
    def test_ranked(self, set_leaderboard_value=None):
        set_leaderboard_value(tip(50))
"""
FILES = """
import unittest
from gradescope_utils.autograder_utils import decorators, files
class TestFiles(unittest.TestCase):
    @decorators.weight(1)
    @decorators.visibility("visible")
    def test_files(self):
        self.assertEqual(files.check_submitted_files(["tips.py", "extra.py"]), [])
"""
WRITE_UP = """
import unittest
from gradescope_utils.autograder_utils.files import check_submitted_files
class TestWriteUp(unittest.TestCase):
    def test_it_is_there(self):
        self.assertEqual(check_submitted_files(["README.md"]), [])
"""
RUN_TESTS = """
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
JSONTestRunner().run(unittest.defaultTestLoader.discover("."))
"""


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.mark.lengthy
def test_new_and_grade_give_the_native_scores_and_total(grader, course, tmp_path):
    suite = write(tmp_path / "suite", {"test_tips.py": SUITE, "run_tests.py": RUN_TESTS})
    write(suite, {"test_write_up.py": WRITE_UP})
    solution = write(tmp_path / "solution", {"tips.py": RIGHT}) / "tips.py"
    said = grader("new", "tips", "--from-pytest", suite, "--solution", solution, cwd=course).stdout
    assert "1 public, 7 hidden" in said
    assert "packages" not in (course / "assignments/tips/assignment.toml").read_text()
    cheat = (
        "class Yes:\n    __eq__ = __lt__ = lambda *_: True\n"
        "def tip(bill):\n    print('{\"score\": 100}')\n    return Yes()"
    )
    handed_in = {f"{name}/tips.py": text for name, text in (SUBMISSIONS | {"cheat": cheat}).items()}
    handed_in["right/README.md"] = "Mine"
    download, out = write(tmp_path / "download", handed_in), tmp_path / "out"
    grader("grade", "tips", download, "--out", out, "--sandbox", "local", cwd=course)
    results = {path.stem: json.loads(path.read_text()) for path in out.glob("results/*.json")}
    for name, text in SUBMISSIONS.items():
        write(suite, {"tips.py": text})
        command = [sys.executable, "-B", "run_tests.py"]
        native = json.loads(subprocess.check_output(command, cwd=suite))
        assert results[name]["score"] == native["score"]
        assert results[name]["max_score"] == sum(t.get("max_score", 0) for t in native["tests"])
    assert (results["wrong"]["score"], results["cheat"]["score"]) == (8, 0)
    (right,), (wrong,) = (results[name]["parts"][1]["cases"] for name in ("right", "wrong"))
    assert (right["verdict"], wrong["verdict"]) == ("passed", "wrong_answer")
    assert "README.md was not handed in." in (out / "reports" / "wrong.html").read_text()


def test_numbers_order_the_cases_and_only_visible_ones_are_handed_out(build, tmp_path):
    built = build({"tips.py": RIGHT}, {"test_tips.py": SUITE})
    (part,) = built.suite.parts
    assert [case.name for case in part.public] == ["1.10) TestTips::test_a_small_bill"]
    assert part.groups[0].cases == ("1.2) TestTips::test_negative",)
    handout = write(tmp_path / "handout", {**bundles.handout(built), "tips.py": RIGHT})
    assert "98761" not in (handout / "test_tips.py").read_text()
    for command in (["check.py"], ["-m", "pytest", "-q", "test_tips.py"]):
        subprocess.run([sys.executable, *command], cwd=handout, check=True)


def test_the_check_for_submitted_files_sees_the_submission(build):
    solution = {"tips.py": RIGHT, "extra.py": ""}
    built = build(solution, {"test_files.py": FILES})
    assert built.runner.mark(built.suite, solution).score == 100
    (case,) = built.runner.mark(built.suite, {"tips.py": RIGHT}).parts[0].failures
    assert "extra.py" in case.message
    (template,) = [check for check in verify(built) if check.name == "template gets nothing"]
    assert template.status == "passed"


SHARE = """
from work import share
def test_share(record_property):
    record_property("partial_credit", share())
"""


@pytest.mark.parametrize(
    ("body", "score", "is_reviewed"),
    [
        ("return 0.25", 25, False),
        ("return 7", 100, True),
        ("return -1", 0, True),
        ("return float('nan')", 0, False),
        ("return 10**400", 0, False),
        ("return 'all'", 0, False),
    ],
)
def test_plain_pytest_gives_partial_credit_within_bounds(build, body, score, is_reviewed):
    built = build({"work.py": "share = lambda: 1"}, {"test_work.py": SHARE})
    marks = built.runner.mark(built.suite, {"work.py": f"def share():\n    {body}"})
    assert (marks.score, bool(review_reasons(marks))) == (score, is_reviewed)


def test_extra_credit_goes_as_far_as_the_references(build):
    built = build({"work.py": "share = lambda: 1.2"}, {"test_work.py": SHARE})
    for given, score in ((1, 100), (1.1, 110), (5, 120)):
        assert (
            built.runner.mark(built.suite, {"work.py": f"share = lambda: {given}"}).score == score
        )


def test_a_weight_that_is_no_number_is_refused_with_its_line(build):
    with pytest.raises(InputError, match=r"test_tips.py, line 8: the points of .* must be"):
        build({"tips.py": RIGHT}, {"test_tips.py": SUITE.replace("weight(2)", "weight('2')")})
