"""Turns an output folder's marks into the files that an LMS imports.

`grader export` calls it. To add a format, see `gradebook/export_formats/`.
"""

import io
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from grader.errors import InputError
from grader.files import write_atomically
from grader.gradebook.attempts import hash_of
from grader.gradebook.columns import ColumnsFile
from grader.gradebook.export import FilledGradebook, fill
from grader.gradebook.export_formats import FormatName
from grader.gradebook.export_formats.base import ExportFormat, GradeItem
from grader.gradebook.export_formats.moodle import filled_rows
from grader.gradebook.export_formats.table import FORMATS
from grader.gradebook.lms import open_gradebook
from grader.gradebook.mark import Mark
from grader.gradebook.students import ReturnAddress, Student
from grader.record.deliveries import Delivery
from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from grader.record.record import Record
from grader.record.term_folder import TermFolder
from grader.results import StudentRow
from grader.workflows.deadlines import refuse_while_open
from grader.workflows.publishing import publish, report_of
from grader.workflows.term import refresh_allowances
from grader.workflows.up_to_date import check_assignments, check_class_files

DAYS_IN_DOUBT = "its late days depend on an earlier mark of the term, which needs review"
_SHARED = "the LMS would not give it to this member of the team alone"
_NO_ADDRESS = "their work was not in a download from this LMS"


@dataclass(frozen=True)
class Export:
    marks_file: Path
    reports_zip: Path
    item: GradeItem
    filled: FilledGradebook
    students: int  # how many the folder has, exported or not
    had_gradebook: bool  # otherwise a blank one was made up
    return_by_hand: dict[str, str]  # students whose report the LMS would not give them, and why
    skipped_on_reimport: list[str]  # rows that the LMS ignores if it has had this file before
    feedback_advice: str  # what to tell the class about opening their reports
    notices: list[str]


@dataclass(frozen=True)
class _PackedReports:
    content: bytes
    hashes: dict[str, str]  # of each student's report
    by_hand: dict[str, str]


def is_term(out: Path) -> bool:
    """Whether `grader term` wrote the folder, so that `workflows/term.py` must export it."""
    return TermFolder(out).exists()


def export(
    out: Path,
    to: FormatName,
    gradebook: Path | None = None,
    item: str | None = None,
    zero_missing: bool = False,
    open_hidden: bool = False,
    as_graded: bool = False,
) -> Export:
    """Fill in `item` of the gradebook, or else of the roster that `grade` was given.

    With `open_hidden`, the zip holds the reports that show the hidden cases, and is kept apart.
    With `as_graded`, it does not matter that the assignment has changed since grading.
    """
    folder, lms = OutputFolder(out), FORMATS[to]
    with closing(open_record(folder)) as record, folder.locked():
        graded_with = check_class_files(record)
        if not as_graded:
            check_assignments([record])
        refresh_allowances(record)
        if zero_missing and any(student.unfetched for student in record.students.all()):
            raise InputError(
                "--zero-missing could give 0 to someone whose work could not be fetched. "
                "Run `grader grade` again first."
            )
        if open_hidden:
            refuse_while_open(record)
        results = publish(record)
        if not results.rows:
            raise InputError(f"{out} has no marks yet: no run of `grader grade` has finished.")
        roster, grade_item = open_gradebook(lms, results, gradebook, graded_with, item)
        withheld = {}
        for row in results.rows:
            if row.days_late and record.students.allowance(row.student).is_uncertain:
                withheld[row.student] = DAYS_IN_DOUBT
        outsiders = {each.id: each.person for each in record.students.all() if not each.in_class}
        filled = fill(lms, roster, grade_item, results.rows, zero_missing, withheld, outsiders)
        packed = _pack_reports(record, lms, filled.exported, open_hidden)
        reports_zip = folder.exported_reports(to)
        if open_hidden:
            reports_zip = folder.exported_opened_reports(to)
        write_atomically(reports_zip, packed.content)
        write_atomically(folder.exported_marks(to), filled.text)
        now = datetime.now(UTC)
        record.deliveries.add(
            Delivery(row.student, lms.name, now, row.score, packed.hashes[row.student])
            for row in filled.exported
        )
        skipped = []
        if lms.imports_a_row_once:
            skipped = _rows_filled_before(record, lms, roster.sheet.names)
    return Export(
        marks_file=folder.exported_marks(to),
        reports_zip=reports_zip,
        item=grade_item,
        filled=filled,
        students=len(results.rows),
        had_gradebook=roster.sheet.path in (gradebook, graded_with),
        return_by_hand=packed.by_hand,
        skipped_on_reimport=skipped,
        feedback_advice=lms.feedback_advice,
        notices=record.take_notices(),
    )


def _pack_reports(
    record: Record, lms: ExportFormat, rows: Sequence[StudentRow], opened: bool
) -> _PackedReports:
    """Zip the reports under the paths by which the LMS hands each to the right students.

    A report that has no such path is named for its student, and must be returned by hand.
    """
    packed, by_hand = io.BytesIO(), {}
    hashes: dict[str, str] = {}
    exported = {row.student for row in rows}
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for mark in filter(None, (record.mark(row.student) for row in rows)):
            student = mark.student
            if student.id in hashes:
                continue  # their team's report is packed
            report, readers = _own_report(record, mark, opened), [student.id]
            address = _private_address(student, lms)
            is_whole_team = bool(student.teammates) and exported.issuperset(student.teammates)
            if address is None and is_whole_team:
                shared = _team_report(record, mark, lms, opened)
                if shared:
                    address, report = shared
                    readers += student.teammates
            hashes |= dict.fromkeys(readers, hash_of(report))
            if address:
                name, report = address.path, lms.report_preface + report
            else:
                name = f"{student.id}.html"
                by_hand[student.id] = _SHARED if student.teammates else _NO_ADDRESS
            archive.writestr(zipfile.ZipInfo(name), report, archive.compression)
    return _PackedReports(packed.getvalue(), hashes, by_hand)


def _private_address(student: Student, lms: ExportFormat) -> ReturnAddress | None:
    """The student's address in this LMS, unless a file that is put there reaches teammates too."""
    address = student.return_address
    if address is None or address.lms != lms.name:
        return None
    return None if address.is_shared and student.teammates else address


def _own_report(record: Record, mark: Mark, opened: bool) -> bytes:
    if opened and mark.run_key and record.runs.feedback(mark.run_key, opened) is None:
        raise InputError(
            f"{mark.student.id} has no opened report for their present mark. "
            "Run `grader grade` again with --open-hidden."
        )
    return report_of(record, mark, opened).encode()


def _team_report(
    record: Record, mark: Mark, lms: ExportFormat, opened: bool
) -> tuple[ReturnAddress, bytes] | None:
    """One report for the whole team, unless any member's holds something of their own."""
    members = [mark, *filter(None, map(record.mark, mark.student.teammates))]
    for address in (member.student.return_address for member in members):
        if address and address.is_shared and address.lms == lms.name:
            reports = {report_of(record, member, opened, for_team=True) for member in members}
            return (address, reports.pop().encode()) if len(reports) == 1 else None
    return None


def _rows_filled_before(record: Record, lms: ExportFormat, names: ColumnsFile) -> list[str]:
    """Remember the worksheet's rows. Return those that an earlier export gave another mark."""
    earlier = {each.cells for each in record.deliveries.to(lms.name) if each.cells}
    now, rows = datetime.now(UTC), filled_rows(record.folder.exported_marks(lms.name), names)
    record.deliveries.add(Delivery("", lms.name, now, None, cells=row) for row in rows - earlier)
    replaced = {cells[:2] for cells in earlier - rows}
    return sorted(cells[0] for cells in rows if cells[:2] in replaced)
