"""Manual parts from the command line: the maximum, `mark` rows, export, and no code at all."""

import json

import pytest

from grader.course.folder import find_course
from grader.errors import InputError
from tests.marking_by_hand import HEADER, STYLE, add_part, table
from tests.records import opened
from tests.samples import RIGHT, SKIPS_FIRST, write_class

pytestmark = pytest.mark.lengthy

ESSAY = (
    'title = "Essay"\n[[parts]]\nid = "essay"\nkind = "manual"\npoints = 10\nfiles = ["a.pdf"]\n'
)
NO_DOCKER = {"DOCKER_HOST": "unix:///nonexistent.sock"}


def code_of(out, student):
    return json.loads((out / f"results/{student}.json").read_text())["submission_code"]


def test_a_student_is_held_back_until_a_mark_within_the_parts_points(grader, course, tmp_path):
    add_part(course)
    download = write_class(tmp_path / "class", {"a": RIGHT, "b": SKIPS_FIRST})
    (download / "a/answers.md").write_text("First")
    out = tmp_path / "out"
    grade = ("grade", "sums", download, "--out", out, "--course", course, "--sandbox", "local")
    assert "2 of 2 to mark by hand" in grader(*grade).stdout
    assert list(table(out)["a"].values()) == ["a", "100", "120", "needs_review", "40", "60", "", ""]

    a, b = code_of(out, "a"), code_of(out, "b")
    for value, message in (("style=21", "out of 20"), ("total=1", "not a manual"), ("9", "style=")):
        (out / "adjustments.csv").write_text(f"{HEADER}a,{a},mark,{value},\n")
        assert message in grader(*grade, expect=2).stderr

    (out / "adjustments.csv").write_text(f"{HEADER}a,{a},mark,style=15,Tidy\nb,{b},accept,,\n")
    grader(*grade)
    assert list(table(out)["a"].values()) == ["a", "115", "120", "graded", "40", "60", "15", ""]
    assert table(out)["b"]["status"] == "needs_review"
    report = (out / "reports/a.html").read_text()
    assert "15 / 20" in report and "Tidy" in report and "not final" not in report
    assert "1 of 2 marks exported" in grader("export", out, "--to", "brightspace").stdout

    (download / "a/answers.md").write_text("Other")  # the same size
    grader(*grade)
    assert (table(out)["a"]["status"], table(out)["a"]["style"]) == ("needs_review", "")


@pytest.mark.parametrize("paths", [("x.pdf", "y.pdf"), ("all/x/a.pdf", "all/y/Mine.PDF")])
def test_an_all_manual_assignment_needs_no_reference_docker_or_code(grader, course, paths):
    (course / "assignments/essay").mkdir()
    (course / "assignments/essay/assignment.toml").write_text(ESSAY)
    for path in paths:
        (course / "class" / path).parent.mkdir(parents=True, exist_ok=True)
        (course / "class" / path).write_text(f"%PDF-{path}")
    grader("grade", "essay", "class", "--out", "out", cwd=course, env=NO_DOCKER)
    out = course / "out"
    assert {student: row["status"] for student, row in table(out).items()} == dict.fromkeys(
        "xy", "needs_review"
    )
    with opened(out) as record:
        documents = [file for mark in record.marks() for file in mark.submission.documents]
        kept = {record.blobs.get(file.hash).decode() for file in documents}
    assert kept == {f"%PDF-{path}" for path in paths}
    (out / "adjustments.csv").write_text(f"{HEADER}x,{code_of(out, 'x')},mark,essay=7,\n")
    grader("grade", "essay", "class", "--out", "out", cwd=course, env=NO_DOCKER)
    assert list(table(out)["x"].values()) == ["x", "7", "10", "graded", "7", ""]


def test_verify_and_the_handout_leave_manual_parts_alone(grader, course):
    add_part(course)
    (course / "student_template/sums/answers.md").write_text("# Why is it fast?\n")
    (course / "assignments/essay").mkdir()
    (course / "assignments/essay/assignment.toml").write_text(ESSAY)
    grader("verify", "--sandbox", "local", cwd=course)
    grader("handout", "sums", "--out", "given", "--sandbox", "local", cwd=course)
    assert (course / "given/answers.md").is_file()
    grader("handout", "essay", "--out", "essay", cwd=course, env=NO_DOCKER)
    assert not (course / "essay/check.py").exists()


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (STYLE + 'needs = ["total"]', "has no needs"),
        (STYLE + "start = 21", "start is more"),
        (STYLE.replace("-5", "-50"), "worth more than the whole part"),
        (STYLE.replace('"docs"', '"names"'), "twice"),
        (STYLE + '[[parts]]\nid = "x"\npoints = 1\nneeds = ["style"]', "marked by hand"),
    ],
)
def test_settings_that_make_no_sense_are_refused(course, part, message):
    add_part(course, part)
    with pytest.raises(InputError, match=message):
        find_course(course).assignment("sums")
