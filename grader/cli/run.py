"""Carries out a grading run for the command line: sandbox, progress, printing, exit code."""

import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.batch.classroom import grade_class
from grader.batch.output import open_output
from grader.cli.console import print_graded, progress
from grader.cli.options import Exit, SandboxName
from grader.course.build import building
from grader.course.folder import Assignment
from grader.gradebook.standing import Entry
from grader.sandbox.executor import Kind


@dataclass(frozen=True)
class Settings:
    sandbox: SandboxName = SandboxName.DOCKER
    jobs: int | None = None
    new_cases: bool = False
    scheduler: str | None = None
    fail_under: float | None = None
    junit: Path | None = None
    summary: Path | None = None


def grade_and_print(
    assignment: Assignment,
    entries: Iterable[Entry],
    total: int,
    out: Path,
    settings: Settings,
    void: Collection[str] = (),
) -> Exit:
    with (
        open_output(out, assignment, settings.new_cases) as output,
        building(assignment, Kind(settings.sandbox)) as built,
        progress(total) as advance,
    ):
        graded = grade_class(built, entries, output, jobs=settings.jobs, void=void, on_row=advance)
    print_graded(graded, out)
    return Exit.DONE
