"""Answers a student's calls with the reference's functions, for follow-through.

`borrowing.py` calls this on the host. The reference runs in a sandbox of its own, and starts afresh
for each case. So its answer depends only on the case's calls so far, and most students make the
same calls: an answer is remembered, and the sandbox is asked only for a new one.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Suite, digest
from grader.runner import lending, wire
from grader.session.session import Sandbox, Session

MAX_REMEMBERED = 16 << 20  # bytes
_ENTRY_BYTES = 150  # what an answer takes beyond its own text


class Answers:
    """Encoded answers, by a hash of the calls that led to each. When it is full it starts again."""

    def __init__(self) -> None:
        self._answers: dict[bytes, bytes] = {}
        self._size = 0
        self.unrepeatable: set[str] = set()  # settings in which the same calls got other answers

    def get(self, key: bytes) -> bytes | None:
        return self._answers.get(key)

    def put(self, key: bytes, answer: bytes) -> None:
        if self._size > MAX_REMEMBERED:
            self._answers, self._size = {}, 0
        self._answers[key] = answer
        self._size += len(answer) + _ENTRY_BYTES


ANSWERS = Answers()  # one for the process, so that a class's submissions share it


class Lender:
    """The reference, as one submission's cases see it."""

    def __init__(self, sandbox: Sandbox, suite: Suite) -> None:
        self._session = Session(
            sandbox, replace(suite, driver=""), suite.reference, [lending.__name__]
        )
        self._sandbox, self._suite = sandbox, suite
        self._history = sha256()  # of this case's setting, and its calls and answers so far
        self._unheard: list[tuple[object, bytes]] = []  # calls answered from memory, with answers
        self._has_begun = False

    @cached_property
    def _setting(self) -> str:
        """A hash of all that bears on an answer, besides the calls."""
        suite, identity = self._suite, self._sandbox.identity
        return digest(identity, suite.file, suite.reference, suite.provided, vars(suite.limits))

    def start_case(self) -> None:
        """Each case starts with a reference that has heard nothing of the last."""
        if self._has_begun:
            self._session.end(politely=True)
        self._history, self._unheard = sha256(self._setting.encode()), []
        self._has_begun = False

    def call(self, name: str, arguments: object) -> Outcome:
        """After any ending but RETURNED, the case must make no more calls."""
        call = [name, arguments]
        self._history.update(wire.encode(call))
        key = self._history.digest()
        is_repeatable = self._setting not in ANSWERS.unrepeatable
        if is_repeatable and (remembered := ANSWERS.get(key)) is not None:
            self._history.update(remembered)
            self._unheard.append((call, remembered))
            return Outcome(Ending.RETURNED, wire.decode(remembered))
        answer = self._catch_up() or self._session.say(call)
        if answer.ending is Ending.RETURNED:
            encoded = wire.encode(answer.value)
            self._history.update(encoded)
            ANSWERS.put(key, encoded)
        else:
            self._session.end()
            self._has_begun = False
        return answer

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
        for call, remembered in unheard:
            answer = self._session.say(call)
            if answer.ending is not Ending.RETURNED or wire.encode(answer.value) != remembered:
                # The two ends no longer agree. This ending gives the submission a second try.
                ANSWERS.unrepeatable.add(self._setting)
                return Outcome(Ending.SANDBOX_LOST)
        return None
