"""Reads what a test says about its own marks: with markers, or with gradescope-utils.

The plugin calls this, in the process that runs pytest. The tests are trusted, but a score that one
of them sets may have been computed from what the submission returned.
"""

from __future__ import annotations

import numbers
import posixpath
from collections.abc import Collection
from typing import Any

import pytest

from grader.kinds.pytest.guest.standins import is_stand_in
from grader.kinds.pytest.host import gradescope_utils
from grader.kinds.pytest.host.link import Link
from grader.kinds.pytest.host.messages import CHECKS_FILES, Score
from grader.model.suite import MISSING

PARTIAL_CREDIT = "partial_credit"  # the name that a test gives to `record_property`


def offer_gradescope_utils(link: Link, submitted: Collection[str]) -> None:
    def is_submitted(path: str) -> bool:
        path = posixpath.normpath(path.replace("\\", "/"))
        link.permits(f"{CHECKS_FILES}{path}")
        if path.endswith(".py"):
            return path in submitted
        return MISSING + path not in submitted

    gradescope_utils.is_submitted = is_submitted
    gradescope_utils.register()


def is_public(item: pytest.Item) -> bool:
    """Students get a public test's source, which would show them the errors that one hides."""
    if item.get_closest_marker("public"):
        return True
    return _said(item, "visibility") == "visible" and not _said(item, "hide_errors")


def number_of(item: pytest.Item) -> str:
    return str(_said(item, "number") or "")


def is_weighted(item: pytest.Item) -> bool:
    return _said(item, "weight") is not None


def points_of(item: pytest.Item, parameter_sets: int) -> float | str | None:
    """What the author says that it is worth, or as text if that is no number."""
    given, shares = _said(item, "weight"), 1
    if _said(item, "leaderboard_column"):
        return 0.0  # Gradescope ranks these, and does not mark them
    if marker := item.get_closest_marker("points"):
        given = (*marker.args, *marker.kwargs.values(), "nothing")[0]
        if marker not in getattr(getattr(item, "callspec", None), "marks", ()):
            shares = parameter_sets
    if given is None:
        return None
    return float(given) / shares if _is_number(given) else repr(given)


def take_score(item: pytest.Item) -> Score | None:
    """What the test has just awarded, if anything. ValueError if that is no number."""
    earned, out_of = _said(item, "score"), _said(item, "weight")
    if earned is not None:  # a subclass's test of the same name shares the function
        vars(item.function).pop("__score__", None)  # type: ignore[attr-defined]
    for name, value in item.user_properties:
        if name == PARTIAL_CREDIT:
            earned, out_of = value, 1.0
    if earned is None:
        return None
    if not _is_number(earned) or not _is_number(out_of):
        raise ValueError("The test's partial credit is not a number.")
    return Score(float(earned), float(out_of))


def _said(item: pytest.Item, name: str) -> Any:
    """What a decorator of gradescope-utils has left on the test."""
    return getattr(getattr(item, "function", None), f"__{name}__", None)


def _is_number(value: Any) -> bool:
    if is_stand_in(value) or not isinstance(value, numbers.Real):
        return False
    return bool(value <= 1e100) and not value < -1e100  # which NaN fails too
