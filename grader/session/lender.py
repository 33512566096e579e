"""Answers a student's calls with the reference's functions, for follow-through.

`borrowing.py` calls this on the host. The reference runs in a sandbox of its own, and starts afresh
for each case. So its answer depends only on the case's calls so far, and most students make the
same calls. An answer is therefore remembered, and the sandbox is asked only for a new one. The
answers that a classmate went on to get are sent ahead: see `runner/sealed_answers.py`.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Suite, digest
from grader.runner import lending, wire
from grader.runner.sealed_answers import extended, label_of, seal
from grader.session.session import Sandbox, Session

MAX_REMEMBERED = 24 << 20  # bytes
MAX_SENT_AHEAD = 128 << 10  # bytes of answers in one message
_STEP_BYTES = 600  # what remembering a step takes, beyond the text of its call and answer


class Step(NamedTuple):
    """One call and its answer, both encoded, with the case's history after each of them."""

    call: bytes
    answer: bytes
    asked: str
    answered: str


class Answers:
    """The steps that cases have taken. When it is full it starts again."""

    def __init__(self) -> None:
        self._steps: dict[str, Step] = {}  # by `asked`
        self._next: dict[tuple[str, str], Step] = {}  # by a hash of the case, and the history
        self._size = 0
        self.unrepeatable: set[str] = set()  # settings in which the same calls got other answers

    def get(self, asked: str) -> Step | None:
        return self._steps.get(asked)

    def put(self, case: str, history: str, step: Step) -> None:
        """Note that in this case, `step` came after `history`."""
        if self._size > MAX_REMEMBERED:
            self._steps, self._next, self._size = {}, {}, 0
        if step.asked not in self._steps:
            self._size += len(step.call) + len(step.answer) + _STEP_BYTES
        self._steps[step.asked] = self._next[case, history] = step

    def expected_after(self, case: str, history: str) -> list[Step]:
        """The steps that were last taken from this point of this case."""
        steps, size = [], 0
        while (step := self._next.get((case, history))) and size < MAX_SENT_AHEAD:
            steps.append(step)
            history, size = step.answered, size + len(step.answer)
        return steps


ANSWERS = Answers()  # one for the process, so that a class's submissions share it


class Lender:
    """The reference, as one submission's cases see it."""

    def __init__(self, sandbox: Sandbox, suite: Suite) -> None:
        self._session = Session(
            sandbox, replace(suite, driver=""), suite.reference, [lending.__name__]
        )
        self._sandbox, self._suite = sandbox, suite
        self._case = self._history = ""
        self._sent_ahead: list[Step] = []
        self._unheard: list[Step] = []  # those that were answered from memory
        self._has_begun = False

    @cached_property
    def _setting(self) -> str:
        """A hash of all that bears on an answer, besides the calls."""
        suite, identity = self._suite, self._sandbox.identity
        return digest(identity, suite.file, suite.reference, suite.provided, vars(suite.limits))

    def start_case(self, case: str) -> None:
        """Each case starts with a reference that has heard nothing of the last.

        Answers are sent ahead only from cases with the same hash, `case`.
        """
        if self._has_begun:
            self._session.end(politely=True)
        self._case, self._history = case, self._setting
        self._unheard, self._has_begun = [], False

    def send_ahead(self) -> tuple[str, dict[str, str]]:
        """For the worker: the history so far, and the sealed answers that it may need next."""
        self._sent_ahead = []
        if self._setting not in ANSWERS.unrepeatable:
            self._sent_ahead = ANSWERS.expected_after(self._case, self._history)
        sealed = {label_of(step.asked): seal(step.asked, step.answer) for step in self._sent_ahead}
        return self._history, sealed

    def call(self, name: str, arguments: object, history: str) -> Outcome:
        """Answer a call that the worker makes after `history`, which shows what it has unsealed.

        After any ending but RETURNED, the case must make no more calls.
        """
        for unsealed in self._sent_ahead:
            if self._history == history:
                break
            self._unheard.append(unsealed)
            self._history = unsealed.answered
        if self._history != history:
            return Outcome(Ending.GARBLED)
        call = wire.encode([name, arguments])
        asked = extended(history, call)
        step = None if self._setting in ANSWERS.unrepeatable else ANSWERS.get(asked)
        if step:
            self._unheard.append(step)
            outcome = Outcome(Ending.RETURNED, wire.decode(step.answer))
        else:
            outcome = self._catch_up() or self._session.say([name, arguments])
            if outcome.ending is not Ending.RETURNED:
                self._session.end()
                self._has_begun = False
                return outcome
            answer = wire.encode(outcome.value)
            step = Step(call, answer, asked, extended(asked, answer))
        ANSWERS.put(self._case, history, step)
        self._history = step.answered
        return outcome

    def close(self) -> None:
        self._has_begun = False
        self._session.close()

    def _catch_up(self) -> Outcome | None:
        """Send the reference the calls that it has not heard. The result is any failure."""
        unheard, self._unheard = self._unheard, []
        if not self._has_begun:
            self._has_begun = True
            first = self._session.begin(lending.__name__, None, live=True)
            if first.ending is not Ending.RETURNED:
                return first
        for step in unheard:
            again = self._session.say(wire.decode(step.call))
            if again.ending is not Ending.RETURNED or wire.encode(again.value) != step.answer:
                # The two ends no longer agree. This ending gives the submission a second try.
                ANSWERS.unrepeatable.add(self._setting)
                return Outcome(Ending.SANDBOX_LOST)
        return None
