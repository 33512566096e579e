"""Follows one assignment's record, and works out again only the marks that have changed."""

from dataclasses import replace

from grader.gradebook.mark import mark_of
from grader.gradebook.policy import Allowance, Deadline
from grader.gradebook.rows import row_of
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.settings import AssignmentTable
from grader.record.inputs import input_paths
from grader.record.marker_files import sync_marker_files
from grader.record.record import Record
from grader.record.term_assignments import due_date
from grader.results import StudentRow


class FollowedAssignment:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.rows: dict[str, StudentRow] = {}  # with no allowance
        self.deadlines: dict[str, Deadline | None] = {}
        self.extensions: dict[str, str] = {}  # as they were entered
        self._with_allowance: dict[str, tuple[Allowance, StudentRow]] = {}
        self._position = 0

    @property
    def is_behind(self) -> bool:
        sync_marker_files(self.record)
        return self.record.last_change() != self._position

    def catch_up(self) -> None:
        changed, position = self.record.changes_since(self._position)
        if changed is None:
            changed = {*self.rows, *self.record.students.with_marks()}
        for id in changed:
            self._update(id)
        self._position = position

    def for_the_term(self, table: AssignmentTable) -> GradedAssignment:
        course, roster = self.record.course(), input_paths(self.record).roster
        return GradedAssignment(
            id=course.outline.assignment,
            title=course.outline.title,
            folder=self.record.folder.root,
            table=table,
            rows=self.rows,
            row_with=self._row_with,
            due=due_date(table, course.policy),
            roster=roster if roster and roster.is_file() else None,
        )

    def _row_with(self, id: str, allowance: Allowance) -> StudentRow:
        known = self._with_allowance.get(id)
        if known and known[0] == allowance:
            return known[1]
        student, course = self.record.students.get(id), self.record.course()
        if student is None or not student.has_mark:  # they have only just left
            return self.rows[id]
        facts = replace(self.record.facts(student), allowance=allowance)
        mark = mark_of(facts, course, self.record.evidence(course.outline))
        self._with_allowance[id] = (allowance, row_of(mark, course.outline.version))
        return self._with_allowance[id][1]

    def _update(self, id: str) -> None:
        for facts in (self.rows, self.deadlines, self.extensions, self._with_allowance):
            facts.pop(id, None)
        student, course = self.record.students.get(id), self.record.course()
        if student is None or not student.has_mark:
            return
        bare = replace(self.record.facts(student), allowance=Allowance())
        mark = mark_of(bare, course, self.record.evidence(course.outline))
        self.rows[id] = row_of(mark, course.outline.version)
        self.deadlines[id] = mark.deadline
        for each in mark.choices:
            if each.decision.action == "extend":
                self.extensions[id] = each.decision.value
