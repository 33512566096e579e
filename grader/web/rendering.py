"""What the marking page's views share: the desk, and the templates with their common values."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import abort, current_app, g, request
from jinja2 import ChoiceLoader, PackageLoader

from grader.reports.pages import ENVIRONMENT
from grader.workflows.review.desk import MarkingDesk, handle_of
from grader.workflows.review.queue import state_of

TEMPLATES = ENVIRONMENT.overlay(
    loader=ChoiceLoader([PackageLoader("grader.web"), PackageLoader("grader.reports")]),
    cache_size=50,
)


def the_desk() -> MarkingDesk:
    desk: MarkingDesk = g.desk
    return desk


@contextmanager
def at_desk() -> Iterator[MarkingDesk]:
    """The desk, up to date with every marker's file, and held for one request."""
    desk = the_desk()
    with desk.lock:
        desk.refresh()
        yield desk


def student_of(desk: MarkingDesk, handle: str) -> str:
    if handle not in desk.students:
        abort(404)
    return desk.students[handle]


def local(path: str) -> str:
    """The address of one of this assignment's marking pages, wherever they are mounted."""
    return f"{g.base}{path}"


def address_of(student: str) -> str:
    return local(f"/s/{handle_of(student)}")


def hides_names() -> bool:
    return the_desk().marker in current_app.config["HIDING_NAMES"]


def render(template: str, **values: object) -> str:
    desk = the_desk()
    hide_names = hides_names()

    def name_of(student: str) -> str:
        if hide_names:
            return f"Submission {handle_of(student)[:6]}"
        return desk.rows[student].name or student

    return TEMPLATES.get_template(template).render(
        desk=desk,
        hide_names=hide_names,
        name_of=name_of,
        address_of=address_of,
        state_of=state_of,
        base=g.base,
        here=request.path.removeprefix(g.base),
        said=request.args.get("said", ""),
        **values,
    )
