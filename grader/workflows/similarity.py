"""Finds submissions that share unusual code. The code is only read, and no mark changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.folder import Assignment
from grader.files import write_atomically
from grader.languages import main_language, suffix_of
from grader.model.suite import Files
from grader.record.folder import OutputFolder
from grader.record.inputs import InputPaths
from grader.reports.similarity import Pair, clusters_of, similar_pairs, similarity_page
from grader.workflows.grade import trial_intake


@dataclass(frozen=True)
class Comparison:
    submissions: int
    pairs: Sequence[Pair]
    clusters: Sequence[Sequence[str]]  # of three or more
    page: Path


def similarity(
    assignment: Assignment, sources: Sequence[Path], out: Path, given: InputPaths
) -> Comparison:
    """Compare the work in `sources`, or else in the folder. This needs the `similarity` extra."""
    texts, origins = {}, {}
    with trial_intake(assignment, sources, out, given) as (record, intake):
        record.settings.policy.set(None)  # work after the cut-off is compared too
        wanted = record.outline.wanted
        for mark in filter(None, map(record.mark, sorted(intake.students))):
            student, label = mark.student, mark.student.id
            if student.team:
                label = f"{student.team} ({', '.join(sorted((student.id, *student.teammates)))})"
            if mark.submission.files:
                texts[label] = _as_one_text(record.texts(mark.submission.files))
                origins[label] = mark.submission.counted.attempt.origin
    handed_out = [*wanted.template.values(), *wanted.provided.values()]
    file = wanted.file if suffix_of(wanted.file) else "__init__.py"  # else it is a package
    pairs = similar_pairs(texts, handed_out, origins, main_language(file).lexer)
    page = OutputFolder(out).similarity_page
    write_atomically(page, similarity_page(assignment.settings.title, len(texts), pairs, file))
    return Comparison(len(texts), pairs, clusters_of(pairs), page)


def _as_one_text(files: Files) -> str:
    if len(files) == 1:
        return next(iter(files.values()))
    return "\n".join(f"# {path}\n{text}" for path, text in files.items())
