"""The `grade` command: its options, and the call to `workflows/grade/`. `app.py` registers it."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli import options
from grader.cli.audit import audit
from grader.cli.export import export
from grader.cli.lms import login, push
from grader.cli.options import SandboxName
from grader.cli.similarity import similarity
from grader.cli.status import waiting
from grader.cli.term import term
from grader.errors import InputError


def grade(
    id: options.Id,
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="An assignment's address in Moodle or Canvas, git+URL, or downloads, folders, "
            "zips or files. With none, the work in --out is regraded.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where marks and reports go.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A class list or an exported gradebook.")
    ] = None,
    policy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The due date and late penalty.")
    ] = None,
    adjustments: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="More adjustments, besides DIR/adjustments*.csv."),
    ] = None,
    groups: options.Groups = None,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="Remove the work of a source given by mistake."),
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Give early feedback on each new attempt, until Ctrl-C.")
    ] = False,
    every: Annotated[
        float, typer.Option(metavar="SECONDS", min=1, max=86_400, help="How often --watch checks.")
    ] = 30,
    offline: Annotated[
        bool, typer.Option("--offline", help="Regrade what --out holds, and fetch nothing.")
    ] = False,
    accept_commit_times: Annotated[
        bool,
        typer.Option("--accept-commit-times", help="Trust the date in every git commit."),
    ] = False,
    open_hidden: Annotated[
        bool,
        typer.Option(
            "--open-hidden", help="Also write reports and a handout that show the hidden cases."
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be graded, and write nothing.")
    ] = False,
    course: options.CourseDir = None,
    sandbox: options.Sandbox = SandboxName.DOCKER,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=1024, help="How many to grade at once.")
    ] = None,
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

    The output folder keeps the work, the roster, the policy, the teams and the adjustments, so a
    regrade needs none of them again.

    \b
    Examples:
      grader grade lab1 'https://lms.example.edu/mod/assign/view.php?id=12' --out marks
      grader grade lab1 --out marks --watch
      grader grade lab1 download.zip --dry-run
      grader grade lab1 download.zip --out marks --roster grades.csv --policy late.toml
      grader grade lab1 --out marks
      grader grade lab1 solution.py --out marks --fail-under 100
    """
    from grader.cli.console import finish_grading, showing_progress
    from grader.course.folder import find_course
    from grader.record.inputs import InputPaths
    from grader.sandbox.executor import SandboxType
    from grader.workflows import grade as workflow
    from grader.workflows.grade.run import RunOptions

    if not (out or dry_run):
        raise InputError("Give --out DIR for the marks and reports, or --dry-run.")
    if watch and (dry_run or offline or forget or open_hidden or accept_commit_times or scheduler):
        raise InputError(
            "--watch only gives early feedback. Use the other options in a run without --watch."
        )
    if offline and sources:
        raise InputError("--offline regrades what --out holds. Give it no source.")
    assignment = find_course(course).assignment(id)
    inputs = InputPaths(roster, policy, tuple(adjustments or ()), groups)
    sources, forget = sources or [], forget or []
    if dry_run or not out:
        print(*workflow.preview(assignment, sources, out, inputs, forget, offline), sep="\n")
        return
    run_options = RunOptions(
        SandboxType(sandbox),
        jobs,
        new_cases,
        scheduler,
        open_hidden,
        forget,
        offline,
        accept_commit_times,
    )
    with showing_progress() as show:
        if watch:
            with waiting():
                workflow.watch(assignment, sources, out, inputs, run_options, every, show)
            return
        graded = workflow.grade(assignment, sources, out, inputs, run_options, show)
    code = finish_grading(graded, fail_under, junit, summary)
    if open_hidden:
        print(f"Reports and handout with the hidden cases: {graded.folder.opened}")
    print(f"Files used and not used: {graded.folder.intake_log}")
    raise typer.Exit(code)


COMMANDS = (grade, login, push, export, term, similarity, audit)
