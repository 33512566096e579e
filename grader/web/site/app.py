"""Puts the course site together, and serves it on 127.0.0.1."""

import secrets
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout
from flask import Blueprint, Flask, Response, current_app, request
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import HTTPException, default_exceptions

from grader.errors import GraderFault, InputError
from grader.web.access import ANYONE, SIGNED_IN, STAFF, Role, allow, enforce_roles, visitor
from grader.web.app import listen, mount_marking, new_app
from grader.web.guard import guard
from grader.web.site import commands, launches, sign_in, staff, students
from grader.web.site.context import listed, show
from grader.workflows.site.clerk import Clerk
from grader.workflows.site.errands import Errands
from grader.workflows.site.invitations import origin_of, remember_url
from grader.workflows.site.processes import in_background
from grader.workflows.site.site import Site
from grader.workflows.site.students import MAX_UPLOAD, MAX_UPLOAD_FILES
from grader.workflows.site.worker import WorkerOptions

THREADS = 16
CONNECTIONS = 900  # below the 1,024 files that a process may usually have open

_EXPLANATIONS = {
    400: "That form was not complete. Go back, load the page again, and try once more.",
    403: "That page is not for your role in this course.",
    404: "There is no such page.",
    405: "There is no such page.",
    413: f"Nothing was handed in. One upload may have {MAX_UPLOAD_FILES} files and "
    f"{MAX_UPLOAD >> 20} MB.",
    500: "The site has failed, and nothing was saved. Please try again, or tell the staff.",
}
_SIGN_IN = "Open your personal link, or this course's link in your learning management system."

shared = Blueprint("shared", __name__)


@shared.get("/")
@allow(*ANYONE)
def home() -> str | tuple[str, int]:
    if visitor().role is Role.STRANGER:
        return show("message", heading="Sign in", message=_SIGN_IN), 403
    return staff.home() if visitor().role in STAFF else students.home()


@shared.get("/a/<id>")
@allow(*SIGNED_IN)
def assignment(id: str) -> str:
    return staff.assignment_page(id) if visitor().role in STAFF else students.assignment_page(id)


def make_site(site: Site) -> Flask:
    app = new_app()
    app.config.update(
        SITE=site,
        COOKIE=sign_in.cookie_name(site),
        LIMITER=MovingWindowRateLimiter(MemoryStorage()),
        NONCES=launches.Nonces(),
        ERRANDS=Errands(),
        # Flask's own session carries only the sentence that follows a form, and lets nobody in.
        SECRET_KEY=secrets.token_bytes(32),
        SESSION_COOKIE_NAME=f"{sign_in.cookie_name(site)}-said",
        SESSION_COOKIE_SAMESITE="Lax",
    )
    app.after_request(_allow_styles_of_reports)  # which Flask runs after those added later
    guard(app, lambda: site.accounts.public_url.get() or "", launches.CALLED_BY_THE_LMS)
    enforce_roles(app, sign_in.identify)
    pages = (students.students, staff.staff, commands.commands)
    for blueprint in (shared, sign_in.sign_in, launches.launches, *pages):
        app.register_blueprint(blueprint)
    mount_marking(app, "/a/<assignment>/marking", lambda id: site.desk(listed(id)))
    app.register_error_handler(HTTPException, _explain_refusal)
    for failure in (InputError, GraderFault, OSError):
        app.register_error_handler(failure, _explain_failure)
    return app


def serve(
    term_file: Path, port: int, url: str, options: WorkerOptions, on_ready: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C. `url` is the address of a proxy in front, if there is one."""
    with closing(Site(term_file, options.course)) as site:
        try:
            held = FileLock(site.folder.cache / "server.lock").acquire(timeout=2)
        except Timeout as error:
            raise InputError(f"The site of {term_file} is already running.") from error
        with held:
            if url:
                remember_url(site.accounts, origin_of(url))
            with closing(Clerk(term_file, options.course)) as clerk:
                clerk.start()
            site.overview.clear_troubles()
            server = listen(
                make_site(site),
                port,
                threads=THREADS,
                connection_limit=CONNECTIONS,
                asyncore_use_poll=True,
                trusted_proxy="127.0.0.1",
                trusted_proxy_headers="x-forwarded-for x-forwarded-proto",
            )
            with in_background(term_file, options):
                on_ready(f"http://127.0.0.1:{server.effective_port}/")
                server.run()


def _explain_refusal(error: HTTPException) -> Response:
    status, message = error.code or 500, str(error.description)
    if status not in default_exceptions or message == default_exceptions[status].description:
        message = _EXPLANATIONS.get(status, message)
        if status == 403 and visitor().role is Role.STRANGER:
            message = f"You are not signed in, so nothing was shown or saved. {_SIGN_IN}"
    headings = {403: "No entry", 404: "Not found", 405: "Not found", 429: "Too many at once"}
    return _message(status, headings.get(status, "That did not work"), message)


def _explain_failure(error: Exception) -> Response:
    """A student is not told of paths, or of other students."""
    if visitor().role in STAFF:
        return _message(400 if isinstance(error, InputError) else 500, "Not done", str(error))
    current_app.logger.warning("%s %s: %s", request.method, request.endpoint, error)
    return _message(500, "Not done", _EXPLANATIONS[500])


def _message(status: int, heading: str, message: str) -> Response:
    if request.headers.get("Sec-Fetch-Dest") == "empty":  # a script will show it
        return Response(message, status, mimetype="text/plain")
    return Response(show("message", heading=heading, message=message), status)


def _allow_styles_of_reports(response: Response) -> Response:
    """Reports are written to stand alone, with their styles inside them."""
    if request.endpoint in ("students.report", "students.ask_for_regrade", "commands.similarity"):
        policy = response.headers["Content-Security-Policy"]
        policy = policy.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
        response.headers["Content-Security-Policy"] = policy
    return response
