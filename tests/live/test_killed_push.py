"""A push that is killed again and again, with a third of its calls failing."""

import multiprocessing
import os
import random
import signal
from contextlib import closing

import pytest

from grader.errors import GraderFault
from grader.workflows.push import carry_out, plan_push
from grader.workflows.systems import open_destination
from tests.live.canvas import Canvas
from tests.live.moodle import Moodle
from tests.live.work import GOOD, POOR
from tests.records import opened

STUDENTS, KILLS = 300, 8


def push(out, address):
    with opened(out) as record:
        while True:
            try:
                plan = plan_push(record, open_destination(address))
            except GraderFault:  # six tries of one call have failed, as some will
                continue
            assert not plan.held
            if not carry_out(record, plan).failed:
                return


@pytest.mark.lengthy
@pytest.mark.timeout(900)
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("system", [Moodle, Canvas])
def test_each_mark_and_report_arrives_exactly_once(system, run, course, monkeypatch):
    with closing(system(STUDENTS)) as lms:
        for number, student in enumerate(lms.users):
            lms.hand_in(student, POOR if number % 3 else GOOD)
        run("grade", lms.address)
        # Reading the whole class again before each of the pushes would be most of the test's time.
        monkeypatch.setattr("grader.workflows.push.plan.news_since_grading", lambda *_: {})
        lms.failure_rate, chance, killed = 1 / 3, random.Random(1), 0
        while True:
            child = multiprocessing.get_context("fork").Process(
                target=push, args=(course / "marks", lms.address)
            )
            last_call = lms.calls() + chance.randrange(30, 250)

            def kill(child=child, last_call=last_call, is_wanted=killed < KILLS):
                if is_wanted and lms.calls() >= last_call and child.pid:
                    lms.on_request = lambda: None
                    os.kill(child.pid, signal.SIGKILL)

            lms.on_request = kill
            child.start()
            child.join()
            if child.exitcode != -signal.SIGKILL:
                break
            killed += 1
        assert (child.exitcode, killed) == (0, KILLS)
        for number, (student, id) in enumerate(lms.users.items()):
            seen, report = lms.seen_by(student), course / f"marks/reports/{student}-{id}.html"
            assert seen["mark"] == (4 if number % 3 else 10)
            assert seen["files"] == [report.read_text()]
            assert len(seen["comments"]) == 1
        if system is Moodle:
            assert sorted(lms.lab.saves) == sorted(lms.users.values())
        with opened(course / "marks") as record:
            delivered = [each.student for each in record.deliveries.to(lms.address) if each.student]
        assert len(delivered) == len(set(delivered)) == STUDENTS
