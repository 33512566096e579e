"""A real scheduler and two worker processes, on loopback."""

import json
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from tests.samples import SKIPS_FIRST, distinct, grades, start, wait_until, write_class

pytestmark = pytest.mark.lengthy


@pytest.fixture
def cluster(tmp_path):
    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", file]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        options = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        process = stack.enter_context(subprocess.Popen(command + options, cwd=tmp_path, **quiet))
        stack.callback(process.kill)
        return process

    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        yield json.loads(file.read_text())["address"], workers


@pytest.mark.docker
def test_marks_equal_a_local_runs_though_a_worker_is_killed(grader, course, cluster, tmp_path):
    address, workers = cluster
    here, there = tmp_path / "here", tmp_path / "there"
    command = ("grade", "sums", write_class(tmp_path / "class", distinct(14)), "--course", course)
    # The machine that gives the command has no engine.
    no_engine = {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    with start(*command, "--out", there, "--scheduler", address, env=no_engine) as run:
        wait_until(lambda: run.poll() is not None or list(there.glob("results/*.json"))[2:])
        assert run.poll() is None, run.communicate()
        workers[0].kill()
        printed = run.communicate()
    assert run.returncode == 0, printed
    grader(*command, "--out", here)
    assert grades(here)["student-03"] == ("40", "graded")
    for path in [here / "grades.csv", *here.glob("results/*.json"), *here.glob("reports/*.html")]:
        assert (there / path.relative_to(here)).read_bytes() == path.read_bytes()


def test_workers_explain_failures_and_new_weights_run_nothing(grader, course, cluster, tmp_path):
    address, _ = cluster
    folder, out = write_class(tmp_path / "class", {"a": SKIPS_FIRST}), tmp_path / "out"
    command = ("grade", "sums", folder, "--course", course, "--out", out, "--sandbox", "local")
    grader(*command, "--scheduler", address)
    result = json.loads((out / "results/a.json").read_text())
    assert (result["score"], bool(result["diagnoses"])) == (40, True)
    with closing(sqlite3.connect(out / ".cache/runs.sqlite")) as cache:
        query = "SELECT * FROM entries WHERE key NOT LIKE '%pages%' ORDER BY key"
        stored = cache.execute(query).fetchall()
        settings = course / "assignments/sums/assignment.toml"
        settings.write_text(settings.read_text().replace("points = 40", "points = 30"))
        grader(*command, "--scheduler", address)
        assert grades(out)["a"] == ("30", "graded")
        assert cache.execute(query).fetchall() == stored  # outcomes hold their CPU times
