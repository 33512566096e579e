"""Makes the marking page's application, and serves it on 127.0.0.1. `grader review` calls it."""

import logging
import secrets
from collections.abc import Callable

import waitress
from flask import Flask, Response

from grader.errors import GraderFault, InputError
from grader.marking.handed_in.contents import MAX_KEPT
from grader.web.actions import actions
from grader.web.guard import guard
from grader.web.pages import pages
from grader.workflows.review.desk import Desk

MAX_REQUEST = MAX_KEPT + (1 << 20)  # bytes: a file that a marker adds, and its form


def make_app(desk: Desk, token: str) -> Flask:
    app = Flask(__name__)
    app.config.update(DESK=desk, HIDE_NAMES=False, MAX_CONTENT_LENGTH=MAX_REQUEST)
    guard(app, token)
    app.register_blueprint(pages)
    app.register_blueprint(actions)

    @app.errorhandler(InputError)
    def explain(error: InputError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    @app.errorhandler(GraderFault)
    @app.errorhandler(OSError)
    def explain_failure(error: Exception) -> Response:
        return Response(f"Not saved: {error}", 500, mimetype="text/plain")

    return app


def serve(desk: Desk, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `on_ready` gets the address, with its token."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            make_app(desk, token), host="127.0.0.1", port=port, max_request_body_size=MAX_REQUEST
        )
    except OSError as error:
        raise InputError(f"Port {port}: {error.strerror}. Give another --port, or none.") from error
    with desk.publishing():
        on_ready(f"http://127.0.0.1:{server.effective_port}/?token={token}")
        server.run()
