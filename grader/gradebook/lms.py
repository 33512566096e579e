"""Chooses the gradebook to fill in, and the grade item in it, for any export format.

The `export` workflow calls it, on the host. What differs between LMSs is in `export_formats/`.
"""

from collections.abc import Sequence
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.export_formats.base import ExportFormat, GradeItem
from grader.gradebook.roster import Roster, read_roster, roster_of
from grader.gradebook.sheet import Sheet, heading
from grader.model.text import points
from grader.results import ClassResults, StudentRow


def open_gradebook(
    lms: ExportFormat,
    results: ClassResults,
    given: Path | None,
    roster: Path | None,
    item: str | None,
) -> tuple[Roster, GradeItem]:
    """The gradebook to fill in, and the grade item in it.

    It is the file `given`, or else the roster if that is this LMS's gradebook, or else a blank one.
    `item` is the name that the user gave with --item.
    """
    if path := given or roster:
        found = read_roster(path)
        if given or any(lms.find_items(found.sheet)):
            return found, _choose_item(lms, found.sheet, item, (results.title, results.assignment))
    title = item or results.title
    sheet = _blank_sheet(lms, title, results.rows)
    return roster_of(sheet), GradeItem(title, lms.blank.grade_column, "")


def _blank_sheet(lms: ExportFormat, title: str, rows: Sequence[StudentRow]) -> Sheet:
    """A gradebook for when there is none to fill in."""
    ids = [row.ids[lms.id_kind] for row in rows if lms.id_kind in row.ids]
    if lms.id_kind == "username":  # a folder that no LMS named is taken to be named by username
        ids += [row.student for row in rows if not row.ids]
    if not ids:
        raise InputError(
            "The download does not have the ids that the import needs. "
            f"Give --gradebook FILE, with {lms.gradebook_description}."
        )
    body = []
    if lms.blank.first_row:
        maximum = points(rows[0].max_score)
        body.append([cell.format(maximum=maximum) for cell in lms.blank.first_row])
    for id in dict.fromkeys(ids):
        body.append([cell.format(id=id) for cell in lms.blank.row])
    header = [cell.format(title=title) for cell in lms.blank.header]
    return Sheet(Path("the download"), header, dict(enumerate(body, 2)))


def _choose_item(
    lms: ExportFormat, sheet: Sheet, asked: str | None, names: Sequence[str]
) -> GradeItem:
    """The item that was asked for, else the only one, else the one named like the assignment."""
    items = list(lms.find_items(sheet))
    if not items:
        raise InputError(
            f"{sheet.path} has no column for points. Give {lms.gradebook_description}."
        )
    if asked:
        names = [asked]
    elif len(items) == 1:
        return items[0]
    matches = items_named(sheet, items, names)
    if len(matches) == 1:
        return matches[0]
    listed = [sheet.header[item.column] for item in matches] or [item.name for item in items]
    raise InputError(f"Say with --item which of {sheet.path} to fill in: {'; '.join(listed)}.")


def items_named(sheet: Sheet, items: Sequence[GradeItem], names: Sequence[str]) -> list[GradeItem]:
    """The items that have any of the names, ignoring case and punctuation.

    If there is one name, and some items have exactly that name, only those are returned.
    """
    if len(names) == 1 and (exact := [item for item in items if item.name == names[0]]):
        return exact
    wanted = {heading(name) for name in names}
    matches = []
    for item in items:
        if heading(item.name) in wanted or heading(sheet.header[item.column]) in wanted:
            matches.append(item)
    return matches
