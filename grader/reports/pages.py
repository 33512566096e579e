"""Renders the pages about one submission.

Grading calls this on the host. The templates escape all text, since much of it is a student's.
"""

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from grader.feedback.sentences import graded_with, hidden_failures
from grader.gradebook.decisions.assessment import Assessment
from grader.gradebook.outline import Outline
from grader.model.cells import line_number, place_name
from grader.model.source import MAX_SOURCE
from grader.model.text import points, printable, wanted_file
from grader.reports.case_points import lines_for_staff, lines_for_student
from grader.reports.feedback import Feedback
from grader.reports.highlighting import highlighted_lines
from grader.reports.remarks import place, source_lines
from grader.results import Result


def _shown(value: object) -> object:
    """Whatever a template prints loses its control characters, before it is escaped."""
    return printable(value, MAX_SOURCE) if type(value) is str else value


ENVIRONMENT = Environment(
    loader=PackageLoader("grader.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=_shown,
)
ENVIRONMENT.filters |= {
    "points": points,
    "lines": highlighted_lines,
    "number": line_number,
    "place": place_name,
    "wanted_file": wanted_file,
}


def student_page(
    outline: Outline,
    result: Result,
    feedback: Feedback | None,
    assessment: Assessment,
    opened: bool = False,
) -> str:
    """Safe to send: of hidden cases, it takes only marks and what `findings` has let through."""
    hidden_results = "verdicts" if opened else outline.hidden_results
    return ENVIRONMENT.get_template("student.html.j2").render(
        _context(outline, result, feedback, assessment),
        opened=opened,
        graded_with=graded_with,
        hidden_failures=hidden_failures,
        withheld=hidden_results == "none",
        points_lines=partial(lines_for_student, tells_hidden_verdicts=hidden_results == "verdicts"),
    )


def staff_page(
    outline: Outline, result: Result, feedback: Feedback | None, assessment: Assessment
) -> str:
    context = _context(outline, result, feedback, assessment)
    return ENVIRONMENT.get_template("staff.html.j2").render(context, points_lines=lines_for_staff)


def _context(
    outline: Outline, result: Result, feedback: Feedback | None, assessment: Assessment
) -> dict[str, object]:
    files = feedback.files if feedback else {}
    texts = {}
    for path, text in files.items() if assessment.remarks else ():
        texts[path] = dict(enumerate(source_lines(text), 1))
    return {
        "outline": outline,
        "result": result,
        "feedback": feedback,
        "files": files,
        "assessment": assessment,
        "placed": place(assessment.remarks, texts),
    }
