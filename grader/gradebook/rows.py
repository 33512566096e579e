"""A mark as the class's files and the gradebook show it."""

from grader.gradebook.mark import Mark
from grader.model.reason import ReasonCode
from grader.results import StudentRow


def row_of(mark: Mark, version: str) -> StudentRow:
    student, run, code = mark.student, mark.run, mark.submission.code
    review = [reason.text for reason in mark.reasons]
    if review and mark.status == "needs_review":
        review[0] = f"[{code}] {review[0]}"  # which a row of adjustments needs
    return StudentRow(
        student=student.id,
        name=student.name,
        score=mark.score,
        max_score=mark.max_score,
        status=mark.status,
        review=tuple(review),
        reasons=tuple(reason.code for reason in mark.reasons),
        steps=mark.steps,
        ids=dict(student.ids),
        submission_code=code,
        feedback_path=student.return_address.path if student.return_address else "",
        settled=any(e.decision.action in ("accept", "score") for e in mark.assessment.applied),
        assignment_version=version,
        timing=mark.lateness.timing,
        group=student.team,
        unmarked=mark.unmarked,
        late_days_used=mark.late_days_used,
        days_late=mark.days_late,
        lapsed=mark.lapsed,
        parts={part: round(score, 2) for part, score in mark.parts.items()},
        diagnoses=run.diagnoses if run else (),
        failed=dict(run.failed) if run else {},
        pattern=run.cluster if run and run.is_unexplained else "",
        failure_group=run.cluster if run else "",
    )


def only_unmarked(row: StudentRow) -> bool:
    """Whether nothing holds the student back but parts that are still to be marked."""
    return row.reasons == (ReasonCode.NOT_MARKED,)
