"""Finds the same student in several lists: rosters, or the rows of output folders.

`people.py` calls this when the term file names no roster. Entries are one student if they share an
id. Failing that, a name will do, but only where nothing speaks against it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.errors import InputError
from grader.gradebook.roster import IDS, Person, id_key, name_key

_MEND = "Give the term file a `roster`, or list one id under the other's `also` in [[students]]."


@dataclass(frozen=True)
class Entry:
    """One student, as one list gives them."""

    source: str  # the roster or the folder that lists it
    label: str  # what finds it there
    person: Person
    loose_ids: tuple[str, ...] = ()  # ids whose kind is not known, such as a folder's name

    def __str__(self) -> str:
        return f"{self.label} in {self.source}"


def merge(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Group the entries by student. Raises InputError where that cannot be done safely."""
    students = _by_name(_by_id(entries))
    for student in students:
        first_in: dict[str, Entry] = {}
        for entry in student:
            first = first_in.setdefault(entry.source, entry)
            if first is not entry:
                raise InputError(
                    f"{first.label} and {entry} seem to be one student under two ids. Keep one, "
                    "by listing the other under `not_in_class` in the term file."
                )
    return students


def as_one(entries: Sequence[Entry]) -> Person:
    """The person whom the entries describe together. Where they differ, the last one wins."""
    name = ""
    ids: dict[str, str] = {}
    for entry in entries:
        name = entry.person.name or name
        ids.update(entry.person.ids)
    return Person(name, {kind: ids[kind] for kind in IDS if kind in ids})


def _by_id(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Group the entries that share an id, directly or through others. This is a union-find."""
    parent = list(range(len(entries)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    first_with: dict[tuple[str, str], int] = {}
    for index, keys in enumerate(_keys_of_each(entries)):
        for key in keys:
            first = first_with.setdefault(key, index)
            parent[root(index)] = root(first)
    students = defaultdict(list)
    for index, entry in enumerate(entries):
        students[root(index)].append(entry)
    return list(students.values())


def _keys_of_each(entries: Sequence[Entry]) -> Iterator[list[tuple[str, str]]]:
    """For each entry, the pairs of a kind and an id by which another entry may match it."""
    emails = [id_key(entry.person.ids.get("email", "")) for entry in entries]
    mailboxes = Counter(email.partition("@")[0] for email in set(emails) if email)
    loose_ids = {id_key(id) for entry in entries for id in entry.loose_ids}
    for entry, email in zip(entries, emails, strict=True):
        keys = [(kind, id_key(id)) for kind, id in entry.person.ids.items()]
        mailbox = email.partition("@")[0]
        if mailboxes[mailbox] == 1:  # only one address starts so, so it may be a username
            keys.append(("username", mailbox))
        # An id of unknown kind matches an id of any kind.
        keys += [("loose", id) for _, id in keys if id in loose_ids]
        keys += [("loose", id_key(id)) for id in entry.loose_ids]
        yield keys


def _by_name(students: Sequence[list[Entry]]) -> list[list[Entry]]:
    """Join the students who have one name, if no list and no kind of id tells them apart."""
    merged, by_name = [], defaultdict(list)
    for student in students:
        first_loose_id = "".join(student[0].loose_ids[:1])
        if name := name_key(as_one(student).name or first_loose_id):
            by_name[name].append(student)
        else:
            merged.append(student)
    for namesakes in by_name.values():
        in_each_list: Counter[str] = Counter()
        with_each_kind_of_id: Counter[str] = Counter()
        for student in namesakes:
            in_each_list.update({entry.source for entry in student})
            with_each_kind_of_id.update(as_one(student).ids.keys())
        most_in_one_list = max(in_each_list.values())
        if most_in_one_list == len(namesakes):  # one list has them all, so they differ
            merged += namesakes
        elif most_in_one_list == 1 and max(with_each_kind_of_id.values(), default=1) == 1:
            merged.append([entry for student in namesakes for entry in student])
        else:
            places = " and ".join(str(student[0]) for student in namesakes[:4])
            raise InputError(f"{places} have one name, and may be one student. {_MEND}")
    return merged
