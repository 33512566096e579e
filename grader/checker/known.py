"""Reads what a bundle knows of mistakes and small examples. `check.py` and Gradescope call this."""

from __future__ import annotations

import json

from grader.feedback.diagnosis import KnownMistake
from grader.model.pool import Series, pool_from_json
from grader.session.local import BUNDLE

MISTAKES_FILE, POOL_FILE = "mistakes.json", "pool.json"


def load_mistakes() -> list[KnownMistake]:
    """A handout has them only if the author allows hints in it."""
    path = BUNDLE / MISTAKES_FILE
    rows = json.loads(path.read_text("utf-8")) if path.is_file() else []
    return [KnownMistake(**row) for row in rows]


def load_pool() -> list[Series]:
    return pool_from_json((BUNDLE / POOL_FILE).read_text("utf-8"))
