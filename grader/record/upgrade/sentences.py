"""What the old formats held only as words: the kinds of reasons and steps, and the feedback."""

import re
from collections.abc import Iterable

from bs4 import BeautifulSoup, Tag

from grader.gradebook.policy import Penalty
from grader.model.reason import Reason, ReasonCode
from grader.results import Step

AFTER_THE_CUT_OFF = "it came after the cut-off"
TIME_WAS_ENTERED = "A marker entered the time"
FILE_WAS_CHOSEN = "A marker chose the file"
CODING_RULES = "Coding rules"
MARKS_ARE_WITHHELD = "This report covers the public cases only."

_REASONS = {
    r"Expected .*": ReasonCode.FILE_MISSING,
    r".* was not opened: .*": ReasonCode.FILE_NOT_OPENED,
    r"Different (files|folders) could be .*": ReasonCode.SEVERAL_FILES,
    r"There are over .*": ReasonCode.TOO_MUCH_CODE,
    r"Attempts \d+ and \d+ differ.*": ReasonCode.ORDER_UNKNOWN,
    r"Attempt \d+ is the blank template.*": ReasonCode.BLANK_ATTEMPT,
    r"Attempt \d+ may be newer work.*": ReasonCode.NEWER_WORK,
    r"Moodle's worksheet says that .*": ReasonCode.DRAFT,
    r"It is late by the policy.*": ReasonCode.LMS_EXTENSION,
    r"The time .* could not be read.*": ReasonCode.TIME_UNKNOWN,
    r"The LMS marks it late.*": ReasonCode.LMS_LATE,
    r"Handed in .*, after the cut-off.*": ReasonCode.AFTER_CUTOFF,
}
_NOTE_ON_THE_TEAM = "This is the work of your group"
_NOTES_ON_CHOICES = ("A marker chose", "A marker supplied", "A case of ")
_NOTES_ON_DECISIONS = ("A marker ", "Your due date was extended", "Your marker on ", "A case of ")


def reasons_in(sentences: Iterable[str], attempt: int) -> list[Reason]:
    """Those about the attempt. The others follow from the run or from the decisions."""
    reasons = []
    for sentence in sentences:
        text = re.sub(r"^\[[a-z]+\] ", "", sentence)
        codes = [code for pattern, code in _REASONS.items() if re.fullmatch(pattern, text, re.S)]
        if codes:
            reasons.append(Reason(codes[-1], text, f"{codes[-1].value}:#{attempt}"))
    return reasons


def as_worded_now(note: str) -> str:
    return note.replace(
        "A marker repaired your file, and the repaired one was graded",
        "A marker supplied the file that was graded, in place of yours",
    )


def is_about_a_decision(note: str) -> bool:
    return note.startswith(_NOTES_ON_DECISIONS)


def choices_among(notes: set[str]) -> set[str]:
    """The notes that tell of a choice of what was run, which no later fact can show."""
    return {note for note in notes if note.startswith(_NOTES_ON_CHOICES)}


def attempt_in(notes: Iterable[str]) -> int:
    """The number of the attempt that was graded."""
    for note in notes:
        if match := re.fullmatch(r"Attempt (\d+) of \d+.* was graded\.", note):
            return int(match[1])
    return 1


def notes_on_the_work(notes: Iterable[str]) -> tuple[str, ...]:
    """Without those that are now made from the facts."""
    return tuple(
        n for n in notes if not (is_about_a_decision(n) or n.startswith(_NOTE_ON_THE_TEAM))
    )


def penalty_in(steps: Iterable[Step], max_score: float) -> Penalty | None:
    """The points that lateness cost, as they stand. The times behind them are not read."""
    for step in steps:
        if step.label.startswith("Handed in "):
            return Penalty(step.label, 100, "earned")
        if step.label.startswith("Late: ") and max_score:
            return Penalty(step.label, -100 * step.points / max_score, "maximum")
    return None


def findings_in(report: str) -> str:
    """The sections of an old report that explain its failures, which no other file holds."""
    page = BeautifulSoup(report, "html.parser", preserve_whitespace_tags={"pre", "code", "p"})
    sections = page.main.children if page.main else ()
    return "\n".join(
        str(each)
        for each in sections
        if isinstance(each, Tag) and str(each.get("id", "")).startswith("part-")
    )
