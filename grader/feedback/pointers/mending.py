"""Weighs edits that help: do they show where the fault is, or only work round it?

The thresholds were chosen on labelled sets of wrong programs. `docs/pointers.md` has the figures.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import NamedTuple

from grader.feedback.pointers.edits import Edit, leaves_a_line_idle, original_line
from grader.feedback.pointers.slips import HIGH, Slip
from grader.feedback.pointers.standing import Rank, Standing
from grader.feedback.pointers.trials import Observed

MIN_TRUST = 0.15
SAME_LINE = 0.5  # the trust that is left when a line is edited twice
RARE = 0.06  # when no more of the examples fail, almost any edit may mend them by chance

# For an edit that mends one mistake of several:
PARTIAL = 0.3  # its trust, as a share of what it would be if it mended all
MIN_MENDED = 0.25  # of the failing examples that reach its line; more for a less trusted edit
MIN_PASSING = 4  # after it
_ONLY_IF_WHOLE = (Slip.LIMIT, Slip.ANSWER, Slip.START)  # these often cancel out a fault elsewhere


class Mending(NamedTuple):
    edits: tuple[Edit, ...] = ()  # in the order in which they are made
    is_whole: bool = False  # every case passes after them
    trust: float = 0.0  # from 0 to 1


def trust_in(edits: Iterable[Edit]) -> float:
    """The most that these edits can be trusted, if they mend everything."""
    return prod(edit.slip.trust for edit in edits)


def least_trust(before: Standing) -> float:
    """What edits need, for their lines to be shown."""
    is_rare = len(before.failing) <= RARE * len(before.results)
    return HIGH if is_rare else MIN_TRUST


def whole_mending(edits: Sequence[Edit], before: Standing, after: Iterable[Observed]) -> Mending:
    """Of edits after which every case passes. `after` is read only as far as need be."""
    sources = [before.source, *(edit.source for edit in edits)]
    pairs = zip(sources, edits, strict=False)
    lines = {original_line(before.source, source, edit.line) for source, edit in pairs}
    trust = trust_in(edits) * (SAME_LINE if len(lines) < len(edits) else 1)
    reached = (seen.lines for seen in after)
    if trust < least_trust(before) or cuts_code_off(edits, before, reached):
        return Mending()
    return Mending(tuple(edits), True, trust)


def partial_mending(edit: Edit, before: Standing, after: Standing, is_suspect: bool) -> Mending:
    """Of an edit that leaves some cases failing. It is empty unless one mistake has been mended.

    An edit of a line that `is_suspect`, as through a crash, need mend no more than a trusted one.
    """
    mended = [case for case in after.passing if before.rank(case) is not Rank.RIGHT]
    within_reach = [case for case in before.failing if before.may_reach(case, edit.needs)]
    share = len(mended) / max(len(within_reach), 1)
    if (
        share * (HIGH if is_suspect else edit.slip.trust) < MIN_MENDED
        or edit.slip in _ONLY_IF_WHOLE
    ):
        return Mending()
    has_lost = any(after.rank(case) is not Rank.RIGHT for case in before.passing)
    if has_lost or after.results.keys() != before.results.keys() or least_trust(before) == HIGH:
        return Mending()
    # Any code that gives one fixed answer passes some cases.
    is_checked = any(before.may_reach(case, edit.needs) for case in before.passing)
    answers = {repr(case.expected) for case in (after.passing if is_checked else mended)}
    if len(after.passing) < MIN_PASSING or len(answers) < 2:
        return Mending()
    if cuts_code_off([edit], before, after.reached.values()):
        return Mending()
    return Mending((edit,), False, PARTIAL * edit.slip.trust * min(share, 1) ** 0.5)


def has_rivals(edit: Edit, afters: Mapping[Edit, Standing]) -> bool:
    """Whether an edit as trusted, of another line, passes just the same cases.

    Neither mends everything, so both may only steer runs away from the fault.
    """
    for other, after in afters.items():
        is_elsewhere = abs(other.line - edit.line) > 1 and other.slip.trust >= edit.slip.trust
        if is_elsewhere and after.passing == afters[edit].passing:
            return True
    return False


def cuts_code_off(
    edits: Sequence[Edit], before: Standing, reached: Iterable[set[int] | None]
) -> bool:
    """Whether a line that failing cases ran is still there, and now never runs.

    Then the fault is likelier to be on that line than on the edited one.
    """
    ran = before.lines_of(before.failing) or ()
    return leaves_a_line_idle(before.source, edits[-1].source, ran, reached)
