"""A line of a submission that is at fault, as feedback finds it. It never bears on a mark."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Pointer:
    """The student is shown `file`, `line` and `text`. The rest is for staff."""

    part: str
    file: str
    line: int
    text: str
    cause: str = ""  # a short title, the same for everyone who makes this slip in this function
    edit: str = ""  # the lines that mend it, as a diff; empty unless an edit was verified
    is_partial: bool = False  # some examples still fail after the edit, from another mistake
    trust: float = 1.0  # from 0 to 1: how sure it is that the fault is on this line

    @property
    def is_symptom(self) -> bool:
        """Nothing says that the cause is on this line.

        A run went wrong here, or an edit here mends the code and so does one elsewhere.
        """
        return not self.trust

    @property
    def opening(self) -> str:
        """The words that a student reads before the line's place."""
        if not self.is_symptom:
            return "Look at"
        return "One place to check is" if self.edit else "A run went wrong at"

    @property
    def message(self) -> str:
        """And those after it."""
        return f"{self.text} The cause may be on another line." if self.is_symptom else self.text
