"""Where each file of an output folder is, and the lock that gives the folder to one run at a time.

The record holds the facts. Markers' files, spreadsheets and inputs.json are ways in. Every other
file is rendered, so it can be deleted and made again.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from grader.errors import InputError
from grader.intake.download import file_name
from grader.model.text import printable


class FolderBusy(InputError):
    """Another run holds the folder."""


class OutputFolder:
    """The folder given as `--out`. Making this object touches nothing on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.record = root / "record.sqlite"
        self.class_results = root / "class.json"
        self.grades = root / "grades.csv"
        self.class_page = root / "index.html"
        self.results = root / "results"
        self.reports = root / "reports"
        self.opened = root / "opened"
        self.inputs = root / "inputs.json"
        self.intake_log = root / "intake.txt"
        self.adjustments = root / "adjustments.csv"
        self.similarity_page = root / "similarity.html"
        self.decisions = root / "decisions"
        self.history = root / "history"
        self.cache = root / ".cache" / "runs.sqlite"
        self._lock = FileLock(root / ".cache" / "lock")

    def result(self, student: str) -> Path:
        return self.results / f"{student}.json"

    def report(self, student: str) -> Path:
        return self.reports / f"{student}.html"

    def opened_report(self, student: str) -> Path:
        return self.opened / "reports" / f"{student}.html"

    def staff_page(self, student: str) -> Path:
        return self.root / "staff" / f"{student}.html"

    def marker_file(self, marker: str) -> Path:
        return self.decisions / f"{file_name(marker)}.jsonl"

    def earlier_grades(self, number: int) -> Path:
        return self.history / f"grades-{number}.csv"

    def exported_marks(self, export_format: str) -> Path:
        return self.root / "export" / f"{export_format}.csv"

    def exported_reports(self, export_format: str) -> Path:
        return self.root / "export" / f"{export_format}-feedback.zip"

    def exported_opened_reports(self, export_format: str) -> Path:
        return self.opened / f"{export_format}-feedback.zip"

    def export_history(self, export_format: str) -> Path:
        return self.history / f"{export_format}-worksheets.csv"

    def path_to(self, path: Path) -> str:
        """A path as it is stored, so that it holds when the folders are moved together."""
        return printable(Path(os.path.relpath(path.resolve(), self.root.resolve())).as_posix())

    def path_from(self, stored: str) -> Path:
        """A stored path, from the working directory."""
        return Path(os.path.relpath(self.root.resolve() / stored))

    def refuse_a_file(self) -> None:
        if self.root.is_file():
            raise InputError(f"{self.root} is a file. Give a folder for --out.")

    def remove_partial_files(self) -> None:
        """Clear away what a run that was killed had half written. The caller holds the folder."""
        for partial in (*self.root.glob(".*.partial"), *self.root.glob("*/.*.partial")):
            partial.unlink(missing_ok=True)

    @contextmanager
    def locked(self, patience: float = 2.0) -> Iterator[None]:
        """Hold the folder, making it if need be. It waits only as long as a marking page needs."""
        self.cache.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = self._lock.acquire(timeout=patience)
        except Timeout as error:
            message = f"Another run is writing to {self.root}. Wait for it to end."
            raise FolderBusy(message) from error
        with held:
            yield
