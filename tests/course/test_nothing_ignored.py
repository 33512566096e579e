"""What an author writes takes effect, or is refused with its place."""

from dataclasses import replace

import pytest

from grader.course import bundles
from grader.course.build import building
from grader.course.draft import draft_suite
from grader.course.folder import find_course
from grader.course.unused import refuse_unused_functions, unread_files
from grader.course.verify import verify
from grader.errors import InputError
from grader.kinds.pytest.builder.foreign import refuse_foreign
from grader.model.suite import Limits, Part, Suite
from grader.sandbox import parallel
from grader.sandbox.executor import SandboxType

UTILS = "from marking_tools import"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("judge.py", "def totla(case, output): pass", "nothing uses totla. Did you mean total?"),
        ("driver.py", "def run(student, input): pass", "the grader calls double, total. Rename"),
        ("draw.py", "Double = lambda case, output: None", "line 1: .* Did you mean double?"),
    ],
)
def test_a_function_that_nothing_uses_stops_the_build(change, build, name, text, message):
    change(f"assignments/sums/{name}", text)
    with pytest.raises(InputError, match=f"{name}.*{message}"), build():
        pass


def test_a_spare_function_that_cannot_change_a_mark_fails_only_verify(change, course):
    change("assignments/sums/cases.py", "def example(part, rng): yield")
    refuse_unused_functions(assignment := find_course(course).assignment("sums"))
    (fault,) = unread_files(assignment)
    assert "nothing uses example" in fault


def test_students_get_the_judges_own_files_and_no_other_of_such_a_name(change, course):
    change("assignments/sums/judge.py", "import judge_near\n")
    change("assignments/sums/judge_near.py", "from judge_limits import LIMIT\n")
    change("assignments/sums/judge_limits.py", "LIMIT = 1\n")
    change("assignments/sums/judge_notes.py", "SECRET = 2\n")
    suite = draft_suite(find_course(course).assignment("sums"), "3.11")
    assert list(suite.judge_files) == ["judge.py", "judge_near.py", "judge_limits.py"]


def test_a_helper_is_accepted_for_as_long_as_something_uses_it(change, course):
    change("assignments/sums/judge.py", "def near(a, b): return a == b\n")
    change("assignments/sums/draw.py", "from judge import near\n")
    refuse_unused_functions(assignment := find_course(course).assignment("sums"))
    (course / "assignments/sums/draw.py").unlink()
    with pytest.raises(InputError, match="nothing uses near"):
        refuse_unused_functions(assignment)


def test_files_that_are_not_read_are_named(change, course):
    unread = [
        *("reference/sums/wrong/slow.py", "reference/sums/accepted/other.txt"),
        *("assignments/sums/judges.py", "assignments/sums/tests/test_lost.py"),
    ]
    for name in (*unread, "reference/sums/wrong/README.md", "reference/sums/wrong/.DS_Store"):
        change(name, "")
    faults = unread_files(find_course(course).assignment("sums"))
    assert [fault.partition(" is not ")[0] for fault in faults] == [f"{course}/{n}" for n in unread]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{UTILS} weight as w\n@w(9)\ndef test_a(): pass", "@weight would have no effect"),
        (f"{UTILS} *\n@partial_credit(9)\ndef test_a(): pass", "@partial_credit would have no"),
        ("import pytest\n@pytest.mark.pubilc\ndef test_a(): pass", "Did you mean public?"),
        ("import pytest\npytestmark = pytest.mark.weight(2)", "Use @pytest.mark.points"),
        ("import doctest, a\ndef test_a(): doctest.testmod(a)", "doctest.testmod would not"),
    ],
)
def test_another_tools_marks_are_refused_with_the_line(tmp_path, text, message):
    harmless = "\n@pytest.mark.task(taskno=1)\ndef test_b(): pass\n"
    with pytest.raises(InputError, match=rf"^[^\n]*test_a.py, line 2: .*{message}[^\n]*$"):
        refuse_foreign(tmp_path, {"test_a.py": text + harmless})


def test_building_and_verifying_obey_jobs(course, monkeypatch):
    sizes, pool = [], parallel.ThreadPoolExecutor
    monkeypatch.setattr(parallel, "ThreadPoolExecutor", lambda n: sizes.append(n) or pool(n))
    with building(find_course(course).assignment("sums"), SandboxType.LOCAL, jobs=1) as built:
        verify(built)
    assert set(sizes) == {1}


def test_limits_that_do_not_fit_gradescope_are_warned_of():
    suite = Suite("a", "A", "a.py", (Part("one", "One", 1), Part("two", "Two", 1)))
    assert bundles.gradescope_warnings(suite) == []
    large = replace(suite, limits=Limits(memory_mb=700, part_seconds=200))
    memory, time = bundles.gradescope_warnings(large)
    assert "memory_mb is 700" in memory and "may take 14 minutes" in time
