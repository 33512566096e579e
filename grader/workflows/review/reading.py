"""Gathers what a marker reads of a submission: its files, and how they changed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.gradebook.attempts import StoredFile
from grader.gradebook.decisions.assessment import Cause
from grader.gradebook.submission import ExaminedAttempt
from grader.marking.handed_in.contents import SubmittedFile, with_text
from grader.reports.reading import Listing, code_listing, differences, listings
from grader.workflows.review.desk import Desk, Opened

MAX_OTHERS = 60  # files that are listed besides those that count
MAX_ALTERNATIVES = 12  # of those, the source files that are shown whole


@dataclass(frozen=True)
class OtherFile:
    """A file that was handed in, but is neither graded nor one of the documents."""

    attempt: int
    file: StoredFile
    listing: Listing | None  # if a marker can have it graded


def files_to_read(desk: Desk, opened: Opened) -> list[Listing]:
    submission = opened.mark.submission
    return _listings(desk, submission.files, submission.documents)


def other_files(desk: Desk, opened: Opened) -> list[OtherFile]:
    """Those of the attempt that counts come first."""
    others: list[OtherFile] = []
    seen = {file.hash for file in opened.mark.submission.documents}
    graded, shown = set(opened.mark.submission.files.values()), 0
    for attempt, file in _all_files(desk, opened):
        text_hash = attempt.reading.sources.get(file.path)
        is_used = (
            attempt is opened.mark.submission.counted and (file.path, "") in attempt.reading.fates
        )
        if file.clutter or is_used or text_hash in graded or (file.hash and file.hash in seen):
            continue
        seen.add(file.hash)
        listing = None
        if text_hash is not None and file.hash and shown < MAX_ALTERNATIVES:
            source = with_text(SubmittedFile(file.path, content=desk.record.blobs.get(file.hash)))
            listing, shown = code_listing(file.path, source.text or ""), shown + 1
        others.append(OtherFile(attempt.number, file, listing))
    return others[:MAX_OTHERS]


def find_file(desk: Desk, opened: Opened, hash: str) -> StoredFile | None:
    """The student's own file with this hash."""
    files = [*opened.mark.submission.documents, *(file for _, file in _all_files(desk, opened))]
    return next((file for file in files if file.hash == hash), None)


def changes_since_marked(desk: Desk, opened: Opened) -> dict[str, list[str]] | None:
    """How the files differ from those last marked. None if the record does not have those."""
    submission = opened.mark.submission
    others = [each for each in submission.attempts if each is not submission.counted]
    for lapse in opened.assessment.to_confirm:
        about = lapse.recorded.about
        if about and lapse.cause is not Cause.FAILURE_CHANGED:
            others = [each for each in others if each.numbered.name == about.attempt] or others
    if not others:
        return None
    earlier = others[-1].reading
    documents = [file for files in earlier.documents.values() for file in files]
    before = _listings(desk, earlier.files, documents)
    return differences(_texts(before), _texts(files_to_read(desk, opened)))


def first_line_to_read(opened: Opened, listing: Listing) -> int:
    """Where a failure most likely lies: in its traceback, or in the failing part's function."""
    failures = [case for part in opened.result.parts for case in part.failures]
    if opened.result.import_failure:
        failures.insert(0, opened.result.import_failure)
    for case in failures[:1]:
        for frame in reversed(case.frames):
            if frame.file == listing.path:
                return frame.line
    for part in opened.failing_parts:
        for line in listing.lines:
            if re.match(rf"\s*def {re.escape(part)}\(", line.text):
                return line.number
    return next((line.number for line in listing.lines if line.style == "own"), 1)


def _all_files(desk: Desk, opened: Opened) -> Iterator[tuple[ExaminedAttempt, StoredFile]]:
    submission = opened.mark.submission
    others = [each for each in reversed(submission.attempts) if each is not submission.counted]
    for attempt in (submission.counted, *others):
        for file in desk.record.attempts.files(attempt.numbered.attempt):
            yield attempt, file


def _listings(
    desk: Desk, files: Mapping[str, str], documents: Sequence[StoredFile]
) -> list[Listing]:
    contents = {(file.path, file.hash): desk.record.blobs.get(file.hash) for file in documents}
    return listings(desk.record.texts(files), contents, desk.outline.wanted.template)


def _texts(files: Sequence[Listing]) -> dict[str, str]:
    texts = {}
    for listing in files:
        lines = [line.text for line in listing.lines]
        texts[listing.path] = "\n".join(lines or [f"(not text; its hash is {listing.hash[:8]})"])
    return texts
