"""Fixtures for the tests that talk to an LMS on loopback."""

import io
import sys
from contextlib import closing

import pytest

from grader.cli.app import main
from grader.intake.live import connection
from tests.live.canvas import Canvas
from tests.live.moodle import Moodle


@pytest.fixture(autouse=True)
def signed_in(monkeypatch):
    monkeypatch.setenv("GRADER_TOKEN", "teacher-token")
    monkeypatch.setattr(connection, "FIRST_PAUSE", 0)


@pytest.fixture
def moodle():
    with closing(Moodle()) as site:
        yield site


@pytest.fixture
def canvas():
    with closing(Canvas()) as site:
        site.largest_page = 2
        yield site


@pytest.fixture(params=["moodle", "canvas"])
def lms(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def run(course, monkeypatch, capsys):
    """Run a command in this process, in the course's folder, and return all that it printed."""
    monkeypatch.chdir(course)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)

    def run(*arguments, expect=0, typed=""):
        if arguments[0] == "grade":
            arguments = ("grade", "sums", "--out", "marks", "--sandbox", "local", *arguments[1:])
        monkeypatch.setattr(sys, "argv", ["grader", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            main()
        printed = "".join(capsys.readouterr())
        assert "Traceback" not in printed, printed
        assert "teacher-token" not in printed
        assert ended.value.code == expect, printed
        return printed

    return run
