"""From a student's attempts, the policy and the markers' decisions to what is graded.

The `grade` workflow calls `prepare_submission` for each student, on the host, before any code runs.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from grader.gradebook.adjustments import UNTIED, Action, Adjustment, PartPoints
from grader.gradebook.attempts import ExaminedAttempt, doubts, examine, pick, submission_code
from grader.gradebook.handed_in import for_marker
from grader.gradebook.inputs import ClassList
from grader.gradebook.policy import Deadline, Penalty, shown
from grader.gradebook.roster import Person
from grader.gradebook.standing import GradingInput
from grader.intake.attempt import Attempt
from grader.intake.download import Student
from grader.intake.submission import Submission
from grader.intake.times import read_time
from grader.marking.handed_in.contents import SubmittedFile
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.results import Step, Timing

Rows = Mapping[Action, Adjustment]


@dataclass(frozen=True)
class PreparedSubmission:
    to_grade: GradingInput
    attempts: Sequence[tuple[ExaminedAttempt, str]]  # each, and why it is not the one graded


def prepare_submission(
    student: Student, wanted: WantedFiles, class_list: ClassList
) -> PreparedSubmission:
    decisions, person = class_list.decisions, class_list.students[student.id]
    attempts = examine(student, wanted)
    code = submission_code(attempts)
    current, review = _current(decisions.of(student.id), code)
    rows = {row.action: row for row in current}
    if "file" in rows:
        attempts = examine(student, wanted, str(rows["file"].value))
    deadline = decisions.deadline(student.id)

    def is_cut_off(time: datetime | None) -> bool:
        return bool(deadline and "submitted" not in rows and deadline.is_cut_off(time))

    picked = pick(_allowed(attempts, rows), is_cut_off)
    in_time = [each for each in attempts if not is_cut_off(each.attempt.time)]
    fates = [(a, _why_not(a, picked, rows, is_cut_off(a.attempt.time))) for a in attempts]
    files, notes = dict(picked.selection.files), list(_about(picked, fates, deadline))
    if not rows.keys() & {"attempt", "file", "repair"}:
        review += doubts(picked, in_time, wanted)
    for path, earlier in _left_behind(picked, attempts):
        files[path] = earlier.selection.files[path]
        notes.append(f"{path} was taken from attempt {earlier.number}.")
    if "repair" in rows:
        repaired = rows["repair"].value
        assert isinstance(repaired, SubmittedFile)
        files[wanted.file] = repaired.text or ""
    else:
        notes += picked.selection.notes
        review += picked.selection.review
    penalty, timing, lateness = _lateness(_timed(picked.attempt, person), deadline, rows)
    if person.is_draft:
        review.append(f"Moodle's worksheet says that it is not handed in: {person.status}.")
    if penalty and "extension" in person.status.lower() and "extend" not in rows:
        review.append(f"It is late by the policy, but Moodle's worksheet says: {person.status}.")
    if student.group:
        notes.append(f"This is the work of your group, {student.group}.")
    notes += _decided([*current, *decisions.voids], deadline)
    to_grade = GradingInput(
        Submission(student.id, files, person.name, tuple(notes), (*review, *lateness)),
        ids=dict(person.ids),
        code=code,
        feedback_path=student.attempts[-1].return_as,
        decisions=decisions.stamp(student.id),
        penalty=penalty,
        timing=timing,
        group=student.group,
        added=tuple(_step(row, "Adjustment") for row in current if row.action == "add"),
        score=_step(rows["score"], "Mark set by a marker") if "score" in rows else None,
        accepted="accept" in rows,
        marked=dict(row.value for row in current if isinstance(row.value, PartPoints)),
        handed_in=for_marker(picked, fates, in_time, wanted.documents),
    )
    return PreparedSubmission(to_grade, fates)


def _current(rows: Sequence[Adjustment], code: str) -> tuple[list[Adjustment], list[str]]:
    """The rows that apply to this submission, and a reason for review if any was for another."""
    for row in rows:
        if row.action not in UNTIED and not row.submission:
            raise row.error(f"say which submission this is for. {row.student}'s is now {code}")
    current = [row for row in rows if row.submission in ("", code)]
    # A row that has been written again for the new submission is dealt with.
    redone = {(row.subject, row.comment if row.action == "add" else "") for row in current}
    return current, [
        f"The {row.action} in {row.path.name}, line {row.line}, is not applied: "
        f"it was for submission {row.submission}."
        for row in rows
        if (row.subject, row.comment if row.action == "add" else "") not in redone
    ]


def _allowed(attempts: list[ExaminedAttempt], rows: Rows) -> list[ExaminedAttempt]:
    """The attempts that the markers' choices leave."""
    if row := rows.get("attempt"):
        count, attempts = len(attempts), [each for each in attempts if each.number == row.value]
        if not attempts:
            raise row.error(f"{row.student}'s attempts are numbered 1 to {count}")
    if row := rows.get("file"):
        paths = dict.fromkeys(path for each in attempts for path, _ in each.selection.fates)
        if not (attempts := [each for each in attempts if each.has_choice]):
            held = ", ".join(list(paths)[:10])
            raise row.error(f"{row.student} has no readable Python file {row.value}, only: {held}")
    return attempts


def _why_not(each: ExaminedAttempt, picked: ExaminedAttempt, rows: Rows, cut_off: bool) -> str:
    if each is picked:
        return ""
    if rows.keys() & {"attempt", "file"}:
        return f"a marker chose attempt {picked.number}"
    if cut_off:
        return "it came after the cut-off"
    if not each.selection.files and (picked.selection.files or not picked.documents):
        return "it does not hold the assignment's file"
    return f"attempt {picked.number} replaces it"


def _about(
    picked: ExaminedAttempt, fates: Sequence[tuple[ExaminedAttempt, str]], deadline: Deadline | None
) -> Iterator[str]:
    """What the student is told of which attempt was graded."""
    if len(fates) > 1:
        time = picked.attempt.time
        when = f", of {shown(deadline.policy.local(time) if deadline else time)}," if time else ""
        yield f"Attempt {picked.number} of {len(fates)}{when} was graded."
    for each, why in fates[picked.number :]:
        yield f"Attempt {each.number} was not graded: {why}."


def _left_behind(
    picked: ExaminedAttempt, attempts: Sequence[ExaminedAttempt]
) -> Iterable[tuple[str, ExaminedAttempt]]:
    """Files that are imported but were not handed in again, each with its latest attempt."""
    ours = picked.selection.files
    imports = re.findall(r"^[ \t]*(?:import|from) .*", "\n".join(ours.values()), re.M)
    names = set(re.findall(r"\w+", " ".join(imports)))
    return {
        path: earlier
        for earlier in attempts[: picked.number - 1]
        for path in earlier.selection.files
        if path not in ours and re.split("[./]", path)[0] in names
    }.items()


def _timed(attempt: Attempt, person: Person) -> Attempt:
    """A Moodle download has no times, but its worksheet has."""
    if attempt.time or not person.submitted:
        return attempt
    try:
        return replace(attempt, time=read_time(person.submitted))
    except ValueError:
        return replace(attempt, undated=person.submitted)


def _lateness(
    attempt: Attempt, deadline: Deadline | None, rows: Rows
) -> tuple[Penalty | None, Timing | None, list[str]]:
    """The penalty, the times behind it, and any reason for review."""
    time = rows["submitted"].value if "submitted" in rows else attempt.time
    if not deadline:
        return None, None, []
    if not isinstance(time, datetime):
        review = []
        if attempt.undated:
            review.append(f"The time {attempt.undated!r} could not be read, so it may be late.")
        elif attempt.late:
            review.append("The LMS marks it late, but gives no time.")
        return None, deadline.timing(None), review
    if deadline.is_cut_off(time) and "attempt" not in rows:
        label = f"Handed in {shown(deadline.policy.local(time))}, after the cut-off"
        timing = deadline.timing(time, cut_off=True)
        return Penalty(label, 100, "earned"), timing, [f"{label}, so the mark is 0."]
    return deadline.penalty(time), deadline.timing(time), []


def _decided(rows: Sequence[Adjustment], deadline: Deadline | None) -> Iterator[str]:
    """What the student is told of the decisions that are not a line of their mark."""
    for row in rows:
        part = str(row.value).partition("/")[0]
        text = {
            "accept": "A marker has looked at this mark",
            "attempt": "A marker chose the attempt",
            "file": "A marker chose the file",
            "repair": "A marker repaired your file, and the repaired one was graded",
            "submitted": "A marker entered the time at which you handed this in",
            "extend": f"Your due date was extended to {deadline and shown(deadline.due)}",
            "void": f"A case of {part} is left out of everyone's mark",
        }.get(row.action)
        if isinstance(row.value, PartPoints) and row.comment:
            text = f"Your marker on {row.value.part}"
        if text:
            yield row.saying(text) if row.comment else f"{text}."


def _step(row: Adjustment, label: str) -> Step:
    assert isinstance(row.value, float)
    return Step(label=row.saying(label), points=row.value)
