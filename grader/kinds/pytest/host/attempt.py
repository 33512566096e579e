"""Runs tests in one pytest process against one worker, and relays between the two.

`run.py` calls this, in the grader's own process or in `check.py`.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

from grader.kinds.pytest.host.messages import Ended, Finished, Relay, Started, Task
from grader.kinds.pytest.host.process import start_pytest
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files
from grader.runner.messages import CaseLimits
from grader.session.session import Session

GUEST = "grader.kinds.pytest.guest.submission"
NO_TEST = ""  # in place of a key: the outcome is that of every test which has not been started
CUT_SHORT = Outcome(Ending.CPU_LIMIT, message="It made far more calls than with the reference.")

_SILENT = Outcome(Ending.RETURNED, "")  # the worker's state in a test that has not spoken to it


class Result(NamedTuple):
    key: str
    outcome: Outcome
    is_fatal: bool = False  # it has ended the attempt, so later tests need another


def attempt(session: Session, sources: Files, task: Task) -> Generator[Result, None, None]:
    """Run the task's tests in order, until one of them brings the worker or pytest down."""
    worker = _Worker(session)
    try:
        yield from _results(session, sources, task, worker)
    finally:
        worker.close()


def _results(
    session: Session, sources: Files, task: Task, worker: _Worker
) -> Generator[Result, None, None]:
    running, has_started, relays = NO_TEST, False, 0
    with start_pytest(session, sources, task) as pytest:
        for event in pytest:
            match event:
                case Relay(steps):
                    relays += 1
                    if running and relays > task.most_relays(running):
                        yield Result(running, CUT_SHORT, is_fatal=True)
                        return
                    pytest.send(worker.relay(steps))
                case Started(key, timeout):
                    if not worker.is_alive and not has_started:
                        yield Result(NO_TEST, worker.outcome(_SILENT))
                        return
                    running, has_started, relays = key, True, 0
                    worker.start_test(task.allowance(key), task.may_run_script(key), timeout)
                case Ended(outcome, is_fatal):
                    yield Result(running, worker.outcome(outcome), is_fatal or not worker.is_alive)
                    running = NO_TEST
                    if is_fatal:
                        pytest.let_finish()
                    if is_fatal or not worker.is_alive:
                        return
                case Finished(outcome):
                    if running or not has_started or task.wanted is not None:
                        yield Result(running, worker.outcome(outcome), is_fatal=True)
                    return
        yield Result(running, worker.outcome(pytest.outcome_of_exit()), is_fatal=True)


class _Worker:
    """The sandbox's side: one live case, whose clocks start again for each test."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._has_begun = False
        self._last = _SILENT
        self._limits = session.limits(live=True)
        self._allowance = self._seconds = 0.0
        self._timeout: float | None = None

    @property
    def is_alive(self) -> bool:
        return self._last.ending is Ending.RETURNED

    def start_test(self, allowance: float, may_run_script: bool, timeout: float | None) -> None:
        limits = self._session.limits(allowance, live=True)
        if may_run_script:
            limits = self._for_scripts(limits)
        self._allowance, self._seconds, self._timeout = allowance, 0.0, None
        if timeout and timeout < max(limits.cpu_seconds, limits.wait_seconds):
            self._timeout = timeout
            limits = limits._replace(
                cpu_seconds=min(limits.cpu_seconds, timeout + allowance),
                wait_seconds=min(limits.wait_seconds, timeout),
            )
        self._limits = limits
        if self._has_begun and self.is_alive:
            self._last = self._session.renew(limits)

    def relay(self, steps: object) -> tuple[str | None, float]:
        """The worker's answer, or None if it has gone, and how long it computed or slept."""
        if not self.is_alive:
            return None, 0.0
        if self._has_begun:
            self._last = self._session.say(steps)
        else:
            self._last = self._session.begin(GUEST, steps, live=True, limits=self._limits)
            self._has_begun = True
        if self.is_alive and type(self._last.value) is not str:
            self._last = self._last._replace(ending=Ending.GARBLED)
        before, self._seconds = self._seconds, self._last.cpu + self._session.waited_seconds
        return self._last.value if self.is_alive else None, self._seconds - before

    def outcome(self, by_pytest: Outcome) -> Outcome:
        """The test's outcome. Its value always comes from pytest, and never from the sandbox."""
        last = self._last
        if self.is_alive:
            cpu = max(last.cpu - self._allowance, 0.0) + by_pytest.cpu
            return by_pytest._replace(printed=last.printed or by_pytest.printed, cpu=cpu)
        is_out_of_time = last.ending in (Ending.CPU_LIMIT, Ending.WAIT_LIMIT)
        if is_out_of_time and self._timeout and self._seconds >= self._timeout:
            message = f"It was still running after the {self._timeout:g} s that the test allows."
            last = last._replace(message=message)
        return last._replace(value=by_pytest.value)

    def close(self) -> None:
        if self._has_begun:
            self._session.end()

    def _for_scripts(self, limits: CaseLimits) -> CaseLimits:
        """Each process has the case's limits to itself, while the worker waits and measures."""
        watching = limits.wait_seconds + self._session.suite.limits.cpu_seconds
        return limits._replace(
            cpu_seconds=limits.cpu_seconds + watching,
            wait_seconds=limits.wait_seconds + 20 * limits.cpu_seconds,
        )
