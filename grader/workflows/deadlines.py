"""Keeps the hidden cases sealed for as long as anyone can still hand work in."""

from datetime import UTC, datetime

from grader.errors import InputError
from grader.gradebook.open_deadlines import open_deadlines
from grader.record.record import Record

MAX_NAMED = 30


def refuse_while_open(record: Record) -> None:
    """Without a late policy no date is known, so nothing is refused."""
    policy = record.course().policy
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
