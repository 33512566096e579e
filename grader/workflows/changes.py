"""Says which marks a regrade changed, and why."""

from collections.abc import Iterable

from grader.model.text import points
from grader.results import StudentRow


def describe_changes(before: Iterable[StudentRow], after: Iterable[StudentRow]) -> tuple[str, ...]:
    """A line for each change, such as `student-01: 40 -> 100 (+60; total +60)`."""
    old_rows = {row.student: row for row in before}
    lines = []
    for new in after:
        old = old_rows.pop(new.student, new)
        lines += [f"{new.student}: {each}" for each in new.lapsed if each not in old.lapsed]
        if (old.score, old.status, old.parts) == (new.score, new.status, new.parts):
            continue
        line = f"{new.student}: {_mark(old)} -> {_mark(new)}"
        if old.score is not None and new.score is not None:
            difference = f"{round(new.score - old.score, 2):+g}"
            line += f" ({'; '.join([difference, *_causes(old, new)])})"
        lines.append(line)
    lines += [f"{old.student}: {_mark(old)} -> no mark in this folder" for old in old_rows.values()]
    return tuple(lines)


def _causes(old: StudentRow, new: StudentRow) -> list[str]:
    causes = []
    for part in old.parts | new.parts:
        if change := round(new.parts.get(part, 0) - old.parts.get(part, 0), 2):
            causes.append(f"{part} {change:+g}")
    old_steps = sum(step.points for step in old.steps)
    new_steps = sum(step.points for step in new.steps)
    if change := round(new_steps - old_steps, 2):
        causes.append(f"deductions and adjustments {change:+g}")
    return causes


def _mark(row: StudentRow) -> str:
    score = "no mark" if row.score is None else points(row.score)
    if row.status == "graded":
        return score
    return f"{score} [{row.status}]"
