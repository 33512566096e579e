"""Keeps the records, their rendered files and the overview in step with what has happened.

It runs no student's code and needs no sandbox, so it carries on while Docker is down.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.gradebook.term.settings import AssignmentTable, TermFile
from grader.record.folder import FolderBusy
from grader.record.inputs import input_paths
from grader.record.record import Record
from grader.record.site.folder import SiteFolder
from grader.record.site.inbox import RECEIVED, Inbox, Receipt
from grader.record.site.overview import Overview
from grader.workflows.publishing import Publisher
from grader.workflows.site.folders import open_or_start, take_in_class_files
from grader.workflows.site.followed import FollowedAssignment
from grader.workflows.site.standings import assemble, overview_of
from grader.workflows.site.term_file import WatchedTermFile, signature
from grader.workflows.site.troubles import noting_trouble
from grader.workflows.site.uploads import record_uploads
from grader.workflows.term import Term, allowances_of

PAUSE = 0.2  # seconds between looks for something to do
MAX_AGE = 600  # seconds, after which the overview is made again, since a due date may have passed
BATCH = 50  # uploads in one transaction


class Clerk:
    def __init__(self, term_file: Path, course: Path | None) -> None:
        self._file, self._course = WatchedTermFile(term_file), course
        folder = SiteFolder(term_file)
        folder.make()
        self._inbox, self._overview = Inbox(folder), Overview(folder)
        self._followed: dict[str, FollowedAssignment] = {}  # these three are by folder
        self._publishers: dict[str, Publisher] = {}
        self._class_files: dict[str, object] = {}  # as they were when last taken in
        self._worked_out_from: object = None
        self._is_starting = False

    def start(self) -> Term:
        """Open every folder, and work out the term. Unlike later rounds, this raises any fault."""
        self._is_starting = True
        try:
            settings = self._file.settings
            self._open_folders(settings)
            return self._work_out_term(settings)
        finally:
            self._is_starting = False

    def close(self) -> None:
        for publisher in self._publishers.values():
            publisher.close()
        for followed in self._followed.values():
            followed.record.close()
        self._inbox.close()
        self._overview.close()

    def run(self, stop: threading.Event) -> None:
        """Each job has a thread, so that writing a large class's reports holds up no upload."""

        def repeat(job: Callable[[], None], rest: int) -> None:
            """After each round, rest for so many times as long as it took, unless a page waits."""
            while not stop.wait(PAUSE):
                began = time.monotonic()
                with self._trying("The clerk"):
                    job()
                until = time.monotonic() + rest * max(time.monotonic() - began, PAUSE)
                while time.monotonic() < until and not self._is_asked() and not stop.wait(PAUSE):
                    pass
            job()

        with self._trying("The clerk"):
            self._open_folders(self._file.settings)
        jobs = ((self.record_uploads, 0), (self.catch_up, 2), (self.write_reports, 2))
        threads = [threading.Thread(target=repeat, args=job) for job in jobs]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def record_uploads(self) -> None:
        waiting: dict[str, list[Receipt]] = defaultdict(list)
        with self._trying("The inbox"):
            for receipt in self._inbox.at_stage(RECEIVED):
                waiting[receipt.assignment].append(receipt)
        if not waiting:
            return
        for followed in list(self._followed.values()):
            record = followed.record
            with self._trying(f"Storing uploads in {record.folder.root}"):
                receipts = waiting[record.outline.assignment]
                for start in range(0, len(receipts), BATCH):
                    batch = receipts[start : start + BATCH]
                    record_uploads(record, self._inbox, self._overview, batch)

    def catch_up(self) -> None:
        """Take in the files that have changed, and work out the term again if need be."""
        asked, settings = self._overview.asked.get(), self._file.settings
        self._open_folders(settings)
        roster = signature(self._file.path.parent / settings.roster) if settings.roster else ()
        sources = (settings, roster, dict(self._class_files), asked, time.time() // MAX_AGE)
        has_changed = sources != self._worked_out_from
        with self._trying("Reading the records"):
            has_changed |= any(each.is_behind for each in self._followed.values())
        if has_changed:
            self._worked_out_from = sources
            with self._trying("The term"):
                self._work_out_term(settings)
        self._overview.answered.set(asked)

    def write_reports(self) -> None:
        """Bring each folder's reports and grades.csv up to date."""
        for folder, followed in list(self._followed.items()):
            if followed.rows:
                self._publish(followed.record, self._publishers[folder])

    def _is_asked(self) -> bool:
        return self._overview.asked.get() != self._overview.answered.get()

    def _open_folders(self, settings: TermFile) -> None:
        for folder in self._followed.keys() - {table.folder for table in settings.assignments}:
            del self._followed[folder]
        for table in settings.assignments:
            with self._trying(table.folder):
                if table.folder not in self._followed:
                    record = open_or_start(self._file.path, settings, table, self._course)
                    self._publishers[table.folder] = Publisher(record)
                    self._followed[table.folder] = FollowedAssignment(record)
                self._take_in_class_files(self._followed[table.folder].record, settings, table)

    def _take_in_class_files(
        self, record: Record, settings: TermFile, table: AssignmentTable
    ) -> None:
        paths = input_paths(record)
        files = (paths.roster, paths.policy, paths.teams, *paths.adjustments)
        signatures = [signature(path) for path in files if path]
        now = (settings.roster, table.policy, table.teams, signatures)
        if now != self._class_files.get(table.folder):
            take_in_class_files(record, self._file.path, settings, table)
            self._class_files[table.folder] = now

    def _work_out_term(self, settings: TermFile) -> Term:
        for followed in self._followed.values():
            followed.catch_up()
        term = assemble(self._file.path, settings, self._followed)
        allowances = allowances_of(term)
        for assignment in term.assignments:
            record = self._followed[assignment.table.folder].record
            if not record.students.has_allowances(allowances[assignment.id]):
                record.students.set_allowances(allowances[assignment.id])
            if record.settings.term_file.get() != record.folder.path_to(self._file.path):
                record.settings.term_file.set(record.folder.path_to(self._file.path))
        self._overview.save(*overview_of(term, self._followed))
        return term

    def _publish(self, record: Record, publisher: Publisher) -> None:
        with self._trying(f"Writing the reports in {record.folder.root}"), suppress(FolderBusy):
            if publisher.is_behind:
                with record.folder.locked(patience=0):
                    publisher.catch_up()

    @contextmanager
    def _trying(self, subject: str) -> Iterator[None]:
        if self._is_starting:
            yield
        else:
            with noting_trouble(self._overview, subject):
                yield
