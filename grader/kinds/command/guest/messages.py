"""What the command kind's host asks of its guest, and the answer. Both sides import this."""

from __future__ import annotations

from enum import Enum
from typing import Any, NamedTuple

from grader.runner.launch import Allowance

MAX_TESTS = 5000  # in one report
MAX_REPORT_BYTES = 8 << 20
MAX_MESSAGE = 1000  # characters about one test
MAX_NAME = 300
MAX_OUTPUT = 64_000  # characters of a command's output that the host is sent


class State(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    SKIPPED = "skipped"


class ReportedTest(NamedTuple):
    name: str
    state: State
    message: str = ""
    score: float | None = None  # if the report gives one
    max_score: float | None = None


class Step(NamedTuple):
    """A shell command."""

    command: str
    stdin: str
    allowance: Allowance
    is_build: bool = False  # if it fails, no later step is run


class Request(NamedTuple):
    submission: dict[str, str]  # texts, by their paths
    staff: dict[str, str]  # bytes in base 64, by their paths
    steps: list[Step]
    results: str  # as in assignment.toml. The report is that of the last step.
    environment: dict[str, str]
    mount: str = ""  # the path by which the staff's files name the working folder

    @classmethod
    def from_json(cls, fields: list[Any]) -> Request:
        submission, staff, rows, *rest = fields
        steps = [Step(row[0], row[1], Allowance(*row[2]), row[3]) for row in rows]
        return cls(submission, staff, steps, *rest)


class StepResult(NamedTuple):
    status: int
    stdout: str
    stderr: str
    cpu_seconds: float
    exceeded: str  # as in `Finished`, or "disk"


class Answer(NamedTuple):
    steps: list[StepResult]  # of those that were run
    tests: list[ReportedTest]
    total: float | None  # the score that the report gives to the whole
    fault: str  # a key of REPORT_FAULTS, if no test could be read
    changed: list[str]  # the staff's files that are no longer as they were written
    was_busy: bool  # whether the machine had more work than cores
    in_container: bool

    @classmethod
    def checked(cls, value: object) -> Answer | None:
        """The answer in a value that came from the sandbox, if it is one."""
        match value:
            case [
                list(steps),
                list(tests),
                float() | None as total,
                str(fault),
                list(changed),
                bool(was_busy),
                bool(in_container),
            ] if steps and (not fault or fault in REPORT_FAULTS):
                try:
                    rows = list(map(_step_result, steps)), list(map(_reported_test, tests))
                except ValueError:
                    return None
                return cls(*rows, total, fault, list(map(str, changed)), was_busy, in_container)
        return None


# Students are told these of hidden tests too, so they hold nothing from the sandbox.
REPORT_FAULTS = {
    "missing": "The tests ended without a report, as when code does not compile or exits early.",
    "huge": f"The tests' report has over {MAX_REPORT_BYTES >> 20} MB or {MAX_TESTS:,} tests.",
    "malformed": "The tests' report is cut off or malformed.",
    "entities": "The tests' report declares a document type or entities, which is not allowed.",
}


def _step_result(row: object) -> StepResult:
    match row:
        case [int(status), str(stdout), str(stderr), float(cpu_seconds), str(exceeded)]:
            return StepResult(status, stdout, stderr, cpu_seconds, exceeded)
    raise ValueError("not a step's result")


def _reported_test(row: object) -> ReportedTest:
    match row:
        case [str(name), str(state), str(message), float() | None as got, float() | None as most]:
            return ReportedTest(name, State(state), message, got, most)
    raise ValueError("not a test's result")
