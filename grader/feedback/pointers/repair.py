"""Searches for up to three small edits that mend a source, or else one of its mistakes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.authoring import Case
from grader.feedback.pointers.edits import Chance, Edit
from grader.feedback.pointers.standing import Rank, Standing, mends_a_mistake, standing_of, worth_of
from grader.feedback.pointers.trials import Copy, Leads, OutOfRuns, Trials
from grader.model.verdict import Verdict

MAX_EDITS = 3  # that are made together
WEIGHING_RUNS = 150  # for the edits that help on one probe, to see how much they help on a sample
SAMPLE = 12  # cases
MIN_GAIN = 0.015  # any less is chance
MAX_FOLLOWED = 2  # of the edits that help, after which another edit is looked for

_TRUST = {Chance.HIGH: 1.0, Chance.FAIR: 0.8, Chance.LOW: 0.6}


class Mending(NamedTuple):
    edits: tuple[Edit, ...] = ()  # in the order in which they are made
    is_whole: bool = False  # every case passes after them


class Repair:
    def __init__(
        self,
        trials: Trials,
        sound: Collection[str],
        is_confirmed: Callable[[str, bool], bool],
        useless: set[str],
        suspects: Collection[int],
    ) -> None:
        """`is_confirmed` checks a source, whole or not, on what the part's own cases leave out.

        `useless` are edited sources that did not help another part. This search adds its own.
        `suspects` are the lines that a crash, a warning or a misconception points at.
        """
        self._trials, self._sound, self._is_confirmed = trials, sound, is_confirmed
        self._useless, self._suspects = useless, suspects
        self._cases = list(trials.part.public)  # the latest to have failed an edit comes first
        self._best = Mending()

    def search(self, before: Standing, most_runs: int | None = None) -> Mending:
        session = self._trials.session
        spared = max(session.runs_left - most_runs, 0) if most_runs else 0
        session.runs_left -= spared
        with suppress(OutOfRuns):
            self._search(before, ())
        session.runs_left += spared
        return self._best

    def _search(self, before: Standing, made: tuple[Edit, ...]) -> None:
        """`made` are the edits that led to `before`."""
        tries, gains = self._tries(before), dict[Edit, float]()
        afters: dict[Edit, Standing] = {}
        for probe, edits in _rounds(before, list(tries), len(made)):
            worths = self._screen(
                before, probe, {e: tries[e] for e in edits if e not in gains}, made
            )
            if self._best.is_whole:
                return
            if len(made) + 1 == MAX_EDITS:
                continue
            helpful = [edit for edit in worths if _helps(edit, before.worth(probe), worths[edit])]
            gains |= self._gains(before, sorted(helpful, key=lambda edit: -worths[edit]), tries)
            for edit in (edit for edit in _most_helpful(gains) if edit not in afters):
                afters[edit] = standing_of(self._trials, edit.source)
                self._keep_if_believed(made, edit, before, afters[edit])
            if probe is not before.probes[0] and self._best.edits:
                break
        for edit in _most_helpful(gains)[: 1 if made else MAX_FOLLOWED]:
            if afters[edit].failing and not self._best.is_whole:
                self._search(afters[edit], (*made, edit))

    def _screen(
        self, before: Standing, probe: Case, tries: dict[Edit, Copy], made: tuple[Edit, ...]
    ) -> dict[Edit, float]:
        """How each edit does on one failing case. It ends at an edit that mends every case."""
        worths = {}
        for edit, copy in tries.items():
            if before.may_reach(probe, edit.needs):
                worths[edit] = worth_of(next(copy([probe]), None))
                is_candidate = worths[edit] == 1 and probe is before.probes[0]
                if is_candidate and self._mends(before, edit, copy):
                    self._best = Mending((*made, edit), is_whole=True)
                    break
                self._useless.add(edit.source)
        return worths

    def _tries(self, before: Standing) -> dict[Edit, Copy]:
        """The edits, with the likeliest first. A suspect is likelier, or a line that only fails."""
        reached, cleared = before.lines_of(before.probes), before.lines_of(before.passing) or set()
        edits = self._trials.edits(before.source, Leads(before.probes, reached, self._sound))
        edits = [edit for edit in edits if edit.source not in self._useless]

        def doubts(edit: Edit) -> tuple[Chance, bool, bool]:
            is_cleared = not edit.needs or edit.needs in cleared
            return edit.slip.chance, edit.line not in self._suspects, is_cleared

        edits.sort(key=doubts)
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
        """How much each edit helps on a sample. It is 0 for one that does harm."""
        passing = [case for case in self._cases if before.rank(case) is Rank.RIGHT]
        failing = _spread(before.failing, SAMPLE)
        failing += [probe for probe in before.probes if probe not in failing]
        sample = passing[:1] + _spread(passing[1:], SAMPLE // 2)[::-1] + failing
        session, gains = self._trials.session, {}
        floor = session.runs_left - WEIGHING_RUNS
        for edit in edits:
            if session.runs_left < floor:
                break
            gain, lost = 0.0, 0
            may_lose = 1 if edit.slip.chance is Chance.HIGH else 0  # a case that passed by luck
            for case, result in zip(sample, tries[edit](sample), strict=False):
                gain += (worth_of(result) - before.worth(case)) / len(failing)
                lost += Rank.of(result) < before.rank(case)
                if lost > may_lose:
                    gain = 0.0
                    break
            gains[edit] = gain * _TRUST[edit.slip.chance] / (1 + lost)
        return gains

    def _keep_if_believed(
        self, made: tuple[Edit, ...], edit: Edit, before: Standing, after: Standing
    ) -> None:
        """An edit that leaves some cases failing stands only if those before it do."""
        is_believed = self._best.edits == made and mends_a_mistake(edit, before, after)
        if is_believed and self._is_confirmed(edit.source, False):
            self._best = Mending((*made, edit))


def _rounds(before: Standing, edits: list[Edit], depth: int) -> list[tuple[Case, list[Edit]]]:
    """Which edits are tried on which probe. The deeper the search, the fewer."""
    likely = [edit for edit in edits if edit.slip.chance is not Chance.LOW]
    unlikely = [edit for edit in edits if edit.slip.chance is Chance.LOW]
    first, *others = before.probes
    rounds = [(first, likely), (first, unlikely), *((probe, likely) for probe in others)]
    return rounds[: MAX_EDITS - depth] if depth else rounds


def _helps(edit: Edit, old: float, new: float) -> bool:
    """An unlikely edit so often helps a little by chance that it must make the case pass."""
    return new > old and (edit.slip.chance is not Chance.LOW or new == 1)


def _most_helpful(gains: dict[Edit, float]) -> list[Edit]:
    helpful = [edit for edit in gains if gains[edit] > MIN_GAIN]
    return sorted(helpful, key=lambda edit: -gains[edit])[:MAX_FOLLOWED]


def _spread(cases: Sequence[Case], count: int) -> list[Case]:
    return list(cases[:: len(cases) // count + 1])
