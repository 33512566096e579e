"""Works out what a push would change, and what it must hold back. Nothing is posted here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from grader.gradebook.attempts import hash_of
from grader.gradebook.export import scaled, why_not_final
from grader.gradebook.mark import Mark
from grader.gradebook.rows import row_of
from grader.gradebook.students import Student
from grader.intake.live.destination import Destination, MarkColumn, Parcel, Standing
from grader.model.text import points
from grader.record.record import Record
from grader.workflows.deadlines import open_until
from grader.workflows.export import DAYS_IN_DOUBT
from grader.workflows.progress import OnProgress, ignore_progress
from grader.workflows.publishing import report_of
from grader.workflows.push.history import PushHistory, is_same_mark
from grader.workflows.push.news import news_since_grading
from grader.workflows.term import refresh_allowances
from grader.workflows.up_to_date import check_class_files

_UNEVEN_TEAM = (
    "the LMS gives a team one mark, and not every member is to get this one. Let the assignment "
    "grade each student individually"
)


@dataclass(frozen=True)
class Change:
    student: str
    parcel: Parcel
    present: float | None  # the mark that the LMS has
    score: float  # in the assignment's own points
    submission: str  # its code
    is_new_work: bool = False  # handed in since an earlier push gave them a mark

    def __str__(self) -> str:
        new = points(self.parcel.mark)
        if self.is_new_work:
            old = "" if self.present is None else f"{points(self.present)} -> "
            return (
                f"{self.student}: {old}{new}, for work handed in since their last mark was posted"
            )
        if self.present is None:
            return f"{self.student}: {new}"
        if is_same_mark(self.present, self.parcel.mark):
            return f"{self.student}: {new} stays; the report is posted if it is not there"
        return f"{self.student}: {points(self.present)} -> {new}"


@dataclass
class Plan:
    destination: Destination
    column: MarkColumn
    changes: list[Change] = field(default_factory=list)
    unchanged: list[Change] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)  # why, by student
    absent: list[str] = field(default_factory=list)  # they did not submit, and get no mark
    has_disagreements: bool = False  # someone has changed a mark in the LMS


def plan_push(
    record: Record,
    destination: Destination,
    zero_missing: bool = False,
    withheld: Mapping[str, str] | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Plan:
    """Compare each student's mark with what the destination has, and plan what to post.

    `withheld` gives recipients whose marks must not be posted, with the reason for each. With
    `zero_missing`, those who did not submit get 0 once they can no longer hand in.
    """
    check_class_files(record)
    refresh_allowances(record)
    plan = Plan(destination, destination.column())
    history, standings = PushHistory(record, destination.address), destination.standings()
    withheld = {**news_since_grading(record, destination, on_progress), **(withheld or {})}
    by_recipient = _students_by_recipient(record, destination)
    strangers = [student for student in by_recipient.pop("", ()) if student.senders]
    plan.held |= {student.id: "they are not in the LMS's class list" for student in strangers}
    # A stranger's work could be that of a student who seems not to have submitted.
    may_give_zero = zero_missing and not strangers
    for recipient, (student, *rivals) in by_recipient.items():
        standing, mark = standings.get(recipient, Standing()), record.mark(student.id)
        why = withheld.get(recipient) or standing.refusal or student.unfetched
        if mark and not why:
            why = _why_held(record, mark, plan.column)
        if rivals:
            names = [each.id for each in (student, *rivals)]
            plan.held |= dict.fromkeys(names, f"{' and '.join(names)} are one person in the LMS")
        elif why:
            plan.held[student.id] = why
        elif mark:
            _add(plan, history, _change_for(record, mark, plan.column, recipient, standing))
        elif not may_give_zero or standing.mark is not None:
            plan.absent.append(student.id)
        elif until := open_until(record, student):
            plan.held[student.id] = f"they may still hand in, until {until}"
        else:
            _add(plan, history, Change(student.id, Parcel(recipient, 0), None, 0, ""))
    _hold_uneven_teams(plan)
    plan.changes.sort(key=lambda change: change.student)
    return plan


def _students_by_recipient(record: Record, destination: Destination) -> dict[str, list[Student]]:
    """The class, by who each student is at the destination. Those it does not know are under ""."""
    by_recipient = defaultdict(list)
    for student in record.students.all():
        if student.in_class:
            ids = student.ids or {"username": student.id}  # a folder that no LMS named
            by_recipient[destination.recipient(ids)].append(student)
    return by_recipient


def _why_held(record: Record, mark: Mark, column: MarkColumn) -> str:
    """Why the mark must not be posted yet, or nothing if it may be."""
    if mark.status != "graded" or mark.score is None:
        return why_not_final(row_of(mark, record.outline.version))
    if mark.days_late and mark.allowance.is_uncertain:
        return DAYS_IN_DOUBT
    if mark.score > mark.max_score and not column.takes_extra_credit:
        return f"{points(mark.score)} is over the maximum, and the LMS would drop it"
    if column.always_penalises and mark.lateness.penalty and _is_priced(mark):
        return "the LMS would take a late penalty too. Turn off its penalties, or the grader's"
    return ""


def _is_priced(mark: Mark) -> bool:
    """Whether our policy decides what this student's lateness costs."""
    if mark.deadline is None:
        return False
    penalty = mark.lateness.penalty
    has_cost = penalty is not None and bool(penalty.percent or penalty.late_days_used)
    return has_cost or mark.deadline.policy.penalty_percent > 0


def _change_for(
    record: Record, mark: Mark, column: MarkColumn, recipient: str, standing: Standing
) -> Change:
    score = mark.score or 0
    parcel = Parcel(recipient, float(scaled(score, mark.max_score, column.maximum)))
    parcel = replace(parcel, is_priced=_is_priced(mark))
    if column.takes_reports:
        report = report_of(record, mark)
        parcel = replace(parcel, report=report, receipt=hash_of(report.encode())[:12])
    return Change(mark.student.id, parcel, standing.mark, score, mark.submission.code)


def _add(plan: Plan, history: PushHistory, change: Change) -> None:
    """File the change in the plan: as held, as unchanged, or as one to post."""
    parcel = change.parcel
    if history.was_priced(parcel.recipient) and not parcel.is_priced:
        change = replace(change, parcel=replace(parcel, ends_waiver=True))
    if objection := history.objection(parcel, change.present, change.submission):
        plan.held[change.student] = objection
        plan.has_disagreements = True
    elif history.has_delivered(parcel) and is_same_mark(change.present, parcel.mark):
        plan.unchanged.append(change)
    else:
        is_new_work = history.is_new_work(parcel.recipient, change.submission)
        plan.changes.append(replace(change, is_new_work=is_new_work))


def _hold_uneven_teams(plan: Plan) -> None:
    """Where the LMS gives one member's mark to the whole team, hold it unless it suits them all."""
    teams = plan.column.shared_marks
    ours = {each.parcel.recipient: each.parcel.mark for each in (*plan.changes, *plan.unchanged)}
    marks: dict[str, set[float | None]] = defaultdict(set)
    for recipient, team in teams.items():
        marks[team].add(ours.get(recipient))
    for change in list(plan.changes):
        if len(marks.get(teams.get(change.parcel.recipient, ""), ())) > 1:
            plan.changes.remove(change)
            plan.held[change.student] = _UNEVEN_TEAM
