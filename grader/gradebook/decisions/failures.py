"""The failure that a decision for a cluster is about, and what a later run makes of it."""

from collections.abc import Mapping, Sequence

from grader.gradebook.decisions.log import Target
from grader.gradebook.runs import RunScores

Cases = Mapping[str, Sequence[str]]  # their names, by part


def failed_by_all(runs: Sequence[RunScores]) -> Cases:
    shared = {}
    for part, names in runs[0].failed.items() if runs else ():
        shared[part] = sorted(set(names).intersection(*(run.failed.get(part, ()) for run in runs)))
    return shared


def failure_in(run: RunScores | None, part: str, shared: Cases | None = None) -> Target:
    """What fails in one part, or in all of them if `part` is empty.

    `shared` are the cases that the whole cluster fails. If the run fails any of those, its other
    failures are its own, and are left out.
    """
    if run is None:
        return Target()
    losses = {id: loss for id, loss in run.losses.items() if part in (id, "")}
    cases = {}
    for id in losses:
        own, of_the_cluster = run.failed.get(id, ()), set((shared or {}).get(id, ()))
        cases[id] = tuple(name for name in own if name in of_the_cluster) or own
    return Target(losses=losses, cases=cases, lost=sum(run.lost.get(id, 0.0) for id in losses))


def still_fails(run: RunScores, failure: Target) -> bool:
    """Whether the run has this failure, whatever else it fails and whatever the cases are worth."""
    for part, loss in failure.losses.items():
        cases = set(failure.cases.get(part, ()))
        if run.losses.get(part) != loss and not (cases and cases <= set(run.failed.get(part, ()))):
            return False
    return True


def points_now(given: float, run: RunScores | None, failure: Target | None) -> float:
    """A cluster's points, less any that made up for a loss which has since become smaller."""
    if run is None or failure is None or not run.lost:
        return given
    lost_now = sum(run.lost.get(part, 0.0) for part in failure.losses)
    return round(given - max(min(given, failure.lost) - lost_now, 0.0), 2)
