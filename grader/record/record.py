"""An open record: its stores, and the marks that follow from them."""

from collections.abc import Iterable, Mapping

from grader.errors import InputError
from grader.gradebook.decisions.binding import NEED_A_TARGET, find_target
from grader.gradebook.decisions.log import Action
from grader.gradebook.decisions.rubrics import current_rubrics
from grader.gradebook.enrolment import Enrolment, enrol
from grader.gradebook.mark import ClassFacts, Mark, StudentFacts, mark_of
from grader.gradebook.outline import Outline
from grader.gradebook.students import ClassList, Student
from grader.record.answers import AnswerStore
from grader.record.attempts import AttemptStore, Blobs
from grader.record.database import EVERYONE, Database
from grader.record.decisions import DecisionLog
from grader.record.deliveries import DeliveryStore
from grader.record.folder import OutputFolder
from grader.record.runs import RunStore, StoredEvidence
from grader.record.settings import Settings
from grader.record.students import StudentStore


class Record:
    """Everything that is stored about one assignment's class, in one output folder.

    Threads may share a Record, and several processes may each have their own. A question about one
    student reads only the facts of that student and their team.
    """

    def __init__(self, folder: OutputFolder, database: Database) -> None:
        self.folder, self.database = folder, database
        self.transaction = database.transaction
        self.settings = Settings(database)
        self.blobs = Blobs(database)
        self.attempts = AttemptStore(database, self.blobs)
        self.students = StudentStore(database)
        self.runs = RunStore(database)
        self.decisions = DecisionLog(database, self.blobs)
        self.deliveries = DeliveryStore(database)
        self.answers = AnswerStore(database)
        self.notices: list[str] = []  # what the user must be told; the caller takes them out
        self._course: tuple[object, ClassFacts] | None = None

    def close(self) -> None:
        self.database.close()

    def take_notices(self) -> list[str]:
        """Return the messages that are waiting for the user, without repeats, and forget them."""
        notices, self.notices = self.notices, []
        return list(dict.fromkeys(notices))

    @property
    def outline(self) -> Outline:
        return self.course().outline

    def course(self) -> ClassFacts:
        """The facts that bear on everyone. They are read again only when they have changed."""
        with self.database.reading():
            change = self.database.value("SELECT number FROM change WHERE student = ?", EVERYONE)
            as_of = (change, self.database.rollbacks)
            if self._course is None or self._course[0] != as_of:
                self._course = (as_of, self._read_course())
            return self._course[1]

    def facts(self, student: Student) -> StudentFacts:
        """The student's attempts, decisions and allowance, all read in one transaction."""
        with self.database.reading():
            own = self.decisions.about(student.id)
            ids = {each.id for each in own}
            teammates = {}
            for teammate in student.teammates:
                for each in self.decisions.about(teammate):
                    if each.decision.team and each.id not in ids:
                        teammates[each.id] = each
            attempts = self.attempts.of(student.senders)
            allowance = self.students.allowance(student.id)
        return StudentFacts(student, attempts, own, list(teammates.values()), allowance)

    def evidence(self, outline: Outline) -> StoredEvidence:
        """The stored files and runs, in the form in which `mark_of` looks them up."""
        return StoredEvidence(self.database, self.blobs, self.attempts, self.runs, outline)

    def mark(self, student_id: str) -> Mark | None:
        """The student's mark, or None if they have handed nothing in or are not in the class."""
        with self.database.reading():
            student = self.students.get(student_id)
            if student is None or not student.has_mark:
                return None
            facts, course = self.facts(student), self.course()
        return mark_of(facts, course, self.evidence(course.outline))

    def marks(self) -> Iterable[Mark]:
        """The mark of everyone who has one, in the order of their ids. Each is made on demand."""
        return filter(None, map(self.mark, self.students.with_marks()))

    def texts(self, hashes: Mapping[str, str]) -> dict[str, str]:
        """The text of each of a submission's files, given the hash of each by its path."""
        return {path: self.blobs.get(hash).decode() for path, hash in hashes.items()}

    def last_change(self) -> int:
        """The position of the latest change, to give to `changes_since` later."""
        return int(self.database.value("SELECT max(number) FROM change") or 0)

    def changes_since(self, position: int) -> tuple[set[str] | None, int]:
        """The students whose marks may have changed after a position, and the latest position.

        None in place of the students means that anyone's mark may have changed.
        """
        query = "SELECT number, student FROM change WHERE number > ? ORDER BY number"
        rows = self.database.query(query, position)
        changed = {student for _, student in rows}
        position = rows[-1][0] if rows else position
        if EVERYONE in changed:
            return None, position
        for student in filter(None, map(self.students.get, list(changed))):
            changed.update(student.teammates)
        return changed, position

    def enrol(self, downloaded: set[int] | None = None) -> Enrolment:
        """Work out who is in the class, after a change to the senders, the lists or an `id`.

        `downloaded` are the attempts that came together with the present roster.
        """
        with self.transaction():
            given = []
            for each in self.decisions.with_action("id"):
                given.append((each.decision.student, each.decision.value))
            class_list = self.settings.class_list.get() or ClassList()
            enrolment = enrol(self.attempts.senders(), class_list, given, self.students.all())
            self.students.replace_all(enrolment.students)
            self.students.link(enrolment.students, self.decisions.labels())
            for student in enrolment.students:
                self.attempts.take_listed_times(student, downloaded or set())
            self.settings.has_times.set(self.attempts.any_has_a_time() or None)
        return enrolment

    def bind_decisions(self, actions: Iterable[Action] = NEED_A_TARGET) -> None:
        """Give a `Target` to each decision that has none, such as a new row of a spreadsheet.

        The target is the attempt, code, reasons or failure that it is about at this moment.
        """
        with self.transaction():
            course = self.course()
            evidence = self.evidence(course.outline)
            for action in actions:
                for unbound in self.decisions.with_action(action, unbound=True):
                    named = self.students.named_by(unbound.decision.student)
                    everyone = filter(None, map(self.students.get, named))
                    facts = [self.facts(student) for student in everyone if student.has_mark]
                    if target := find_target(unbound, facts, course, evidence):
                        self.decisions.bind(unbound, target)

    def _read_course(self) -> ClassFacts:
        outline = self.settings.outline.get()
        if outline is None:
            raise InputError(f"{self.folder.root} has no marks yet. Run `grader grade` into it.")
        decisions = self.decisions.about_the_class()
        voids = tuple(each for each in decisions if each.decision.action == "void")
        rubrics = current_rubrics(outline.manual, decisions)
        has_times = bool(self.settings.has_times.get())
        return ClassFacts(outline, self.settings.policy.get(), rubrics, voids, has_times)
