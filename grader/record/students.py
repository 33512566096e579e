"""The students of the class, the labels by which decisions name them, and a term's allowances."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from grader.gradebook.policy import Allowance
from grader.gradebook.students import Directory, Student
from grader.record.database import Database, encode


class StudentStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, id: str) -> Student | None:
        body = self._database.value("SELECT body FROM student WHERE id = ?", id)
        return None if body is None else self._database.decode(Student, body)

    def all(self) -> list[Student]:
        """With those who did not submit, and those who are not in the class."""
        rows = self._database.query("SELECT body FROM student ORDER BY id")
        return [self._database.decode(Student, body) for (body,) in rows]

    def with_marks(self) -> list[str]:
        rows = self._database.query("SELECT id FROM student WHERE has_mark")
        return sorted(id for (id,) in rows)

    def replace_all(self, students: Sequence[Student]) -> None:
        old: dict[str, str] = dict(self._database.query("SELECT id, body FROM student"))
        changed = []
        for student in students:
            body = encode(student)
            if old.pop(student.id, None) != body:
                changed.append((student.id, student.has_mark, body))
        self._database.for_each("REPLACE INTO student VALUES (?, ?, ?)", changed)
        self._database.for_each("DELETE FROM student WHERE id = ?", [(id,) for id in old])
        self._database.note_change([*old, *(id for id, _, _ in changed)])

    def link(self, students: Sequence[Student], labels: Collection[str]) -> None:
        """Say whom each of the decisions' labels stands for. A sender's label is "/" and its id."""
        aliases = set()
        for student in students:
            aliases.add((student.id, student.id, False))
            aliases.update((student.id, f"/{sender}", False) for sender in student.senders)
        others = set(labels) - {student.id for student in students}
        directory = Directory(students if others else ())
        for label in others:
            with suppress(LookupError):  # it waits for someone who has not been graded here yet
                meaning = directory.find(label)
                aliases.update((id, label, meaning.is_team) for id in meaning.students)
        old = set(self._database.query("SELECT student, label, is_team FROM alias"))
        gone = [(student, label) for student, label, _ in old - aliases]
        self._database.for_each("DELETE FROM alias WHERE student = ? AND label = ?", gone)
        self._database.for_each("INSERT OR IGNORE INTO alias VALUES (?, ?, ?)", aliases - old)
        self._database.note_change({student for student, _, _ in old ^ aliases})

    def named_by(self, label: str) -> list[str]:
        rows = self._database.query("SELECT student FROM alias WHERE label = ?", label)
        return [student for (student,) in rows]

    def allowance(self, student: str) -> Allowance:
        body = self._database.value("SELECT body FROM allowance WHERE student = ?", student)
        return Allowance() if body is None else self._database.decode(Allowance, body)

    def allowances_of_strangers(self) -> dict[str, Allowance]:
        """Of those in the term who are neither on this folder's roster nor among its senders."""
        query = "SELECT student, body FROM allowance WHERE student NOT IN (SELECT id FROM student)"
        rows = self._database.query(query)
        return {name: self._database.decode(Allowance, body) for name, body in rows}

    def has_allowances(self, allowances: Mapping[str, Allowance]) -> bool:
        stored = self._database.query("SELECT student, body FROM allowance")
        return set(stored) == _as_rows(allowances)

    def set_allowances(self, allowances: Mapping[str, Allowance]) -> None:
        new = _as_rows(allowances)
        with self._database.transaction():
            old = set(self._database.query("SELECT student, body FROM allowance"))
            self._database.for_each(
                "DELETE FROM allowance WHERE student = ? AND body = ?", old - new
            )
            self._database.for_each("INSERT INTO allowance VALUES (?, ?)", new - old)
            self._database.note_change({name for name, _ in old ^ new})


def _as_rows(allowances: Mapping[str, Allowance]) -> set[tuple[str, str]]:
    return {(name, encode(each)) for name, each in allowances.items() if each != Allowance()}
