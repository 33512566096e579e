"""One submission's way through the grader: run, mark, diagnose, find an example, report.

`run.py` calls it from several threads, on the host. The submission itself runs in the sandbox.
"""

import threading
from collections.abc import Collection

from grader import __version__
from grader.course.build import BuiltAssignment
from grader.course.known_mistakes import known_mistakes
from grader.course.pools import Pools
from grader.errors import GraderFault
from grader.feedback.diagnosis import Diagnosis, KnownMistake, behaviour, diagnose_part
from grader.feedback.findings import findings
from grader.gradebook.standing import GradingInput, standing
from grader.model.marks import Marks
from grader.model.pool import Counterexample
from grader.model.suite import Files, digest
from grader.model.verdict import Verdict
from grader.reports.feedback import Feedback, pictures
from grader.reports.pages import staff_page, student_page
from grader.results import Provenance, Result, ShownCounterexample, StudentRow
from grader.sandbox.cache import CacheFault
from grader.sandbox.executor import CachedRuns
from grader.sandbox.shipped_files import whole_grader_hash
from grader.store.writer import RunWriter
from grader.workflows.grade.for_markers import ForMarkers
from grader.workflows.grade.versions import assignment_version


class Pipeline:
    """Grades submissions for one assignment into one folder. Threads may share it."""

    def __init__(
        self,
        built: BuiltAssignment,
        writer: RunWriter,
        markers: ForMarkers,
        void: Collection[str] = (),
    ) -> None:
        self.markers = markers
        self.built, self.writer, self._void = built, writer, void
        self._suite = suite = built.suite
        self._pools = Pools(built)
        self._runs = CachedRuns(built.executor, writer.cache, suite)
        self._suite_hash = digest(suite.to_json())
        self.version = assignment_version(built.assignment)
        self._known: dict[str, list[KnownMistake]] = {}  # by the part that they lose
        self._lock = threading.Lock()
        self.stopped = False  # after Ctrl-C, a run that was cut short must not replace a result
        mistakes = [repr(mistake) for mistake in built.assignment.mistakes()]
        accepted = built.assignment.accepted()  # they decide which examples are fair
        self._setting = digest(
            self.version,
            self._suite_hash,
            self._runs.key,
            mistakes,
            accepted,
            whole_grader_hash(),
            sorted(void),
        )

    def grade(self, to_grade: GradingInput) -> StudentRow:
        """Write the student's result and pages, unless those on disk are already right."""
        student = to_grade.submission.student
        fingerprint = digest(self._setting, repr(to_grade), self.markers.fingerprint(student))
        if (row := self.writer.unchanged_row(student, fingerprint)) is not None:
            return row
        feedback, fault = None, ""
        try:
            if to_grade.submission.files and self._suite.parts:
                feedback = self.feedback(to_grade.submission.files)
        except GraderFault as error:
            if self.stopped or isinstance(error, CacheFault):
                raise
            fault = str(error)
        result = self._result(to_grade, feedback, fault)
        parts = {part.id: round(part.score, 2) for part in result.parts}
        pattern = self._pattern(feedback.marks) if feedback and not result.diagnoses else ""
        failed = {p.id: [case.name for case in p.failures] for p in result.parts if p.failures}
        summary = {"parts": parts, "pattern": pattern, "failed": failed}
        row = StudentRow.model_validate(dict(result) | summary)
        pages = (
            student_page(self._suite, result, feedback),
            staff_page(self._suite, result, feedback),
        )
        marks = feedback.marks if feedback else None
        done = self.markers.keep(to_grade, marks, fault, result, row, pages)
        return self.writer.write_student(*done, None if fault else fingerprint)

    def feedback(self, files: Files) -> Feedback:
        suite = self._suite
        marks, run = self._runs.mark(files, self._void)
        diagnoses = self._diagnoses(marks)
        examples = self._pools.counterexamples(files, marks, self.writer.cache)
        found = findings(suite, files, marks, diagnoses, examples)
        return Feedback(files, marks, diagnoses, found, pictures(suite, found, run.parts), examples)

    def _diagnoses(self, marks: Marks) -> tuple[Diagnosis, ...]:
        verdicts = {case.verdict for part in marks.parts for case in part.failures}
        if verdicts <= {Verdict.NOT_WRITTEN, Verdict.NOT_RUN}:
            return ()
        diagnoses: list[Diagnosis] = []
        for part, observed in behaviour(self._suite, marks).items():
            diagnoses += diagnose_part(part, observed, self._mistakes_in(part))
        return tuple(diagnoses)

    def _mistakes_in(self, part: str) -> list[KnownMistake]:
        """They are run once, and only when someone fails the part."""
        if part not in self._known:
            with self._lock:
                if part not in self._known:
                    self._known[part] = known_mistakes(self.built, [part])
        return self._known[part]

    def _pattern(self, marks: Marks) -> str:
        failing = behaviour(self._suite, marks)
        verdicts = {case.verdict for part in marks.parts for case in part.failures}
        written = verdicts - {Verdict.NOT_WRITTEN, Verdict.NOT_RUN}
        return digest(failing)[:12] if written else ""

    def _result(self, to_grade: GradingInput, feedback: Feedback | None, fault: str) -> Result:
        marks = feedback.marks if feedback else None
        max_score = self.markers.outline.max_score
        fields = dict(standing(to_grade, max_score, marks, fault))
        fields["assignment_version"] = self.version
        return Result(
            **fields,
            diagnoses=tuple(dict.fromkeys(d.mistake for d in feedback.diagnoses))
            if feedback
            else (),
            notes=to_grade.submission.notes,
            parts=marks.parts if marks else (),
            violations=marks.violations if marks else (),
            import_failure=marks.import_failure if marks else None,
            counterexamples=tuple(map(_as_stored, feedback.examples)) if feedback else (),
            produced_by=Provenance(
                version=__version__,
                sandbox=self.built.executor.identity,
                suite=self._suite_hash,
                submission=digest(to_grade.submission.files),
                python=self._suite.python,
            ),
        )


def _as_stored(example: Counterexample) -> ShownCounterexample:
    code, expected, got, _ = example.wording
    return ShownCounterexample(part=example.part, code=code, expected=expected, got=got)
