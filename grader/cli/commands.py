"""The subcommands of `grader`, and its help."""

from typing import Any

import typer
from typer.core import TyperGroup

from grader import __version__
from grader.activities import doing
from grader.cli import checks, grade, handouts, machine, review, site, start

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
def grader(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Print the version."),
) -> None:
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
    context.with_resource(doing(f"Running grader {context.invoked_subcommand}"))
