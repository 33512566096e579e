"""The lines that show what each case of a part was worth, and which cases are tied together."""

from collections import Counter
from dataclasses import dataclass

from grader.model.marks import PartResult
from grader.model.text import counted
from grader.model.verdict import CaseResult, Verdict


@dataclass(frozen=True)
class PointsLine:
    cases: str
    worth: float
    earned: float | None  # None if it would tell more of the hidden cases than the author allows


def lines_for_staff(part: PartResult) -> list[PointsLine]:
    cases = {case.name: case for case in part.cases}
    lines = []
    for group in part.groups:
        members = [cases[name] for name in group.cases if name in cases]
        names = [_described(case) for case in sorted(members, key=lambda case: not case.shown)]
        lines.append(PointsLine(_tied(names), group.worth, group.earned))
    return lines


def lines_for_student(part: PartResult, tells_hidden_verdicts: bool) -> list[PointsLine]:
    """Hidden cases are only counted: which of them fail is a pattern that code could choose."""
    cases = {case.name: case for case in part.cases}
    lines = []
    hidden_groups: Counter[tuple[int, float, float | None]] = Counter()
    for group in part.groups:
        members = [cases[name] for name in group.cases if name in cases]
        public = [_described(case) for case in members if case.shown]
        hidden = len(members) - len(public)
        earned = group.earned if tells_hidden_verdicts or not hidden else None
        if hidden and not public:
            hidden_groups[hidden, group.worth, earned] += 1
        elif hidden:
            names = [*public, counted(hidden, "hidden case")]
            lines.append(PointsLine(_tied(names), group.worth, earned))
        else:
            lines.append(PointsLine(_tied(public), group.worth, earned))
    for size, worth, earned in sorted(hidden_groups):
        count = hidden_groups[size, worth, earned]
        text = counted(count, "hidden case")
        if size > 1:
            text = f"{counted(count, 'group')} of {size} hidden cases, tied together"
        lines.append(PointsLine(text, count * worth, earned and count * earned))
    return lines


def _described(case: CaseResult) -> str:
    if case.verdict is Verdict.PASSED:
        return case.name
    return f"{case.name} ({case.verdict.label})"


def _tied(names: list[str]) -> str:
    if len(names) > 1:
        return f"{names[0]}, tied to {', '.join(names[1:])}"
    return names[0] if names else "A case that is left out of the mark"
