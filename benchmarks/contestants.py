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


@dataclass(frozen=True)
class Contestant:
    """A checkout, which is also a course."""

    root: Path

    def __call__(self, *arguments: object) -> Cost:
        """Run its command, which must succeed."""
        command = [sys.executable, "-m", "grader", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(self.root)}
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, cwd=self.root, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed in {self.root}")
        return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)

    def forget_builds(self) -> None:
        shutil.rmtree(self.root / ".grader", ignore_errors=True)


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
