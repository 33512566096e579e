"""Says who can still hand work in. The hidden cases stay sealed for as long as anyone can."""

from datetime import UTC, datetime

from grader.errors import InputError
from grader.gradebook.lateness import deadline_of
from grader.gradebook.open_deadlines import open_deadlines
from grader.gradebook.policy import Policy, shown
from grader.gradebook.students import Student
from grader.record.record import Record

MAX_NAMED = 30


def refuse_while_open(record: Record) -> None:
    """Without a late policy or an LMS no date is known, so nothing is refused."""
    policy = _known_dates(record)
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


def open_until(record: Record, student: Student) -> str:
    """The student's cut-off, or with none their due date. Empty if that has passed."""
    policy = _known_dates(record)
    if policy is None:
        return ""
    facts = record.facts(student)
    deadline = deadline_of(student, facts.decisions, policy, facts.allowance)
    until = deadline.cutoff or deadline.due
    return shown(until) if policy.local(datetime.now(UTC)) <= until else ""


def _known_dates(record: Record) -> Policy | None:
    """The late policy, or else the LMS's dates as one that costs nothing."""
    policy, live = record.course().policy, record.settings.live_class.get()
    if policy is None and live and (due := live.listing.due):
        cutoff = max(due, live.listing.cutoff or due)
        policy = Policy.model_validate(
            {"timezone": live.listing.timezone or "UTC", "due": due, "cutoff": cutoff}
        )
    return policy
