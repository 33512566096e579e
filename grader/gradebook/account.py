"""Says in words what was taken from the downloads, and why the rest was not.

These lines are `grade`'s summary, its `--dry-run` and intake.txt.
"""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from grader.gradebook.enrolment import Enrolment
from grader.gradebook.mark import Mark
from grader.gradebook.policy import shown
from grader.gradebook.students import ClassList
from grader.gradebook.submission import ExaminedAttempt
from grader.model.reason import ReasonCode
from grader.model.text import counted

JOIN_ADVICE = "say who each is in `grader review`, or in an `id` adjustment"
_NOT_ABOUT_INTAKE = (ReasonCode.NOT_RUN, ReasonCode.NOT_MARKED, ReasonCode.GRADER_ERROR)


def describe_class(enrolment: Enrolment, class_list: ClassList) -> Iterator[str]:
    """Yield the lines on who is missing, who could not be matched, and the teams."""
    submitters = [student for student in enrolment.students if student.senders]
    outsiders = [student.id for student in enrolment.students if not student.in_class]
    unjoined = [f"{student.id} {student.unjoined}" for student in submitters if student.unjoined]
    unfetched = [f"{each.owner.label}: {each.cause}" for each in class_list.unfetched]
    yield from listed("Did not submit:", [str(person) for person in enrolment.absent])
    yield from listed("Could not be fetched:", unfetched)
    yield from listed("Not in the class, so left out:", outsiders)
    yield from listed(f"Not matched to the roster ({JOIN_ADVICE}):", unjoined)
    members = [student for student in submitters if student.team]
    if members or class_list.teams_file:
        teams = counted(len({member.team for member in members}), "team")
        source = class_list.teams_file or class_list.roster_file or "an earlier run"
        yield f"Teams, from {source}: {teams} handed in, with {counted(len(members), 'member')}"
        alone = [student.id for student in submitters if student.has_mark and not student.team]
        yield from listed("In no team, so graded alone:", alone)
        yield from listed("Teams with no submission:", enrolment.idle_teams)


def describe_student(mark: Mark) -> Iterator[str]:
    """Yield the lines on one student's attempts, lateness and notes. The run is left out."""
    yield f"{mark.student.id} [{mark.submission.code}] {mark.student.name}".rstrip()
    for examined in mark.submission.attempts:
        yield from _describe_attempt(examined, mark)
    if mark.lateness.penalty:
        yield f"  {mark.lateness.penalty.label}"
    for note in mark.notes:
        yield f"  note: {note}"
    from_the_run = mark.run.reasons if mark.run else ()
    for reason in mark.reasons:
        if reason not in from_the_run and reason.code not in _NOT_ABOUT_INTAKE:
            yield f"  needs review: {reason.text}"


def _describe_attempt(examined: ExaminedAttempt, mark: Mark) -> Iterator[str]:
    when = examined.attempt.undated or "no time"
    if examined.numbered.time:
        when = shown(examined.numbered.time)
    if examined.attempt.late:
        when += ", marked late"
    verdict = f"not graded: {examined.why_not}" if examined.why_not else "graded"
    yield f"  attempt {examined.number} ({when}): {verdict}"
    for path, why_not_used in examined.reading.fates:
        if examined.why_not:
            yield f"    {path}"
        elif why_not_used:
            yield f"    {path}: not used: {why_not_used}"
        elif name := _supplied_for(mark, path):
            yield f"    {path}: not used: a marker's {name} was graded instead"
        elif _was_left_out(mark, path):
            yield f"    {path}: not used: the test command was not given it"
        else:
            yield f"    {path}: used"


def _supplied_for(mark: Mark, handed_in: str) -> str:
    """The name of the marker's file that was run in place of this one, or nothing."""
    submission = mark.submission
    reading = submission.counted.reading
    for path, text in reading.files.items():
        if text == reading.sources.get(handed_in) and text != submission.files.get(path):
            return submission.supplied.get(path) or ", ".join(submission.supplied.values())
    return ""


def _was_left_out(mark: Mark, handed_in: str) -> bool:
    """Whether the run left this file out.

    A run names a file by its place in the assignment, so the two are compared by content.
    """
    if mark.run is None:
        return False
    reading = mark.submission.counted.reading
    for path in mark.run.left_out:
        is_same_text = reading.files.get(path) == reading.sources.get(handed_in)
        if is_same_text and PurePosixPath(handed_in).name.startswith(PurePosixPath(path).stem):
            return True
    return False


def listed(heading: str, lines: Sequence[str]) -> list[str]:
    """The heading with the lines indented under it, or nothing if there are no lines."""
    if not lines:
        return []
    return [heading, *(f"  {line}" for line in lines)]
