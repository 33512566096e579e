"""The `login` and `push` commands, which talk to Moodle and Canvas."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.activities import doing
from grader.cli.options import AsGraded, Exit
from grader.cli.printing import say, say_list
from grader.cli.status import waiting
from grader.errors import InputError

if TYPE_CHECKING:
    from grader.workflows.push import Plan, Pushed

_DISAGREEMENT = (
    "A mark that someone changed in the LMS is never overwritten. Make the two agree, there or "
    "with a `score` adjustment, and push again."
)


def login(
    url: Annotated[str, typer.Argument(metavar="URL", help="Any page of your Moodle or Canvas.")],
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Where the browser comes back to, for Canvas.")
    ] = 8417,
) -> None:
    """Sign in to Moodle or Canvas, and keep the token in the system's keyring.

    The environment variable GRADER_TOKEN overrides the keyring.

    \b
    Example:
      grader login https://lms.example.edu
    """
    import webbrowser

    from grader.workflows import login as workflow

    def open_page(address: str) -> None:
        in_browser.enter_context(waiting())
        print(f"Open this page, and let the grader in:\n{address}", flush=True)
        if sys.stdin.isatty():
            webbrowser.open(address)

    with doing("Signing in"), ExitStack() as in_browser:
        site = workflow.login(url, port, _ask, open_page)
    say(f"Signed in to {site}. The token is in your keyring.")


def push(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `grade` or `term` wrote.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Post without asking.")] = False,
    zero_missing: Annotated[
        bool, typer.Option("--zero-missing", help="Give 0 to those who did not submit.")
    ] = False,
    as_graded: AsGraded = False,
) -> None:
    """Post marks and reports to the Moodle or Canvas assignment that they came from.

    It shows what would change, and asks. Pushing again is always safe.

    \b
    Examples:
      grader push marks
      grader push term --yes
    """
    from grader.cli.console import showing_progress
    from grader.model.text import counted
    from grader.workflows.push import carry_out
    from grader.workflows.push.destinations import planned

    with showing_progress() as show, planned(folder, zero_missing, show, as_graded) as plans:
        for _, plan in plans.by_record:
            _print_plan(plan)
        say_list("Note:", plans.remarks)
        changes = sum(len(plan.changes) for _, plan in plans.by_record)
        if not changes:
            say("There is nothing to post.")
            return
        if not yes and _ask(f"Post {counted(changes, 'mark')}? [y/N]").lower() not in ("y", "yes"):
            say("Nothing was posted. To post without being asked, give --yes.")
            raise typer.Exit(Exit.CHECK_FAILED)
        has_failed = False
        for record, plan in plans.by_record:
            pushed = carry_out(record, plan, show)
            _print_outcome(plan, pushed)
            has_failed |= bool(pushed.failed)
    if has_failed:
        print("Some marks were not posted. Run the same command again.", file=sys.stderr)
        raise typer.Exit(Exit.FAULT)


def _print_plan(plan: "Plan") -> None:
    column = plan.column
    say(
        f"{column.name}, out of {column.maximum:g}: {len(plan.changes)} to post, "
        f"{len(plan.unchanged)} already there, {len(plan.held)} held back"
    )
    say(f"To: {plan.destination.address}")
    say_list("To post:", plan.changes)
    say_list("Held back:", [f"{student}: {why}" for student, why in sorted(plan.held.items())])
    if plan.has_disagreements:
        say(_DISAGREEMENT)
    say_list("Did not submit (unchanged):", plan.absent)
    for line in column.advice:
        say(line)


def _print_outcome(plan: "Plan", pushed: "Pushed") -> None:
    say(f"{plan.column.name}: {len(pushed.delivered)} of {len(plan.changes)} posted and confirmed")
    say_list("Held back:", [f"{student}: {why}" for student, why in pushed.held.items()])
    say_list("Not posted:", [f"{student}: {why}" for student, why in pushed.failed.items()])
    if pushed.untried:
        say(f"{pushed.untried} more were not tried.")


@waiting()
def _ask(question: str, is_secret: bool = False) -> str:
    """From the terminal, or else a line of standard input. The end of the input is no answer."""
    from getpass import getpass

    try:
        if is_secret and sys.stdin.isatty():
            return getpass(f"{question}: ")
        print(f"{question}: ", end="" if sys.stdin.isatty() else "\n", flush=True)
        return sys.stdin.readline().rstrip("\r\n")
    except EOFError:
        return ""
    except UnicodeError as error:
        raise InputError("The answer is not text in this terminal's encoding.") from error
