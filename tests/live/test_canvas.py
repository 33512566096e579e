"""What is particular to Canvas, and a check of the tests' Canvas with the canvasapi library."""

import canvasapi
import pytest

from tests.live.work import DAY, DUE, GOOD, HOUR, POOR, policy, seen_marks


@pytest.mark.lengthy
@pytest.mark.filterwarnings("ignore:Canvas may respond unexpectedly")
def test_canvasapi_can_drive_the_tests_canvas(canvas, tmp_path):
    canvas.configure(duedate=DUE, daily_deduction=10)
    canvas.make_teams({"A": ["student-01", "student-02"]})
    canvas.override("student-03", DUE + DAY)
    canvas.hand_in("student-01", POOR, DUE - HOUR)
    canvas.hand_in("student-01", GOOD, DUE + HOUR)
    course = canvasapi.Canvas(canvas.url, "teacher-token").get_course(1)
    lab = course.get_assignment(2)
    enrolled = course.get_enrollments(type=["StudentEnrollment"])
    assert {each.user_id for each in enrolled} == set(canvas.users.values())
    assert [each.student_ids for each in lab.get_overrides()] == [[503]]
    assert course.get_late_policy().late_submission_deduction == 10
    first, *others = lab.get_submissions(include=["submission_history"])
    assert (len(first.submission_history), len(others)) == (2, 4)
    assert first.attachments[0].get_contents() == GOOD["sums.py"]
    recent = course.get_multiple_submissions(
        student_ids=["all"], submitted_since="2025-03-03T12:00:00Z"
    )
    assert [each.user_id for each in recent] == [501, 502]
    first.edit(submission={"posted_grade": 8}, comment={"text_comment": "Good"})
    (tmp_path / "report.html").write_text("<p>Report</p>")
    assert first.upload_comment(str(tmp_path / "report.html"))[0]
    assert canvas.seen_by("student-01")["files"] == ["<p>Report</p>"]
    assert seen_marks(canvas) == {"01": 7, "02": 7}
    with pytest.raises(canvasapi.exceptions.InvalidAccessToken):
        canvasapi.Canvas(canvas.url, "another").get_course(1)


@pytest.mark.lengthy
def test_lateness_is_paid_for_once_whichever_policy_applies(canvas, run):
    canvas.configure(duedate=DUE, daily_deduction=30)
    canvas.hand_in("student-01", GOOD, DUE + HOUR)
    for percent, mark in ((None, 7), (20, 8), (0, 7)):
        ours = () if percent is None else policy(f"penalty_percent = {percent}", zone="")
        run("grade", canvas.address, *ours)
        run("push", "marks", "--yes")
        assert seen_marks(canvas) == {"01": mark}
        assert "nothing to post" in run("push", "marks")
    assert not any("Authorization" in each.headers for each in canvas.store.requests)


@pytest.mark.lengthy
def test_a_team_that_shares_one_grade_is_not_given_two_and_an_excuse_stands(canvas, run):
    canvas.configure(duedate=DUE)
    canvas.make_teams({"A": ["student-01", "student-02"]})
    canvas.hand_in("student-01", GOOD, DUE + HOUR)
    canvas.hand_in("student-03", POOR, DUE)
    canvas.override("student-02", DUE + DAY)
    canvas.excuse("student-03")
    run("grade", canvas.address, *policy())
    printed = run("push", "marks", "--yes")
    assert "individually" in printed
    assert "Canvas excuses them" in printed
    assert seen_marks(canvas) == {}
    canvas.configure(grade_group_students_individually=True)
    run("push", "marks", "--yes")
    assert seen_marks(canvas) == {"01": 9, "02": 10}
