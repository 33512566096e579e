"""Writes reports and a handout in which the hidden cases are explained like the public ones.

`run.py` calls it for `--open-hidden`, on the host, once the class is graded. The outcomes are those
that the marks rest on, judged again as if they were public, so no mark can differ.
"""

from collections.abc import Collection
from dataclasses import replace

from grader.course import bundles
from grader.feedback.findings import findings
from grader.gradebook.by_hand.work import Work
from grader.marking.score import mark
from grader.model.suite import Files, Material, Suite
from grader.reports.feedback import Feedback, pictures
from grader.reports.pages import student_page
from grader.results import ClassResults, StudentRow
from grader.sandbox.executor import CachedRuns
from grader.sandbox.parallel import in_parallel
from grader.store.opened import write_opened_handout, write_opened_report
from grader.store.work import read_work
from grader.workflows.grade.pipeline import Pipeline
from grader.workflows.publishing import finish

_NOTE = "The hidden cases have been opened, so every case that was marked is public here."


def opened(suite: Suite) -> Suite:
    """The suite with nothing hidden."""
    parts = [replace(p, public=(*p.public, *p.hidden), hidden=()) for p in suite.parts]
    materials = {}
    for kind, material in suite.materials.items():
        whole = {**material.public, **material.files}
        materials[kind] = Material(whole, whole)
    return replace(suite, parts=tuple(parts), materials=materials, hidden_results="verdicts")


class Opening:
    """Opens the hidden cases of one run. Threads may share it."""

    def __init__(self, pipeline: Pipeline, void: Collection[str]) -> None:
        self._pipeline, self._void = pipeline, void
        built = pipeline.built
        self._suite = opened(built.suite)
        self._runs = CachedRuns(built.executor, pipeline.writer.cache, built.suite)

    def write(self, results: ClassResults, jobs: int | None) -> None:
        """Leave out those whose mark is out of date, since it rests on other cases."""
        bundle = bundles.handout(replace(self._pipeline.built, suite=self._suite))
        write_opened_handout(self._pipeline.writer.folder, bundle)
        rows = [row for row in results.rows if not results.why_out_of_date(row)]
        list(in_parallel(self._write_report, rows, jobs))

    def _write_report(self, row: StudentRow) -> None:
        folder, markers = self._pipeline.writer.folder, self._pipeline.markers
        work = read_work(folder, row.student, row.submission_code)
        if work and not work.fault:
            work = work.model_copy(update={"report": self._page(work)})
            report = finish(work, markers.outline, markers.ledger).report
            write_opened_report(folder, row.student, report)

    def _page(self, work: Work) -> str:
        files, result, feedback = work.to_grade.submission.files, work.result, None
        if files and self._suite.parts:
            feedback = self._feedback(files)
            result = result.model_copy(update={"parts": feedback.marks.parts})
        result = result.model_copy(update={"notes": (_NOTE, *result.notes)})
        return student_page(self._suite, result, feedback)

    def _feedback(self, files: Files) -> Feedback:
        sealed, suite = self._pipeline.feedback(files), self._suite
        _, run = self._runs.mark(files, self._void)
        judged = mark(suite, files, run, self._void).parts
        pairs = zip(sealed.marks.parts, judged, strict=True)
        parts = tuple(replace(part, cases=again.cases) for part, again in pairs)
        marks = replace(sealed.marks, parts=parts)
        found = findings(suite, files, marks, sealed.diagnoses)
        return replace(sealed, marks=marks, found=found, pictures=pictures(suite, found, run.parts))
