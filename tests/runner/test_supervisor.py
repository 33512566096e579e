"""The supervisor, spoken to in its own messages, with no session or kind in between."""

from contextlib import closing

import pytest

from grader.model.ending import Ending
from grader.runner import calls, wire
from grader.runner.messages import Begin, CaseLimits, Job, Surroundings
from grader.session.exchange import exchange, exchange_batch
from grader.session.local import LocalSandbox

LIMITS = CaseLimits(cpu_seconds=0.2, wait_seconds=0.3, memory_mb=64, reply_bytes=10_000)
WORK = """
calls = []

def count():
    calls.append(1)
    return len(calls)

def run(code):
    found = {}
    exec(code, globals(), found)
    return found.get("result")
"""


def call(function, *arguments):
    return Begin(calls.__name__, [function, arguments], LIMITS)


@pytest.fixture(scope="module")
def channel():
    with closing(LocalSandbox().start()) as channel:
        surroundings = Surroundings(**channel.settings)
        job = Job(surroundings, "work.py", {"work.py": WORK}, {}, "", [calls.__name__], 100, 8, 2)
        assert exchange(channel, job, 60, 0)
        yield channel


def ask(channel, request):
    status, reply = exchange(channel, request, 60, LIMITS.reply_bytes)
    return status.ending or wire.decode(reply)["value"]


def test_each_case_imports_the_submission_anew(channel):
    assert [ask(channel, call("count")) for _ in range(3)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("leaving", "looking"),
    [
        ("open('note', 'w').close()", "import os; result = os.path.exists('note')"),
        ("import math; math.pi = 3", "import math; result = math.pi == 3"),
        ("import os; os.environ['NOTE'] = '1'", "import os; result = 'NOTE' in os.environ"),
    ],
)
def test_a_case_finds_no_trace_of_the_last(channel, leaving, looking):
    assert ask(channel, call("run", f"{leaving}; result = 'done'")) == "done"
    assert ask(channel, call("run", looking)) is False


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("while True: pass", Ending.CPU_LIMIT),
        ("import time; time.sleep(100)", Ending.WAIT_LIMIT),
        ("import os; os._exit(0)", Ending.EXITED),
    ],
)
def test_it_ends_a_case_itself_and_the_next_one_runs(channel, code, ending):
    assert ask(channel, call("run", code)) is ending
    assert ask(channel, call("count")) == 1


def test_a_batch_stops_after_a_case_that_had_to_be_ended(channel):
    requests = [call("run", "import os; os._exit(0)"), call("run", "result = 'dropped'")]
    ((status, _),) = exchange_batch(channel, requests, 60, LIMITS.reply_bytes)
    assert status.ending is Ending.EXITED
    assert ask(channel, call("count")) == 1
