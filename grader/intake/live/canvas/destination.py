"""A Canvas assignment as a place for marks. A report is a file attached to a comment."""

import re
from collections.abc import Mapping
from functools import cached_property

from grader.errors import InputError
from grader.intake.live.addresses import CanvasAddress
from grader.intake.live.canvas import replies
from grader.intake.live.canvas.api import CanvasAssignment, Refused
from grader.intake.live.connection import with_retries
from grader.intake.live.destination import REPORT_NAME, MarkColumn, Parcel, Standing
from grader.model.text import points

# Canvas adds a number to a name that it has had before.
_REPORT = re.compile(REPORT_NAME.format(r"([0-9a-f]{12})(?:-\d+)?"))


class CanvasDestination:
    def __init__(self, address: CanvasAddress) -> None:
        self.address = str(address)
        self._assignment = CanvasAssignment(address)
        self._api = self._assignment.api
        self._last_read: dict[int, replies.Submission] = {}

    def column(self) -> MarkColumn:
        settings, advice, teams = self._assignment.settings, [], {}
        if not settings.points_possible or settings.grading_type in ("pass_fail", "not_graded"):
            raise InputError(f"{settings.name} is not marked in points. Change that in Canvas.")
        if settings.moderated_grading and not settings.grades_published:
            raise InputError(
                f"{settings.name} is moderated, so Canvas takes no marks from outside."
            )
        if settings.post_manually:
            advice.append("Students see nothing until you choose Post grades in the gradebook.")
        else:
            advice.append("Canvas shows each mark to its student at once.")
        if self._has_late_policy():
            advice.append(
                "The course has a late policy in Canvas. It applies only where the grader has none."
            )
        if not settings.grade_group_students_individually:
            teams = {str(user): str(group.id) for user, group in self._assignment.groups().items()}
        return MarkColumn(
            name=settings.name,
            maximum=settings.points_possible,
            takes_extra_credit=True,
            shared_marks=teams,
            advice=tuple(advice),
        )

    def recipient(self, ids: Mapping[str, str]) -> str:
        return ids["canvas"] if ids.get("canvas") in self._students else ""

    def standings(self) -> dict[str, Standing]:
        return {str(row.user_id): _standing(row) for row in self._assignment.submissions()}

    def standing(self, recipient: str) -> Standing:
        row = self._assignment.submission(int(recipient))
        self._last_read = {row.user_id: row}
        return _standing(row)

    def post(self, parcel: Parcel) -> None:
        user = int(parcel.recipient)
        row = self._last_read.pop(user, None) or self._assignment.submission(user)
        path = f"{self._assignment.path}/submissions/{user}"
        form = {
            "submission[posted_grade]": points(parcel.mark),
            "prefer_points_over_scheme": "true",
        }
        if parcel.is_priced and (row.late or row.points_deducted or _is_past_due(row)):
            form["submission[late_policy_status]"] = "none"
        if parcel.ends_waiver and _standing(row).is_waived:
            # A form cannot hold a null.
            self._api.call("PUT", path, json={"submission": {"late_policy_status": None}})
        if parcel.receipt and parcel.receipt not in _standing(row).receipts:
            name, report = REPORT_NAME.format(parcel.receipt), parcel.report.encode()
            file = with_retries(lambda: self._api.upload(f"{path}/comments/files", name, report))
            form["comment[text_comment]"] = "Your report is attached."
            form["comment[file_ids][]"] = str(file)
            if row.attempt:  # or else Canvas shows it with the first
                form["comment[attempt]"] = str(row.attempt)
        self._api.call("PUT", path, data=form)

    def _has_late_policy(self) -> bool:
        path = f"{self._assignment.course_path}/late_policy"
        try:
            policy = self._api.read(replies.LatePolicyReply, path).late_policy
        except Refused:  # the course never had one
            return False
        return bool(policy and policy.late_submission_deduction_enabled)

    @cached_property
    def _students(self) -> set[str]:
        return {str(row.user.id) for row in self._assignment.enrollments()}


def _is_past_due(row: replies.Submission) -> bool:
    return bool(row.submitted_at and row.cached_due_date and row.submitted_at > row.cached_due_date)


def _standing(row: replies.Submission) -> Standing:
    """Only the latest report counts, since that is the one which the student will read."""
    receipts: frozenset[str] = frozenset()
    for comment in row.submission_comments:
        for file in comment.attachments or ():
            if name := _REPORT.fullmatch(file.display_name):
                receipts = frozenset([name[1]])
    refusal = "Canvas excuses them" if row.excused else ""
    is_penalised, is_waived = bool(row.points_deducted), row.late_policy_status == "none"
    return Standing(row.mark, receipts, refusal, is_penalised, is_waived)
