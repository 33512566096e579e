"""A student's deadline, and what it makes of their submission."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.gradebook.decisions.log import RecordedDecision, typed_value
from grader.gradebook.policy import Allowance, Deadline, Penalty, Policy, shown
from grader.gradebook.students import Student
from grader.gradebook.submission import ExaminedAttempt, Submission
from grader.model.reason import Reason, ReasonCode
from grader.results import Timing


@dataclass(frozen=True)
class Lateness:
    penalty: Penalty | None = None
    timing: Timing | None = None  # absent without a policy
    reasons: tuple[Reason, ...] = ()


def deadline_of(
    student: Student, decisions: Sequence[RecordedDecision], policy: Policy, allowance: Allowance
) -> Deadline:
    """The student's own deadline.

    It follows the longest of a marker's extension, their own date in the LMS, and a standing
    extension from the term.
    """
    if student.due and student.is_due_early:
        policy = policy.model_copy(update={"due": student.due})
    extensions = [timedelta()]
    if student.due:
        extensions.append(policy.extension_to(student.due))
    for each in decisions:
        value = typed_value(each.decision.action, each.decision.value)
        if each.decision.action == "extend" and isinstance(value, datetime | timedelta):
            extensions.append(policy.extension_to(value))
    return Deadline(policy, max(extensions), student.cutoff, allowance)


def lateness_of(
    student: Student,
    submission: Submission,
    choices: Sequence[RecordedDecision],
    deadline: Deadline,
    spend_late_days: bool,
    class_has_times: bool,
) -> Lateness:
    """The penalty for the submission's time, and any reason why a person should check it.

    Work after the cut-off loses everything and spends no late day, unless a marker chose it.
    """
    last = submission.last_used
    reasons = list(_doubts_about_the_time(student, submission, class_has_times))
    reasons += _doubts_about_commit_times(submission, deadline)
    if last.time is None:
        return Lateness(None, deadline.timing(None), tuple(reasons))
    handed_in = shown(deadline.policy.local(last.time))
    is_cut_off = last.is_cut_off and not submission.is_chosen
    if is_cut_off:
        label = f"Handed in {handed_in}, after the cut-off"
        penalty: Penalty | None = Penalty(label, 100, "earned")
        reasons.append(last.reason(ReasonCode.AFTER_CUTOFF, f"{label}, so the mark is 0."))
    else:
        penalty = deadline.penalty(last.time, spend_late_days)
    is_late = penalty is not None and (is_cut_off or penalty.days_late > 0)
    if penalty and is_late and _is_later_than_the_code(penalty, submission, deadline):
        text = (
            f"A document came in attempt {last.number}, on {handed_in}, after the code. "
            "The whole submission is counted as late."
        )
        reasons.append(last.reason(ReasonCode.LATE_DOCUMENT, text))
    is_extended = any(each.decision.action == "extend" for each in choices)
    if is_late and student.has_lms_extension and not is_extended:
        text = f"It is late by the policy, but Moodle's worksheet says: {student.lms_status}."
        reasons.append(last.reason(ReasonCode.LMS_EXTENSION, text))
    return Lateness(penalty, deadline.timing(last.time, is_cut_off), tuple(reasons))


def _is_later_than_the_code(penalty: Penalty, submission: Submission, deadline: Deadline) -> bool:
    """Whether a document, which came in an attempt of its own, made the work later."""
    code = submission.counted
    if submission.last_used is code:
        return False
    alone = deadline.penalty(code.time) if code.time else None
    return alone is None or (alone.percent, alone.days_late) != (penalty.percent, penalty.days_late)


def _doubts_about_commit_times(submission: Submission, deadline: Deadline) -> Iterator[Reason]:
    """Yield a reason for each commit that would count, or cost less, if its date were believed."""

    def cost(time: datetime) -> tuple[bool, float, int]:
        penalty = deadline.penalty(time, spend_late_days=False) or Penalty("", 0, "earned")
        return deadline.is_cut_off(time), penalty.percent, penalty.days_late

    for each in submission.attempts:
        seen, claimed = each.numbered.time, each.attempt.claimed_time
        if not (seen and claimed) or each.is_time_given or deadline.is_cut_off(claimed):
            continue
        if _counts_or_could(each, submission) and cost(claimed) < cost(seen):
            dated, first_seen = (shown(deadline.policy.local(time)) for time in (claimed, seen))
            yield each.reason(
                ReasonCode.SEEN_LATER,
                f"Attempt {each.number} is dated {dated}, but was first seen on {first_seen}. "
                "Accept this to trust its date.",
            )


def _counts_or_could(attempt: ExaminedAttempt, submission: Submission) -> bool:
    """Whether it is the attempt that counts, or newer work that only the cut-off keeps out."""
    counted = submission.counted
    if attempt.number == counted.number:
        return True
    if submission.is_chosen or attempt.repeats(counted):
        return False
    return attempt.number > counted.number and attempt.is_cut_off


def _doubts_about_the_time(
    student: Student, submission: Submission, class_has_times: bool
) -> Iterator[Reason]:
    """Yield a reason if the time of the work is not known, and it may have been late."""
    last = submission.last_used
    attempt = last.attempt
    if last.is_time_given or last.time != last.numbered.time:
        return  # a marker has given the time
    listed = student.listed_times.get(attempt.sender, "")
    is_current = not (attempt.time or attempt.carried or last.numbered.is_replaced)
    # Canvas, which numbers its uploads, would have labelled the work if it were late.
    is_known_on_time = bool(attempt.upload or attempt.carried)
    if is_current and not attempt.is_outside_lms and listed and listed != attempt.listed_time:
        yield last.reason(
            ReasonCode.TIME_UNKNOWN,
            f"The worksheet's time, {listed}, may not be that of these files. Download the "
            "worksheet and the submissions together, and grade both.",
        )
    elif last.time is None and (unread := attempt.undated or attempt.listed_time):
        text = f"The time {unread!r} could not be read, so it may be late."
        yield last.reason(ReasonCode.TIME_UNKNOWN, text)
    elif last.time is None and attempt.late:
        yield last.reason(ReasonCode.LMS_LATE, "The LMS marks it late, but gives no time.")
    elif last.time is None and class_has_times and not is_known_on_time:
        yield last.reason(
            ReasonCode.TIME_UNKNOWN,
            "It has no hand-in time, though other work has, so it may be late. Set its time, or "
            "accept it as on time.",
        )
