"""A small edit of a submission, and how the lines of an edited text match the original's."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from grader.feedback.pointers.slips import Slip

MAX_LIMITS = 4  # numbers that are tried in place of one

_ORDER = {slip: position for position, slip in enumerate(Slip)}
_OFTEN_REPEATED = (Slip.COMPARISON, Slip.LOGIC, Slip.OPERATOR, Slip.CALL, Slip.START, Slip.BOUND)
_WORD = re.compile(r"\w+|[-+*/%<>=!&|]+|[^\s()]")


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


def repeated(edits: Iterable[Edit], source: str) -> Iterator[Edit]:
    """One slip on several lines of one shape: the same word or sign, changed in the same way."""
    alike: dict[object, dict[int, Edit]] = defaultdict(dict)
    rows = source.split("\n")
    for edit in edits:
        edited = edit.source.split("\n") if edit.slip in _OFTEN_REPEATED else []
        if len(edited) == len(rows):
            old, new = (_WORD.findall(each[edit.line - 1]) for each in (rows, edited))
            changes = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
            if len(old) == len(new) and len(changes) == 1:
                shape = tuple("" if word.isalnum() else word for word in old)
                alike[shape, changes[0]].setdefault(edit.line, edit)
    for by_line in alike.values():
        if len(by_line) > 1:
            edited = list(rows)
            for line, edit in by_line.items():
                edited[line - 1] = edit.source.split("\n")[line - 1]
            yield Edit(Slip.REPEATED, min(by_line), "\n".join(edited))


def mistaken_for(number: float, source: str) -> list[float]:
    """What a limit or a rate may have been meant as: a near limit, or 1 more than the rate."""
    if 0 < number < 1:
        return [1 + number]
    limits = {int(each) for each in re.findall(r"(?<![\w.])[1-9]\d{1,8}(?![\w.])", source)}
    limits |= {limit - 1 for limit in limits if limit % 100 == 1 and limit > 1}  # as in `< 301`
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


def leaves_a_line_idle(
    original: str, edited: str, ran: Collection[int], reached: Iterable[set[int] | None]
) -> bool:
    """Whether a line that `ran` in the original is still there, and no run of the edit reaches it.

    `reached` has the lines of each run, if they are known. It is read only as far as need be.
    """
    idle = set(_untouched(original, edited, ran).values())
    is_known = False
    for lines in reached if idle else ():
        is_known |= lines is not None
        idle -= lines or set()
        if not idle:
            break
    return is_known and bool(idle)


def _untouched(original: str, edited: str, lines: Collection[int]) -> dict[int, int]:
    """For those of the original's lines that the edited text still has, their new numbers."""
    matcher = SequenceMatcher(None, original.split("\n"), edited.split("\n"), False)
    blocks = matcher.get_matching_blocks()
    pairs = [(old + n + 1, new + n + 1) for old, new, size in blocks for n in range(size)]
    return {old: new for old, new in pairs if old in lines}


def difference(before: str, after: str) -> str:
    """The changed lines, each after a minus or a plus."""
    old, new, rows = before.split("\n"), after.split("\n"), []
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            rows += [f"- {row}" for row in old[start:end]] + [f"+ {row}" for row in new[first:last]]
    return "\n".join(rows)
