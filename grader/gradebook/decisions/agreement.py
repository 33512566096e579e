"""The one rule for disagreements, whichever way the decisions came in.

Two decisions on one subject that say the same count once. If they differ, neither counts, and the
student waits until someone keeps one. The result depends on no order and on nobody's clock.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grader.gradebook.decisions.log import Decision, RecordedDecision, typed_value
from grader.gradebook.decisions.rubrics import Rubrics
from grader.gradebook.decisions.wording import describe, mark_points
from grader.languages import goes_with
from grader.marking.handed_in.wanted_files import WantedFiles

Subject = tuple[object, ...]
_TITLES = {"group": "the cluster's points", "leave": "the cluster's points", "score": "the mark"}


@dataclass(frozen=True)
class Side:
    who: str
    says: str
    id: str  # of the decision


@dataclass(frozen=True)
class Disagreement:
    title: str
    sides: tuple[Side, ...]

    def __str__(self) -> str:
        said = "; ".join(f"{side.who} says {side.says}" for side in self.sides)
        return f"Markers disagree on {self.title}: {said}."


def agree(
    decisions: Iterable[RecordedDecision], rubrics: Rubrics, wanted: WantedFiles
) -> tuple[list[RecordedDecision], list[Disagreement]]:
    """The decisions that count, and a Disagreement for each subject on which none does."""
    by_subject: dict[Subject, list[RecordedDecision]] = {}
    for each in decisions:
        by_subject.setdefault(subject_of(each, wanted), []).append(each)
    agreed: list[RecordedDecision] = []
    disagreements = []
    for rivals in by_subject.values():
        rivals = _not_overruled(rivals)
        first = rivals[0].decision
        if len({_outcome(each, rubrics) for each in rivals}) > 1:
            part = rubrics.parts.get(first.part)
            title = part.title if part else _TITLES.get(first.action, f"the {first.action}")
            sides = [Side(e.who, describe(e.decision, rubrics), e.id) for e in rivals]
            disagreements.append(Disagreement(title, tuple(sides)))
        elif first.action == "group":  # the same points, for which each may have their own words
            agreed += {each.decision.text: each for each in rivals}.values()
        else:
            agreed.append(rivals[0])
    return agreed, disagreements


def subject_of(recorded: RecordedDecision, wanted: WantedFiles) -> Subject:
    """What a decision settles. Remarks and acceptances are each a subject of their own."""
    decision = recorded.decision
    if decision.action in ("comment", "add"):
        return decision.action, decision.file, decision.line, decision.text, decision.points
    if decision.action in ("accept", "assign", "note"):
        return decision.action, recorded.id
    if decision.action in ("group", "leave"):
        return "group", decision.part
    if decision.action == "submitted":
        return decision.action, recorded.about and recorded.about.attempt
    if decision.action == "repair":
        return decision.action, repaired_path(decision, wanted) or decision.value
    return decision.action, decision.part


def repaired_path(repair: Decision, wanted: WantedFiles) -> str:
    """The file of the assignment that an added file stands for. Empty if it is only to be read."""
    name = repair.value
    if repair.mends:
        return repair.mends
    if not wanted.file or not wanted.is_source(name):
        return ""
    for path in wanted.template:
        if path.rpartition("/")[2] == name:
            return path
    return next(file for file in (wanted.file, *wanted.alternatives) if goes_with(name, file))


def _not_overruled(rivals: Sequence[RecordedDecision]) -> list[RecordedDecision]:
    """The decisions on one subject, without the rows of spreadsheets that give way to others.

    A row for a whole team gives way to a decision for the member. Any row gives way to a decision
    on the marking page that `overrules` its points.
    """
    has_personal = any(each.is_personal for each in rivals)
    overruled_points = {each.decision.overrules for each in rivals} - {None}
    standing = []
    for each in rivals:
        if each.names_team and has_personal:
            continue
        if each.row and each.decision.points in overruled_points:
            continue
        standing.append(each)
    return standing


def _outcome(recorded: RecordedDecision, rubrics: Rubrics) -> object:
    """What a decision comes to. Two on one subject agree if their outcomes are equal."""
    decision = recorded.decision
    if decision.action == "mark":
        part = rubrics.parts.get(decision.part)
        return part and mark_points(part, decision)
    if decision.action == "group":
        return decision.points or 0.0
    if decision.action == "repair":
        return decision.attachment
    return decision.action, decision.points, typed_value(decision.action, decision.value)
