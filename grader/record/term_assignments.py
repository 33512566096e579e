"""Reads an assignment's record for a term."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.errors import InputError
from grader.gradebook.mark import mark_of
from grader.gradebook.policy import Allowance, Policy, shown
from grader.gradebook.rows import row_of
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.settings import AssignmentTable
from grader.record.class_files import changed_files, read_class_files, students_awaiting
from grader.record.record import Record
from grader.results import StudentRow

_CHANGED = "A change to {} was made since it was graded. Grade again."
_UNDATED = (
    "No due date is known, so it comes after those that have one. Give it `due` in the term file "
    "to put it in its place."
)


def read_assignment(record: Record, table: AssignmentTable) -> GradedAssignment:
    """The record must stay open while the result is used."""
    course, root = record.course(), record.folder.root
    outline, evidence = course.outline, record.evidence(course.outline)
    students = {student.id: student for student in record.students.all() if student.has_mark}
    if students and outline.max_score < 0.01:
        raise InputError(f"{root} is marked out of 0. Take it out of the term file.")

    def row_with(student: str, allowance: Allowance) -> StudentRow:
        facts = replace(record.facts(students[student]), allowance=allowance)
        return row_of(mark_of(facts, course, evidence), outline.version)

    rows = {student: row_with(student, Allowance()) for student in students}
    files = read_class_files(record)
    roster = files.paths.roster
    due = due_date(table, course.policy)
    changed = _CHANGED.format(" and ".join(changed_files(record, files)))
    return GradedAssignment(
        id=outline.assignment,
        title=outline.title,
        folder=root,
        table=table,
        rows=rows,
        row_with=row_with,
        due=due,
        roster=roster if roster and roster.is_file() else None,
        doubts=dict.fromkeys(students_awaiting(record, files), changed),
        remarks=(*record.take_notices(), *_remarks(course.policy, list(rows.values()), due)),
    )


def due_date(table: AssignmentTable, policy: Policy | None) -> str:
    if table.due:
        return shown(table.due.replace(tzinfo=None))
    return shown(policy.local(policy.due)) if policy else ""


def _remarks(policy: Policy | None, rows: Sequence[StudentRow], due: str) -> Iterator[str]:
    if policy is None:
        yield "It was graded with no late policy, so nobody is late and no late day is spent."
    elif untimed := sum(1 for row in rows if row.timing and not row.timing.handed_in):
        yield f"No time is known for {untimed} of its submissions, so those spend no late days."
    if not due:
        yield _UNDATED
