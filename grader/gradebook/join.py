"""Joins a download's students to a roster's rows. What is not certain is left unjoined."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from grader.gradebook.roster import IDS, Person
from grader.intake.attempt import words

GIVEN = "given"  # the kind of an id that a marker supplied


@dataclass(frozen=True)
class Joined:
    lines: dict[str, int]  # each student's line in the roster
    unjoined: dict[str, str]  # the other students, and why
    absent: list[int]  # lines that no submission could belong to


def id_key(id: str) -> str:
    """What is left of an id whatever a spreadsheet did to it."""
    bare = unicodedata.normalize("NFKC", id).strip().lstrip("#'").casefold()
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", bare):
        bare = re.sub(r"\D", "", bare)
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", bare)


def name_key(name: str) -> str:
    """The same whichever of a name's words comes first."""
    return " ".join(sorted(words(name)))


def is_outsider(ids: Mapping[str, str]) -> bool:
    """Whether a marker has said that the student has no row."""
    return ids.get(GIVEN, "").lower() == "none"


def join(students: Mapping[str, Person], people: Mapping[int, Person]) -> Joined:
    index = _Index(people)
    claims: dict[int, list[tuple[int, str]]] = defaultdict(list)
    lines, unjoined, possible = {}, {}, set()
    for id, student in students.items():
        if is_outsider(student.ids):
            continue
        doubt, found = index.find(id, student)
        possible |= found
        if len(found) == 1:
            claims[min(found)].append((doubt, id))
        elif found:
            unjoined[id] = f"could be {' or '.join(str(people[n]) for n in sorted(found)[:5])}"
        else:
            unjoined[id] = "matches no row"
    for line, rivals in claims.items():
        least = min(rivals)[0]
        surest = [id for doubt, id in rivals if doubt == least]
        for _, id in rivals:
            if surest == [id]:
                lines[id] = line
            else:
                other = next(each for each in surest if each != id)
                unjoined[id] = f"matches {people[line]}, and so does {other}"
    return Joined(lines, dict(sorted(unjoined.items())), [n for n in people if n not in possible])


class _Index:
    def __init__(self, people: Mapping[int, Person]) -> None:
        self._people = people
        self._lines: dict[tuple[str, str], set[int]] = defaultdict(set)
        for line, person in people.items():
            for kind, id in person.ids.items():
                self._lines[kind, id_key(id)].add(line)
                self._lines["any", id_key(id)].add(line)
            if email := person.ids.get("email"):
                self._lines["any", id_key(email.partition("@")[0])].add(line)
            # Some Brightspace sites put an id before the name.
            for id in ("", *person.ids.values()) if words(person.name) else ():
                self._lines["name", name_key(f"{id} {person.name}")].add(line)

    def find(self, id: str, student: Person) -> tuple[int, set[int]]:
        """The lines that could be the student's, after a rank: 0 is a marker's word, 2 a name."""
        if GIVEN in student.ids:
            return 0, self._lines["any", id_key(student.ids[GIVEN])]
        for kind in filter(student.ids.__contains__, IDS):
            found = self._lines[kind, id_key(student.ids[kind])]
            if kind == "moodle":  # a team, or another assignment, can have the same number
                found = {n for n in found if _agree(student.name, self._people[n].name)}
            if found:
                return 1, found
        if found := self._lines["any", id_key(student.ids.get("github", id))]:
            return 1, found
        named = self._lines["name", name_key(student.name or id)]
        return 2, {n for n in named if not student.ids.keys() & self._people[n].ids.keys()}


def _agree(ours: str, theirs: str) -> bool:
    blind = words(ours) == ["participant"]
    return blind or set(words(theirs)) <= set(words(ours))
