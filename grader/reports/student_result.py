"""Puts a mark and the feedback of its run together, as results/STUDENT.json has them."""

from dataclasses import replace

from grader import __version__
from grader.gradebook.mark import Mark
from grader.gradebook.outline import Outline
from grader.gradebook.rows import row_of
from grader.model.marks import PartResult
from grader.model.pointer import Pointer
from grader.reports.feedback import Feedback
from grader.results import Provenance, Result, ShownPointer, Standing

_NOTHING_RAN = Provenance(version=__version__, sandbox="none", suite="", submission="")


def result_of(mark: Mark, outline: Outline, feedback: Feedback | None) -> Result:
    row = row_of(mark, outline.version)
    pointers = feedback.pointers if feedback else ()
    return Result(
        **{field: getattr(row, field) for field in Standing.model_fields},
        diagnoses=row.diagnoses,
        notes=mark.notes,
        parts=_parts(mark, outline, feedback),
        violations=feedback.marks.violations if feedback else (),
        import_failure=feedback.marks.import_failure if feedback else None,
        counterexamples=feedback.examples if feedback else (),
        pointers=tuple(_shown(each) for each in pointers if not each.is_symptom),
        symptoms=tuple(_shown(each) for each in pointers if each.is_symptom),
        produced_by=feedback.produced_by if feedback else _NOTHING_RAN,
    )


def _shown(pointer: Pointer) -> ShownPointer:
    return ShownPointer(file=pointer.file, line=pointer.line, text=pointer.message)


def _parts(mark: Mark, outline: Outline, feedback: Feedback | None) -> tuple[PartResult, ...]:
    """The parts that were run and those that are marked by hand, in the author's order."""
    run = {part.id: part for part in feedback.marks.parts} if feedback else {}
    parts = []
    for part in outline.parts:
        if part.id in run:
            parts.append(run.pop(part.id))
        elif part.id in mark.parts or part.id in mark.unmarked:
            parts.append(PartResult(part.id, part.title, 0.0, part.points, ()))
    parts += run.values()
    return tuple(replace(part, score=mark.parts.get(part.id, part.score)) for part in parts)
