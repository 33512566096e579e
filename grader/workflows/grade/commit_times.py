"""Accepts, in one step, every commit's date that would make its work less late."""

import secrets
from datetime import UTC, datetime

from grader.gradebook.decisions.log import Decision, LogLine, Target
from grader.model.reason import ReasonCode
from grader.record.marker_files import record_step
from grader.record.record import Record

MARKER = "commit-times"
_NOTE = "The date of your commit counts as the time of submission."


def accept_commit_times(record: Record) -> list[str]:
    """Return the students whose dates were accepted."""
    decisions = []
    for mark in record.marks():
        keys = tuple(each.key for each in mark.reasons if each.code is ReasonCode.SEEN_LATER)
        if keys:
            student, code = mark.student.id, mark.submission.code
            about = Target(reasons=keys)
            decisions.append(
                Decision(action="accept", student=student, submission=code, about=about, text=_NOTE)
            )
    if decisions:
        step = LogLine(
            id=secrets.token_hex(8),
            assignment=record.outline.assignment,
            marker=MARKER,
            time=datetime.now(UTC),
            decisions=tuple(decisions),
        )
        record_step(record, step)
    return [decision.student for decision in decisions]
