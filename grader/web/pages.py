"""The marking page's views: the queue, one submission, the clusters, and a student's files."""

from collections import Counter
from io import BytesIO
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from grader.gradebook.decisions.wording import describe
from grader.gradebook.rows import only_unmarked
from grader.reports.reading import media_type
from grader.reports.remarks import place
from grader.web.access import STAFF, allow
from grader.web.rendering import address_of, at_desk, local, render, student_of, the_desk
from grader.workflows.publishing import report_of
from grader.workflows.review import clusters, reading, settling
from grader.workflows.review.marking import shown_items

MAX_PHRASES = 200  # earlier comments that are offered again
MAX_CLUSTERS = 100
MEMBERS_SHOWN = 3  # whose code stands side by side

pages = Blueprint("pages", __name__)


@pages.get("/")
@allow(*STAFF)
def queue() -> str:
    the_desk().publish()
    with at_desk() as desk:
        states, marked_by, share, left = {}, {}, Counter[str](), Counter[str]()
        for student, row in desk.rows.items():
            states[student] = "done"
            if student in desk.to_do:
                is_plain = only_unmarked(row) and not desk.marks[student].student.unjoined
                states[student] = "unmarked" if is_plain else "doubt"
            marks = [e for e in desk.decisions(student) if e.decision.action == "mark"]
            marked_by[student] = sorted({each.marker for each in marks if not each.row})
            if marker := desk.assigned.get(student):
                share[marker] += 1
                left[marker] += student in desk.to_do
        marked = Counter(marker for markers in marked_by.values() for marker in markers)
        markers = sorted({desk.marker, *marked, *share})
        return render(
            "queue.html.j2",
            states=states,
            counts=Counter(states.values()),
            marked_by=marked_by,
            markers=[(name, marked[name], share[name], left[name]) for name in markers],
            strangers=len(desk.record.decisions.labels_of_nobody()),
        )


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
        opened = desk.open(student_of(desk, handle))
        mark, assessment, student = opened.mark, opened.assessment, opened.student
        files, rubrics = reading.files_to_read(desk, opened), desk.rubrics
        settled = [*mark.choices, *(e for e in assessment.applied if e.decision.action == "accept")]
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
            changes=reading.changes_since_marked(desk, opened) if assessment.to_confirm else {},
            settled=settled,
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


@pages.get("/rubric")
@allow(*STAFF)
def rubric() -> str:
    with at_desk() as desk:
        uses = Counter[tuple[str, str]]()
        for student in desk.order:
            decisions = [each.decision for each in desk.decisions(student)]
            uses.update({(each.part, item) for each in decisions for item in each.items})
        return render(
            "rubric.html.j2",
            rubrics=desk.rubrics,
            uses=uses,
            seen=" ".join(each.step for each in desk.record.decisions.about_the_class()),
            back=desk.students.get(request.args.get("from", "")),
        )


@pages.get("/groups")
@allow(*STAFF)
def all_clusters() -> str:
    with at_desk() as desk:
        keys, shown = clusters.largest_first(desk), []
        for key in keys[:MAX_CLUSTERS]:
            shown.append((clusters.cluster_of(desk, key), clusters.sample_of(desk, key)))
        return render("clusters.html.j2", clusters=shown, more=len(keys) - len(shown))


@pages.get("/groups/<key>")
@allow(*STAFF)
def cluster(key: str) -> str:
    with at_desk() as desk:
        found, samples = clusters.cluster_of(desk, key), []
        start = request.args.get("start", 0, int) % max(len(found.members), 1)
        for student in found.members[start : start + MEMBERS_SHOWN]:
            opened = desk.open(student)
            for listing in reading.files_to_read(desk, opened)[:1]:
                samples.append((student, listing, reading.first_line_to_read(opened, listing)))
        keys = clusters.largest_first(desk)
        later = keys[keys.index(key) + 1 :] if key in keys else []
        return render(
            "cluster.html.j2",
            cluster=found,
            opened=clusters.sample_of(desk, key),
            samples=samples,
            next_start=start + MEMBERS_SHOWN if start + MEMBERS_SHOWN < len(found.members) else 0,
            next_cluster=local(f"/groups/{later[0]}" if later else "/groups"),
        )
