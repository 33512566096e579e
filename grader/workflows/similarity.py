"""Finds pairs of submissions that share unusual code. `grader similarity` calls it, on the host.

The code is only read, never run, and no mark changes.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.folder import Assignment
from grader.gradebook.attempts import examine, pick
from grader.gradebook.groups.sharing import share_work
from grader.gradebook.inputs import Inputs
from grader.intake.download import Student, open_downloads
from grader.intake.submission import wanted_by
from grader.languages import PYTHON, language_of
from grader.model.suite import Files
from grader.reports.similarity import Pair, similar_pairs, similarity_page
from grader.store.inputs import surviving_inputs
from grader.store.layout import OutputFolder
from grader.store.reader import read_earlier_rows
from grader.store.writer import write_similarity_page


@dataclass(frozen=True)
class Comparison:
    submissions: int
    pairs: Sequence[Pair]
    page: Path


def similarity(
    assignment: Assignment, sources: Sequence[Path], out: Path, given: Inputs
) -> Comparison:
    """Compare each student's or group's latest attempt. This needs the `similarity` extra."""
    folder = OutputFolder(out)
    folder.refuse_a_file()
    wanted = wanted_by(assignment)
    texts, teams = {}, {}
    with open_downloads(sources, wanted, out) as download:
        inputs, _ = surviving_inputs(folder, given)
        students = share_work(download, inputs, read_earlier_rows(folder)).download.students
        for label, student in _one_of_each_group(students).items():
            latest = pick(examine(student, wanted), is_cut_off=lambda _: False)
            if latest.selection.files:
                texts[label] = _as_one_text(latest.selection.files)
                teams[label] = latest.attempt.origin
    handed_out = [*wanted.template.values(), *wanted.provided.values()]
    file = wanted.file if language_of(wanted.file) else "__init__.py"  # else it is a package
    pairs = similar_pairs(texts, handed_out, teams, (language_of(file) or PYTHON).lexer)
    page = similarity_page(assignment.settings.title, len(texts), pairs, file)
    return Comparison(len(texts), pairs, write_similarity_page(folder, page))


def _one_of_each_group(students: Sequence[Student]) -> dict[str, Student]:
    """By what the page calls them. A group's members all have the same attempts."""
    chosen, groups = {}, defaultdict(list)
    for student in students:
        if student.group:
            groups[student.group].append(student)
        else:
            chosen[student.id] = student
    for name, members in groups.items():
        chosen[f"{name} ({', '.join(member.id for member in members)})"] = members[0]
    return chosen


def _as_one_text(files: Files) -> str:
    if len(files) == 1:
        return next(iter(files.values()))
    return "\n".join(f"# {path}\n{text}" for path, text in files.items())
