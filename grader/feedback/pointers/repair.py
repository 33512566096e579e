"""Searches for the one, two or three small edits after which a source passes all its examples."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from grader.authoring import Case
from grader.feedback.pointers.edits import Edit, Slip
from grader.feedback.pointers.trials import Copy, Trials
from grader.feedback.search import sort_of_failure
from grader.model.verdict import CaseResult, Verdict

MAX_EDITS = 3  # that are made together
MAX_WEIGHED = 20  # edits that help, and so are run on a sample to see how much
MAX_FOLLOWED = 2  # of those, after which another edit is looked for
MIN_GAIN = 0.15  # the share of failing cases that such an edit must improve
SAMPLE = 12  # cases
MAX_ENDLESS = 3  # cases that do not end, after which a source is run no further
_BROKEN, _WRONG, _NEARLY, _RIGHT = range(4)


class Standing(NamedTuple):
    """How a source does on a part's cases."""

    source: str
    results: dict[str, CaseResult]  # of those that were run
    failing: list[Case]
    probes: list[Case]  # the failing cases on which each edit is tried first
    reached: dict[str, set[int] | None]  # by each of those

    def rank(self, case: Case) -> int:
        return _rank(self.results[case.name]) if case.name in self.results else _BROKEN


def _rank(result: CaseResult) -> int:
    if result.verdict is Verdict.PASSED:
        return _RIGHT
    if result.format_only or result.verdict is Verdict.WRONG_METHOD:
        return _NEARLY
    return _WRONG if result.verdict is Verdict.WRONG_ANSWER else _BROKEN


def standing_of(trials: Trials, source: str) -> Standing:
    (copy,), cases = trials.copies([source]), trials.part.public
    results, endless = {}, 0
    for result in copy(cases):
        results[result.name] = result
        endless += result.verdict in (Verdict.TIMEOUT, Verdict.OUT_OF_MEMORY)
        if endless == MAX_ENDLESS or result.verdict is Verdict.NOT_WRITTEN:
            break
    failing = [c for c in cases if c.name in results and _rank(results[c.name]) < _RIGHT]
    sorts = [sort_of_failure(results[case.name]) for case in failing]
    unlike = [case for case, sort in zip(failing, sorts, strict=True) if sort != sorts[0]]
    later = unlike or failing[1:]
    probes = failing[:1] + later[len(later) // 2 :][:1]
    reached = {case.name: trials.reached(source, case) for case in probes}
    return Standing(source, results, failing, probes, reached)


class Repair:
    def __init__(
        self, trials: Trials, sound: Collection[str], is_confirmed: Callable[[str], bool]
    ) -> None:
        """`is_confirmed` checks a source on what the part's own cases leave out."""
        self._trials, self._sound, self._is_confirmed = trials, sound, is_confirmed
        self._cases = list(trials.part.public)  # the latest to have failed an edit comes first

    def search(self, before: Standing, room: int = MAX_EDITS) -> list[Edit]:
        """The edits in the order in which they are made, or none."""
        lines = [each for each in before.reached.values() if each is not None]
        reached = set().union(*lines) if len(lines) == len(before.probes) else None
        edits = self._trials.edits(before.source, reached, self._sound, before.probes[0])
        copies = self._trials.copies([edit.source for edit in edits]) if edits else []
        tries = dict(zip(edits, copies, strict=True))
        helpful = []
        for edit, copy in tries.items():
            rank = self._rank_on(before.probes[0], before, edit, copy)
            if rank == _RIGHT and self._passes_all(copy) and self._is_confirmed(edit.source):
                return [edit]
            if rank > before.rank(before.probes[0]):
                helpful.append(edit)
        if room == 1:
            return []
        for probe in before.probes[1:]:  # the first may need both edits, and another only one
            others = []
            for edit, copy in tries.items():
                if edit not in helpful and self._rank_on(probe, before, edit, copy) > before.rank(
                    probe
                ):
                    others.append(edit)
            helpful = [edit for pair in zip_longest(helpful, others) for edit in pair if edit]
        best = self._best(before, helpful, tries)
        for edit in best[: MAX_FOLLOWED if room == MAX_EDITS else 1]:
            after = standing_of(self._trials, edit.source)
            if after.failing and (rest := self.search(after, room - 1)):
                return [edit, *rest]
        return []

    def _rank_on(self, case: Case, before: Standing, edit: Edit, copy: Copy) -> int:
        reached = before.reached[case.name]
        if edit.needs and reached is not None and edit.needs not in reached:
            return before.rank(case)
        return next(map(_rank, copy([case])), _BROKEN)

    def _passes_all(self, copy: Copy) -> bool:
        for case, result in zip(self._cases, copy(self._cases), strict=False):
            if result.verdict is not Verdict.PASSED:
                self._cases.sort(key=lambda other: other is not case)
                return False
        return True

    def _best(self, before: Standing, edits: Sequence[Edit], tries: dict[Edit, Copy]) -> list[Edit]:
        """Those that make no case of a sample worse, with the most helpful first."""
        passing = [case for case in self._cases if before.rank(case) == _RIGHT]
        failing = _spread(before.failing)
        sample = passing[:2] + failing + _spread(passing[2:])[::2]
        gains = {}
        for edit in [edit for edit in edits if edit.slip not in _NEVER_FIRST][:MAX_WEIGHED]:
            gain = 0
            for case, result in zip(sample, tries[edit](sample), strict=False):
                if _rank(result) < before.rank(case):
                    break
                gain += _rank(result) - before.rank(case)
            else:
                if gain >= MIN_GAIN * len(failing):
                    gains[edit] = gain
        return sorted(gains, key=lambda edit: -gains[edit])


def _spread(cases: Sequence[Case]) -> list[Case]:
    return list(cases[:: len(cases) // SAMPLE + 1])


_NEVER_FIRST = (Slip.GUARD, Slip.ADJUSTMENT)  # they so often help by chance
