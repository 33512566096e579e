"""The rubric as it stands: the author's, with the changes that markers made on the marking page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from grader.gradebook.decisions.log import RecordedDecision
from grader.model.rubric import ManualPart, RubricItem
from grader.model.text import points

AUTHOR = "assignment.toml"


@dataclass(frozen=True)
class Rubrics:
    parts: dict[str, ManualPart]
    changes: dict[tuple[str, str], list[RecordedDecision]]  # by part and item
    disputes: dict[tuple[str, str], str]  # who says what, for each item whose points are in doubt


def current_rubrics(
    written: Sequence[ManualPart], decisions: Iterable[RecordedDecision]
) -> Rubrics:
    """`decisions` are those about the whole class."""
    parts = {part.id: part for part in written}
    changes: dict[tuple[str, str], list[RecordedDecision]] = {}
    for each in decisions:
        if each.decision.action == "rubric" and each.decision.part in parts:
            changes.setdefault((each.decision.part, each.decision.value), []).append(each)
    disputes = {}
    for (part_id, item_id), recorded in changes.items():
        items = {item.id: item for item in parts[part_id].rubric}
        opinions = [(each.marker, each.decision.points or 0.0) for each in recorded]
        authors = items.get(item_id)
        if authors and any(each.decision.overrules != authors.points for each in recorded):
            opinions.append((AUTHOR, authors.points))  # the author has changed it since
        if len({value for _, value in opinions}) > 1:
            said = [f"{who} says {points(value)}" for who, value in opinions]
            disputes[part_id, item_id] = ", ".join(said)
        first = recorded[0].decision
        items[item_id] = RubricItem(item_id, first.text, first.points or 0.0)
        parts[part_id] = replace(parts[part_id], rubric=_in_order(items, written, part_id))
    return Rubrics(parts, changes, disputes)


def _in_order(
    items: dict[str, RubricItem], written: Sequence[ManualPart], part_id: str
) -> tuple[RubricItem, ...]:
    """The author's items, then the markers', whose ids sort by age. So keys keep their meaning."""
    authors = [item.id for part in written if part.id == part_id for item in part.rubric]
    return tuple(items[id] for id in [*authors, *sorted(items.keys() - set(authors))])
