"""A session whose cases may call functions of the reference, for follow-through.

It runs on the host, between two sandboxes: the student's, and one that holds only the reference. It
passes calls and their results along as JSON, and runs neither side's code.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Suite, digest
from grader.runner import borrowing, watching, wire
from grader.runner.messages import CaseLimits
from grader.session.lender import Lender
from grader.session.session import Sandbox, Session

MAX_NOTES = 100_000  # of one function, in one part
_NOT_ANSWERED = "A correct {} could not answer the call that it made."
_LIMITS = (Ending.CPU_LIMIT, Ending.WAIT_LIMIT, Ending.MEMORY_LIMIT, Ending.SANDBOX_LOST)


class BorrowingSession(Session):
    """While `borrowed` and `watched` are empty, this is an ordinary session."""

    def __init__(
        self, sandbox: Sandbox, suite: Suite, files: Files, guests: Iterable[str] = ()
    ) -> None:
        if any(part.borrowed or part.is_watched for part in suite.parts):
            guests = [*guests, borrowing.__name__]
        super().__init__(sandbox, suite, files, guests)
        self.borrowed: tuple[str, ...] = ()  # the functions that cases may call from now on
        self.watched: dict[str, list[object]] = {}  # by function: the notes of its calls so far
        self.runs_hidden_cases = False  # calls that they make are never sent ahead to a shown one
        self._lender = Lender(sandbox, suite)

    def begin(
        self,
        guest: str,
        input: object,
        *,
        live: bool = False,
        allowance: float = 0.0,
        limits: CaseLimits | None = None,
    ) -> Outcome:
        if not self._makes_calls():
            return super().begin(guest, input, live=live, allowance=allowance, limits=limits)
        self._lender.start_case(digest(self.runs_hidden_cases, guest, repr(input)))
        limits = (limits or self.limits(allowance))._replace(reply_bytes=wire.MAX_BYTES)
        request = [self.borrowed, list(self.watched), guest, input, live, self._lender.send_ahead()]
        outcome = super().begin(borrowing.__name__, request, live=True, limits=limits)
        outcome = self._after_calls(outcome)
        if not live:
            self.end(politely=outcome.ending is Ending.RETURNED)
        return outcome

    def begin_several(
        self, guest: str, inputs: Sequence[object], limits: CaseLimits | None = None
    ) -> list[Outcome]:
        return [] if self._makes_calls() else super().begin_several(guest, inputs, limits)

    def say(self, message: object) -> Outcome:
        return self._after_calls(super().say(message))

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._lender.close()

    def _makes_calls(self) -> bool:
        return bool(self.borrowed or self.watched)

    def _after_calls(self, outcome: Outcome) -> Outcome:
        """Answer the worker's calls, until it replies with something else."""
        while self._makes_calls() and outcome.ending is Ending.RETURNED:
            match outcome.value:
                case {borrowing.CALL: [str(name), arguments, str(history)]} if (
                    name in self.borrowed
                ):
                    answer = self._lender.call(name, arguments, history)
                    reply: object = [answer.value, self._lender.send_ahead()]
                case {watching.NOTE: [str(name), str(call), list(fits)]} if name in self.watched:
                    self._note(name, call, fits)
                    answer, reply = Outcome(Ending.RETURNED), None
                case _:
                    break
            if answer.ending is not Ending.RETURNED:
                self.end()
                return _failure(name, answer)._replace(cpu=outcome.cpu)
            outcome = super().say(reply)
        return outcome

    def _note(self, name: str, call: str, fits: list[object]) -> None:
        """Keep a note of a watched call, cut to size since the worker may have forged it."""
        if len(self.watched[name]) < MAX_NOTES:
            self.watched[name].append([call[:40], [str(way)[:40] for way in fits[:20]]])


def _failure(name: str, answer: Outcome) -> Outcome:
    """How a case ends when the reference's worker does. Nothing that it said is passed on."""
    if answer.ending in _LIMITS:
        return Outcome(answer.ending)
    return Outcome(Ending.REJECTED, message=_NOT_ANSWERED.format(name))
