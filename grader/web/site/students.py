"""A student's pages. None takes a student's id: each is about whoever is signed in."""

from flask import Blueprint, abort, redirect, request
from werkzeug.wrappers import Response

from grader.errors import InputError
from grader.gradebook.term.results import TermAssignment, TermResults
from grader.reports.term import statement_pages
from grader.web.access import Role, allow, visitor
from grader.web.site.context import (
    back,
    count_against,
    listed,
    main_of,
    show,
    student_called,
    the_site,
)
from grader.workflows.publishing import report_of
from grader.workflows.site.students import MAX_UPLOAD, MAX_UPLOAD_FILES, Coursework

UPLOADS = "20/minute; 300/day"  # by one student

students = Blueprint("students", __name__)


def home() -> str:
    site, student = the_site(), student_called(visitor().id)
    work = [Coursework(site, each, student) for each in site.assignments().values()]
    return show("student_home", student=student, work=work, has_total=_has_total(work))


def assignment_page(id: str) -> str:
    return _assignment_page(_coursework(id))


@students.post("/a/<id>/hand-in")
@allow(Role.STUDENT)
def hand_in(id: str) -> Response | tuple[str, int]:
    work = _coursework(id)
    refusal = (
        "Nothing was handed in. You may upload 20 times a minute and 300 times a day. "
        "Your earlier uploads still count."
    )
    count_against(UPLOADS, "upload", work.student.id, refusal=refusal)
    files = [(file.filename or "", file.read()) for file in request.files.getlist("files")]
    try:
        receipt = work.hand_in(files)
    except InputError as error:
        return _assignment_page(work, str(error)), 400
    return redirect(f"/a/{id}/receipts/{receipt.code}", 303)


@students.get("/a/<id>/receipts/<code>")
@allow(Role.STUDENT)
def receipt(id: str, code: str) -> str:
    work = _coursework(id)
    found = next((each for each in work.receipts() if each.code == code), None) or abort(404)
    return show("receipt", work=work, receipt=found, answer=work.answer_to(found))


@students.get("/a/<id>/report")
@allow(Role.STUDENT)
def report(id: str) -> str:
    return _report_page(_coursework(id))


@students.post("/a/<id>/regrades")
@allow(Role.STUDENT)
def ask_for_regrade(id: str) -> Response | tuple[str, int]:
    work, part, text = _coursework(id), request.form["part"], request.form["text"]
    try:
        work.ask_for_regrade(part, text)
    except InputError as error:
        return _report_page(work, str(error), part, text), 400
    return back(f"/a/{id}/report", "Your request has been sent. The reply will appear here.")


@students.get("/total")
@allow(Role.STUDENT)
def total() -> str:
    site, student = the_site(), student_called(visitor().id)
    assignments = site.assignments()
    if not _has_total([Coursework(site, each, student) for each in assignments.values()]):
        abort(404, "Your total appears once all your marks are out.")
    described = []
    for mark in student.term.marks:
        each = assignments[mark.assignment]
        title, weight, most = each.overview.title, each.table.weight, each.overview.max_score
        described.append(TermAssignment(id=each.id, title=title, weight=weight, max_score=most))
    term = TermResults(
        title=site.settings.title,
        drop_lowest=site.settings.drop_lowest,
        assignments=tuple(described),
        students=(student.term,),
    )
    return show("total", content=main_of(dict(statement_pages(term))[student.term.student]))


def _coursework(id: str) -> Coursework:
    return Coursework(the_site(), listed(id), student_called(visitor().id))


def _has_total(work: list[Coursework]) -> bool:
    """A total would give away any mark in it that is not out yet."""
    term = work[0].student.term if work else None
    if term is None or term.is_provisional or not all(each.is_released for each in work):
        return False
    return {mark.assignment for mark in term.marks} == {each.assignment.id for each in work}


def _assignment_page(work: Coursework, refusal: str = "") -> str:
    limits = {"max_bytes": MAX_UPLOAD, "max_files": MAX_UPLOAD_FILES}
    return show("coursework", work=work, hand_ins=work.hand_ins(), refusal=refusal, **limits)


def _report_page(work: Coursework, refusal: str = "", part: str = "", text: str = "") -> str:
    mark = work.released_mark()
    if mark is None:
        abort(404, "You have no report for this assignment yet.")
    content = main_of(report_of(the_site().record(work.assignment), mark))
    return show("report", work=work, content=content, refusal=refusal, part=part, text=text)
