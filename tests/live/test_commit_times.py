"""Settling, on the marking page, work that is dated earlier than it was first seen."""

import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from tests.live.work import DUE, GOOD, POOR, marks, policy
from tests.marking_by_hand import Marker
from tests.samples import write

pytestmark = [pytest.mark.lengthy, pytest.mark.tool("git")]


def commit(folder, files, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{DUE} +0000")
    author = ("-c", "user.name=student", "-c", "user.email=s@example.invalid")
    write(folder, files)
    for command in (["init"], ["add", "--all"], ["commit", "--message=Work"]):
        subprocess.run(["git", "-C", folder, *author, *command], check=True, capture_output=True)


@pytest.mark.parametrize("has_earlier_work", [False, True])
def test_a_marker_believes_the_date_or_keeps_what_was_seen(
    run, tmp_path, monkeypatch, has_earlier_work
):
    address, students = f"git+file://{tmp_path}/repos/{{username}}", ("student-01", "student-02")
    write(Path(), {"roster.csv": "Username,Name\nstudent-01,Student 01\nstudent-02,Student 02\n"})
    terms = "penalty_percent = 50\nmax_penalty_percent = 50"
    if has_earlier_work:
        terms = "cutoff = 2025-03-05"
    options = ("--roster", "roster.csv", *policy(f"due = 2025-03-04\n{terms}"))
    if has_earlier_work:
        for student in students:
            commit(tmp_path / "repos" / student, POOR, monkeypatch)
        with monkeypatch.context() as patch:
            patch.setattr("grader.intake.live.git._now", lambda: datetime.fromtimestamp(DUE, UTC))
            run("grade", address, *options)
    for student in students:
        commit(tmp_path / "repos" / student, GOOD, monkeypatch)
    run("grade", address, *options)
    kept = 40 if has_earlier_work else 50
    assert set(marks().values()) == {(kept, "needs_review")}

    marker = Marker(Path("marks"), "ta1")
    marker.accept("student-01")
    page = BeautifulSoup(marker.page("student-02"), "html.parser")
    [button] = page.find_all("button", string=re.compile("^Keep"))
    form = button.find_parent("form")
    marker.post(form["action"], **{each["name"]: each["value"] for each in form("input")})
    run("grade", "--offline")
    assert marks() == {"01": (100, "graded"), "02": (kept, "graded")}


def test_a_late_commit_that_changes_no_work_costs_nothing_and_lfs_is_not_a_zero(
    run, tmp_path, monkeypatch
):
    address = f"git+file://{tmp_path}/repos/{{username}}"
    rows = "student-01,Student 01\nstudent-02,Student 02\n,Student 03\n"
    write(Path(), {"roster.csv": f"Username,Name\n{rows}"})
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    commit(tmp_path / "repos/student-01", {**GOOD, "data.csv": pointer}, monkeypatch)
    commit(tmp_path / "repos/student-02", {"sums.py": pointer}, monkeypatch)
    late = policy("due = 2025-03-04\npenalty_percent = 10")
    with monkeypatch.context() as patch:
        patch.setattr("grader.intake.live.git._now", lambda: datetime.fromtimestamp(DUE, UTC))
        assert "line 4 (Student 03) has no username" in run(
            "grade", address, "--roster", "roster.csv", *late
        )
    commit(tmp_path / "repos/student-01", {"README.md": "Tidied"}, monkeypatch)
    assert "Git LFS" in run("grade")
    assert marks() == {"01": (100, "graded"), "02": (0, "needs_review")}
