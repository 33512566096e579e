"""build and verify: the commands that an author runs."""

from textwrap import indent
from typing import Annotated

import typer

from grader.cli import options
from grader.cli.options import Exit, SandboxName

Jobs = Annotated[
    int | None, typer.Option(min=1, max=1024, help="The most solutions to run at once.")
]


def build(
    id: options.AnyId = None,
    course: options.CourseDir = None,
    sandbox: options.Sandbox = SandboxName.DOCKER,
    jobs: Jobs = None,
) -> None:
    """Generate the cases, and their expected outputs by running the reference.

    \b
    Example:
      grader build lab1
    """
    from grader.course.folder import find_course
    from grader.sandbox.executor import SandboxType
    from grader.workflows import build as workflow

    found = find_course(course)
    for each in [id] if id else found.ids():
        counts = workflow.build(found.assignment(each), SandboxType(sandbox), jobs)
        print(
            f"{each}: {counts.public} public cases, {counts.hidden} hidden, "
            f"{counts.examples} small examples"
        )


def verify(
    id: options.AnyId = None,
    course: options.CourseDir = None,
    sandbox: options.Sandbox = SandboxName.DOCKER,
    junit: options.Junit = None,
    summary: options.Summary = None,
    jobs: Jobs = None,
) -> None:
    """Check that right solutions pass, wrong ones fail and nothing hidden leaks.

    \b
    Examples:
      grader verify
      GRADER_SEED=7 grader verify lab1 --junit verify.xml
    """
    from grader.course.folder import find_course
    from grader.marking.ci import write_for_ci
    from grader.sandbox.executor import SandboxType
    from grader.workflows import verify as workflow

    found, checks = find_course(course), []
    if id:
        found.assignment(id)  # an unknown id is bad input, and not a failed check
    for each in [id] if id else found.ids():
        results = workflow.verify(found, each, SandboxType(sandbox), jobs)
        failed = [check for check in results if check.status != "passed"]
        for check in failed:
            print(f"{each}: FAILED: {check.name}\n{indent(check.detail, '    ')}")
        for check in results:
            if check.status == "passed" and check.detail:
                print(f"{each}: note: {check.detail}")
        print(f"{each}: {len(results) - len(failed)} of {len(results)} checks passed", flush=True)
        checks += results
    write_for_ci("grader verify", checks, junit, summary)
    if any(check.status != "passed" for check in checks):
        raise typer.Exit(Exit.CHECK_FAILED)


COMMANDS = (build, verify)
