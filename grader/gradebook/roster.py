"""The people in a class list or an exported gradebook, and the ids that they have there.

The `grade`, `export` and `term` workflows read rosters here, on the host.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.sheet import Sheet, heading, read_sheet
from grader.intake.attempt import words

# The headings of each kind of id, the most telling kind first.
IDS = {
    "brightspace": ("brightspaceid", "brightspaceuserid"),
    "canvas": ("canvasid", "canvasuserid"),
    "moodle": (),
    "moodle_user": (),
    "username": ("username", "sisloginid", "loginid", "login", "netid"),
    "email": ("email", "emailaddress"),
    "github": ("githubusername", "github"),
    "id": (
        *("orgdefinedid", "sisuserid", "studentid", "studentnumber", "idnumber", "sid"),
        *("id", "identifier"),
    ),
}
_FIRST = ("firstname", "givenname", "first")
_LAST = ("lastname", "familyname", "surname", "last")
_WHOLE = ("fullname", "name", "studentname", "student")
_MOODLE_HEADINGS = ("status", "lastmodifiedsubmission", "duedate", "cutoffdate")
_TEST_STUDENT = ("student test", "studenttest", "teststudent")  # by `name_key`
GROUP_HEADINGS = ("groupname", "group", "teamname", "team", "groupcode")
_SECTION = ("labsection", "section", "sections", "sectionname", "tutorial", "tutorialgroup")
ROSTER_EXAMPLE = "Username, Email, Student ID, First name, Last name"
ROSTER_HEADINGS = {*_FIRST, *_LAST, *_WHOLE, *(each for kind in IDS.values() for each in kind)}


@dataclass(frozen=True)
class Person:
    name: str
    ids: Mapping[str, str]
    status: str = ""  # a Moodle worksheet's "Status"
    submitted: str = ""  # its "Last modified (submission)", as written
    is_draft: bool = False  # by that status
    group: str = ""
    due: str = ""  # a Moodle worksheet's "Due date", as written
    cutoff: str = ""  # and its "Cut-off date"
    section: str = ""  # of the course, such as a lab or a tutorial

    @property
    def is_test_student(self) -> bool:
        """Whether this is the account that Canvas makes for a teacher's Student View."""
        return "canvas" in self.ids and name_key(self.name) in _TEST_STUDENT

    def __str__(self) -> str:
        id = next(iter(self.ids.values()), "")
        return f"{self.name} ({id})" if self.name and id else self.name or id


@dataclass(frozen=True)
class Roster:
    sheet: Sheet
    people: Mapping[int, Person]  # by the first line that lists them
    lines: Mapping[int, list[int]]  # by that line, all that list them


def id_key(id: str) -> str:
    """What is left of an id whatever a spreadsheet did to it."""
    bare = unicodedata.normalize("NFKC", id).strip().lstrip("#'").casefold()
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", bare):
        bare = re.sub(r"\D", "", bare)
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", bare)


def name_key(name: str) -> str:
    """The same whichever of a name's words comes first."""
    return " ".join(sorted(words(name)))


def read_roster(path: Path) -> Roster:
    return roster_of(read_sheet(path, ROSTER_HEADINGS, ROSTER_EXAMPLE))


def roster_of(sheet: Sheet) -> Roster:
    people = people_in(sheet)
    if not people:
        raise InputError(f"{sheet.path} lists nobody under its header.")
    return _without_repeats(sheet, people)


def people_in(sheet: Sheet) -> dict[int, Person]:
    """The person in each line that has one. Several lines may be of one student."""
    columns = _id_columns(sheet)
    first, last, whole = (sheet.column(*headings) for headings in (_FIRST, _LAST, _WHOLE))
    split = [column for column in (first, last) if column is not None]
    names = split if len(split) == 2 or whole is None else [whole]
    people = {}
    for line, row in sheet.rows.items():
        ids = {kind: row[column].strip().lstrip("#'") for kind, column in columns.items()}
        if "moodle" in ids:
            ids["moodle"] = re.sub(r"\D", "", ids["moodle"])
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", ids.get("id", ""), re.I):
            raise InputError(
                f"{sheet.path}, line {line}: a spreadsheet has rounded the id to {ids['id']}. "
                "Use the file as the LMS exported it."
            )
        ids = {kind: ids[kind] for kind in IDS if ids.get(kind)}
        name = " ".join(word for column in names for word in row[column].split())
        summary = not name and heading(row[0]) in ("total", "totals", "average", "mean")
        if (ids or (name and not columns)) and not summary:
            group = _cell(sheet, row, *GROUP_HEADINGS)
            people[line] = Person(name, ids, group=group)
            if "moodle" in ids:
                status, *dates = (_cell(sheet, row, title) for title in _MOODLE_HEADINGS)
                submitted, due, cutoff = (date.strip("'-") for date in dates)
                is_draft = heading(status).startswith(("reopened", *sheet.spellings("draft")))
                people[line] = Person(name, ids, status, submitted, is_draft, group, due, cutoff)
            people[line] = replace(people[line], section=_cell(sheet, row, *_SECTION))
    return people


def _cell(sheet: Sheet, row: list[str], *headings: str) -> str:
    column = sheet.column(*headings)
    return "" if column is None else " ".join(row[column].split())


def _without_repeats(sheet: Sheet, listed: Mapping[int, Person]) -> Roster:
    """Rows that share an id and disagree on nothing are one student, as with two sections."""
    people: dict[int, Person] = {}
    lines: dict[int, list[int]] = {}
    first_with: dict[tuple[str, str], int] = {}
    for line, person in listed.items():
        keys = [(kind, id_key(id)) for kind, id in person.ids.items()]
        earlier = (first_with[key] for key in keys if key in first_with)
        first = next((n for n in earlier if _agree(people[n], person)), line)
        known = people.get(first, person)
        ids = {**person.ids, **known.ids}
        name, group = known.name or person.name, known.group or person.group
        sections = {*known.section.split(" and "), *person.section.split(" and ")} - {""}
        section = " and ".join(sorted(sections))
        people[first] = replace(known, name=name, ids=ids, group=group, section=section)
        lines.setdefault(first, []).append(line)
        for key in keys:
            first_with.setdefault(key, first)
    return Roster(sheet, people, lines)


def _agree(one: Person, other: Person) -> bool:
    if one.name and other.name and name_key(one.name) != name_key(other.name):
        return False
    shared = one.ids.keys() & other.ids.keys()
    return all(id_key(one.ids[kind]) == id_key(other.ids[kind]) for kind in shared)


def points_possible(sheet: Sheet) -> list[str] | None:
    """The row under the header in which Canvas gives each item's points."""
    column = sheet.column("student", "lastname") or 0
    for row in sheet.rows.values():
        if heading(row[column]) in sheet.spellings("pointspossible"):
            return row
    return None


def _id_columns(sheet: Sheet) -> dict[str, int]:
    kinds = dict(IDS)
    if points_possible(sheet) or sheet.column("sisloginid") is not None:
        kinds |= {"canvas": ("id", "canvasid"), "id": ("sisuserid", "studentid")}
    elif None not in (sheet.column("identifier"), sheet.column("lastmodifiedgrade")):
        kinds |= {"moodle": ("identifier",), "id": ("idnumber", "studentid")}
    found = {kind: sheet.column(*headings) for kind, headings in kinds.items()}
    return {kind: column for kind, column in found.items() if column is not None}
