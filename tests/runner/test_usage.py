"""What the kernel says of a worker and its offspring, with /proc and with `ps`."""

import os
import signal
import subprocess
import sys

import pytest

from grader.runner import usage
from tests.samples import wait_until

SPINNERS = {
    "itself": "spin()",
    "a thread": "threading.Thread(target=spin).start()",
    "a grandchild": "os.fork() or os.fork() or spin()",
}


def is_asleep(process):
    return usage.measure(process.pid).activity is usage.Activity.ASLEEP


@pytest.mark.parametrize("has_proc", [True, False])
@pytest.mark.parametrize("spinner", SPINNERS)
def test_a_worker_is_asleep_only_while_all_that_it_started_is(monkeypatch, has_proc, spinner):
    if not has_proc and spinner == "a thread":
        pytest.skip("only on macOS does ps give the state of the busiest thread")
    monkeypatch.setattr(usage, "LINUX", has_proc and sys.platform == "linux")
    code = (
        "import hashlib, os, threading, time\n"
        "def spin(): hashlib.pbkdf2_hmac('sha1', b'', b'', 10**8)\n"
        f"input(); {SPINNERS[spinner]}; time.sleep(60)"
    )
    command = [sys.executable, "-S", "-c", code]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
        try:
            wait_until(lambda: is_asleep(worker), 30)
            worker.stdin.write(b"\n")
            worker.stdin.flush()
            if not has_proc:  # one look with ps can miss a process that is just being started
                wait_until(lambda: not is_asleep(worker), 30)
            else:
                assert not any(is_asleep(worker) for _ in range(5))
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
