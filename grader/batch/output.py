"""The output folder. One run has it at a time, and every file in it is written whole."""

import csv
import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from grader.course.folder import Assignment
from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.marking.text import points
from grader.results import Result, Roll, Row
from grader.sandbox.cache import Cache


class Output:
    def __init__(self, folder: Path, cache: Cache, previous: Roll) -> None:
        self.folder, self.cache, self.previous = folder, cache, previous

    def paths(self, student: str) -> tuple[Path, Path, Path]:
        """A student's result, report and staff view."""
        names = (f"results/{student}.json", f"reports/{student}.html", f"staff/{student}.html")
        result, report, staff = (self.folder / name for name in names)
        return result, report, staff

    def current_row(self, student: str, fingerprint: str) -> Row | None:
        """The student's row, if their files were all written from inputs with this fingerprint."""
        key = f"written {student}"
        written, row = self.cache.get([key]).get(key, (None, None))
        if written == fingerprint and all(path.exists() for path in self.paths(student)):
            return Row.model_validate(row)
        return None

    def write_student(
        self, result: Result, report: str, staff: str, row: Row, fingerprint: str | None
    ) -> None:
        key = f"written {result.student}"
        self.cache.put({key: (None, None)})  # if we are killed now, the files may be of two runs
        texts = (result.model_dump_json(), report, staff)
        for path, text in zip(self.paths(result.student), texts, strict=True):
            write_atomically(path, text)
        self.cache.put({key: (fingerprint, row.model_dump())})

    def write_class(self, roll: Roll, index: str) -> Path | None:
        """Write the class's files. If marks have changed, return where the old ones are kept."""
        kept, before, grades = None, grades_csv(self.previous), grades_csv(roll)
        if not set(before.splitlines()[1:]) <= set(grades.splitlines()):
            names = (self.folder / "history" / f"grades-{number}.csv" for number in count(1))
            write_atomically(kept := next(name for name in names if not name.exists()), before)
        write_atomically(self.folder / "grades.csv", grades)
        write_atomically(self.folder / "index.html", index)
        write_atomically(self.folder / "class.json", roll.model_dump_json())
        return kept


@contextmanager
def open_output(folder: Path, assignment: Assignment, new_cases: bool = False) -> Iterator[Output]:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder for --out.")
    work = folder / ".cache"
    work.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(work / "lock").acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"Another run is writing to {folder}. Wait for it to end.") from error
    with held, closing(Cache(work / "runs.sqlite")) as cache:
        for partial in (*folder.glob(".*.partial"), *folder.glob("*/.*.partial")):
            partial.unlink()
        yield Output(folder, cache, _claim(folder, assignment, new_cases))


def read_roll(folder: Path) -> Roll:
    path = folder / "class.json"
    if not path.is_file():
        raise InputError(
            f"{folder} is not a folder that `grader grade` wrote: it has no class.json."
        )
    try:
        return Roll.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path} is damaged, or from a newer grader than this one.") from error


def _claim(folder: Path, assignment: Assignment, new_cases: bool) -> Roll:
    """The folder's roll, after checking that it is for this assignment and these hidden cases."""
    if not (folder / "class.json").exists():
        roll = Roll(assignment=assignment.id, title=assignment.settings.title, seed=assignment.seed)
        write_atomically(folder / "class.json", roll.model_dump_json())
        return roll
    roll = read_roll(folder)
    if roll.assignment != assignment.id:
        raise InputError(f"{folder} holds the marks for {roll.assignment}. Give another --out.")
    if roll.seed != assignment.seed and not new_cases:
        raise InputError(
            f"{folder} was graded with another seed, so on other hidden cases. Set GRADER_SEED to "
            "the seed in its class.json, or give --new-cases to regrade on the new ones."
        )
    return roll


def grades_csv(roll: Roll) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["student", "score", "max_score", "status", *roll.parts])
    for row in roll.rows:
        marks = [row.score, *(row.parts.get(part) for part in roll.parts)]
        score, *parts = ("" if m is None or row.score is None else points(m) for m in marks)
        # A spreadsheet would run a cell that starts like a formula.
        student = "'" * row.student.startswith(tuple("=+-@\t\r")) + row.student
        writer.writerow([student, score, points(row.max_score), row.status, *parts])
    return text.getvalue()
