"""Refuses a decision that cannot be meant, before it is recorded."""

from datetime import datetime

from grader.gradebook.decisions.agreement import repaired_path
from grader.gradebook.decisions.log import UNTIED, Decision, typed_value
from grader.gradebook.mark import ClassFacts, Evidence, Mark
from grader.gradebook.policy import Policy, shown
from grader.model.reason import ReasonCode
from grader.model.rubric import ManualPart
from grader.model.text import points


def fault_in(decision: Decision, mark: Mark | None, course: ClassFacts, evidence: Evidence) -> str:
    """A sentence without its full stop, or nothing. `mark` has the decision in it already."""
    action = decision.action
    if action in ("extend", "submitted") and (fault := _fault_in_date(decision, course.policy)):
        return fault
    if action == "extend":
        return ""
    if mark is None:
        return f"no submission is matched to {decision.student}, so there is none to adjust"
    code = mark.submission.code
    if action not in UNTIED and not decision.submission:
        return f"the submission column is empty. {mark.student.id}'s submission code is {code}"
    if action == "mark":
        return _fault_in_mark(decision, course.outline.manual)
    is_code = action == "repair" and repaired_path(decision, course.outline.wanted)
    if is_code and not evidence.source_text(decision.value, decision.attachment):
        return f"{decision.value} cannot be read as source code. Save it as UTF-8"
    if action in ("attempt", "file") and decision.submission == code:
        for reason in mark.submission.reasons:
            if reason.code is ReasonCode.DECISION_UNFIT:
                return f"for {mark.student.id}: {reason.text.removesuffix('.')}"
    return ""


def _fault_in_date(decision: Decision, policy: Policy | None) -> str:
    if policy is None:
        return f"{decision.action} needs a due date. Give --policy"
    until = typed_value(decision.action, decision.value)
    if decision.action != "extend" or not isinstance(until, datetime):
        return ""
    if policy.local(until) < policy.local(policy.due):
        return f"the extension to {shown(policy.local(until))} ends before the due date"
    return ""


def _fault_in_mark(decision: Decision, manual: tuple[ManualPart, ...]) -> str:
    most = {part.id: part.points for part in manual}
    part, given = decision.part, decision.points or 0.0
    if part not in most:
        known = ", ".join(most) or 'none: add one with kind = "manual"'
        return f"{part} is not a manual part. The assignment has {known}"
    if given > most[part]:
        return (
            f"{part} is out of {points(most[part])}, so it cannot have {points(given)}. "
            "For a bonus, use add"
        )
    return ""
