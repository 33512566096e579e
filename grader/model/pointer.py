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
        """A run went wrong on this line, and nothing says that the cause is there too."""
        return not self.trust

    @property
    def opening(self) -> str:
        """The words that a student reads before the line's place."""
        return "A run went wrong at" if self.is_symptom else "Look at"

    @property
    def message(self) -> str:
        """And those after it."""
        return f"{self.text} The cause may be on another line." if self.is_symptom else self.text
