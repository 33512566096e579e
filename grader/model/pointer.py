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
