"""Runs a part's tests: relays between pytest and the sandbox, and keeps the part's budget.

It runs in the grader's own process, or in `check.py`. A case's input is a `CaseInput`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from contextlib import closing

from grader.authoring import Case
from grader.kinds.pytest.host.messages import (
    CaseInput,
    Description,
    Ended,
    Finished,
    Relay,
    Started,
    Task,
)
from grader.kinds.pytest.host.process import start_pytest
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Part
from grader.runner.messages import CaseLimits
from grader.session.budget import COSTLY, Budget
from grader.session.session import Session

KIND = "tests"
GUEST = "grader.kinds.pytest.guest.submission"

# In place of a part's cases, this asks for every test in the file. Each value is a Description.
SURVEY = Case("@survey", None)
_NO_TEST = ""  # in place of a key, for what went wrong before any test started


def run_tests(session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
    file = part.details["tests"].partition("::")[0]
    material = session.suite.materials[KIND]
    cases, sources = (part.public, material.public) if shown else (part.hidden, material.files)
    if [case.name for case in cases] == [SURVEY.name]:
        return _survey(session, sources, file)
    inputs = [CaseInput(*case.input) for case in cases]
    names = {each.key: case.name for each, case in zip(inputs, cases, strict=True)}
    waiting = {each.key: each for each in inputs}
    outcomes: dict[str, Outcome] = {}
    # Time-outs end a function's other parameters, but not the tests of other functions.
    function_budgets: defaultdict[str, Budget] = defaultdict(lambda: Budget(session))
    while waiting:
        wanted = dict(waiting)
        task = Task(file, wanted, inputs[0].in_sequence)
        with closing(_attempt(session, sources, task)) as results:
            for key, outcome in results:
                keys = list(wanted) if key == _NO_TEST else [key]
                for ended in keys:
                    if waiting.pop(ended, None):
                        outcomes[names[ended]] = outcome
                function_budgets[_function_of(key)].charge(outcome)
                budget.charge(_time_spent(outcome, session.suite.limits.wall_seconds))
                if outcome.ending in COSTLY or budget.refusal():
                    break
        for key in list(waiting):
            if refusal := budget.refusal() or function_budgets[_function_of(key)].refusal():
                del waiting[key]
                outcomes[names[key]] = refusal
    return outcomes


def _function_of(key: str) -> str:
    return key.rpartition("#")[0]


def _time_spent(outcome: Outcome, wall_seconds: float) -> Outcome:
    """What a test costs its part: its time, asleep too, but never one of the part's time-outs."""
    slept = wall_seconds if outcome.ending in (Ending.WAIT_LIMIT, Ending.SANDBOX_LOST) else 0.0
    return Outcome(Ending.RETURNED, cpu=outcome.cpu + slept)


def _survey(session: Session, sources: Files, file: str) -> dict[str, Outcome]:
    """Give each test a fresh start, unless the reference passes only when they run in sequence."""
    fresh = dict(_attempt(session, sources, Task(file, None, in_sequence=False)))
    endings = _failed_endings(fresh)
    if endings and len(fresh) > 1 and endings.isdisjoint(COSTLY):
        in_sequence = dict(_attempt(session, sources, Task(file, None, in_sequence=True)))
        if not _failed_endings(in_sequence):
            return in_sequence
    return fresh


def _failed_endings(surveyed: dict[str, Outcome]) -> set[Ending]:
    run = [outcome for outcome in surveyed.values() if not Description.of(outcome).skipped]
    return {outcome.ending for outcome in run} - {Ending.RETURNED}


class _Worker:
    """The sandbox's side of one test. If it ends early, that is the test's outcome."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._last: Outcome | None = None
        self.allowance = 0.0
        self.may_run_script = False

    def _limits(self) -> CaseLimits:
        limits = self._session.limits(self.allowance, live=True)
        if not self.may_run_script:
            return limits
        # Each process has the case's limits to itself. The worker waits for it, and measures it.
        watching = limits.wait_seconds + self._session.suite.limits.cpu_seconds
        return limits._replace(
            cpu_seconds=limits.cpu_seconds + watching,
            wait_seconds=limits.wait_seconds + 20 * limits.cpu_seconds,
        )

    def relay(self, message: Relay) -> str | None:
        if self._last is None:
            if message.kind != "begin":
                return None
            self._last = self._session.begin(
                GUEST, message.content, live=True, limits=self._limits()
            )
        elif self._last.ending is Ending.RETURNED and message.kind == "say":
            self._last = self._session.say(message.content)
        if self._last.ending is Ending.RETURNED and type(self._last.value) is not str:
            self._last = self._last._replace(ending=Ending.GARBLED)
        return self._last.value if self._last.ending is Ending.RETURNED else None

    def end(self, by_pytest: Outcome) -> Outcome:
        """The test's outcome. Its value always comes from pytest, and never from the sandbox."""
        last, self._last = self._last, None
        if last is None:
            return by_pytest
        self._session.end(politely=last.ending is Ending.RETURNED)
        if last.ending is not Ending.RETURNED:
            return last._replace(value=by_pytest.value)
        cpu = max(last.cpu - self.allowance, 0.0) + by_pytest.cpu
        return by_pytest._replace(printed=last.printed or by_pytest.printed, cpu=cpu)


def _attempt(
    session: Session, sources: Files, task: Task
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each test's key and outcome."""
    worker = _Worker(session)
    running: str | None = _NO_TEST  # None between two tests
    with start_pytest(session, sources, task) as pytest:
        for event in pytest:
            match event:
                case Relay():
                    pytest.send(worker.relay(event))
                case Started(key):
                    collected = worker.end(Outcome(Ending.RETURNED))
                    if collected.ending is not Ending.RETURNED:
                        yield _NO_TEST, collected
                        return
                    running, worker.allowance = key, task.allowance(key)
                    worker.may_run_script = task.may_run_script(key)
                case Ended(outcome) | Finished(outcome):
                    outcome = worker.end(outcome)
                    if running is not None:
                        yield running, outcome
                    if isinstance(event, Finished):
                        return
                    running = None
        death = worker.end(pytest.outcome_of_exit())
        if running is not None:
            yield running, death
