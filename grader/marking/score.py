"""Adds verdicts up to marks."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.marking.outcome import Outcome
from grader.marking.rules import Violation, check_rules, deduction
from grader.marking.run import Run
from grader.marking.suite import Files, Part, Suite
from grader.marking.verdicts import CaseResult, Verdict, explain, judge_case

SLOW = 0.3  # a right answer that takes this share of the time limit is a slow one
MOSTLY = 0.75  # with this share of a part right, a time-out may be a hard case and not a loop

_NOT_IMPORTED = Outcome("not_run", message="The file could not be imported.")
_WAITS = (
    "The file waits for input when it is imported. "
    'Move the code that calls input() under `if __name__ == "__main__":`.'
)


@dataclass(frozen=True)
class PartResult:
    id: str
    title: str
    score: float
    max_score: float
    cases: tuple[CaseResult, ...]

    @property
    def failures(self) -> list[CaseResult]:
        return [case for case in self.cases if case.verdict is not Verdict.PASSED]


@dataclass(frozen=True)
class Marks:
    """What a submission earned, before any late penalty or adjustment."""

    parts: tuple[PartResult, ...]
    violations: tuple[Violation, ...] = ()
    deduction: float = 0.0
    import_failure: CaseResult | None = None
    trimmed: bool = False

    @property
    def score(self) -> float:
        return round(max(sum(part.score for part in self.parts) - self.deduction, 0.0), 2)

    @property
    def max_score(self) -> float:
        return round(sum(part.max_score for part in self.parts), 2)


def mark(suite: Suite, files: Files, run: Run, void: Collection[str] = ()) -> Marks:
    """Judge and score a run. `void` names cases, as `part/case`, that count for nobody."""
    parts = tuple(mark_part(suite, p, run.parts.get(p.id, {}), void) for p in suite.parts)
    violations = check_rules(suite, files)
    failure = None
    if run.imported.ending != "returned":
        failure = explain("import", True, run.imported, suite.limits)
        if run.imported.ending == "input":
            failure = replace(failure, message=_WAITS)
    return Marks(parts, violations, deduction(suite.rules, violations), failure, run.trimmed)


def mark_part(
    suite: Suite, part: Part, outcomes: Mapping[str, Outcome], void: Collection[str] = ()
) -> PartResult:
    cases = tuple(
        judge_case(suite, part, case, shown, outcomes.get(case.name, _NOT_IMPORTED))
        for shown, kind in ((True, part.public), (False, part.hidden))
        for case in kind
        if f"{part.id}/{case.name}" not in void
    )
    if _only_slow(suite, cases, outcomes):
        doubt = f"{part.id} ran out of time, but all its answers were right. It may be only slow."
        cases = tuple(c if c.verdict is Verdict.PASSED else replace(c, doubt=doubt) for c in cases)
    verdicts = {case.name: case.verdict for case in cases}
    total = answers = methods = 0.0
    for group in part.groups:
        if seen := {verdicts[name] for name in group.cases if name in verdicts}:
            total += group.weight
            answers += group.weight * (seen <= {Verdict.PASSED, Verdict.WRONG_METHOD})
            methods += group.weight * (seen == {Verdict.PASSED})
    earned = (part.points - part.method_points) * answers + part.method_points * methods
    score = earned / total if total else part.points
    return PartResult(part.id, part.title, round(score, 4), part.points, cases)


def _only_slow(suite: Suite, cases: Sequence[CaseResult], outcomes: Mapping[str, Outcome]) -> bool:
    """Whether a part looks too slow for its larger cases, and not caught in a loop."""
    ran = [(outcomes[c.name], c.verdict is Verdict.PASSED) for c in cases if c.name in outcomes]
    endings = {outcome.ending for outcome, passed in ran if not passed}
    seconds = [outcome.cpu for outcome, passed in ran if passed]
    slow = max(seconds, default=0) > SLOW * suite.limits.cpu_seconds
    return endings <= {"cpu", "not_run"} and (slow or len(seconds) >= MOSTLY * len(cases))
