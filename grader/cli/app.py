"""The `grader` command: its subcommands, and how failures become messages and exit codes."""

import signal
import sys
import traceback
from typing import Any

import typer
from typer.core import TyperGroup

from grader import __version__
from grader.cli import checks, grade, handouts, machine, review, site, start
from grader.cli.options import Exit
from grader.errors import GraderFault, InputError

_BY_READER = {
    "For everyone": machine.COMMANDS,
    "For instructors": (*grade.COMMANDS, *site.COMMANDS),
    "For markers": review.COMMANDS,
    "For authors": (*start.COMMANDS, *checks.COMMANDS, *handouts.COMMANDS),
}


class _GroupedByReader(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, functions in _BY_READER.items():
            rows = []
            for name in (function.__name__ for function in functions):
                rows.append((name.ljust(width), self.commands[name].get_short_help_str(200)))
            with formatter.section(heading):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_GroupedByReader,
    epilog="Students need none of these: their handout has check.py.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for commands in _BY_READER.values():
    for command in commands:
        app.command()(command)


@app.callback(invoke_without_command=True)
def grader(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Grade programming assignments in a sandbox that never sees the answers.

    \b
    Examples:
      grader demo
      grader grade lab1 download.zip --out marks
      grader export marks --to brightspace --gradebook grades.csv
    """
    if version:
        print(__version__)
        raise typer.Exit


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="grader")
    except (InputError, GraderFault, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT if isinstance(error, InputError) else Exit.FAULT)
    except Exception:
        traceback.print_exc()
        print("error: this is a fault of the grader. Please report it.", file=sys.stderr)
        sys.exit(Exit.FAULT)
