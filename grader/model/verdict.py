"""The result of judging one case. These fields are stored in results files, so rename none."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum

from grader.model.outcome import Frame
from grader.model.reason import ReasonCode

# Pieces of text, each after its style: output, typed, error, differs or note.
Terminal = tuple[tuple[str, str], ...]


class Verdict(str, Enum):
    PASSED = "passed"
    WRONG_METHOD = "wrong_method"
    WRONG_ANSWER = "wrong_answer"
    EXCEPTION = "exception"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    NOT_WRITTEN = "not_written"
    NOT_RUN = "not_run"
    GRADER_ERROR = "grader_error"

    @property
    def label(self) -> str:
        """The verdict in the words that people read, such as "wrong answer"."""
        special = {"timeout": "time-out", "not_written": "not written yet"}
        return special.get(self.value, self.value.replace("_", " "))


@dataclass(frozen=True)
class CaseResult:
    """A judged case. Unless it is `shown`, only its verdict may reach the student."""

    name: str
    shown: bool
    verdict: Verdict
    message: str = ""
    frames: tuple[Frame, ...] = ()
    printed: str = ""
    sign: str = ""  # how it failed, for matching against known mistakes
    doubt: str = ""  # why a person should look at this failure
    session: Terminal = ()  # for a program that failed a shown case: what a terminal would show
    expected_session: Terminal = ()  # the same for the reference
    credit: float | None = None  # the share of its worth that it earned, if not all or nothing
    doubt_code: ReasonCode | None = None
    format_only: bool = False  # the output is right but for spacing, case, punctuation or zeros

    def with_doubt(self, code: ReasonCode, text: str) -> CaseResult:
        """The result with this reason for review, unless `text` is empty."""
        return replace(self, doubt=text, doubt_code=code) if text else self
