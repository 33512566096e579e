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
    """The form in which ids are compared, without what a spreadsheet may have done to them.

    So "#00123", "123" and "123.0" have one key, and so do "1,234" and "1234".
    """
    bare = unicodedata.normalize("NFKC", id).strip().lstrip("#'").casefold()
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", bare):
        bare = re.sub(r"\D", "", bare)
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", bare)


def name_key(name: str) -> str:
    """The form in which names are compared. The order of a name's words does not matter."""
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
    id_columns, name_columns = _id_columns(sheet), _name_columns(sheet)
    people = {}
    for line, row in sheet.rows.items():
        ids = _ids_in(sheet, line, id_columns)
        name = " ".join(word for column in name_columns for word in row[column].split())
        is_summary = not name and heading(row[0]) in ("total", "totals", "average", "mean")
        is_identified = bool(ids) if id_columns else bool(name)
        if is_summary or not is_identified:
            continue
        group, section = _cell(sheet, row, *GROUP_HEADINGS), _cell(sheet, row, *_SECTION)
        person = Person(name, ids, group=group, section=section)
        if "moodle" in ids:
            person = _with_worksheet_cells(person, sheet, row)
        people[line] = person
    return people


def _name_columns(sheet: Sheet) -> list[int]:
    """The columns of the first and the last name, or else that of the whole name."""
    first, last, whole = sheet.column(*_FIRST), sheet.column(*_LAST), sheet.column(*_WHOLE)
    if whole is not None and None in (first, last):
        return [whole]
    return [column for column in (first, last) if column is not None]


def _ids_in(sheet: Sheet, line: int, columns: Mapping[str, int]) -> dict[str, str]:
    """The ids in a line, by kind, the most telling first."""
    row = sheet.rows[line]
    ids = {kind: row[column].strip().lstrip("#'") for kind, column in columns.items()}
    if "moodle" in ids:
        ids["moodle"] = re.sub(r"\D", "", ids["moodle"])  # it is written "Participant 123"
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", ids.get("id", ""), re.I):
        raise InputError(
            f"{sheet.path}, line {line}: a spreadsheet has rounded the id to {ids['id']}. "
            "Use the file as the LMS exported it."
        )
    return {kind: ids[kind] for kind in IDS if ids.get(kind)}


def _with_worksheet_cells(person: Person, sheet: Sheet, row: list[str]) -> Person:
    """The person, with the status and the dates that Moodle's grading worksheet gives them."""
    status = _cell(sheet, row, "status")
    return replace(
        person,
        status=status,
        is_draft=heading(status).startswith(("reopened", *sheet.spellings("draft"))),
        submitted=_cell(sheet, row, "lastmodifiedsubmission").strip("'-"),
        due=_cell(sheet, row, "duedate").strip("'-"),
        cutoff=_cell(sheet, row, "cutoffdate").strip("'-"),
    )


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
    """The column of each kind of id. Canvas and Moodle use "ID" and "Identifier" for their own."""
    kinds = dict(IDS)
    if points_possible(sheet) or sheet.column("sisloginid") is not None:
        kinds |= {"canvas": ("id", "canvasid"), "id": ("sisuserid", "studentid")}
    elif None not in (sheet.column("identifier"), sheet.column("lastmodifiedgrade")):
        kinds |= {"moodle": ("identifier",), "id": ("idnumber", "studentid")}
    found = {kind: sheet.column(*headings) for kind, headings in kinds.items()}
    return {kind: column for kind, column in found.items() if column is not None}
