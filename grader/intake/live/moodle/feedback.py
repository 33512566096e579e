"""Writes a mark and a comment to Moodle, where each student has one comment for an attempt.

The grader's words are a block in that comment, so that what a teacher wrote there stays.
"""

import re
import time
from collections.abc import Sequence
from html import escape

from grader.intake.live.moodle import replies
from grader.intake.live.moodle.api import MoodleApi
from grader.intake.live.source import Note

NO_MARK = -1
_BLOCK = re.compile(r"<h5>From the grader</h5>.*?<p>Reference (\w+)</p>", re.S)


def with_block(comment: str, html: str, receipt: str) -> str:
    """The comment, with this in place of any earlier block of the grader's."""
    return f"{_BLOCK.sub('', comment)}<h5>From the grader</h5>{html}<p>Reference {receipt}</p>"


def as_html(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def receipts_in(comment: str) -> frozenset[str]:
    return frozenset(_BLOCK.findall(comment))


def save_grade(
    api: MoodleApi,
    assignment: replies.Assignment,
    user: int,
    mark: float,
    comment: str,
    workflow_state: str,
    file_area: int = 0,
    reopen: bool = False,
) -> None:
    """For this user alone. Moodle gives the same reply whether or not it keeps the mark."""
    parameters = {
        "assignmentid": assignment.id,
        "userid": user,
        "grade": mark,
        "attemptnumber": -1,  # the latest
        "addattempt": int(reopen),
        "workflowstate": workflow_state if assignment.markingworkflow else "",
        "applytoall": 0,
    }
    if assignment.takes_feedback("comments"):  # then a call with no comment fails
        parameters["plugindata[assignfeedbackcomments_editor][text]"] = comment
        parameters["plugindata[assignfeedbackcomments_editor][format]"] = 1
    if file_area:
        parameters["plugindata[files_filemanager]"] = file_area
    api.call("mod_assign_save_grade", parameters)


def post_note(
    api: MoodleApi, assignment: replies.Assignment, members: Sequence[int], note: Note
) -> bool:
    """A note is saved with no mark, which would erase one. So whoever is marked gets no note."""
    has_it = False
    for user in members:
        status = api.status(assignment.id, user)
        feedbacks = [status.feedback, *(each.feedback for each in status.previousattempts)]
        if any(note.receipt in receipts_in(each.comment) for each in feedbacks):
            has_it = True
            continue
        latest = status.latest
        if latest is None or status.last_marked or _is_marked(api, assignment, user, latest):
            continue
        comment = with_block(status.feedback.comment, as_html(note.text), note.receipt)
        reopen = user == members[-1] and _needs_reopening(assignment, latest)
        state = status.lastattempt.gradingstatus
        save_grade(api, assignment, user, NO_MARK, comment, state, reopen=reopen)
        has_it = True
    return has_it


def _is_marked(
    api: MoodleApi, assignment: replies.Assignment, user: int, latest: replies.Submission
) -> bool:
    for grade in api.rows("mod_assign_get_grades", assignment.id).grades:
        if (grade.userid, grade.attemptnumber) == (user, latest.attemptnumber):
            return grade.mark is not None
    return False


def _needs_reopening(assignment: replies.Assignment, latest: replies.Submission) -> bool:
    """Where students must click Submit, they cannot act on a note without a new attempt."""
    is_locked = assignment.submissiondrafts and latest.status == "submitted"
    has_attempts = assignment.maxattempts < 0 or latest.attemptnumber + 1 < assignment.maxattempts
    is_open = not assignment.cutoffdate or time.time() < assignment.cutoffdate
    return is_locked and has_attempts and is_open and assignment.attemptreopenmethod == "manual"
