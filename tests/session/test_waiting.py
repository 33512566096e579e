"""A submission that sleeps, or loses its sandbox, costs only its own time."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.model.suite import Limits
from grader.session.local import LocalSandbox
from tests.samples import doubling, marked, suite_of, verdicts

RIGHT = "def f(n): return 2 * n"
SLEEPER = "import time\ndef f(n): time.sleep(200)"
SUITE = suite_of(doubling(public=[1]), limits=Limits(wall_seconds=0.2))


class WatchedSandbox(LocalSandbox):
    """Calls `on_case` with the channel, just before each request for a case is sent."""

    def __init__(self, on_case):
        super().__init__()
        self.on_case = on_case

    def start(self):
        channel = super().start()
        send = channel.send

        def watched(data):
            if b"kinds.cases.guest" in data and b"work.py" not in data:
                self.on_case(channel)
            send(data)

        channel.send = watched
        return channel


@pytest.mark.lengthy
def test_a_sleeper_is_run_once_and_others_finish_meanwhile():
    tries, has_begun, others_are_done = [], threading.Event(), threading.Event()

    def hold(channel):
        tries.append(channel)
        has_begun.set()
        assert others_are_done.wait(120)

    with ThreadPoolExecutor(1) as pool:
        sleeper = pool.submit(marked, WatchedSandbox(hold), SLEEPER, SUITE)
        assert has_begun.wait(120)
        assert verdicts(marked(LocalSandbox(), SLEEPER, SUITE)) == ["timeout"]
        assert verdicts(marked(LocalSandbox(), RIGHT, SUITE)) == ["passed"]
        others_are_done.set()
        assert verdicts(sleeper.result()) == ["timeout"]
    assert len(tries) == 1


@pytest.mark.lengthy
@pytest.mark.parametrize(("losses", "verdict"), [(2, "passed"), (99, "exception")])
def test_a_lost_sandbox_gets_a_second_try_and_then_goes_to_a_person(losses, verdict):
    """The first loss is of a batch, which is sent again as a single case."""
    left = iter(range(losses))

    def lose(channel):
        if next(left, None) is not None:
            channel.close()

    (case,) = marked(WatchedSandbox(lose), RIGHT, SUITE).parts[0].cases
    assert (case.verdict, bool(case.doubt)) == (verdict, verdict != "passed")
