"""Checks that marks follow from the files as they now are, before `export` or `push` sends them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from shlex import quote

from grader.course.folder import Assignment, NoCourse, find_course
from grader.errors import InputError
from grader.model.rubric import ManualPart
from grader.record.class_files import changed_files, read_class_files, students_awaiting
from grader.record.record import Record


def check_class_files(record: Record) -> Path | None:
    """Raise InputError if a change to the roster, policy, teams or adjustments bears on a mark.

    Returns the path of the roster that the class was graded with, if it is still there.
    """
    record.course()  # which refuses a folder that nothing was graded into
    files = read_class_files(record)
    if stale := students_awaiting(record, files):
        others = f" and {len(stale) - 1} more" if len(stale) > 1 else ""
        changed = " and ".join(changed_files(record, files))
        raise InputError(
            f"Since grading, you have changed {changed} for {stale[0]}{others}. "
            "Run `grader grade` again first."
        )
    roster = files.paths.roster
    return roster if roster and roster.is_file() else None


def check_assignments(records: Iterable[Record]) -> None:
    """Raise InputError, naming each, if any assignment has changed since its class was graded."""
    lines = []
    for record in records:
        if course := _changed_course(record):
            id, out = record.outline.assignment, record.folder.root
            command = f"grader grade {id} --out {quote(str(out))}"
            if not Path.cwd().is_relative_to(course):
                command += f" --course {quote(str(course))}"
            lines.append(f"{id} has changed since {out} was graded. To regrade, run `{command}`.")
    if lines:
        lines.append("If the change is not for this class, give --as-graded to use these marks.")
        raise InputError("\n".join(lines))


def _changed_course(record: Record) -> Path | None:
    """The course's folder, if its assignment is no longer the one that gave the marks.

    The course is looked for where it was, and else around the working directory. If it is in
    neither place, as on a marker's machine, nothing is known to have changed.
    """
    outline = record.outline
    if outline.is_carried or not outline.course:
        return None
    for place in (record.folder.path_from(outline.course), None):
        try:
            course = find_course(place)
            if outline.assignment in course.ids():
                is_same = _gave_the_marks(course.assignment(outline.assignment), record)
                return None if is_same else course.root
        except NoCourse:
            continue
        except InputError:  # it could be read when the class was graded
            return place.resolve() if place else None
    return None


def _gave_the_marks(assignment: Assignment, record: Record) -> bool:
    from grader.workflows.grade.outline import assignment_version  # slow to import

    outline = record.outline
    # The seed may have come from the environment, and another one makes no mark wrong.
    if assignment_version(replace(assignment, seed=outline.seed)) != outline.version:
        return False
    written, graded = _points_in(assignment.manual_parts), _points_in(outline.manual)
    marked = _points_in(record.course().rubrics.parts.values())
    # Markers' own changes to the rubric are in the marks already, and may be kept in the course.
    is_known = all(points in (graded.get(key), marked.get(key)) for key, points in written.items())
    return is_known and graded.keys() <= written.keys()


def _points_in(parts: Iterable[ManualPart]) -> dict[tuple[str, str], float]:
    """The points of each manual part and of each of its rubric's items."""
    points = {}
    for part in parts:
        points[part.id, ""] = part.points
        points |= {(part.id, item.id): item.points for item in part.rubric}
    return points
