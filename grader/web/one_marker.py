"""`grader review`: one assignment's marking page, for one person.

The first address carries a random token, which is swapped for a cookie.
"""

import secrets
from collections.abc import Callable

from flask import Flask, Response, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from grader.web.access import STRANGER, Role, Visitor, enforce_roles
from grader.web.app import listen, mount_marking, new_app
from grader.web.guard import guard
from grader.workflows.review.desk import MarkingDesk


def make_app(desk: MarkingDesk, token: str) -> Flask:
    # Cookies do not tell ports apart, so each server's has a name of its own.
    cookie, session = f"grader-{secrets.token_hex(4)}", secrets.token_urlsafe(32)
    marker = Visitor(desk.marker, Role.INSTRUCTOR)
    app = new_app()
    guard(app)

    @app.before_request
    def swap_token() -> AnyResponse | None:
        if request.path != "/" or not _same(request.args.get("token", ""), token):
            return None
        response = redirect("/", 303)
        response.set_cookie(cookie, session, httponly=True, samesite="Strict")
        return response

    def identify() -> Visitor:
        return marker if _same(request.cookies.get(cookie, ""), session) else STRANGER

    @app.errorhandler(403)
    def explain(_error: Exception) -> Response:
        message = "Open the address that `grader review` printed, with its token."
        return Response(message, 403, mimetype="text/plain")

    enforce_roles(app, identify)
    mount_marking(app, "", lambda _assignment: desk)
    return app


def serve(desk: MarkingDesk, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `on_ready` gets the address, with its token."""
    token = secrets.token_urlsafe(24)
    server = listen(make_app(desk, token), port)
    with desk.publishing():
        on_ready(f"http://127.0.0.1:{server.effective_port}/?token={token}")
        server.run()


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
