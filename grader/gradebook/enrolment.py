"""Joins the senders, the roster and the teams into the students of the class.

Whatever any member of a team handed in is an attempt of every member's. From there on a member is
marked like any student.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from grader.gradebook.join import GIVEN, is_outsider, join
from grader.gradebook.roster import Person
from grader.gradebook.sheet import heading
from grader.gradebook.students import ClassList, Directory, ReturnAddress, Sender, Student
from grader.gradebook.teams.membership import Member, Membership
from grader.intake.download import file_name
from grader.intake.layouts import moodle_report_name
from grader.intake.times import read_time

_MOODLE_EXTENSION = re.compile(r"Extension granted until:(.*?)(?: - |$)")


@dataclass(frozen=True)
class Enrolment:
    students: list[Student]  # with those on the roster who did not submit
    absent: list[Person]  # those on the roster to whom no submission could belong
    idle_teams: list[str]


def enrol(
    senders: Sequence[Sender],
    class_list: ClassList,
    given_ids: Sequence[tuple[str, str]],
    earlier: Sequence[Student],
) -> Enrolment:
    """Work out the students of the class, and whose attempts count for each.

    `given_ids` are the markers' `id` decisions, each as a label and an id in the roster. `earlier`
    are the students as last worked out, so that a team's members keep their ids.
    """
    earlier = [student for student in earlier if student.senders]
    given, unplaced = _agreed_ids(given_ids, senders, earlier)
    enrolment = _enrol(senders, class_list, given, earlier)
    if not unplaced:
        return enrolment
    # These labels may be ids that only the roster has, as for someone who handed nothing in.
    directory = Directory(enrolment.students)
    for label, value in unplaced:
        with suppress(LookupError):  # the checks of the spreadsheet say so
            if is_outsider({GIVEN: value}):
                given = dict.fromkeys(directory.find(label).students, value) | given
    return _enrol(senders, class_list, given, earlier)


def _enrol(
    senders: Sequence[Sender],
    class_list: ClassList,
    given: Mapping[str, str],
    earlier: Sequence[Student],
) -> Enrolment:
    submitters, known = {}, {}  # those who sent work themselves, and those known from before
    for sender in senders:
        if sender.team:
            known[sender.id] = _as_person(sender, given.get(sender.id))
        else:
            submitters[sender.id] = _as_person(sender, given.get(sender.id))
    for student in earlier:
        known[student.id] = student.person
    membership = Membership(
        class_list.teams_file, class_list.team_members, class_list.roster, submitters, known
    )
    by_team = _senders_by_team(senders, submitters, membership)
    taken_ids = {id.casefold() for id in (*known, *submitters)}
    students = [
        *_lone_students(senders, by_team, membership, given),
        *_team_members(by_team, membership, given, taken_ids, class_list),
    ]
    students, absent = _join_to_roster(_with_teammates(students), class_list, given)
    if class_list.unfetched:
        students = [_with_unfetched(student, class_list, membership) for student in students]
        # Someone whose work could not be fetched may well have handed it in.
        unknown = [_roster_row(student, class_list) for student in students if student.unfetched]
        absent = [person for person in absent if person not in unknown]
    idle_teams = []
    if class_list.teams_file:
        idle_teams = sorted(membership.teams.keys() - by_team.keys())
    return Enrolment(sorted(students, key=lambda student: student.id), absent, idle_teams)


def lms_extension(student: Student) -> datetime | None:
    """The date until which Moodle's worksheet says that the student has an extension."""
    match = _MOODLE_EXTENSION.search(student.lms_status)
    return _date(match[1]) if match else None


def _lone_students(
    senders: Sequence[Sender],
    by_team: Mapping[str, Sequence[Sender]],
    membership: Membership,
    given: Mapping[str, str],
) -> Iterator[Student]:
    """A student for each sender whose work is not a team's."""
    in_a_team = {sender.id for theirs in by_team.values() for sender in theirs}
    team_keys = set(map(heading, membership.teams))
    for sender in senders:
        has_left_their_team = bool(sender.team) and heading(sender.team) in team_keys
        if sender.id in in_a_team or has_left_their_team:
            continue
        person = _as_person(sender, given.get(sender.id))
        student = Student(sender.id, person.name, person.ids, (sender.id,), sender.team)
        yield replace(student, return_address=_address(sender, is_shared=bool(sender.team)))


def _team_members(
    by_team: Mapping[str, Sequence[Sender]],
    membership: Membership,
    given: Mapping[str, str],
    taken_ids: set[str],
    class_list: ClassList,
) -> Iterator[Student]:
    """A student for each member of each team that has handed something in."""
    participants = {person.ids.get("moodle") for person in class_list.roster.values()}
    for team, senders in by_team.items():
        members = membership.teams[team]
        for member in members:
            id = member.earlier_id or member.download_id or _new_id(member.person, taken_ids)
            student = _as_member(id, member, senders, given.get(id))
            address = _members_address(member, members, senders, participants)
            yield replace(student, return_address=address)


def _agreed_ids(
    decisions: Sequence[tuple[str, str]], senders: Sequence[Sender], earlier: Sequence[Student]
) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The id in the roster for each sender or member, unless markers disagree on it.

    The second result is the decisions whose label is that of no sender or member.
    """
    if not decisions:
        return {}, []
    candidates = {student.id: student for student in earlier}
    for sender in senders:
        candidates[sender.id] = Student(sender.id, sender.name, sender.ids, (sender.id,))
    directory = Directory(candidates.values())
    values: dict[str, dict[str, str]] = defaultdict(dict)
    unplaced = []
    for label, value in decisions:
        try:
            for id in directory.find(label).students:
                values[id][value.casefold()] = value
        except LookupError:
            unplaced.append((label, value))
    agreed = {id: min(said.values()) for id, said in values.items() if len(said) == 1}
    return agreed, unplaced


def _as_person(sender: Sender, given: str | None) -> Person:
    # Canvas's download has the name only as the start of the id.
    if Person(sender.name or sender.id.rpartition("-")[0], sender.ids).is_test_student:
        given = given or "none"
    if given:
        return Person(sender.name, {**sender.ids, GIVEN: given})
    return Person(sender.name, sender.ids)


def _senders_by_team(
    senders: Sequence[Sender], submitters: Mapping[str, Person], membership: Membership
) -> dict[str, list[Sender]]:
    """The senders of each team's work. A team that has handed nothing in is left out."""
    owners = {}
    for sender in senders:
        if sender.team:
            owners[sender.id] = membership.team_of(sender.id)
        else:
            owners[sender.id] = membership.owner_of(sender.id, submitters[sender.id])
    active = set(owners.values()) - {""}
    by_team = defaultdict(list)
    for sender in senders:
        # A member of an active team who also handed in alone did so for the team.
        team = owners[sender.id] or membership.team_of(sender.id)
        if team in active:
            by_team[team].append(sender)
    return by_team


def _as_member(id: str, member: Member, senders: Sequence[Sender], given: str | None) -> Student:
    name = member.person.name
    ids = {kind: value for kind, value in member.person.ids.items() if kind != GIVEN}
    for sender in senders:
        if sender.id == member.download_id:
            name, ids = sender.name or name, {**ids, **sender.ids}
    if given:
        ids[GIVEN] = given
    return Student(id, name, ids, tuple(sender.id for sender in senders), member.team)


def _address(sender: Sender, is_shared: bool) -> ReturnAddress | None:
    if sender.lms and sender.return_as:
        return ReturnAddress(sender.lms, sender.return_as, is_shared)
    return None


def _members_address(
    member: Member, team: Sequence[Member], senders: Sequence[Sender], participants: set[str | None]
) -> ReturnAddress | None:
    """Where a member's report may go, so that it cannot reach anyone outside the team."""
    by_id = {sender.id: sender for sender in senders}
    members_own = {each.download_id for each in team}
    of_the_team = [s for s in senders if s.id not in members_own and not s.team]
    for sender in of_the_team:
        if sender.lms == "moodle":
            # Some Moodles read the number in a file's name as a group's, and others as a
            # participant's. It is safe only if it cannot be any participant's.
            if None in participants or not participants or sender.ids["moodle"] in participants:
                return None
            return _address(sender, is_shared=True)
    if own := by_id.get(member.download_id):
        # Canvas attaches a file to every member of the sender's group.
        return _address(own, is_shared=own.lms == "canvas")
    for sender in senders:
        is_named_for_team = heading(sender.id.rpartition("-")[0]) == heading(member.team)
        if sender in of_the_team or (sender.lms == "canvas" and is_named_for_team):
            return _address(sender, is_shared=True)
    if (share := by_id.get(member.earlier_id)) and share.team:
        return _address(share, is_shared=True)
    number, name = member.person.ids.get("moodle"), member.person.name
    if number and name and not any(sender.team for sender in senders):
        return ReturnAddress("moodle", moodle_report_name(name, number))
    return None


def _new_id(person: Person, taken: set[str]) -> str:
    """Make an id from the person's own ids or name that is not in `taken`, and add it there."""
    labels = [person.ids[kind] for kind in ("username", "id", "email") if kind in person.ids]
    stem = id = file_name(next(filter(None, (*labels, person.name, *person.ids.values()))))
    number = 1
    while id.casefold() in taken:
        number += 1
        id = f"{stem}-{number}"
    taken.add(id.casefold())
    return id


def _with_teammates(students: Sequence[Student]) -> list[Student]:
    members = defaultdict(list)
    for student in students:
        if student.team and not is_outsider(student.ids):
            members[student.team].append(student.id)
    finished = []
    for student in students:
        others = sorted(id for id in members.get(student.team, ()) if id != student.id)
        in_class = not is_outsider(student.ids)
        finished.append(replace(student, teammates=tuple(others), in_class=in_class))
    return finished


def _join_to_roster(
    students: Sequence[Student], class_list: ClassList, given: Mapping[str, str]
) -> tuple[list[Student], list[Person]]:
    """Give each student what their row of the roster says, and add one for each row left over.

    The second result is the people on the roster to whom no submission could belong.
    """
    roster, lms_due = class_list.roster, class_list.lms_due
    if not roster:
        return list(students), []
    joined = join({student.id: student.person for student in students}, roster)
    # A worksheet repeats the class's dates in every row. An LMS gives only students' own dates.
    class_due = class_cutoff = None
    if not lms_due:
        class_due = _commonest(person.due for person in roster.values())
        class_cutoff = _commonest(person.cutoff for person in roster.values())
    submitted = {id: roster[line].submitted for id, line in joined.lines.items()}

    def with_row(student: Student, line: int) -> Student:
        row = roster[line]
        due = _date(row.due) if row.due != class_due else None
        return replace(
            student,
            name=student.name or row.name,
            ids={**row.ids, **student.ids},
            roster_line=line,
            due=due,
            is_due_early=bool(due and lms_due and due < lms_due),
            cutoff=_date(row.cutoff) if row.cutoff != class_cutoff else None,
            lms_status=row.status,
            has_lms_extension="extension" in row.status.lower(),
            is_draft=row.is_draft,
        )

    finished, lines = [], joined.lines | joined.outsiders
    for student in students:
        if student.id in lines:
            student = with_row(student, lines[student.id])
        unjoined = joined.unjoined.get(student.id, "")
        times = _listed_times(student, submitted)
        finished.append(replace(student, unjoined=unjoined, listed_times=times))
    taken_ids = {student.id.casefold() for student in students}
    taken_lines, absent = set(lines.values()), set(joined.absent)
    for line, person in roster.items():
        if line not in taken_lines and not person.is_test_student:
            student = Student(_new_id(person, taken_ids))
            if is_outsider(ids := {GIVEN: given.get(student.id, "")}):
                student = replace(student, ids=ids, in_class=False)
                absent.discard(line)
            finished.append(with_row(student, line))
    return finished, [roster[line] for line in joined.absent if line in absent]


def _roster_row(student: Student, class_list: ClassList) -> Person | None:
    return class_list.roster.get(student.roster_line or 0)


def _with_unfetched(student: Student, class_list: ClassList, membership: Membership) -> Student:
    """Note on the student that their work, or their team's, could not be fetched."""
    people, teams = [student.person], set()
    row = _roster_row(student, class_list)
    for team, members in membership.teams.items():
        if team == student.team or any(member.person == row for member in members):
            teams.add(team)
            if class_list.teams_file:
                people += [member.person for member in members]
    for each in class_list.unfetched:
        ids = each.owner.ids.items()
        if each.owner.name in teams or any(ids & person.ids.items() for person in people):
            return replace(student, unfetched=f"Their work could not be fetched. {each.cause}")
    return student


def _listed_times(student: Student, submitted: Mapping[str, str]) -> dict[str, str]:
    """The time that the worksheet gives for each of the student's senders, as it is written.

    A worksheet has a team's time in the row of the member who handed the work in. So a sender who
    is not a member, such as the team itself, gets the latest of the members' times.
    """
    members = (student.id, *student.teammates)
    of_the_team = [submitted[id] for id in members if submitted.get(id)]
    latest = max(of_the_team, key=_timestamp, default="")
    times = {}
    for sender in student.senders:
        time = submitted.get(sender, "") if sender in members else latest
        if time:
            times[sender] = time
    return times


def _commonest(dates: Iterable[str]) -> str | None:
    """The class's date: the earliest of those that most rows have. One row tells nothing."""
    counts = Counter(dates)
    if counts.total() < 2:
        return None
    return min(counts, key=lambda text: (-counts[text], _timestamp(text)))


def _timestamp(text: str) -> float:
    date = _date(text)
    return date.timestamp() if date else 0.0


def _date(text: str) -> datetime | None:
    try:
        return read_time(text) if text else None
    except ValueError:
        return None
