"""Styles and scripts. They hold nothing of a course's, so anyone may fetch them."""

from pathlib import Path

from flask import Blueprint, Response, send_from_directory

from grader.reports.pages import ENVIRONMENT
from grader.web.access import ANYONE, allow

assets = Blueprint("assets", __name__)


@assets.get("/static/<path:name>")
@allow(*ANYONE)
def static_file(name: str) -> Response:
    return send_from_directory(Path(__file__).with_name("static"), name)


@assets.get("/reports.css")
@allow(*ANYONE)
def shared_style() -> Response:
    return Response(ENVIRONMENT.get_template("style.css.j2").render(), mimetype="text/css")


@assets.get("/favicon.ico")
@allow(*ANYONE)
def no_icon() -> Response:
    return Response(status=204)
