"""What the markers' decisions add to one submission, and which of them have lapsed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from grader.gradebook.decisions.agreement import Disagreement, agree
from grader.gradebook.decisions.failures import points_now, still_fails
from grader.gradebook.decisions.log import Decision, RecordedDecision
from grader.gradebook.decisions.rubrics import Rubrics
from grader.gradebook.decisions.wording import describe, mark_points
from grader.gradebook.runs import RunScores
from grader.gradebook.submission import Submission
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.reason import Reason, ReasonCode
from grader.model.rubric import ManualPart
from grader.model.text import points
from grader.results import Step

MAX_LABEL = 120  # characters of a comment that stand in a line of the mark


class Cause(Enum):
    """Why a decision no longer applies."""

    HANDED_IN_AGAIN = auto()
    OTHER_ATTEMPT = auto()
    OTHER_CODE = auto()
    FAILURE_CHANGED = auto()
    FAILURE_GONE = auto()  # which needs nobody: there is nothing left to make up for


_BECAUSE = {
    Cause.HANDED_IN_AGAIN: "it was for the earlier submission {code}",
    Cause.OTHER_ATTEMPT: "it was for an attempt that no longer counts",
    Cause.OTHER_CODE: "it was for code that has since been replaced or repaired",
    Cause.FAILURE_CHANGED: "it was for a failure that has changed",
    Cause.FAILURE_GONE: "it was for a failure that is gone",
}


@dataclass(frozen=True)
class Lapse:
    """A decision that no longer applies, with the cause."""

    recorded: RecordedDecision
    cause: Cause

    @property
    def because(self) -> str:
        return _BECAUSE[self.cause].format(code=self.recorded.decision.submission)

    def sentence(self, rubrics: Rubrics) -> str:
        decision = self.recorded.decision
        what = " ".join(describe(decision, rubrics).split())[:MAX_LABEL]
        sentence = f"A decision of {self.recorded.who} ({what}) is not applied: {self.because}."
        if self.recorded.row and self.cause is Cause.OTHER_CODE:
            sentence += " Delete the row, or change its comment to confirm it."
        return sentence


@dataclass(frozen=True)
class PartMark:
    part: ManualPart
    points: float
    items: tuple[str, ...]
    marker: str


@dataclass
class Assessment:
    """What the markers' decisions come to for one submission."""

    applied: list[RecordedDecision] = field(default_factory=list)
    marks: dict[str, PartMark] = field(default_factory=dict)
    remarks: list[RecordedDecision] = field(default_factory=list)  # comments, alone or with points
    notes: list[RecordedDecision] = field(default_factory=list)  # for staff alone
    added: list[Step] = field(default_factory=list)
    final_mark: Step | None = None
    disagreements: list[Disagreement] = field(default_factory=list)
    lapses: list[Lapse] = field(default_factory=list)
    unfit: list[Reason] = field(default_factory=list)  # marks that no longer fit the assignment

    @property
    def to_confirm(self) -> list[Lapse]:
        """The lapsed decisions that a marker must confirm or drop."""
        return [lapse for lapse in self.lapses if lapse.cause is not Cause.FAILURE_GONE]

    @property
    def spent(self) -> list[Lapse]:
        """The lapsed decisions that need nobody, because their failure is gone."""
        return [lapse for lapse in self.lapses if lapse.cause is Cause.FAILURE_GONE]


def assess(
    current: Iterable[RecordedDecision],
    submission: Submission,
    run: RunScores | None,
    rubrics: Rubrics,
    wanted: WantedFiles,
) -> Assessment:
    """Apply the decisions that still hold and on which markers agree, and note the others.

    `current` are the decisions on this submission, without those that choose which work counts.
    """
    found, holding = Assessment(), []
    for each in current:
        if (cause := _why_lapsed(each, submission, run)) is None:
            holding.append(each)
        elif each.decision.action != "leave":
            found.lapses.append(Lapse(each, cause))
    found.applied, found.disagreements = agree(holding, rubrics, wanted)
    with_cluster_points: set[str] = set()  # parts
    for each in found.applied:
        decision = each.decision
        if decision.action == "mark" and decision.part in rubrics.parts:
            _add_mark(found, each, rubrics)
        elif decision.action == "note":
            found.notes.append(each)
        elif decision.action == "score":
            label = _label("Mark set by a marker", decision)
            found.final_mark = Step(label=label, points=decision.points or 0.0, kind="set")
        elif decision.action in ("comment", "add", "group"):
            if not decision.is_bonus:
                found.remarks.append(each)
            is_repeat = decision.action == "group" and decision.part in with_cluster_points
            if decision.points and not is_repeat:
                found.added.append(_as_step(each, run))
            if decision.action == "group":
                with_cluster_points.add(decision.part)
    found.added.sort(key=lambda step: step.kind == "bounded")
    return found


def not_made_again(lapses: Sequence[Lapse], current: Sequence[RecordedDecision]) -> list[Lapse]:
    """The lapses that are still open: none of the `current` decisions is on the same topic."""
    made = {_topic(each.decision) for each in current}
    return [lapse for lapse in lapses if _topic(lapse.recorded.decision) not in made]


def _topic(decision: Decision) -> tuple[str, str, str]:
    is_remark = decision.action in ("add", "comment")
    return decision.action, decision.part, decision.text if is_remark else ""


def _why_lapsed(
    each: RecordedDecision, submission: Submission, run: RunScores | None
) -> Cause | None:
    """Why the decision no longer applies to this attempt and run, or None if it does."""
    about = each.about
    if about and about.attempt and not submission.counted.numbered.is_named_by(about.attempt):
        return Cause.OTHER_ATTEMPT
    if about and about.code and submission.code_for(each.decision) not in (about.code, ""):
        return Cause.OTHER_CODE
    if each.decision.action not in ("group", "leave") or run is None or run.fault:
        return None
    if about is None or not about.losses:
        if each.decision.action == "leave" or each.decision.value == run.cluster:
            return None
        return Cause.FAILURE_CHANGED if run.losses else Cause.FAILURE_GONE
    if still_fails(run, about):
        return None
    if run.losses.keys().isdisjoint(about.losses):
        return Cause.FAILURE_GONE
    return Cause.FAILURE_CHANGED


def _add_mark(found: Assessment, recorded: RecordedDecision, rubrics: Rubrics) -> None:
    decision = recorded.decision
    part = rubrics.parts[decision.part]
    mark = PartMark(part, mark_points(part, decision), decision.items, recorded.who)
    if fault := _fault(mark, rubrics):
        found.unfit.append(Reason(ReasonCode.DECISION_UNFIT, fault))
    else:
        found.marks[part.id] = mark


def _fault(mark: PartMark, rubrics: Rubrics) -> str:
    part = mark.part
    if not 0 <= mark.points <= part.points:
        has = f"{points(mark.points)} points, but is out of {points(part.points)}"
        return f"{part.title} has {has}. Mark it again."
    items = {item.id: item for item in part.rubric}
    for id in mark.items:
        if id not in items:
            return f"{part.title} was marked with a rubric item that is gone. Mark it again."
        if dispute := rubrics.disputes.get((part.id, id)):
            return f"The points of {items[id].text!r} are in dispute: {dispute}. Edit the rubric."
    return ""


def _as_step(recorded: RecordedDecision, run: RunScores | None) -> Step:
    decision = recorded.decision
    label, given = _label("Adjustment", decision), decision.points or 0.0
    if decision.action == "group":
        given = points_now(given, run, recorded.about)
    return Step(label=label, points=given, kind="" if decision.is_bonus else "bounded")


def _label(title: str, decision: Decision) -> str:
    """A comment that the report also shows as a remark is cut short."""
    text = " ".join(decision.text.split())
    if len(text) > MAX_LABEL and decision.action != "score" and not decision.is_bonus:
        text = f"{text[:MAX_LABEL]}..."
    return f"{title}: {text}" if text else title
