"""`grader new --from-io`: the call to its workflow, and what it says. `start.py` calls it."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import typer

from grader.cli.options import Exit

if TYPE_CHECKING:
    from grader.course.folder import Course


class Comparison(StrEnum):
    LINES = "lines"
    TOKENS = "tokens"
    EXACT = "exact"


class ProgramOptions(NamedTuple):
    build: str
    run: str
    compare: Comparison
    ignore_prompts: bool
    packages: Sequence[str]


def new_program(
    course: "Course",
    id: str,
    folder: Path,
    solutions: Sequence[Path],
    given: ProgramOptions,
    keep: bool,
) -> None:
    from grader.course.scaffold import HOMES
    from grader.importers.from_io import Options
    from grader.languages.language import Commands
    from grader.workflows.new import SolutionFails, new_from_io

    commands = Commands(given.build, given.run)
    options = Options(commands, given.compare.value, given.ignore_prompts, given.packages)
    wrote = "Wrote " + ", ".join(f"{home}/{id}" for home in HOMES) + "."
    try:
        draft, suite, trivial = new_from_io(course, id, folder, solutions, options, keep)
    except SolutionFails as error:
        if keep:
            print(f"{wrote}\n{error}\nMend that there, then run `grader verify {id}`.")
        else:
            print(f"{error}\nNothing was added. Mend that and try again, or give --keep.")
        raise typer.Exit(Exit.CHECK_FAILED) from error
    (part,), limits, used = suite.parts, suite.limits, draft.options.commands
    print(wrote)
    print(
        f"Cases: {len(part.public)} public, {len(part.hidden)} hidden. "
        f"Students hand in {draft.file}."
    )
    if draft.provided:
        print(f"Students get these whole: {', '.join(draft.provided)}.")
        print("If they should write one of them, name it with another --solution.")
    for title, command, theirs in (
        ("Build", used.build, given.build),
        ("Run", used.run, given.run),
    ):
        if command:
            print(f"{title}: {command}" + ("" if theirs else "  (proposed)"))
    print(
        f"Compared by: {given.compare}. "
        f"A case may use {limits.cpu_seconds:g} s and {limits.memory_mb} MB."
    )
    for sentence in trivial:
        print(sentence)
    if not part.public:
        print("To give students some inputs, list them under `public` in assignment.toml.")
    print(f"Next: `grader verify {id}`, or `grader grade {id} SUBMISSIONS --out marks`.")
