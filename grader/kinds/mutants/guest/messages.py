"""What the mutants kind's host asks of its guest, and the answer. Both sides import this."""

from __future__ import annotations

from typing import NamedTuple


class Request(NamedTuple):
    tests: str  # the student's file
    solution: dict[str, str]  # the source of each module, by its path
    loads_plugins: bool  # those of the assignment's packages


class Report(NamedTuple):
    passed: int
    has_failed: bool
    line: int  # in the student's file, of the first failure; else 0
    error: str  # the name of that failure's type
    has_looked_at_code: bool

    @classmethod
    def checked(cls, value: object) -> Report | None:
        """The report in a value that came from the sandbox, if it is one."""
        match value:
            case [int(passed), bool(has_failed), int(line), str(error), bool(has_looked)]:
                return cls(passed, has_failed, line, error, has_looked)
        return None
