"""Says in words what was taken from the downloads, and why the rest was not.

These lines are `grade`'s summary, its `--dry-run` and intake.txt.
"""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from grader.gradebook.enrolment import Enrolment
from grader.gradebook.mark import Mark
from grader.gradebook.policy import shown
from grader.gradebook.students import ClassList
from grader.model.reason import ReasonCode
from grader.model.text import counted

JOIN_ADVICE = "say who each is in `grader review`, or in an `id` adjustment"
_NOT_ABOUT_INTAKE = (ReasonCode.NOT_RUN, ReasonCode.NOT_MARKED, ReasonCode.GRADER_ERROR)


def describe_class(enrolment: Enrolment, class_list: ClassList) -> Iterator[str]:
    students = [student for student in enrolment.students if student.senders]
    yield from listed("Did not submit:", [str(person) for person in enrolment.absent])
    unfetched = [f"{each.owner.label}: {each.cause}" for each in class_list.unfetched]
    yield from listed("Could not be fetched:", unfetched)
    outsiders = [student.id for student in students if not student.in_class]
    yield from listed("Not in the class, so left out:", outsiders)
    unjoined = [f"{student.id} {student.unjoined}" for student in students if student.unjoined]
    yield from listed(f"Not matched to the roster ({JOIN_ADVICE}):", unjoined)
    members = [student for student in students if student.team]
    if members or class_list.teams_file:
        teams = counted(len({member.team for member in members}), "team")
        source = class_list.teams_file or class_list.roster_file or "an earlier run"
        yield f"Teams, from {source}: {teams} handed in, with {counted(len(members), 'member')}"
        alone = [student.id for student in students if student.has_mark and not student.team]
        yield from listed("In no team, so graded alone:", alone)
        yield from listed("Teams with no submission:", enrolment.idle_teams)


def describe_student(mark: Mark) -> Iterator[str]:
    submission = mark.submission
    yield f"{mark.student.id} [{submission.code}] {mark.student.name}".rstrip()
    for each in submission.attempts:
        attempt, time = each.numbered.attempt, each.numbered.time
        when = shown(time) if time else attempt.undated or "no time"
        if attempt.late:
            when += ", marked late"
        verdict = f"not graded: {each.why_not}" if each.why_not else "graded"
        yield f"  attempt {each.number} ({when}): {verdict}"
        for path, why_not in each.reading.fates:
            if each.why_not:
                yield f"    {path}"
            elif why_not:
                yield f"    {path}: not used: {why_not}"
            elif _was_left_out(mark, path):
                yield f"    {path}: not used: the test command was not given it"
            else:
                yield f"    {path}: used"
    if mark.lateness.penalty:
        yield f"  {mark.lateness.penalty.label}"
    yield from (f"  note: {note}" for note in mark.notes)
    of_the_run = mark.run.reasons if mark.run else ()
    for reason in mark.reasons:
        if reason not in of_the_run and reason.code not in _NOT_ABOUT_INTAKE:
            yield f"  needs review: {reason.text}"


def _was_left_out(mark: Mark, handed_in: str) -> bool:
    """A run names a file by its place in the assignment, so the two are compared by content."""
    reading = mark.submission.counted.reading
    for path in mark.run.left_out if mark.run else ():
        is_same_text = reading.files.get(path) == reading.sources.get(handed_in)
        if is_same_text and PurePosixPath(handed_in).name.startswith(PurePosixPath(path).stem):
            return True
    return False


def listed(heading: str, lines: Sequence[str]) -> list[str]:
    """Nothing, for no lines."""
    return [heading, *(f"  {line}" for line in lines)] if lines else []
