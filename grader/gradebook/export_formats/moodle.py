"""Moodle's grading worksheet, as an export format. `table.py` lists it; it runs on the host."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.columns import ColumnsFile
from grader.gradebook.export_formats.base import BlankGradebook, ExportFormat, GradeItem
from grader.gradebook.sheet import Sheet, read_sheet

# Moodle skips a row whose "Last modified (grade)" is older than the grade that it holds. So once a
# worksheet has been imported, a changed mark in that same worksheet is silently ignored.
HISTORY_COLUMNS = ("Identifier", "Last modified (grade)", "Grade")
_HISTORY_HEADINGS = ("identifier", "lastmodifiedgrade", "grade")


def _find_items(sheet: Sheet) -> Iterator[GradeItem]:
    column, maximum = sheet.column("grade"), sheet.column("maximumgrade")
    if column is not None and sheet.column("identifier") is not None:
        if sheet.column("scale") is not None:
            raise InputError(f"{sheet.path} is graded on a scale. Set the assignment to points.")
        maxima = (row[maximum].strip() for row in sheet.rows.values() if maximum is not None)
        yield GradeItem("Grade", column, next(filter(None, maxima), ""))
        return
    # The export of a course's whole gradebook, which does not say what each item is out of.
    for column, cell in enumerate(sheet.titles):
        match = re.fullmatch(r"(?:[^:]+: )?(.+) \(Real\)", cell, re.I)
        if match and not re.fullmatch(r"(course|category) total", match[1], re.I):
            yield GradeItem(match[1], column, "")


def filled_rows(path: Path, names: ColumnsFile) -> set[tuple[str, ...]]:
    """The cells under HISTORY_COLUMNS, of each row of a worksheet that has a grade."""
    sheet = read_sheet(path, _HISTORY_HEADINGS, ", ".join(HISTORY_COLUMNS), names)
    rows = {history_cells(sheet, row) for row in sheet.rows.values()}
    return {cells for cells in rows if cells[-1]}


def history_cells(sheet: Sheet, row: Sequence[str]) -> tuple[str, ...]:
    columns = [sheet.column(heading) for heading in _HISTORY_HEADINGS]
    return tuple("" if column is None else row[column].strip() for column in columns)


FORMAT = ExportFormat(
    name="moodle",
    find_items=_find_items,
    gradebook_description="the assignment's grading worksheet from Moodle",
    term_description="the course's grades as Moodle exports them, displayed as Real",
    id_kind="moodle",
    blank=BlankGradebook(
        header=("Identifier", "Last modified (grade)", "Grade"),
        row=("Participant {id}", "-", ""),
        grade_column=2,
    ),
    imports_a_row_once=True,
)
