"""The one function that gives a mark. `grade`, the marking page, `export` and `term` all call it.

It is pure: the same facts give the same mark, whichever command asks and whatever came before.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from grader.gradebook.attempts import Attempt, CarriedMark, in_order, submission_code
from grader.gradebook.carried_marks import attempts_of, reasons_out_of_date
from grader.gradebook.decisions.agreement import agree, repaired_path
from grader.gradebook.decisions.assessment import Assessment, Cause, Lapse, assess, not_made_again
from grader.gradebook.decisions.log import CHOICES, UNTIED, RecordedDecision
from grader.gradebook.decisions.rubrics import Rubrics
from grader.gradebook.decisions.wording import note_on
from grader.gradebook.lateness import Lateness, deadline_of, lateness_of
from grader.gradebook.outline import Outline
from grader.gradebook.policy import Allowance, Deadline, Policy, shown
from grader.gradebook.runs import RunScores, run_key
from grader.gradebook.steps import steps_to_the_mark, total
from grader.gradebook.students import Student
from grader.gradebook.submission import Reader, Submission, choose_submission
from grader.model.reason import Reason, ReasonCode
from grader.results import Status, Step

_NOT_RUN = "It has not been run on the present version of the assignment. Grade again."
# A final mark from a marker leaves only these open.
_OUTLAST_A_FINAL_MARK = (
    ReasonCode.GRADER_ERROR,
    ReasonCode.NOT_RUN,
    ReasonCode.NOT_FETCHED,
    ReasonCode.DISAGREEMENT,
    ReasonCode.DECISION_UNFIT,
)


@dataclass(frozen=True)
class ClassFacts:
    """What bears on the mark of every student in the class."""

    outline: Outline
    policy: Policy | None
    rubrics: Rubrics
    voids: tuple[RecordedDecision, ...]  # the decisions that a case counts against nobody
    has_times: bool = False  # whether the sources give the time of anyone's work

    @property
    def void_cases(self) -> tuple[str, ...]:
        return tuple(sorted({each.decision.value for each in self.voids}))


@dataclass(frozen=True)
class StudentFacts:
    """What bears on the mark of one student alone."""

    student: Student
    attempts: Sequence[Attempt]
    decisions: Sequence[RecordedDecision]  # those that stand, the oldest first
    teammates_decisions: Sequence[
        RecordedDecision
    ] = ()  # for the team, from before this student joined
    allowance: Allowance = field(default_factory=Allowance)


class Evidence(Reader, Protocol):
    """Looks up stored files and runs, which are too large to pass as facts."""

    def scores(self, run: str) -> RunScores | None:
        """The scores of the run with this key, or None if it has not been made."""


@dataclass(frozen=True)
class Mark:
    """A student's mark, with all that explains it."""

    student: Student
    submission: Submission
    lateness: Lateness
    allowance: Allowance
    deadline: Deadline | None
    run_key: str  # of the run that it rests on or waits for; empty if there is nothing to run
    can_be_run: bool  # whether the record holds the files to make that run
    run: RunScores | None
    decisions: tuple[RecordedDecision, ...]  # all that stand, applied or not
    choices: tuple[
        RecordedDecision, ...
    ]  # the applied ones that choose the attempt, files or dates
    assessment: Assessment  # what the other decisions add: marks, points and comments
    parts: Mapping[str, float]  # the points of each part, except those that are not marked yet
    unmarked: tuple[str, ...]
    steps: tuple[Step, ...]  # from the sum of the parts to the score
    score: float | None  # None while the run is missing, or if the grader failed on it
    max_score: float
    reasons: tuple[Reason, ...]  # those that are still open
    accepted: tuple[Reason, ...]
    notes: tuple[str, ...]  # for the student
    lapsed: tuple[str, ...]  # a sentence for each decision that has lapsed and needs nobody

    @property
    def status(self) -> Status:
        if (self.run and self.run.fault) or self.student.unfetched:
            return "grader_error"
        return "needs_review" if self.reasons else "graded"

    @property
    def late_days_used(self) -> int:
        return self.lateness.penalty.late_days_used if self.lateness.penalty else 0

    @property
    def days_late(self) -> int:
        penalty = self.lateness.penalty
        return penalty.days_late if penalty and not self.assessment.final_mark else 0


def mark_of(facts: StudentFacts, course: ClassFacts, evidence: Evidence) -> Mark:
    """The mark of a student who has handed something in.

    A *carried* attempt is one that came from an older output folder: see `CarriedMark`.
    """
    student, outline, wanted = facts.student, course.outline, course.outline.wanted

    # Which decisions are about the work that the student has handed in so far?
    attempts = in_order(attempts_of(student, facts.attempts, evidence))
    code = submission_code(attempts)
    inherited = [each for each in facts.teammates_decisions if each.decision.submission == code]
    decisions = (*facts.decisions, *inherited)
    current, stale = _split_by_submission(decisions, code)

    # Which attempt and files count, and when were they due?
    proposed = [each for each in current if each.decision.action in CHOICES]
    choices, disputed_choices = agree(proposed, course.rubrics, wanted)
    deadline = None
    if course.policy:
        deadline = deadline_of(student, choices, course.policy, facts.allowance)
    accepted_keys = _accepted_keys(current)
    submission = choose_submission(
        code, attempts, choices, deadline, wanted, evidence, accepted_keys
    )

    # What did the run give, and what do the markers and the late policy make of it?
    fresh_key = run_key(outline.version, course.void_cases, submission.files)
    key, can_be_run, run = _find_run(fresh_key, submission, outline, evidence)
    others = [each for each in current if each.decision.action not in CHOICES]
    assessment = assess(others, submission, run, course.rubrics, wanted)
    assessment.disagreements += disputed_choices
    in_force = [*proposed, *assessment.applied]
    assessment.lapses = not_made_again([*stale, *assessment.lapses], in_force)
    lateness = Lateness()
    if deadline:
        spend_late_days = assessment.final_mark is None
        lateness = lateness_of(
            student, submission, choices, deadline, spend_late_days, course.has_times
        )
    parts, steps = _parts_and_steps(run, assessment, lateness, submission, outline)
    unmarked = tuple(id for id in course.rubrics.parts if id not in parts)

    # Must a person look at it?
    reasons = _reasons_from_the_work(student, submission, lateness, run, needs_run=bool(key))
    carried = submission.counted.attempt.carried
    if carried:
        is_current = key != carried.run or carried.stands_for == fresh_key
        reasons += reasons_out_of_date(
            carried, student, submission, deadline, facts.allowance, is_current
        )
    reasons += _waiting_for_markers(assessment, unmarked, course.rubrics)
    is_fixed = _fixed_steps(carried, outline) is not None
    still_open, accepted = _settle(reasons, assessment, is_fixed)

    score: float | None = total(parts, steps)
    if key and (run is None or run.fault):  # there is no score without the run that it needs
        parts, steps, score = {}, (), None
    return Mark(
        student=student,
        submission=submission,
        lateness=lateness,
        allowance=facts.allowance,
        deadline=deadline,
        run_key=key,
        can_be_run=can_be_run,
        run=run,
        decisions=decisions,
        choices=tuple(choices),
        assessment=assessment,
        parts=parts,
        unmarked=unmarked,
        steps=steps,
        score=score,
        max_score=_max_score(run, outline),
        reasons=still_open,
        accepted=accepted,
        lapsed=tuple(lapse.sentence(course.rubrics) for lapse in assessment.spent),
        notes=_notes(
            student, submission, [*choices, *assessment.applied], course, deadline, accepted
        ),
    )


def _split_by_submission(
    decisions: Sequence[RecordedDecision], code: str
) -> tuple[list[RecordedDecision], list[Lapse]]:
    """The decisions that hold for the submission with this code, and those for an earlier one."""
    current, stale = [], []
    for each in decisions:
        if each.decision.action in UNTIED or each.decision.submission == code:
            current.append(each)
        elif each.decision.action != "leave":
            stale.append(Lapse(each, Cause.HANDED_IN_AGAIN))
    return current, stale


def _find_run(
    fresh_key: str, submission: Submission, outline: Outline, evidence: Evidence
) -> tuple[str, bool, RunScores | None]:
    """The run that the mark rests on: its key, whether it can be made, and its scores if it was.

    That is the run of `fresh_key`, unless a carried run still serves or there is nothing to run.
    """
    carried = submission.counted.attempt.carried
    if carried and carried.holds_on(outline.version):
        return carried.run, False, evidence.scores(carried.run)
    if submission.files and outline.runs_code:
        return fresh_key, True, evidence.scores(fresh_key)
    return "", False, None


def _fixed_steps(carried: CarriedMark | None, outline: Outline) -> tuple[Step, ...] | None:
    """The steps of an old mark that is kept as it stood, because it cannot be worked out again."""
    return carried.fixed_steps if carried and carried.holds_on(outline.version) else None


def _max_score(run: RunScores | None, outline: Outline) -> float:
    if run is None or not run.parts:
        return outline.max_score
    return round(run.out_of + sum(part.points for part in outline.manual), 2)


def _parts_and_steps(
    run: RunScores | None,
    assessment: Assessment,
    lateness: Lateness,
    submission: Submission,
    outline: Outline,
) -> tuple[dict[str, float], tuple[Step, ...]]:
    """The points of each part, and the steps that lead from their sum to the score."""
    carried = submission.counted.attempt.carried
    if carried and (fixed := _fixed_steps(carried, outline)) is not None:
        return dict(carried.fixed_parts), fixed
    parts = dict(run.parts) if run else {}
    parts |= {id: mark.points for id, mark in assessment.marks.items()}
    penalty = lateness.penalty
    if carried and submission.last_used.time is None:
        penalty = carried.penalty
    deduction = run.deduction if run else 0.0
    max_score = _max_score(run, outline)
    return parts, steps_to_the_mark(parts, deduction, penalty, assessment, max_score)


def _reasons_from_the_work(
    student: Student,
    submission: Submission,
    lateness: Lateness,
    run: RunScores | None,
    needs_run: bool,
) -> list[Reason]:
    """The reasons for review that come from the files, their times and the run."""
    reasons = []
    if run and run.fault:
        reasons.append(Reason(ReasonCode.GRADER_ERROR, run.fault))
    elif needs_run and run is None:
        reasons.append(Reason(ReasonCode.NOT_RUN, _NOT_RUN))
    if student.unfetched:
        reasons.append(Reason(ReasonCode.NOT_FETCHED, student.unfetched))
    reasons += submission.reasons
    later = submission.attempts[submission.counted.number :]
    repeats = [each for each in later if each.repeats(submission.counted)]
    for used in (submission.counted, submission.last_used, *repeats):
        if doubt := used.attempt.doubt:
            reasons.append(used.reason(ReasonCode.DRAFT, doubt))
    if student.is_draft and not submission.counted.numbered.is_replaced:
        text = f"Moodle's worksheet says that it is not handed in: {student.lms_status}."
        reasons.append(submission.counted.reason(ReasonCode.DRAFT, text))
    return [*reasons, *lateness.reasons, *(run.reasons if run else ())]


def _waiting_for_markers(
    assessment: Assessment, unmarked: Sequence[str], rubrics: Rubrics
) -> list[Reason]:
    """The reasons for review that come from markers' decisions, or from the lack of them."""
    reasons = [Reason(ReasonCode.DISAGREEMENT, str(each)) for each in assessment.disagreements]
    reasons += assessment.unfit
    for lapse in assessment.to_confirm:
        # The page confirms or drops a decision. In a spreadsheet, an `accept` row drops one.
        key = f"lapsed:{lapse.recorded.id}" if lapse.recorded.row else ""
        reasons.append(Reason(ReasonCode.DECISION_LAPSED, lapse.sentence(rubrics), key))
    if unmarked and not reasons:
        reasons.append(Reason(ReasonCode.NOT_MARKED, f"Not marked yet: {', '.join(unmarked)}."))
    return reasons


def _accepted_keys(decisions: Sequence[RecordedDecision]) -> set[str]:
    """The keys of the reasons that these decisions accept."""
    keys: set[str] = set()
    for each in decisions:
        if each.decision.action == "accept" and each.about:
            keys.update(each.about.reasons)
    return keys


def _settle(
    reasons: Sequence[Reason], assessment: Assessment, is_fixed: bool
) -> tuple[tuple[Reason, ...], tuple[Reason, ...]]:
    """The reasons that are still open, and those that markers have accepted."""
    accepted_keys = _accepted_keys(assessment.applied)
    has_final_mark = assessment.final_mark is not None and not is_fixed
    still_open, accepted = [], []
    for reason in dict.fromkeys(reasons):
        if reason.key and reason.key in accepted_keys:
            accepted.append(reason)
        elif not has_final_mark or reason.code in _OUTLAST_A_FINAL_MARK:
            still_open.append(reason)
    return tuple(still_open), tuple(accepted)


def _notes(
    student: Student,
    submission: Submission,
    applied: Sequence[RecordedDecision],
    course: ClassFacts,
    deadline: Deadline | None,
    accepted: Sequence[Reason],
) -> tuple[str, ...]:
    """The sentences that tell the student what was graded, and what markers decided."""
    notes = list(submission.notes)
    if student.team:
        notes.append(f"This is the work of your team, {student.team}.")
    accepted_keys = {reason.key for reason in accepted}
    due = shown(deadline.due) if deadline else ""
    for each in (*applied, *course.voids):
        decision = each.decision
        covered = each.about.reasons if each.about else ()
        if decision.action == "accept" and covered and accepted_keys.isdisjoint(covered):
            continue  # what the marker looked at is no longer there
        is_code = bool(repaired_path(decision, course.outline.wanted))
        notes.append(note_on(decision, due, is_code))
    return tuple(dict.fromkeys(filter(None, notes)))
