"""Takes the roster, the policy, the teams and the adjustments into the record, all together."""

from contextlib import suppress
from dataclasses import dataclass, replace

from grader.gradebook.enrolment import Enrolment
from grader.gradebook.join import GIVEN
from grader.gradebook.policy import Policy
from grader.gradebook.students import ClassList
from grader.record.inputs import (
    InputPaths,
    input_paths,
    read_class_list,
    read_policy,
    remember_paths,
)
from grader.record.record import Record
from grader.record.spreadsheets import Spreadsheets, read_spreadsheets, take_in_spreadsheets


@dataclass(frozen=True)
class ClassFiles:
    """What the roster, the policy, the teams and the adjustments say at present."""

    paths: InputPaths
    policy: Policy | None
    class_list: ClassList
    spreadsheets: Spreadsheets


class _TrialIsOver(Exception):
    """Ends a transaction without keeping it."""


def read_class_files(record: Record, given: InputPaths | None = None) -> ClassFiles:
    """Read the `given` files, and those that the folder remembers. The record is not changed."""
    paths = input_paths(record, given)
    policy, class_list = read_policy(record, paths), read_class_list(record, paths)
    return ClassFiles(paths, policy, class_list, read_spreadsheets(record, paths))


def take_in_rows(record: Record, files: ClassFiles) -> None:
    """Record the rows of adjustments.

    Call this before taking in anything else, so that a new row is tied to the mark that its marker
    saw.
    """
    sheets = files.spreadsheets
    take_in_spreadsheets(record, sheets)
    if sheets.added and record.settings.outline.get():
        record.students.link(record.students.all(), record.decisions.labels())
        record.bind_decisions()


def take_in_lists(record: Record, files: ClassFiles, downloaded: set[int]) -> Enrolment:
    """Record the policy, the roster and the teams, and work out the class from them.

    `downloaded` are the ids of the attempts that came together with these files.
    """
    remember_paths(record, files.paths)
    record.settings.policy.set(files.policy)
    record.settings.class_list.set(files.class_list)
    enrolment = record.enrol(downloaded)
    record.bind_decisions()
    return enrolment


def students_awaiting(record: Record, files: ClassFiles) -> list[str]:
    """The students whose mark or report would change if the files were taken in.

    This takes them in to find out, in a transaction that is rolled back.
    """
    if not changed_files(record, files):
        return []
    with suppress(_TrialIsOver), record.transaction():
        before = _outcomes(record)
        take_in_rows(record, files)
        take_in_lists(record, files, set())
        after = _outcomes(record)
        raise _TrialIsOver
    return sorted(id for id in before.keys() | after.keys() if before.get(id) != after.get(id))


def changed_files(record: Record, files: ClassFiles) -> list[str]:
    """Those that differ from what the record holds, each in words such as "the roster"."""
    stored, now = record.settings.class_list.get() or ClassList(), files.class_list
    # A file's name depends on the working directory.
    without_teams = replace(
        now,
        roster_file=stored.roster_file,
        teams_file=stored.teams_file,
        team_members=stored.team_members,
    )
    has_changed = {
        "the roster": without_teams != stored,
        "the policy": files.policy != record.settings.policy.get(),
        "the teams": now.team_members != stored.team_members,
        "the adjustments": bool(files.spreadsheets.added or files.spreadsheets.deleted),
    }
    return [name for name in has_changed if has_changed[name]]


def _outcomes(record: Record) -> dict[str, object]:
    outcomes: dict[str, object] = {}
    for mark in record.marks():
        said_to_be = mark.student.ids.get(GIVEN)
        outcomes[mark.student.id] = (mark.score, mark.status, mark.steps, mark.notes, said_to_be)
    return outcomes
