"""What a student may see and do in one assignment: hand in, read, and ask for a regrade."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from grader.errors import InputError
from grader.gradebook.attempts import StoredFile
from grader.gradebook.mark import Mark
from grader.gradebook.submission import ExaminedAttempt, Submission
from grader.marking.handed_in.contents import MAX_KEPT
from grader.model.text import printable
from grader.record.answers import Answer
from grader.record.site.inbox import Receipt, Regrade
from grader.record.site.overview import SiteStudent, Standing
from grader.workflows.review.marking import read_comment
from grader.workflows.site.site import Listed, Site

MAX_UPLOAD = MAX_KEPT  # bytes in one upload
MAX_UPLOAD_FILES = 100
MAX_SENT = 500 << 20  # bytes from one student for one assignment
MAX_REGRADES = 3  # for one part
WHOLE = ""  # in place of a part, for a request about lateness or the mark as a whole


@dataclass(frozen=True)
class HandIn:
    """An attempt, or an upload that is about to be one."""

    time: datetime | None
    files: Sequence[str]
    receipt: Receipt | None = None  # absent if it came from a teammate or a download
    answer: Answer | None = None
    counts: bool = False

    @property
    def is_waiting(self) -> bool:
        return self.receipt is not None and self.answer is None


class Coursework:
    """One student's view of one assignment. It reads nothing of anyone outside their team."""

    def __init__(self, site: Site, assignment: Listed, student: SiteStudent) -> None:
        self._site, self.assignment, self.student = site, assignment, student
        self.standing = student.standings.get(assignment.id, Standing("missing"))
        self._now = datetime.now(UTC)

    @property
    def is_released(self) -> bool:
        """Whether they may see their mark. It is held while their team still has an extension."""
        held_until = self.standing.held_until
        minute = self._now.replace(second=0, microsecond=0)
        is_still_working = held_until is not None and minute <= held_until
        return self.assignment.table.released and not is_still_working

    @property
    def is_late(self) -> bool:
        dates = self.standing.dates
        return dates is not None and self._now.replace(second=0, microsecond=0) > dates.due

    @property
    def why_closed(self) -> str:
        """Why they cannot hand in now, or nothing if they can."""
        dates = self.standing.dates
        if not self.assignment.table.uploads:
            return "This assignment is not handed in on this site."
        if self.is_released:
            return "The marks are out, so this assignment takes no more work."
        if dates and dates.closes and self._now >= dates.closes:
            return "The cut-off has passed, so this assignment takes no more work."
        return ""

    def receipts(self) -> list[Receipt]:
        return self._site.inbox.receipts_of(self.student.id, self.assignment.id)

    def answer_to(self, receipt: Receipt) -> Answer | None:
        if not receipt.attempt:
            return None
        return self._site.record(self.assignment).answers.get(receipt.attempt)

    def mark(self) -> Mark | None:
        """Their mark, whether or not it is released. A student's page must use `released_mark`."""
        record, id = self._site.record(self.assignment), self.standing.student
        return record.mark(id) if id else None

    def released_mark(self) -> Mark | None:
        """Their mark, if they may see it. As with an export, one that is in doubt is held back."""
        mark = self.mark() if self.is_released else None
        if mark is None or (mark.days_late and mark.allowance.is_uncertain):
            return None
        return mark if mark.status == "graded" else None

    def missing_documents(self) -> Sequence[str]:
        """The documents that their work lacks, for as long as they can still send them."""
        mark = None if self.why_closed else self.mark()
        return mark.submission.missing_documents if mark else ()

    def hand_ins(self) -> list[HandIn]:
        """Their attempts, and any uploads that the clerk has yet to store. The latest is first."""
        record, mark, receipts = self._site.record(self.assignment), self.mark(), self.receipts()
        by_attempt = {receipt.attempt: receipt for receipt in receipts}
        found, listed = [], set()
        if mark:
            for each in mark.submission.attempts:
                attempt = each.attempt
                receipt, answer = by_attempt.get(attempt.id), record.answers.get(attempt.id)
                files = [file.path for file in record.attempts.files(attempt) if not file.clutter]
                counts = _is_used(each, mark.submission)
                found.append(HandIn(each.time, files, receipt, answer, counts))
                listed.add(attempt.origin)
        for receipt in receipts:
            if f"receipt {receipt.code}" not in listed:
                files = [file.name for file in receipt.files]
                found.append(HandIn(receipt.time, files, receipt, self.answer_to(receipt)))
        return found[::-1]

    def hand_in(self, uploaded: Sequence[tuple[str, bytes]]) -> Receipt:
        """Store an upload, given as names and contents. It is on disk when this returns."""
        if self.why_closed:
            raise InputError(f"Nothing was handed in. {self.why_closed}")
        files = _checked(uploaded)
        inbox, student = self._site.inbox, self.student
        size = sum(map(len, files.values()))
        if inbox.bytes_sent(student.id, self.assignment.id) + size > MAX_SENT:
            raise InputError(
                f"Nothing was handed in. You may send {MAX_SENT >> 20} MB in all for one "
                "assignment. Leave out the large files, or ask the staff."
            )
        draft = Receipt(
            "", self.assignment.id, student.id, self._now, (), student.ids, student.name
        )
        return inbox.receive(draft, files)

    def regrades(self) -> list[Regrade]:
        theirs = self._site.inbox.regrades_of(self.student.id)
        return [each for each in theirs if each.assignment == self.assignment.id]

    def parts(self) -> dict[str, str]:
        """The title of each thing about which a regrade may be asked, by its id."""
        parts = self._site.record(self.assignment).outline.parts
        return {part.id: part.title for part in parts} | {WHOLE: "Lateness, or the whole mark"}

    def ask_for_regrade(self, part: str, typed: str) -> None:
        """The request goes to whoever marked that part."""
        mark, parts, text = self.released_mark(), self.parts(), read_comment(typed)
        if mark is None or mark.score is None:
            raise InputError("You have no mark for this assignment yet.")
        if not self.assignment.takes_regrades:
            raise InputError("The time for regrade requests has ended.")
        if part not in parts:
            raise InputError("Choose one of the assignment's parts.")
        if not text:
            raise InputError("Say what you think was marked wrongly.")
        by_hand = mark.assessment.marks.get(part)
        marker = by_hand.marker if by_hand and self._site.is_staff(by_hand.marker) else ""
        about = (self.assignment.id, self.student.id, mark.student.id, part, parts[part])
        with self._site.inbox.transaction():
            earlier = [each for each in self.regrades() if each.part == part]
            if any(not each.reply for each in earlier):
                raise InputError("You have already asked about this part. Wait for the reply.")
            if len(earlier) >= MAX_REGRADES:
                raise InputError(f"You may ask about one part {MAX_REGRADES} times.")
            self._site.inbox.save_regrade(Regrade(*about, text, self._now, marker, mark.score))


def _is_used(attempt: ExaminedAttempt, submission: Submission) -> bool:
    """Whether it is the attempt that is graded, or adds a document to that one."""

    def documents_in(each: ExaminedAttempt) -> set[StoredFile]:
        return {file for files in each.reading.documents.values() for file in files}

    added = set(submission.documents) - documents_in(submission.counted)
    return attempt is submission.counted or bool(added & documents_in(attempt))


def _checked(uploaded: Sequence[tuple[str, bytes]]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for given, content in uploaded:
        name = printable(given.replace("\\", "/").rpartition("/")[2], 255).replace("\n", " ")
        if name in files:
            raise InputError(f"Nothing was handed in, since two of the files are called {name}.")
        if name:
            files[name] = content
    if not any(files.values()):
        raise InputError("Nothing was handed in. Choose at least one file that is not empty.")
    if len(files) > MAX_UPLOAD_FILES or sum(map(len, files.values())) > MAX_UPLOAD:
        raise InputError(
            f"Nothing was handed in. One upload may have {MAX_UPLOAD_FILES} files and "
            f"{MAX_UPLOAD >> 20} MB. Put many files in one zip, and leave out large data."
        )
    return files
