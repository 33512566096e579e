"""Habits of real courses' pytest and unittest suites, which `grader new` takes as they are."""

import pytest

from grader.errors import InputError
from grader.importers.author_sources import find_test_files
from grader.workflows.new import new_from_pytest
from tests.importers.bringing import write

pytestmark = pytest.mark.lengthy

LAB = "hour = 60 * 60\n"


def test_a_folders_tests_may_have_names_that_pytest_would_not_find(tmp_path):
    test = "def test_it(): pass"
    write(tmp_path, {"test.py": test, "ps2_tester.py": test, "contest.py": "def run(): pass"})
    assert list(find_test_files(tmp_path)) == ["ps2_tester.py", "test.py"]
    write(tmp_path, {"test_usual.py": test})
    assert list(find_test_files(tmp_path)) == ["test_usual.py"]


def test_a_script_may_have_a_name_that_cannot_be_imported(bring_in):
    tests = """
        import pathlib, subprocess
        def test_it():
            assert (pathlib.Path(__file__).parents[1] / "lab-1" / "01-hello.py").is_file()
            assert subprocess.check_output(["python", "01-hello.py"]) == b"hi\\n"
    """
    work = [{"01-hello.py": f"print({word!r})"} for word in ("hi", "ho")]
    files = {"test_hello.py": tests, **work[0]}
    assert bring_in(new_from_pytest, files, "test_hello.py", ["01-hello.py"], work)[1] == [100, 0]


def test_a_helper_on_pytests_own_path_comes_along(bring_in):
    tests = "from known import HOUR\nimport lab\ndef test_it(): assert lab.hour == HOUR"
    files = {"lab.py": LAB, "tests/test_lab.py": tests, "tests/support/known.py": "HOUR = 3600"}
    assert bring_in(new_from_pytest, files, "tests", ["lab.py"], [{"lab.py": LAB}])[1] == [100]


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("import check50", "checks for check50"),
        ("import lab\nassert lab.hour", "no function or method whose name starts with `test`"),
        ("import lab\ndef test_it(words): pass", "no fixture for its parameter `words`"),
    ],
)
def test_what_pytest_would_not_run_is_explained(bring_in, tests, message):
    with pytest.raises(InputError, match=message):
        bring_in(new_from_pytest, {"lab.py": LAB, "test_lab.py": tests}, "test_lab.py", ["lab.py"])


def test_tests_in_the_students_own_file_are_refused_with_a_way_that_works(bring_in):
    tests = "def test_it(): assert hour == 3600\n"
    files = {"lab.py": "import linter\n" + LAB + tests, "linter.py": ""}
    with pytest.raises(InputError, match="below the line `from lab import "):
        bring_in(new_from_pytest, files, "lab.py", ["lab.py"])
    files["test_lab.py"] = "from lab import *\n" + tests
    work = [{"lab.py": LAB}, {"lab.py": "hour = 1\ndef test_it(): pass"}]
    assert bring_in(new_from_pytest, files, "test_lab.py", ["lab.py"], work)[1] == [100, 0]


def test_a_test_may_copy_its_input_to_where_the_submission_reads(bring_in):
    tests = """
        import os, shutil, unittest
        from src import top
        class TestTop(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                shutil.copyfile(os.path.join("test", "scores.txt"), "scores.txt")
            def test_copied(self):
                self.assertEqual(top.best(), "9")
            def test_written_again(self):
                with open("scores.txt", "w") as file:
                    file.write("1 2 3")
                self.assertEqual(top.best(), "3")
    """
    best = "best = lambda: max(open('scores.txt').read().split())"
    files = {"src/top.py": best, "test/test_top.py": tests, "test/scores.txt": "4 9"}
    work = [{"top.py": best}, {"top.py": best.replace("max", "min")}]
    assert bring_in(new_from_pytest, files, "test", ["src/top.py"], work)[1] == [100, 0]


def test_a_package_may_export_a_function_named_like_its_module(bring_in):
    tests = """
        from wordy.count import other
        from wordy import count, more
        def test_it():
            assert count("a b") == other + more.ONE
    """
    work = {"wordy/__init__.py": "from .count import count", "wordy/more.py": "ONE = 1"}
    work["wordy/count.py"] = "other = 1\ncount = lambda text: len(text.split())"
    files = {"test_wordy.py": tests, **work}
    assert bring_in(new_from_pytest, files, "test_wordy.py", ["wordy"], [work])[1] == [100]


@pytest.mark.parametrize("given", ["twice", "twice/twice.py"])
@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("from twice import twice", "twice"),
        ("import twice", "twice.twice"),
        ("from twice.twice import twice", "twice"),
    ],
)
def test_a_folder_a_module_and_a_function_may_share_a_name(bring_in, given, imports, call):
    tests = f"{imports}\ndef test_it(): assert {call}(3) == 6"
    work = [{"twice.py": f"def twice(n):\n    return n {sign} 2"} for sign in "*+"]
    files = {"twice/test_twice.py": tests, "twice/twice.py": work[0]["twice.py"]}
    assert bring_in(new_from_pytest, files, "twice/test_twice.py", [given], work)[1] == [100, 0]


def test_top_level_code_gets_what_the_tests_arrange_before_they_import_it(bring_in):
    tests = """
        import importlib, pathlib, unittest.mock
        def test_it():
            pathlib.Path("made.txt").write_text("x")
            with unittest.mock.patch("builtins.input", return_value="2"):
                assert importlib.import_module("lab").hour == 3600
    """
    work = [{"lab.py": LAB + line} for line in ("input()", "open('made.txt')", "open('absent')")]
    files = {"lab.py": LAB, "test_lab.py": tests}
    assert bring_in(new_from_pytest, files, "test_lab.py", ["lab.py"], work)[1] == [100, 100, 0]
