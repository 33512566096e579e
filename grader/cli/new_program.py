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
    compare: Comparison | None
    ignore_prompts: bool
    packages: Sequence[str]
    provided: Sequence[Path]
    templates: Sequence[Path]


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
    options = Options(
        commands,
        str(given.compare or ""),
        given.ignore_prompts,
        given.packages,
        given.provided,
        given.templates,
    )
    wrote = "Wrote " + ", ".join(f"{home}/{id}" for home in HOMES) + "."
    try:
        draft, suite, trivial = new_from_io(course, id, folder, solutions, options, keep)
    except SolutionFails as error:
        if keep:
            print(f"{wrote}\n{error}\nFix that there, then run `grader verify {id}`.")
        else:
            print(f"{error}\nNothing was added. Fix that and try again, or give --keep.")
        raise typer.Exit(Exit.CHECK_FAILED) from error
    limits, used = suite.limits, draft.sources.commands
    public = sum(len(part.public) for part in suite.parts)
    hidden = sum(len(part.hidden) for part in suite.parts)
    names = " or ".join([", ".join(draft.sources.solution), *suite.alternatives])
    print(wrote)
    print(f"Cases: {public} public, {hidden} hidden. Students hand in {names}.")
    if draft.sources.provided:
        print(f"Students are given these files: {', '.join(draft.sources.provided)}.")
        print("If they should write one of them, name it with another --solution.")
    for title, command, theirs in (
        ("Build", used.build, given.build),
        ("Run", used.run, given.run),
    ):
        if command and len({part.details["run"] for part in suite.parts}) == 1:
            print(f"{title}: {command}" + ("" if theirs else "  (proposed)"))
    print(
        f"Compared by: {suite.parts[0].details['compare']}. "
        f"A case may use {limits.cpu_seconds:g} s and {limits.memory_mb} MB."
    )
    for sentence in (*draft.plan.notes, *trivial):
        print(sentence)
    if not public:
        print("To give students some inputs, list them under `public` in assignment.toml.")
    print(f"Next: `grader verify {id}`, or `grader grade {id} SUBMISSIONS --out marks`.")
