"""Times grading, an unchanged regrade and saving on the marking page, beside another checkout.

    python -m benchmarks.record OTHER_CHECKOUT [SMALL_CLASS]

Both command lines grade one generated class with no container, taking turns. This checkout also
grades ten times that class. It fails if a regrade or a save is over a tenth slower than in
OTHER_CHECKOUT, or if ten times the class takes over 11 times as long or 1.5 times the memory.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.review import COURSE, MANUAL_PART, SOLUTION, Marker
from grader.files import write_atomically

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 3
SAVES = 20
NOISE = 1.1
MOST_TIME, MOST_MEMORY = 11, 1.5


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class ClassFolder:
    """A course and a class in which no two submissions are the same, for one checkout."""

    def __init__(self, root: Path, checkout: Path, students: int) -> None:
        self._root = shutil.copytree(COURSE, root, ignore=shutil.ignore_patterns(".grader"))
        self._environment = {**os.environ, "PYTHONPATH": str(checkout.resolve())}
        settings = root / "assignments/sums/assignment.toml"
        settings.write_text(settings.read_text() + MANUAL_PART)
        for number in range(students):
            source = SOLUTION.format(version=number, error=number % 4)
            write_atomically(root / f"class/student-{number:04}/sums.py", source)

    def grade(self) -> Cost:
        started = time.perf_counter()
        process = self._start("grade sums class --out marks --sandbox local", subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"Grading failed in {self._root}.")
        return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)

    @contextmanager
    def marker(self) -> Iterator[Marker]:
        with self._start("review marks --no-browser --marker m", subprocess.PIPE) as server:
            try:
                assert server.stdout
                yield Marker(server.stdout.readline().strip())
            finally:
                server.kill()

    def _start(self, arguments: str, stdout: int) -> "subprocess.Popen[str]":
        command = [sys.executable, "-m", "grader", *arguments.split()]
        return subprocess.Popen(
            command, cwd=self._root, env=self._environment, stdout=stdout, text=True
        )


def median_saves(ours: ClassFolder, theirs: ClassFolder, saves: int) -> list[float]:
    """In milliseconds."""
    with ours.marker() as one, theirs.marker() as other:
        for marker in (one, other) * saves:
            marker.mark_and_go_on()
    return [statistics.median(marker.times["save"]) for marker in (one, other)]


def main(other_checkout: str, small: str = "100") -> int:
    students = int(small)
    with tempfile.TemporaryDirectory() as scratch:
        folders = [
            ClassFolder(Path(scratch, "ours"), ROOT, students),
            ClassFolder(Path(scratch, "theirs"), Path(other_checkout), students),
            ClassFolder(Path(scratch, "large"), ROOT, 10 * students),
        ]
        first, _, first_large = [folder.grade() for folder in folders]
        rounds = [[folder.grade() for folder in folders] for _ in range(ROUNDS)]
        again, theirs, again_large = [
            min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)
        ]
        save, their_save = median_saves(folders[0], folders[1], min(SAVES, students - 1))
    rows = [
        ("Unchanged regrade, s; the other checkout", again.seconds, theirs.seconds, NOISE),
        ("Saving, ms; the other checkout", save, their_save, NOISE),
        ("Ten times the class, s; the class", first_large.seconds, first.seconds, MOST_TIME),
        ("The same, MB", first_large.megabytes, first.megabytes, MOST_MEMORY),
        ("Its unchanged regrade, s", again_large.seconds, again.seconds, MOST_TIME),
        ("The same, MB", again_large.megabytes, again.megabytes, MOST_MEMORY),
    ]
    print(f"| {students} students | this | against | ratio | at most |\n|" + " --- |" * 5)
    for title, this, against, most in rows:
        print(f"| {title} | {this:.2f} | {against:.2f} | {this / against:.2f} | {most} |")
    return int(any(this / against > most for _, this, against, most in rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
