"""The `similarity` command, which prints what `workflows/similarity.py` found."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from grader.cli import options
from grader.errors import InputError


def similarity(
    id: options.Id,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the page goes.")],
    sources: options.Sources = None,
    groups: options.Groups = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The class list, to find the teams' members."),
    ] = None,
    course: options.CourseDir = None,
) -> None:
    """Show pairs of submissions that share unusual code. No mark changes.

    A team counts as one submission. By default, the teams are those that DIR was graded with.

    \b
    Example:
      grader similarity lab1 download.zip last-term.zip --out marks
    """
    if not find_spec("copydetect"):
        raise InputError("This needs the `similarity` extra: pip install 'copydetect>=0.5'")
    from grader.course.folder import find_course
    from grader.model.text import printable
    from grader.record.inputs import InputPaths
    from grader.workflows import similarity as workflow

    inputs = InputPaths(roster=roster, teams=groups)
    found = workflow.similarity(find_course(course).assignment(id), sources or (), out, inputs)
    print(f"{found.submissions} submissions compared; pairs to look at: {len(found.pairs)}")
    for pair in found.pairs:
        students = " and ".join(side.student for side in pair.sides)
        print(printable(f"  {pair.share:4.0%} {students}"))
    for cluster in found.clusters:
        print(printable(f"{len(cluster)} similar submissions: {', '.join(cluster)}"))
    print(f"Side by side: {found.page}")
