"""`grade --watch` answers each hand-in once."""

import signal
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from benchmarks.polling import calls_in_a_quiet_poll
from grader.course.folder import find_course
from grader.errors import GraderFault
from grader.record.inputs import InputPaths
from grader.sandbox.executor import LocalExecutor, SandboxType
from grader.workflows.grade.watcher import Watcher
from tests.live.canvas import Canvas
from tests.live.moodle import Moodle
from tests.live.work import DUE, GOOD, POOR, marks, seen_marks
from tests.records import opened
from tests.samples import start, wait_until

pytestmark = pytest.mark.lengthy


@contextmanager
def watching(course, address, said=None, given=None):
    assignment, tell = find_course(course).assignment("sums"), (said or []).append
    with opened(course / "marks", create=True) as record:
        inputs = given or InputPaths()
        with closing(
            Watcher(record, assignment, address, inputs, SandboxType.LOCAL, 1, tell)
        ) as watcher:
            yield watcher


def answers(lms, student):
    return "\n".join(lms.seen_by(student)["comments"])


def test_it_outlives_outages_and_a_restart_repeats_no_answer(lms, course, monkeypatch):
    def docker_is_down(*_):
        raise GraderFault("Docker is down.")

    said = ["begun"]
    with watching(course, lms.address, said) as watcher:
        watcher.poll(is_first=True)
        lms.hand_in("student-01", POOR)
        lms.is_down = True
        watcher.poll()
        watcher.poll()
        lms.is_down = False
        with monkeypatch.context() as patch:
            patch.setattr(LocalExecutor, "run", docker_is_down)
            watcher.poll()
        assert answers(lms, "student-01") == ""
        # The answer arrives, but the watcher is stopped before it can note that.
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("grader.record.answers.AnswerStore.note_posted", lambda *_: 1 / 0)
            watcher.poll()
    assert sum("HTTP 503" in str(each) for each in said) == 1
    lms.hand_in("student-02", GOOD)
    lms.mark_by_hand("student-02", 7)
    with watching(course, lms.address, said) as watcher:
        watcher.poll(is_first=True)
        assert sum("not answered" in str(each) for each in said) == 1
        assert answers(lms, "student-01").count("2 of 4 public cases pass") == 1
        assert not isinstance(lms, Moodle) or lms.lab.saves == [lms.users["student-01"]]
        lms.hand_in("student-01", GOOD, lms.now() + 1)
        watcher.poll()
    assert "4 of 4 public cases pass" in answers(lms, "student-01")
    assert "idden" not in answers(lms, "student-01")
    assert seen_marks(lms) == {"02": 7}


def test_a_team_that_must_click_submit_can_hand_in_again_up_to_the_limit(moodle, course, run):
    with (course / "assignments/sums/assignment.toml").open("a") as file:
        file.write("[early_feedback]\nper_day = 1\n")
    moodle.configure(submissiondrafts=1)
    moodle.now = lambda: DUE
    moodle.make_teams({"A": ["student-01", "student-02"]})
    with watching(course, moodle.address) as watcher:
        moodle.hand_in("student-01", POOR, DUE)
        watcher.poll(is_first=True)
        moodle.hand_in("student-02", GOOD, DUE + 60)
        watcher.poll()
    for student in ("student-01", "student-02"):
        first, second = moodle.seen_by(student)["comments"]
        assert "2 of 4" in first
        assert "1 check a day" in second
    run("grade")
    run("push", "marks", "--yes")
    assert marks()["01"] == (100, "graded")
    assert seen_marks(moodle) == {"01": 10, "02": 10}


def test_the_command_answers_until_it_is_stopped_and_shares_its_folder(canvas, course, run):
    options = ("--out", "marks", "--sandbox", "local", "--watch", "--every", "1")
    with start("grade", "sums", canvas.address, *options, cwd=course) as process:
        try:
            canvas.hand_in("student-01", POOR)
            wait_until(lambda: answers(canvas, "student-01") or process.poll() is not None)
            assert "Another" in run("grade", "--watch", expect=2)
            run("grade")
        finally:
            process.send_signal(signal.SIGTERM)
        assert "2 of 4 public cases pass" in process.communicate()[0]
    assert marks(Path(course, "marks")) == {"01": (40, "graded")}


@pytest.mark.parametrize("system", [Moodle, Canvas])
def test_a_poll_with_nothing_new_is_one_call(system):
    assert calls_in_a_quiet_poll(system, 12) == 1
