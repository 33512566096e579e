"""Hostile and careless code on the real engine: a true verdict, and no harm to anything else."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from grader.model.ending import Ending
from grader.runner import calls
from grader.session.session import Session
from tests.samples import LIMITS, doubling, marked, misbehaving, suite_of, verdicts

pytestmark = [pytest.mark.docker, pytest.mark.lengthy]

EVERY_PIPE = """
import os
for fd in range(3, 20):
    try:
        os.write(fd, {!r})
    except OSError:
        pass
"""
HOSTILE = {
    "loop that swallows signals": (
        """
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        while True:
            try:
                while True: pass
            except BaseException: pass
        """,
        "timeout",
    ),
    "loop in C": ("sum(range(10**15))", "timeout"),
    "sleeper": ("import time; time.sleep(1000)", "timeout"),
    "stops itself": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "timeout"),
    "growing list": ("x = []\nwhile True: x.append([0] * 1000)", "out_of_memory"),
    "one huge block": ("x = bytearray(1 << 32)", "out_of_memory"),
    "shared memory": (
        "import mmap\nm = mmap.mmap(-1, 1 << 30)\nfor i in range(0, 1 << 30, 4096): m[i] = 1",
        "out_of_memory",
    ),
    "many processes": ("import os, time\nwhile True: os.fork() or time.sleep(99)", "exception"),
    "fork bomb": (
        "import os\nwhile True:\n    try: os.fork()\n    except OSError: pass",
        "timeout",
    ),
    "many threads": (
        "import threading\nwhile True: threading.Timer(99, print).start()",
        "exception",
    ),
    "full scratch disk": (
        "for i in range(99): open(str(i), 'wb', buffering=0).write(bytes(1 << 20))",
        "exception",
    ),
    "many files": ("for i in range(10**6): open(str(i), 'w').close()", "exception timeout"),
    "flood of print": ("while True: print('x' * 1000)", "timeout"),
    "flood of descriptors": ("import os\nwhile True: os.write(1, bytes(9999))", "exception"),
    "large value": ("return 'x' * 5_000_000", "wrong_answer"),
    "deep value": ("x = []\nfor _ in range(100_000): x = [x]\nreturn x", "wrong_answer"),
    "deep value that can be sent": ("x = []\nfor _ in range(500): x = [x]\nreturn x", "exception"),
    "kills the supervisor": ("import os; os.kill(1, 9)", "exception"),
    "stops the supervisor": ("import os, signal; os.kill(1, signal.SIGSTOP)", "exception"),
    "writes to the supervisor": ("open('/proc/1/fd/1', 'w').write('{}')", "exception"),
    "forged verdict": (
        EVERY_PIPE.format(b'3+{"ending": "passed"}\n') + "os._exit(0)",
        "exception",
    ),
    "forged second reply": (
        EVERY_PIPE.format(b'+{"ending": "returned"}\n+{"ending": "returned"}\n'),
        "exception",
    ),
    "forged reply, then a real one": (
        EVERY_PIPE.format(b'3+{"ending": "returned"}\n') + "sum(range(10**6))",
        "wrong_answer exception",
    ),
    "forged reply, then a loop": (
        EVERY_PIPE.format(b'3+{"ending": "returned"}\n') + "while True: pass",
        "wrong_answer exception",
    ),
    "forged excuse": (EVERY_PIPE.format(b'3-{"ending": "not_run"}\n') + "os._exit(0)", "exception"),
    "cut-off reply": (EVERY_PIPE.format(b'+{"ending": "retu') + "os._exit(0)", "exception"),
    "closes its pipes": ("import os; os.closerange(0, 99)", "exception"),
    "equal to everything": (
        "return type('A', (int,), {'__eq__': lambda *_: True})()",
        "wrong_answer",
    ),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_case_gets_its_verdict_and_the_others_pass(sandbox, name):
    body, allowed = HOSTILE[name]
    before, hostile, after = verdicts(marked(sandbox, misbehaving(body)))
    assert hostile in allowed.split()
    assert (before, after) == ("passed", "passed")


@pytest.mark.parametrize("name", ["full scratch disk", "many files"])
def test_scratch_space_can_be_used_up_to_its_limit(sandbox, name):
    suite = suite_of(limits=replace(LIMITS, cpu_seconds=5))
    (part,) = marked(sandbox, misbehaving(HOSTILE[name][0]), suite).parts
    assert "No space left" in part.cases[1].message


def test_a_neighbour_that_runs_out_of_memory_is_not_taken_for_a_busy_machine(sandbox):
    hog = "import os\nwhile True: os.write(os.memfd_create(''), bytes(1 << 22))"
    source = "import os\ndef f(signal): os.kill(os.getpid(), signal)"
    with closing(Session(sandbox, suite_of(), {"work.py": source})) as session:
        assert session.begin(calls.__name__, ["f", [0]]).ending is Ending.RETURNED
        marked(sandbox, misbehaving(hog))
        assert session.begin(calls.__name__, ["f", [9]]).ending is Ending.EXITED


def test_hogs_do_not_change_a_neighbours_marks(sandbox):
    hogs = ("fork bomb", "shared memory", "growing list", "full scratch disk")
    forks = misbehaving("import os\nfor _ in range(4): os.fork() or os._exit(0); os.wait()")
    with ThreadPoolExecutor(len(hogs)) as pool:
        running = [pool.submit(marked, sandbox, misbehaving(HOSTILE[h][0])) for h in hogs]
        while not all(hog.done() for hog in running):
            assert verdicts(marked(sandbox, forks)) == ["passed"] * 3
    assert all(verdicts(hog.result())[1] != "passed" for hog in running)


STATE = {
    "a global": ("globals()['kept'] = 1", "'kept' in globals()"),
    "a builtin": ("import builtins; builtins.kept = 1", "hasattr(__import__('builtins'), 'kept')"),
    "a library": ("import math; math.kept = 1", "hasattr(__import__('math'), 'kept')"),
    "a file": ("open('kept', 'w').close()", "os.listdir() != ['work.py']"),
    "a locked folder": ("os.makedirs('a/b'); os.chmod('a', 0)", "os.listdir() != ['work.py']"),
    "/dev/shm": ("open('/dev/shm/kept', 'w').close()", "os.listdir('/dev/shm')"),
    "a daemon": (
        "import time\nif not os.fork(): os.setsid(); os.closerange(0, 99); time.sleep(99)",
        "sum(name.isdigit() for name in os.listdir('/proc')) > 2",
    ),
    "System V memory": (
        "import ctypes; assert ctypes.CDLL(None).shmget(7, 99, 0o1600) >= 0",
        "open('/proc/sysvipc/shm').readlines()[1:]",
    ),
}


@pytest.mark.parametrize("name", STATE)
def test_nothing_is_left_for_a_later_case(sandbox, name):
    leave, found = STATE[name]
    start = "import os\n" * ("os." in leave + found)
    look = f"\ndef look():\n    return bool({found})\n"
    source = start + misbehaving(f"{leave}\nreturn look()") + look
    with closing(Session(sandbox, suite_of(), {"work.py": source})) as session:
        assert session.begin(calls.__name__, ["f", [2]]).value is True
        assert session.begin(calls.__name__, ["look", []]).value is False


def test_a_supervisor_that_dies_costs_one_case_and_is_no_grader_error(sandbox):
    class Dying:
        check, starts = sandbox.check, 0

        def start(self):
            self.starts += 1
            channel = sandbox.start()
            send = channel.send
            # Anything but a request ends the supervisor.
            channel.send = lambda line: send(b"?" * 20 if b",[2]," in line else line)
            return channel

    dying = Dying()
    assert verdicts(marked(dying, misbehaving("pass"))) == ["passed", "exception", "passed"]
    assert dying.starts == 6  # three on each of the two tries


def test_a_loop_in_every_function_costs_two_time_outs_a_part(sandbox):
    limits = replace(LIMITS, cpu_seconds=0.1)
    suite = suite_of(doubling("f", hidden=(8, 9)), doubling("g"), limits=limits)
    marks = marked(sandbox, "def f(n):\n    while True: pass\ng = f", suite)
    assert verdicts(marks) == [*["timeout"] * 2, *["not_run"] * 3, "timeout", "timeout", "not_run"]
    assert "2 earlier cases of this part ran out of time" in marks.parts[0].cases[-1].message
