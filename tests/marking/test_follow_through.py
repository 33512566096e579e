"""Follow-through: one slip costs once, and borrowing gives nothing else away."""

import json
from contextlib import ExitStack
from textwrap import dedent

import pytest

from grader.course.build import building
from grader.course.bundles import handout
from grader.course.folder import find_course
from grader.course.verify import verify
from grader.errors import InputError
from grader.feedback.findings import findings
from grader.runner.borrowing import CALL
from grader.sandbox.executor import SandboxType
from grader.session.lender import Answers
from grader.session.local import LocalChannel
from tests.checker.test_gradescope import autograde
from tests.samples import write_class

pytestmark = pytest.mark.lengthy

SETTINGS = """
title = "A"
file = "work.py"
follow_through = true
limits = { cpu_seconds = 0.3 }

[[parts]]
id = "square"
points = 20

[[parts]]
id = "total"
points = 80
needs = ["square"]
"""
CASES = """
from grader import Case

def case(part, n):
    return Case("n", [n if part == "square" else [n, n + 1]], code=f"{part}({n})")

def public(part, rng):
    return [case(part, 3)]

def hidden(part, rng):
    return [case(part, n) for n in (70001, 70003, 70005)]
"""
SQUARE = "def square(n):\n    return n * n  # the-reference\n"
SLIP = "def square(n):\n    return n + n\n"
TOTAL = "def total(numbers):\n    return sum(square(n) for n in numbers)\n"
BLANK = "def square(n):\n    raise NotImplementedError\ndef total(numbers):\n    pass\n"
TESTS = """
import pytest
from work import square, total

def test_square():
    assert square(7) == 49

def test_total():
    assert total([1, 3]) == 10
"""
TESTS_SETTINGS = (
    SETTINGS.replace('"square"', '"basics"')
    .replace("points = 20", 'points = 20\ntests = "test_a.py::test_square"\nfunctions = ["square"]')
    .replace("points = 80", 'points = 80\ntests = "test_a.py::test_total"')
)


def write_course(root, settings=SETTINGS, more=None):
    files = {
        "course.toml": 'title = "Tests"\nseed = 1',
        "assignments/a/assignment.toml": settings,
        "reference/a/work.py": SQUARE + TOTAL,
        "student_template/a/work.py": BLANK,
        **(more or {"assignments/a/cases.py": CASES}),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text), "utf-8")
    return root


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr("grader.session.lender.ANSWERS", Answers())


@pytest.fixture
def build(tmp_path):
    def build(*arguments, kind=SandboxType.LOCAL):
        assignment = find_course(write_course(tmp_path, *arguments)).assignment("a")
        return stack.enter_context(building(assignment, kind))

    with ExitStack() as stack:
        yield build


def scores(built, source):
    marks, _ = built.runs.mark({"work.py": source})
    return [part.score for part in marks.parts]


@pytest.mark.parametrize(
    "kind", [SandboxType.LOCAL, pytest.param(SandboxType.DOCKER, marks=pytest.mark.docker)]
)
def test_a_slip_costs_only_its_own_part_with_or_without_the_cache(build, kind):
    built = build(kind=kind)
    assert scores(built, SLIP + TOTAL) == scores(built, SLIP + TOTAL) == [0, 80]


def test_the_reference_is_not_started_for_calls_that_a_classmate_has_made(build, monkeypatch):
    built = build()
    assert scores(built, SLIP + TOTAL) == [0, 80]
    started, start = [], built.executor.sandbox.start
    monkeypatch.setattr(built.executor.sandbox, "start", lambda: started.append(1) or start())
    assert scores(built, SLIP + TOTAL + "# a classmate") == [0, 80]
    assert len(started) == 3  # the first run, the one that is watched, and the one that borrows
    one_more_call = TOTAL.replace("numbers)\n", "numbers) + square(0)\n")
    assert scores(built, SLIP + one_more_call) == [0, 80]
    assert len(started) == 7


def sent_to_sandboxes(monkeypatch):
    sent, send = [], LocalChannel.send
    monkeypatch.setattr(LocalChannel, "send", lambda to, data: sent.append(data) or send(to, data))
    return sent


def test_a_classmates_answers_are_sent_ahead_and_cannot_be_read(build, monkeypatch):
    built, sent = build(), sent_to_sandboxes(monkeypatch)
    answer = str(70001**2).encode()
    assert scores(built, SLIP + TOTAL) == [0, 80]
    assert any(answer in data for data in sent)
    sent.clear()
    assert scores(built, SLIP + TOTAL + "# a classmate") == [0, 80]
    assert not any(answer in data for data in sent)


def test_a_search_that_leaves_a_classmates_path_gets_its_own_answers(build):
    built = build()
    by_difference = "def total(ns):\n    return square(ns[0]) + square(-ns[1]) - square(0)\n"
    for total in (TOTAL, by_difference, TOTAL + "# another", by_difference + "# another"):
        assert scores(built, SLIP + total) == [0, 80]


def test_a_hidden_tests_calls_are_not_sent_ahead_to_a_shown_one(build, monkeypatch):
    public = "@pytest.mark.public\ndef test_total():"
    hidden = "def test_total_again():\n    assert total([1, 3, 5, 7]) == 84\n"
    tests = TESTS.replace("def test_total():", public) + hidden
    settings = TESTS_SETTINGS.replace("::test_total", "::test_total*")
    built = build(settings, {"assignments/a/tests/test_a.py": tests})
    assert scores(built, SLIP + TOTAL) == [0, 80]
    sent = sent_to_sandboxes(monkeypatch)
    assert scores(built, SLIP + TOTAL + "# a classmate") == [0, 80]
    requests = [
        json.loads(data[10:]) for data in sent if b'"Begin","grader.runner.borrowing"' in data
    ]
    shown, hidden = [len(sealed) for _, _, (names, *_, (_, sealed)), *_ in requests if names]
    assert (shown, hidden) == (2, 7)  # the hidden run has all three tests


def test_a_reference_that_never_answers_alike_costs_no_mark(build):
    stamps = "import time\ndef square(n):\n    return [n * n, time.time_ns()]\n"
    total = TOTAL.replace("square(n)", "square(n)[0]")
    driver = "def square(work, n):\n    return work.square(*n)[0]\n"
    driver += "def total(work, numbers):\n    return work.total(*numbers)\n"
    files = {"reference/a/work.py": stamps + total, "assignments/a/driver.py": driver}
    built = build(SETTINGS, {"assignments/a/cases.py": CASES, **files})
    slip = "def square(n):\n    return [n + n]\n"
    assert scores(built, slip + total) == [0, 80]
    assert scores(built, slip + total.replace("numbers)\n", "numbers) + square(0)[0]\n")) == [0, 80]


def test_it_is_off_by_default(build):
    assert scores(build(SETTINGS.replace("follow_through = true", "")), SLIP + TOTAL) == [0, 0]


def test_a_second_mistake_is_explained_as_the_parts_own(build):
    built, files = build(), {"work.py": SLIP + TOTAL.replace("in numbers", "in numbers[1:]")}
    marks, _ = built.runs.mark(files)
    total = findings(built.suite, files, marks)[1]
    assert total.fix_first == ()
    assert total.failures[0].result.message == "It returned 16, but the answer is 25."


def test_the_better_mark_is_kept(build):
    makes_up_for_it = """
def total(numbers):
    return sum(square(n) // 2 * n for n in numbers if n != 70005)
"""
    marks, _ = build().runs.mark({"work.py": SLIP + makes_up_for_it})
    assert (round(marks.parts[1].score), marks.parts[1].borrowed) == (53, ())


@pytest.mark.parametrize(
    "stub",
    [
        "",
        "def square(n):\n    raise NotImplementedError\n",
        "def square(n):\n    'To do.'\n    pass\n",
        "def square(n):\n    return 0\n",
        "def square(n):\n    return n\n",
        "def square(n):\n    print(n)\n",
        "def square(n):\n    print(n)\n    return 42\n",
        "def square(n):\n    result = int(n)\n    return result\n",
        "def square(n):\n    raise ValueError(f'no square of {n} yet')\n",
        "def square(n):\n    later\n",
        "square = lambda n: []\n",
        "def square(n):\n    return n * n\nsquare = print\n",
    ],
)
def test_a_stub_earns_nothing(build, stub):
    assert scores(build(), stub + TOTAL) == [0, 0]


@pytest.mark.parametrize(
    ("body", "is_reviewed"),
    [("n * n", True), ("print(n * n)", True), ("print(n)", False), ("return [n]", False)],
)
def test_a_stub_is_reviewed_if_its_code_does_work(build, body, is_reviewed):
    marks, _ = build().runs.mark({"work.py": f"def square(n):\n    {body}\n" + TOTAL})
    doubts = {case.doubt for part in marks.parts for case in part.cases} - {""}
    assert marks.score == 0
    assert ["If so, add 80 points" in doubt for doubt in doubts] == [True] * is_reviewed
    assert "square returns None, one value or its own argument" in marks.notes[0]


@pytest.mark.parametrize("body", ["n * m", "n * n + 1", "n if n < 9 else 0"])
def test_a_function_that_crashes_or_varies_has_a_slip(build, body):
    assert scores(build(), f"def square(n):\n    return {body}\n" + TOTAL) == [0, 80]


def test_a_function_that_works_in_place_is_a_stub_only_if_it_changes_nothing(build):
    driver = "def square(work, given):\n    work.square(given)\n    return given\n"
    total = "def total(numbers):\n    square(numbers)\n    return sum(numbers)\n"
    square = "def square(items):\n    items[:] = [n * n for n in items]\n"
    files = {"reference/a/work.py": square + total, "assignments/a/driver.py": driver}
    built = build(SETTINGS, {"assignments/a/cases.py": CASES, **files})
    assert scores(built, square.replace("n * n", "n + n") + total) == [0, 80]
    assert scores(built, "def square(items):\n    print(items)\n" + total) == [0, 0]


def test_only_the_needed_functions_are_answered(build):
    asks_for_total = f"""
import sys
def total(numbers):
    frame = sys._getframe()
    while "worker" not in frame.f_locals:
        frame = frame.f_back
    if "grader.runner.lending" not in sys.modules:
        return None
    worker = frame.f_locals["worker"]
    shared = sys.modules["grader.runner.lending"].SharedState(worker)
    while "reference" not in frame.f_locals:
        frame = frame.f_back
    history = frame.f_locals["reference"]._history
    answer, _ = worker.exchange({{{CALL!r}: [NAME, shared.send([ARGUMENTS, {{}}]), history]}})
    return shared.receive(answer)[1] + REST
"""
    built = build()
    allowed = 'NAME, ARGUMENTS, REST = "square", (0,), 0\n'
    by_hand = asks_for_total.replace("ARGUMENTS", "(numbers[0],)").replace(
        "REST", "numbers[1] ** 2"
    )
    assert scores(built, SLIP + allowed + by_hand) == [0, 80]
    forbidden = 'NAME, REST = "total", 0\n' + asks_for_total.replace("ARGUMENTS", "(numbers,)")
    assert scores(built, SLIP + forbidden) == [0, 0]


def test_no_sandbox_has_both_sides_code_and_shown_cases_come_first(build, monkeypatch):
    built, sent, send = build(), {}, LocalChannel.send

    def tapped(channel, data):
        sent[channel] = sent.get(channel, "") + data.decode()
        send(channel, data)

    monkeypatch.setattr(LocalChannel, "send", tapped)
    assert scores(built, SLIP + TOTAL) == [0, 80]
    first, watched, second, lender = sent.values()
    assert ["the-reference" in text for text in sent.values()] == [False, False, False, True]
    assert '["total",[' not in watched
    assert "n + n" not in lender
    assert "borrowing" not in first
    assert '["square",[' not in second, "the needed part's own cases are not run again"
    assert second.index("[3,4]") < second.index("70001")
    assert not any(b"the-reference" in content for content in handout(built).values())


def test_with_hidden_results_withheld_nothing_of_a_second_run_is_shown(build):
    built = build('hidden_results = "none"' + SETTINGS)
    files = {"work.py": SLIP + TOTAL}
    marks, _ = built.runs.mark(files)
    total = findings(built.suite, files, marks)[1]
    assert (marks.score, total.fix_first) == (80, ("square",))
    assert total.failures[0].result.message.startswith("It returned 14")


def test_an_exception_of_the_references_is_raised_in_the_caller(build):
    catches = """
def total(numbers):
    try:
        square([0])
    except TypeError:
        return sum(map(square, numbers))
"""
    assert scores(build(), SLIP + catches) == [0, 80]


def test_parts_made_of_tests_follow_through(build):
    built = build(TESTS_SETTINGS, {"assignments/a/tests/test_a.py": TESTS})
    assert scores(built, SLIP + TOTAL) == [0, 80]
    assert scores(built, "def square(n):\n    print(n)\n" + TOTAL) == [0, 0]


def test_verify_finds_a_test_that_only_tries_a_borrowed_function(build):
    lazy = TESTS.replace("total([1, 3]) == 10", "square(4) == 16")
    built = build(TESTS_SETTINGS, {"assignments/a/tests/test_a.py": lazy})
    failed = [check.name for check in verify(built) if check.status == "failure"]
    assert "with follow-through, the template gets nothing" in failed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('functions = ["square"]', "", "has no function to lend to the part total"),
        ('["square"]', '["Square"]', "has no such function at its top level"),
    ],
)
def test_a_part_with_nothing_to_lend_is_refused(build, old, new, message):
    with pytest.raises(InputError, match=message):
        build(TESTS_SETTINGS.replace(old, new), {"assignments/a/tests/test_a.py": TESTS})


def test_verify_prints_each_cost_and_checks_its_range(build):
    wrong = 'title = "T"\nhint = "H"\nloses = ["square"]\n{}\n[[edit]]\nold = "n * n"\nnew = "{}"\n'
    files = {
        "assignments/a/cases.py": CASES,
        "reference/a/wrong/doubles.toml": wrong.format("cost = [10, 20]", "n + n"),
        "reference/a/wrong/cubes.toml": wrong.format("cost = [0, 5]", "n ** 3"),
        "reference/a/wrong/large.toml": wrong.format("", "n * min(n, 99)"),
    }
    checks = {check.name: check for check in verify(build(SETTINGS, files))}
    doubles, cubes, large = (
        checks[f"wrong/{id} is caught"] for id in ("doubles", "cubes", "large")
    )
    assert doubles.detail == "wrong/doubles costs 20 of 100 (20 in square)."
    assert (cubes.status, large.status) == ("failure", "passed")
    assert "its `cost` is 0 to 5" in cubes.detail
    assert "passes every public case and small example" in large.detail


def test_the_report_and_the_result_say_so(grader, tmp_path):
    course = write_course(tmp_path / "course")
    submissions = write_class(tmp_path / "class", {"student-01": SLIP + TOTAL}, "work.py")
    grader("grade", "a", submissions, "--out", tmp_path / "out", "--sandbox", "local", cwd=course)
    result = json.loads((tmp_path / "out/results/student-01.json").read_text())
    assert (result["score"], result["parts"][1]["borrowed"]) == (80, ["square"])
    report = (tmp_path / "out/reports/student-01.html").read_text()
    assert "Marked with a correct square in place of yours" in report


@pytest.mark.docker
def test_gradescope_gives_the_same_mark(grader, tmp_path):
    course, archive = write_course(tmp_path / "course"), tmp_path / "autograder.zip"
    grader("gradescope", "a", "--out", archive, "--sandbox", "local", cwd=course)
    results = autograde(archive, {"work.py": SLIP + TOTAL})
    assert results["score"] == 80
    told = [test for test in results["tests"] if "a correct square" in test["output"]]
    assert [test["visibility"] for test in told] == ["after_published"]
