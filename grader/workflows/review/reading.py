"""Gathers what a marker reads of a submission: its files, and how they changed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from markupsafe import Markup

from grader.gradebook.attempts import StoredFile
from grader.gradebook.decisions.assessment import Cause
from grader.gradebook.submission import ExaminedAttempt
from grader.marking.handed_in.contents import SubmittedFile, with_text
from grader.record.attempts import Blobs
from grader.reports.pdf_pages import MAX_PAGES, page_heights
from grader.reports.reading import (
    PDF,
    Line,
    Listing,
    code_listing,
    differences,
    listings,
    media_type,
)
from grader.reports.rich_text import bitmap_type
from grader.workflows.review.desk import MarkingDesk, OpenSubmission, handle_of

MAX_OTHERS = 60  # files that are listed besides those that count
MAX_ALTERNATIVES = 12  # of those, the source files that are shown whole


@dataclass(frozen=True)
class OtherFile:
    """A file that was handed in, but is neither graded nor one of the documents."""

    attempt: int
    file: StoredFile
    listing: Listing | None  # if a marker can have it graded


def files_to_read(desk: MarkingDesk, opened: OpenSubmission) -> list[Listing]:
    submission = opened.mark.submission
    files = _listings(desk, opened, submission.files, submission.documents)
    return [_with_pages(desk, each) if each.media == PDF else each for each in files]


@lru_cache(maxsize=256)
def pdf_heights(blobs: Blobs, hash: str) -> list[int]:
    """The height of each page of a stored PDF, or nothing if the file is no PDF.

    This starts a process, so call it once before taking the desk's lock. The answer is cached.
    """
    content = blobs.get(hash)
    return page_heights(content) if media_type(content) == PDF else []


def _with_pages(desk: MarkingDesk, listing: Listing) -> Listing:
    """A PDF's listing with a line for each page, so that keys and comments work as on code."""
    heights, pages = pdf_heights(desk.record.blobs, listing.hash), []
    for number, height in enumerate(heights[:MAX_PAGES], 1):
        name = f"page {number}"
        pages.append(Line(number, name, Markup(name), "page", height=height))
    return replace(listing, lines=pages, is_cut=len(heights) > MAX_PAGES)


def mended(desk: MarkingDesk, opened: OpenSubmission) -> dict[str, list[str]]:
    """How the graded files differ from the student's own, if a marker has changed any."""
    if not any(each.decision.action == "repair" for each in opened.mark.choices):
        return {}
    submission = opened.mark.submission
    own = desk.record.texts(submission.counted.reading.files)
    graded = desk.record.texts(submission.files)
    return differences(own, {path: graded[path] for path in own if path in graded})


def other_files(desk: MarkingDesk, opened: OpenSubmission) -> list[OtherFile]:
    """The files that were handed in but not used. Those of the attempt that counts come first."""
    submission = opened.mark.submission
    graded_texts = set(submission.files.values())
    listed_hashes = {file.hash for file in submission.documents}
    others: list[OtherFile] = []
    shown_whole = 0
    for attempt, file in _all_files(desk, opened):
        text_hash = attempt.reading.sources.get(file.path)
        is_used = attempt is submission.counted and (file.path, "") in attempt.reading.fates
        is_repeat = text_hash in graded_texts or (file.hash and file.hash in listed_hashes)
        if file.clutter or is_used or is_repeat:
            continue
        listed_hashes.add(file.hash)
        listing = None
        if text_hash is not None and file.hash and shown_whole < MAX_ALTERNATIVES:
            source = with_text(SubmittedFile(file.path, content=desk.record.blobs.get(file.hash)))
            listing = code_listing(file.path, source.text or "")
            shown_whole += 1
        others.append(OtherFile(attempt.number, file, listing))
    return others[:MAX_OTHERS]


def find_file(desk: MarkingDesk, opened: OpenSubmission, hash: str) -> StoredFile | None:
    """The student's own file with this hash."""
    files = [*opened.mark.submission.documents, *(file for _, file in _all_files(desk, opened))]
    return next((file for file in files if file.hash == hash), None)


def changes_since_marked(desk: MarkingDesk, opened: OpenSubmission) -> dict[str, list[str]] | None:
    """How the files differ from those last marked. None if the record does not have those.

    It is empty unless a decision has lapsed because another attempt counts.
    """
    submission, causes = opened.mark.submission, (Cause.HANDED_IN_AGAIN, Cause.OTHER_ATTEMPT)
    lapses = [lapse for lapse in opened.assessment.to_confirm if lapse.cause in causes]
    if not lapses:
        return {}
    others = [each for each in submission.attempts if each is not submission.counted]
    for lapse in lapses:
        if about := lapse.recorded.about:
            others = [each for each in others if each.numbered.name == about.attempt] or others
    if not others:
        return None
    earlier = others[-1].reading
    documents = [file for files in earlier.documents.values() for file in files]
    before = _listings(desk, opened, earlier.files, documents)
    after = _listings(desk, opened, submission.files, submission.documents)
    return differences(_texts(before), _texts(after))


def first_line_to_read(opened: OpenSubmission, listing: Listing, part_id: str) -> int:
    """Where a part's failure most likely lies: at a pointer, in a traceback, or in its function."""
    for pointer in opened.pointers_in(part_id):
        if pointer.file == listing.path:
            return pointer.line
    parts = [part for part in opened.result.parts if part_id in (part.id, "")]
    failures = [case for part in parts for case in part.failures]
    if opened.result.import_failure:
        failures.insert(0, opened.result.import_failure)
    if failures:
        for frame in reversed(failures[0].frames):
            if frame.file == listing.path:
                return frame.line
    function_names = [part_id] if part_id else opened.failing_parts
    for name in function_names:
        for line in listing.lines:
            if re.match(rf"\s*def {re.escape(name)}\(", line.text):
                return line.number
    return next((line.number for line in listing.lines if line.style == "own"), 1)


def _all_files(
    desk: MarkingDesk, opened: OpenSubmission
) -> Iterator[tuple[ExaminedAttempt, StoredFile]]:
    submission = opened.mark.submission
    others = [each for each in reversed(submission.attempts) if each is not submission.counted]
    for attempt in (submission.counted, *others):
        for file in desk.record.attempts.files(attempt.attempt):
            yield attempt, file


def _listings(
    desk: MarkingDesk,
    opened: OpenSubmission,
    files: Mapping[str, str],
    documents: Sequence[StoredFile],
) -> list[Listing]:
    contents = {(file.path, file.hash): desk.record.blobs.get(file.hash) for file in documents}

    @cache
    def find_picture(name: str) -> str:
        """The relative address of the student's picture that a document names, or nothing."""
        base_name = name.replace("\\", "/").rpartition("/")[2].lower()
        own = [*documents, *(file for _, file in _all_files(desk, opened))]
        named = [f for f in own if f.hash and f.path.rpartition("/")[2].lower() == base_name]
        # Of several with that base name, one in the folder that the document gives comes first.
        named.sort(key=lambda file: not file.path.endswith(name.removeprefix("./")))
        if "://" in name or not named or not bitmap_type(desk.record.blobs.get(named[0].hash)):
            return ""
        return f"../s/{handle_of(opened.student)}/file/{named[0].hash}"

    texts, template = desk.record.texts(files), desk.outline.wanted.template
    return listings(texts, contents, template, find_picture)


def _texts(files: Sequence[Listing]) -> dict[str, str]:
    texts = {}
    for listing in files:
        lines = [text for line in listing.lines for text in (line.text, *line.more)]
        texts[listing.path] = "\n".join(lines or [f"(not text; its hash is {listing.hash[:8]})"])
    return texts
