"""A Moodle assignment as a place for marks. Each member of a team is given their own."""

import re
from collections.abc import Mapping
from functools import cached_property, partial

from bs4 import BeautifulSoup

from grader.errors import InputError
from grader.intake.live.addresses import MoodleAddress
from grader.intake.live.connection import with_retries
from grader.intake.live.destination import REPORT_NAME, MarkColumn, Parcel, Standing
from grader.intake.live.moodle import replies
from grader.intake.live.moodle.api import MoodleApi
from grader.intake.live.moodle.feedback import as_html, receipts_in, save_grade, with_block
from grader.intake.live.moodle.source import USER_ID, participants_of
from grader.intake.live.tokens import credentials_for

_STILL_MARKING = ("", "notmarked", "inmarking")  # states of a marking workflow
_MARKING_COMPLETED = "readyforreview"
_REPORT = re.compile(REPORT_NAME.format(r"([0-9a-f]{12})"))


class MoodleDestination:
    def __init__(self, address: MoodleAddress) -> None:
        self.address = str(address)
        self._api = MoodleApi(address.site, credentials_for(address.site))
        self._assignment = self._api.assignment(address.module)
        self._takes_files = self._assignment.takes_feedback("file")
        self._grades: dict[int, replies.Grade] = {}
        self._statuses: dict[int, replies.Status] = {}  # of the user who was last read

    def column(self) -> MarkColumn:
        assignment, advice = self._assignment, []
        if assignment.grade <= 0:
            raise InputError(f"{assignment.name} is not marked in points. Change its grade type.")
        takes_comments = assignment.takes_feedback("comments")
        if not self._takes_files:
            fate = "go into the comment as plain text" if takes_comments else "are not posted"
            advice.append(
                f"Feedback files are off in the assignment's settings, so reports {fate}."
            )
        if assignment.markingworkflow:
            advice.append("Students see nothing until you set the marking workflow to Released.")
        if assignment.is_blind:
            advice.append(
                "Marks reach Moodle's gradebook when you reveal the students' identities."
            )
        return MarkColumn(
            name=assignment.name,
            maximum=assignment.grade,
            takes_reports=self._takes_files or takes_comments,
            always_penalises=assignment.gradepenalty,
            advice=tuple(advice),
        )

    def recipient(self, ids: Mapping[str, str]) -> str:
        """Moodle takes a mark for anyone at all, so only its own participants are named."""
        return ids[USER_ID] if ids.get(USER_ID) in self._participants else ""

    def standings(self) -> dict[str, Standing]:
        self._grades = {}
        self._read_new_grades()
        found = {str(user): Standing(grade.mark) for user, grade in self._grades.items()}
        for row in self._api.rows("mod_assign_get_submissions", self._assignment.id).submissions:
            user = str(row.userid)
            is_reopened = row.attemptnumber and row.status != "submitted"
            has_mark = user in found and found[user].mark is not None
            if is_reopened and user in self._participants and not has_mark:
                found[user] = self.standing(user)
        return found

    def standing(self, recipient: str) -> Standing:
        user = int(recipient)
        status = self._api.status(self._assignment.id, user)
        self._statuses = {user: status}
        self._read_new_grades()
        grade, feedback, latest = self._grades.get(user), status.feedback, status.latest
        if grade and latest and grade.attemptnumber < latest.attemptnumber:
            grade = None
        # An attempt that was opened but not used leaves the earlier mark as the student's.
        is_unused = (
            latest and latest.status != "submitted" and not (grade and grade.mark is not None)
        )
        if is_unused and (earlier := status.last_marked):
            grade, feedback = earlier.grade, earlier.feedback
        receipts = receipts_in(feedback.comment)
        if self._takes_files:
            names = (_REPORT.fullmatch(file.filename) for file in feedback.files)
            receipts = frozenset(name[1] for name in names if name)
        is_unreleased = status.lastattempt.gradingstatus != "released"
        return Standing(
            mark=grade.mark if grade else None,
            receipts=receipts,
            hides_reports=self._assignment.markingworkflow and is_unreleased and not receipts,
        )

    def post(self, parcel: Parcel) -> None:
        user = int(parcel.recipient)
        status = self._statuses.pop(user, None) or self._api.status(self._assignment.id, user)
        comment, area = status.feedback.comment, 0
        if parcel.receipt and self._takes_files:
            area = with_retries(partial(self._upload, parcel, status.feedback.files))
            html = "<p>Your report is in the feedback files.</p>"
            comment = with_block(comment, html, parcel.receipt)
        elif parcel.receipt:
            comment = with_block(comment, as_html(_as_text(parcel.report)), parcel.receipt)
        state = status.lastattempt.gradingstatus
        if state in _STILL_MARKING:
            state = _MARKING_COMPLETED
        save_grade(self._api, self._assignment, user, parcel.mark, comment, state, area)

    def _upload(self, parcel: Parcel, present: list[replies.File]) -> int:
        """The area replaces all the feedback files, so a teacher's own are put into it again."""
        area = self._api.upload(REPORT_NAME.format(parcel.receipt), parcel.report.encode())
        for file in present:
            if not _REPORT.fullmatch(file.filename):
                self._api.upload(file.remote.path, self._api.download(file.remote), area)
        return area

    def _read_new_grades(self) -> None:
        since = max((grade.timemodified for grade in self._grades.values()), default=0)
        rows = self._api.rows("mod_assign_get_grades", self._assignment.id, since).grades
        for grade in sorted(rows, key=lambda row: row.attemptnumber):
            self._grades[grade.userid] = grade

    @cached_property
    def _participants(self) -> set[str]:
        return {str(user.id) for user in participants_of(self._api, self._assignment.id)}


def _as_text(report: str) -> str:
    """A comment keeps too little of a page's markup to hold the report as it is."""
    page = BeautifulSoup(report, "html.parser")
    for unseen in page(["title", "style", "script", "svg"]):
        unseen.decompose()
    for cell in page(["td", "th"]):
        cell.append("  ")
    return re.sub(r"\n\s*\n+", "\n\n", page.get_text()).strip()
