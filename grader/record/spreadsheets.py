"""Spreadsheets of adjustments, as a way into the log of decisions.

A row is known by what it says, wherever it stands. Deleting it takes its decision back. Losing a
whole file does not: its rows stand, and one that was in the folder is written again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from grader.errors import InputError
from grader.files import write_atomically
from grader.gradebook.decisions.checks import fault_in
from grader.gradebook.decisions.log import RecordedDecision
from grader.gradebook.decisions.spreadsheet import COLUMNS, Adjustment, as_row, read_adjustments
from grader.gradebook.sheet import sheet_text
from grader.gradebook.students import Directory, Student
from grader.record.inputs import InputPaths, note_gone
from grader.record.record import Record


@dataclass(frozen=True)
class Spreadsheets:
    """What the files say now, beside what the record has from them."""

    rows: list[Adjustment]
    added: list[Adjustment]
    deleted: list[RecordedDecision]
    lost: list[RecordedDecision]  # the rows of files that were in the folder, and are gone


def read_spreadsheets(record: Record, paths: InputPaths) -> Spreadsheets:
    """Read the files, and compare their rows with those in the record, which is not changed."""
    recorded = record.decisions.rows()
    repairs = {e.decision.file: e.decision.attachment for e in recorded if e.decision.attachment}
    rows, present, away = [], set(), set()
    for path in paths.adjustments:
        if path.is_file():
            rows += read_adjustments(path, repairs)
            present.add(record.folder.path_to(path))
        else:
            note_gone(record, path)
            away.add(record.folder.path_to(path))
    # For a recorded row, `step` is the row's id and `marker` is its file's path.
    ids, known = {row.id for row in rows}, {each.step for each in recorded}
    # A file has been renamed, or saved in another format, if its rows or its name live on.
    stems = {PurePosixPath(file).with_suffix("") for file in present}
    alive = present | {each.marker for each in recorded if each.step in ids}
    deleted, lost = [], []
    for each in recorded:
        if each.step in ids or each.marker in away:
            continue
        file = PurePosixPath(each.marker)
        is_inside = len(file.parts) == 1 and file.name.lower().startswith("adjustments")
        if is_inside and each.marker not in alive and file.with_suffix("") not in stems:
            lost.append(each)
        else:
            deleted.append(each)
    return Spreadsheets(rows, [row for row in rows if row.id not in known], deleted, lost)


def take_in_spreadsheets(record: Record, sheets: Spreadsheets) -> None:
    """Record the files' rows as decisions, and take back those whose rows were deleted."""
    now, seen = datetime.now(UTC), set()
    for row in sheets.rows:
        if row.id not in seen:  # one marker may have begun from a copy of another's file
            seen.add(row.id)
            if row.attachment is not None:
                record.blobs.put(row.attachment)
            file = record.folder.path_to(row.path)
            record.decisions.put_row(row.id, row.decision, file, row.line, now)
    for each in sheets.deleted:
        record.decisions.delete_row(each.step)


def check_rows(record: Record, rows: Sequence[Adjustment], students: Sequence[Student]) -> None:
    """Raise InputError for the first row that cannot be meant. Take the rows in before this."""
    if not rows:
        return
    course, directory = record.course(), Directory(students)
    evidence = record.evidence(course.outline)
    outsiders = {student.id for student in students if not student.in_class}
    first_lines: dict[tuple[object, ...], int] = {}
    for row in rows:
        decision = row.decision
        if decision.action == "void":
            continue
        try:
            meaning = directory.find(decision.student)
        except LookupError as error:
            raise _refusal(row, str(error)) from error
        if decision.action == "id":
            continue
        for student in set(meaning.students) - outsiders:
            if fault := fault_in(decision, record.mark(student), course, evidence):
                raise _refusal(row, fault)
            said = (row.path, student, decision.submission, decision.points, decision.text)
            if decision.action == "add" and first_lines.setdefault(said, row.line) != row.line:
                repeated = f"this repeats line {first_lines[said]}"
                raise _refusal(row, f"{repeated}. To add both, vary the comment")


def restore_spreadsheets(record: Record, lost: Sequence[RecordedDecision]) -> None:
    """Write lost files again, and start an empty one for the markers if the folder has none."""
    by_file: dict[Path, list[list[str]]] = {}
    for each in lost:
        path = (record.folder.root / each.marker).with_suffix(".csv")
        by_file.setdefault(path, []).append(as_row(each.decision))
    for path, rows in by_file.items():
        write_atomically(path, sheet_text([COLUMNS, *rows]))
        record.notices.append(
            f"{path} was gone, so it was written again from the record. To take a decision back, "
            "delete its row."
        )
    if not any(record.folder.root.glob("[Aa]djustments*")):
        write_atomically(record.folder.adjustments, sheet_text([COLUMNS]))


def _refusal(row: Adjustment, fault: str) -> InputError:
    return InputError(f"{row.path}, line {row.line}: {fault}.")
