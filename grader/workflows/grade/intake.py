"""Takes downloads and the class's files into the record, and says what it saw. No code is run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.account import describe_class, describe_student, listed
from grader.gradebook.columns import how_to_name
from grader.gradebook.enrolment import Enrolment
from grader.gradebook.mark import Mark
from grader.gradebook.outline import Outline
from grader.gradebook.policy import shown
from grader.intake.download import Download
from grader.intake.live.addresses import is_address, parse_address
from grader.model.text import counted, printable
from grader.record.class_files import ClassFiles, take_in_lists, take_in_rows
from grader.record.downloads import add_downloads
from grader.record.inputs import read_class_list
from grader.record.record import Record
from grader.record.spreadsheets import check_rows


@dataclass(frozen=True)
class Intake:
    summary: list[str]
    students: set[str]  # those whose work the downloads held, or everyone if there was none


def take_in(
    record: Record,
    outline: Outline,
    downloads: Sequence[Download],
    files: ClassFiles,
    forget: Sequence[Path | str] = (),
) -> Intake:
    """All of it is taken in, or none. `forget` are sources that were given by mistake."""
    with record.transaction():
        take_in_rows(record, files)
        record.settings.outline.set(outline)
        forgotten = [line for source in forget for line in _forget(record, source)]
        if forget:  # an address takes its class and its dates with it
            files = replace(files, class_list=read_class_list(record, files.paths))
        downloaded = add_downloads(record, downloads, outline.wanted)
        enrolment = take_in_lists(record, files, downloaded.attempts)
        check_rows(record, files.spreadsheets.added, enrolment.students)
    students = set()
    for student in enrolment.students:
        if student.has_mark and (not downloads or downloaded.senders & set(student.senders)):
            students.add(student.id)
    return Intake(_printable([*forgotten, *_summary(downloads, files, enrolment)]), students)


def describe_students(record: Record) -> Iterator[str]:
    for mark in record.marks():
        yield account_of(mark)


def account_of(mark: Mark) -> str:
    """The lines that say what became of each of the student's attempts and files."""
    return "\n".join(_printable(describe_student(mark)))


def check_folder(record: Record, draft: Outline, new_cases: bool) -> None:
    """Refuse a folder that is for another assignment, or for other cases."""
    root, stored = record.folder.root, record.settings.outline.get()
    if stored and stored.assignment != draft.assignment:
        raise InputError(f"{root} holds the marks for {stored.assignment}. Give another --out.")
    if stored and stored.seed != draft.seed and not new_cases:
        raise InputError(
            f"{root} was graded with another seed, so on other hidden cases. Set GRADER_SEED to "
            "the seed in its class.json, or give --new-cases to regrade on the new ones."
        )


def check_void_cases(record: Record) -> None:
    course = record.course()
    names = [f"{part.id}/{case}" for part in course.outline.parts for case in part.cases]
    if unknown := set(course.void_cases) - set(names):
        message = f"There is no case {min(unknown)} to void. A name is PART/CASE."
        if close := get_close_matches(min(unknown), names, 1):
            message += f" Did you mean {close[0]}?"
        raise InputError(message)


def _forget(record: Record, source: Path | str) -> list[str]:
    if isinstance(source, str) and is_address(source):
        name = source = str(parse_address(source))
    else:
        name = record.folder.path_to(Path(source))
    removed, live = record.attempts.forget(name), record.settings.live_class.get()
    if live and live.address == name:
        record.settings.live_class.set(None)
    elif not removed:
        raise InputError(f"{record.folder.root} has no attempt that came only from {source}.")
    lines = [f"{attempt.sender}: {attempt.origin}" for attempt in removed]
    return listed(f"Removed what {source} last brought:", lines)


def _summary(
    downloads: Sequence[Download], files: ClassFiles, enrolment: Enrolment
) -> Iterator[str]:
    paths = files.paths
    senders = {key for download in downloads for key in download.attempts}
    attempts = [a for each in downloads for theirs in each.attempts.values() for a in theirs]
    for download in downloads:
        yield f"{download.path}: {download.layout}"
    if len(attempts) > 1:
        yield f"{counted(len(senders), 'student')}, {counted(len(attempts), 'attempt')}"
    if paths.roster:
        yield f"Roster: {paths.roster}"
    if paths.policy:
        yield f"Policy: {paths.policy}"
    if files.spreadsheets.rows:
        yield f"Adjustments: {', '.join(map(str, paths.adjustments))}"
    policy, lms_due = files.policy, files.class_list.lms_due
    if policy and lms_due and policy.local(policy.due) != policy.local(lms_due):
        yield f"The policy's due date is used. The LMS's is {shown(policy.local(lms_due))}."
    timeless = sum(attempt.time is None for attempt in attempts)
    if files.policy and any(student.listed_times for student in enrolment.students):
        yield "The times of submission are those in the roster, a Moodle worksheet."
    elif files.policy and timeless:
        yield (
            f"The download has no time for {counted(timeless, 'attempt')}, so no late penalty or "
            "cut-off applies there, unless a `submitted` adjustment gives the time."
        )
    elif not files.policy and (lms_due or any(each.time or each.late for each in attempts)):
        yield "There is no --policy, so lateness costs nothing."
    strays = [f"{name}: {why}" for download in downloads for name, why in download.strays]
    yield from listed("Not used:", strays)
    yield from describe_class(enrolment, files.class_list)
    submitters = [student for student in enrolment.students if student.has_mark]
    if paths.roster and 2 * sum(bool(each.unjoined) for each in submitters) > len(submitters):
        yield "Most students were not matched to the roster. " + how_to_name(
            paths.roster, "first_name", "username"
        )


def _printable(lines: Iterable[str]) -> list[str]:
    return [printable(line.replace("\n", " "), 1000) for line in lines]
