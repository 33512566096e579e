"""The stopwatch, on a clock that the test moves."""

import pytest

from grader.runner import load
from grader.runner.usage import Activity, Thread, Usage


@pytest.fixture
def watch(monkeypatch):
    """Gives a stopwatch with a CPU limit of 1 s that has seen one state for some seconds."""
    now = [0.0]
    monkeypatch.setattr(load, "time", type("Clock", (), {"monotonic": lambda: now[0]}))

    def watched(activity, seconds):
        stopwatch = load.Stopwatch(1.0)
        for _ in range(10 * seconds):
            now[0] += 0.1
            stopwatch.advance(Usage(0.0, 0.0, activity, 7, {"1": Thread(b"S", 0.0, 1)}))
        return stopwatch

    return watched


@pytest.mark.parametrize(
    ("activity", "asleep", "has_stalled"),
    [(Activity.ASLEEP, 70, False), (Activity.RUNNING, 0, True), (Activity.BLOCKED, 0, True)],
)
def test_waiting_for_a_core_or_a_disk_is_the_machines_time(watch, activity, asleep, has_stalled):
    stopwatch = watch(activity, 70)
    assert stopwatch.asleep_seconds == pytest.approx(asleep)
    assert stopwatch.has_stalled(0.01) is has_stalled


def test_a_case_that_is_held_up_is_out_of_time_only_well_past_its_limit(watch):
    assert watch(Activity.RUNNING, 2).is_out_of_cpu(1.1)
    assert not watch(Activity.RUNNING, 20).is_out_of_cpu(1.1)
    assert watch(Activity.RUNNING, 20).is_out_of_cpu(1.3)
