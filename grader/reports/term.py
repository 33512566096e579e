"""Renders a term's staff page, and each student's statement.

The `term` workflow calls this, on the host. A statement holds nothing about any other student.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from grader.gradebook.term.results import TermAssignment, TermResults, TermStudent
from grader.gradebook.term.trends import FALL, fall, missed_lately
from grader.reports.histogram import band_counts
from grader.reports.pages import ENVIRONMENT


@dataclass(frozen=True)
class Spread:
    """A summary of the class's percentages."""

    count: int
    lowest: float
    median: float
    mean: float
    highest: float
    bands: list[int]  # how many are in each tenth


class AssignmentSummary(NamedTuple):
    assignment: TermAssignment
    spread: Spread  # of those who have a mark
    missing: list[TermStudent]
    late: int  # how many students were


def term_page(term: TermResults) -> str:
    """The staff's page: the spread of the totals and of each assignment, and who is in trouble."""
    falling, stopped = [], []
    for student in term.students:
        if found := fall(student):
            falling.append((student, found))
        if missed := missed_lately(student):
            stopped.append((student, missed))
    return ENVIRONMENT.get_template("term.html.j2").render(
        term=term,
        totals=_spread([student.total for student in term.students if student.total is not None]),
        assignments=[_summary(term, place) for place in range(len(term.assignments))],
        provisional=[student for student in term.students if student.is_provisional],
        falling=sorted(falling, key=lambda each: each[1].lately - each[1].before),
        stopped=sorted(stopped, key=lambda each: -len(each[1])),
        fall=FALL,
    )


def statement_pages(term: TermResults) -> Iterator[tuple[str, str]]:
    """Each student's id and page."""
    template = ENVIRONMENT.get_template("statement.html.j2")
    for student in term.students:
        lines = list(zip(term.assignments, student.marks, strict=True))
        counted = [(a, mark) for a, mark in lines if mark.state != "excused" and not mark.dropped]
        page = template.render(
            title=term.title,
            drop_lowest=term.drop_lowest,
            student=student,
            lines=lines,
            counted=counted,
            counted_weight=sum(assignment.weight for assignment, _ in counted),
        )
        yield student.student, page


def _summary(term: TermResults, place: int) -> AssignmentSummary:
    percents, missing, late = [], [], 0
    for student in term.students:
        mark = student.marks[place]
        if mark.state == "marked":
            percents.append(mark.percent or 0.0)
        elif mark.state == "missing":
            missing.append(student)
        if mark.days_late:
            late += 1
    return AssignmentSummary(term.assignments[place], _spread(percents), missing, late)


def _spread(percents: Sequence[float]) -> Spread:
    values = percents or [0.0]
    bands = band_counts(percents, out_of=100)
    return Spread(len(percents), min(values), median(values), fmean(values), max(values), bands)
