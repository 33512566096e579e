"""Times `grader grade` beside other ways to run the same cases, on a generated class.

python -m benchmarks.speed [ID] [--students 200] [--scale] [--otter PATH/TO/otter]
"""

import argparse
import csv
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import baselines
from benchmarks.contestants import RELEASE, ROOT, Contestant, Cost, copy_of_ours, copy_of_release
from grader.course.build import building
from grader.course.folder import Assignment, find_course
from grader.course.sample import spoiled
from grader.sandbox.executor import SandboxType
from grader.sandbox.parallel import default_jobs, in_parallel

MIX = ["right"] * 28 + ["wrong"] * 20 + ["crashing", "looping"]
OTTER_STUDENTS = 12

grader = Contestant(ROOT)


def write_class(assignment: Assignment, folder: Path, count: int, mix: list[str]) -> list[Path]:
    """Submissions whose code all differs, so that none is served from another's cache entry."""
    rng, right = random.Random(0), [assignment.reference(), *assignment.accepted().values()]
    pools = {
        "right": right,
        "wrong": [mistake.files for mistake in assignment.mistakes()],
        "crashing": [spoiled(assignment, files, '{}["price"]') for files in right],
        "looping": [spoiled(assignment, files, "while True: pass") for files in right],
    }
    kinds = [mix[number * len(mix) // count] for number in range(count)]
    rng.shuffle(kinds)
    students = [folder / f"student-{number:04}" for number in range(count)]
    for student, kind in zip(students, kinds, strict=True):
        student.mkdir(parents=True)
        for name, text in rng.choice(pools[kind]).items():
            (student / name).write_text(f"{text}\n\ndef number_{student.name[-4:]}():\n    pass\n")
    return students


def timed(way: baselines.Way, students: list[Path], passes: int) -> Cost:
    """Every way has the same number of jobs, and must pass as many submissions as the grader."""
    started = time.perf_counter()
    if (passed := sum(in_parallel(way, students))) != passes:
        sys.exit(f"{way.__qualname__} passed {passed} submissions, not {passes}")
    return Cost(time.perf_counter() - started)


def full_marks(out: Path) -> int:
    with (out / "grades.csv").open() as file:
        return sum(row["score"] == row["max_score"] for row in csv.DictReader(file))


def show(what: str, cost: Cost, count: int, ratio: str = "") -> None:
    print(f"| {what} | {cost.seconds:.2f} | {cost.seconds / count:.3f} | {ratio} |", flush=True)


def measure(id: str, work: Path, count: int, scale: bool, otter: Path | None) -> None:
    ours, release = copy_of_ours(work / "ours"), copy_of_release(work / "release")
    assignment = find_course(ours.root).assignment(id)

    def grade(name: str, by: Contestant = ours) -> Cost:
        grades = by.root / f"{name}-out/grades.csv"
        return by("grade", id, work / name, "--out", f"{name}-out", first_file=grades)

    right = write_class(assignment, work / "right", count, ["right"])
    mixed = write_class(assignment, work / "mixed", count, MIX)
    write_class(assignment, work / "first", 20, ["wrong"])
    for contestant in (ours, release):  # first_use.py times this wait
        grade("first", contestant)
    print(f"{id}, {count} students, {default_jobs()} jobs, {os.cpu_count()} cores\n")
    print("| run | seconds | each | ratio |\n| --- | --- | --- | --- |")
    with building(assignment, SandboxType.DOCKER) as built:
        suite, support = built.suite, work / "support"
    baselines.write_support(suite, support)
    usual_way = baselines.usual_way(suite.limits, support)

    # The floor is taken on both sides of the grader, since a machine's speed drifts.
    bare, half = baselines.floor(suite, support), count // 2
    before = timed(bare, right[:half], half)
    correct = grade("right")
    floor = Cost(before.seconds + timed(bare, right[half:], count - half).seconds)
    show("correct: the floor", floor, count)
    show("correct: grader", correct, count, f"{correct.seconds / floor.seconds:.2f} x the floor")
    then = grade("right", release)
    show(f"correct: {RELEASE}", then, count, f"{then.seconds / correct.seconds:.2f} x grader")
    usual = timed(usual_way, right, full_marks(ours.root / "right-out"))
    show("correct: the usual way", usual, count, f"{usual.seconds / correct.seconds:.1f} x grader")
    if otter:
        few = right[:OTTER_STUDENTS]
        cost = timed(baselines.otter(suite, support, otter), few, len(few))
        times = cost.seconds / len(few) / (correct.seconds / count)
        show(f"correct: otter run, {len(few)} students", cost, len(few), f"{times:.1f} x grader")

    first = grade("mixed")
    show("mixed: grader", first, count, f"{first.megabytes:.0f} MB")
    then = grade("mixed", release)
    show(f"mixed: {RELEASE}", then, count, f"{then.seconds / first.seconds:.2f} x grader")
    marks = Cost(first.seconds_to_file)
    show("mixed: all marks", marks, count, f"{then.seconds / marks.seconds:.2f} x as fast as that")
    usual = timed(usual_way, mixed, full_marks(ours.root / "mixed-out"))
    show("mixed: the usual way", usual, count, f"{usual.seconds / first.seconds:.1f} x grader")
    again = grade("mixed")
    show("mixed: unchanged regrade", again, count, f"{first.seconds / again.seconds:.0f} x faster")
    settings = assignment.folder / "assignment.toml"
    settings.write_text(settings.read_text().replace("\npoints = ", "\npoints = 1", 1))
    again = grade("mixed")
    show("mixed: new weights", again, count, f"{first.seconds / again.seconds:.1f} x faster")
    if scale:
        write_class(assignment, work / "large", 10 * count, MIX)
        large = grade("large")
        slower, larger = large.seconds / first.seconds, large.megabytes / first.megabytes
        show(
            "mixed: ten times the class",
            large,
            10 * count,
            f"{slower:.1f} x, memory {larger:.2f} x",
        )
    show("grader --help, median of 9", Cost(median(grader("--help").seconds for _ in range(9))), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="strips")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--scale", action="store_true", help="also grade ten times as many")
    parser.add_argument("--otter", type=Path, help="otter-grader's program, in its own environment")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measure(given.id, Path(work), given.students, given.scale, given.otter)


if __name__ == "__main__":
    main()
