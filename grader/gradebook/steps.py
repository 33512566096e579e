"""The arithmetic of a mark: the steps that lead to it from the sum of the parts."""

from collections.abc import Mapping, Sequence

from grader.gradebook.decisions.assessment import Assessment
from grader.gradebook.policy import Penalty
from grader.results import Step, StepKind


def steps_to_the_mark(
    parts: Mapping[str, float],
    deduction: float,
    penalty: Penalty | None,
    assessment: Assessment,
    max_score: float,
) -> tuple[Step, ...]:
    """The coding rules, then lateness, then the markers' points, then the bounds."""
    steps: list[Step] = []

    def add(label: str, points: float, kind: StepKind = "") -> float:
        steps.append(Step(label=label, points=round(points, 2) + 0.0, kind=kind))  # never -0.0
        return total(parts, steps)

    score = total(parts, steps)
    if deduction:
        score = add("Coding rules", round(max(sum(parts.values()) - deduction, 0), 2) - score)
    if penalty:
        whole = score if penalty.of == "earned" else max_score
        score = add(penalty.label, -min(whole * penalty.percent / 100, score), "late")
    for added in assessment.added:
        score = add(added.label, added.points, added.kind)
    # Points from the marking page stop at the maximum. Only a spreadsheet gives a bonus.
    bounded = sum(step.points for step in steps if step.kind == "bounded")
    if (excess := round(min(score - max_score, bounded), 2)) > 0:
        score = add("A mark is never above the maximum", -excess, "ceiling")
    if final := assessment.final_mark:
        score = add(final.label, final.points - score, "set")
    if score < 0:
        add("A mark is never below 0", -score, "floor")
    return tuple(steps)


def total(parts: Mapping[str, float], steps: Sequence[Step]) -> float:
    earned = round(sum(parts.values()), 2)
    return round(earned + sum(step.points for step in steps), 2) + 0.0
