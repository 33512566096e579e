"""Looks into each of a student's attempts, and picks the one that counts.

`entries.py` and the `similarity` workflow call it, on the host. It reads code and never runs it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.intake.attempt import Attempt
from grader.intake.documents import Document, document
from grader.intake.download import Student
from grader.marking.handed_in.contents import SubmittedFile, file_tree, with_texts
from grader.marking.handed_in.selection import Selection, select
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.suite import digest

# No digits, which a spreadsheet would make a number of, and no vowels, which would make words.
_LETTERS = str.maketrans("0123456789abcdef", "bcdfghjkmnpqrstz")


@dataclass(frozen=True)
class ExaminedAttempt:
    number: int
    attempt: Attempt
    selection: Selection
    content: str  # a hash
    doubtful: bool  # it holds something that could be the work, though none was recognised
    has_choice: bool  # it holds the file that a marker chose
    documents: Mapping[str, Sequence[Document]]  # for a marker to read, by the name asked for
    sources: Mapping[str, str]  # the files that could be graded, by path


def examine(student: Student, wanted: WantedFiles, choice: str = "") -> list[ExaminedAttempt]:
    """The student's attempts, the earliest first. One that is in two sources is taken once."""
    examined: dict[tuple[str, str], ExaminedAttempt] = {}
    for attempt in student.attempts:
        found = with_texts(file_tree(attempt.nodes, wanted.may_be_read))
        documents = {
            pattern: [document(file) for file in files]
            for pattern, files in select(found, wanted).documents.items()
        }
        real = [file for file in found if not file.clutter]
        sized = [(file.path, file.text or "", _lasting_size(file)) for file in real]
        hashes = [each.hash for files in documents.values() for each in files]
        content = digest(str(attempt.time), sorted(sized), *hashes)
        chosen = next((f for f in real if f.path == choice and f.text is not None), None)
        doubtful = any(
            f.refused or f.unreadable or (f.text and f.name not in wanted.provided) for f in real
        )
        selection = select(found, wanted, chosen)
        sources = {f.path: f.text for f in real if f.text and _could_be_graded(f, wanted)}
        new = ExaminedAttempt(
            len(examined) + 1,
            attempt,
            selection,
            content,
            doubtful,
            bool(chosen),
            documents,
            sources,
        )
        examined.setdefault((attempt.origin, content), new)
    return list(examined.values())


def _lasting_size(file: SubmittedFile) -> int:
    """An LMS rewrites its own receipts when a mark is entered, so their size is left out."""
    return 0 if file.path.endswith((".txt", ".yml")) else file.size


def _could_be_graded(file: SubmittedFile, wanted: WantedFiles) -> bool:
    is_ours = file.name in wanted.provided or wanted.is_handout_file(file.path)
    return bool(wanted.file) and not is_ours


def submission_code(attempts: Sequence[ExaminedAttempt]) -> str:
    """A short name for all that a student has handed in, which changes when they hand in more."""
    return digest(sorted({each.content for each in attempts}))[:7].translate(_LETTERS)


def pick(
    attempts: Sequence[ExaminedAttempt], is_cut_off: Callable[[datetime | None], bool]
) -> ExaminedAttempt:
    """The latest attempt that holds the file and is before the cut-off, or else the nearest."""
    in_time = [each for each in attempts if not is_cut_off(each.attempt.time)]
    with_file = [each for each in attempts if each.selection.files]
    if both := [each for each in in_time if each.selection.files]:
        return both[-1]
    if with_file:
        return with_file[0]
    return (in_time or attempts)[-1]


def doubts(
    picked: ExaminedAttempt, in_time: Sequence[ExaminedAttempt], wanted: WantedFiles
) -> Iterator[str]:
    """Why another attempt might be the one that the student meant."""
    blank = wanted.template.get(wanted.file, "").strip(), ""
    ours = picked.selection.files
    for other in in_time:
        theirs, times = other.selection.files, (picked.attempt.time, other.attempt.time)
        if not ours or theirs == ours:
            continue
        if not theirs:
            if other.doubtful and (other.number > picked.number or None in times):
                yield f"Attempt {other.number} may be newer work. {other.selection.review[0]}"
        elif None in times or times[0] == times[1]:
            yield (
                f"Attempts {other.number} and {picked.number} differ, and the download does not "
                f"say which is later. Attempt {picked.number} was run."
            )
        elif ours[wanted.file].strip() in blank and theirs[wanted.file].strip() not in blank:
            yield f"Attempt {picked.number} is the blank template, but {other.number} is not."
