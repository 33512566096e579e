"""Renders an output folder's results, pages and grades.csv from its record.

It needs no course and no sandbox. The caller holds the folder's lock while files are written.
"""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from grader.files import write_atomically
from grader.gradebook.attempts import hash_of
from grader.gradebook.clusters import Clusters, Failing, failing_in
from grader.gradebook.mark import Mark
from grader.gradebook.outline import Outline
from grader.gradebook.rows import row_of
from grader.record.record import Record
from grader.reports.grades_table import grades_csv
from grader.reports.overview import index_page
from grader.reports.pages import student_page
from grader.reports.student_result import result_of
from grader.results import ClassResults, StudentRow
from grader.sandbox.cache import Cache
from grader.sandbox.shipped_files import whole_grader_hash
from grader.workflows.student_pages import StudentPages, pages_of


def report_of(record: Record, mark: Mark, opened: bool = False, for_team: bool = False) -> str:
    """The student's report, as HTML.

    An `opened` report explains the hidden cases. One `for_team` names the team and no member.
    """
    outline, feedback = record.outline, record.runs.feedback(mark.run_key, opened)
    result = result_of(mark, outline, feedback)
    if for_team:
        result = result.model_copy(update={"student": mark.student.team, "name": ""})
    return student_page(outline, result, feedback, mark.assessment, opened)


def publish(record: Record) -> ClassResults:
    """Bring every rendered file up to date."""
    with closing(Publisher(record)) as publisher:
        publisher.catch_up()
        return publisher.results()


class Publisher:
    """Follows the record's changes, and writes the files that they affect."""

    def __init__(self, record: Record, on_mark: Callable[[Mark], None] = lambda _: None) -> None:
        """`on_mark` is given each mark whose files are brought up to date."""
        self._on_mark = on_mark
        self._record, self._folder = record, record.folder
        self._cache = Cache(record.folder.cache)
        self._rows: dict[str, StudentRow] = {}
        self._failing: dict[str, Failing | None] = {}
        self._position = 0
        self._outline: Outline | None = None
        self._outline_hash = ""

    def close(self) -> None:
        self._cache.close()

    @property
    def is_behind(self) -> bool:
        return self._record.last_change() != self._position

    def catch_up(self) -> None:
        """Write the files of every student whose mark may have changed, and those of the class."""
        changed, position = self._record.changes_since(self._position)
        students = self._record.students.with_marks()
        for student in students:
            if (changed is None or student in changed) and (mark := self._record.mark(student)):
                self.write_student(mark)
        self._rows = {student: self._rows[student] for student in students if student in self._rows}
        self._write_class()
        self._position = position

    def skip_to_now(self) -> None:
        """Treat every change so far as handled. The caller must then write every student itself."""
        self._position = self._record.last_change()

    def results(self) -> ClassResults:
        outline = self._record.outline
        return ClassResults(
            assignment=outline.assignment,
            title=outline.title,
            seed=outline.seed,
            parts={part.id: part.points for part in outline.parts},
            assignment_version=outline.version,
            rows=tuple(self._rows.values()),
        )

    def write_student(self, mark: Mark, rendered: StudentPages | None = None) -> None:
        """`rendered` are the pages of this mark, if the caller has them already."""
        folder, student, outline = self._folder, mark.student.id, self._record.outline
        self._rows[student] = row_of(mark, outline.version)
        self._failing[student] = failing_in(mark)
        self._on_mark(mark)

        def render() -> list[str]:
            pages = rendered or pages_of(outline, mark, self._record.runs.feedback(mark.run_key))
            if hash_of(pages.report.encode()) != _hash_of_file(folder.report(student)):
                folder.opened_report(student).unlink(missing_ok=True)  # it shows the old mark
            return [pages.result, pages.report, pages.staff_page]

        paths = (folder.result(student), folder.report(student), folder.staff_page(student))
        self._write(f"pages {student}", repr(mark), paths, render)

    def _write_class(self) -> None:
        folder, results = self._folder, self.results()
        for path in folder.results.glob("[!.]*.json"):
            if path.stem not in self._rows:  # they have left the class, or joined a team
                for page in (folder.report, folder.staff_page, folder.opened_report, folder.result):
                    page(path.stem).unlink(missing_ok=True)
        as_json, outline = results.model_dump_json(), self._record.outline
        clusters = Clusters(filter(None, map(self._failing.get, self._rows))).listed(outline)

        def render() -> list[str]:
            return [grades_csv(results), index_page(outline, results, clusters), as_json]

        paths = (folder.grades, folder.class_page, folder.class_results)
        self._write("class pages", f"{as_json} {clusters}", paths, render)

    def _write(
        self, key: str, source: str, paths: Sequence[Path], render: Callable[[], list[str]]
    ) -> None:
        """Render the files, unless the cache shows that those on disk came from this source."""
        if (outline := self._record.outline) is not self._outline:
            self._outline = outline
            self._outline_hash = hash_of(f"{outline!r} {whole_grader_hash()}".encode())
        source_hash = hash_of(f"{self._outline_hash} {source}".encode())
        if self._cache.get([key]).get(key) == [source_hash, *map(_hash_of_file, paths)]:
            return
        texts = render()
        for path, text in zip(paths, texts, strict=True):
            write_atomically(path, text)
        self._cache.put({key: [source_hash, *(hash_of(text.encode()) for text in texts)]})


def _hash_of_file(path: Path) -> str:
    with suppress(OSError):
        return hash_of(path.read_bytes())
    return ""
