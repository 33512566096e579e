"""What came back from running a submission, before anyone has judged it.

Sessions make these on the host. They are what the cache stores.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.model.ending import Ending


class Frame(NamedTuple):
    """One step of a traceback, in the student's own files."""

    file: str
    line: int
    function: str


class Outcome(NamedTuple):
    """What running one case gave, before it is judged.

    Only `cpu` is measured by the supervisor. The student's code could have forged the rest.
    """

    ending: Ending
    value: Any = None  # the answer as a JSON value, if the ending is RETURNED
    message: str = ""
    frames: tuple[Frame, ...] = ()
    printed: str = ""
    cpu: float = 0.0  # in seconds

    @classmethod
    def from_json(cls, row: list[Any]) -> Outcome:
        ending, value, message, frames, printed, cpu = row
        frames = tuple(Frame(*frame) for frame in frames)
        return cls(Ending(ending), value, message, frames, printed, cpu)


@dataclass(frozen=True)
class Run:
    """All the outcomes of one submission. Both fields are keyed by the id of a part.

    `prepared` says how importing or compiling the submission ended. If that failed, the part has no
    outcomes. If it succeeded, `message` may hold a note for the student, and `value` a reason why a
    person should look at the part's failures.
    """

    prepared: Mapping[str, Outcome]
    parts: Mapping[str, Mapping[str, Outcome]]  # then by the name of each case
