"""What `grader review` and `grader serve` share: the Flask application, and its server."""

import logging
from collections.abc import Callable

import waitress
from flask import Blueprint, Flask, Response, g
from waitress.server import BaseWSGIServer

from grader.errors import GraderFault, InputError
from grader.marking.handed_in.contents import MAX_KEPT
from grader.web.access import visitor
from grader.web.actions import actions
from grader.web.assets import assets
from grader.web.pages import pages
from grader.workflows.review.desk import MarkingDesk

MAX_REQUEST = MAX_KEPT + (1 << 20)  # bytes: the files that someone adds, and their form
MARKING_BLUEPRINTS = (pages, actions)


def new_app() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(HIDING_NAMES=set(), MAX_CONTENT_LENGTH=MAX_REQUEST)
    app.register_blueprint(assets)
    return app


def mount_marking(app: Flask, prefix: str, desk_of: Callable[[str], MarkingDesk]) -> None:
    """Serve the marking page under `prefix`, which may hold `<assignment>`.

    `desk_of` gets that id, or "" if there is none. Its desk acts for whoever is signed in.
    """
    marking = Blueprint("marking", __name__, url_prefix=prefix)

    @marking.url_value_preprocessor
    def take_assignment(_endpoint: str | None, values: dict[str, str] | None) -> None:
        g.assignment = (values or {}).pop("assignment", "")

    @marking.before_request
    def sit_down() -> None:
        g.desk = desk_of(g.assignment)
        g.desk.act_for(visitor().id)
        g.base = prefix.replace("<assignment>", g.assignment)

    @marking.errorhandler(InputError)
    def explain(error: InputError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    @marking.errorhandler(GraderFault)
    @marking.errorhandler(OSError)
    def explain_failure(error: Exception) -> Response:
        return Response(f"Not saved: {error}", 500, mimetype="text/plain")

    for blueprint in MARKING_BLUEPRINTS:
        marking.register_blueprint(blueprint)
    app.register_blueprint(marking)


def listen(app: Flask, port: int, **options: object) -> BaseWSGIServer:
    """A server on 127.0.0.1. Its `run` serves until Ctrl-C. `options` are waitress's."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        return waitress.create_server(
            app, host="127.0.0.1", port=port, max_request_body_size=MAX_REQUEST, **options
        )
    except OSError as error:
        raise InputError(f"Port {port}: {error.strerror}. Give another --port.") from error
