"""The JSON files of formats 1 and 2, as far as the record needs them."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from grader.gradebook.outline import MistakeOutline, PartOutline
from grader.model.marks import PartResult, Violation
from grader.model.rubric import ManualPart
from grader.model.verdict import CaseResult
from grader.results import Provenance, ShownCounterexample, Status, Step, Timing

Model = TypeVar("Model", bound=BaseModel)


class OldStanding(BaseModel):
    student: str
    score: float | None
    max_score: float
    status: Status
    name: str = ""
    review: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    ids: dict[str, str] = {}
    submission_code: str = ""
    feedback_path: str = ""
    assignment_version: str = ""
    timing: Timing | None = None
    group: str = ""


class OldRow(OldStanding):
    parts: dict[str, float] = {}
    diagnoses: tuple[str, ...] = ()
    pattern: str = ""
    failure_group: str = ""


class OldResult(OldStanding):
    """results/STUDENT.json"""

    diagnoses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    parts: tuple[PartResult, ...] = ()
    violations: tuple[Violation, ...] = ()
    import_failure: CaseResult | None = None
    counterexamples: tuple[ShownCounterexample, ...] = ()
    produced_by: Provenance


class OldClass(BaseModel):
    """class.json"""

    assignment: str
    title: str
    seed: str
    parts: dict[str, float] = {}
    assignment_version: str = ""
    rows: tuple[OldRow, ...] = ()


class OldOutline(BaseModel):
    """outline.json"""

    parts: tuple[PartOutline, ...]
    manual: tuple[ManualPart, ...] = ()
    mistakes: dict[str, MistakeOutline] = {}
    template: dict[str, str] = {}


class OldSubmission(BaseModel):
    files: dict[str, str]
    review: tuple[str, ...] = ()


class OldDocument(BaseModel):
    path: str
    hash: str


class OldAttempt(BaseModel):
    number: int
    time: str
    not_graded: str


class OldAlternative(BaseModel):
    attempt: int
    path: str
    text: str


class OldHandedIn(BaseModel):
    documents: tuple[OldDocument, ...] = ()
    attempts: tuple[OldAttempt, ...] = ()
    alternatives: tuple[OldAlternative, ...] = ()


class OldGradingInput(BaseModel):
    submission: OldSubmission
    marked: dict[str, float] = {}
    handed_in: OldHandedIn = OldHandedIn()


class OldOrigin(BaseModel):
    course: str = ""
    sandbox: str = "docker"


class OldWork(BaseModel):
    """work/STUDENT.CODE.json: a graded submission, before the marking page's decisions."""

    to_grade: OldGradingInput
    origin: OldOrigin = OldOrigin()
    fault: str = ""
    deduction: float = 0.0
    behaviour: dict[str, dict[str, str]] = {}
    result: OldResult
    report: str


def read_old(path: Path, model: type[Model]) -> Model | None:
    """None if the file is missing or damaged."""
    try:
        return model.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
