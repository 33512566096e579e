"""Work that comes outside the LMS, or that a marker supplies, and students who leave the class."""

import pytest

from grader.gradebook.account import describe_student
from grader.gradebook.export_formats import FormatName
from grader.model.reason import ReasonCode
from grader.record.inputs import InputPaths
from grader.workflows.export import export
from tests.intake.downloads import FORTY, RIGHT, SIXTY, brightspace, write
from tests.marking_by_hand import HEADER
from tests.records import fill, marks_of, opened

POLICY = 'timezone = "UTC"\ndue = 2025-03-04\npenalty_percent = 10\n'
WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade),"
    "Last modified (submission)\n"
    "Participant 501,Student 01,u1@example.edu,Submitted,,100,-,2025-03-04 12:00\n"
    "Participant 502,Student 02,u2@example.edu,Submitted,,100,-,2025-03-04 12:00\n"
    "Participant 503,Student 03,u3@example.edu,No submission,,100,-,-\n"
)
MOODLE = {f"Student 0{n}_50{n}_assignsubmission_file/sums.py": FORTY for n in (1, 2)}
BRIGHTSPACE = {f"{brightspace(1, 'Mar 4, 2025 926 PM')}/sums.py": FORTY}
ID = "student-01-501"


@pytest.fixture
def day(tmp_path):
    """Take in a download, more rows of adjustments, or both. Returns everyone's mark."""
    write(tmp_path, {"late.toml": POLICY, "sheet.csv": WORKSHEET, "rows.csv": HEADER})
    given = InputPaths(tmp_path / "sheet.csv", tmp_path / "late.toml", (tmp_path / "rows.csv",))
    with opened(tmp_path / "out", create=True) as record:

        def take(files=None, *rows, name="download"):
            with (tmp_path / "rows.csv").open("a") as file:
                for row in rows:
                    student = record.mark(row.partition(",")[0])
                    print(
                        row.replace("CODE", student.submission.code if student else ""), file=file
                    )
            fill(record, [write(tmp_path / name, files)] if files else [], given)
            return {mark.student.id: mark for mark in record.marks()}

        yield take


def codes(mark):
    return [reason.code for reason in mark.reasons]


@pytest.mark.parametrize("download", [MOODLE, BRIGHTSPACE])
@pytest.mark.parametrize(("row", "score"), [("submitted,2025-03-05 09:00", 70), ("accept,", 80)])
def test_work_with_no_time_waits_for_a_person_if_other_work_has_times(day, download, row, score):
    day(download)
    marks = day({"u3/sums.py": RIGHT}, name="emailed")
    assert codes(marks.pop("u3")) == [ReasonCode.TIME_UNKNOWN]
    assert not any(map(codes, marks.values()))
    mark = day(None, f"u3,CODE,{row},")["u3"]
    assert (mark.score, mark.status) == (score, "graded")


def test_a_download_with_no_times_is_on_time_though_a_marker_gives_one_student_a_time(day):
    day({"a/sums.py": RIGHT, "b/sums.py": FORTY})
    marks = day(None, "a,CODE,submitted,2025-03-05 09:00,")
    assert [(m.score, m.status) for m in marks.values()] == [(70, "graded"), (80, "graded")]


@pytest.mark.parametrize(("download", "id"), [(MOODLE, ID), (BRIGHTSPACE, "student-01-40001")])
def test_a_folder_named_with_a_students_id_is_their_latest_attempt(day, download, id):
    before = day(download)
    after = day({f"{id}/sums.py": RIGHT}, name="emailed")
    assert after.keys() == before.keys() and after[id].student == before[id].student
    assert set(codes(after[id])) == {ReasonCode.ORDER_UNKNOWN, ReasonCode.TIME_UNKNOWN}
    day(None, f"{id},CODE,submitted,2025-03-05 09:00,", f"{id},CODE,accept,,")
    mark = day(download)[id]
    assert mark.submission.files == after[id].submission.files != before[id].submission.files
    assert (mark.score, mark.status) == (70, "graded")


def test_such_a_folder_may_be_given_together_with_the_download(tmp_path):
    emailed = write(tmp_path / "emailed", {f"{ID}/sums.py": RIGHT})
    marks = marks_of([emailed, write(tmp_path / "download", MOODLE)])
    graded = {mark.student.id: texts["sums.py"] for mark, texts in marks}
    assert graded == {ID: RIGHT, "student-02-502": FORTY}


@pytest.mark.parametrize(
    ("row", "change", "is_held"),
    [
        ("add,4", "repair,fixed.py", True),
        ("score,84", "repair,fixed.py", True),
        ("add,4", "file,other.py", True),
        ("add,-4", "file,other.py", True),
        ("add,-4", "repair,fixed.py", False),
        ("add,4", "file,sums.py", False),
        ("add,4", "repair,essay.pdf", False),
    ],
)
def test_points_wait_for_a_person_when_their_code_is_changed(day, tmp_path, row, change, is_held):
    write(tmp_path, {"fixed.py": RIGHT, "essay.pdf": "%PDF-1.4"})
    day({"a/sums.py": FORTY, "a/other.py": SIXTY, "b/sums.py": RIGHT})
    adjusted = day(None, f"a,CODE,{row},First")["a"].score
    mark = day(None, f"a,CODE,{change},")["a"]
    assert (ReasonCode.DECISION_LAPSED in codes(mark)) == is_held
    assert mark.score == (80 if is_held else adjusted)
    (rows := tmp_path / "rows.csv").write_text(rows.read_text().replace("First", "Confirmed"))
    mark = day()["a"]
    assert (mark.score, mark.status) == (adjusted, "graded")


def test_points_that_come_with_a_repair_apply_and_the_account_names_the_repair(day, tmp_path):
    write(tmp_path, {"fixed.py": RIGHT})
    day(MOODLE)
    mark = day(None, f"{ID},CODE,add,4,", f"{ID},CODE,repair,fixed.py,")[ID]
    assert (mark.score, mark.status) == (84, "graded")
    assert "    sums.py: not used: a marker's fixed.py was graded instead" in describe_student(mark)


@pytest.mark.parametrize(
    ("label", "cells"),
    [
        (ID, ["", "80", "0"]),
        ("student-01", ["", "80", "0"]),
        ("u1@example.edu", ["", "80", "0"]),
        ("u3@example.edu", ["80", "80", ""]),
    ],
)
def test_a_student_who_is_taken_out_of_the_class_gets_no_zero(day, tmp_path, label, cells):
    day(MOODLE)
    day(None, f"{label},,id,none,Dropped")
    filled = export(tmp_path / "out", FormatName.MOODLE, zero_missing=True).filled
    assert [line.split(",")[4] for line in filled.text.splitlines()[1:]] == cells
    with opened(tmp_path / "out") as record:
        enrolment = record.enrol()
    assert len(enrolment.absent) == len(filled.absent) == cells.count("0")
    by_row = sorted(enrolment.students, key=lambda student: student.roster_line)
    assert [each.in_class for each in by_row] == list(map(bool, cells))
