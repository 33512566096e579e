"""Says who is in which team, by joining the file of teams, the roster and the senders."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.errors import InputError
from grader.gradebook.join import GIVEN, is_outsider, join
from grader.gradebook.roster import Person
from grader.gradebook.sheet import heading
from grader.gradebook.teams.listing import MAX_MEMBERS, ListedMember

_FOLDER = "folder"  # the kind of a student's id in the download, by which a file may list them


@dataclass
class Member:
    person: Person
    team: str = ""
    earlier_id: str = ""  # that of their row from an earlier run
    download_id: str = ""  # that of their own submission in this download


class Membership:
    """The teams of the file, or else those in the roster's Group column.

    A roster's groups may be only tutorials, so they count only for work under a team's name.
    """

    def __init__(
        self,
        teams_file: str,
        listed: Sequence[ListedMember],
        roster: Mapping[int, Person],
        submitters: Mapping[str, Person],
        earlier: Mapping[str, Person],
    ) -> None:
        self._is_explicit = bool(teams_file)
        self.teams: dict[str, list[Member]] = defaultdict(list)
        self._names: dict[str, str] = {}  # as first spelled, by `heading`
        self._with_id: dict[str, Member] = {}
        self._strangers: set[str] = set()  # ids that are joined to nobody who is listed
        if not teams_file and not any(person.group for person in roster.values()):
            return
        people = dict(roster)
        if not roster:
            first_listed = {each.label: each for each in reversed(listed) if each.person.ids}
            people = dict(enumerate(each.person for each in first_listed.values()))
        self._members = {line: Member(person) for line, person in people.items()}
        for id, member in self._joined(earlier, people):
            member.earlier_id = id
        for id, member in self._joined(submitters, people):
            member.download_id = id
        if teams_file:
            self._place(teams_file, listed, has_roster=bool(roster))
        for member in self._members.values():
            if name := member.team if teams_file else member.person.group:
                member.team = self._names.setdefault(heading(name) or name, name)
                self.teams[member.team].append(member)
        for name, members in self.teams.items():
            if teams_file and len(members) > MAX_MEMBERS:
                raise InputError(f"{teams_file}: {name} has more than {MAX_MEMBERS} members.")

    def team_of(self, id: str) -> str:
        """The team of the student who has this id in the download or in an earlier run."""
        return self._with_id[id].team if id in self._with_id else ""

    def owner_of(self, id: str, submitter: Person) -> str:
        """The team whose work this entry of the download is, if any."""
        if self._is_explicit and (team := self.team_of(id)):
            return team
        return self.named_for(id, submitter)

    def named_for(self, id: str, submitter: Person) -> str:
        """The team whose name, and not a student's, this entry of the download has."""
        if id not in self._strangers or self.team_of(id):
            return ""
        for name in _possible_names(id, submitter):
            if heading(name) and heading(name) in self._names:
                return self._names[heading(name)]
        return ""

    def _joined(
        self, students: Mapping[str, Person], people: Mapping[int, Person]
    ) -> Iterator[tuple[str, Member]]:
        """Each student with their member. One who is not among `people` becomes a new one."""
        joined = join(students, people)
        for id, student in students.items():
            if id in joined.lines:
                self._with_id[id] = self._members[joined.lines[id]]
                self._strangers.discard(id)
            elif is_outsider(student.ids):
                continue
            elif id not in self._with_id:
                self._strangers.add(id)
                self._with_id[id] = self._members[-len(self._members) - 1] = Member(student)
            yield id, self._with_id[id]

    def _place(self, path: str, listed: Sequence[ListedMember], has_roster: bool) -> None:
        people = {line: _findable(member) for line, member in self._members.items()}
        candidates = join({each.label: each.person for each in listed}, people).candidates
        first_lines: dict[int, int] = {}
        for each in listed:
            where, found = f"{path}, line {each.line}", candidates[each.label]
            found = {line for line in found if line >= 0} or found  # the roster's come first
            if len(found) > 1:
                names = " or ".join(str(people[line]) for line in sorted(found)[:5])
                raise InputError(f"{where}: {each.label} could be {names}. Use an id.")
            if not found and has_roster:
                raise InputError(f"{where}: {each.label} is not on the roster.")
            if not found:
                found = candidates[each.label] = {-len(self._members) - 1}
                self._members[min(found)] = Member(_unknown(each.label))
            member = self._members[min(found)]
            if member.team and heading(member.team) != heading(each.team):
                raise InputError(
                    f"{where}: {each.label} is in {each.team}, but line "
                    f"{first_lines[min(found)]} puts them in {member.team}. Keep one."
                )
            first_lines.setdefault(min(found), each.line)
            member.team = each.team


def _findable(member: Member) -> Person:
    """The member, with their id in the download among their ids."""
    id = member.download_id or member.earlier_id
    if not id:
        return member.person
    return replace(
        member.person, name=member.person.name or id, ids={**member.person.ids, _FOLDER: id}
    )


def _unknown(label: str) -> Person:
    """A member who has handed nothing in, and of whom there is nothing but this label."""
    if "@" in label:
        return Person("", {"email": label})
    if " " in label:
        return Person(label, {})
    return Person("", {"id" if label.isdecimal() else "username": label})


def _possible_names(id: str, submitter: Person) -> Iterator[str]:
    yield submitter.ids.get(GIVEN, "")
    yield submitter.name or id
    yield submitter.name.partition(" - ")[0]  # Brightspace adds who handed it in
    yield submitter.ids.get("github", "")
    if "canvas" in submitter.ids:
        yield id.rpartition("-")[0]
    if not submitter.ids:  # a clone is named ASSIGNMENT-TEAM
        for hyphen in re.finditer("-", id):
            if not id[hyphen.end() :].isdecimal():
                yield id[hyphen.end() :]
