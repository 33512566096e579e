"""Finds the tests that nearly all of the strongest work fails, which may be the tests' fault."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from grader.gradebook.runs import RunScores

FEWEST = 3  # strong submissions, with fewer of which nothing is said
USUAL = 5  # they are the best quarter, but at least this many if the class has them
NEARLY_ALL = 0.8


@dataclass(frozen=True)
class StrictTests:
    strong: int  # how many different submissions count as strong
    failed: dict[str, int]  # by PART/CASE: how many of them fail it


def strict_tests(runs: Sequence[RunScores]) -> StrictTests:
    """Find the cases that nearly all the strong work fails, which may ask for too much.

    Strong work is the best of the class, with any ties, and has at least half the points.
    """
    ranked = sorted((run for run in runs if 2 * _earned(run) >= run.out_of), key=_earned)[::-1]
    best = ranked[: max(len(runs) // 4, USUAL)]
    strong = [run for run in ranked if _earned(run) >= _earned(best[-1])]
    if len(strong) < FEWEST:
        return StrictTests(len(strong), {})
    counts = Counter[str]()
    for run in strong:
        for part, cases in run.failed.items():
            counts.update(f"{part}/{case}" for case in cases)
    failed = {case: n for case, n in counts.most_common() if n >= NEARLY_ALL * len(strong)}
    return StrictTests(len(strong), failed)


def _earned(run: RunScores) -> float:
    return round(sum(run.parts.values()), 2)
