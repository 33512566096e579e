"""Marks, comments and notes: from what a marker does, to decisions.

`web/` calls these on the host. Each is one step, and is on disk when it returns. A marker's mark
replaces only their own, so another's stays to be seen as a disagreement.
"""

from collections.abc import Callable, Collection, Sequence

from grader.errors import InputError
from grader.gradebook.decisions.log import MAX_COMMENT, UNTIED, Decision, RecordedDecision, Target
from grader.gradebook.sheet import number
from grader.model.rubric import ManualPart
from grader.model.text import points as shown
from grader.workflows.review.desk import MarkingDesk, OpenSubmission

Replaces = Callable[[RecordedDecision], bool]


def toggle_item(desk: MarkingDesk, opened: OpenSubmission, part_id: str, item: str) -> None:
    """Tick a rubric item, or take its tick away.

    Taking away the last tick leaves the part unmarked, and not at full marks.
    """
    part = manual_part(desk, part_id)
    known = [each.id for each in part.rubric]
    if item not in known:
        raise InputError("That item is no longer in the rubric.")
    ticked = set(shown_items(desk, opened, part_id)) ^ {item}
    items = tuple(id for id in known if id in ticked)
    mark = opened.assessment.marks.get(part_id)
    if items or (mark and mark.marker != desk.marker):
        _mark(desk, opened, part_id, Decision(action="mark", part=part_id, items=items))
    else:
        _mark(desk, opened, part_id, Decision(action="withdraw"))


def set_points(desk: MarkingDesk, opened: OpenSubmission, part_id: str, typed: str) -> None:
    """Give a manual part the typed points, or with none typed, take the marker's own mark away.

    The ticked items stay, as an explanation.
    """
    part = manual_part(desk, part_id)
    if not typed.strip():
        mark = opened.assessment.marks.get(part_id)
        if mark and mark.marker != desk.marker:
            raise InputError(f"That mark is from {mark.marker}. Give your own, and keep that.")
        _mark(desk, opened, part_id, Decision(action="withdraw"))
        return
    given = read_points(typed, part.points)
    if given < 0:
        raise InputError(f"Give {part.title} from 0 to {shown(part.points)} points.")
    items = shown_items(desk, opened, part_id)
    _mark(desk, opened, part_id, Decision(action="mark", part=part_id, items=items, points=given))


def give_full_marks(desk: MarkingDesk, opened: OpenSubmission, part_id: str) -> None:
    decision = Decision(action="mark", part=part_id, points=manual_part(desk, part_id).points)
    _mark(desk, opened, part_id, decision)


def shown_items(desk: MarkingDesk, opened: OpenSubmission, part_id: str) -> tuple[str, ...]:
    """The items that the marker sees ticked: their own, or else those of the mark that stands."""
    known = {item.id for item in desk.rubrics.parts[part_id].rubric}
    lapsed = [lapse.recorded for lapse in opened.assessment.lapses]
    for each in opened.mark.decisions:
        is_own_mark = _is_mark_for(each, part_id) and each.marker == desk.marker
        is_for_this_work = each.decision.submission == opened.result.submission_code
        if is_own_mark and is_for_this_work and each not in lapsed:
            return tuple(id for id in each.decision.items if id in known)
    mark = opened.assessment.marks.get(part_id)
    return mark.items if mark else ()


def comment(
    desk: MarkingDesk,
    opened: OpenSubmission,
    text: str,
    typed: str,
    place: tuple[str, int, str],
    edits: str = "",
    for_team: bool = False,
) -> None:
    """Record a comment for the student, with the `typed` points if there are any.

    `place` is a file, a line and that line's text. `edits` is the id of a comment to replace.
    """
    text = read_comment(text)
    given = read_points(typed, desk.outline.max_score) if typed.strip() else 0.0
    if not text:
        raise InputError("Write a comment. The student reads it.")
    file, line, quote = place
    decision = Decision(
        action="comment",
        text=text,
        file=file,
        line=line,
        quote=quote,
    )
    if given:
        decision = decision.model_copy(update={"action": "add", "points": given})
    decision = about_the_work(decision, opened)
    replaced = [find(opened, edits)] if edits else []
    withdrawn = addressed(desk, opened, Decision(action="withdraw"), one_of(replaced))
    desk.save([*addressed(desk, opened, decision, for_team=for_team), *withdrawn])


def remove(desk: MarkingDesk, opened: OpenSubmission, id: str) -> None:
    decide(desk, opened, Decision(action="withdraw"), one_of([find(opened, id)]))


def leave_note(desk: MarkingDesk, opened: OpenSubmission, text: str) -> None:
    """A note for staff, about the whole team. No report or export holds it."""
    if not (text := read_comment(text)):
        raise InputError("Write a note. Only staff read it.")
    decide(desk, opened, Decision(action="note", text=text))


def decide(
    desk: MarkingDesk,
    opened: OpenSubmission,
    decision: Decision,
    replaces: Replaces | None = None,
    for_team: bool = True,
) -> None:
    """Record one decision as a step of its own. The arguments are as for `addressed`."""
    desk.save(addressed(desk, opened, decision, replaces, for_team))


def addressed(
    desk: MarkingDesk,
    opened: OpenSubmission,
    decision: Decision,
    replaces: Replaces | None = None,
    for_team: bool = True,
) -> list[Decision]:
    """The decisions to save so that this one applies to the student, or to their whole team.

    It takes the place of the earlier decisions for which `replaces` is true. If one of those was
    also for other people, it is made again for them, so that they do not lose it.
    """
    students = desk.team(opened.student) if for_team else [opened.student]
    replaced: dict[str, RecordedDecision] = {}
    for student in students:
        for each in desk.decisions(student):
            if replaces and replaces(each):
                replaced[each.id] = each
    if decision.action == "withdraw" and not replaced:
        return []
    changes = {
        "student": opened.student,
        "team": tuple(students) if len(students) > 1 else (),
        "submission": "" if decision.action in UNTIED else opened.result.submission_code,
        "replaces": tuple(replaced),
    }
    decisions = [decision.model_copy(update=changes)]
    for each in replaced.values():
        if others := tuple(id for id in each.decision.team if id not in students):
            kept = {"student": others[0], "team": others, "about": each.about, "replaces": ()}
            decisions.append(each.decision.model_copy(update=kept))
    return decisions


def about_the_work(decision: Decision, opened: OpenSubmission) -> Decision:
    """The decision, tied to the attempt and the code that the page shows."""
    submission = opened.mark.submission
    about = Target(attempt=submission.counted.numbered.name, code=submission.code_for(decision))
    return decision.model_copy(update={"about": about})


def find(opened: OpenSubmission, id: str) -> RecordedDecision:
    for each in opened.mark.decisions:
        if each.id == id:
            return each
    raise InputError("Another marker has just changed that. Look again.")


def one_of(originals: Sequence[RecordedDecision]) -> Replaces:
    """A test of whether a decision is one of these, to pass as `replaces`."""
    ids = {each.id for each in originals}
    return lambda each: each.id in ids


def was_seen(desk: MarkingDesk, each: RecordedDecision, seen: Collection[str]) -> bool:
    """Whether the marker knew of the decision: it is their own, or its step is among `seen`."""
    return each.marker == desk.marker or each.step in seen


def read_points(typed: str, most: float) -> float:
    try:
        given = round(number(typed.strip().replace("\N{MINUS SIGN}", "-")), 2)
    except ValueError as error:
        raise InputError(f"{typed[:20]!r} is not a number of points.") from error
    if abs(given) > most:
        raise InputError(
            f"{shown(abs(given))} is more than the {shown(most)} points that are available."
        )
    return given


def read_comment(typed: str) -> str:
    if len(typed) > MAX_COMMENT:
        raise InputError(f"A comment has at most {MAX_COMMENT:,} characters.")
    return typed.replace("\r\n", "\n").strip()


def manual_part(desk: MarkingDesk, id: str) -> ManualPart:
    parts = desk.rubrics.parts
    if id not in parts:
        raise InputError("That part is no longer marked by hand.")
    return parts[id]


def _is_mark_for(each: RecordedDecision, part_id: str) -> bool:
    return each.decision.action == "mark" and each.decision.part == part_id


def _mark(desk: MarkingDesk, opened: OpenSubmission, part_id: str, decision: Decision) -> None:
    desk.save(marked(desk, opened, part_id, decision))


def marked(
    desk: MarkingDesk, opened: OpenSubmission, part_id: str, decision: Decision
) -> list[Decision]:
    """The decisions that put this mark, or withdrawal, in place of the marker's own."""
    code, lapsed = opened.result.submission_code, [e.recorded for e in opened.assessment.lapses]

    def replaces(each: RecordedDecision) -> bool:
        is_stale = each.decision.submission != code or each in lapsed
        return _is_mark_for(each, part_id) and (each.marker == desk.marker or is_stale)

    mine = [each for each in opened.mark.decisions if replaces(each)]
    if decision.action == "mark":
        overrules = mine[-1].decision.overrules if mine else None  # what was settled stays so
        decision = about_the_work(decision, opened).model_copy(update={"overrules": overrules})
    return addressed(desk, opened, decision, replaces)
