"""demo and doctor: the commands that show what the grader does on this machine."""

import shlex
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli import options
from grader.cli.options import Exit
from grader.cli.printing import confirm
from grader.cli.site import DEFAULT_PORT, serve

if TYPE_CHECKING:
    from grader.workflows.demo import Demo


def demo(
    id: options.AnyId = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where it goes.")] = Path("demo"),
    course: options.CourseDir = None,
) -> None:
    """Grade a generated class for the course's assignments, and offer its site.

    Outside a course it starts a small one of its own.

    \b
    Examples:
      grader demo
      grader demo lab1 --out sample
    """
    from grader.cli.console import finish_grading, showing_progress
    from grader.workflows.demo import grade_demo, prepare_demo

    with showing_progress() as show:
        prepared = prepare_demo(course, out, show)
    code = Exit.DONE
    ids = [id] if id else prepared.ids
    for each in ids:
        with showing_progress() as show:
            graded = grade_demo(prepared, each, each == ids[0], show)
        code = max(code, finish_grading(graded))
        print(flush=True)
    print(f"The submissions were generated; they are in {prepared.submissions_folder}.")
    if ids:
        print(f"The demo's {ids[0]} has a part to mark by hand. Open the marking page with:")
        print(f"  grader review {shlex.quote(str(out / ids[0]))}")
        _offer_the_site(prepared, ids)
    raise typer.Exit(code)


def _offer_the_site(prepared: "Demo", ids: list[str]) -> None:
    """With no terminal to ask at, it only says how to start the site."""
    from grader.workflows.demo import start_demo_site

    port = _free_port()
    term_file, invitations = start_demo_site(prepared, ids, f"http://127.0.0.1:{port}")
    command = f"grader serve {shlex.quote(str(term_file))} --port {port}"
    if prepared.sandbox.value != options.SandboxName.DOCKER:
        command += f" --sandbox {prepared.sandbox.value}"
    print(f"\nThe demo has a course site too. Start it with:\n  {command}")
    print("Then open these, the second in a private window:")
    for each in invitations:
        print(f"  {each.role + ':':<12}{each.link}", flush=True)
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(typer.Abort):
            if confirm("Start the site now?", default=True):
                serve(term_file, port, sandbox=options.SandboxName(prepared.sandbox.value))


def _free_port() -> int:
    """The site's usual one, if it is free."""
    try:
        listener = socket.create_server(("127.0.0.1", DEFAULT_PORT))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        return int(listener.getsockname()[1])


def doctor(
    language: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A language to try in the sandbox, or all."),
    ] = None,
    course: options.CourseDir = None,
) -> None:
    """Test the sandbox's limits and each language, and say how to fix what fails.

    \b
    Examples:
      grader doctor
      grader doctor --language rust
    """
    from grader.cli.console import showing_progress
    from grader.workflows import doctor as workflow
    from grader.workflows.self_tests import State

    with showing_progress() as show:
        enforced = workflow.doctor(course, show)
    for probe, is_enforced in enforced.items():
        if is_enforced:
            print(f"  enforced      {probe.title}")
        else:
            print(f"  NOT ENFORCED  {probe.title}. {probe.remedy}")
    is_sound = all(enforced.values())
    for test in workflow.try_languages(course, language or ()):
        print(f"  {test.state:<12}  {test.language.name}: {test.detail}", flush=True)
        if test.is_needed and test.state is not State.WORKS:
            is_sound = False
    raise typer.Exit(Exit.DONE if is_sound else Exit.CHECK_FAILED)


COMMANDS = (demo, doctor)
