"""Times `grader grade` on a class of correct submissions, beside another way to run them."""

from pathlib import Path

from benchmarks.baselines import Way
from benchmarks.speed import Cost, full_marks, grader, show, timed
from grader.course.folder import Assignment


def write_copies(folder: Path, count: int, file: str, source: str, comment: str) -> list[Path]:
    """Each copy ends in a comment of its own, so that none is served from another's cache entry."""
    students = [folder / f"student-{number:04}" for number in range(count)]
    for student in students:
        student.mkdir(parents=True)
        (student / file).write_text(f"{source}{comment} {folder.name} {student.name}\n")
    return students


def compare(
    assignment: Assignment, work: Path, count: int, comment: str, way: Way, description: str
) -> None:
    """Print a table of both times, for copies of the reference. `comment` starts a comment."""
    ((file, source),) = assignment.reference().items()

    def grade(name: str) -> Cost:
        options = ("--out", work / f"{name}-out", "--course", assignment.course.root)
        return grader("grade", assignment.folder.name, work / name, *options)

    # First use is left out: it builds the image, and checks the tests.
    write_copies(work / "first", 1, file, source, comment)
    grade("first")
    # The other way is timed on both sides of the grader, since a machine's speed drifts.
    students, half = write_copies(work / "class", count, file, source, comment), count // 2
    before = timed(way, students[:half], half)
    ours = grade("class")
    theirs = Cost(before.seconds + timed(way, students[half:], count - half).seconds)
    assert full_marks(work / "class-out") == count
    print("| run | seconds | each | ratio |\n| --- | --- | --- | --- |")
    show(description, theirs, count)
    show("grader", ours, count, f"{ours.seconds / theirs.seconds:.2f} x the containers")
