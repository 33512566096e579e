import io
import os
import sys
from contextlib import contextmanager

import pytest

from grader.activities import Activity, current_activity, doing
from grader.cli import status
from grader.cli.console import showing_progress
from grader.workflows.progress import Counted
from tests.samples import wait_until


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(status, "TICK_SECONDS", 0.001)
    monkeypatch.setattr(status.TerminalStatus, "after_seconds", 0)


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def fileno(self):
        return 2

    def screen(self):
        """The lines as a person sees them, where a carriage return lets text be written over."""
        lines = []
        for written in self.getvalue().split("\n"):
            line = ""
            for piece in written.split("\r"):
                line = piece + line[len(piece) :]
            lines.append(line.rstrip())
        return lines


@contextmanager
def on_a_terminal(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((40, 24)))
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setattr(sys, "stderr", terminal)
    with status.showing_status():
        yield terminal


def test_a_terminals_status_fits_its_line_and_leaves_no_trace(monkeypatch):
    with on_a_terminal(monkeypatch) as terminal, doing("Making cases" + " and more" * 9):
        wait_until(lambda: terminal.screen()[0].startswith("Making cases"))
        assert len(terminal.screen()[0]) < 40
        print("one")
        wait_until(lambda: terminal.screen()[1].startswith("Making cases"))
    assert terminal.screen() == ["one", ""]


def test_a_prompt_is_not_written_over(monkeypatch):
    looks = []
    monkeypatch.setattr(status.time, "monotonic", lambda: looks.append(1) or len(looks))

    def after_some_looks():
        enough = len(looks) + 20
        wait_until(lambda: len(looks) > enough)
        return terminal.screen()

    with on_a_terminal(monkeypatch) as terminal, doing("Posting"):
        with status.waiting():
            assert after_some_looks() == [""]
        print("Go on? ", end="")
        assert after_some_looks() == ["Go on?"]


def test_a_log_is_never_silent_for_two_seconds_and_gets_few_lines():
    log = io.StringIO()
    shown, activity, last_write = status.LogStatus(log), Activity("Grading", total=600), 0
    for tick in range(3000):
        now, before = tick / 5, log.tell()
        activity.done = int(now)
        shown.show(activity, now)
        if log.tell() > before:
            last_write = now
        assert now - last_write < 1.8
    shown.make_way()
    lines = log.getvalue().splitlines()
    assert lines[0] == "Grading: 0 of 600"
    assert set(lines[1]) == {"."}
    assert len(lines) <= 80


def test_standard_output_gets_nothing_of_the_status(monkeypatch):
    data, log = io.StringIO(), io.StringIO()
    monkeypatch.setattr(status.LogStatus, "after_seconds", 0)
    monkeypatch.setattr(sys, "stdout", data)
    monkeypatch.setattr(sys, "stderr", log)
    with status.showing_status(), doing("Making links"):
        print("person,link")
        wait_until(lambda: "Making links ...\n." in log.getvalue())
    assert data.getvalue() == "person,link\n"
    assert log.getvalue().endswith(".\n")


def test_a_count_is_shown_in_place_of_the_steps_within_it_until_it_is_full():
    with showing_progress() as show:
        show(Counted("Fetching", 1, 2))
        with doing("Making cases"):
            assert (current_activity().name, current_activity().done) == ("Fetching", 1)
            show(Counted("Fetching", 2, 2))
            assert current_activity().name == "Making cases"
        show(Counted("Posting", 0, 2))
    assert current_activity() is None
