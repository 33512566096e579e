"""Searches for up to three small edits that mend a source, or else one of its mistakes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.authoring import Case
from grader.feedback.pointers.edits import Chance, Edit, Slip
from grader.feedback.pointers.standing import Rank, Standing, standing_of
from grader.feedback.pointers.trials import Copy, OutOfRuns, Trials
from grader.model.verdict import Verdict

MAX_EDITS = 3  # that are made together
WEIGHING_RUNS = 150  # for the edits that help on one probe, to see how much they help on a sample
SAMPLE = 12  # cases
MAX_FOLLOWED = 2  # of the edits that help, after which another edit is looked for
# An edit that leaves some cases failing is believed if it mends this share of them...
MIN_MENDED = {Chance.HIGH: 0.2, Chance.FAIR: 0.5}
MIN_MENDED_ALONE = 0.5
MIN_RIGHT = 4  # ...and if so many pass after it


class Mending(NamedTuple):
    edits: tuple[Edit, ...] = ()  # in the order in which they are made
    is_whole: bool = False  # every case passes after them


class _Step(NamedTuple):
    """An edit that helps and loses no case."""

    edit: Edit
    after: Standing


class Repair:
    def __init__(
        self,
        trials: Trials,
        sound: Collection[str],
        is_confirmed: Callable[[str, bool], bool],
        useless: set[str],
    ) -> None:
        """`is_confirmed` checks a source, whole or not, on what the part's own cases leave out.

        `useless` are edited sources that did not help another part. This search adds its own.
        """
        self._trials, self._sound, self._is_confirmed = trials, sound, is_confirmed
        self._useless = useless
        self._cases = list(trials.part.public)  # the latest to have failed an edit comes first
        self._best = Mending()

    def search(self, before: Standing, most_runs: int | None = None) -> Mending:
        session = self._trials.session
        spared = max(session.runs_left - most_runs, 0) if most_runs else 0
        session.runs_left -= spared
        with suppress(OutOfRuns):
            self._search(before, (), is_believed=True)
        session.runs_left += spared
        return self._best

    def _search(self, before: Standing, made: tuple[Edit, ...], is_believed: bool) -> None:
        """`made` led to `before`. `is_believed` says whether they would stand by themselves."""
        tries, gains = self._tries(before), dict[Edit, float]()
        likely = [edit for edit in tries if edit.slip.chance is not Chance.LOW]
        unlikely = [edit for edit in tries if edit.slip.chance is Chance.LOW]
        first, *others = before.probes
        rounds = [(first, likely), (first, unlikely if len(made) < 2 else [])]
        is_last = len(made) == MAX_EDITS - 1
        rounds += [] if is_last or made else [(probe, likely) for probe in others]
        steps: dict[Edit, _Step | None] = {}
        for probe, edits in rounds:
            helpful: dict[Edit, Rank] = {}
            for edit in edits:
                if edit in gains or not before.may_reach(probe, edit.needs):
                    continue
                rank = next(map(Rank.of, tries[edit]([probe])), Rank.BROKEN)
                if rank is Rank.RIGHT and probe is first and self._mends(before, edit, tries[edit]):
                    self._best = Mending((*made, edit), is_whole=True)
                    return
                if rank > before.rank(probe) and _may_be_first(edit, before, probe):
                    helpful[edit] = rank
            if not is_last:
                gains |= self._gains(before, sorted(helpful, key=lambda e: -helpful[e]), tries)
                for edit in _most_helpful(gains):
                    if edit not in steps:
                        steps[edit] = self._step(before, edit, made if is_believed else None)
            if probe is not first and len(self._best.edits) > len(made):
                break
        self._useless.update(edit.source for edit in tries if not gains.get(edit))
        for edit in _most_helpful(gains)[: 1 if made else MAX_FOLLOWED]:
            if (step := steps[edit]) and step.after.failing and not self._best.is_whole:
                is_kept = self._best.edits == (*made, edit)
                self._search(step.after, (*made, edit), is_kept)

    def _tries(self, before: Standing) -> dict[Edit, Copy]:
        """The edits, with the likeliest first. A line that no passing case ran is likelier."""
        reached, cleared = before.lines_of(before.probes), before.lines_of(before.passing) or set()
        edits = self._trials.edits(before.source, reached, self._sound, before.probes)
        edits = [edit for edit in edits if edit.source not in self._useless]
        edits.sort(key=lambda edit: (edit.slip.chance, not edit.needs or edit.needs in cleared))
        copies = self._trials.copies([edit.source for edit in edits]) if edits else []
        return dict(zip(edits, copies, strict=True))

    def _mends(self, before: Standing, edit: Edit, copy: Copy) -> bool:
        if not all(before.may_reach(case, edit.needs) for case in before.failing):
            return False
        cases = [case for case in self._cases if case is not before.probes[0]]
        for case, result in zip(cases, copy(cases), strict=False):
            if result.verdict is not Verdict.PASSED:
                self._cases.sort(key=lambda other: other is not case)
                return False
        return self._is_confirmed(edit.source, True)

    def _gains(
        self, before: Standing, edits: Sequence[Edit], tries: dict[Edit, Copy]
    ) -> dict[Edit, float]:
        """How much each edit helps on a sample. It is 0 for one that loses a case."""
        passing = [case for case in self._cases if before.rank(case) is Rank.RIGHT]
        failing = _spread(before.failing, SAMPLE)
        failing += [probe for probe in before.probes if probe not in failing]
        sample = passing[:1] + _spread(passing[1:], SAMPLE // 2)[::-1] + failing
        session, gains = self._trials.session, {}
        floor = session.runs_left - WEIGHING_RUNS
        for edit in edits:
            if session.runs_left < floor:
                break
            gain = 0.0
            for case, result in zip(sample, tries[edit](sample), strict=False):
                old, new = before.rank(case), Rank.of(result)
                if old is Rank.RIGHT and new < old or new is Rank.BROKEN and old > new:
                    gain = 0.0
                    break
                gain += (_WORTH[new] - _WORTH[old]) / len(failing)
            gains[edit] = gain * _TRUST[edit.slip.chance]
        return gains

    def _step(self, before: Standing, edit: Edit, made: tuple[Edit, ...] | None) -> _Step | None:
        """Run an edit on every case. Keep it as the best so far, if it and `made` are believed."""
        after = standing_of(self._trials, edit.source)
        if any(after.rank(case) is not Rank.RIGHT for case in before.passing):
            return None
        if made is not None and len(made) >= len(self._best.edits):
            if _is_believed(edit, before, after) and self._is_confirmed(edit.source, False):
                self._best = Mending((*made, edit))
        return _Step(edit, after)


_WORTH = {Rank.BROKEN: 0.0, Rank.WRONG: 0.3, Rank.NEARLY: 0.7, Rank.RIGHT: 1.0}
_TRUST = {Chance.HIGH: 1.0, Chance.FAIR: 0.8, Chance.LOW: 0.6}


def _may_be_first(edit: Edit, before: Standing, probe: Case) -> bool:
    """An unlikely edit so often helps by chance that it must end a crash."""
    ends_a_crash = edit.slip is Slip.GUARD and before.rank(probe) is Rank.BROKEN
    return edit.slip.chance is not Chance.LOW or ends_a_crash


def _most_helpful(gains: dict[Edit, float]) -> list[Edit]:
    helpful = [edit for edit in gains if gains[edit] > 0]
    return sorted(helpful, key=lambda edit: -gains[edit])[:MAX_FOLLOWED]


def _is_believed(edit: Edit, before: Standing, after: Standing) -> bool:
    """Whether an edit that loses no case has mended a mistake, though there is another."""
    mended = [case for case in after.passing if before.rank(case) is not Rank.RIGHT]
    answers = {repr(case.expected) for case in after.passing}
    if len(after.passing) < MIN_RIGHT or len(answers) < 2:
        return False  # any code that gives one fixed answer passes some cases
    if not any(before.may_reach(case, edit.needs) for case in before.passing):
        share = MIN_MENDED_ALONE  # there was no case to lose
    else:
        share = MIN_MENDED.get(edit.slip.chance, 1)
    within_reach = [case for case in before.failing if before.may_reach(case, edit.needs)]
    return len(mended) >= max(share * len(within_reach), 1)


def _spread(cases: Sequence[Case], count: int) -> list[Case]:
    return list(cases[:: len(cases) // count + 1])
