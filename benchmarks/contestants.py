"""Copies of this grader and of its latest release, each with its own course, to be timed."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
RELEASE = "a632b69"
_COPIED = ("grader", "docker", "assignments", "reference", "student_template")


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0.0
    cpu_seconds: float = 0.0  # of the command's own process and its children
    seconds_to_file: float = 0.0  # until `first_file` was first there


@dataclass(frozen=True)
class Contestant:
    """A checkout, which is also a course."""

    root: Path

    def __call__(self, *arguments: object, first_file: Path | None = None) -> Cost:
        """Run its command, which must succeed."""
        command = [sys.executable, "-m", "grader", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(self.root)}
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, cwd=self.root, env=environment
        )
        while first_file and not first_file.exists() and _is_running(process.pid):
            time.sleep(0.02)
        seconds_to_file = time.perf_counter() - started
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed in {self.root}")
        seconds, cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        return Cost(seconds, usage.ru_maxrss / 1024, cpu_seconds, seconds_to_file)

    def forget_builds(self) -> None:
        shutil.rmtree(self.root / ".grader", ignore_errors=True)


def _is_running(pid: int) -> bool:
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None


def copy_of_ours(folder: Path) -> Contestant:
    for name in _COPIED:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "course.toml", folder)
    return _compiled(folder)


def copy_of_release(folder: Path) -> Contestant:
    folder.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return _compiled(folder)


def _compiled(folder: Path) -> Contestant:
    """As pip leaves a package."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", "grader"], cwd=folder, check=True)
    return Contestant(folder)
