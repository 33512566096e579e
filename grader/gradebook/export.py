"""Writes one assignment's marks into a column of a gradebook.

The `export` workflow calls this, for any format in `export_formats/`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from grader.errors import InputError
from grader.gradebook.export_formats.base import ExportFormat, GradeItem
from grader.gradebook.join import GIVEN, Joined, join
from grader.gradebook.roster import Person, Roster
from grader.gradebook.sheet import Sheet, number, sheet_text
from grader.model.reason import ReasonCode
from grader.model.text import points
from grader.results import StudentRow

EXCUSED = ("ex", "exempt", "excused")
_SAY_WHICH = "Give the one that should not count an `id` adjustment of none, and grade again"
_DRAFT = "needs_review: a draft in Moodle. Grade again with this worksheet as --roster"


@dataclass(frozen=True)
class FilledGradebook:
    text: str
    maximum: float
    exported: list[StudentRow]
    held: dict[str, str]  # students whose mark is not in the file, and why
    unjoined: dict[str, str]
    absent: list[Person]
    remarks: list[str]


def fill(
    lms: ExportFormat,
    roster: Roster,
    item: GradeItem,
    rows: Sequence[StudentRow],
    zero_missing: bool,
    withheld: Mapping[str, str] | None = None,
    outsiders: Mapping[str, Person] | None = None,
) -> FilledGradebook:
    """Write the final marks into the item's column. A cell that is given no mark stays as it was.

    `withheld` gives students whose marks must be left out, with the reason for each. With
    `zero_missing`, those who did not submit get 0 where their cell is empty. The rows of
    `outsiders`, who were taken out of the class, are left as they are.
    """
    sheet, maximum = roster.sheet, maximum_of(roster, item, rows[0].max_score)
    students = {row.student: Person(row.name, row.ids) for row in rows}
    joined = join({**(outsiders or {}), **students}, roster.people)
    if zero_missing and joined.unjoined:
        raise InputError(
            f"--zero-missing could give 0 to someone who did submit: {min(joined.unjoined)} is not "
            f"matched to a row of {sheet.path}. Export without it to see why."
        )
    cells = {line: list(row) for line, row in sheet.rows.items()}
    held: dict[str, str] = {}
    exported, remarks = [], []
    rivals = _second_submissions(joined)
    for row in rows:
        if withheld and row.student in withheld:
            held[row.student] = withheld[row.student]
        elif row.status != "graded" or row.score is None:
            held[row.student] = why_not_final(row)
        elif line := joined.lines.get(row.student):
            old, new = cells[line][item.column].strip(), scaled(row.score, row.max_score, maximum)
            theirs = [cells[each] for each in roster.lines[line]]  # one for each of their sections
            if line in rivals and GIVEN not in row.ids:
                held[row.student] = f"{rivals[line]} may be their work too. {_SAY_WHICH}"
                continue
            if roster.people[line].is_draft and not row.settled:
                held[row.student] = _DRAFT
                continue
            if any(each[item.column].strip().lower() in EXCUSED for each in theirs):
                held[row.student] = "the gradebook excuses them"
                continue
            if any(map(str.isdigit, old)) and not is_same_number(old, new):
                remarks.append(f"{row.student}: {new} replaces {old}")
            if row.score > row.max_score:
                remarks.append(f"{row.student}: {new} is over the maximum; the LMS may refuse it")
            for each in theirs:
                each[item.column] = new
            exported.append(row)
    if zero_missing:
        for line in joined.absent:
            _zero_if_empty([cells[each] for each in roster.lines[line]], item.column)
    if lms.uneven_team_advice:
        remarks += [f"{team}: {lms.uneven_team_advice}" for team in _uneven_teams(rows)]
    text = gradebook_text(lms, sheet, cells.values())
    absent = [roster.people[line] for line in joined.absent]
    return FilledGradebook(text, maximum, exported, held, joined.unjoined, absent, remarks)


def _second_submissions(joined: Joined) -> dict[int, str]:
    """The unjoined submissions that can only belong to one line, by that line.

    Another submission has that line too, as when work came by email and was uploaded later.
    """
    by_line = {}
    for id in joined.unjoined:
        if len(joined.candidates[id]) == 1:
            (line,) = joined.candidates[id]
            by_line[line] = id
    return by_line


def _zero_if_empty(rows: Sequence[list[str]], column: int) -> None:
    if not any(row[column].strip() for row in rows):
        for row in rows:
            row[column] = "0"


def why_not_final(row: StudentRow) -> str:
    for code, text in zip(row.reasons, row.review, strict=False):
        if code in (ReasonCode.OUT_OF_DATE, ReasonCode.NOT_RUN, ReasonCode.NOT_FETCHED):
            return f"{row.status}: {text}"
    return row.status


def _uneven_teams(rows: Sequence[StudentRow]) -> list[str]:
    """The teams whose members do not all have the same mark."""
    marks = defaultdict(set)
    for row in rows:
        if row.group:
            marks[row.group].add((row.score, row.status))
    return [team for team, theirs in marks.items() if len(theirs) > 1]


def gradebook_text(lms: ExportFormat, sheet: Sheet, rows: Iterable[Sequence[str]]) -> str:
    """The file to import: the sheet's header over these rows."""
    separator = ","
    if lms.keeps_semicolons and sheet.separator == ";":
        separator = ";"
    return sheet_text([sheet.header, *rows], separator)


def maximum_of(roster: Roster, item: GradeItem, otherwise: float) -> float:
    try:
        maximum = number(item.maximum) if item.maximum else otherwise
    except ValueError as error:
        raise InputError(f"{roster.sheet.path}, the maximum of {item.name}: {error}.") from error
    if maximum <= 0:
        raise InputError(f"{item.name} is out of 0 in {roster.sheet.path}. Give it its points.")
    return maximum


def scaled(score: float, out_of: float, maximum: float) -> str:
    """The score as a share of `maximum`, rounded half up to two decimals."""
    exact = Decimal(str(score)) * Decimal(str(maximum)) / Decimal(str(out_of or 1))
    return points(float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP)))


def is_same_number(old: str, new: str) -> bool:
    try:
        return number(old) == float(new)
    except ValueError:
        return False
