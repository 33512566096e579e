"""The students of the class, the labels by which decisions name them, and a term's allowances."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from grader.gradebook.policy import Allowance
from grader.gradebook.students import Directory, Student
from grader.record.database import Database, encode


class StudentStore:
    """The tables `student`, `alias` and `allowance`. Each write notes whose marks it bears on."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, id: str) -> Student | None:
        body = self._database.value("SELECT body FROM student WHERE id = ?", id)
        return None if body is None else self._database.decode(Student, body)

    def all(self) -> list[Student]:
        """Every student, including those who did not submit and those who are not in the class."""
        rows = self._database.query("SELECT body FROM student ORDER BY id")
        return [self._database.decode(Student, body) for (body,) in rows]

    def with_marks(self) -> list[str]:
        """The ids of the students who are in the class and have handed something in, in order."""
        rows = self._database.query("SELECT id FROM student WHERE has_mark")
        return sorted(id for (id,) in rows)

    def replace_all(self, students: Sequence[Student]) -> None:
        """Make these the only students. Only the rows that differ are written."""
        stored: dict[str, str] = dict(self._database.query("SELECT id, body FROM student"))
        changed_ids, rows = [], []
        for student in students:
            body = encode(student)
            if stored.pop(student.id, None) != body:
                changed_ids.append(student.id)
                rows.append((student.id, student.has_mark, body))
        gone_ids = list(stored)
        self._database.for_each("REPLACE INTO student VALUES (?, ?, ?)", rows)
        self._database.for_each("DELETE FROM student WHERE id = ?", [(id,) for id in gone_ids])
        self._database.note_change([*gone_ids, *changed_ids])

    def link(self, students: Sequence[Student], labels: Collection[str]) -> None:
        """Store which students each label stands for. `labels` are those that decisions use."""
        new = _aliases(students, labels)
        old = set(self._database.query("SELECT student, label, is_team FROM alias"))
        gone = [(student, label) for student, label, _ in old - new]
        self._database.for_each("DELETE FROM alias WHERE student = ? AND label = ?", gone)
        self._database.for_each("INSERT OR IGNORE INTO alias VALUES (?, ?, ?)", new - old)
        self._database.note_change({student for student, _, _ in old ^ new})

    def named_by(self, label: str) -> list[str]:
        """The ids of the students whom a decision's label stands for."""
        rows = self._database.query("SELECT student FROM alias WHERE label = ?", label)
        return [student for (student,) in rows]

    def allowance(self, student: str) -> Allowance:
        body = self._database.value("SELECT body FROM allowance WHERE student = ?", student)
        return Allowance() if body is None else self._database.decode(Allowance, body)

    def allowances_of_strangers(self) -> dict[str, Allowance]:
        """The allowances of the term's students who are not students of this record."""
        query = "SELECT student, body FROM allowance WHERE student NOT IN (SELECT id FROM student)"
        rows = self._database.query(query)
        return {name: self._database.decode(Allowance, body) for name, body in rows}

    def has_allowances(self, allowances: Mapping[str, Allowance]) -> bool:
        """Whether exactly these allowances are stored already."""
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


def _aliases(students: Sequence[Student], labels: Collection[str]) -> set[tuple[str, str, bool]]:
    """The rows of `alias`: a student's id, a label for them, and whether it names their team.

    A student's own id is always a label, and so is each of their senders' ids after a "/".
    """
    aliases = set()
    for student in students:
        aliases.add((student.id, student.id, False))
        for sender in student.senders:
            aliases.add((student.id, f"/{sender}", False))
    other_labels = set(labels) - {student.id for student in students}
    if not other_labels:
        return aliases
    directory = Directory(students)
    for label in other_labels:
        with suppress(LookupError):  # it waits for someone who has not been graded here yet
            meaning = directory.find(label)
            for id in meaning.students:
                aliases.add((id, label, meaning.is_team))
    return aliases


def _as_rows(allowances: Mapping[str, Allowance]) -> set[tuple[str, str]]:
    """The rows of `allowance`. An empty allowance has none."""
    return {(name, encode(each)) for name, each in allowances.items() if each != Allowance()}
