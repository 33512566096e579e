"""Canvas's gradebook, as an export format. `table.py` lists it; it runs on the host."""

import re
from collections.abc import Iterator

from grader.gradebook.export_formats.base import BlankGradebook, ExportFormat, GradeItem
from grader.gradebook.roster import points_possible
from grader.gradebook.sheet import Sheet


def _find_items(sheet: Sheet) -> Iterator[GradeItem]:
    maximum = points_possible(sheet)
    for column, cell in enumerate(sheet.titles):
        if match := re.fullmatch(r"(.+?) ?\(\d+\)", cell):
            yield GradeItem(match[1], column, maximum[column].strip() if maximum else "")


FORMAT = ExportFormat(
    name="canvas",
    find_items=_find_items,
    gradebook_description="the gradebook that Canvas exports",
    id_kind="canvas",
    blank=BlankGradebook(
        header=("Student", "ID", "Section", "{title}"),
        row=("", "{id}", "", ""),
        grade_column=3,
        first_row=("    Points Possible", "", "", "{maximum}"),
    ),
    excused="EX",
    # Canvas reads the decimal commas in its other columns only if the separator is a semicolon.
    keeps_semicolons=True,
    # Canvas gives a returned file the name of the one that the student handed in.
    report_preface=(
        b"<!--\n\n  This is your feedback. To read it, rename this file to feedback.html,\n"
        b"  and open it in a web browser.\n\n-->\n"
    ),
    uneven_team_advice=(
        "its members' marks differ. Before you import, tick \"Assign grades to each student "
        'individually" in the assignment, or Canvas gives them all one mark'
    ),
    feedback_advice=(
        "Canvas names each report after the student's own file, such as solution.py. Tell the "
        "class to download the file in the comment, rename it to feedback.html, and open it."
    ),
)
