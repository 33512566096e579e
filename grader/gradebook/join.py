"""Joins a download's students to a roster's rows. What is not certain is left unjoined.

Grading, export, groups and the term all call `join`, on the host.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from grader.gradebook.roster import IDS, Person, id_key, name_key
from grader.intake.attempt import words

GIVEN = "given"  # the kind of an id that a marker supplied


class Evidence(IntEnum):
    """What joins a student to a row, the strongest first."""

    MARKER = 0
    ID = 1
    NAME = 2


@dataclass(frozen=True)
class Joined:
    lines: dict[str, int]  # each student's line in the roster
    unjoined: dict[str, str]  # the other students, and why
    absent: list[int]  # lines that no submission could belong to
    candidates: dict[str, set[int]]  # the lines that each student could be
    outsiders: dict[str, int]  # the line of each who is not in the class, if nobody else fits it


def is_outsider(ids: Mapping[str, str]) -> bool:
    """Whether a marker has said that the student is not in the class."""
    return ids.get(GIVEN, "").lower() == "none"


def join(students: Mapping[str, Person], people: Mapping[int, Person]) -> Joined:
    """Match students, given by their ids in a download, to a roster's people, given by line.

    A student is joined only if one line fits them, and no other student fits it as well or better.
    """
    index = _Index(people, students)
    claims: dict[int, list[tuple[Evidence, str]]] = defaultdict(list)
    lines, unjoined, candidates = {}, {}, {}
    for id, student in students.items():
        if is_outsider(student.ids):
            continue
        evidence, found = index.find(id, student)
        candidates[id] = found
        if len(found) == 1:
            claims[min(found)].append((evidence, id))
        elif found:
            rows = (f"{people[line]} in line {line}" for line in sorted(found)[:5])
            unjoined[id] = f"could be {' or '.join(rows)}"
        else:
            unjoined[id] = "matches no row"
    for line, rivals in claims.items():
        strongest = min(rivals)[0]
        surest = [id for evidence, id in rivals if evidence == strongest]
        for _, id in rivals:
            if surest == [id]:
                lines[id] = line
            else:
                other = next(each for each in surest if each != id)
                unjoined[id] = f"matches {people[line]}, and so does {other}"
    possible = set().union(*candidates.values())
    outsiders = {}
    for id, student in students.items():
        if is_outsider(student.ids):
            own_ids = {kind: value for kind, value in student.ids.items() if kind != GIVEN}
            _, found = index.find(id, Person(student.name, own_ids))
            if len(found) == 1 and found.isdisjoint(possible):
                outsiders[id] = min(found)
                possible |= found
    absent = [n for n, person in people.items() if n not in possible and not person.is_test_student]
    return Joined(lines, dict(sorted(unjoined.items())), absent, candidates, outsiders)


class _Index:
    def __init__(self, people: Mapping[int, Person], students: Mapping[str, Person]) -> None:
        self._people = people
        self._lines: dict[tuple[str, str], set[int]] = defaultdict(set)
        for line, person in people.items():
            for kind, id in person.ids.items():
                self._lines[kind, id_key(id)].add(line)
                self._lines["any", id_key(id)].add(line)
            if email := person.ids.get("email"):
                self._lines["any", id_key(email.partition("@")[0])].add(line)
            # Some Brightspace sites put an id before the name.
            if words(person.name):
                for id in ("", *person.ids.values()):
                    self._lines["name", name_key(f"{id} {person.name}")].add(line)
        self._clone_prefixes = self._commonest_prefixes(students)

    def _commonest_prefixes(self, students: Mapping[str, Person]) -> list[str]:
        """The likeliest PREFIX in the names of GitHub Classroom's clones, PREFIX-LOGIN.

        Both may hold hyphens. So it is the prefix that leaves the most logins of the roster,
        provided that half of the class has it.
        """
        counts: Counter[str] = Counter()
        for id in students:
            for end, character in enumerate(id, 1):
                if character == "-" and self._lines["github", id_key(id[end:])]:
                    counts[id[:end]] += 1
        most = max(counts.values(), default=0)
        commonest = [prefix for prefix, count in counts.items() if count == most]
        return [p for p in commonest if 2 * sum(s.startswith(p) for s in students) >= len(students)]

    def find(self, id: str, student: Person) -> tuple[Evidence, set[int]]:
        """The lines that could be the student's, and what says so."""
        if GIVEN in student.ids:
            return Evidence.MARKER, self._lines["any", id_key(student.ids[GIVEN])]
        for kind in IDS:
            if kind not in student.ids:
                continue
            found = self._lines[kind, id_key(student.ids[kind])]
            if kind == "moodle":  # a team, or another assignment, can have the same number
                found = {n for n in found if _agree(student.name, self._people[n].name)}
            if found:
                return Evidence.ID, found
        if found := self._lines["any", id_key(student.ids.get("github", id))]:
            return Evidence.ID, found
        named = self._lines["name", name_key(student.name or id)]
        # A namesake with the same kind of id is someone else, or that id would have matched.
        found = {n for n in named if not student.ids.keys() & self._people[n].ids.keys()}
        if not found and not student.ids:
            for prefix in filter(id.startswith, self._clone_prefixes):
                found |= self._lines["github", id_key(id.removeprefix(prefix))]
        return Evidence.NAME, found


def _agree(ours: str, theirs: str) -> bool:
    """Whether a download's name, `ours`, can be that of a roster. Blind marking hides the name."""
    blind = words(ours) == ["participant"]
    return blind or set(words(theirs)) <= set(words(ours))
