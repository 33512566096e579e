"""A small edit of a submission, and what a student is asked about the line that it changes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import Enum, IntEnum
from typing import NamedTuple

MAX_LIMITS = 4  # numbers that are tried in place of one


class Chance(IntEnum):
    """How likely it is that an edit which helps has found the fault, and not worked round it."""

    HIGH = 0
    FAIR = 1
    LOW = 2


class Slip(Enum):
    """A title for markers, and a question that does not give the edit away.

    Edits are tried in this order. The later sorts can more often make up for a fault elsewhere.
    """

    FORMAT = "Printed text", "Is the text on this line exactly what is asked, to the character?"
    PRINTING = "Printing and returning", "Should this line print its value, or return it?"
    RESULT = "A lost result", "What becomes of the value that this line works out?"
    SYNTAX = "Punctuation", "Does each sign on this line do what you mean it to?"
    SWAP = "A swap", "Which value is lost when this line runs, and is it still needed?"
    REFUSAL = "A needless error", "Does the task ask for an error on the inputs that get here?"
    COMPARISON = "A comparison", "Is this comparison right for less, for equal and for greater?"
    LOGIC = "A condition", "For which values is this condition true, and for which should it be?"
    START = "A first value", "Is this the right value to start from, whatever the input is?"
    OPERATOR = "An operator", "Work this line out by hand. Does each operator do what you need?"
    LIMIT = "A loop's limit", "Which is the last value that this loop reaches, and which must it?"
    BOUND = "A bound", "Which are the first and the last values or positions that this reaches?"
    BRANCHES = "Branches", "Which of these branches runs when more than one condition is true?"
    INDENT = "A line's place", "When should this line run, and how often? Look at where it stands."
    TYPE = "A type", "Which type does each value on this line have, and which does it need?"
    ANSWER = "A fixed answer", "Is this the right answer for every input that gets to this line?"
    CONSTANT = "A constant", "Is each fixed value on this line the one that the task needs?"

    FIRST_VALUE = (
        "A first value",
        "Is there an input for which this is a wrong value to start from?",
    )
    NAME = "A name", "Is each name on this line the one that you mean, and in the right place?"
    CALL = "A call", "Does this line call all that it needs to, and the right things?"
    ORDER = "The order of lines", "Does this line run too early or too late for the lines near it?"
    FLOW = "The flow", "What should run next after this line, and what does?"
    EXTRA = "A needless step", "What does each piece of this line do to the result? Is that wanted?"
    RANGE = "A value past its range", "What happens here when the value goes past the last one?"
    MISSING = "A missing step", "Is there a step that should happen here, and does not?"

    GUARD = "A missing case", "Does this hold for the smallest inputs, such as none, 0 or 1?"
    SORTING = "The order of items", "In which order do the items come here, and in which must they?"
    CONVERSION = "A value's form", "Is the value here in the form that the next step needs?"
    ADJUSTMENT = "A value that is a little off", "Is the value here exactly the one that you need?"
    UPDATE = "A missing step", "Is every variable brought up to date here?"

    def __init__(self, title: str, question: str) -> None:
        self.title, self.question = title, question

    @property
    def chance(self) -> Chance:
        if _ORDER[self] < _ORDER[Slip.FIRST_VALUE]:
            return Chance.HIGH
        return Chance.FAIR if _ORDER[self] < _ORDER[Slip.GUARD] else Chance.LOW


_ORDER = {slip: position for position, slip in enumerate(Slip)}


class Edit(NamedTuple):
    slip: Slip
    line: int  # the one to point at
    source: str  # the whole file, once edited
    needs: int = 0  # a line that a run must reach for the edit to matter, or 0


def in_order(edits: Iterable[Edit], source: str) -> list[Edit]:
    """The edits that change something, each once, with the likeliest first."""
    distinct = {}
    for edit in sorted(edits, key=lambda edit: _ORDER[edit.slip]):
        if edit.source != source and edit.source not in distinct:
            distinct[edit.source] = edit
    return list(distinct.values())


def mistaken_for(number: float, source: str) -> list[float]:
    """What a limit or a rate may have been meant as: a near limit, or 1 more than the rate."""
    if 0 < number < 1:
        return [1 + number]
    limits = {int(each) for each in re.findall(r"(?<![\w.])[1-9]\d{1,8}(?![\w.])", source)}
    gaps = {number - limit for limit in limits if number - limit >= 10}
    others = sorted((limits | gaps) - {number}, key=lambda other: (abs(other - number), other))
    return others[:MAX_LIMITS] if number >= 10 else []


def original_line(original: str, edited: str, line: int) -> int:
    """The line of the original from which a line of the edited text came."""
    before, after = ([row.strip() for row in text.split("\n")] for text in (original, edited))
    for _, start, end, first, last in SequenceMatcher(None, before, after, False).get_opcodes():
        if first < line <= last:
            is_added = start == end  # it then goes with the line after it
            return min(start + 1, len(before)) if is_added else min(start + line - first, end)
    return line


def difference(before: str, after: str) -> str:
    """The changed lines, each after a minus or a plus."""
    old, new, rows = before.split("\n"), after.split("\n"), []
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            rows += [f"- {row}" for row in old[start:end]] + [f"+ {row}" for row in new[first:last]]
    return "\n".join(rows)
