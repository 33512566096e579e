"""From the assignments' marks to each student's total. The `term` workflow calls it, on the host.

Nothing here depends on the order in which the term file lists the assignments.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from grader.gradebook.policy import Allowance
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.people import Enrolment, Member
from grader.gradebook.term.results import TermAssignment, TermMark, TermResults, TermStudent
from grader.gradebook.term.settings import TermFile
from grader.model.reason import ReasonCode
from grader.results import StudentRow

# Settling one of these may change which attempt counts, or its time, and so the late days spent.
_DOUBTS_ABOUT_TIME = (
    ReasonCode.AFTER_CUTOFF,
    ReasonCode.BLANK_ATTEMPT,
    ReasonCode.DRAFT,
    ReasonCode.LATE_DOCUMENT,
    ReasonCode.LMS_EXTENSION,
    ReasonCode.LMS_LATE,
    ReasonCode.NEWER_WORK,
    ReasonCode.NOT_FETCHED,
    ReasonCode.ORDER_UNKNOWN,
    ReasonCode.OUT_OF_DATE,
    ReasonCode.SEEN_LATER,
    ReasonCode.TIME_UNKNOWN,
)
_MAY_BE_THEIRS = "A submission that is matched to no student may be theirs."


def in_order(assignments: Sequence[GradedAssignment]) -> list[GradedAssignment]:
    """By due date, those without one last, and then by id, with lab2 before lab10."""

    def place(assignment: GradedAssignment) -> tuple[bool, str, str, str]:
        padded = re.sub(r"\d+", lambda number: number[0].zfill(9), assignment.id)
        return not assignment.due, assignment.due, padded, assignment.id

    return sorted(assignments, key=place)


def add_up(
    settings: TermFile, assignments: Sequence[GradedAssignment], enrolment: Enrolment
) -> TermResults:
    """`assignments` are in order of due date."""
    described, remarks = [], list(enrolment.remarks)
    for each in assignments:
        weight, max_score = each.table.weight, each.max_score
        described.append(
            TermAssignment(
                id=each.id, title=each.title, weight=weight, max_score=max_score, due=each.due
            )
        )
        remarks += [f"{each.id}: {remark}" for remark in each.remarks]
    return TermResults(
        title=settings.title,
        late_days=settings.late_days,
        drop_lowest=settings.drop_lowest,
        assignments=tuple(described),
        students=tuple(_student(settings, assignments, member) for member in enrolment.members),
        unjoined=tuple(enrolment.unjoined),
        remarks=tuple(remarks),
    )


def spend_late_days(
    settings: TermFile, assignments: Sequence[GradedAssignment], member: Member
) -> Iterator[tuple[GradedAssignment, Allowance, StudentRow | None]]:
    """Yield each assignment in order, the student's allowance for it, and their row with that."""
    days_left, is_uncertain = _budget(settings, member), False
    extension = member.table.standing_extension
    for assignment in assignments:
        row = member.rows.get(assignment.id)
        if assignment.id in member.table.excused:
            yield assignment, Allowance(), row
            continue
        allowance = Allowance(days_left, extension, is_uncertain)
        if row and (extension or any(step.kind == "late" for step in row.steps)):
            row = assignment.row_with(row.student, allowance)
        yield assignment, allowance, row
        if row and days_left:
            is_uncertain |= any(code in _DOUBTS_ABOUT_TIME for code in row.reasons)
            days_left -= row.late_days_used


def _budget(settings: TermFile, member: Member) -> int:
    own = member.table.late_days
    return settings.late_days if own is None else own


def _student(
    settings: TermFile, assignments: Sequence[GradedAssignment], member: Member
) -> TermStudent:
    table = member.table
    marks, percents, weights = [], {}, {}
    for place, (assignment, _, row) in enumerate(spend_late_days(settings, assignments, member)):
        if assignment.id in table.excused:
            marks.append(TermMark(assignment=assignment.id, state="excused"))
            continue
        weights[place] = Fraction(str(assignment.table.weight))
        if row is None:
            doubt = _MAY_BE_THEIRS if assignment.id in member.perhaps_handed_in else ""
            mark = TermMark(assignment=assignment.id, state="missing", percent=0, doubt=doubt)
            percents[place] = Fraction(0)
        else:
            mark = _mark(assignment, row)
            percents[place] = _percent(mark.score, row)
        marks.append(mark)
    total = None
    if percents:
        kept = best_to_keep(percents, weights, max(len(percents) - settings.drop_lowest, 1))
        total = _rounded(_mean(percents, weights, kept))
        for place in percents.keys() - kept:
            marks[place] = marks[place].model_copy(update={"dropped": True})
    return TermStudent(
        student=member.id,
        name=member.person.name,
        ids=dict(member.person.ids),
        late_days=_budget(settings, member),
        extension=table.extension,
        marks=tuple(marks),
        total=total,
    )


def _mark(assignment: GradedAssignment, row: StudentRow) -> TermMark:
    doubt = assignment.doubts.get(row.student, "")
    if row.status != "graded":
        doubt = f"{row.status}: {' '.join(row.review)}"
    if row.score is None:
        return TermMark(assignment=assignment.id, state="unmarked", doubt=doubt)
    return TermMark(
        assignment=assignment.id,
        state="marked",
        percent=_rounded(_percent(row.score, row)),
        score=row.score,
        earned=round(row.score - sum(step.points for step in row.steps), 2) + 0.0,
        steps=row.steps,
        days_late=row.days_late,
        late_days_used=row.late_days_used,
        doubt=doubt,
    )


def best_to_keep(
    percents: Mapping[int, Fraction], weights: Mapping[int, Fraction], count: int
) -> list[int]:
    """The `count` marks with the highest weighted mean.

    With equal weights these are the highest marks. With others, dropping the lowest could make a
    better mark lower a total. This is Dinkelbach's method: keep the marks that pull hardest above
    the best mean so far, until that stops rising.
    """
    by_percent = sorted(percents, key=lambda place: -percents[place])
    kept = by_percent[:count]
    while count < len(percents):
        mean = _mean(percents, weights, kept)
        pull = {place: weights[place] * (percents[place] - mean) for place in percents}
        better = sorted(by_percent, key=pull.__getitem__, reverse=True)[:count]
        if _mean(percents, weights, better) <= mean:
            break
        kept = better
    return kept


def _mean(
    percents: Mapping[int, Fraction], weights: Mapping[int, Fraction], places: Sequence[int]
) -> Fraction:
    weighted = sum((percents[place] * weights[place] for place in places), Fraction(0))
    return weighted / sum(weights[place] for place in places)


def _percent(score: float, row: StudentRow) -> Fraction:
    return Fraction(100 * round(100 * score), round(100 * row.max_score))


def _rounded(percent: Fraction) -> float:
    """To two decimals, half up."""
    return math.floor(100 * percent + Fraction(1, 2)) / 100
