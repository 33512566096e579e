"""What the site's routes share: the site, whom a request is about, limits, and the templates."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import abort, current_app, flash, get_flashed_messages, redirect, request, url_for
from limits import parse_many
from limits.strategies import RateLimiter
from markupsafe import Markup
from werkzeug.wrappers import Response

from grader.model.text import counted
from grader.record.site.overview import SiteStudent
from grader.web.access import STAFF, Role, visitor
from grader.web.rendering import TEMPLATES
from grader.workflows.review.desk import handle_of
from grader.workflows.site.site import Listed, Site

PAGE_ROWS = 50
Row = TypeVar("Row")


def the_site() -> Site:
    site: Site = current_app.config["SITE"]
    return site


def listed(id: str) -> Listed:
    return the_site().assignments().get(id) or abort(404)


def student_called(id: str) -> SiteStudent:
    return the_site().overview.student(id) or abort(404)


def count_against(limits: str, *who: str, refusal: str) -> None:
    """Refuse the request if it is past any of the limits, such as "20/minute; 200/day"."""
    limiter: RateLimiter = current_app.config["LIMITER"]
    each = parse_many(limits)
    if not all(limiter.test(limit, *who) for limit in each):
        abort(429, refusal)
    for limit in each:
        limiter.hit(limit, *who)


@dataclass(frozen=True)
class Paged(Generic[Row]):
    rows: list[Row]
    earlier: str  # the address of the page before, if there is one
    later: str


def asked_rows() -> slice:
    """The rows of the page that was asked for, and one more, which shows that a page follows."""
    start = (_page_number() - 1) * PAGE_ROWS
    return slice(start, start + PAGE_ROWS + 1)


def paged(rows: list[Row]) -> Paged[Row]:
    def address(number: int) -> str:
        return "?" + urlencode(request.args.to_dict() | {"page": number})

    number = _page_number()
    earlier = address(number - 1) if number > 1 else ""
    return Paged(rows[:PAGE_ROWS], earlier, address(number + 1) if rows[PAGE_ROWS:] else "")


def back(address: str, said: str) -> Response:
    """Send the browser to a page, which says what has been done."""
    flash(said[:1500])
    return redirect(address, 303)


def main_of(page: str) -> Markup:
    """The content of a page that `reports/` rendered, to stand inside the site's frame."""
    return Markup(page.partition("<main")[2].partition(">")[2].rpartition("</main>")[0])


def show(template: str, **values: object) -> str:
    site, person = the_site(), visitor()
    is_staff, troubles, regrades = person.role in STAFF, {}, {}
    if is_staff:
        troubles, regrades = site.overview.troubles(), site.inbox.open_regrades_by_marker()
        if site.term_file.fault:
            troubles["The term file's last edit is not applied"] = site.term_file.fault
    return TEMPLATES.get_template(f"site/{template}.html.j2").render(
        site_title=site.settings.title,
        visitor=person,
        is_staff=is_staff,
        is_instructor=person.role is Role.INSTRUCTOR,
        troubles=troubles,
        open_regrades=regrades,
        here=request.path,
        said=get_flashed_messages(),
        when=_when,
        size=_size,
        counted=counted,
        handle_of=handle_of,
        url_for=url_for,
        **values,
    )


def _page_number() -> int:
    return min(max(request.args.get("page", 1, int), 1), 100_000)


def _when(time: datetime, zone: tzinfo | None = None, seconds: bool = False) -> str:
    """Such as "Fri 9 Oct 2026, 23:59 EDT". With no zone, in the server's."""
    local = time.astimezone(zone) if time.tzinfo else time
    clock = f"{local:%H:%M:%S}" if seconds else f"{local:%H:%M}"
    return f"{local:%a} {local.day} {local:%b %Y}, {clock} {local:%Z}".strip()


def _size(size: int) -> str:
    if size < 1 << 10:
        return counted(size, "byte")
    return f"{size / (1 << 10):.0f} kB" if size < 1 << 20 else f"{size / (1 << 20):.1f} MB"
