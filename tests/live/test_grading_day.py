"""The whole loop, against both a Moodle and a Canvas."""

from pathlib import Path

import pytest

from tests.live.work import DAY, DUE, GOOD, HOUR, POOR, marks, policy, seen_marks
from tests.samples import write

pytestmark = pytest.mark.lengthy


def downloads(lms):
    return sum("pluginfile" in each.path or "download" in each.path for each in lms.requests)


def test_marks_go_from_an_address_back_to_it_with_the_lmss_own_dates(lms, run):
    lms.configure(duedate=DUE)
    lms.hand_in("student-01", GOOD, DUE - HOUR)
    for student in ("student-02", "student-03", "student-04"):
        lms.hand_in(student, GOOD, DUE + DAY + HOUR)
    lms.extend("student-03", DUE + 2 * DAY)
    lms.override("student-04", DUE - DAY)
    printed = run("grade", lms.address, *policy())
    assert {n: score for n, (score, _) in marks().items()} == {
        "01": 100,
        "02": 80,
        "03": 100,
        "04": 70,
    }
    assert "Did not submit:\n  Student 05" in printed

    assert "4 to post" in run("push", "marks", typed="n\n", expect=1)
    assert seen_marks(lms) == {}
    run("push", "marks", typed="y\n")
    assert seen_marks(lms) == {"01": 10, "02": 8, "03": 10, "04": 7}
    [report] = Path("marks/reports").glob("student-02*")
    assert lms.seen_by("student-02")["files"] == [report.read_text()]

    before = [lms.seen_by(student) for student in lms.users], downloads(lms)
    assert "0 new attempts" in run("grade")
    assert "nothing to post" in run("push", "marks")
    assert ([lms.seen_by(student) for student in lms.users], downloads(lms)) == before
    assert not any(b"teacher-token" in p.read_bytes() for p in Path().rglob("*") if p.is_file())

    for until, mark in ((lms.now() + DAY, None), (DUE + DAY, 0)):
        lms.extend("student-05", until)
        run("grade")
        run("push", "marks", "--yes", "--zero-missing")
        assert lms.seen_by("student-05")["mark"] == mark
    lms.is_down = True
    assert "HTTP 503" in run("grade", expect=3)
    run("grade", "--offline")


def test_a_push_leaves_what_is_in_doubt_or_has_changed_in_the_lms(lms, run):
    lms.configure(duedate=DUE)
    for student in lms.users:
        lms.hand_in(student, {"notes.txt": "?"} if student == "student-01" else POOR, DUE - HOUR)
    lms.mark_by_hand("student-02", 9)
    run("grade", lms.address, *policy())
    lms.hand_in("student-03", GOOD, DUE)
    lms.extend("student-04", DUE + DAY)
    printed = run("push", "marks", "--yes")
    assert seen_marks(lms) == {"02": 9, "05": 4}
    for reason in ("needs_review", "given them 9", "work has changed", "dates have changed"):
        assert reason in printed

    run("grade")
    run("push", "marks", "--yes")
    lms.mark_by_hand("student-04", 6)
    lms.mark_by_hand("student-03", None)
    lms.hand_in("student-05", GOOD, DUE)
    run("grade")
    assert "4 -> 10, for work handed in since" in run("push", "marks", "--yes")
    assert seen_marks(lms) == {"02": 9, "04": 6, "05": 10}


def test_work_that_arrives_cut_is_not_graded_and_holds_back_only_its_student(lms, run):
    lms.hand_in("student-01", POOR, DUE)
    run("grade", lms.address)
    for student in ("student-01", "student-02"):
        lms.hand_in(student, {"sums.py": GOOD["sums.py"] + "# large"}, DUE + HOUR)
    lms.hand_in("student-03", GOOD)
    lms.cut_files = {"# large"}
    printed = run("grade", expect=3)
    assert marks() == {"01": (40, "grader_error"), "03": (100, "graded")}
    assert "Did not submit:\n  Student 04" in printed
    run("push", "marks", "--yes", "--zero-missing")
    assert seen_marks(lms) == {"03": 10, "04": 0, "05": 0}
    lms.misbehave(failure_rate=0.2)
    run("grade")
    assert set(marks().values()) == {(100, "graded")}


def test_each_member_of_a_team_gets_the_mark_and_a_report_of_their_own(lms, run):
    # One team has the name of a student who is in the other.
    lms.make_teams({"Student 03": ["student-01", "student-02"], "B": ["student-03", "student-04"]})
    lms.hand_in("student-02", GOOD)
    lms.hand_in("student-04", POOR)
    run("grade", lms.address)
    run("push", "marks", "--yes")
    assert seen_marks(lms) == {"01": 10, "02": 10, "03": 4, "04": 4}
    [report] = lms.seen_by("student-01")["files"]
    assert "Student 01" in report
    assert "Student 02" not in report


def test_blind_marking_keeps_names_out_of_the_folder_and_release_is_left_to_the_lms(lms, run):
    lms.configure(blindmarking=1, markingworkflow=1, anonymize_students=True, post_manually=True)
    lms.hand_in("student-01", GOOD)
    printed = run("grade", lms.address) + run("push", "marks", "--yes")
    stored = b"".join(p.read_bytes() for p in Path("marks").rglob("*") if p.is_file())
    for name in (b"Student 01", b"student-01"):
        assert name not in stored + printed.encode()
    assert "Students see nothing until" in printed
    assert seen_marks(lms) == {}
    assert "nothing to post" in run("push", "marks")
    lms.release()
    assert seen_marks(lms) == {"01": 10}
    assert len(lms.seen_by("student-01")["files"]) == 1
    lms.configure(revealidentities=1, anonymize_students=False)
    run("grade")
    assert marks() == {"01": (100, "graded")}


def test_a_term_is_pushed_with_its_late_days_and_without_those_whom_it_excuses(lms, run):
    lms.configure(duedate=DUE, daily_deduction=50)
    lms.hand_in("student-01", GOOD, DUE + DAY + HOUR)
    lms.hand_in("student-02", POOR, DUE)
    run("grade", lms.address, *policy())
    term = 'late_days = 1\n[[assignments]]\nfolder = "marks"\nweight = 1\n'
    write(Path(), {"term.toml": f'{term}[[students]]\nid = "Student 02"\nexcused = ["sums"]\n'})
    run("term", "term.toml", "--out", "term")
    assert "excuses them" in run("push", "term", "--yes")
    assert seen_marks(lms) == {"01": 9}


def test_a_folder_keeps_to_one_address_until_that_is_forgotten(moodle, canvas, run):
    moodle.hand_in("student-01", GOOD)
    canvas.hand_in("student-02", POOR)
    run("grade", moodle.address)
    assert "--forget" in run("grade", canvas.address, expect=2)
    run("grade", "--forget", moodle.address)
    run("grade", canvas.address)
    assert marks() == {"02": (40, "graded")}
