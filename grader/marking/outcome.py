"""What came back from one case, before anyone has judged it."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from grader.runner import wire
from grader.runner.worker import MAX_FRAMES, MAX_TEXT

# How a worker may say that its case ended. The supervisor and the host add "garbled", "lost"
# (the supervisor itself died), "puzzling" (a conversation broke its judge) and "not_run".
_CLAIMS = {"returned", "rejected", "raised", "missing", "exited", "input"}
_CLAIMS |= {"steps", "cpu", "wall", "memory"}

# Controls that could steer a terminal or reorder text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str, limit: int = MAX_TEXT) -> str:
    """Untrusted text, cut short and with its control characters replaced."""
    return _UNPRINTABLE.sub("\ufffd", text[:limit]) + ("..." if len(text) > limit else "")


class Frame(NamedTuple):
    file: str
    line: int
    function: str


class Outcome(NamedTuple):
    """The raw result of a case. `cpu` is the supervisor's measure; the rest may be forged."""

    ending: str
    value: Any = None
    message: str = ""
    frames: tuple[Frame, ...] = ()
    printed: str = ""
    cpu: float = 0.0

    @classmethod
    def from_json(cls, row: list[Any]) -> Outcome:
        ending, value, message, frames, printed, cpu = row
        return cls(ending, value, message, tuple(Frame(*frame) for frame in frames), printed, cpu)


def read_reply(line: bytes) -> Outcome:
    """The outcome that a worker claims. Whatever the bytes, this returns."""
    try:
        reply = wire.decode(line)
        ending, message, printed = (reply.get(k, "") for k in ("ending", "message", "printed"))
        frames = tuple(Frame(*frame) for frame in reply.get("frames", ())[:MAX_FRAMES])
        types = {(type(f.file), type(f.line), type(f.function)) for f in frames}
        if (
            ending in _CLAIMS
            and types <= {(str, int, str)}
            and type(message) is type(printed) is str
        ):
            frames = tuple(
                Frame(printable(f.file, 200), min(abs(f.line), 10**6), printable(f.function, 80))
                for f in frames
            )
            value = reply.get("value")
            return Outcome(ending, value, printable(message, 500), frames, printable(printed, 1000))
    except (wire.WireError, AttributeError, TypeError, KeyError):
        pass
    return Outcome("garbled")
