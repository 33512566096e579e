"""All that is known about one submission, ready to be written on a page.

Grading makes a Feedback on the host, and hands it to `pages.py`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.findings import Finding
from grader.model.marks import Marks
from grader.model.outcome import Outcome
from grader.model.pool import Counterexample
from grader.model.suite import Files, Suite
from grader.model.verdict import Verdict
from grader.parts.pictures import picture_of
from grader.reports.drawing import Drawing, draw

_DRAWN = (Verdict.WRONG_ANSWER, Verdict.WRONG_METHOD)


@dataclass(frozen=True)
class Feedback:
    files: Files
    marks: Marks
    diagnoses: Sequence[Diagnosis]
    found: Sequence[Finding]
    pictures: Mapping[tuple[str, str], Drawing]  # by part and case
    examples: Sequence[Counterexample] = ()


def pictures(
    suite: Suite,
    found: Sequence[Finding],
    outcomes: Mapping[str, Mapping[str, Outcome]],
) -> dict[tuple[str, str], Drawing]:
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
                    drawn[finding.part, failure.case.name] = draw(picture)
                    break
            except Exception:
                continue  # an output too odd to draw must not cost the student the whole report
    return drawn
