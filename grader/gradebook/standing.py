"""From what a submission earned to the student's mark."""

from dataclasses import dataclass

from grader.intake.submission import Submission
from grader.marking.score import Marks
from grader.marking.verdicts import Verdict
from grader.results import Standing, Step


@dataclass(frozen=True)
class Entry:
    """A submission, with all else that bears on its mark. Its repr must show all of that."""

    submission: Submission


def standing(entry: Entry, max_score: float, marks: Marks | None, fault: str = "") -> Standing:
    """`marks` is None if nothing was run: there was no file, or the grader had a `fault`."""
    submission = entry.submission
    cases = [(part.id, case) for part in marks.parts for case in part.cases] if marks else []
    fault = fault or next((c.message for _, c in cases if c.verdict is Verdict.GRADER_ERROR), "")
    doubts = dict.fromkeys(part for part, case in cases if case.doubtful)
    review = (*submission.review, *(f"The judge could not read an answer in {p}." for p in doubts))
    steps = (
        [Step(label="Coding rules", points=-marks.deduction)] if marks and marks.deduction else []
    )
    return Standing(
        student=submission.student,
        name=submission.name,
        score=None if fault else marks.score if marks else 0.0,
        max_score=max_score,
        status="grader_error" if fault else "needs_review" if review else "graded",
        review=(fault, *review) if fault else review,
        steps=tuple(steps),
    )
