"""Grades a generated class, to show what the grader does. `grader demo` calls it, on the host."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit

from grader.course.folder import Assignment, Course, NoCourse, find_course
from grader.course.sample import sample_class
from grader.course.scaffold import init_course
from grader.files import write_atomically
from grader.intake.wanted_files import wanted_by
from grader.kinds.builders import builder_of
from grader.marking.handed_in.notebooks import notebook_file
from grader.model.cells import SUFFIX
from grader.record.inputs import InputPaths
from grader.sandbox.containers import NoEngine, connect
from grader.sandbox.executor import SandboxType
from grader.workflows.grade import grade
from grader.workflows.grade.run import GradedClass, RunOptions
from grader.workflows.progress import Notice, OnProgress, Progress, ignore_progress
from grader.workflows.site.invitations import Invitation, invite

_MANUAL_PART = {
    "id": "demo_style",
    "title": "Style",
    "points": 10,
    "rubric": [
        {"text": "Names do not say what they hold", "points": -2},
        {"text": "The same code is written twice", "points": -2},
        {"text": "A hard step has no comment", "points": -1},
        {"text": "Debugging code is left in", "points": -1},
        {"text": "Too little is written to judge", "points": -10},
    ],
}


@dataclass(frozen=True)
class Demo:
    course: Course
    sandbox: SandboxType
    out: Path  # gets an output folder for each assignment

    @property
    def ids(self) -> list[str]:
        return list(self.course.settings.demo) or self.course.ids()

    @property
    def submissions_folder(self) -> Path:
        return self.out / "submissions"


def prepare_demo(course: Path | None, out: Path, on_progress: OnProgress = ignore_progress) -> Demo:
    """Find the course or start a small one, and use Docker if it is there."""
    try:
        found = find_course(course)
    except NoCourse:
        if course:
            raise
        example = out / "course"
        if not (example / "course.toml").exists():
            init_course(example)
        notice = f"There is no course here, so the demo uses a small example: {example}\n"
        on_progress(Notice(notice))
        found = find_course(example)
    try:
        connect().close()
    except NoEngine as error:
        notice = f"{error}\nDocker is left out: the demo's own code runs in the local sandbox.\n"
        on_progress(Notice(notice))
        return Demo(found, SandboxType.LOCAL, out)
    return Demo(found, SandboxType.DOCKER, out)


def grade_demo(
    demo: Demo, id: str, by_hand: bool, on_progress: OnProgress = ignore_progress
) -> GradedClass:
    """Generate a class for one assignment, save its submissions, and grade them."""
    assignment = demo.course.assignment(id)
    if by_hand and not assignment.manual_parts:
        assignment = _with_manual_part(assignment)
    source = demo.submissions_folder / id
    _write_submissions(assignment, source)
    options = RunOptions(demo.sandbox, new_cases=True)

    def without_intake(progress: Progress) -> None:
        if not isinstance(progress, Notice):
            on_progress(progress)

    return grade(assignment, [source], demo.out / id, InputPaths(), options, without_intake)


def _write_submissions(assignment: Assignment, folder: Path) -> None:
    if assignment.is_all_manual:
        for student in ("student-01", "student-02"):
            for document in wanted_by(assignment).documents:
                path = folder / student / document.replace("*", "answer")
                write_atomically(path, "A generated answer.")
        return
    for student, files in sample_class(assignment).items():
        for name, text in files.items():
            content = notebook_file(text) if name.endswith(SUFFIX) else text
            write_atomically(folder / student / name, content)


def start_demo_site(demo: Demo, ids: Sequence[str], url: str) -> tuple[Path, list[Invitation]]:
    """Write a term file in which the first assignment is open and the others are released.

    Returns it, with a link for the instructor and one for a student.
    """
    tables = [{"folder": id, "weight": 10, "released": id != ids[0]} for id in ids]
    settings = {
        "title": demo.course.settings.title or "Demo course",
        "late_days": 3,
        "assignments": tables,
        "staff": [{"id": "instructor", "role": "instructor"}, {"id": "ta1"}],
    }
    term_file = demo.out / "term.toml"
    write_atomically(term_file, tomlkit.dumps(settings))
    invitations = invite(term_file, url, demo.course.root)
    students = [each for each in invitations if each.role == "student"]
    # The first student's work is right, and the second has something to learn from.
    return term_file, [invitations[0], students[:2][-1]]


def _with_manual_part(assignment: Assignment) -> Assignment:
    """Only the demo's class has the part: the course's files do not change."""
    part = builder_of("manual").settings_model.model_validate(_MANUAL_PART)
    settings = assignment.settings.model_copy(update={"parts": (*assignment.settings.parts, part)})
    return replace(assignment, settings=settings)
