"""Puts an old output folder into a new record.

Each student's work comes in as a carried attempt, and the markers' files and spreadsheets come in
as they always do. The mark that follows is then compared with the old one. Where the facts that
are left do not give it, the old mark is kept as it stands, and the student must be graded again.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from grader.errors import InputError
from grader.gradebook.columns import ColumnsFile, columns_beside
from grader.gradebook.decisions.log import CHOICES
from grader.gradebook.export_formats.moodle import filled_rows
from grader.gradebook.mark import Mark, mark_of
from grader.gradebook.outline import Outline, PartOutline
from grader.gradebook.policy import Deadline, Policy
from grader.gradebook.runs import run_key
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.reason import ReasonCode
from grader.model.text import counted
from grader.record.deliveries import Delivery
from grader.record.inputs import (
    InputPaths,
    input_paths,
    read_class_list,
    read_policy,
    remember_paths,
)
from grader.record.marker_files import sync_marker_files
from grader.record.record import Record
from grader.record.spreadsheets import read_spreadsheets, take_in_spreadsheets
from grader.record.upgrade import sentences
from grader.record.upgrade.formats import OldClass, OldOutline, OldResult, OldRow, read_old
from grader.record.upgrade.old_student import ANY_DOCUMENT, OldStudent


def carry_into(record: Record) -> None:
    """Fill a new record from the old folder around it. Raises InputError if that is damaged."""
    folder = record.folder
    old = read_old(folder.class_results, OldClass)
    if old is None:
        raise InputError(
            f"{folder.class_results} is damaged. Put back a copy. Nothing was changed."
        )
    rows, unfinished = _rows(record, old)
    with record.transaction():
        paths = input_paths(record)
        remember_paths(record, paths)
        policy = _policy(record, paths, rows)
        record.settings.policy.set(policy)
        record.settings.class_list.set(read_class_list(record, paths))
        outline = _outline(record, old, rows)
        record.settings.outline.set(outline)
        take_in_spreadsheets(record, read_spreadsheets(record, paths))
        record.notices.clear()  # the files that are gone are named by the commands that need them
        _carry_work(record, rows, outline, policy)
        suites = {s.result.produced_by.suite for s in _students(record, rows) if s.result}
        is_mixed = not old.assignment_version and len(suites) > 1
        to_regrade = []
        for student in _students(record, rows):
            is_on_another_version = student.row.assignment_version != old.assignment_version
            is_stale = is_mixed or is_on_another_version or student.row.student in unfinished
            if not _keep_the_mark(record, student, is_stale):
                to_regrade.append(student.row.student)
        _carry_worksheets(record, paths)
        record.settings.is_unfinished.set(bool(unfinished) or not rows)
    if to_regrade:
        record.notices.append(
            f"The old folder does not hold all that lies behind the marks of "
            f"{counted(len(to_regrade), 'student')}, or its files have changed since: "
            f"{', '.join(to_regrade[:20])}. Those marks are kept, and held back from export until "
            "you grade the download again."
        )


def _students(record: Record, rows: list[OldRow]) -> Iterator[OldStudent]:
    """Read the students one at a time, since each holds a whole report in memory."""
    return (OldStudent.read(record.folder, row) for row in rows)


def _rows(record: Record, old: OldClass) -> tuple[list[OldRow], set[str]]:
    """Everyone's row, and the students whom only a run that did not finish had graded."""
    rows, unfinished = list(old.rows), set()
    listed = {row.student for row in rows}
    for path in sorted(record.folder.results.glob("[!.]*.json")):
        if path.stem not in listed and (result := read_old(path, OldResult)):
            parts = {part.id: part.score for part in result.parts}
            rows.append(OldRow.model_validate(dict(result) | {"parts": parts}))
            unfinished.add(result.student)
    return rows, unfinished


def _policy(record: Record, paths: InputPaths, rows: list[OldRow]) -> Policy | None:
    """The policy in its file, unless the old marks were made on other terms.

    Those terms are then rebuilt from the rows, which do not hold a cut-off.
    """
    policy = read_policy(record, paths)
    own = {"due", "handed_in", "cut_off"}
    terms = [row.timing.model_dump(exclude=own) for row in rows if row.timing]
    if not terms or (policy and Deadline(policy).timing(None).model_dump(exclude=own) in terms):
        return policy
    due = terms[0].pop("class_due")
    return Policy(timezone=policy.timezone if policy else "UTC", due=due, **terms[0])


def _outline(record: Record, old: OldClass, rows: list[OldRow]) -> Outline:
    """The assignment's outline, pieced together from outline.json, class.json and the work."""
    listed = tuple(PartOutline(id, id, points) for id, points in old.parts.items())
    stored = read_old(record.folder.root / "outline.json", OldOutline) or OldOutline(parts=listed)
    if old.parts and {part.id: part.points for part in stored.parts} != old.parts:
        # A run that did not finish wrote it, for another version.
        manual = tuple(part for part in stored.manual if old.parts.get(part.id) == part.points)
        stored = stored.model_copy(update={"parts": listed, "manual": manual})
    main_file, course, sandbox, shows_marks = "", "", "docker", False
    for student in _students(record, rows):
        report = student.report
        shows_marks |= bool(report) and sentences.MARKS_ARE_WITHHELD not in report
        if student.work:
            course, sandbox = student.work.origin.course, student.work.origin.sandbox
        if main_file := next(iter(student.files), ""):
            break
    return Outline(
        assignment=old.assignment,
        title=old.title,
        version=old.assignment_version,
        seed=old.seed,
        wanted=WantedFiles(main_file, stored.template, {}, documents=(ANY_DOCUMENT,)),
        parts=stored.parts,
        manual=stored.manual,
        mistakes=stored.mistakes,
        hidden_results="verdicts" if shows_marks else "none",
        course=course,
        sandbox=sandbox,
        is_carried=True,
    )


def _carry_work(
    record: Record, rows: list[OldRow], outline: Outline, policy: Policy | None
) -> None:
    """Store a sender, an attempt and a run for each student.

    The decisions are taken in first, since an attempt records which choice of file it follows.
    """
    sync_marker_files(record, restore=False)
    given_ids = {each.decision.value for each in record.decisions.with_action("id")}
    choices = record.decisions.with_action("file")
    chosen_files = {each.decision.submission: each.decision.value for each in choices}
    manual = {part.id for part in outline.manual}
    points = {part.id: part.points for part in outline.parts}
    for student in _students(record, rows):
        record.attempts.save_sender(student.sender(given_ids))
        chosen = chosen_files.get(student.row.submission_code, "")
        attempt = student.attempt(outline.version, policy, chosen)
        record.attempts.add(attempt, student.tree(), outline.wanted)
        record.runs.save(student.run(manual, points), ())
    record.enrol()
    record.bind_decisions()


def _keep_the_mark(record: Record, old: OldStudent, is_stale: bool) -> bool:
    """Make the student's carried attempt give their old mark, and say whether the facts gave it.

    If they do not, the old mark's steps are stored as they stand, and the result is False.
    """
    student = record.students.get(old.row.student)
    (attempt,) = record.attempts.of([old.row.student])
    mark = record.mark(old.row.student)
    if student is None or mark is None or attempt.carried is None:
        return True
    carried, course = attempt.carried, record.course()
    afresh = {reason.key for reason in mark.lateness.reasons}
    if student.is_draft:
        afresh.add(f"{ReasonCode.DRAFT.value}:#{carried.number}")
    reasons = tuple(reason for reason in carried.reading.reasons if reason.key not in afresh)
    carried = replace(carried, reading=replace(carried.reading, reasons=reasons))
    if mark.deadline:
        carried = replace(carried, dates=(mark.deadline.due, mark.deadline.cutoff))
    follows = not is_stale and not old.is_overtaken and _follows_from_the_facts(record, old, mark)
    if follows:
        key = run_key(course.outline.version, course.void_cases, mark.submission.files)
        carried = replace(carried, stands_for=key)
    else:
        carried = replace(carried, fixed_steps=old.row.steps, fixed_parts=old.row.parts)
    record.attempts.update(replace(attempt, carried=carried))
    return follows


def _follows_from_the_facts(record: Record, old: OldStudent, mark: Mark) -> bool:
    """Whether the policy, the rows and the choices are those that the old mark was made with."""
    if old.result is None:
        return False
    facts, course = record.facts(mark.student), record.course()
    if old.work:  # whose result is from before the marks and remarks
        sheet_marks = [e.decision for e in facts.decisions if e.row and e.decision.action == "mark"]
        code = old.row.submission_code
        marked = {each.part: each.points for each in sheet_marks if each.submission == code}
        if any(old.work.to_grade.marked.get(part) != given for part, given in marked.items()):
            return False
        before = [
            each
            for each in facts.decisions
            if each.decision.action in CHOICES or (each.row and each.decision.action != "mark")
        ]
        facts = replace(facts, decisions=before, teammates_decisions=())
    base = mark_of(facts, course, record.evidence(course.outline))
    told = {note for note in old.notes if sentences.is_about_a_decision(note)}
    to_tell = {note for note in base.notes if sentences.is_about_a_decision(note)}
    is_unfit = any(reason.code is ReasonCode.DECISION_UNFIT for reason in base.reasons)
    same_words = to_tell <= told and sentences.choices_among(told) <= to_tell
    return base.score == old.result.score and same_words and not is_unfit


def _carry_worksheets(record: Record, paths: InputPaths) -> None:
    """Moodle ignores a changed mark in a worksheet that it has had, so those are remembered."""
    folder, now = record.folder, datetime.now(UTC)
    names = columns_beside(paths.roster) if paths.roster else ColumnsFile()
    rows: set[tuple[str, ...]] = set()
    for path in (folder.export_history("moodle"), folder.exported_marks("moodle")):
        with suppress(InputError):
            rows |= filled_rows(path, names)
    record.deliveries.add(Delivery("", "moodle", now, None, cells=cells) for cells in sorted(rows))
