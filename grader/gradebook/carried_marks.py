"""Handles marks that came from an older output folder, without all the facts behind them."""

from collections.abc import Sequence
from dataclasses import replace

from grader.gradebook.attempts import Attempt, CarriedMark, in_order, submission_code
from grader.gradebook.policy import Allowance, Deadline
from grader.gradebook.sheet import heading
from grader.gradebook.students import Student
from grader.gradebook.submission import Reader, Submission
from grader.model.reason import Reason, ReasonCode

_GIVE_THE_DOWNLOAD = "Grade again, and give this student's download."


def attempts_of(student: Student, attempts: Sequence[Attempt], reader: Reader) -> list[Attempt]:
    """The student's attempts, with a carried one only if none of the others is the same work."""
    whole = [attempt for attempt in attempts if not attempt.carried]
    carried = [attempt for attempt in attempts if attempt.carried]
    if own := [attempt for attempt in carried if attempt.sender == student.id]:
        carried = own  # and not a teammate's
    if not carried or not whole:
        return whole or carried[-1:]
    attempt = carried[-1]
    assert attempt.carried
    numbered = in_order(whole)
    if not attempt.carried.can_be_run or attempt.carried.code == submission_code(numbered):
        return whole
    for other in numbered:
        has_its_time = attempt.time is not None and other.time == attempt.time
        if has_its_time or reader.reading(other.attempt).files == attempt.carried.reading.files:
            return whole
    if any(other.time is None for other in numbered):
        attempt = replace(attempt, time=None)  # all that is known is that it came first
    return [attempt, *whole]


def reasons_out_of_date(
    carried: CarriedMark,
    student: Student,
    submission: Submission,
    deadline: Deadline | None,
    allowance: Allowance,
    is_current: bool,
) -> list[Reason]:
    """The reasons why a carried mark may be wrong by today's assignment, teams or dates.

    `is_current` says whether its run is as good as one on the present assignment.
    """
    texts = []
    if not is_current and carried.can_be_run:
        texts.append("The mark may be out of date. Grade again.")
    elif not is_current:
        texts.append(
            "The mark may be out of date, and the folder does not hold the work as it was handed "
            f"in. {_GIVE_THE_DOWNLOAD}"
        )
    if heading(carried.team) != heading(student.team):
        texts.append(f"The teams have changed since this mark was made. {_GIVE_THE_DOWNLOAD}")
    has_moved = deadline is not None and (deadline.due, deadline.cutoff) != carried.dates
    if carried.has_cut_off_work and has_moved and not submission.is_chosen:
        texts.append(f"A later attempt may now be before the cut-off. {_GIVE_THE_DOWNLOAD}")
    is_eased = has_moved or allowance.late_days or allowance.extension
    if carried.penalty and submission.last_used.time is None and is_eased:
        texts.append(
            "The late penalty cannot be worked out again, since the folder does not hold the time "
            f"of the work. {_GIVE_THE_DOWNLOAD}"
        )
    return [Reason(ReasonCode.OUT_OF_DATE, text) for text in texts]
