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


@dataclass(frozen=True)
class Reason:
    code: ReasonCode
    text: str
    subject: str = ""  # the attempt or the outcome that it is about

    @property
    def key(self) -> str:
        """Names exactly this reason. A marker's acceptance holds for as long as the key does."""
        return f"{self.code.value}:{self.subject}"
