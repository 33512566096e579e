"""After the deadline, one option explains the hidden cases, and leaves the sealed reports alone."""

import json
import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import pytest

from grader.gradebook.open_deadlines import open_deadlines
from grader.record.inputs import InputPaths
from grader.record.opening import scratch_record
from tests.intake.downloads import RIGHT, write
from tests.records import fill

POLICY = 'timezone = "UTC"\ndue = 2025-03-04 23:59:00\n'
EXTENSIONS = "student,action,value\nu1,extend,1 day\nu3,extend,2999-01-01\n"


def test_hidden_cases_are_explained_apart_from_the_sealed_reports(grader, course, tmp_path):
    wrong = RIGHT.replace("2 * number", "2 * number if abs(number) < 10 else 1 // 0")
    files = {"class/u1/sums.py": wrong, "class/u2/sums.py": RIGHT, "late.toml": POLICY}
    write(tmp_path, files | {"roster.csv": "Username\nu1\nu2\nu3\n", "extend.csv": EXTENSIONS})
    command = f"grade sums class --out marks --course {course} --sandbox local".split()
    given = ["--roster", "roster.csv", "--policy", "late.toml", "--adjustments", "extend.csv"]
    marks = tmp_path / "marks"
    grader(*command, *given, cwd=tmp_path)
    sealed = {path: path.read_bytes() for path in (marks / "grades.csv", marks / "reports/u1.html")}
    assert not (marks / "opened").exists()

    export = ("export", "marks", "--to", "blackboard", "--open-hidden")
    for refused in ((*command, "--open-hidden"), export):
        message = grader(*refused, cwd=tmp_path, expect=2).stderr
        assert "u3, until 2999-01-01" in message and "u1" not in message
    assert not (marks / "opened").exists()

    write(tmp_path, {"extend.csv": EXTENSIONS.replace("2999", "2025").replace("01-01", "04-01")})
    grader(*command, "--open-hidden", cwd=tmp_path)
    assert {path: path.read_bytes() for path in sealed} == sealed
    cases = json.loads((marks / "results/u1.json").read_text())["parts"][0]["cases"]
    hidden = next(c["name"] for c in cases if not c["shown"] and c["verdict"] != "passed")
    assert hidden in (marks / "opened/reports/u1.html").read_text("utf-8")
    assert hidden not in (marks / "reports/u1.html").read_text("utf-8")

    handout = write(marks / "opened/handout", {"sums.py": wrong})
    check = [sys.executable, "check.py", hidden]
    assert (
        "ZeroDivision" in subprocess.run(check, cwd=handout, capture_output=True, text=True).stdout
    )

    grader(*export, cwd=tmp_path)
    assert hidden.encode() in zipfile.ZipFile(marks / "opened/blackboard-feedback.zip").read(
        "u1.html"
    )
    write(tmp_path, {"class/u1/sums.py": f"{RIGHT}# again"})
    grader(*command, cwd=tmp_path)
    assert "u1 has no opened report" in grader(*export, cwd=tmp_path, expect=2).stderr


@pytest.mark.parametrize(
    ("day", "cutoff", "who"),
    [
        (4, "", ["the whole class", "u1", "u3"]),
        (5, "", ["u1", "u3"]),
        (8, "", ["u3"]),
        (8, "cutoff = 2025-03-07", ["u1", "u3"]),
    ],
)
def test_everyone_who_may_still_hand_in_is_named(tmp_path, day, cutoff, who):
    files = {"late.toml": POLICY + cutoff, "extend.csv": EXTENSIONS, "u1/sums.py": RIGHT}
    write(tmp_path, files | {"roster.csv": "Username\nu1\nu2\nu3\n"})
    given = InputPaths(tmp_path / "roster.csv", tmp_path / "late.toml", (tmp_path / "extend.csv",))
    with scratch_record(None) as record:
        fill(record, [tmp_path / "u1"], given)
        students = map(record.facts, record.students.all())
        now = datetime(2025, 3, day, 12, tzinfo=UTC)
        lines = open_deadlines(record.course().policy, students, {}, now)
    assert [line.partition(",")[0] for line in lines] == who
