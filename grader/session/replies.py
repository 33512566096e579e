"""Reads what a worker says of its case. The session calls this on the host, and trusts nothing."""

from __future__ import annotations

from grader.model.ending import Ending
from grader.model.outcome import Frame, Outcome
from grader.model.text import printable
from grader.runner import wire
from grader.runner.messages import Reply
from grader.runner.worker import MAX_FRAMES

MAX_MESSAGE, MAX_PRINTED = 500, 1000  # characters

# The endings that only the supervisor or the host can tell.
_NOT_A_WORKERS = (
    *(Ending.GARBLED, Ending.SANDBOX_LOST, Ending.OVERLOADED, Ending.NOT_RUN),
    *(Ending.JUDGE_FAILED, Ending.VALUE_WITHHELD),
)


def read_reply(line: bytes, max_bytes: int = wire.MAX_BYTES) -> Outcome:
    """The outcome that a worker claims. Whatever the bytes, this returns."""
    try:
        reply = Reply(**wire.decode(line, max_bytes))
        ending = Ending(reply.ending)
        frames = tuple(map(_frame, reply.frames[:MAX_FRAMES]))
    except (ValueError, TypeError, KeyError):
        return Outcome(Ending.GARBLED)
    if ending in _NOT_A_WORKERS or not (type(reply.message) is type(reply.printed) is str):
        return Outcome(Ending.GARBLED)
    message, printed = printable(reply.message, MAX_MESSAGE), printable(reply.printed, MAX_PRINTED)
    return Outcome(ending, reply.value, message, frames, printed)


def _frame(place: object) -> Frame:
    match place:
        case [str(file), int(line), str(function)]:
            return Frame(printable(file, 200), min(abs(line), 10**6), printable(function, 80))
    raise ValueError("not a frame")
