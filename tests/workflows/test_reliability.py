"""Whatever happens to a run, the same command ends with the same marks."""

import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from tests.samples import RIGHT, containers_of, distinct, grades, start, wait_until, write_class
from tests.workflows.relay import Relay

pytestmark = [pytest.mark.docker, pytest.mark.lengthy]
LOOPS = RIGHT.replace("return 2 * number", "while True: pass")
SLEEPS = RIGHT.replace("return 2 * number", "import time; time.sleep(9)")


def right_marks(count):
    return {f"student-{n:02}": ("100" if n % 3 else "40", "graded") for n in range(count)}


@pytest.fixture
def relay():
    with closing(Relay()) as opened:
        yield opened


@pytest.fixture
def command(course, tmp_path):
    def make(sources, out="out"):
        folder = write_class(tmp_path / "class", sources)
        return ("grade", "sums", folder, "--out", tmp_path / out, "--course", course)

    return make


def test_a_regrade_starts_containers_only_for_what_is_new(grader, command, relay, course, tmp_path):
    def started(sources):
        relay.created = 0
        return grader(*command(sources), env=relay.env).stdout, relay.created

    started(distinct(3))
    assert started(distinct(3))[1] == 0
    for path, old, new in (
        (course / "assignments/sums/assignment.toml", "points = 40", "points = 30"),
        (course / "reference/sums/wrong/skips_first.toml", "Your total", "The sum"),
    ):
        path.write_text(path.read_text().replace(old, new))
    printed, count = started(distinct(3))
    assert count == 0
    assert "student-01: 100 -> 90 (-10; double -10)" in printed
    assert "The sum starts" in (tmp_path / "out/reports/student-00.html").read_text()
    assert "student-01,100" in (tmp_path / "out/history/grades-1.csv").read_text()
    assert started({"late": RIGHT + "# late"})[1] == 1


def test_marks_are_the_same_bytes_alone_and_under_load(grader, command, tmp_path):
    sources = distinct(5) | {"loops": LOOPS, "sleeps": SLEEPS}
    grader(*command(sources, "calm"), "--jobs", 1)
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    busy = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    try:
        grader(*command(sources, "busy"), "--jobs", 8)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert grades(tmp_path / "calm")["sleeps"] == ("60", "graded")
    for path in [tmp_path / "calm/grades.csv", *tmp_path.glob("calm/results/*")]:
        assert (
            path.read_bytes()
            == (tmp_path / "busy" / path.relative_to(tmp_path / "calm")).read_bytes()
        )


def test_an_engine_that_blinks_costs_nobody_a_mark(grader, command, relay, tmp_path):
    def blink(data):
        if b"# 2" in data:
            relay.on_data = lambda data: None
            relay.cut()

    relay.on_data = blink
    grader(*command(distinct(4)), env=relay.env)
    assert relay.on_data is not blink
    assert grades(tmp_path / "out") == right_marks(4)


def test_an_engine_that_stops_gives_no_mark_and_the_run_resumes(grader, command, relay, tmp_path):
    def stop(data):
        if b"# 2" in data:
            relay.down = True
            relay.cut()

    relay.on_data = stop
    grader(*command(distinct(4)), "--jobs", 1, env=relay.env, expect=3)
    failed = dict.fromkeys(("student-02", "student-03"), ("", "grader_error"))
    assert grades(tmp_path / "out") == right_marks(2) | failed
    assert "no fault of yours" in (tmp_path / "out/reports/student-02.html").read_text()
    grader(*command(distinct(4)))
    assert grades(tmp_path / "out") == right_marks(4)


def test_ctrl_c_leaves_no_container_and_a_second_run_is_refused(grader, command, course, tmp_path):
    settings = course / "assignments/sums/assignment.toml"
    settings.write_text(settings.read_text().replace("wall_seconds = 0.5", "wall_seconds = 99"))
    arguments = command({"a": RIGHT, "b": SLEEPS, "c": SLEEPS + "#"})
    with start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        wait_until(lambda: (tmp_path / "out/results/a.json").exists() and containers_of(run))
        assert "Another run is writing" in grader(*arguments, expect=2).stderr
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert containers_of(run) == []
    assert [path.name for path in tmp_path.glob("out/results/*")] == ["a.json"]


def test_a_killed_regrade_keeps_the_earlier_marks_and_resumes(grader, command, tmp_path):
    out = tmp_path / "out"
    grader(*command(distinct(2)))
    with start(*command(distinct(12))) as run:
        wait_until((out / "results/student-03.json").exists)
        run.kill()
    assert grades(out) == right_marks(2)
    assert all(json.loads(path.read_text()) for path in out.glob("results/*.json"))
    grader(*command(distinct(12)))
    assert grades(out) == right_marks(12)
    wait_until(lambda: not containers_of(run))


def test_a_full_disk_ends_the_run_with_a_message_and_it_resumes(grader, command, tmp_path):
    grader(*command(distinct(2)))
    full = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))  # noqa: E731
    with start(*command(distinct(6)), preexec_fn=full) as run:
        errors = run.communicate()[1]
    assert (run.returncode, errors.splitlines()[-1][:6]) == (3, "error:")
    assert grades(tmp_path / "out") == right_marks(2)
    grader(*command(distinct(6)))
    assert grades(tmp_path / "out") == right_marks(6)
