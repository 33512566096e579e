"""Renders the three files about one student. It reads nothing, so it can run on any machine."""

from dataclasses import dataclass

from grader.gradebook.mark import Mark
from grader.gradebook.outline import Outline
from grader.record.database import unpack
from grader.reports.feedback import Feedback
from grader.reports.pages import staff_page, student_page
from grader.reports.student_result import result_of


@dataclass(frozen=True)
class StudentPages:
    mark: Mark
    result: str  # as JSON
    report: str
    staff_page: str


@dataclass(frozen=True)
class PagesJob:
    outline: Outline
    mark: Mark
    packed_feedback: bytes | None  # of a run that has just been made


def render_pages(job: PagesJob) -> StudentPages:
    feedback = unpack(Feedback, job.packed_feedback) if job.packed_feedback else None
    return pages_of(job.outline, job.mark, feedback)


def pages_of(outline: Outline, mark: Mark, feedback: Feedback | None) -> StudentPages:
    result = result_of(mark, outline, feedback)
    return StudentPages(
        mark,
        result.model_dump_json(),
        student_page(outline, result, feedback, mark.assessment),
        staff_page(outline, result, feedback, mark.assessment),
    )
