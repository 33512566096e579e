"""Opens the records of a term's assignments, and starts those that are not there yet."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.course.folder import Course, NoCourse, find_course
from grader.errors import InputError
from grader.gradebook.term.settings import AssignmentTable, TermFile
from grader.record.class_files import read_class_files
from grader.record.folder import OutputFolder
from grader.record.inputs import InputPaths, refuse_missing, write_inputs_file
from grader.record.opening import open_record
from grader.record.record import Record
from grader.record.upgrade.old_folder import is_old
from grader.workflows.grade.intake import check_void_cases, take_in
from grader.workflows.grade.outline import draft_outline

SITE = "site"  # the source of an uploaded attempt, and the start of its sender's key


def folder_of(term_file: Path, table: AssignmentTable) -> OutputFolder:
    return OutputFolder(term_file.parent / table.folder)


def is_started(folder: OutputFolder) -> bool:
    return folder.record.exists() or folder.class_results.exists() or is_old(folder)


def open_or_start(
    term_file: Path, settings: TermFile, table: AssignmentTable, course: Path | None
) -> Record:
    """A new folder needs no sandbox. Until the worker has built it, its parts have no points."""
    folder = folder_of(term_file, table)
    if is_started(folder):
        record = open_record(folder)
        if record.settings.outline.get():
            return record
        record.close()
    found = _course_for(term_file, course)
    id = table.assignment or folder.root.name
    if id not in found.ids():
        raise InputError(
            f"{term_file}: {folder.root} holds no marks, and the course has no assignment {id} "
            f"to start it for. Give it `assignment`: one of {', '.join(found.ids())}."
        )
    draft = replace(draft_outline(found.assignment(id)), course=folder.path_to(found.root))
    given = _given_paths(term_file, settings, table)
    record = open_record(folder, create=True)
    take_in(record, draft, (), read_class_files(record, given))
    write_inputs_file(record)
    return record


def take_in_class_files(
    record: Record, term_file: Path, settings: TermFile, table: AssignmentTable
) -> None:
    """Apply the roster, policy, teams and adjustments as they are now, as `grade` would.

    The term file's roster, policy and teams are given only to a folder that has had no download.
    """
    given = None
    if all(sender.key.startswith(f"{SITE}:") for sender in record.attempts.senders()):
        given = _given_paths(term_file, settings, table)
    files = read_class_files(record, given)
    with record.transaction():
        take_in(record, record.outline, (), files)
        check_void_cases(record)
    write_inputs_file(record)


def _given_paths(term_file: Path, settings: TermFile, table: AssignmentTable) -> InputPaths:
    def path(given: str | None) -> Path | None:
        return term_file.parent / given if given else None

    paths = InputPaths(path(settings.roster), path(table.policy), (), path(table.teams))
    refuse_missing(paths)
    return paths


def _course_for(term_file: Path, given: Path | None) -> Course:
    if given is None:
        with suppress(NoCourse):
            return find_course(term_file.parent)
    return find_course(given)
