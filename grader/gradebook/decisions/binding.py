"""Finds exactly what a decision is about, when it does not say so itself.

A row of a spreadsheet names only a submission. When it first applies, it is tied to the attempt,
the code, the reasons or the failure that its marker saw. From then on it is like any decision.
"""

from collections.abc import Sequence
from dataclasses import replace

from grader.gradebook.decisions.failures import failure_in
from grader.gradebook.decisions.log import FOR_THE_CODE, Action, RecordedDecision, Target
from grader.gradebook.mark import ClassFacts, Evidence, Mark, StudentFacts, mark_of
from grader.gradebook.submission import is_chosen_by

NEED_A_TARGET: tuple[Action, ...] = ("attempt", "submitted", "accept", "group", *FOR_THE_CODE)


def find_target(
    unbound: RecordedDecision, named: Sequence[StudentFacts], course: ClassFacts, evidence: Evidence
) -> Target | None:
    """What the decision is about, or None if that cannot be told yet.

    `named` are the facts of the students whom it names.
    """
    targets = list(filter(None, (_target(unbound, each, course, evidence) for each in named)))
    if not targets:
        return None
    # The members of a team may have deadlines, and so reasons, of their own.
    reasons = dict.fromkeys(key for target in targets for key in target.reasons)
    if len({target.code for target in targets}) > 1:
        return Target()  # and so other attempts, which the row is for alike
    return targets[0].model_copy(update={"reasons": tuple(reasons)})


def _target(
    unbound: RecordedDecision, facts: StudentFacts, course: ClassFacts, evidence: Evidence
) -> Target | None:
    mark = mark_of(facts, course, evidence)
    decision = unbound.decision
    if decision.submission != mark.submission.code:
        return None
    if decision.action in FOR_THE_CODE:
        code = mark.submission.code_for(decision)
        return Target(code=code) if code else None
    if decision.action == "attempt":
        for each in mark.submission.attempts:
            if is_chosen_by(each.numbered, unbound):
                return Target(attempt=each.numbered.name)
        return None
    if decision.action == "submitted":
        return _attempt_with_the_time(unbound, facts, course, evidence)
    if mark.score is None:
        return None
    if decision.action == "group":
        if mark.run and mark.run.cluster == decision.value:
            return failure_in(mark.run, "")
        return None
    return _accepted_reasons(decision.value, mark)


def _attempt_with_the_time(
    unbound: RecordedDecision, facts: StudentFacts, course: ClassFacts, evidence: Evidence
) -> Target:
    """The attempt that counted when the time was given, whatever was chosen afterwards."""
    earlier = [each for each in facts.decisions if not _is_later_choice(each, unbound)]
    # With no policy there is no cut-off, which the time may be meant to lift.
    mark = mark_of(replace(facts, decisions=earlier), replace(course, policy=None), evidence)
    attempt = mark.submission.last_used.numbered
    carried = attempt.attempt.carried
    if carried and len(earlier) < len(facts.decisions):
        return Target(attempt=f"#{carried.attempts}")
    return Target(attempt=attempt.name)


def _is_later_choice(each: RecordedDecision, than: RecordedDecision) -> bool:
    if each.decision.action not in ("attempt", "file"):
        return False
    if each.row and each.marker == than.marker:
        return each.row > than.row
    return each.time > than.time


def _accepted_reasons(code: str, mark: Mark) -> Target | None:
    """Every reason that can be accepted, or those with this code."""
    keys = []
    for reason in (*mark.reasons, *mark.accepted):
        if reason.key and code in ("", reason.code.value):
            keys.append(reason.key)
    if not keys and mark.submission.counted.attempt.carried:
        return None  # its reasons will be known when the download is given
    return Target(reasons=tuple(dict.fromkeys(keys)))
