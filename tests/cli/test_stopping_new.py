"""A signal ends `new`, with all that it has started."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from grader.runner.usage import proc
from tests.samples import write

pytestmark = [pytest.mark.lengthy, pytest.mark.skipif(sys.platform != "linux", reason="/proc")]

TESTS = "from work import double\ndef test_it():\n    result = double(2)\n    {}\n"
ENDLESS = {
    "in the solution": ("while True: pass", "assert result == 4"),
    # The solution passes, so this runs in a thread that tries code which does no work.
    "in a test": ("return 2 * n", "while result != 4: pass"),
}


@pytest.mark.parametrize(
    ("place", "number"), [("in the solution", signal.SIGINT), ("in a test", signal.SIGTERM)]
)
def test_a_signal_ends_an_endless_loop_and_leaves_nothing(course, tmp_path, place, number):
    body, check = ENDLESS[place]
    files = {"work.py": f"def double(n):\n    {body}\n", "test_work.py": TESTS.format(check)}
    write(tmp_path, files)
    command = [sys.executable, "-m", "grader", "new", "a", "--from", tmp_path / "test_work.py"]
    with subprocess.Popen(
        [*command, "--solution", tmp_path / "work.py"],
        cwd=course,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as new:
        started = []
        while not any(map(is_looping, started)):
            assert new.poll() is None
            time.sleep(0.2)
            started = descendants(new.pid)
        new.send_signal(number)
        try:
            assert "Traceback" not in new.communicate(timeout=30)[1]  # the limits allow minutes
        finally:
            new.kill()
    assert new.returncode == 130
    assert not list(filter(is_looping, started))
    assert not (course / "assignments/a").exists()


def stat(pid):
    return proc(pid, "stat").rpartition(b") ")[2].split()


def descendants(ancestor):
    fields = {int(path.name): stat(path.name) for path in Path("/proc").glob("[0-9]*")}
    found = [ancestor]
    for parent in found:
        found += [pid for pid, own in fields.items() if own and int(own[1]) == parent]
    return found[1:]


def is_looping(pid):
    """Whether it is running, and has computed for over a second."""
    fields = stat(pid)
    return fields[:1] == [b"R"] and int(fields[11]) > os.sysconf("SC_CLK_TCK")
