"""The messages between the grader and the process that runs pytest. Both are on the host.

Each travels as a line of JSON: the name of its class, and then its fields. Both ends are ours, so
nothing is checked here. What a `Relay` carries is checked in `arrivals.py`.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grader.kinds.pytest.guest.costs import SECONDS_A_MESSAGE
from grader.kinds.pytest.guest.peer import encode_json
from grader.model.outcome import Outcome

Place = tuple[str, int]  # a file in the folder of tests, and a line
SURVEY_ALLOWANCE = 30.0  # seconds, while the number of messages is not yet known
CHECKS_FILES = "submitted "  # begins the permission of a test that asks what was handed in
GIVEN = "given "  # begins a permission with the full name and statement of an author's name
HAS_NAME = "has "  # begins the permission of a test that reads a name, such as hw.total
IMPORTS_LATE = "late import"  # the permission of a test or fixture that imports the submission
FOR_VERDICTS = "for_verdicts"  # the key in a part's details that sets `Task.is_for_verdicts`
RUNS_A_SCRIPT = "script"  # the permission of a test that starts the submission, or runs its file
_SPARE_RELAYS, _RELAYS_A_MESSAGE = 500, 10  # for each message that the reference got


class CaseInput(NamedTuple):
    """The input of a case that is a test. It is learnt from the reference's run."""

    key: str  # which test it is, such as test_stack.py::test_pop#2
    permissions: Sequence[str]  # those that the reference needed: see `value_policy.py`
    allowance: float  # CPU seconds that are added for passing messages
    earlier: Sequence[Any] = ()  # the inputs of the other parts' tests that run just before it


class Task(NamedTuple):
    """Which tests of a file to run. They run in the file's order."""

    file: str
    wanted: dict[str, CaseInput] | None  # by key. None asks for a survey: every test, described
    options: Sequence[str] = ()  # the author's own arguments for pytest
    surveyed: Sequence[str] = ()  # the keys that a survey has been through already
    is_for_verdicts: bool = False  # nobody reads the failures' messages, so none need be improved
    cuts_loops: bool = False  # a test ends once it sends far more than it sent the reference

    def allowance(self, key: str) -> float:
        if self.wanted is None:
            return SURVEY_ALLOWANCE
        return self.wanted[key].allowance

    def most_relays(self, key: str) -> float:
        if not self.cuts_loops:
            return math.inf
        return _SPARE_RELAYS + _RELAYS_A_MESSAGE * self.allowance(key) / SECONDS_A_MESSAGE

    def may_run_script(self, key: str) -> bool:
        return self.wanted is None or RUNS_A_SCRIPT in self.wanted[key].permissions


class Job(NamedTuple):
    """A task, with all that the process needs for it."""

    task: Task
    root: str  # holds the folders `tests` and `work`
    modules: Sequence[str]  # the files that an import finds in the sandbox
    submitted: Mapping[str, str]  # the text of each file that the submission has
    provided: Sequence[str]  # those of the modules that students do not write
    template: Mapping[str, str]  # only for a survey
    packages: Sequence[str]
    data: str | None  # the folder of the assignment's data, which the tests may read too
    engine: str  # the grader's own folder
    cpu_seconds: float  # for the test's own side
    wall_seconds: float
    memory_mb: int
    script_limits: tuple[float, float, int]  # CPU seconds, idle seconds and MB for each process


class Description(NamedTuple):
    """What a survey says of one test. It is the `value` of that test's outcome."""

    id: str = ""  # pytest's
    defined: Place | None = None
    failed: Place | None = None
    skipped: bool = False
    public: bool = False
    points: float | str | None = None  # a text if what the author gave is no number
    weighted: bool = False  # whether the points are a Gradescope weight
    number: str = ""  # Gradescope's, such as 1.2
    input: CaseInput | None = None
    values: Sequence[Any] = ()  # the numbers and texts that passed between it and the reference
    fingerprint: str = ""  # a hash of those, with none left out or cut short

    @classmethod
    def of(cls, outcome: Outcome) -> Description:
        about = cls(*outcome.value or ())
        return about._replace(defined=_place(about.defined), failed=_place(about.failed))


class Score(NamedTuple):
    """What a test has awarded of its own accord. It is the `value` of that test's outcome."""

    earned: float
    out_of: float


class Ready(NamedTuple):
    """The job's process has started and is confined."""


class Relay(NamedTuple):
    """Steps for the sandbox. The grader answers as `transfer.Relay` says."""

    steps: Any


class Started(NamedTuple):
    key: str
    timeout: float | None  # the seconds that `pytest.mark.timeout` gives it


class Ended(NamedTuple):
    """The test that was started last has ended."""

    outcome: Outcome
    is_fatal: bool  # the link to the sandbox is lost, so pytest runs no more tests


class Finished(NamedTuple):
    """pytest has run all that it could. The outcome is for any test that it never started."""

    outcome: Outcome


class Exited(NamedTuple):
    code: int


Event = Ready | Relay | Started | Ended | Finished | Exited


def write_event(event: Event) -> bytes:
    """The first newline ends any line that a dying process has cut short."""
    return b"\n" + encode_json([type(event).__name__, *event]).encode() + b"\n"


def read_event(line: bytes) -> Event | None:
    """None for a line that is empty or cut short."""
    try:
        name, *fields = json.loads(line)
    except ValueError:
        return None
    match name:
        case "Relay":
            return Relay(*fields)
        case "Started":
            return Started(*fields)
        case "Ended":
            return Ended(Outcome.from_json(fields[0]), fields[1])
        case "Finished":
            return Finished(Outcome.from_json(*fields))
        case "Exited":
            return Exited(*fields)
    return Ready()


def read_job(row: list[Any]) -> Job:
    (file, wanted, *more), *rest = row
    if wanted is not None:
        wanted = {key: CaseInput(*fields) for key, fields in wanted.items()}
    return Job(Task(file, wanted, *more), *rest)


def _place(stored: Sequence[Any] | None) -> Place | None:
    return (stored[0], stored[1]) if stored else None
