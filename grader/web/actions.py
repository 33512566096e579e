"""The marking page's forms. Each records one step, and then sends the browser back to a page."""

from urllib.parse import urlencode

from flask import Blueprint, abort, current_app, redirect, request
from werkzeug.wrappers import Response

from grader.errors import InputError
from grader.gradebook.decisions.log import CHOICES
from grader.gradebook.decisions.wording import describe
from grader.reports.remarks import quote_of
from grader.web.access import STAFF, Role, allow
from grader.web.rendering import address_of, at_desk, local, student_of, the_desk
from grader.workflows.review import clusters, marking, reading, rubric, settling, shares
from grader.workflows.review.desk import MarkingDesk, OpenSubmission

actions = Blueprint("actions", __name__)


@actions.post("/s/<handle>/<action>")
@allow(*STAFF)
def decide(handle: str, action: str) -> Response:
    with at_desk() as desk:
        opened = desk.open(student_of(desk, handle))
        if request.form["code"] != opened.result.submission_code:
            raise InputError("This student has handed in again since you opened the page.")
        student, team = opened.student, desk.team(opened.student)
        before = _runs_of(desk, team)
        _decide(desk, opened, action)
        must_grade = action == "grade" or before != _runs_of(desk, team)
        address = address_of(student) if student in desk.rows else local("/")
        if action in ("take-out", "put-back") and request.form.get("to") == "cluster":
            key = desk.clusters.keys_of(student).get(request.form.get("part", ""))
            address = local(f"/clusters/{key}" if key else "/clusters")
    if must_grade:
        settling.grade_again(desk, {*team, *_team_of(desk, student)})
    return _back(address)


def _runs_of(desk: MarkingDesk, students: list[str]) -> list[str]:
    return [desk.marks[student].run_key for student in students if student in desk.marks]


def _team_of(desk: MarkingDesk, student: str) -> list[str]:
    with desk.lock:
        return desk.team(student) if student in desk.marks else []


def _decide(desk: MarkingDesk, opened: OpenSubmission, action: str) -> None:
    form = request.form
    match action:
        case "item":
            marking.toggle_item(desk, opened, form["part"], form["item"])
        case "new-item":
            rubric.add_and_apply(desk, opened, form["part"], form["text"], form["points"])
        case "note":
            marking.leave_note(desk, opened, form["text"])
        case "mend":
            settling.mend(desk, opened, form["path"], form["seen"], form["source"], form["why"])
        case "points":
            marking.set_points(desk, opened, form["part"], form["points"])
        case "full":
            marking.give_full_marks(desk, opened, form["part"])
        case "comment":
            place = _place(desk, opened)
            for_team = form.get("for", "team" if place[1] else "member") == "team"
            marking.comment(
                desk, opened, form["text"], form["points"], place, form["edits"], for_team
            )
        case "remove":
            marking.remove(desk, opened, form["id"])
        case "accept":
            settling.accept(desk, opened, form["reason"])
        case "keep":
            settling.keep_side(desk, opened, form["id"], form["seen"].split())
        case "confirm":
            settling.confirm(desk, opened, form["ids"].split())
        case "drop":
            settling.drop(desk, opened, form["ids"].split())
        case "choose":
            settling.choose(desk, opened, form.get("attempt", 0, int), form.get("path", ""))
        case "extend" | "submitted" | "id":
            settling.tell(desk, opened, action, form["value"], form.get("for") != "member")
        case "add-file":
            upload = request.files["file"]
            settling.add_file(desk, opened, upload.filename or "", upload.read())
        case "take-out":
            clusters.take_out(desk, opened, form["part"])
        case "put-back":
            clusters.put_back(desk, opened, form["part"])
        case "grade":
            pass
        case _:
            abort(404)


def _place(desk: MarkingDesk, opened: OpenSubmission) -> tuple[str, int, str]:
    file, line = request.form["file"], request.form.get("line", 0, int)
    if not line:
        return "", 0, ""
    for listing in reading.files_to_read(desk, opened):
        if listing.path == file and line in listing.texts:
            return file, line, quote_of(listing.texts[line])
    raise InputError("That line is no longer there.")


@actions.post("/undo")
@allow(*STAFF)
def undo() -> Response:
    with at_desk() as desk:
        undone = settling.undo(desk)
        said = "Undone: " + describe(undone, desk.rubrics)
        if undone.action == "rubric":
            return _back(local("/rubric"), said)
        if undone.action == "assign" or undone.student not in desk.rows:
            return _back(local("/"), said)
        if undone.action == "group" and undone.value in desk.clusters.members:
            return _back(local(f"/clusters/{undone.value}"), said)
    if undone.action in (*CHOICES, "withdraw"):
        settling.grade_again(desk, _team_of(desk, undone.student))
    return _back(address_of(undone.student), said)


@actions.post("/rubric")
@allow(*STAFF)
def edit_rubric() -> Response:
    form = request.form
    with at_desk() as desk:
        seen = form["seen"].split()
        rubric.edit_item(desk, form["part"], form["item"], form["text"], form["points"], seen)
    return redirect(local("/rubric?") + urlencode({"from": form["from"]}), 303)


@actions.post("/rubric/keep")
@allow(Role.INSTRUCTOR)
def keep_rubric() -> Response:
    with at_desk() as desk:
        path = rubric.keep_in_the_course(desk)
    return _back(local("/rubric"), f"The rubric is now in {path}.")


@actions.post("/share")
@allow(*STAFF)
def share_out() -> Response:
    with at_desk() as desk:
        form = request.form
        typed = dict(zip(form.getlist("key") or [""], form.getlist("markers"), strict=False))
        shares.share_out(desk, form.get("by", "submission"), typed)
    return _back(local("/"))


@actions.post("/names")
@allow(*STAFF)
def hide_or_show_names() -> Response:
    current_app.config["HIDING_NAMES"] ^= {the_desk().marker}
    student = the_desk().students.get(request.form["here"].removeprefix("/s/"))
    return _back(address_of(student) if student else local("/"))


@actions.post("/clusters/<key>/tell")
@allow(*STAFF)
def tell_cluster(key: str) -> Response:
    form = request.form
    with at_desk() as desk:
        cluster, seen = clusters.cluster_of(desk, key), form["seen"].split()
        clusters.tell_cluster(desk, cluster, form["version"], form["text"], form["points"], seen)
    return _back(local(f"/clusters/{key}"), f"Saved for all {len(cluster.members)}.")


@actions.post("/clusters/<key>/save")
@allow(*STAFF)
def save_as_mistake(key: str) -> Response:
    with at_desk() as desk:
        cluster = clusters.cluster_of(desk, key)
        hint = cluster.said[-1].decision.text if cluster.said else ""
        path = clusters.save_as_mistake(desk, cluster, request.form["title"], hint)
    return _back(
        local(f"/clusters/{key}"), f"Saved in {path}. The next grading run gives this hint."
    )


def _back(address: str, said: str = "") -> Response:
    return redirect(f"{address}?{urlencode({'said': said[:300]})}" if said else address, 303)
