"""An assignment's column in the LMS's gradebook, as a destination for `grader push`."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem

from grader.errors import InputError
from grader.gradebook.term.settings import LtiTable, TermFile
from grader.intake.live.destination import MarkColumn, Parcel, Standing
from grader.record.record import Record
from grader.record.site.accounts import Accounts, LmsServices, LmsUser
from grader.record.site.folder import SiteFolder
from grader.record.site.overview import Overview, id_tag
from grader.tables import load_toml
from grader.workflows.site.lti.connection import Connector, calling_the_lms


def lti_destination(record: Record) -> "LtiColumn | None":
    """None unless the folder is in a term whose file has an [lti] table."""
    stored = record.settings.term_file.get()
    file = record.folder.path_from(stored) if stored else None
    if file is None or not file.is_file():
        return None
    settings, folder = load_toml(file, TermFile), SiteFolder(file)
    if settings.lti is None:
        return None
    folder.make()
    with closing(Accounts(folder)) as accounts:
        services, users = accounts.lms_services.get(), accounts.lms_users()
    if services is None or services.course != settings.lti.course or not services.columns_url:
        raise InputError(
            "The LMS has not offered its gradebook. Let the tool manage gradebook columns, and "
            "open the site from the LMS once."
        )
    users = _with_ids_in(record, folder, users)
    label = record.outline.title
    for table in settings.assignments:
        if table.item and (file.parent / table.folder).resolve() == record.folder.root.resolve():
            label = table.item
    return LtiColumn(settings.lti, folder, services, users, record, label)


def _with_ids_in(record: Record, folder: SiteFolder, users: list[LmsUser]) -> list[LmsUser]:
    """A download may know a student by other ids than the LMS does. The term has joined them."""
    joined = []
    with closing(Overview(folder)) as overview:
        for user in users:
            found = overview.student(user.person) if user.role == "student" else None
            standing = found.standings.get(record.outline.assignment) if found else None
            if student := standing and record.students.get(standing.student):
                joined.append(replace(user, ids=student.ids or {"username": student.id}))
    return [*users, *joined]


class LtiColumn:
    """The column is made when the first mark is posted, and found again by its tag."""

    def __init__(
        self,
        lti: LtiTable,
        folder: SiteFolder,
        services: LmsServices,
        users: list[LmsUser],
        record: Record,
        label: str,
    ) -> None:
        endpoint: Any = {"lineitems": services.columns_url, "scope": list(services.scopes)}
        self._service = AssignmentsGradesService(Connector(lti, folder), endpoint)
        self._tag = f"grader-{record.outline.assignment}"
        self.address = f"{services.columns_url}#{self._tag}"
        self._wanted = LineItem().set_tag(self._tag).set_label(label).set_resource_id(self._tag)
        self._wanted.set_score_maximum(record.outline.max_score)
        self._item: LineItem | None = None
        self._users: dict[str, set[str]] = defaultdict(set)
        for user in users:
            if user.role == "student":
                for kind, id in [("username", user.person), *user.ids.items()]:
                    self._users[id_tag(kind, id)].add(user.id)

    def column(self) -> MarkColumn:
        item = self._find() or self._wanted
        return MarkColumn(
            item.get_label() or self._tag,
            float(item.get_score_maximum() or self._wanted.get_score_maximum() or 0),
            takes_reports=False,
            takes_extra_credit=True,
            advice=("Students read their reports on the site, once the marks are released.",),
        )

    def recipient(self, ids: Mapping[str, str]) -> str:
        found = set().union(*(self._users.get(id_tag(*each), ()) for each in ids.items()))
        return found.pop() if len(found) == 1 else ""

    def standings(self) -> Mapping[str, Standing]:
        return self._read()

    def standing(self, recipient: str) -> Standing:
        return self._read(recipient).get(recipient, Standing())

    def post(self, parcel: Parcel) -> None:
        grade = Grade().set_user_id(parcel.recipient).set_score_given(parcel.mark)
        grade.set_score_maximum(self.column().maximum)
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        grade.set_timestamp(datetime.now(UTC).isoformat(timespec="milliseconds"))
        with calling_the_lms():
            self._item = self._item or self._service.create_lineitem(self._wanted)
            self._service.put_grade(grade, self._item)

    def _find(self) -> LineItem | None:
        with calling_the_lms():
            self._item = self._item or self._service.find_lineitem_by_tag(self._tag)
        return self._item

    def _read(self, recipient: str = "") -> dict[str, Standing]:
        item = self._find()
        if item is None:
            return {}
        address, maximum = str(item.get_id()), self.column().maximum
        if recipient:
            address += ("&" if "?" in address else "?") + urlencode({"user_id": recipient})
        standings = {}
        with calling_the_lms():
            for result in self._service.get_grades(LineItem().set_id(address)):
                if result.get("resultScore") is not None:
                    share = float(result["resultScore"]) / float(result.get("resultMaximum") or 1)
                    standings[str(result["userId"])] = Standing(round(share * maximum, 5))
        return standings
