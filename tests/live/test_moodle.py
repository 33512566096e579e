"""What is particular to Moodle."""

from pathlib import Path

import pytest

from tests.live.work import DAY, DUE, GOOD, HOUR, POOR, marks, policy, seen_marks

pytestmark = pytest.mark.lengthy


def test_earlier_attempts_count_and_drafts_and_removed_work_go_to_a_person(moodle, run):
    moodle.configure(duedate=DUE, submissiondrafts=1)
    moodle.hand_in("student-01", POOR, DUE - HOUR)
    moodle.reopen("student-01")
    moodle.hand_in("student-01", GOOD, DUE + 3 * DAY)
    moodle.hand_in("student-02", GOOD, DUE - HOUR, draft=True)
    moodle.hand_in("student-03", GOOD, DUE - HOUR)
    moodle.hand_in("student-04", {"pkg/aide é.py": "", **GOOD}, DUE - HOUR)
    moodle.reopen("student-04")
    assert "timezone is missing" in run("grade", moodle.address, *policy(zone=""), expect=2)
    run("grade", moodle.address, *policy("cutoff = 2025-03-04"))
    assert marks()["01"] == (40, "graded")
    assert marks()["02"] == (100, "needs_review")
    assert marks()["04"] == (100, "graded")
    moodle.hand_in("student-02", GOOD, DUE - HOUR)
    moodle.remove_work("student-03")
    assert "no longer in Moodle" in run("grade")
    assert (marks()["02"], marks()["03"]) == ((100, "graded"), (100, "needs_review"))


def test_what_moodle_would_drop_silently_is_not_sent_that_way(moodle, run):
    moodle.configure(feedback_files=False)
    moodle.hand_in("student-01", {"sums.py": "raise ValueError('<script>')"})
    moodle.hand_in("student-02", GOOD)
    run("grade", moodle.address)
    code = Path("marks/intake.txt").read_text().split("student-02-5 [")[1][:7]
    rows = f"student,submission,action,value\nstudent-02-5,{code},add,5\n"
    Path("marks/adjustments.csv").write_text(rows)
    assert "Run `grader grade` again" in run("push", "marks", "--yes", expect=2)
    run("grade")
    assert "over the maximum" in run("push", "marks", "--yes")
    assert seen_marks(moodle) == {"01": 0}
    [comment] = moodle.seen_by("student-01")["comments"]
    assert "&lt;script&gt;" in comment


def test_a_mark_that_moodle_does_not_keep_is_reported(moodle, run, monkeypatch):
    moodle.hand_in("student-01", GOOD)
    run("grade", moodle.address)
    monkeypatch.setattr(moodle, "mod_assign_save_grade", lambda *_: None)
    assert "has no mark and not 10" in run("push", "marks", "--yes", expect=3)


def test_a_teachers_own_comment_and_files_outlast_every_push(moodle, run):
    moodle.mark_by_hand("student-01", None, "<p>See me.</p>", {"notes.txt": "By hand"})
    for work in (POOR, GOOD):
        moodle.hand_in("student-01", work)
        run("grade", moodle.address)
        run("push", "marks", "--yes")
    seen = moodle.seen_by("student-01")
    assert seen["mark"] == 10
    assert seen["files"] == [Path("marks/reports/student-01-4.html").read_text(), "By hand"]
    assert seen["comments"][0].startswith("<p>See me.</p>")
    assert seen["comments"][0].count("From the grader") == 1


def test_a_mark_on_an_attempt_stands_when_another_is_opened_and_not_used(moodle, run):
    for student in ("student-01", "student-02"):
        moodle.hand_in(student, GOOD)
    moodle.mark_by_hand("student-01", 6)
    moodle.reopen("student-01")
    moodle.configure(attemptreopenmethod="automatic")
    run("grade", moodle.address)
    printed = run("push", "marks", "--yes")
    assert "given them 6" in printed
    assert "1 of 1 posted and confirmed" in printed
    assert "0 to post, 1 already there" in run("push", "marks")
    assert seen_marks(moodle) == {"01": 6, "02": 10}
