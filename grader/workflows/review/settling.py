"""Settles what holds a student back: a doubt, a disagreement, a resubmission, a choice of file.

Code is run again only if a decision has changed which files count.
"""

from collections.abc import Collection, Sequence
from contextlib import closing
from difflib import SequenceMatcher

from grader.course.build import building
from grader.course.folder import Assignment, find_course
from grader.errors import GraderFault, InputError
from grader.gradebook.attempts import hash_of
from grader.gradebook.decisions.agreement import repaired_path, subject_of
from grader.gradebook.decisions.failures import failure_in
from grader.gradebook.decisions.log import Action, Decision, RecordedDecision, Target, typed_value
from grader.gradebook.roster import Person, name_key
from grader.marking.handed_in.contents import MAX_KEPT
from grader.marking.handed_in.notebooks import notebook_file
from grader.model import cells
from grader.model.source import MAX_SOURCE
from grader.model.text import printable
from grader.sandbox.cache import Cache
from grader.sandbox.executor import SandboxType
from grader.workflows.grade.class_run import PendingRun, add_pending, make_runs, needs_run
from grader.workflows.grade.outline import assignment_version
from grader.workflows.grade.runner import SubmissionRunner
from grader.workflows.review.desk import MarkingDesk, OpenSubmission
from grader.workflows.review.marking import (
    about_the_work,
    addressed,
    decide,
    find,
    one_of,
    read_comment,
)

_WITHDRAW = Decision(action="withdraw")


def accept(desk: MarkingDesk, opened: OpenSubmission, key: str) -> None:
    """Let the mark stand despite the one reason with this key."""
    if not key or key not in [reason.key for reason in opened.mark.reasons]:
        raise InputError("That reason is no longer there. Look again.")
    decide(desk, opened, Decision(action="accept", about=Target(reasons=(key,))))


def keep_side(desk: MarkingDesk, opened: OpenSubmission, kept: str, seen: Sequence[str]) -> None:
    """Settle a disagreement among the decisions with the ids `seen`, in favour of `kept`."""
    sides, side = [find(opened, id) for id in seen], find(opened, kept)
    for_team = not side.is_personal or any(each.names_team for each in sides)
    decision = side.decision.model_copy(update={"about": side.about})
    decide(desk, opened, decision, one_of(sides), for_team)


def confirm(desk: MarkingDesk, opened: OpenSubmission, ids: Sequence[str]) -> None:
    """Make decisions that have lapsed again, for the work that counts now."""
    decisions = []
    for id in ids:
        earlier = find(opened, id)
        again, for_team = _made_again(earlier, opened), not earlier.is_personal
        decisions += addressed(desk, opened, again, one_of([earlier]), for_team)
    desk.save(decisions)


def drop(desk: MarkingDesk, opened: OpenSubmission, ids: Sequence[str]) -> None:
    decide(desk, opened, _WITHDRAW, one_of([find(opened, id) for id in ids]))


def choose(desk: MarkingDesk, opened: OpenSubmission, number: int, path: str = "") -> None:
    """Grade another attempt, or another file."""
    attempts = {each.number: each for each in opened.mark.submission.attempts}
    if number not in attempts:
        raise InputError(f"There is no attempt {number}.")
    if path and path not in attempts[number].reading.sources:
        raise InputError(f"Attempt {number} has no such file.")

    def is_my_choice(each: RecordedDecision) -> bool:
        return each.decision.action in ("attempt", "file") and each.marker == desk.marker

    decisions = []
    if path:
        decisions += addressed(desk, opened, Decision(action="file", value=path), is_my_choice)
    if not path or len(attempts) > 1:
        about = Target(attempt=attempts[number].numbered.name)
        chosen = Decision(action="attempt", value=str(number), about=about)
        decisions += addressed(desk, opened, chosen, is_my_choice)
    desk.save(decisions)


def tell(
    desk: MarkingDesk, opened: OpenSubmission, action: Action, value: str, for_team: bool = True
) -> None:
    """Give an extension, the time of the attempt that counts, or the student's id in the roster."""
    value = value.strip()
    if not 0 < len(value) <= 100:
        raise InputError("Give a value, such as 2 days or 2025-03-10 17:00.")
    try:
        typed_value(action, value)
    except ValueError as error:
        raise InputError(f"{error}.") from error
    about = None
    if action == "submitted":
        about = Target(attempt=opened.mark.submission.last_used.numbered.name)

    def is_mine(each: RecordedDecision) -> bool:
        return (each.decision.action, each.marker, each.about) == (action, desk.marker, about)

    decision = Decision(action=action, value=value, about=about)
    decide(desk, opened, decision, is_mine, for_team and action != "id")


def add_file(desk: MarkingDesk, opened: OpenSubmission, name: str, content: bytes) -> None:
    """Source code is graded in place of the student's. Any other file is added to be read."""
    name = printable(name.replace("\\", "/").rpartition("/")[2], 255)
    if not name or not content:
        raise InputError("Choose a file that is not empty.")
    if len(content) > MAX_KEPT:
        raise InputError(f"{name} is larger than {MAX_KEPT >> 20} MB.")
    wanted, hash = desk.outline.wanted, hash_of(content)
    decision = Decision(action="repair", value=name, attachment=hash)
    subject = ("repair", repaired_path(decision, wanted) or name)

    def is_mine(each: RecordedDecision) -> bool:
        return subject_of(each, wanted) == subject and each.marker == desk.marker

    desk.save(addressed(desk, opened, decision, is_mine), files={hash: content})


def mend(
    desk: MarkingDesk, opened: OpenSubmission, path: str, seen: str, source: str, why: str
) -> None:
    """Grade `source` in place of a graded file, whose hash was `seen`. The student reads `why`."""
    if opened.mark.submission.files.get(path) != seen:
        raise InputError("That file has changed since you opened it. Look again.")
    source = source.replace("\r\n", "\n")
    if source.rstrip() == desk.record.blobs.get(seen).decode().rstrip():
        raise InputError("You have not changed the file.")
    if not source.strip() or len(source) > MAX_SOURCE:
        raise InputError(f"A file must hold from 1 to {MAX_SOURCE:,} characters.")
    content = (notebook_file(source) if path.endswith(cells.SUFFIX) else source).encode()
    hash, name = hash_of(content), path.rpartition("/")[2]
    text = read_comment(why)
    decision = Decision(action="repair", value=name, mends=path, attachment=hash, text=text)

    def is_of_that_file(each: RecordedDecision) -> bool:
        return subject_of(each, desk.outline.wanted) == ("repair", path)

    desk.save(addressed(desk, opened, decision, is_of_that_file), files={hash: content})


def candidates(desk: MarkingDesk, name: str) -> list[tuple[str, Person]]:
    """Those on the roster who have no submission, each with an id. The nearest name is first."""

    def likeness(person: Person) -> float:
        return SequenceMatcher(None, name_key(name), name_key(person.name)).ratio()

    free = [each.person for each in desk.record.students.all() if each.ids and not each.senders]
    free.sort(key=likeness, reverse=True)
    return [(next(iter(person.ids.values())), person) for person in free]


def undo(desk: MarkingDesk) -> Decision:
    """Take back the marker's last step, and return its first decision."""
    step = desk.last_step()
    line = desk.record.decisions.line(step, desk.outline.assignment) if step else None
    if line is None or not line.decisions:
        raise InputError("There is nothing of yours to undo.")
    desk.save([], undoes=line.id)
    return line.decisions[0]


def grade_again(desk: MarkingDesk, students: Collection[str]) -> None:
    """Make the runs that these students' marks wait for. Do not hold the desk's lock for this."""
    record = desk.record
    pending: dict[str, PendingRun] = {}
    for mark in filter(None, map(record.mark, students)):
        if needs_run(mark):
            add_pending(pending, mark)
    if not pending or desk.runs_elsewhere:
        return
    try:
        assignment = assignment_of(desk)
        if assignment_version(assignment) != record.outline.version:
            raise InputError("The assignment has changed since the class was graded.")
        with (
            building(assignment, SandboxType(record.outline.sandbox)) as built,
            closing(Cache(desk.folder.cache)) as cache,
        ):
            list(make_runs(record, SubmissionRunner(built, cache), pending, None))
    except (InputError, GraderFault) as error:
        raise InputError(f"Saved. The next `grader grade` will run it. {error}") from error


def assignment_of(desk: MarkingDesk) -> Assignment:
    course = find_course(desk.course or desk.folder.path_from(desk.outline.course))
    return course.assignment(desk.outline.assignment)


def _made_again(earlier: RecordedDecision, opened: OpenSubmission) -> Decision:
    """The decision for the present work, or a removal if it can have no meaning there."""
    decision, mark = earlier.decision, opened.mark
    if decision.action == "accept":
        return _WITHDRAW  # each of the present reasons must be looked at
    if decision.action in ("attempt", "submitted"):
        return decision.model_copy(update={"about": earlier.about}) if earlier.about else _WITHDRAW
    if decision.action == "file":
        is_there = any(decision.value in e.reading.sources for e in mark.submission.attempts)
        return decision if is_there else _WITHDRAW
    if decision.action == "group":
        about = failure_in(mark.run, decision.part, earlier.about.cases if earlier.about else None)
        if not (mark.run and about.losses):
            return _WITHDRAW
        key = mark.run.cluster_keys.get(decision.part, mark.run.cluster)
        return decision.model_copy(update={"about": about, "value": key})
    if decision.action == "repair":
        return decision
    return about_the_work(decision, opened)
