"""Searches for up to three small edits that mend a source, or else one of its mistakes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

from grader.authoring import Case
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.mending import (
    Mending,
    cuts_code_off,
    has_rivals,
    least_trust,
    partial_mending,
    trust_in,
    whole_mending,
)
from grader.feedback.pointers.slips import FAIR, HIGH, LOW, Slip
from grader.feedback.pointers.standing import Rank, Standing, standing_of, worth_of
from grader.feedback.pointers.trials import Leads, OutOfRuns, Trials
from grader.model.verdict import Verdict

# How many of the edits that help are built on: of first edits, of second ones, and of third ones.
FOLLOWED = (4, 1, 0)
WEIGHING_RUNS = 200  # for the edits that help on one probe, to see how much they help on a sample
RIVAL_RUNS = 600
SAMPLE = 12  # cases
MIN_GAIN = 0.003  # any less is chance


class Repair:
    def __init__(
        self,
        trials: Trials,
        start: Standing,
        sound: Collection[str],
        is_confirmed: Callable[[str, bool], bool],
        suspects: Collection[int],
    ) -> None:
        """`is_confirmed` checks a source, whole or not, on what the part's own cases leave out.

        `suspects` are the lines that a crash, a warning or a misconception points at.
        """
        self._trials, self._start, self._sound = trials, start, sound
        self._is_confirmed, self._suspects = is_confirmed, suspects
        self._cases = list(trials.part.public)  # the latest to have failed an edit comes first
        self._whole = self._partial = Mending()
        self._first_edits: list[Edit] = []  # those of the source that the search starts from

    def search(self, most_runs: int | None = None) -> Mending:
        with self._within(most_runs):
            self._search(self._start, ())
        return self._whole if self._whole.edits else self._partial

    def rival_of(self, mending: Mending) -> Edit | None:
        """An edit elsewhere that mends everything too, when nothing else points at the first."""
        if not mending.is_whole or mending.edits[1:] or mending.edits[0].line in self._suspects:
            return None
        start, line = self._start, mending.edits[0].line
        edits = [edit for edit in self._first_edits if abs(edit.line - line) > 1]
        # A type is as much at fault where it is declared as where it is used.
        edits = [edit for edit in edits if edit.slip.trust >= FAIR and edit.slip is not Slip.TYPE]
        edits = [edit for edit in edits if start.may_reach(start.probes[0], edit.needs)]
        with self._within(RIVAL_RUNS):
            results = self._trials.screen([edit.source for edit in edits], start.probes[0])
            for edit, result in zip(edits, results, strict=False):
                if result.verdict is Verdict.PASSED and self._mends(start, edit):
                    after = self._trials.observe(edit.source, start.failing + start.passing)
                    is_fair = not cuts_code_off([edit], start, (seen.lines for seen in after))
                    if is_fair and self._is_confirmed(edit.source, True):
                        return edit
        return None

    @contextmanager
    def _within(self, most_runs: int | None) -> Iterator[None]:
        """The work ends quietly when it has used so many runs, or all that are left."""
        session = self._trials.session
        spared = max(session.runs_left - most_runs, 0) if most_runs else 0
        session.runs_left -= spared
        with suppress(OutOfRuns):
            yield
        session.runs_left += spared

    def _search(self, before: Standing, made: tuple[Edit, ...]) -> None:
        """`made` are the edits that led to `before`."""
        leads = Leads(before.probes, before.lines_of(before.probes), self._sound)
        edits = self._in_order(before, self._trials.edits(before.source, leads))
        self._first_edits = self._first_edits or edits
        first, *others = before.probes
        worths = self._screen(before, first, edits, made)
        if self._whole.trust >= FAIR * trust_in(made) or not FOLLOWED[len(made)]:
            return
        gains = self._gains(before, first, worths)
        for probe in others:
            untried = [edit for edit in edits if edit.slip.trust > LOW and not gains.get(edit)]
            gains |= self._gains(before, probe, self._screen(before, probe, untried, made))
        afters = {}
        for edit in _most_helpful(gains)[: FOLLOWED[len(made)]]:
            afters[edit] = standing_of(self._trials, edit.source)
            if not made and not self._whole.edits:
                self._keep_partial(edit, afters)
        # If one edit was enough, though it was not trusted, a second could only hide why not.
        is_one_too_few = all(
            after.failing or edit.slip.trust < HIGH for edit, after in afters.items()
        )
        for edit, after in afters.items():
            if after.failing and self._could_win((*made, edit)) and is_one_too_few:
                self._search(after, (*made, edit))
        if not made and not self._whole.edits and least_trust(before) <= LOW:
            self._screen(before, first, self._trials.guesses(before.source, leads), made)

    def _could_win(self, edits: Sequence[Edit]) -> bool:
        return least_trust(self._start) <= trust_in(edits) > self._whole.trust

    def _in_order(self, before: Standing, edits: list[Edit]) -> list[Edit]:
        """The most trusted first. Among equals, a suspect, or a line that only failures reach."""
        cleared = before.lines_of(before.passing) or set()

        def doubts(edit: Edit) -> tuple[float, bool, bool]:
            is_cleared = not edit.needs or edit.needs in cleared
            return -edit.slip.trust, edit.line not in self._suspects, is_cleared

        return sorted(edits, key=doubts)

    def _screen(
        self, before: Standing, probe: Case, edits: Sequence[Edit], made: tuple[Edit, ...]
    ) -> dict[Edit, float]:
        """How each edit does on one failing case. It ends at an edit that mends every case."""
        edits = [edit for edit in edits if before.may_reach(probe, edit.needs)]
        edits = [edit for edit in edits if self._could_win((*made, edit))]
        results = self._trials.screen([edit.source for edit in edits], probe)
        worths = {}
        for edit, result in zip(edits, results, strict=False):
            worth = worth_of(result)
            if worth < 1 or probe is not before.probes[0] or not self._mends(before, edit):
                worths[edit] = worth
            elif self._keep_whole((*made, edit)):
                break
        return worths

    def _mends(self, before: Standing, edit: Edit) -> bool:
        if not all(before.may_reach(case, edit.needs) for case in before.failing):
            return False
        cases = [case for case in self._cases if case is not before.probes[0]]
        for case, result in zip(cases, self._trials.run(edit.source, cases), strict=False):
            if result.verdict is not Verdict.PASSED:
                self._cases.sort(key=lambda other: other is not case)
                return False
        return True

    def _keep_whole(self, edits: tuple[Edit, ...]) -> bool:
        start, source = self._start, edits[-1].source
        after = self._trials.observe(source, start.failing + start.passing)
        mending = whole_mending(edits, start, after)
        is_kept = mending.trust > self._whole.trust and self._is_confirmed(source, True)
        if is_kept:
            self._whole = mending
        return is_kept

    def _keep_partial(self, edit: Edit, afters: dict[Edit, Standing]) -> None:
        """`afters` are the standings of the edits that have been weighed so far."""
        mending = partial_mending(edit, self._start, afters[edit], edit.line in self._suspects)
        if mending.trust > self._partial.trust and self._is_confirmed(edit.source, False):
            self._partial = mending
        if self._partial.edits and has_rivals(self._partial.edits[0], afters):
            self._partial = Mending(trust=self._partial.trust)

    def _gains(self, before: Standing, probe: Case, worths: dict[Edit, float]) -> dict[Edit, float]:
        """How much each edit that helps on the probe helps on a sample; 0 if it does harm."""
        helpful = [edit for edit in worths if _helps(edit, before.worth(probe), worths[edit])]
        passing = [case for case in self._cases if before.rank(case) is Rank.RIGHT]
        failing = _spread(before.failing, SAMPLE)
        failing += [probe for probe in before.probes if probe not in failing]
        sample = passing[:1] + _spread(passing[1:], SAMPLE // 2)[::-1] + failing
        session, gains = self._trials.session, {}
        floor = session.runs_left - WEIGHING_RUNS
        for edit in sorted(helpful, key=lambda edit: -worths[edit]):
            if session.runs_left < floor:
                break
            gain, lost = 0.0, 0
            may_lose = 1 if edit.slip.trust == HIGH else 0  # a case that passed by luck
            for case, result in zip(sample, self._trials.run(edit.source, sample), strict=False):
                gain += (worth_of(result) - before.worth(case)) / len(failing)
                lost += Rank.of(result) < before.rank(case)
                if lost > may_lose:
                    gain = 0.0
                    break
            gains[edit] = gain * (1 + edit.slip.trust) / (1 + lost)
        return gains


def _helps(edit: Edit, old: float, new: float) -> bool:
    """An unlikely edit so often helps a little by chance that it must make the case pass."""
    return new > old and (edit.slip.trust > LOW or new == 1)


def _most_helpful(gains: dict[Edit, float]) -> list[Edit]:
    """The best edit of each line comes before the second best of any."""
    helpful = [edit for edit in gains if gains[edit] > MIN_GAIN]
    helpful.sort(key=lambda edit: -gains[edit])
    on_line, places = Counter[int](), {}
    for edit in helpful:
        places[edit] = on_line[edit.line]
        on_line[edit.line] += 1
    return sorted(helpful, key=lambda edit: places[edit])


def _spread(cases: Sequence[Case], count: int) -> list[Case]:
    return list(cases[:: len(cases) // count + 1])
