"""The `term` command, and `export` for a term's folder. They print what `workflows/term.py` did."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.printing import say, say_list
from grader.gradebook.export_formats import FormatName


def term(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The term file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where totals and statements go.")],
) -> None:
    """Add up the assignments' marks into a total, with late days and dropped marks.

    Each assignment's own marks and reports get the late days too.

    \b
    Example:
      grader term term.toml --out term
      grader export term --to canvas --gradebook grades.csv

    \b
    where term.toml has a table for each folder that `grade` wrote:
      late_days = 3
      drop_lowest = 1
      [[assignments]]
      folder = "marks/lab1"
      weight = 10
    """
    from grader.cli.console import showing_progress
    from grader.model.text import counted
    from grader.workflows import term as workflow

    with showing_progress() as show:
        results, folder = workflow.term(file, out, show)
    doubts, missing = [], []
    for student in results.students:
        doubts += [
            f"{student.student}, {m.assignment}: {m.doubt}" for m in student.marks if m.doubt
        ]
        if ids := [mark.assignment for mark in student.marks if mark.state == "missing"]:
            missing.append(f"{student.student}: {', '.join(ids)}")
    provisional = sum(student.is_provisional for student in results.students)
    students = counted(len(results.students), "student")
    assignments = counted(len(results.assignments), "assignment")
    say(f"{results.title}: {students}, {assignments}; {provisional} provisional")
    say_list("Note:", results.remarks)
    say_list("Missing, so 0:", missing)
    say_list(
        "Matched to no student (list each under a student's `also`, or under `not_in_class`):",
        results.unjoined,
    )
    say_list("Provisional, so held back from export:", doubts)
    print(f"Totals: {folder.table}\nClass: {folder.staff_page}\nStatements: {folder.statements}")


def export_term(out: Path, to: FormatName, gradebook: Path | None, as_graded: bool) -> None:
    from grader.workflows import term as workflow

    done = workflow.export_term(out, to, gradebook, as_graded)
    filled = done.filled
    say(f"{filled.exported} of {done.students} students exported in full")
    columns = []
    for column in filled.columns:
        unscaled = "" if column.item.maximum else ", which the gradebook does not confirm"
        columns.append(f"{column.item.name}, out of {column.maximum:g}{unscaled}")
    say_list("Columns:", columns)
    if not done.had_gradebook:
        say("There is no --gradebook, so the items' names are a guess.")
    if all(column.place is not None for column in filled.columns):
        say("The total has no column. To export it, name one as `total_item` in the term file.")
    say_list("Held back:", filled.held)
    say_list("Not matched to the gradebook:", filled.unjoined)
    say_list("Check:", filled.remarks)
    say(f"Import: {done.marks_file}")
