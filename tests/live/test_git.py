"""Repositories as a source, on a real Gitea."""

import time
from contextlib import closing
from pathlib import Path

import pytest

from grader.record.inputs import InputPaths
from tests.live.gitea import Gitea
from tests.live.test_watch import watching
from tests.live.work import DUE, GOOD, HOUR, POOR, marks, policy

pytestmark = [pytest.mark.lengthy, pytest.mark.tool("gitea")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with closing(Gitea(tmp_path_factory.mktemp("gitea"))) as server:
        yield server


@pytest.fixture
def gitea(server, monkeypatch):
    for name, value in server.signed_in.items():
        monkeypatch.setenv(name, value)
    return server


def roster(*numbers):
    rows = [f"student-{n},Student,{n},student-{n}@example.invalid,A,7{n}" for n in numbers]
    header = "username,first_name,last_name,email,section,github_id"
    Path("roster.csv").write_text("\n".join([header, *rows]))
    return "--roster", "roster.csv"


def test_the_time_that_counts_is_when_a_head_was_first_seen(gitea, run, monkeypatch):
    gitea.hand_in("student-01", GOOD, DUE - HOUR)
    gitea.hand_in("student-02", POOR)
    gitea.clone_of("student-03")  # with no commit
    late = policy("due = 2025-03-04\npenalty_percent = 10\nmax_penalty_percent = 30")
    printed = run("grade", gitea.address, *roster("01", "02", "03", "04"), *late)
    assert marks() == {"01": (70, "needs_review"), "02": (10, "graded")}
    assert "Did not submit:\n  Student 03 (student-03)\n  Student 04" in printed
    assert "0 new attempts" in run("grade", "--accept-commit-times")
    assert marks()["01"] == (100, "graded")

    gitea.hand_in("student-02", GOOD)
    run("grade")
    assert marks()["02"] == (70, "graded")
    gitea.git("student-02", "push", "--force", "origin", "main~:refs/heads/main")
    time.sleep(1)
    run("grade")
    assert marks()["02"] == (10, "graded")
    assert "grader export" in run("push", "marks", expect=2)

    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")  # so that it has no credentials
    printed = run("grade", expect=3)
    assert "Did not submit" not in printed
    assert {status for _, status in marks().values()} == {"grader_error"}


def test_nothing_of_a_students_repository_is_run_or_followed(gitea, run, tmp_path, monkeypatch):
    clone, trap = gitea.clone_of("Team-A"), tmp_path / "ran"
    (clone / "link.py").symlink_to(tmp_path / "secret.py")
    (tmp_path / "secret.py").write_text("SECRET = 1")
    modules = f'[submodule "m"]\npath = m\nurl = {gitea.url}/cs1/other.git\n'
    attributes = "* filter=trap\nsums.py export-ignore\n"
    gitea.hand_in("Team-A", {**GOOD, ".gitattributes": attributes, ".gitmodules": modules})
    gitea.git("Team-A", "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},m")
    gitea.git("Team-A", "commit", "--message=Add a submodule")
    gitea.git("Team-A", "push", "origin", "main")
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", f"'filter.trap.smudge=touch {trap}'")
    Path("teams.csv").write_text("Group,Members\nTeam A,student-11;student-12\n")
    run("grade", gitea.address, *roster("11", "12"), "--groups", "teams.csv")
    assert marks() == {"11": (100, "needs_review"), "12": (100, "needs_review")}
    account = Path("marks/intake.txt").read_text()
    assert "it is a submodule" in account
    assert "it is a link" in account
    assert not trap.exists()


def test_an_address_that_finds_nobody_is_an_error(gitea, run):
    wrong = gitea.address.replace("lab1", "lab9")
    assert "None of the 2" in run("grade", wrong, *roster("01", "02"), expect=3)


def test_watch_answers_on_a_branch_of_its_own(gitea, run, course):
    given = InputPaths(roster=Path(roster("21")[1]))
    for work in (POOR, None, GOOD):
        if work:
            gitea.hand_in("student-21", work)
        with watching(course, gitea.address, given=given) as watcher:
            watcher.poll(is_first=True)
    gitea.git("student-21", "fetch")
    assert gitea.git("student-21", "rev-list", "--count", "origin/grader-feedback") == "2\n"
    assert "4 of 4 public" in gitea.git("student-21", "show", "origin/grader-feedback:README.md")
