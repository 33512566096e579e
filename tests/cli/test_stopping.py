"""A command that is held up says what it is doing, stops on a signal, and can be run again.

What holds it up lasts for as long as the test does, so no test depends on the machine's speed.
"""

import os
import signal
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.samples import RIGHT, containers_of, start, wait_until, write_class

LOCAL = ("--sandbox", "local")
HOLD = "\nimport time; time.sleep(3600)\n"
CASES, REFERENCE = "assignments/sums/cases.py", "reference/sums/sums.py"
STUDENTS, TEMPLATE = "class/student-01/sums.py", "student_template/sums/sums.py"

pytestmark = pytest.mark.lengthy


def ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def sigterm(process):
    process.terminate()


@pytest.fixture
def course(course):
    settings = course / "assignments/sums/assignment.toml"
    settings.write_text(settings.read_text().replace("wall_seconds = 0.5", "wall_seconds = 600"))
    write_class(course / "class", {"student-01": RIGHT})
    return course


@contextmanager
def held_up(path, code=HOLD):
    text = path.read_text()
    path.write_text(text + code)
    yield
    path.write_text(text)


def as_at_a_terminal():
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def stop_at(words, stop, arguments, course, stream="stderr"):
    """Stop the command once it has said `words`. Returns its process, which has ended."""
    with start(*arguments, cwd=course, preexec_fn=as_at_a_terminal) as process:
        try:
            assert any(words in line for line in getattr(process, stream)), "it never said so"
            children = psutil.Process(process.pid).children(recursive=True)
            stop(process)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert "Traceback" not in errors
    assert "error" not in errors
    wait_until(lambda: all(map(has_ended, children)), 30)
    return process


@pytest.mark.parametrize(
    ("stop", "file", "words", "arguments"),
    [
        (ctrl_c, CASES, "Making cases", ("demo",)),
        (sigterm, CASES, "Making cases", ("gradescope", "sums", *LOCAL)),
        (sigterm, STUDENTS, "Grading: 0 of 1", ("grade", "sums", "class", "--out", "out", *LOCAL)),
        (ctrl_c, TEMPLATE, "Checking sums: ", ("verify", *LOCAL)),
    ],
)
def test_it_stops_and_resumes(grader, course, stop, file, words, arguments):
    with held_up(course / file):
        assert stop_at(words, stop, arguments, course).returncode == 130
    grader(*arguments, cwd=course)


@pytest.mark.docker
def test_no_container_is_left(grader, course):
    arguments = ("handout", "sums", "--out", "handout")
    with held_up(course / REFERENCE):
        process = stop_at("Running the reference", ctrl_c, arguments, course)
    assert containers_of(process) == []
    grader(*arguments, cwd=course)


def test_new_leaves_no_half_of_an_assignment_even_with_keep(grader, course):
    tests, solution = course / "test_twice.py", course / "twice.py"
    tests.write_text("from twice import *\ndef test_it():\n    assert double(3) + 2 == double(4)\n")
    solution.write_text(RIGHT)
    arguments = ("new", "twice", "--from-pytest", tests, "--solution", solution, "--keep")
    with held_up(tests, "    import time; time.sleep(3600)\n"):
        assert stop_at(" ...", sigterm, arguments, course).returncode == 130
    grader(*arguments, cwd=course)


def test_an_audit_stops_and_resumes(grader, course):
    source = RIGHT.replace("return 2", "number == 400 and __import__('time').sleep(3600); return 2")
    write_class(course / "sleepy", {"student-02": source})
    grader("grade", "sums", "sleepy", "--out", "marks", *LOCAL, cwd=course)
    for stop in (ctrl_c, sigterm):
        process = stop_at("Trying small examples", stop, ("audit", "marks"), course)
        assert process.returncode == 130


@pytest.mark.parametrize(
    "arguments",
    [("review", "marks", "--no-browser"), ("serve", "term.toml", "--port", 0, *LOCAL)],
)
def test_a_server_stops_and_starts_again(grader, course, arguments):
    grader("grade", "sums", "class", "--out", "marks", *LOCAL, cwd=course)
    (course / "term.toml").write_text('[[assignments]]\nfolder = "marks"\nweight = 10\n')
    for stop in (ctrl_c, sigterm):
        assert stop_at("Ctrl-C stops", stop, arguments, course, "stdout").returncode in (0, 130)
