"""Joins assignments' output folders into a term, on the host. `grader term` calls it.

`grader export` calls `export_term` when it is given the term's folder.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.account import listed
from grader.gradebook.export_formats import FormatName
from grader.gradebook.export_formats.base import ExportFormat
from grader.gradebook.export_formats.table import FORMATS
from grader.gradebook.policy import Allowance
from grader.gradebook.roster import Roster, read_roster
from grader.gradebook.rows import row_of
from grader.gradebook.term.export import FilledTerm, blank_gradebook, fill_term, find_columns
from grader.gradebook.term.graded import GradedAssignment
from grader.gradebook.term.people import Enrolment, enrol
from grader.gradebook.term.results import TermResults
from grader.gradebook.term.settings import TermFile
from grader.gradebook.term.totals import add_up, in_order, spend_late_days
from grader.record.folder import OutputFolder
from grader.record.opening import open_record
from grader.record.record import Record
from grader.record.term_assignments import read_assignment
from grader.record.term_folder import OTHER_COLUMNS, TermFolder
from grader.reports.term import statement_pages, term_page
from grader.tables import load_toml
from grader.workflows.changes import describe_changes
from grader.workflows.progress import Caution, Notice, OnProgress, ignore_progress
from grader.workflows.publishing import publish
from grader.workflows.up_to_date import check_assignments

_NO_WORK = "Nobody has handed it in yet, so it is left out of the totals."


@dataclass(frozen=True)
class Term:
    settings: TermFile
    assignments: Sequence[GradedAssignment]  # in order of due date
    rosters: Sequence[Roster]
    enrolment: Enrolment


@dataclass(frozen=True)
class TermExport:
    marks_file: Path
    filled: FilledTerm
    students: int
    had_gradebook: bool  # otherwise a blank one was made up


def term(
    file: Path, out: Path, on_progress: OnProgress = ignore_progress
) -> tuple[TermResults, TermFolder]:
    """Write the term's table, its staff page and each student's statement.

    Each assignment's record gets its students' allowances, so its own marks are the term's.
    """
    folder = TermFolder(out)
    with _open_term(file, hold=True) as (opened_term, records):
        folder.refuse_overlap(assignment.folder for assignment in opened_term.assignments)
        _give_allowances(file, opened_term, records, on_progress)
        results = _results(opened_term)
    folder.write(file, results, term_page(results), statement_pages(results))
    return results, folder


def refresh_allowances(record: Record) -> None:
    """If the folder is in a term, share out the late days again: other marks may have changed."""
    stored = record.settings.term_file.get()
    if stored is None:
        return
    file = record.folder.path_from(stored)
    try:
        with _open_term(file, hold=False) as (opened_term, _):
            allowances = allowances_of(opened_term).get(record.outline.assignment)
    except InputError as error:
        record.notices.append(
            f"Late days and standing extensions stay as `grader term` last gave them. {error} "
            "To change them, run `grader term` with a term file that lists this folder."
        )
        return
    if allowances is None:
        record.settings.term_file.set(None)
        record.notices.append(f"{file} no longer lists this assignment, so no late days apply.")
    record.students.set_allowances(allowances or {})


@contextmanager
def _open_term(file: Path, hold: bool) -> Iterator[tuple[Term, dict[str, Record]]]:
    """The term, and each assignment's record by its id, open for the `with` block.

    With `hold`, the folders are locked, and one whose grading did not finish is refused.
    """
    settings = load_toml(file, TermFile)
    with ExitStack() as stack:
        assignments, records, folders = [], {}, set()
        for table in settings.assignments:
            folder = OutputFolder(file.parent / table.folder)
            record = stack.enter_context(closing(open_record(folder)))
            if hold and folder.root.resolve() not in folders:
                folders.add(folder.root.resolve())
                stack.enter_context(folder.locked())
                if record.settings.is_unfinished.get():
                    raise InputError(
                        f"A run of `grader grade` into {folder.root} has not finished. "
                        "Run it again first."
                    )
            assignments.append(read_assignment(record, table))
            records[assignments[-1].id] = record
        assignments = in_order(assignments)
        if not any(each.rows for each in assignments):
            root = assignments[0].folder
            raise InputError(f"{root} has no marks yet. Run `grader grade` into it first.")
        refuse_clashing_ids(file, assignments)
        rosters = rosters_of(file, settings, assignments)
        enrolment = enrol(file, settings, assignments, rosters)
        # The site starts an assignment's folder before anyone has handed it in.
        with_work = [each for each in assignments if each.rows]
        left_out = [f"{e.id}: {_NO_WORK}" for e in assignments if not e.rows]
        enrolment = replace(enrolment, remarks=[*enrolment.remarks, *left_out])
        yield Term(settings, with_work, rosters, enrolment), records


def rosters_of(
    file: Path, settings: TermFile, assignments: Sequence[GradedAssignment]
) -> list[Roster]:
    """The term file's roster, or else those that the assignments were graded with."""
    if settings.roster:
        return [read_roster(file.parent / settings.roster)]
    paths = {each.roster.resolve(): each.roster for each in assignments if each.roster}
    return [read_roster(path) for path in paths.values()]


def _give_allowances(
    file: Path, term: Term, records: dict[str, Record], on_progress: OnProgress
) -> None:
    """Store the term's allowances in each record, and report the marks that this changes."""
    for id, allowances in allowances_of(term).items():
        record, folder = records[id], records[id].folder
        earlier, path = record.settings.term_file.get(), folder.path_to(file)
        if earlier not in (None, path):
            other = folder.path_from(earlier or "")
            warning = f"{folder.root} had its late days from {other}, and now has them from {file}."
            on_progress(Caution(f"{warning} To go back, run `grader term` with that file."))
        record.settings.term_file.set(path)
        if record.students.has_allowances(allowances):
            continue
        before = [row_of(mark, record.outline.version) for mark in record.marks()]
        record.students.set_allowances(allowances)
        changes = describe_changes(before, publish(record).rows)
        heading = f"Marks that late days and standing extensions changed in {folder.root}:"
        on_progress(Notice("\n".join(listed(heading, changes))))


def _results(term: Term) -> TermResults:
    return add_up(term.settings, term.assignments, term.enrolment)


def allowances_of(term: Term) -> dict[str, dict[str, Allowance]]:
    """Every student's allowance, by assignment and then by student.

    A student goes by their id in the assignment's folder, or by that in the term if they have none.
    """
    found: dict[str, dict[str, Allowance]] = {each.id: {} for each in term.assignments}
    for member in term.enrolment.members:
        for assignment, allowance, row in spend_late_days(term.settings, term.assignments, member):
            if row or member.id not in assignment.rows:
                found[assignment.id][row.student if row else member.id] = allowance
    return found


def current_term(path: Path) -> tuple[TermResults, dict[str, Path]]:
    """The term of a term file or of a term's folder, and each assignment's folder by its id."""
    if TermFolder(path).exists():
        now, results = _as_last_written(path)
    else:
        with _open_term(path, hold=True) as (now, records):
            _give_allowances(path, now, records, ignore_progress)
            results = _results(now)
    return results, {each.id: each.folder for each in now.assignments}


def _as_last_written(out: Path, check_course: bool = False) -> tuple[Term, TermResults]:
    """The term from which a folder was written. Raises InputError if its marks have changed."""
    folder = TermFolder(out)
    stored = folder.read()
    file = folder.term_file(stored)
    if not file.is_file():
        raise InputError(f"{out} was made from {file}, which is gone. Run `grader term` again.")
    with _open_term(file, hold=True) as (now, records):
        if check_course:
            check_assignments(records.values())
        results = _results(now)
        if _marks(results) != _marks(stored):
            raise InputError(
                f"The marks have changed since {out} was written. Run `grader term` again first."
            )
        _give_allowances(file, now, records, ignore_progress)
    return now, results


def export_term(
    out: Path, to: FormatName, gradebook: Path | None = None, as_graded: bool = False
) -> TermExport:
    """Fill in the gradebook, or else the term's roster if it is one, or else a blank one."""
    folder, lms = TermFolder(out), FORMATS[to]
    now, results = _as_last_written(out, check_course=not as_graded)
    tables, total = [each.table for each in now.assignments], now.settings.total_item
    roster = read_roster(gradebook) if gradebook else _gradebook_among(lms, now.rosters)
    if roster:
        filled = fill_term(lms, roster, find_columns(lms, roster, results, tables, total), results)
    else:
        filled = fill_term(lms, *blank_gradebook(lms, results, tables, total), results)
    folder.write_export(to, filled.text)
    return TermExport(folder.exported_marks(to), filled, len(results.students), bool(roster))


def refuse_clashing_ids(file: Path, assignments: Sequence[GradedAssignment]) -> None:
    first_with: dict[str, GradedAssignment] = {}
    for assignment in assignments:
        first = first_with.setdefault(assignment.id, assignment)
        if first is not assignment:
            raise InputError(
                f"{file}: {first.folder} and {assignment.folder} both hold the marks for "
                f"{assignment.id}. List one folder for each assignment."
            )
        if assignment.id in OTHER_COLUMNS:
            raise InputError(
                f"{assignment.folder} is for an assignment called {assignment.id}, and term.csv "
                "has a column of that name already. Give the assignment another id."
            )


def _marks(results: TermResults) -> object:
    return results.assignments, results.students


def _gradebook_among(lms: ExportFormat, rosters: Sequence[Roster]) -> Roster | None:
    """The latest of the rosters that is this LMS's gradebook for a whole course."""
    for roster in reversed(rosters):
        is_worksheet = any("moodle" in person.ids for person in roster.people.values())
        if not is_worksheet and any(lms.find_items(roster.sheet)):
            return roster
    return None
