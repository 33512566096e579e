"""The `export` command, which prints what `workflows/export.py` did."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from grader.cli.options import AsGraded
from grader.cli.printing import say, say_list
from grader.cli.term import export_term
from grader.errors import InputError
from grader.gradebook.export_formats import FormatName

_STALE_WORKSHEET = (
    "Marks have changed since this worksheet was first filled in. If you imported it then, Moodle "
    "will skip these rows: download a fresh worksheet, and export again with --gradebook FILE."
)


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `grade` or `term` wrote.")],
    to: Annotated[FormatName, typer.Option(case_sensitive=False, help="The LMS.")],
    gradebook: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The gradebook to fill in. By default, the roster."),
    ] = None,
    item: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The column to fill in, if there are several."),
    ] = None,
    zero_missing: Annotated[
        bool, typer.Option("--zero-missing", help="Give 0 to those who did not submit.")
    ] = False,
    open_hidden: Annotated[
        bool, typer.Option("--open-hidden", help="Pack the reports of `grade --open-hidden`.")
    ] = False,
    as_graded: AsGraded = False,
) -> None:
    """Fill in a gradebook for import, and pack the reports for return.

    \b
    Examples:
      grader export marks --to brightspace --gradebook grades.csv
      grader export marks --to canvas --item "Lab 1" --zero-missing
      grader export term --to canvas --gradebook grades.csv
    """
    from grader.gradebook.account import JOIN_ADVICE
    from grader.workflows import export as workflow

    if workflow.is_term(folder):
        if item:
            raise InputError("A term fills in many items. Name each as `item` in the term file.")
        if open_hidden:
            raise InputError("A term has no reports. Give --open-hidden an assignment's folder.")
        export_term(folder, to, gradebook, as_graded)
        return
    done = workflow.export(folder, to, gradebook, item, zero_missing, open_hidden, as_graded)
    for notice in done.notices:
        print(f"warning: {notice}", file=sys.stderr)
    filled = done.filled
    count = f"{len(filled.exported)} of {done.students} marks"
    say(f"{done.item.name}, out of {filled.maximum:g}: {count} exported")
    if not done.had_gradebook:
        say("There is no --gradebook, so marks are not scaled and the item's name is a guess.")
    elif not done.item.maximum:
        say("The gradebook does not give this item's points, so marks are not scaled.")
    say_list("Held back:", [f"{student}: {why}" for student, why in filled.held.items()])
    unjoined = [f"{student} {why}" for student, why in filled.unjoined.items()]
    say_list(f"Not matched to the gradebook ({JOIN_ADVICE}):", unjoined)
    say_list(f"Did not submit ({'0 if blank' if zero_missing else 'unchanged'}):", filled.absent)
    say_list("Check:", filled.remarks)
    say_list(_STALE_WORKSHEET, done.skipped_on_reimport)
    if not filled.exported and not (zero_missing and filled.absent):
        say("No mark was exported, so there is nothing to import.")
        return
    zip_label = "Reports, to return by hand"
    if len(done.return_by_hand) < len(filled.exported):
        zip_label = "Feedback"
        if done.feedback_advice:
            say(done.feedback_advice)
        by_hand = [f"{student}: {why}" for student, why in done.return_by_hand.items()]
        say_list("Return by hand:", by_hand)
    say(f"Import: {done.marks_file}")
    say(f"{zip_label}: {done.reports_zip}")
