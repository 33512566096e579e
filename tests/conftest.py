"""Fixtures that run the grader as its users do."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from grader.sandbox.containers import NoEngine, connect

ROOT = Path(__file__).parents[1]

# The search for faulty lines would double the time of tests that are about something else.
os.environ.setdefault("GRADER_POINTER_RUNS", "0")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@cache
def has_docker():
    try:
        connect().close()
    except NoEngine:
        return False
    return True


def chromium():
    return next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )


def pytest_runtest_setup(item):
    for marker, present, what in (
        ("docker", has_docker, "Docker"),
        ("browser", chromium, "Chromium"),
    ):
        if item.get_closest_marker(marker) and not present():
            cannot_run_without(what)
    for marker in item.iter_markers("tool"):
        if not shutil.which(marker.args[0]):
            cannot_run_without(marker.args[0])


def cannot_run_without(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def grader():
    """Run the command. `expect` is its exit code; the result has stdout and stderr."""

    def run(*arguments, expect=0, cwd=ROOT, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "grader", *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env=os.environ | (env or {}),
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def course(tmp_path):
    """A copy of the small test course, free to edit. Its one assignment is `sums`."""
    return shutil.copytree(
        ROOT / "tests" / "sample_course",
        tmp_path / "course",
        ignore=shutil.ignore_patterns(".grader"),
    )
