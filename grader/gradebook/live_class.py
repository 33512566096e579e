"""What the folder's LMS or git host said when it was last read, and the class list that follows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.gradebook.join import join
from grader.gradebook.roster import Person
from grader.gradebook.students import ClassList
from grader.gradebook.teams.listing import ListedMember
from grader.intake.live.source import Listing, Owner, Participant, Unfetched


@dataclass(frozen=True)
class LiveClass:
    address: str
    system: str
    listing: Listing = field(default_factory=Listing)
    unfetched: tuple[Unfetched, ...] = ()


def class_list_with(files: ClassList, live: LiveClass | None) -> ClassList:
    """An LMS says who is in the class. A roster adds ids; a file of teams replaces the LMS's."""
    if live is None:
        return files
    merged = replace(files, unfetched=live.unfetched)
    participants = live.listing.participants
    if not participants:
        return merged
    people = {each.person.key: _as_person(each) for each in participants}
    for key, line in join(people, files.roster).lines.items():
        people[key] = replace(people[key], ids={**files.roster[line].ids, **people[key].ids})
    roster = dict(enumerate(people.values(), 1))
    merged = replace(merged, roster_file=live.system, roster=roster, lms_due=live.listing.due)
    if not files.teams_file and (members := tuple(_members(participants))):
        merged = replace(merged, teams_file=live.system, team_members=members)
    return merged


def repository_owners(class_list: ClassList) -> dict[str, Owner]:
    """Each student and team who may have a repository, by the name in its address."""
    owners = {}
    teams = [member.team for member in class_list.team_members]
    for team in filter(None, teams or (person.group for person in class_list.roster.values())):
        name = "-".join(re.findall(r"[\w.]+", team)).lstrip(".") or "_"
        owners[name] = Owner(f"git team {name.casefold()}", name, team)
    people = class_list.roster.values()
    kind = username_kind(people)
    for person in people:
        if name := person.ids.get(kind, ""):
            owners[name] = Owner(f"git {name.casefold()}", name, person.name, {kind: name})
    return owners


def username_kind(people: Iterable[Person]) -> str:
    """The kind of id that names repositories. It is the same for the whole roster."""
    return "github" if any("github" in person.ids for person in people) else "username"


def _as_person(participant: Participant) -> Person:
    person = participant.person
    due, cutoff = _as_text(participant.due), _as_text(participant.cutoff)
    return Person(person.name, person.ids, due=due, cutoff=cutoff)


def _members(participants: tuple[Participant, ...]) -> Iterator[ListedMember]:
    for line, each in enumerate(participants, 1):
        if each.team:
            person = Person(each.person.name, each.person.ids)
            yield ListedMember(each.team.name, line, each.person.key, person)


def _as_text(time: datetime | None) -> str:
    return time.isoformat(" ", "seconds") if time else ""
