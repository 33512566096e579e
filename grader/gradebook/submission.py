"""Chooses the work that counts, from a student's attempts and the markers' choices."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

from grader.gradebook.attempts import Attempt, NumberedAttempt, Reading, StoredFile
from grader.gradebook.decisions.agreement import repaired_path
from grader.gradebook.decisions.log import FOR_THE_CODE, Decision, RecordedDecision, typed_value
from grader.gradebook.policy import Deadline, shown
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.reason import Reason, ReasonCode
from grader.model.suite import digest


class Reader(Protocol):
    """Looks into stored files. An answer depends on its arguments alone."""

    def reading(self, attempt: Attempt, chosen_file: str = "") -> Reading:
        """Which of the attempt's files are used. `chosen_file` is a marker's choice, if any."""

    def source_text(self, name: str, content_hash: str) -> str:
        """The hash of a source file's text, or nothing if it has none."""


@dataclass(frozen=True)
class ExaminedAttempt:
    """An attempt, with the files that were found in it and the time that counts for it."""

    numbered: NumberedAttempt
    reading: Reading
    time: datetime | None  # with a marker's correction
    is_cut_off: bool
    why_not: str = ""  # why it is not the one that is graded
    is_time_given: bool = False  # by a marker

    @property
    def number(self) -> int:
        return self.numbered.number

    @property
    def attempt(self) -> Attempt:
        return self.numbered.attempt

    def repeats(self, other: "ExaminedAttempt") -> bool:
        """Whether it is a commit that leaves the work as it was, and so is no new hand-in."""
        ours, theirs = self.reading, other.reading
        is_same = (ours.files, ours.documents, ours.reasons) == (
            theirs.files,
            theirs.documents,
            theirs.reasons,
        )
        return is_same and self.attempt.claimed_time is not None

    def reason(self, code: ReasonCode, text: str) -> Reason:
        """A reason for review about this attempt. Accepting it settles no other attempt's."""
        return Reason(code, text, f"{code.value}:{self.numbered.key}")


@dataclass(frozen=True)
class Submission:
    """The work that counts for a student, and the attempts from which it was chosen."""

    code: str  # the submission code, which changes when the student hands in more
    attempts: tuple[ExaminedAttempt, ...]  # the earliest first
    counted: ExaminedAttempt
    last_used: ExaminedAttempt  # whose time counts: a document may have come after the code
    is_chosen: bool  # by a marker, so that no cut-off applies
    files: Mapping[str, str]  # the hash of each text to run
    supplied: Mapping[str, str]  # the name of each that came from a marker, by its path
    replacements: tuple[str, ...]  # the hashes of those that are other code, and not repairs
    documents: tuple[StoredFile, ...]
    missing_documents: tuple[str, ...]
    notes: tuple[str, ...]  # for the student
    reasons: tuple[Reason, ...]

    def code_for(self, decision: Decision) -> str:
        """A hash of the code that the decision gives or takes points for, or nothing.

        Credit is for the very files that are run. A deduction outlasts a repair, for which it
        may be the charge. A manual part's mark is for all that the student handed in, so it also
        outlasts a choice among their files. Nothing outlasts a replacement.
        """
        if decision.action not in FOR_THE_CODE:
            return ""
        carried = self.counted.attempt.carried
        if decision.action == "mark":
            files: Mapping[str, str] = {}
        elif carried and not (carried.can_be_run and decision.is_credit):
            return ""  # an older folder does not hold that code
        else:
            files = self.files if decision.is_credit else self.counted.reading.files
        return digest(sorted(files.items()), self.replacements)[:12]


def choose_submission(
    code: str,
    attempts: Sequence[NumberedAttempt],
    choices: Sequence[RecordedDecision],
    deadline: Deadline | None,
    wanted: WantedFiles,
    reader: Reader,
    accepted: Collection[str] = (),
) -> Submission:
    """Choose the attempt that counts, and gather the files to run and the documents to read.

    `code` is the submission code of `attempts`. `choices` are the markers' decisions that apply,
    and `accepted` holds the keys of the reasons that they have accepted.
    """
    chosen = {each.decision.action: each for each in choices}
    chosen_file = chosen["file"].decision.value if "file" in chosen else ""
    examined = [_examine(e, choices, chosen_file, deadline, reader, accepted) for e in attempts]
    allowed, reasons = _allowed(examined, chosen.get("attempt"), chosen_file)
    counted = _counted_attempt(allowed, wanted)
    marker_chose = "attempt" in chosen or "file" in chosen
    sources = _document_sources(examined, counted, marker_chose, wanted)
    last_used = max([counted, *sources.values()], key=lambda each: each.number)
    examined = [_with_why_not(each, counted, sources, marker_chose, wanted) for each in examined]
    files, notes = dict(counted.reading.files), _notes_on_attempts(examined, counted, deadline)
    for path, earlier in _left_behind(counted, examined).items():
        files[path] = earlier.reading.files[path]
        notes.append(f"{path} was taken from attempt {earlier.number}.")
    documents: dict[str, StoredFile] = {}
    for pattern, source in sources.items():
        documents |= {file.path: file for file in source.reading.documents[pattern]}
    repairs = [each.decision for each in choices if each.decision.action == "repair"]
    repaired, added = _added_files(repairs, wanted, reader)
    names = {repaired_path(repair, wanted): repair.value for repair in repairs}
    is_main_repaired = wanted.main_file_in(repaired) in repaired
    if is_main_repaired:  # perhaps in another language
        files.pop(wanted.main_file_in(files), None)
    if not marker_chose and not is_main_repaired:
        reasons += _doubts(counted, examined)
    if not is_main_repaired:
        notes += counted.reading.notes
        for reason in counted.reading.reasons:
            reasons.append(reason if reason.key else counted.reason(reason.code, reason.text))
    files |= repaired
    missing = [pattern for pattern in wanted.documents if pattern not in sources and not added]
    return Submission(
        code=code,
        attempts=tuple(examined),
        counted=counted,
        last_used=last_used,
        is_chosen="attempt" in chosen,
        files=files if wanted.main_file_in(files) in files else {},
        supplied={path: names[path] for path in repaired},
        replacements=_replacements(repairs, wanted),
        documents=(*documents.values(), *added),
        missing_documents=tuple(missing),
        notes=tuple(notes),
        reasons=tuple(reasons),
    )


def is_chosen_by(attempt: NumberedAttempt, choice: RecordedDecision) -> bool:
    """Whether a marker's choice of attempt names this one."""
    if choice.about:
        return attempt.is_named_by(choice.about.attempt)
    return attempt.number == typed_value("attempt", choice.decision.value)


def _examine(
    numbered: NumberedAttempt,
    choices: Sequence[RecordedDecision],
    chosen_file: str,
    deadline: Deadline | None,
    reader: Reader,
    accepted: Collection[str],
) -> ExaminedAttempt:
    """Find the attempt's files and its time, following the markers' choices of file and time."""
    carried = numbered.attempt.carried
    reading = carried.reading if carried else reader.reading(numbered.attempt)
    if chosen_file in reading.sources and not (carried and carried.chosen_file == chosen_file):
        reading = reader.reading(numbered.attempt, chosen_file)
    time, is_time_given = numbered.time, False
    if f"{ReasonCode.SEEN_LATER.value}:{numbered.key}" in accepted:
        time = numbered.attempt.claimed_time or time
    for each in choices:
        given = typed_value(each.decision.action, each.decision.value)
        is_its_own = each.about is not None and numbered.is_named_by(each.about.attempt)
        if each.decision.action == "submitted" and is_its_own and isinstance(given, datetime):
            time, is_time_given = given, True
    is_cut_off = bool(deadline and deadline.is_cut_off(time))
    return ExaminedAttempt(numbered, reading, time, is_cut_off, is_time_given=is_time_given)


def _allowed(
    attempts: list[ExaminedAttempt], choice: RecordedDecision | None, chosen_file: str
) -> tuple[list[ExaminedAttempt], list[Reason]]:
    """The attempts that fit the markers' choices. If none does: all, and a reason for review."""
    allowed, fault = attempts, ""
    if choice:
        allowed = [each for each in attempts if is_chosen_by(each.numbered, choice)]
        fault = f"There is no attempt {choice.decision.value}: the attempts are numbered "
        fault += f"{attempts[0].number} to {attempts[-1].number}."
    if chosen_file and allowed:
        paths = dict.fromkeys(path for each in allowed for path, _ in each.reading.fates)
        allowed = [each for each in allowed if chosen_file in each.reading.sources]
        held = ", ".join(list(paths)[:10]) or "nothing"
        fault = f"There is no readable source file {chosen_file}, only: {held}."
    if allowed:
        return allowed, []
    if attempts[-1].attempt.carried:
        fault = "The folder does not hold that attempt or file. Give this student's download."
    return attempts, [Reason(ReasonCode.DECISION_UNFIT, fault)]


def _has_work(attempt: ExaminedAttempt, wanted: WantedFiles) -> bool:
    return bool(attempt.reading.files if wanted.file else attempt.reading.documents)


def _counted_attempt(attempts: Sequence[ExaminedAttempt], wanted: WantedFiles) -> ExaminedAttempt:
    """The latest attempt before the cut-off that holds the work, or else the first after it.

    If none holds the work, it is the latest before the cut-off, or the latest of all.
    """
    with_work = [each for each in attempts if _has_work(each, wanted)]
    candidates = [each for each in with_work if not each.is_cut_off]
    if candidates:
        while len(candidates) > 1 and candidates[-1].repeats(candidates[-2]):
            candidates.pop()
        return candidates[-1]
    if with_work:
        return with_work[0]
    in_time = [each for each in attempts if not each.is_cut_off]
    return (in_time or attempts)[-1]


def _document_sources(
    attempts: Sequence[ExaminedAttempt],
    counted: ExaminedAttempt,
    marker_chose: bool,
    wanted: WantedFiles,
) -> dict[str, ExaminedAttempt]:
    """For each document, the attempt that it is taken from. It may not be that of the code."""
    usable = [e for e in attempts if e is counted or not (e.is_cut_off or counted.is_cut_off)]
    sources = {}
    for pattern in wanted.documents:
        holders = [each for each in usable if pattern in each.reading.documents]
        if marker_chose:
            holders = [each for each in holders if each.number <= counted.number] or holders
        if holders:
            latest = [file.hash for file in holders[-1].reading.documents[pattern]]
            # Sending the same document again does not make it later.
            for each in reversed(holders):
                if [file.hash for file in each.reading.documents[pattern]] == latest:
                    sources[pattern] = each
                    if each is counted:
                        break
    return sources


def _with_why_not(
    each: ExaminedAttempt,
    counted: ExaminedAttempt,
    sources: Mapping[str, ExaminedAttempt],
    marker_chose: bool,
    wanted: WantedFiles,
) -> ExaminedAttempt:
    """The attempt, with the reason why it is not the one that is graded."""
    if each is counted:
        return each
    if taken := [pattern for pattern, source in sources.items() if source is each]:
        paths = [file.path for pattern in taken for file in each.reading.documents[pattern]]
        why = f"only {', '.join(paths[:5])} was taken from it"
    elif marker_chose:
        why = f"a marker chose attempt {counted.number}"
    elif each.number > counted.number and each.repeats(counted):
        why = "it changes no file that is marked"
    elif each.is_cut_off:
        why = "it came after the cut-off"
    elif not _has_work(each, wanted):
        why = "it does not hold the assignment's file"
    else:
        why = f"attempt {counted.number} replaces it"
    return replace(each, why_not=why)


def _notes_on_attempts(
    attempts: Sequence[ExaminedAttempt], counted: ExaminedAttempt, deadline: Deadline | None
) -> list[str]:
    if len(attempts) == 1:
        return []
    when = ""
    if time := counted.time:
        when = f", of {shown(deadline.policy.local(time) if deadline else time)},"
    notes = [f"Attempt {counted.number} of {len(attempts)}{when} was graded."]
    for each in attempts[counted.number :]:
        notes.append(f"Attempt {each.number} was not graded: {each.why_not}.")
    return notes


def _left_behind(
    counted: ExaminedAttempt, attempts: Sequence[ExaminedAttempt]
) -> dict[str, ExaminedAttempt]:
    """The files that the counted attempt imports but lacks, and the latest attempt with each."""
    found = {}
    for earlier in attempts:
        if earlier.number < counted.number and not earlier.numbered.is_replaced:
            for path in earlier.reading.files.keys() - counted.reading.files.keys():
                if re.split("[./]", path)[0] in counted.reading.imports:
                    found[path] = earlier
    return dict(sorted(found.items()))


def _added_files(
    repairs: Sequence[Decision], wanted: WantedFiles, reader: Reader
) -> tuple[dict[str, str], list[StoredFile]]:
    """The files that markers added: the hashes of texts to run, by path, and the documents."""
    texts, documents = {}, []
    for repair in repairs:
        path = repaired_path(repair, wanted)
        if path and (text := reader.source_text(repair.value, repair.attachment)):
            texts[path] = text
        else:
            documents.append(StoredFile(repair.value, repair.attachment))
    return texts, documents


def _replacements(repairs: Sequence[Decision], wanted: WantedFiles) -> tuple[str, ...]:
    """The hashes of the source files that were added on the marking page.

    An edit in place is a repair, and so is a spreadsheet's row, which names its `file`.
    """
    added = [each for each in repairs if not (each.mends or each.file)]
    return tuple(sorted(each.attachment for each in added if repaired_path(each, wanted)))


def _doubts(counted: ExaminedAttempt, attempts: Sequence[ExaminedAttempt]) -> Iterator[Reason]:
    """Yield a reason for review wherever another attempt may be the one that the student meant."""
    ours = counted.reading
    for other in attempts:
        theirs = other.reading
        if other.is_cut_off or not ours.files or theirs.files == ours.files:
            continue
        is_replaced = other.numbered.is_replaced or counted.numbered.is_replaced
        times = (counted.numbered.time, other.numbered.time)
        is_unordered = not is_replaced and (None in times or times[0] == times[1])
        if not theirs.files:
            takes_its_place = counted.numbered.is_replaced and not theirs.documents
            may_be_later = other.number > counted.number or is_unordered
            if may_be_later and (theirs.may_hold_work or takes_its_place) and theirs.reasons:
                text = f"Attempt {other.number} may be newer work. {theirs.reasons[0].text}"
                yield counted.reason(ReasonCode.NEWER_WORK, text)
        elif is_unordered:
            yield counted.reason(
                ReasonCode.ORDER_UNKNOWN,
                f"Attempts {other.number} and {counted.number} differ, and the download does not "
                f"say which is later. Attempt {counted.number} was run.",
            )
        elif ours.is_blank and not theirs.is_blank:
            text = f"Attempt {counted.number} is the blank template, but {other.number} is not."
            yield counted.reason(ReasonCode.BLANK_ATTEMPT, text)
