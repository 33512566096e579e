"""An attempt as the record holds it, what the selector finds in it, and the order of attempts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch
from hashlib import sha256

from grader.gradebook.policy import Penalty
from grader.intake.times import read_time
from grader.marking.handed_in.contents import SubmittedFile
from grader.marking.handed_in.documents import find_documents
from grader.marking.handed_in.selection import select
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.reason import Reason
from grader.model.suite import Files, digest
from grader.results import Step

# No digits, which a spreadsheet would make a number of, and no vowels, which would make words.
_LETTERS = str.maketrans("0123456789abcdef", "bcdfghjkmnpqrstz")
_IMPORT = re.compile(r"^[ \t]*(?:import|from) .*", re.M)


@dataclass(frozen=True)
class StoredFile:
    path: str
    hash: str  # of its bytes in the record; empty if they were too large to keep, or not opened
    size: int = 0
    clutter: bool = False
    refused: str = ""
    unreadable: str = ""


@dataclass(frozen=True)
class Reading:
    """Which of an attempt's files `select` chose, and why. Texts are named by their hashes."""

    files: Mapping[str, str] = field(default_factory=dict)  # to run
    documents: Mapping[str, tuple[StoredFile, ...]] = field(default_factory=dict)  # by pattern
    notes: tuple[str, ...] = ()
    reasons: tuple[Reason, ...] = ()
    fates: tuple[tuple[str, str], ...] = ()  # each path, and why it was not used
    sources: Mapping[str, str] = field(default_factory=dict)  # those that a marker could choose
    imports: tuple[str, ...] = ()  # the words of its import statements
    is_blank: bool = False  # its main file is the template, or empty
    may_hold_work: bool = False  # though none was recognised


@dataclass(frozen=True)
class CarriedMark:
    """A mark that came into the record without all the facts behind it.

    It stands until the student's own download is given. Until then the attempt holds only the
    files that were graded, or none.
    """

    code: str
    number: int  # of the attempt that counted
    attempts: int  # how many there were
    team: str
    reading: Reading
    chosen_file: str  # a marker's choice that is already in the reading
    run: str  # the key of the run that it rests on
    stands_for: str  # the key of the run that this one is as good as; empty if it is out of date
    can_be_run: bool
    has_cut_off_work: bool = False  # in a later attempt, whose files are not held
    penalty: Penalty | None = None  # if the time behind it is not held
    dates: tuple[datetime | None, datetime | None] = (None, None)  # their due date and cut-off
    fixed_steps: tuple[Step, ...] | None = None  # if the facts that are held do not give the mark
    fixed_parts: Mapping[str, float] = field(default_factory=dict)
    version: str = ""  # the assignment's, when it was carried in

    def holds_on(self, version: str) -> bool:
        """Whether its own run still serves. Once the class is graded again, new runs are made."""
        return not self.can_be_run or version == self.version


@dataclass(frozen=True)
class Attempt:
    """What one sender handed in at one time. The record holds its files apart."""

    sender: str
    source: str  # where it came from, such as a download's path
    origin: str  # its name there
    content: str = ""  # a hash, from which the submission code is made
    time: datetime | None = None  # by its source; without a zone, unless that gives one
    listed_time: str = ""  # by a grading worksheet, as written there
    undated: str = ""  # the text of a time that could not be read
    late: bool = False  # the LMS says so, without saying by how much
    seen: int = 0  # the number of the intake in which it last became the latest work
    arrived: int = 0  # that of the intake which first brought it
    upload: int = 0
    claimed_time: datetime | None = None  # by the student, such as a commit's date
    doubt: str = ""  # why its source may not count it as handed in, as for a draft
    is_outside_lms: bool = False  # it came in a plain folder, named for an LMS's sender
    carried: CarriedMark | None = None
    id: int = 0


@dataclass(frozen=True)
class NumberedAttempt:
    """An attempt, with its place among all of a student's attempts."""

    attempt: Attempt
    number: int  # as people see it
    time: datetime | None
    is_replaced: bool  # a later download has other work in its place
    key: str  # the same in every folder with this submission code

    def is_named_by(self, name: str) -> bool:
        """Whether a decision that holds this name is about this attempt."""
        return name in (self.name, self.key)

    @property
    def name(self) -> str:
        """What a decision calls it. Unlike its number, this outlasts a resubmission."""
        return self.attempt.content[:12] or self.key


def hash_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def content_hash(time: datetime | None, found: Sequence[SubmittedFile], wanted: WantedFiles) -> str:
    """A hash of an attempt's time and files.

    Users' spreadsheets hold codes that are made from this, so its formula must not change.
    """
    described = []
    for file in found:
        # An LMS rewrites its own receipts when a mark is entered, so their size is left out.
        size = 0 if file.path.endswith((".txt", ".yml")) else file.size
        if not file.clutter:
            described.append((file.path, file.text or "", size))
    documents = [file for files in find_documents(found, wanted).values() for file in files]
    return digest(str(time), sorted(described), *(hash_of(f.content or b"") for f in documents))


def submission_code(attempts: Sequence[NumberedAttempt]) -> str:
    """A short name for what a student has handed in, which changes when they hand in more."""
    own = [each.attempt for each in attempts if not each.attempt.carried and not each.is_replaced]
    if not own and (carried := attempts[-1].attempt.carried):
        return carried.code
    return digest(sorted({attempt.content for attempt in own}))[:7].translate(_LETTERS)


def read_attempt(
    found: Sequence[SubmittedFile], wanted: WantedFiles, chosen_path: str = ""
) -> tuple[Reading, Files]:
    """Choose among an attempt's files. Returns what was chosen, and the texts to run."""
    real = [file for file in found if not file.clutter]
    chosen = next((f for f in real if f.path == chosen_path and f.text is not None), None)
    selection = select(found, wanted, chosen)
    documents = {}
    for pattern, files in selection.documents.items():
        documents[pattern] = tuple(map(as_stored, files))
    imports = _IMPORT.findall("\n".join(selection.files.values()))
    main = selection.files.get(wanted.main_file_in(selection.files), "").strip()
    reading = Reading(
        files={path: hash_of(text.encode()) for path, text in selection.files.items()},
        documents=documents,
        notes=selection.notes,
        reasons=selection.reasons,
        fates=selection.fates,
        sources={f.path: hash_of(f.text.encode()) for f in real if f.text is not None},
        imports=tuple(sorted(set(re.findall(r"\w+", " ".join(imports))))),
        is_blank=main in ("", wanted.template.get(wanted.file, "").strip()),
        may_hold_work=any(_may_be_work(file, wanted) for file in real),
    )
    return reading, selection.files


def as_stored(file: SubmittedFile) -> StoredFile:
    hash = "" if file.content is None else hash_of(file.content)
    return StoredFile(file.path, hash, file.size, file.clutter, file.refused, file.unreadable)


def in_order(attempts: Iterable[Attempt]) -> list[NumberedAttempt]:
    """Number the attempts, the earliest first.

    A worksheet's times are used for the order only if every attempt then has a time. Where no time
    decides, what came in a later download is later. Work from outside the LMS is last, so that
    giving the LMS's download again does not displace it.
    """
    ordered = list(attempts)
    if all(map(_best_time, ordered)):
        ordered.sort(key=lambda attempt: _sort_key(attempt, _best_time(attempt)))
    else:
        ordered.sort(key=lambda attempt: _sort_key(attempt, attempt.time))
    numbered, current = [], 0
    for number, attempt in enumerate(ordered, 1):
        is_replaced = any(_replaces(other, attempt) for other in ordered)
        key = attempt.content[:12] or "carried"
        if attempt.carried and len(ordered) == 1:
            number = attempt.carried.number
            key = f"#{number}"
        elif not is_replaced and not attempt.carried:
            current += 1
            key = f"#{current}"
        numbered.append(NumberedAttempt(attempt, number, _best_time(attempt), is_replaced, key))
    return numbered


def _may_be_work(file: SubmittedFile, wanted: WantedFiles) -> bool:
    # Such as sums.txt or sums.docx, where sums.py is wanted.
    has_its_stem = bool(wanted.stem) and file.name.lower().startswith(f"{wanted.stem.lower()}.")
    if has_its_stem and not any(fnmatch(file.name.lower(), p.lower()) for p in wanted.documents):
        return True
    return bool(file.refused or file.unreadable or (file.text and file.name not in wanted.provided))


def _best_time(attempt: Attempt) -> datetime | None:
    """The time that its source gives, or else that of the worksheet, if it can be read."""
    if attempt.time or not attempt.listed_time:
        return attempt.time
    try:
        return read_time(attempt.listed_time)
    except ValueError:
        return None


def _sort_key(attempt: Attempt, time: datetime | None) -> tuple[bool, float, int, int, str, int]:
    seconds = time.timestamp() if time else 0
    return attempt.is_outside_lms, seconds, attempt.upload, attempt.seen, attempt.sender, attempt.id


def _replaces(later: Attempt, earlier: Attempt) -> bool:
    """Whether a later download has `later` in the place where an earlier one had `earlier`."""
    is_same_way = (later.sender, later.is_outside_lms) == (earlier.sender, earlier.is_outside_lms)
    is_same_slot = is_same_way or bool(earlier.carried)
    is_later = later.seen != earlier.seen and _recency(later) > _recency(earlier)
    return is_same_slot and later.time == earlier.time and is_later


def _recency(attempt: Attempt) -> tuple[int, int]:
    return attempt.upload, attempt.seen
