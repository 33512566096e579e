"""How one version of a source does on all of a part's examples."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from grader.authoring import Case
from grader.feedback.pointers.trials import Trials
from grader.feedback.search import sort_of_failure
from grader.model.verdict import CaseResult, Verdict

MAX_ENDLESS = 3  # cases that do not end, after which a source is run no further
MAX_PROBES = 3


class Rank(IntEnum):
    """How near a result is to the right one."""

    BROKEN = 0
    WRONG = 1
    NEARLY = 2
    RIGHT = 3

    @classmethod
    def of(cls, result: CaseResult) -> Rank:
        if result.verdict is Verdict.PASSED:
            return cls.RIGHT
        if result.format_only or result.verdict is Verdict.WRONG_METHOD:
            return cls.NEARLY
        return cls.WRONG if result.verdict is Verdict.WRONG_ANSWER else cls.BROKEN


_WORTH = {Rank.BROKEN: 0.0, Rank.WRONG: 0.3, Rank.NEARLY: 0.65, Rank.RIGHT: 1.0}
_PARTLY_RIGHT = 0.3  # the most that a wrong result gains by what is right in it


def worth_of(result: CaseResult | None) -> float:
    """From 0 for no result to 1 for the right one."""
    if result is None:
        return 0.0
    rank = Rank.of(result)
    return _WORTH[rank] + (_PARTLY_RIGHT * (result.credit or 0) if rank is not Rank.RIGHT else 0)


class Standing(NamedTuple):
    source: str
    results: dict[str, CaseResult]  # of the cases that were run
    reached: dict[str, set[int]]  # the statements that a case ran, where that is known
    passing: list[Case]
    failing: list[Case]
    probes: list[Case]  # failing cases that are unlike each other, on which edits are tried first

    def rank(self, case: Case) -> Rank:
        return Rank.of(self.results[case.name]) if case.name in self.results else Rank.BROKEN

    def worth(self, case: Case) -> float:
        return worth_of(self.results.get(case.name))

    def may_reach(self, case: Case, line: int) -> bool:
        return not line or case.name not in self.reached or line in self.reached[case.name]

    def lines_of(self, cases: Sequence[Case]) -> set[int] | None:
        """The statements that any of these cases ran, if that is known of some."""
        known = [self.reached[case.name] for case in cases if case.name in self.reached]
        return set().union(*known) if known else None


def standing_of(trials: Trials, source: str) -> Standing:
    cases, results, reached, endless = trials.part.public, {}, {}, 0
    for result, lines in trials.observe(source, cases):
        results[result.name] = result
        if lines is not None:
            reached[result.name] = lines
        endless += result.verdict in (Verdict.TIMEOUT, Verdict.OUT_OF_MEMORY)
        is_always_endless = endless == len(results)
        if endless == MAX_ENDLESS or is_always_endless or result.verdict is Verdict.NOT_WRITTEN:
            break
    run = [case for case in cases if case.name in results]
    passing = [case for case in run if results[case.name].verdict is Verdict.PASSED]
    failing = [case for case in run if results[case.name].verdict is not Verdict.PASSED]
    return Standing(source, results, reached, passing, failing, _probes(failing, results, reached))


def _probes(
    failing: list[Case], results: dict[str, CaseResult], reached: dict[str, set[int]]
) -> list[Case]:
    """The smallest of each sort of failure, then of each way through the code, then any."""
    by_sort: dict[object, Case] = {}
    by_way: dict[object, Case] = {}
    for case in failing:
        by_sort.setdefault(sort_of_failure(results[case.name]), case)
        if case.name in reached:
            by_way.setdefault(frozenset(reached[case.name]), case)
    chosen = [*by_sort.values(), *list(by_way.values())[:2], *failing[len(failing) // 2 :][:1]]
    return list({case.name: case for case in chosen}.values())[:MAX_PROBES]
