"""Fills in a gradebook's columns for all of a term's assignments, and for its total.

The `export` workflow calls it, on the host, for any format in `export_formats/`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.export import EXCUSED, gradebook_text, is_same_number, maximum_of, scaled
from grader.gradebook.export_formats.base import ExportFormat, GradeItem
from grader.gradebook.join import join
from grader.gradebook.lms import items_named
from grader.gradebook.roster import Person, Roster, roster_of
from grader.gradebook.sheet import Sheet
from grader.gradebook.term.results import TermMark, TermResults, TermStudent
from grader.gradebook.term.settings import AssignmentTable
from grader.model.text import points

TOTAL = "Term total"


@dataclass(frozen=True)
class Column:
    """A column of the gradebook, and what goes in it."""

    item: GradeItem
    maximum: float
    place: int | None  # of the assignment in the term; None for the total


@dataclass(frozen=True)
class FilledTerm:
    text: str
    columns: list[Column]
    exported: int  # students none of whose marks is held back
    held: list[str]
    unjoined: list[str]
    remarks: list[str]


def blank_gradebook(
    lms: ExportFormat, term: TermResults, tables: Sequence[AssignmentTable], total: str | None
) -> tuple[Roster, list[Column]]:
    """The least file that the LMS imports, with a column for each assignment and the total."""
    ids = [each.ids[lms.id_kind] for each in term.students if lms.id_kind in each.ids]
    if not ids:
        raise InputError(
            "The term does not have the ids that the import needs. "
            f"Give --gradebook FILE, with {lms.term_description or lms.gradebook_description}."
        )
    first, columns = lms.blank.grade_column, []
    titles = [assignment.title for assignment in term.assignments]
    for place, (assignment, table) in enumerate(zip(term.assignments, tables, strict=True)):
        name = assignment.title if titles.count(assignment.title) == 1 else assignment.id
        item = GradeItem(table.item or name, first + place, "")
        columns.append(Column(item, table.points or assignment.max_score, place))
    columns.append(Column(GradeItem(total or TOTAL, first + len(columns), ""), 100, None))
    names = [column.item.name for column in columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"Two columns would be named {twice[0]}. Give one another `item` in the term file."
        )

    def widened(cells: Sequence[str], id: str = "") -> list[str]:
        """A row of the blank file, with its one grade cell repeated for each of our columns."""
        grades = [
            cells[first].format(title=c.item.name, maximum=points(c.maximum)) for c in columns
        ]
        others = [cell.replace("{id}", id) for cell in cells]
        return [*others[:first], *grades, *others[first + 1 :]]

    body = [widened(lms.blank.first_row)] if lms.blank.first_row else []
    body += [widened(lms.blank.row, id) for id in ids]
    sheet = Sheet(Path("the term"), widened(lms.blank.header), dict(enumerate(body, 2)))
    return roster_of(sheet), columns


def find_columns(
    lms: ExportFormat,
    roster: Roster,
    term: TermResults,
    tables: Sequence[AssignmentTable],
    total: str | None,
) -> list[Column]:
    """Find the gradebook's column for each assignment, and for the total.

    Raises InputError unless each assignment has a column of its own. The total needs one only if
    `total` names it.
    """
    sheet = roster.sheet
    items = list(lms.find_items(sheet))
    if not items:
        wanted = lms.term_description or lms.gradebook_description
        raise InputError(f"{sheet.path} has no column for points. Give {wanted}.")
    listed = "; ".join(item.name for item in items)
    columns: list[Column] = []
    for place, (assignment, table) in enumerate(zip(term.assignments, tables, strict=True)):
        names = [table.item] if table.item else [assignment.title, assignment.id]
        found = items_named(sheet, items, names)
        if len(found) > 1 and not table.item:
            found = items_named(sheet, items, [assignment.id]) or found
        if len(found) != 1 or found[0] in [column.item for column in columns]:
            raise InputError(
                f"{sheet.path} has no single column for {assignment.id}. Give that assignment an "
                f"`item` in the term file, from: {listed}."
            )
        maximum = maximum_of(roster, found[0], table.points or assignment.max_score)
        columns.append(Column(found[0], maximum, place))
    found = items_named(sheet, items, [total or TOTAL])
    if len(found) == 1 and found[0] not in [column.item for column in columns]:
        columns.append(Column(found[0], maximum_of(roster, found[0], 100), None))
    elif total:
        raise InputError(f"total_item must be a free column of {sheet.path}, from: {listed}.")
    return columns


def fill_term(
    lms: ExportFormat, roster: Roster, columns: list[Column], term: TermResults
) -> FilledTerm:
    """Write the term's marks into the gradebook. A cell that is given no mark stays as it was."""
    people = {each.student: Person(each.name, each.ids) for each in term.students}
    joined = join(people, roster.people)
    cells = {line: list(row) for line, row in roster.sheet.rows.items()}
    held, remarks, exported = [], [], 0
    for student in term.students:
        if student.student not in joined.lines:
            continue
        rows = [cells[line] for line in roster.lines[joined.lines[student.student]]]
        reasons = dict(_reasons_to_hold(student, columns, rows))
        for column in columns:
            old = rows[0][column.item.column].strip()
            new = _cell(lms, term, student, column)
            # The total is held back whenever any mark is.
            is_held = bool(reasons) if column.place is None else column.place in reasons
            if is_held or not new:
                continue
            if any(map(str.isdigit, old)) and not is_same_number(old, new):
                remarks.append(f"{student.student}, {column.item.name}: {new} replaces {old}")
            for row in rows:
                row[column.item.column] = new
        for place, reason in reasons.items():
            held.append(f"{student.student}, {term.assignments[place].id} and the total: {reason}")
        if not reasons:
            exported += 1
    unjoined = [f"{student} {why}" for student, why in joined.unjoined.items()]
    text = gradebook_text(lms, roster.sheet, cells.values())
    return FilledTerm(text, columns, exported, held, unjoined, remarks)


def _reasons_to_hold(
    student: TermStudent, columns: Sequence[Column], rows: Sequence[list[str]]
) -> Iterator[tuple[int, str]]:
    """The places of the marks that must not go into the gradebook yet, and why."""
    days_in_doubt = False
    for column in columns:
        if column.place is None:
            continue
        mark = student.marks[column.place]
        old = [row[column.item.column].strip().lower() for row in rows]
        if reason := mark.doubt or _disagreement(mark, old):
            yield column.place, reason
            days_in_doubt = student.late_days > 0
        elif days_in_doubt and mark.days_late:
            yield column.place, "Its late days depend on an earlier mark that is held back."


def _disagreement(mark: TermMark, old: Sequence[str]) -> str:
    """How the gradebook's present cells contradict the term's mark, or nothing if they do not."""
    if mark.state != "excused" and any(cell in EXCUSED for cell in old):
        return "The gradebook excuses them, but the term file does not."
    if mark.state == "missing":
        for cell in old:
            if any(digit in cell for digit in "123456789"):
                return f"The gradebook has {cell}, but the term has no submission."
    return ""


def _cell(lms: ExportFormat, term: TermResults, student: TermStudent, column: Column) -> str:
    if column.place is None:
        return "" if student.total is None else scaled(student.total, 100, column.maximum)
    mark = student.marks[column.place]
    if mark.state == "excused":
        return lms.excused
    return scaled(mark.score, term.assignments[column.place].max_score, column.maximum)
