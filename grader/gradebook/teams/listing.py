"""Reads the file of teams: a row for each member, as an LMS exports it, or a row for each group.

The option and the headings say "group", as the systems do.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.columns import how_to_name
from grader.gradebook.roster import GROUP_HEADINGS, ROSTER_HEADINGS, Person, people_in
from grader.gradebook.sheet import Sheet, heading, read_sheet

MAX_MEMBERS = 100

_MEMBERS = ("members", "groupmembers", "teammembers", "students", "member")
_NUMBERED = {f"{word}{n}" for word in ("member", "student", "partner") for n in range(1, 21)}
_HEADINGS = {*GROUP_HEADINGS, *ROSTER_HEADINGS, *_MEMBERS, *_NUMBERED}


@dataclass(frozen=True)
class ListedMember:
    """One member, as the file gives them."""

    team: str
    line: int
    label: str  # an id or a name
    person: Person  # has no name and no ids, if the file does not say which the label is


def read_teams(path: Path) -> list[ListedMember]:
    """Every member that the file lists. A student whose group is left blank works alone."""
    sheet = read_sheet(path, _HEADINGS, "Group, Username, Email, Members")
    group_column = sheet.column(*GROUP_HEADINGS)
    if group_column is None:
        raise InputError(f"{path} has no column headed Group. {how_to_name(path, 'group')}")
    numbered_columns = [n for n, cell in enumerate(sheet.header) if heading(cell) in _NUMBERED]
    members_column = sheet.column(*_MEMBERS)
    if numbered_columns:
        listed = _by_group(sheet, group_column, numbered_columns)
    elif members_column is not None:
        listed = _by_group(sheet, group_column, [members_column])
    else:
        listed = _by_member(sheet)
    # Blackboard makes a group's code from its title, by which its download names the work.
    listed = [replace(each, team=each.team.replace("_gc_", " ")) for each in listed]
    if not listed:
        raise InputError(
            f"{path} puts nobody in a team. Beside Group it needs a column such as Username, "
            f"Email or Members. {how_to_name(path, 'username')}"
        )
    return listed


def _by_member(sheet: Sheet) -> list[ListedMember]:
    listed = []
    for line, person in people_in(sheet).items():
        if person.group and person.ids:
            label = next(iter(person.ids.values()))
            listed.append(ListedMember(person.group, line, label, Person(person.name, person.ids)))
        elif person.group:
            listed.append(ListedMember(person.group, line, person.name, Person("", {})))
    return listed


def _by_group(sheet: Sheet, group_column: int, columns: list[int]) -> list[ListedMember]:
    listed = []
    for line, row in sheet.rows.items():
        group = " ".join(row[group_column].split())
        labels = []
        for column in columns:
            labels += _labels(row[column], may_be_several=len(columns) == 1)
        if labels and not group:
            raise InputError(f"{sheet.path}, line {line}: the team of {labels[0]} has no name.")
        listed += [ListedMember(group, line, label, Person("", {})) for label in labels]
    return listed


def _labels(cell: str, may_be_several: bool) -> list[str]:
    """The ids or names in a cell.

    A name may hold a comma, so commas separate members only in a cell with no semicolon or newline.
    """
    pieces = [cell]
    if may_be_several:
        pieces = re.split(r"[;\n]" if re.search(r"[;\n]", cell) else ",", cell)
    return [" ".join(piece.split()).lstrip("#'") for piece in pieces if piece.strip()]
