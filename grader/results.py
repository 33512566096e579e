"""The models of the JSON files in an output folder, which are rendered from its record.

A field's name is its key in the file. Other programs read these files, so add keys and rename none.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from grader.model.marks import PartResult, Violation
from grader.model.reason import ReasonCode
from grader.model.verdict import CaseResult

Status = Literal["graded", "needs_review", "grader_error"]
StepKind = Literal["", "late", "set", "floor", "bounded", "ceiling"]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)


class Step(Stored):
    """One line of how a mark was reached, after the parts have been added up."""

    label: str
    points: float
    kind: StepKind = ""
    """The late penalty, a mark set by a marker, or the rise to 0.

    Points from the marking page are "bounded": the "ceiling" takes off what passes the maximum.
    """


class Timing(Stored):
    """When the work was due and handed in, and the late policy's terms. Times are wall-clock."""

    class_due: str
    due: str
    """With the student's extension."""
    handed_in: str = ""
    """Empty if the time is not known."""
    cut_off: bool = False
    grace_minutes: int = 0
    penalty_percent: float = 0
    penalty_per: Literal["day", "hour"] = "day"
    penalty_of: Literal["maximum", "earned"] = "maximum"
    max_penalty_percent: float = 100


class Standing(Stored):
    """A student's mark, its status and their ids: all that the gradebook needs."""

    student: str
    score: float | None
    max_score: float
    status: Status
    name: str = ""
    review: tuple[str, ...] = ()
    """Why a person must look, or what went wrong with the grader."""
    reasons: tuple[ReasonCode, ...] = ()
    """The code of each line of `review`."""
    steps: tuple[Step, ...] = ()
    ids: dict[str, str] = {}
    """The student's ids in the download and the roster, by kind: username, email, canvas, ..."""
    submission_code: str = ""
    """Names all that the student has handed in. An adjustment is tied to it."""
    feedback_path: str = ""
    """The report's path in a feedback zip, from which the LMS knows whose it is."""
    settled: bool = False
    """Whether a marker has accepted or set the mark."""
    assignment_version: str = ""
    """A hash of the assignment's files that bear on marks."""
    timing: Timing | None = None
    """Absent without a late policy."""
    group: str = ""
    """The team whose work this is."""
    unmarked: tuple[str, ...] = ()
    """The manual parts that have no mark yet. They count as 0 until they do."""
    late_days_used: int = 0
    """Those of the term's budget."""
    days_late: int = 0
    lapsed: tuple[str, ...] = ()
    """Points that markers gave for a failure that is gone, and that no longer count."""


class Provenance(Stored):
    """What produced a result."""

    version: str
    sandbox: str
    suite: str
    submission: str
    python: str = ""
    """The version of Python that ran the submission."""
    compiler: str = ""
    """The command that compiled it, if it is not Python."""


class ShownCounterexample(Stored):
    """A small input on which the submission fails, as the student is shown it."""

    part: str
    code: str
    """What to paste into Python beside the submission, or into a shell for a program."""
    expected: str
    got: str


class ShownPointer(Stored):
    """A line of the submission, as the student is shown it."""

    file: str
    line: int
    text: str


class Result(Standing):
    """results/STUDENT.json. For staff only: it holds what hidden cases printed."""

    format_version: Literal[1, 2, 3] = 3
    diagnoses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    parts: tuple[PartResult, ...] = ()
    violations: tuple[Violation, ...] = ()
    import_failure: CaseResult | None = None
    counterexamples: tuple[ShownCounterexample, ...] = ()
    pointers: tuple[ShownPointer, ...] = ()
    """The surest first."""
    symptoms: tuple[ShownPointer, ...] = ()
    """Lines on which a run went wrong, or an edit helps, though the cause may be on another."""
    produced_by: Provenance


class StudentRow(Standing):
    """A student's row in the class's results."""

    parts: dict[str, float] = {}
    diagnoses: tuple[str, ...] = ()
    failed: dict[str, tuple[str, ...]] = {}
    """The names of the cases that the student fails, for each part that has any."""
    pattern: str = ""
    """The same for students who fail the same cases in the same way, with no known mistake."""
    failure_group: str = ""
    """The same for students who fail the same cases in the same way, whatever the cause."""


class ClassResults(Stored):
    """class.json: the class's marks."""

    format_version: Literal[1, 2, 3] = 3
    assignment: str
    title: str
    seed: str
    parts: dict[str, float] = {}
    """The points of each part."""
    assignment_version: str = ""
    rows: tuple[StudentRow, ...] = ()


class InputsFile(Stored):
    """inputs.json: the files that `grade` was given, by their paths from the output folder."""

    format_version: Literal[1] = 1
    roster: str | None = None
    policy: str | None = None
    adjustments: tuple[str, ...] = ()
    groups: str | None = None
