"""One submission is the unit: its job travels, its faults are its own, and its pages explain it."""

import json
import pickle
import re
from contextlib import closing

import pytest

from grader.course.build import building
from grader.course.folder import find_course
from grader.course.pools import Pools
from grader.errors import GraderFault
from grader.record.inputs import InputPaths
from grader.sandbox.cache import Cache
from grader.sandbox.executor import CachedRuns, SandboxType
from grader.workflows.grade import grade
from grader.workflows.grade.run import RunOptions
from grader.workflows.grade.runner import RunJob, SubmissionRunner
from grader.workflows.progress import Caution, Counted, ignore_progress
from tests.samples import RIGHT, SKIPS_FIRST, grades, write_class

pytestmark = pytest.mark.lengthy


@pytest.fixture
def run(course, tmp_path):
    def grade_class(sources, on_progress=ignore_progress, **options):
        folders = [write_class(tmp_path / "class", sources)] if sources else []
        assignment = find_course(course).assignment("sums")
        options = RunOptions(SandboxType.LOCAL, jobs=1, **options)
        grade(assignment, folders, tmp_path / "out", InputPaths(), options, on_progress)
        return grades(tmp_path / "out")

    return grade_class


def fail_on(monkeypatch, text, errors):
    """Raise each of the errors in turn, when a submission that holds the text is marked."""
    mark = CachedRuns.mark

    def failing(self, files, *arguments):
        if text in files["sums.py"] and errors:
            raise errors.pop(0)
        return mark(self, files, *arguments)

    monkeypatch.setattr(CachedRuns, "mark", failing)


def test_any_exception_is_that_students_grader_error_alone(run, monkeypatch):
    fail_on(monkeypatch, "# odd", [KeyError("odd")] * 2)
    assert run({"a": f"{RIGHT}# odd", "b": RIGHT}) == {
        "a": ("", "grader_error"),
        "b": ("100", "graded"),
    }
    assert run({})["a"] == ("100", "graded")


def test_work_that_failed_while_the_engine_was_away_is_run_when_it_is_back(run, monkeypatch):
    fail_on(monkeypatch, "# odd", [GraderFault("Docker has stopped answering.")])
    others = {name: f"{RIGHT}# {name}" for name in "bcd"}
    assert set(run({"a": f"{RIGHT}# odd"} | others).values()) == {("100", "graded")}


def diagnoses(out, student):
    return json.loads((out / f"results/{student}.json").read_text())["diagnoses"]


def test_every_mark_is_written_before_any_failure_is_explained(run, tmp_path):
    told = []

    def stop_at_explaining(progress):
        told.append(progress)
        if isinstance(progress, Counted) and progress.activity == "Explaining":
            raise KeyboardInterrupt

    out, marks = tmp_path / "out", {"a": ("40", "graded"), "b": ("100", "graded")}
    with pytest.raises(KeyboardInterrupt):
        run({"a": SKIPS_FIRST, "b": RIGHT}, stop_at_explaining)
    assert (grades(out), diagnoses(out, "a")) == (marks, [])
    assert "some reports are not" in told[-1].text
    assert run({}) == marks
    assert diagnoses(out, "a")


def test_a_fault_while_explaining_costs_no_mark(run, monkeypatch, tmp_path):
    def engine_is_down(*_):
        raise GraderFault("Docker has stopped answering.")

    told = []
    with monkeypatch.context() as patch:
        patch.setattr(Pools, "counterexamples", engine_is_down)
        assert run({"a": SKIPS_FIRST}, told.append) == {"a": ("40", "graded")}
    (caution,) = [each.text for each in told if isinstance(each, Caution)]
    assert caution.startswith("1 of 1 reports") and "Docker has stopped" in caution
    run({})
    assert diagnoses(tmp_path / "out", "a")


def test_a_job_and_its_run_can_be_pickled(course, tmp_path):
    job = pickle.loads(pickle.dumps(RunJob("key", {"sums.py": SKIPS_FIRST})))
    with (
        building(find_course(course).assignment("sums"), SandboxType.LOCAL) as built,
        closing(Cache(tmp_path / "cache")) as cache,
    ):
        made = SubmissionRunner(built, cache).run(job)
    assert pickle.loads(pickle.dumps(made)) == made
    assert made.scores.parts == {"double": 40, "total": 0}


def test_each_page_shows_every_cases_points_and_ties(run, tmp_path):
    run({"a": RIGHT.replace("2 * number", "0 if number == 2 else 2 * number")})
    for folder, hidden in (("reports", "1 hidden case"), ("staff", "hidden-number")):
        page = (tmp_path / f"out/{folder}/a.html").read_text("utf-8")
        lines = re.findall(r"<td[^>]*>(.*)</td><td[^>]*>([\d.]+)</td><td[^>]*>([\d.]+)</td>", page)
        assert sum(float(worth) for _, worth, _ in lines) == 100
        assert sum(float(earned) for _, _, earned in lines) == 90
        assert re.search(rf"\(wrong answer\), tied to {hidden}", lines[0][0])
    assert "hidden-number" not in (tmp_path / "out/reports/a.html").read_text("utf-8")


def test_a_source_given_by_mistake_can_be_forgotten(run, course, tmp_path):
    run({"a": RIGHT, "b": RIGHT})
    wrong = write_class(tmp_path / "wrong", {"a": SKIPS_FIRST, "z": RIGHT})
    assignment = find_course(course).assignment("sums")
    grade(assignment, [wrong], tmp_path / "out", InputPaths(), RunOptions(SandboxType.LOCAL))
    assert grades(tmp_path / "out")["a"][0] == "40"
    assert run({}, forget=[wrong]) == dict.fromkeys("ab", ("100", "graded"))


def test_forgetting_a_source_keeps_what_came_earlier_under_its_name(run, tmp_path):
    run({"a": RIGHT, "b": RIGHT})
    run({"a": SKIPS_FIRST, "z": RIGHT})
    assert run({}, forget=[tmp_path / "class"]) == dict.fromkeys("ab", ("100", "graded"))
    assert "last brought:\n  a: a\n  z: z\n" in (tmp_path / "out/intake.txt").read_text()
