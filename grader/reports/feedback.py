"""What a run found besides its scores. The record stores it, and pages are rendered from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.findings import Finding
from grader.model.marks import Marks
from grader.model.outcome import Outcome
from grader.model.pointer import Pointer
from grader.model.suite import Files, Suite
from grader.model.verdict import Verdict
from grader.parts.pictures import picture_of
from grader.reports.drawing import Drawing, draw
from grader.results import Provenance, ShownCounterexample

_DRAWN = (Verdict.WRONG_ANSWER, Verdict.WRONG_METHOD)


@dataclass(frozen=True)
class Feedback:
    """Records hold these, so a new field, here or in a value within, needs a default."""

    files: Files
    marks: Marks
    produced_by: Provenance
    diagnoses: tuple[Diagnosis, ...] = ()
    found: tuple[Finding, ...] = ()
    pictures: Mapping[str, Drawing] = field(default_factory=dict)  # by PART/CASE
    examples: tuple[ShownCounterexample, ...] = ()
    inputs: Mapping[str, str] = field(default_factory=dict)  # of failed cases, for staff
    behaviour: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # hashed signs
    pointers: tuple[Pointer, ...] = ()  # the surest first
    carried_findings: str = ""  # as HTML, from a folder that held them in no other form


def pictures(
    suite: Suite,
    found: Sequence[Finding],
    outcomes: Mapping[str, Mapping[str, Outcome]],
) -> dict[str, Drawing]:
    """One picture for each finding, if the assignment's draw.py has one for it."""
    drawn = {}
    for finding in found:
        if finding.part is None or finding.fix_first:
            continue
        for failure in finding.failures:
            if failure.case is None or failure.result.verdict not in _DRAWN:
                continue
            try:
                if failure.example:
                    output = failure.example.outcome.value
                else:
                    output = outcomes[finding.part][failure.case.name].value
                picture = picture_of(suite, finding.part, failure.case, output)
                if picture is not None:
                    drawn[f"{finding.part}/{failure.case.name}"] = draw(picture)
                    break
            except Exception:
                continue  # an output too odd to draw must not cost the student the whole report
    return drawn
