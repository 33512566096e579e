"""The marking page's views: the queue, one submission, the clusters, and a student's files."""

from collections import Counter
from io import BytesIO
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, g, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from grader.errors import InputError
from grader.gradebook.decisions.wording import describe
from grader.reports.pdf_pages import page_picture
from grader.reports.reading import media_type
from grader.reports.remarks import place
from grader.web.access import STAFF, Role, allow, visitor
from grader.web.rendering import (
    address_of,
    at_desk,
    hides_names,
    local,
    render,
    student_of,
    the_desk,
)
from grader.workflows.publishing import report_of
from grader.workflows.review import clusters, reading, settling
from grader.workflows.review.desk import handle_of
from grader.workflows.review.marking import shown_items
from grader.workflows.review.queue import (
    Filter,
    QueueRow,
    items_of,
    matching,
    progress,
    row_for,
    state_of,
)
from grader.workflows.review.shares import sections

MAX_PHRASES = 200  # earlier comments that are offered again
MAX_CLUSTERS = 100
ROWS_SHOWN = 100
MEMBERS_SHOWN = 3  # whose code stands side by side

pages = Blueprint("pages", __name__)


@pages.get("/")
@allow(*STAFF)
def queue() -> str:
    if not g.base:  # a site keeps its folders up to date in the background
        the_desk().publish()
    with at_desk() as desk:
        wanted = Filter(*(request.args.get(name, "") for name in ("show", "search", "item")))

        def names_in(row: QueueRow) -> str:
            if hides_names():
                return handle_of(row.student)[:6]
            members = [desk.marks[member].student for member in row.members]
            return " ".join(f"{each.id} {each.name} {each.team}" for each in members)

        firsts = matching(desk, wanted, names_in)
        start = min(max(request.args.get("start", 0, int), 0), max(len(firsts) - 1, 0))
        items = {f"{p.id}/{i.id}": i for p in desk.rubrics.parts.values() for i in p.rubric}
        return render(
            "queue.html.j2",
            rows=[row_for(desk, first) for first in firsts[start : start + ROWS_SHOWN]],
            start=start,
            page_size=ROWS_SHOWN,
            total=len(firsts),
            wanted=wanted,
            item=items.get(wanted.item),
            doubts=sum(state_of(desk, student) == "doubt" for student in desk.to_do),
            markers=progress(desk),
            strangers=len(desk.record.decisions.labels_of_nobody()),
        )


@pages.get("/share")
@allow(*STAFF)
def shares() -> str:
    with at_desk() as desk:

        def markers_of(students: list[str], part: str) -> list[str]:
            return sorted({desk.shares.get(id, {}).get(part, "") for id in students} - {""})

        parts, by_section = desk.rubrics.parts.values(), []
        found = sections(desk)
        for section, firsts in found.items() if any(found) else ():
            label = f"{section or 'No section'} ({len(firsts)})"
            by_section.append((section, label, markers_of(firsts, "")))
        by_part = [(part.id, part.title, markers_of(desk.first_members, part.id)) for part in parts]
        return render("shares.html.j2", by_part=by_part, by_section=by_section)


@pages.get("/next")
@pages.get("/s/<handle>/next")
@allow(*STAFF)
def next_to_do(handle: str = "") -> AnyResponse:
    with at_desk() as desk:
        student = desk.next_to_do(student_of(desk, handle) if handle else None)
    if student is None:
        return redirect(local("/?") + urlencode({"said": "Nobody else is waiting for you."}), 303)
    return redirect(address_of(student), 303)


@pages.get("/s/<handle>")
@allow(*STAFF)
def submission(handle: str) -> str:
    with at_desk() as desk:
        documents = desk.marks[student_of(desk, handle)].submission.documents
    for file in documents:
        reading.pdf_heights(desk.record.blobs, file.hash)
    with at_desk() as desk:
        opened = desk.open(student_of(desk, handle))
        mark, assessment, student = opened.mark, opened.assessment, opened.student
        files, rubrics = reading.files_to_read(desk, opened), desk.rubrics
        settled = [*mark.choices, *(e for e in assessment.applied if e.decision.action == "accept")]
        alike = []
        for key in desk.clusters.keys_of(student).values():
            if others := len(desk.clusters.members[key] - set(desk.team(student))):
                alike.append((key, others, desk.clusters.title(key, desk.outline)))
        candidates = []
        if mark.student.unjoined:
            candidates = settling.candidates(desk, opened.result.name or student)
        return render(
            "submission.html.j2",
            student=student,
            opened=opened,
            mark=mark,
            result=opened.result,
            assessment=assessment,
            rubrics=rubrics,
            team=desk.team(student),
            files=files,
            others=reading.other_files(desk, opened),
            placed=place(assessment.remarks, {each.path: each.texts for each in files}),
            ticked={id: shown_items(desk, opened, id) for id in rubrics.parts},
            changes=reading.changes_since_marked(desk, opened),
            settled=settled,
            alike=alike,
            sources=desk.record.texts(mark.submission.files),
            mended=reading.mended(desk, opened),
            shares=desk.shares.get(student, {}),
            candidates=candidates,
            phrases=[phrase for phrase, count in desk.phrases.most_common(MAX_PHRASES) if count],
            describe=lambda each: describe(each.decision, rubrics),
        )


@pages.get("/s/<handle>/report")
@allow(*STAFF)
def report(handle: str) -> Response:
    with at_desk() as desk:
        response = Response(report_of(desk.record, desk.marks[student_of(desk, handle)]))
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    response.headers["Content-Security-Policy"] = policy
    return response


@pages.get("/s/<handle>/file/<hash>")
@allow(*STAFF)
def document(handle: str, hash: str) -> Response:
    """A PDF or a bitmap is shown. Anything else, HTML and SVG included, is only a download."""
    with at_desk() as desk:
        found = reading.find_file(desk, desk.open(student_of(desk, handle)), hash)
    if found is None:
        abort(404)
    content = desk.record.blobs.get(hash)
    media = media_type(content)
    response = send_file(
        BytesIO(content),
        media or "application/octet-stream",
        as_attachment=not media,
        download_name=found.path.rpartition("/")[2],
    )
    # A browser's own PDF viewer does not start in a sandbox.
    sandbox = "" if media == "application/pdf" else "sandbox; "
    policy = f"{sandbox}default-src 'none'; frame-ancestors 'self'"
    response.headers["Content-Security-Policy"] = policy
    return response


@pages.get("/s/<handle>/file/<hash>/<page>")
@allow(*STAFF)
def pdf_page(handle: str, hash: str, page: str) -> Response:
    number = int(page) if page.isdecimal() and len(page) < 9 else 0
    with at_desk() as desk:
        found = reading.find_file(desk, desk.open(student_of(desk, handle)), hash)
    if found is None:
        abort(404)
    is_a_page = 1 <= number <= len(reading.pdf_heights(desk.record.blobs, hash))
    picture = page_picture(desk.record.blobs.get(hash), number) if is_a_page else b""
    if not picture:
        raise InputError("That page cannot be drawn.")
    return Response(
        picture, mimetype="image/png", headers={"Cache-Control": "private, max-age=600"}
    )


@pages.get("/rubric")
@allow(*STAFF)
def rubric() -> str:
    with at_desk() as desk:
        uses = Counter(item for first in desk.first_members for item in items_of(desk, first))
        return render(
            "rubric.html.j2",
            rubrics=desk.rubrics,
            uses=uses,
            may_keep=visitor().role is Role.INSTRUCTOR,
            seen=" ".join(each.step for each in desk.record.decisions.about_the_class()),
            back=desk.students.get(request.args.get("from", "")),
        )


@pages.get("/clusters")
@allow(*STAFF)
def all_clusters() -> str:
    with at_desk() as desk:
        keys, shown = desk.clusters.largest_first(), []
        for key in keys[:MAX_CLUSTERS]:
            shown.append((clusters.cluster_of(desk, key), clusters.sample_of(desk, key)))
        return render("clusters.html.j2", clusters=shown, more=len(keys) - len(shown))


@pages.get("/clusters/<key>")
@allow(*STAFF)
def cluster(key: str) -> str:
    with at_desk() as desk:
        found, samples = clusters.cluster_of(desk, key), []
        start = request.args.get("start", 0, int) % max(len(found.members), 1)
        for student in found.members[start : start + MEMBERS_SHOWN]:
            opened = desk.open(student)
            pointers, files = opened.pointers_in(found.part), reading.files_to_read(desk, opened)
            files.sort(key=lambda file: file.path not in [each.file for each in pointers[:1]])
            for listing in files[:1]:
                line = reading.first_line_to_read(opened, listing, found.part)
                samples.append((student, listing, line, pointers[:1]))
        keys = desk.clusters.largest_first()
        later = keys[keys.index(key) + 1 :] if key in keys else []
        return render(
            "cluster.html.j2",
            cluster=found,
            opened=clusters.sample_of(desk, key),
            samples=samples,
            told_of=lambda mistake: clusters.told_of(desk, found, mistake),
            next_start=start + MEMBERS_SHOWN if start + MEMBERS_SHOWN < len(found.members) else 0,
            next_cluster=local(f"/clusters/{later[0]}" if later else "/clusters"),
        )
