"""Posts a plan's marks and reports, reads each back, and records its delivery.

A call that fails may still have taken effect. So nothing is posted again until it has been read
and found missing, and a push that is killed can simply be run again.
"""

from dataclasses import dataclass, field

from grader.errors import InputError
from grader.intake.live.connection import NotSignedIn, with_retries
from grader.intake.live.destination import Destination, Parcel, Standing, Unreachable
from grader.model.text import points
from grader.record.record import Record
from grader.workflows.progress import Counted, OnProgress, ignore_progress
from grader.workflows.push.history import PushHistory, is_same_mark
from grader.workflows.push.plan import Change, Plan

MAX_FAILURES_IN_A_ROW = 3  # students, after whom the LMS is taken to be down


@dataclass
class Pushed:
    delivered: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)  # something changed after the plan was made
    failed: dict[str, str] = field(default_factory=dict)
    untried: int = 0


def carry_out(record: Record, plan: Plan, on_progress: OnProgress = ignore_progress) -> Pushed:
    history, pushed = PushHistory(record, plan.destination.address), Pushed()
    failures_in_a_row = 0
    for done, change in enumerate(plan.changes):
        if failures_in_a_row == MAX_FAILURES_IN_A_ROW:
            pushed.untried = len(plan.changes) - done
            break
        on_progress(Counted("Posting", done, len(plan.changes)))
        try:
            objection = _deliver(plan.destination, history, change)
        except NotSignedIn:
            raise
        except (Unreachable, InputError) as error:
            pushed.failed[change.student] = str(error)
            failures_in_a_row = failures_in_a_row + 1 if isinstance(error, Unreachable) else 0
            continue
        failures_in_a_row = 0
        if objection:
            pushed.held[change.student] = objection
        else:
            history.note_delivered(change.parcel, change.student, change.score, change.submission)
            pushed.delivered.append(change.student)
    on_progress(Counted("Posting", len(plan.changes), len(plan.changes)))
    return pushed


def _deliver(destination: Destination, history: PushHistory, change: Change) -> str:
    """Return once the parcel is seen to be there, or return why it must not be posted."""
    parcel = change.parcel
    is_noted = is_posted = False

    def post_unless_there() -> str:
        nonlocal is_noted, is_posted
        standing = destination.standing(parcel.recipient)
        if not is_posted and _what_is_missing(parcel, standing, is_posted):
            objection = history.objection(parcel, standing.mark, change.submission)
            if standing.refusal or objection:
                return standing.refusal or objection
            if not is_noted:
                history.note_sending(parcel)
                is_noted = True
            destination.post(parcel)
            is_posted = True
            standing = destination.standing(parcel.recipient)
        if missing := _what_is_missing(parcel, standing, is_posted):
            raise InputError(f"The LMS accepted the mark, but {missing}.")
        return ""

    return with_retries(post_unless_there)


def _what_is_missing(parcel: Parcel, standing: Standing, is_posted: bool) -> str:
    if not is_same_mark(standing.mark, parcel.mark):
        has = "no mark" if standing.mark is None else points(standing.mark)
        return f"has {has} and not {points(parcel.mark)}. The grade may be locked there"
    if parcel.is_priced and standing.is_penalised:
        return "takes a late penalty of its own as well as ours. Remove it there"
    if parcel.ends_waiver and standing.is_waived:
        return "still waives its own late penalty. Change the submission's status there"
    is_trusted = is_posted and standing.hides_reports
    if parcel.receipt and parcel.receipt not in standing.receipts and not is_trusted:
        return "does not have the report"
    return ""
