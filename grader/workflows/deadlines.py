"""Keeps the hidden cases sealed for as long as anyone can still hand work in."""

from datetime import UTC, datetime

from grader.errors import InputError
from grader.gradebook.open_deadlines import open_deadlines
from grader.gradebook.policy import Policy
from grader.record.record import Record

MAX_NAMED = 30


def refuse_while_open(record: Record) -> None:
    """Without a late policy or an LMS no date is known, so nothing is refused."""
    policy, live = record.course().policy, record.settings.live_class.get()
    if policy is None and live and (due := live.listing.due):
        cutoff = max(due, live.listing.cutoff or due)
        policy = Policy.model_validate(
            {"timezone": live.listing.timezone or "UTC", "due": due, "cutoff": cutoff}
        )
    if policy is None:
        return
    students = map(record.facts, record.students.all())
    others = record.students.allowances_of_strangers()
    lines = open_deadlines(policy, students, others, datetime.now(UTC))
    if len(lines) > MAX_NAMED:
        lines[MAX_NAMED:] = [f"and {len(lines) - MAX_NAMED} more"]
    if lines:
        raise InputError(
            "--open-hidden would show the hidden cases to people who can still hand in:\n  "
            + "\n  ".join(lines)
            + "\nWait until then, or give the policy an earlier `cutoff`."
        )
