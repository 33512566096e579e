"""An export mixes neither versions of an assignment, nor a mark with another run's report."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from grader.course.folder import find_course
from grader.sandbox.cache import Cache
from grader.workflows.grade.outline import assignment_version
from tests.conftest import ROOT
from tests.samples import RIGHT, SKIPS_FIRST, distinct, grades, start, wait_until, write_class

pytestmark = pytest.mark.lengthy

OLD = ("student-01-40001", "student-02-40002")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def grade(grader, tmp_path):
    def run(source):
        options = ("--out", "marks", "--course", "course", "--sandbox", "local")
        return grader("grade", "sums", source, *options, cwd=tmp_path).stdout

    return run


@pytest.fixture
def export(grader, tmp_path):
    """What is printed, and the exported marks."""

    def run():
        printed = grader("export", "marks", "--to", "brightspace", cwd=tmp_path).stdout
        lines = (tmp_path / "marks/export/brightspace.csv").read_text().splitlines()
        return printed, [line.split(",")[-2] for line in lines[1:]]

    return run


@pytest.fixture
def released(tmp_path):
    """The second student's download, in a copy of what the first release stored."""
    shutil.copytree(ROOT / "tests/stored/v1", tmp_path, dirs_exist_ok=True)
    return next(tmp_path.glob("download/40002*"))


def test_regrading_one_student_leaves_nobody_on_another_version(course, grade, export, tmp_path):
    grade(write_class(tmp_path / "class", {"s1": SKIPS_FIRST, "s2": SKIPS_FIRST}))
    edit(course / "assignments/sums/assignment.toml", "points = 40", "points = 60")
    shutil.rmtree(tmp_path / "class/s2")
    assert "s2: 40 -> 60" in grade("class/s1")
    assert export()[1] == ["60", "60"]


@pytest.mark.parametrize(
    ("path", "text", "is_new"),
    [
        ("assignments/sums/cases.py", "\nMORE = 1\n", True),
        ("assignments/sums/judge.py", "MORE = 1\n", True),
        ("assignments/sums/tests/test_more.py", "MORE = 1\n", True),
        ("assignments/sums/io/more.in", "1\n", True),
        ("assignments/sums/data/words.txt", "more\n", True),
        ("reference/sums/sums.py", "\nMORE = 1\n", True),
        ("student_template/sums/given.py", "MORE = 1\n", True),
        ("reference/sums/sums.c", "int more;\n", True),
        ("student_template/sums/sums.ipynb", "{}\n", True),
        ("student_template/sums/.DS_Store", "more", False),
        ("student_template/sums/Thumbs.db", "more", False),
        ("assignments/sums/README.md", "More.\n", False),
        ("assignments/sums/draw.py", "MORE = 1\n", False),
        ("assignments/sums/assignment.toml", "\n# a remark\n", False),
        ("reference/sums/accepted/other.py", RIGHT, False),
        ("reference/sums/wrong/skips_first.toml", "\n# a remark\n", False),
    ],
)
def test_only_what_bears_on_marks_makes_a_new_version(course, path, text, is_new):
    before = assignment_version(find_course(course).assignment("sums"))
    (course / path).parent.mkdir(exist_ok=True)
    with (course / path).open("a") as file:
        file.write(text)
    assert (assignment_version(find_course(course).assignment("sums")) != before) is is_new


def test_a_version_changes_with_needs(course):
    before = assignment_version(find_course(course).assignment("sums"))
    edit(
        course / "assignments/sums/assignment.toml",
        'id = "total"',
        'id = "total"\nneeds = ["double"]',
    )
    assert assignment_version(find_course(course).assignment("sums")) != before


def test_a_killed_regrade_exports_no_old_mark_with_a_new_report(course, grade, export, tmp_path):
    students = distinct(8)
    grade(write_class(tmp_path / "class", students))
    report = tmp_path / "marks/reports/student-00.html"
    before = report.read_bytes()
    slow = f"{RIGHT}import time\ntime.sleep(1)\n"
    write_class(tmp_path / "class", {"student-00": RIGHT, "student-01": slow})
    options = ("--out", "marks", "--course", course, "--sandbox", "local", "--jobs", 1)
    with start("grade", "sums", "class", *options, cwd=tmp_path) as run:
        wait_until(lambda: report.read_bytes() != before)
        run.kill()
    printed, marks = export()
    assert "student-01: needs_review" in printed and "has not been run" in printed
    assert marks == ["100", "", "100", "40", "100", "100", "40", "100"]


def test_an_old_mark_whose_work_is_not_held_waits_for_its_download(released, grade, export):
    grade(released)
    printed, marks = export()
    assert f"{OLD[0]}: needs_review" in printed and "give this student's download" in printed
    assert marks == ["", "2.75"]
    grade("download")
    assert export()[1] == ["10", "2.75"]


@pytest.mark.parametrize(
    ("change", "marks"),
    [
        (lambda result: result.update(score=50), ["10", ""]),
        (lambda result: result["produced_by"].update(suite="another"), ["", ""]),
    ],
    ids=["a killed regrade", "two versions"],
)
def test_a_mixture_in_an_old_folder_is_held_back(released, export, tmp_path, change, marks):
    path = tmp_path / f"marks/results/{OLD[1]}.json"
    change(result := json.loads(path.read_text()))
    path.write_text(json.dumps(result))
    assert export()[1] == marks


def test_damaged_files_and_cache_entries_are_written_again(course, grade, tmp_path):
    grade(write_class(tmp_path / "class", {"s1": SKIPS_FIRST, "s2": RIGHT}))
    paths = [tmp_path / "marks" / n for n in ("reports/s1.html", "staff/s2.html")]
    pages = [path.read_bytes() for path in paths]
    for path in paths:
        path.write_bytes(b"")
    grade("class")
    assert [path.read_bytes() for path in paths] == pages
    with closing(sqlite3.connect(tmp_path / "marks/.cache/runs.sqlite")) as db, db:
        db.execute("UPDATE entries SET value = substr(value, 1, 9)")
    (course / ".grader/cache.sqlite").write_bytes(b"not a database" * 100)
    grade("class")
    assert grades(tmp_path / "marks") == {"s1": ("40", "graded"), "s2": ("100", "graded")}


def test_a_cache_damaged_past_its_first_page_starts_empty(tmp_path):
    with closing(Cache(path := tmp_path / "cache.sqlite")) as cache:
        cache.put({"key": 1})
    whole = path.read_bytes()
    path.write_bytes(whole[:4096].ljust(len(whole), b"\xff"))
    with closing(Cache(path)) as cache:
        assert cache.get(["key"]) == {}
        cache.put({"key": 2})
        assert cache.get(["key"]) == {"key": 2}
