"""Says who is in the class, and which row of each assignment is theirs.

The `term` workflow calls `enrol`, on the host. The class is the term file's roster, else everyone
on the assignments' rosters, else everyone who handed something in.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.join import GIVEN, join
from grader.gradebook.roster import Person, Roster, id_key, name_key
from grader.gradebook.sheet import heading
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.merging import Entry, as_one, merge
from grader.gradebook.term.settings import StudentTable, TermFile
from grader.intake.download import file_name
from grader.results import StudentRow

# The kinds of id that may name a student in term.csv, the most familiar first.
NAMING_KINDS = ("username", "id", "email", "github", "canvas", "brightspace")
_GIVE_A_ROSTER = "Give the term file a `roster` that has the ids or names of every download."
_NOTHING_SPECIAL = StudentTable(id="anyone")

Submitters = dict[str, dict[str, Person]]  # by assignment, then by the id in its folder


@dataclass
class Member:
    """A student of the class."""

    person: Person
    rows: dict[str, StudentRow] = field(default_factory=dict)  # by assignment
    perhaps_handed_in: set[str] = field(default_factory=set)  # assignments with unjoined work
    id: str = ""  # unique in the class, and safe as a file's name
    table: StudentTable = _NOTHING_SPECIAL

    def known_as(self) -> set[str]:
        """The `id_key` or `name_key` of everything by which a term file may call them."""
        ids = {*self.person.ids.values(), *(row.student for row in self.rows.values())}
        return {name_key(self.person.name), *map(id_key, ids)} - {""}


@dataclass(frozen=True)
class Enrolment:
    members: list[Member]
    unjoined: list[str]
    remarks: list[str]


def enrol(
    path: Path,
    settings: TermFile,
    assignments: Sequence[GradedAssignment],
    rosters: Sequence[Roster],
) -> Enrolment:
    """Work out the members of the class, each with their rows. `path` is the term file's.

    Raises InputError if the lists cannot be matched safely.
    """
    left_out = {id_key(id) for id in settings.not_in_class}
    real_ids = {id_key(other): table.id for table in settings.students for other in table.also}
    submitters = {each.id: _submitters(each, left_out, real_ids) for each in assignments}
    if rosters:
        people = _people_on(rosters, real_ids)
        members, unjoined = _join_to(people, assignments, submitters)
        remarks = []
    else:
        members, unjoined = _from_submissions(assignments, submitters), []
        remarks = ["There is no roster, so a student who never handed anything in is not listed."]
    gone = set(left_out)  # every id and name of those who are left out
    for member in members:
        if left_out & member.known_as():
            gone |= member.known_as()
    members = [member for member in members if left_out.isdisjoint(member.known_as())]
    if not members:
        raise InputError(f"{path}: nobody is left in the class.")
    _give_ids(members)
    _apply_tables(path, settings.students, members, gone, [each.id for each in assignments])
    return Enrolment(sorted(members, key=lambda member: member.id), unjoined, remarks)


def _submitters(
    assignment: GradedAssignment, left_out: set[str], real_ids: Mapping[str, str]
) -> dict[str, Person]:
    """The people who handed the assignment in, by their ids in its folder.

    `real_ids` gives the id of a student's table for each id that the table lists under `also`.
    """
    people = {}
    for id, row in assignment.rows.items():
        ids = _lasting_ids(row.ids)
        keys = [id_key(each) for each in (id, *ids.values())]
        if left_out.intersection(keys):
            continue
        for key in keys:
            if key in real_ids:
                ids[GIVEN] = real_ids[key]
        people[id] = Person(row.name, ids)
    return people


def _lasting_ids(ids: Mapping[str, str]) -> dict[str, str]:
    """The ids that hold for the whole term. Moodle numbers students anew in each assignment."""
    return {kind: id for kind, id in ids.items() if kind != "moodle"}


def _people_on(rosters: Sequence[Roster], real_ids: Mapping[str, str]) -> dict[int, Person]:
    """Everyone who is on any of the rosters, once, each under a number."""
    people = rosters[0].people
    for roster in rosters:
        _refuse_a_student_listed_twice(roster)
    if len(rosters) == 1:
        return {line: Person(each.name, _lasting_ids(each.ids)) for line, each in people.items()}
    entries = []
    for roster in rosters:
        for line, person in roster.people.items():
            ids = _lasting_ids(person.ids)
            real = [real_ids[key] for key in map(id_key, ids.values()) if key in real_ids]
            label = f"{person} (line {line})"
            source = str(roster.sheet.path)
            entries.append(Entry(source, label, Person(person.name, ids), tuple(real)))
    # The entries that `also` has corrected go first, so that the others' ids prevail.
    entries.sort(key=lambda entry: not entry.loose_ids)
    return dict(enumerate(map(as_one, merge(entries))))


def _refuse_a_student_listed_twice(roster: Roster) -> None:
    """Rows that share an id and agree are already one. These would split a student's marks."""
    first_with: dict[tuple[str, str], int] = {}
    for line, person in roster.people.items():
        for kind, id in _lasting_ids(person.ids).items():
            first = first_with.setdefault((kind, id_key(id)), line)
            if first != line and heading(id) not in ("", "na", "none"):
                raise InputError(
                    f"{roster.sheet.path}, lines {first} and {line} both have {id}, but differ in "
                    "a name or another id. List each student once, under one set of ids."
                )


def _join_to(
    people: Mapping[int, Person], assignments: Sequence[GradedAssignment], submitters: Submitters
) -> tuple[list[Member], list[str]]:
    """A member for each person, with their rows, and a line for each row that matches nobody."""
    members = {line: Member(person) for line, person in people.items()}
    unjoined = []
    for assignment in assignments:
        theirs = submitters[assignment.id]
        joined = join(theirs, people)
        for id, line in joined.lines.items():
            members[line].rows[assignment.id] = assignment.rows[id]
        for id, why in joined.unjoined.items():
            lines = joined.candidates[id]
            if len(lines) == 1:
                raise InputError(
                    f"{assignment.folder} has a student under two ids: {id} {why}. List the one "
                    "that should not count under `not_in_class` in the term file."
                )
            if lines:
                why = "could be " + " or ".join(str(people[line]) for line in sorted(lines)[:5])
            unjoined.append(f"{assignment.id}: {id} {why}")
        if joined.unjoined and not joined.lines:
            raise InputError(f"Nobody in {assignment.folder} is on the roster. {_GIVE_A_ROSTER}")
        # Unjoined work that has no candidate at all could be anyone's.
        candidates = [joined.candidates[id] for id in joined.unjoined]
        possible = set().union(*candidates) if all(candidates) else set(members)
        for line in possible:
            members[line].perhaps_handed_in.add(assignment.id)
    return list(members.values()), unjoined


def _from_submissions(
    assignments: Sequence[GradedAssignment], submitters: Submitters
) -> list[Member]:
    """Without a roster, the members are those who handed anything in."""
    by_folder = {str(assignment.folder): assignment for assignment in assignments}
    entries = []
    for folder, assignment in by_folder.items():
        for id, person in submitters[assignment.id].items():
            ids = dict(person.ids)
            given = [ids.pop(GIVEN)] if GIVEN in ids else []
            if not assignment.rows[id].ids:  # a folder that no LMS named
                ids["username"] = given[0] if given else id
            entries.append(Entry(folder, id, Person(person.name, ids), (id, *given)))
    members = []
    for student in merge(entries):
        member = Member(as_one(student))
        for entry in student:
            assignment = by_folder[entry.source]
            member.rows[assignment.id] = assignment.rows[entry.label]
        members.append(member)
    _refuse_a_folder_of_strangers(assignments, members)
    return members


def _refuse_a_folder_of_strangers(
    assignments: Sequence[GradedAssignment], members: Sequence[Member]
) -> None:
    """Without this, two LMSs' ids for one class would make two classes, each half missing."""
    shared = {id for member in members if len(member.rows) > 1 for id in member.rows}
    kinds = {frozenset(row.ids) for each in assignments for row in each.rows.values()}
    with_work = [each for each in assignments if each.rows]
    for each in with_work:
        is_telling = len(each.rows) > 1 or len(kinds) > 1
        if len(with_work) > 1 and each.id not in shared and is_telling:
            raise InputError(
                f"No student of {each.folder}, such as {min(each.rows)}, is in another "
                f"assignment, so its ids must be of another kind. {_GIVE_A_ROSTER}"
            )


def _give_ids(members: Sequence[Member]) -> None:
    """Set each member's `id`, preferring the kind of id by which the folders call students."""
    uses: Counter[str] = Counter()
    for member in members:
        used = {id_key(row.student) for row in member.rows.values()}
        uses.update(kind for kind, id in member.person.ids.items() if id_key(id) in used)
    kinds = sorted(NAMING_KINDS, key=lambda kind: -uses[kind])
    taken: Counter[str] = Counter()
    for member in members:
        ids = [member.person.ids[kind] for kind in kinds if kind in member.person.ids]
        ids += [row.student for row in member.rows.values()]
        member.id = file_name(ids[0] if ids else member.person.name)
        taken[member.id.casefold()] += 1
        if taken[member.id.casefold()] > 1:
            member.id += f" ({taken[member.id.casefold()]})"


def _apply_tables(
    path: Path,
    tables: Sequence[StudentTable],
    members: Sequence[Member],
    gone: set[str],
    assignments: list[str],
) -> None:
    """Give members their `[[students]]` tables. The table of someone who has `gone` is ignored."""
    if not tables:
        return
    owners = defaultdict(list)
    for member in members:
        for key in member.known_as():
            owners[key].append(member)
    for number, table in enumerate(tables, 1):
        where = f"{path}: students[{number}]"
        found = owners.get(id_key(table.id)) or owners.get(name_key(table.id), [])
        if not found and gone & {id_key(table.id), name_key(table.id)}:
            continue
        if not found:
            advice = _closest(table.id, (member.id for member in members))
            raise InputError(f"{where}.id: {table.id} is not in the class.{advice}")
        if len(found) > 1:
            names = " or ".join(member.id for member in found[:5])
            raise InputError(f"{where}.id: {table.id} could be {names}. Use one of those ids.")
        if found[0].table is not _NOTHING_SPECIAL:
            raise InputError(f"{where}: {table.id} has another table, as {found[0].table.id}.")
        for id in table.excused:
            if id not in assignments:
                raise InputError(f"{where}.excused: {id} is not one of {', '.join(assignments)}.")
        found[0].table = table


def _closest(id: str, ids: Iterable[str]) -> str:
    close = get_close_matches(id, list(ids), 1)
    return f" The closest is {close[0]}." if close else ""
