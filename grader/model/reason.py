"""Why a person must look at a mark. Code reads a reason's code, and only people read its text."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class ReasonCode(str, Enum):
    """The values are stored in records and results, so they never change."""

    # About the files of an attempt
    FILE_MISSING = "file_missing"
    FILE_EMPTY = "file_empty"
    FILE_NOT_OPENED = "file_not_opened"
    SEVERAL_FILES = "several_files"
    TOO_MUCH_CODE = "too_much_code"
    # About which attempt counts
    ORDER_UNKNOWN = "order_unknown"
    NEWER_WORK = "newer_work"
    BLANK_ATTEMPT = "blank_attempt"
    DRAFT = "draft"
    # About lateness
    TIME_UNKNOWN = "time_unknown"
    LMS_LATE = "lms_late"
    LMS_EXTENSION = "lms_extension"
    LATE_DOCUMENT = "late_document"
    AFTER_CUTOFF = "after_cutoff"
    SEEN_LATER = "seen_later"  # to accept it is to believe the commit's date
    # About a run
    CASE_IN_DOUBT = "case_in_doubt"  # for a cause that has no code of its own
    ONLY_SLOW = "only_slow"
    JUDGE_FAILED = "judge_failed"
    OWN_OBJECT = "own_object"
    ENVIRONMENT_DIFFERS = "environment_differs"
    PREPARATION_IN_DOUBT = "preparation_in_doubt"
    RULES_UNCHECKED = "rules_unchecked"
    SCORE_OUT_OF_RANGE = "score_out_of_range"
    OUTPUT_NOT_UTF8 = "output_not_utf8"
    OUTPUT_VARIES = "output_varies"
    ENDING_IN_DOUBT = "ending_in_doubt"
    CASES_SKIPPED = "cases_skipped"
    SANDBOX_LOST = "sandbox_lost"
    STUB_OR_SLIP = "stub_or_slip"
    REPORT_DISAGREES = "report_disagrees"
    REACHES_FOR_TESTS = "reaches_for_tests"
    # A marker cannot accept these: something has to be done.
    NOT_MARKED = "not_marked"
    DECISION_LAPSED = "decision_lapsed"
    DECISION_UNFIT = "decision_unfit"
    DISAGREEMENT = "disagreement"
    OUT_OF_DATE = "out_of_date"
    NOT_RUN = "not_run"
    NOT_FETCHED = "not_fetched"
    GRADER_ERROR = "grader_error"


@dataclass(frozen=True)
class Reason:
    code: ReasonCode
    text: str
    key: str = ""
    """Names exactly this reason: a marker's acceptance holds for as long as the key does.

    A reason with no key cannot be accepted.
    """
