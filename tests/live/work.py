"""Work to hand in, dates to hand it in by, and the marks that come of it."""

import json
from pathlib import Path

from tests.samples import RIGHT, SKIPS_FIRST

GOOD, POOR = {"sums.py": RIGHT}, {"sums.py": SKIPS_FIRST}  # 100 and 40 points
DUE = 1_741_000_000  # 2025-03-03 11:06 UTC
HOUR, DAY = 3600, 86_400


def marks(folder="marks"):
    """Each student's score and status, by the last word of their name, such as "01"."""
    rows = json.loads(Path(folder, "class.json").read_text())["rows"]
    return {row["name"].split()[-1]: (row["score"], row["status"]) for row in rows}


def policy(text="penalty_percent = 10", zone='timezone = "UTC"'):
    Path("late.toml").write_text(f"{zone}\n{text}")
    return "--policy", "late.toml"


def seen_marks(lms):
    seen = {name[-2:]: lms.seen_by(name)["mark"] for name in lms.users}
    return {name: mark for name, mark in seen.items() if mark is not None}
