"""The pages on which staff run a command on one assignment: `similarity` and `push`."""

from datetime import UTC, datetime

from flask import Blueprint, current_app, redirect
from werkzeug.wrappers import Response

from grader.errors import GraderFault, InputError
from grader.files import read_text
from grader.web.access import STAFF, Role, allow
from grader.web.site.context import listed, main_of, show, the_site
from grader.workflows.progress import ignore_progress
from grader.workflows.push.destinations import planned
from grader.workflows.site.errands import Errands

commands = Blueprint("commands", __name__)


@commands.get("/a/<id>/similarity")
@allow(*STAFF)
def similarity(id: str) -> str:
    assignment = listed(id)
    page, content, made = the_site().folder_of(assignment).similarity_page, None, None
    if page.is_file():
        content, made = main_of(read_text(page)), datetime.fromtimestamp(page.stat().st_mtime, UTC)
    errand = _errands().get(f"similarity {id}")
    return show("similarity", assignment=assignment, errand=errand, content=content, made=made)


@commands.post("/a/<id>/similarity")
@allow(*STAFF)
def compare(id: str) -> Response:
    site = the_site()
    record = site.record(listed(id))
    course = site.course or record.folder.path_from(record.outline.course)
    arguments = ("similarity", f"--out={record.folder.root}", f"--course={course}", "--", id)
    _errands().start(f"similarity {id}", arguments)
    return redirect(f"/a/{id}/similarity", 303)


@commands.get("/a/<id>/post")
@allow(Role.INSTRUCTOR)
def plan_of_posting(id: str) -> str:
    """What posting would change in the LMS, and how the last posting went."""
    assignment, errand = listed(id), _errands().get(f"push {id}")
    plan, remarks, refusal = None, [], ""
    if not errand.is_running:
        try:
            with planned(the_site().folder_of(assignment).root, False, ignore_progress) as plans:
                plan, remarks = plans.by_record[0][1], plans.remarks
        except (InputError, GraderFault) as error:
            refusal = str(error)
    found = {"plan": plan, "remarks": remarks, "refusal": refusal}
    return show("posting", assignment=assignment, errand=errand, **found)


@commands.post("/a/<id>/post")
@allow(Role.INSTRUCTOR)
def post_marks(id: str) -> Response:
    _errands().start(f"push {id}", ("push", "--yes", "--", the_site().folder_of(listed(id)).root))
    return redirect(f"/a/{id}/post", 303)


def _errands() -> Errands:
    errands: Errands = current_app.config["ERRANDS"]
    return errands
