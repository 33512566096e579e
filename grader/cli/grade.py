"""grade: from a download to marks and reports."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli import options
from grader.cli.options import SandboxName


def grade(
    id: options.Id,
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="Submissions.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where marks and reports go.")],
    course: options.CourseDir = None,
    sandbox: options.Sandbox = SandboxName.DOCKER,
    jobs: Annotated[int | None, typer.Option(min=1, max=1024, help="Submissions at once.")] = None,
    new_cases: Annotated[
        bool, typer.Option("--new-cases", help="Regrade although the seed has changed.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    fail_under: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Exit with 1 if any mark is lower.")
    ] = None,
    junit: options.Junit = None,
    summary: options.Summary = None,
) -> None:
    """Grade a class, or one submission.

    \b
    Examples:
      grader grade strips submissions/ --out marks
      grader grade strips search.py --out marks --fail-under 100
    """
    from grader.cli.run import Settings, grade_and_print
    from grader.course.folder import find_course
    from grader.gradebook.standing import Entry
    from grader.intake.contents import contents
    from grader.intake.download import open_downloads
    from grader.intake.selection import Wanted, select
    from grader.intake.submission import Submission

    assignment = find_course(course).assignment(id)
    wanted = Wanted.of(assignment)
    settings = Settings(sandbox, jobs, new_cases, scheduler, fail_under, junit, summary)
    with open_downloads(sources, wanted, out) as download:
        chosen = ((s, select(contents(s.attempts[-1].nodes), wanted)) for s in download.students)
        entries = (Entry(Submission(s.id, c.files, s.name, c.notes, c.review)) for s, c in chosen)
        code = grade_and_print(assignment, entries, len(download.students), out, settings)
    raise typer.Exit(code)


COMMANDS = (grade,)
