"""Describes an assignment for the record, and names the version of it that runs are made on."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from grader.course.build import BuiltAssignment
from grader.course.folder import Assignment
from grader.course.saved_mistakes import saved_mistakes
from grader.feedback.saved_behaviour import case_hashes
from grader.gradebook.outline import MistakeOutline, Outline, PartOutline
from grader.intake.wanted_files import wanted_by
from grader.model.suite import digest
from grader.record.database import encode
from grader.sandbox.executor import marking_code

# What cannot bear on a mark, by its name at the top of its folder. The settings are hashed apart.
_NOT_IN_THE_ASSIGNMENT = ("README.md", "assignment.toml", "draw.py", "mistakes")
_NOT_IN_THE_REFERENCE = ("accepted", "wrong")
_CLUTTER = ("__pycache__", "Thumbs.db", "desktop.ini")


def assignment_version(assignment: Assignment) -> str:
    """A hash of the assignment's files and settings, less those that no run depends on."""
    # Defaults are left out, since a later grader may have more keys.
    settings = assignment.settings.model_dump(
        mode="json",
        exclude_defaults=True,
        exclude={
            "format_version": True,
            "title": True,
            "early_feedback": True,
            "parts": {"__all__": {"title"}},
        },
    )
    manual = {part.id for part in assignment.manual_parts}
    settings["parts"] = [part for part in settings["parts"] if part.get("id") not in manual]
    course, files = assignment.course, {}
    for folder, left_out in (
        (assignment.folder, _NOT_IN_THE_ASSIGNMENT),
        (assignment.reference_folder, () if assignment.students_tests else _NOT_IN_THE_REFERENCE),
        (assignment.template_folder, ()),
    ):
        for path in _files_under(folder, left_out):
            files[path.relative_to(course.root).as_posix()] = _hash(path)
    interpreter = (course.settings.image, course.settings.python)
    return digest(settings, assignment.seed, interpreter, files)[:16]


def draft_outline(assignment: Assignment) -> Outline:
    """As much as is known without building the assignment: enough to choose attempts and files."""
    wanted = wanted_by(assignment)
    return Outline(
        assignment=assignment.id,
        title=assignment.settings.title,
        version=assignment_version(assignment),
        seed=assignment.seed,
        wanted=wanted,
        parts=tuple(PartOutline(part.id, part.id, 0.0) for part in assignment.settings.parts),
        manual=assignment.manual_parts,
        selector=digest(encode(wanted), marking_code())[:16],
    )


def outline_of(built: BuiltAssignment, draft: Outline) -> Outline:
    assignment, suite = built.assignment, built.suite
    # A kind may give a part its title or points, or make several parts of one.
    parts = [PartOutline(p.id, p.title, p.points, case_hashes(p)) for p in suite.parts]
    order = [part.id for part in assignment.settings.parts]
    for part in assignment.manual_parts:
        later = order[order.index(part.id) + 1 :]
        position = next((n for n, other in enumerate(parts) if other.id in later), len(parts))
        parts.insert(position, PartOutline(part.id, part.title, part.points))
    mistakes = {}
    for mistake in assignment.mistakes():
        mistakes[mistake.id] = MistakeOutline(mistake.about.title, mistake.about.hint)
    for id, saved in saved_mistakes(assignment).items():
        mistakes[id] = MistakeOutline(saved.title, saved.hint)
    return replace(
        draft,
        title=suite.title,
        parts=tuple(parts),
        mistakes=mistakes,
        hidden_results=suite.hidden_results,
    )


def _files_under(folder: Path, left_out: Sequence[str]) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        names = path.relative_to(folder).parts
        if names[0] not in left_out and not any(map(_is_clutter, names)) and path.is_file():
            yield path


def _is_clutter(name: str) -> bool:
    """What Python, an editor or a file manager leaves behind, which the author did not write."""
    return name.startswith(".") or name.endswith("~") or name in _CLUTTER


def _hash(path: Path) -> str:
    """The same for a checkout on Windows."""
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return sha256(content).hexdigest()
