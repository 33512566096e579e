"""The pages on which staff run a command on one assignment: `similarity` and `push`."""

from datetime import UTC, datetime

from flask import Blueprint, current_app, redirect
from werkzeug.wrappers import Response

from grader.files import read_text
from grader.web.access import STAFF, allow
from grader.web.site.context import listed, main_of, show, the_site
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


def _errands() -> Errands:
    errands: Errands = current_app.config["ERRANDS"]
    return errands
