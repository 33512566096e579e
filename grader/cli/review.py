"""The `review` command: it serves the marking page of `web/`. `app.py` registers it."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.status import waiting


def review(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `grade` wrote.")],
    marker: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who is marking. By default, your login name."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default=False, help="By default, any free port.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    course: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The course, if it has moved since grading.")
    ] = None,
) -> None:
    """Mark by hand, comment on code and review flagged marks, in your browser.

    Each decision is saved at once, and updates the reports and grades.csv.

    \b
    Examples:
      grader review marks
      grader review marks --marker ta1 --port 8000 --no-browser
    """
    import getpass
    import sys
    import threading
    import webbrowser

    from grader.course.folder import find_course
    from grader.web.one_marker import serve
    from grader.workflows.review.desk import MarkingDesk

    root = find_course(course).root if course else None
    desk = MarkingDesk(folder, getpass.getuser() if marker is None else marker, root)

    for notice in desk.notices:
        print(f"warning: {notice}", file=sys.stderr)

    def announce(address: str) -> None:
        serving.enter_context(waiting())
        print(address, flush=True)
        print(f"Marking {desk.outline.assignment} as {desk.marker}. Ctrl-C stops.", flush=True)
        if not no_browser:
            # A browser that runs in the terminal returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with ExitStack() as serving:
        serve(desk, port, announce)


COMMANDS = (review,)
