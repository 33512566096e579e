"""An open site, as the server holds it: the term file, the stores, and the assignments' records."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.gradebook.term.settings import AssignmentTable, TermFile
from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from grader.record.record import Record
from grader.record.site.accounts import Account, Accounts
from grader.record.site.folder import SiteFolder
from grader.record.site.inbox import Inbox
from grader.record.site.overview import Overview, SiteAssignment, SiteTerm
from grader.workflows.review.desk import MarkingDesk
from grader.workflows.site.term_file import WatchedTermFile

DEFAULT_INSTRUCTOR = "instructor"  # whoever runs the site, if the term file names no instructor
PATIENCE = 20.0  # seconds for which a page waits for the clerk


@dataclass(frozen=True)
class Listed:
    """An assignment of the term: how it stands, and its table in the term file."""

    overview: SiteAssignment
    table: AssignmentTable

    @property
    def id(self) -> str:
        return self.overview.id

    @property
    def zone(self) -> tzinfo | None:
        """That of its policy. None is the server's."""
        return ZoneInfo(self.overview.timezone) if self.overview.timezone else None

    @property
    def regrades_until(self) -> datetime | None:
        until = self.table.regrades_until
        if until is None or until.tzinfo:
            return until
        return until.replace(tzinfo=self.zone).astimezone(self.zone)

    @property
    def held_by_extensions(self) -> int:
        """How many finished marks wait for their student's extension to end."""
        minute = datetime.now(UTC).replace(second=0, microsecond=0)
        return sum(minute <= due for due in self.overview.extended_until)

    @property
    def takes_regrades(self) -> bool:
        until, minute = self.regrades_until, datetime.now(UTC).replace(second=0, microsecond=0)
        return self.table.released and (until is None or minute <= until)


def staff_roles(settings: TermFile) -> dict[str, str]:
    roles: dict[str, str] = {table.id: table.role for table in settings.staff}
    if "instructor" not in roles.values():
        roles[DEFAULT_INSTRUCTOR] = "instructor"
    return roles


class Site:
    """Threads share it."""

    def __init__(self, term_file: Path, course: Path | None = None) -> None:
        self.term_file, self.course = WatchedTermFile(term_file), course
        self.folder = SiteFolder(term_file)
        self.folder.make()
        self.accounts = Accounts(self.folder)
        self.inbox, self.overview = Inbox(self.folder), Overview(self.folder)
        self.catch_up: Callable[[], None] = self._wait_for_the_clerk
        self._records: dict[str, Record] = {}  # these two are by folder
        self._desks: dict[str, MarkingDesk] = {}
        self._opening, self._seating = threading.Lock(), threading.Lock()

    def close(self) -> None:
        for desk in self._desks.values():
            desk.record.close()
        for record in self._records.values():
            record.close()
        self.accounts.close()
        self.inbox.close()
        self.overview.close()

    @property
    def settings(self) -> TermFile:
        return self.term_file.settings

    def term(self) -> SiteTerm:
        return self.overview.term.get() or SiteTerm()

    def assignments(self) -> dict[str, Listed]:
        """By id, in order of due date."""
        tables = {table.folder: table for table in self.settings.assignments}
        listed = {}
        for each in self.term().assignments:
            if each.folder in tables:
                listed[each.id] = Listed(each, tables[each.folder])
        return listed

    def role_of(self, account: Account) -> str:
        """The role that the account has now, or "" if it has left the course."""
        if not account.is_staff:
            return "student" if self.overview.student(account.person) else ""
        if role := staff_roles(self.settings).get(account.person):
            return role
        user = self.accounts.lms_user_of(account) if self.settings.lti else None
        return user.role if user else ""

    def is_staff(self, person: str) -> bool:
        return bool(self.role_of(Account(person, is_staff=True)))

    def folder_of(self, assignment: Listed) -> OutputFolder:
        return OutputFolder(self.term_file.path.parent / assignment.table.folder)

    def record(self, assignment: Listed) -> Record:
        with self._opening:
            if assignment.table.folder not in self._records:
                self._records[assignment.table.folder] = open_record(self.folder_of(assignment))
            return self._records[assignment.table.folder]

    def desk(self, assignment: Listed) -> MarkingDesk:
        """The one desk that the assignment's markers share. Call its `act_for` before deciding."""
        with self._seating:
            if assignment.table.folder not in self._desks:
                desk = MarkingDesk(self.folder_of(assignment).root, DEFAULT_INSTRUCTOR, self.course)
                desk.runs_elsewhere, desk.is_marker = True, self.is_staff
                self._desks[assignment.table.folder] = desk
            return self._desks[assignment.table.folder]

    def _wait_for_the_clerk(self) -> None:
        """Return once the overview shows what has just been changed."""
        asked = time.time()
        self.overview.asked.set(asked)
        while (self.overview.answered.get() or 0) < asked and time.time() < asked + PATIENCE:
            time.sleep(0.05)
