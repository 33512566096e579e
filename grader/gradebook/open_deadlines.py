"""Says who can still hand work in. Whoever has the hidden cases can write code that passes them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from grader.gradebook.enrolment import lms_extension
from grader.gradebook.lateness import deadline_of
from grader.gradebook.mark import StudentFacts
from grader.gradebook.policy import Allowance, Deadline, Policy, shown


def open_deadlines(
    policy: Policy,
    students: Iterable[StudentFacts],
    others: Mapping[str, Allowance],
    now: datetime,
) -> list[str]:
    """A line for the class, and one for each student whose own deadline is later than that.

    `others` are in the term, but not known to this assignment.
    """
    now = policy.local(now)
    deadlines = {name: Deadline(policy, allowance=each) for name, each in others.items()}
    for facts in students:
        if facts.student.in_class:
            deadline = deadline_of(facts.student, facts.decisions, policy, facts.allowance)
            if until := lms_extension(facts.student):
                longest = max(deadline.extension, policy.extension_to(until))
                deadline = replace(deadline, extension=longest)
            name = facts.student.id if facts.student.senders else str(facts.student.person)
            deadlines[name] = deadline
    class_end, lines = Deadline(policy).last_moment, []
    if now <= class_end:
        lines.append(f"the whole class, until {shown(class_end)}")
    for name, deadline in sorted(deadlines.items()):
        if deadline.last_moment > class_end and now <= deadline.last_moment:
            lines.append(f"{name}, until {shown(deadline.last_moment)}")
    return lines
