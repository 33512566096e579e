"""Reads and writes the folder of `grader term`.

The `term` and `export` workflows call it, on the host.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.gradebook.sheet import sheet_text
from grader.gradebook.term.results import TermMark, TermResults
from grader.model.text import points
from grader.record.folder import OutputFolder

OTHER_COLUMNS = ("student", "late_days_used", "total", "status", "name")


class TermFolder:
    """The folder given to `grader term` as `--out`. Making this object touches nothing on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.results = root / "term.json"
        self.table = root / "term.csv"
        self.staff_page = root / "index.html"
        self.statements = root / "statements"
        self._as_output = OutputFolder(root)

    def exists(self) -> bool:
        return self.results.is_file() and not self._holds_an_assignment()

    def exported_marks(self, export_format: str) -> Path:
        return self._as_output.exported_marks(export_format)

    def refuse_overlap(self, assignment_folders: Iterable[Path]) -> None:
        """A term's files are named like an assignment's, so they may not lie among them."""
        self._as_output.refuse_a_file()
        root = self.root.resolve()
        for folder in assignment_folders:
            if root.is_relative_to(folder.resolve()):
                raise InputError(f"{self.root} is within {folder}. Give another --out.")
        if self._holds_an_assignment():
            raise InputError(f"{self.root} holds an assignment's marks. Give another --out.")

    def read(self) -> TermResults:
        try:
            return TermResults.model_validate_json(read_text(self.results))
        except ValidationError as error:
            raise InputError(
                f"{self.results} is damaged, or from a newer grader than this one. Upgrade the "
                "grader, or delete that file and run `grader term` again."
            ) from error

    def term_file(self, results: TermResults) -> Path:
        return Path(os.path.relpath(self.root.resolve() / results.term_file))

    def write(
        self,
        term_file: Path,
        results: TermResults,
        staff_page: str,
        statements: Iterable[tuple[str, str]],
    ) -> None:
        """Also remove the statements of students who have left since the last run."""
        earlier = self.read().students if self.exists() else ()
        left = {each.student for each in earlier} - {each.student for each in results.students}
        path = Path(os.path.relpath(term_file.resolve(), self.root.resolve())).as_posix()
        with self._as_output.locked():
            for statement in self.statements.glob("*.html"):
                if statement.stem in left:
                    statement.unlink()
            for student, page in statements:
                write_atomically(self.statements / f"{student}.html", page)
            write_atomically(self.staff_page, staff_page)
            write_atomically(self.table, _term_csv(results))
            stored = results.model_copy(update={"term_file": path})
            write_atomically(self.results, stored.model_dump_json())

    def write_export(self, export_format: str, text: str) -> None:
        write_atomically(self.exported_marks(export_format), text)

    def _holds_an_assignment(self) -> bool:
        return self._as_output.record.exists() or self._as_output.class_results.exists()


def _term_csv(results: TermResults) -> str:
    ids = [assignment.id for assignment in results.assignments]
    rows = [[OTHER_COLUMNS[0], *ids, *OTHER_COLUMNS[1:]]]
    for student in results.students:
        total = "" if student.total is None else points(student.total)
        status = "provisional" if student.is_provisional else "final"
        cells = [student.student, *map(_cell, student.marks), str(student.late_days_used)]
        rows.append([*cells, total, status, student.name])
    return sheet_text(rows)


def _cell(mark: TermMark) -> str:
    if mark.state == "excused":
        return "EX"
    return "" if mark.percent is None else points(mark.percent)
