"""Makes what grading leaves for the marking page. `pipeline.py` calls it, on the host."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.build import BuiltAssignment
from grader.course.saved_mistakes import saved_mistakes
from grader.feedback.diagnosis import behaviour
from grader.feedback.saved_behaviour import case_hashes, hashed
from grader.gradebook.by_hand.ledger import Ledger
from grader.gradebook.by_hand.work import MistakeOutline, Origin, Outline, PartOutline, Work
from grader.gradebook.standing import GradingInput
from grader.model.marks import Marks
from grader.model.suite import Suite, digest
from grader.results import Result, StudentRow
from grader.sandbox.executor import SandboxType
from grader.store.decisions import read_ledger
from grader.store.layout import OutputFolder
from grader.store.work import path_from, write_outline, write_work
from grader.workflows.publishing import Finished, finish


@dataclass(frozen=True)
class ForMarkers:
    """What a run knows of marking by hand. Threads may share it."""

    folder: OutputFolder
    suite: Suite
    outline: Outline
    ledger: Ledger
    origin: Origin
    setting: str  # a hash of what bears on every student

    def fingerprint(self, student: str) -> str:
        """Stands for all here that bears on the student's files."""
        return self.setting + self.ledger.stamp(student)

    def keep(
        self,
        to_grade: GradingInput,
        marks: Marks | None,
        fault: str,
        result: Result,
        row: StudentRow,
        pages: tuple[str, str],
    ) -> Finished:
        """Store the graded work, and return the student's files with the decisions applied."""
        failing = _hashed_behaviour(self.suite, marks)
        work = Work(
            to_grade=to_grade,
            origin=self.origin,
            intake_stamp=self.ledger.intake_stamp(result.student),
            fault=fault,
            deduction=marks.deduction if marks else 0.0,
            behaviour=failing,
            result=result,
            row=row.model_copy(update={"failure_group": _group(failing, marks)}),
            report=pages[0],
            staff_page=pages[1],
        )
        write_work(self.folder, work)
        return finish(work, self.outline, self.ledger)


def prepare_for_markers(
    built: BuiltAssignment, folder: OutputFolder, sources: Sequence[Path], sandbox: SandboxType
) -> ForMarkers:
    """Read the decisions and write the outline. The caller holds the folder."""
    ledger, outline = read_ledger(folder, built.suite.id), _outline(built)
    write_outline(folder, outline)
    origin = Origin(
        course=path_from(folder, built.assignment.course.root),
        sources=tuple(path_from(folder, source) for source in sources),
        sandbox=sandbox.value,
    )
    setting = digest(repr(outline), repr(origin), repr(saved_mistakes(built.assignment)))
    return ForMarkers(folder, built.suite, outline, ledger, origin, setting)


def _outline(built: BuiltAssignment) -> Outline:
    assignment = built.assignment
    cases = {part.id: case_hashes(part) for part in built.suite.parts}
    # A kind may give a part its title or points, or make several parts of one.
    parts = [PartOutline(id=p.id, title=p.title, points=p.points) for p in built.suite.parts]
    order = [part.id for part in assignment.settings.parts]
    for part in assignment.manual_parts:
        later = order[order.index(part.id) + 1 :]
        position = next((n for n, other in enumerate(parts) if other.id in later), len(parts))
        parts.insert(position, PartOutline(id=part.id, title=part.title, points=part.points))
    mistakes = {}
    for mistake in assignment.mistakes():
        mistakes[mistake.id] = MistakeOutline(title=mistake.about.title, hint=mistake.about.hint)
    for id, saved in saved_mistakes(assignment).items():
        mistakes[id] = MistakeOutline(title=saved.title, hint=saved.hint)
    return Outline(
        assignment=assignment.id,
        title=built.suite.title,
        parts=tuple(p.model_copy(update={"cases": cases.get(p.id, {})}) for p in parts),
        manual=assignment.manual_parts,
        mistakes=mistakes,
        template=dict(built.suite.template),
    )


def _hashed_behaviour(suite: Suite, marks: Marks | None) -> dict[str, dict[str, str]]:
    if marks is None:
        return {}
    return {part: hashed(signs) for part, signs in behaviour(suite, marks).items()}


def _group(failing: dict[str, dict[str, str]], marks: Marks | None) -> str:
    """The same for submissions that fail the same cases in the same way. Empty if none fails."""
    if marks is None or not failing:
        return ""
    failure = marks.import_failure
    return digest(failing, failure and (failure.verdict, failure.sign))[:12]
