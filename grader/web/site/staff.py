"""The staff's pages: the home, an assignment, the students, and regrade requests."""

from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from flask import Blueprint, abort, request
from werkzeug.wrappers import Response

from grader.record.site.overview import EVERYONE
from grader.web.access import STAFF, Role, allow, visitor
from grader.web.site.context import (
    asked_rows,
    back,
    listed,
    paged,
    show,
    student_called,
    the_site,
)
from grader.workflows.site import staff as decisions
from grader.workflows.site.lti.people import take_roster
from grader.workflows.site.students import Coursework

REGRADE_DAYS = 7  # the closing date that the release form suggests

staff = Blueprint("staff", __name__)


def home() -> str:
    site = the_site()
    assignments, waiting = site.assignments().values(), site.inbox.count_unanswered()
    return show("staff_home", assignments=assignments, term=site.term(), waiting=waiting)


def assignment_page(id: str) -> str:
    site = the_site()
    assignment, state, search = listed(id), request.args.get("show", ""), _search()
    rows = site.overview.students(f"{id}/{state}" if state else EVERYONE, asked_rows(), search)
    suggested = datetime.now(UTC).astimezone(assignment.zone) + timedelta(days=REGRADE_DAYS)
    return show(
        "assignment",
        assignment=assignment,
        page=paged(rows),
        chosen=state,
        search=search,
        suggested=suggested.date(),
        has_lms=bool(site.settings.lti or site.record(assignment).settings.live_class.get()),
    )


@staff.post("/a/<id>/release")
@allow(Role.INSTRUCTOR)
def release(id: str) -> Response:
    is_released = request.form["released"] == "yes"
    decisions.release(the_site(), listed(id), is_released, request.form.get("regrades_until", ""))
    said = "Students can read their marks." if is_released else "The marks are hidden again."
    return back(f"/a/{id}", said)


@staff.get("/students")
@allow(*STAFF)
def students() -> str:
    site, flag, search = the_site(), request.args.get("show", ""), _search()
    return show(
        "students",
        term=site.term(),
        assignments=site.assignments().values(),
        page=paged(site.overview.students(flag or EVERYONE, asked_rows(), search)),
        chosen=flag,
        search=search,
        withdrawn=site.settings.not_in_class,
        has_lms=site.settings.lti is not None,
    )


@staff.get("/students/<id>")
@allow(*STAFF)
def student(id: str) -> str:
    site, found = the_site(), student_called(id)
    work = [Coursework(site, each, found) for each in site.assignments().values()]
    own = next((table for table in site.settings.students if table.id == found.table_id), None)
    return show("student", student=found, work=work, own=own, late_days=site.settings.late_days)


@staff.post("/students/<id>/extension")
@allow(Role.INSTRUCTOR)
def extend(id: str) -> Response:
    assignment, value = listed(request.form["assignment"]), request.form["until"]
    decisions.extend(the_site(), assignment, student_called(id), value, visitor().id)
    return back(
        f"/students/{quote(id)}", f"The extension for {assignment.overview.title} is saved."
    )


@staff.post("/students/<id>/terms")
@allow(Role.INSTRUCTOR)
def set_terms(id: str) -> Response:
    form = request.form
    given = (form["late_days"], form["extension"], form.getlist("excused"))
    decisions.set_terms(the_site(), student_called(id), *given)
    return back(f"/students/{quote(id)}", "Saved. It applies to every assignment.")


@staff.post("/students/<id>/withdraw")
@allow(Role.INSTRUCTOR)
def withdraw(id: str) -> Response:
    decisions.withdraw(the_site(), student_called(id), visitor().id)
    return back("/students", f"{id} is withdrawn. You can put them back below.")


@staff.post("/withdrawn")
@allow(Role.INSTRUCTOR)
def reinstate() -> Response:
    decisions.reinstate(the_site(), request.form["id"], visitor().id)
    return back("/students", f"{request.form['id']} is back in the class.")


@staff.post("/roster")
@allow(Role.INSTRUCTOR)
def roster() -> Response:
    return back("/students", take_roster(the_site(), visitor().id))


@staff.get("/regrades")
@allow(*STAFF)
def regrades() -> str:
    """A marker's own requests come first. An instructor sees all, with those that are nobody's."""
    site, person = the_site(), visitor()
    chosen = request.args.get("show", "mine" if person.role is Role.MARKER else "open")
    marker = person.id if chosen == "mine" else None
    page = paged(site.inbox.regrade_queue(chosen != "answered", marker, asked_rows()))
    students = {each.person: site.overview.student(each.person) for each in page.rows}
    return show(
        "regrades", page=page, chosen=chosen, students=students, assignments=site.assignments()
    )


@staff.post("/regrades/<int(max=1000000000):number>")
@allow(*STAFF)
def reply(number: int) -> Response:
    regrade = the_site().inbox.regrade(number) or abort(404)
    decisions.reply(the_site(), regrade, request.form["reply"], visitor().id)
    return back("/regrades", "The student can read your reply.")


def _search() -> str:
    return request.args.get("search", "").strip()[:100]
