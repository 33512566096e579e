"""Calls an assignment's draw.py. Reports and `verify` use it, on the host."""

from __future__ import annotations

from grader.authoring import Case, Picture
from grader.model.staff import staff_module
from grader.model.suite import Suite
from grader.runner.type_tags import as_json


def picture_of(suite: Suite, part: str, case: Case, output: object) -> Picture | None:
    """None if draw.py has no picture for it. Its function gets plain JSON, and may raise."""
    draw = getattr(staff_module(suite, "draw.py"), part, None)
    if draw is None:
        return None
    picture: Picture | None = draw(case._replace(expected=as_json(case.expected)), as_json(output))
    return picture
