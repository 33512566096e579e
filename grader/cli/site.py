"""The `serve` and `invite` commands, for the course site of `web/site/`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from grader.cli import options
from grader.cli.options import SandboxName
from grader.cli.status import waiting

DEFAULT_PORT = 8000
TermPath = Annotated[Path, typer.Argument(metavar="TERM", help="The term file.")]


def serve(
    term: TermPath,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 means any free port.")] = (
        DEFAULT_PORT
    ),
    course: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The course, if it is not found."),
    ] = None,
    url: Annotated[
        str,
        typer.Option(metavar="BASE", show_default=False, help="Its public address."),
    ] = "",
    sandbox: options.Sandbox = SandboxName.DOCKER,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=1024, help="How many to grade at once.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run submissions on this Dask cluster.")
    ] = None,
) -> None:
    """Serve the course's site, where students hand in and staff mark.

    It listens on 127.0.0.1. People sign in with a link from `grader invite`, or from an LMS.

    \b
    Examples:
      grader serve term.toml
      grader serve term.toml --url https://marks.example.edu
    """
    from grader.course.folder import find_course
    from grader.sandbox.executor import SandboxType
    from grader.web.site import app
    from grader.workflows.site.worker import WorkerOptions

    def announce(address: str) -> None:
        serving.enter_context(waiting())
        print(address, flush=True)
        print(f"Serving {term}. Ctrl-C stops.", flush=True)

    root = find_course(course).root if course else None
    worker = WorkerOptions(root, SandboxType(sandbox), jobs, scheduler)
    with ExitStack() as serving:
        app.serve(term, port, url, worker, announce)


def invite(
    term: TermPath,
    url: Annotated[
        str, typer.Option(metavar="BASE", help="The address at which people reach the site.")
    ] = f"http://127.0.0.1:{DEFAULT_PORT}",
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this person. May be repeated.")
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Only those who have no link.")] = False,
    revoke: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="End this person's links, and sign them out."),
    ] = None,
    course: options.CourseDir = None,
) -> None:
    """Print a personal link to the site for each student and marker, as CSV.

    A link cannot be shown again. Earlier links keep working until they are revoked.

    \b
    Examples:
      grader invite term.toml --url https://marks.example.edu > links.csv
      grader invite term.toml --revoke student-07
    """
    import sys

    from grader.gradebook.sheet import sheet_text
    from grader.workflows.site import invitations

    if revoke:
        invitations.revoke(term, revoke)
        print(f"Revoked, and signed out: {', '.join(revoke)}", file=sys.stderr)
        if not only:
            return
    made = invitations.invite(term, url, course, only or (), new)
    rows = [("person", "role", "link"), *((each.person, each.role, each.link) for each in made)]
    print(sheet_text(rows).replace("\r\n", "\n"), end="")


COMMANDS = (serve, invite)
