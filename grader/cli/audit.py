"""The `audit` command, which prints what `workflows/audit/` finds."""

from __future__ import annotations

import sys
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.printing import confirm
from grader.errors import InputError
from grader.model.text import counted, points, printable

if TYPE_CHECKING:
    from grader.workflows.audit.gaps import Gap, PartAudit
    from grader.workflows.audit.graded_class import GradedClass

MAX_NAMED = 12  # students or tests in one list


def audit(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `grade` wrote.")],
    add: Annotated[
        str | None, typer.Option(metavar="INPUT", help="Add the input with this id as a case.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Add it without asking.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many run at once.")
    ] = None,
    course: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The course, if it has moved since grading.")
    ] = None,
) -> None:
    """Find wrong work that got full marks, and so gaps in the tests. No mark changes.

    It also names tests that nearly all strong submissions fail.

    \b
    Examples:
      grader audit marks
      grader audit marks --add 3fa29c
    """
    from grader.workflows.audit.gaps import audit_part
    from grader.workflows.audit.graded_class import open_class

    if yes and not add:
        raise InputError("--yes goes with --add INPUT.")
    with open_class(folder, course, jobs) as graded:
        audits = (audit_part(graded, part) for part in graded.built.suite.parts)
        if add:
            gap = next((gap for each in audits for gap in each.gaps if gap.id == add), None)
            if gap is None:
                raise InputError(f"No input has the id {add}. `grader audit {folder}` lists them.")
            _add(graded, gap, folder, yes)
            return
        for each in audits:
            _print_part(each, folder, _class_size(graded))
        _print_strict_tests(graded)
        if graded.left_out:
            print(f"Left out, since they have no result: {counted(graded.left_out, 'student')}.")
        print("No mark has changed.")


def _class_size(graded: GradedClass) -> int:
    """How many students have work that was run."""
    return sum(len(work.marks) for work in graded.works)


def _print_part(found: PartAudit, folder: Path, students: int) -> None:
    from shlex import quote

    heading = f"{found.part.id}: {found.full_marks} of {students} with full marks"
    if not found.full_marks:
        print(f"{heading}.")
    elif not found.examples:
        print(f"{heading}, not audited, since the part has no small examples.")
    elif not found.gaps and not found.unlisted:
        print(f"{heading}, all right on {counted(found.examples, 'small example')}.")
    else:
        print(f"{heading}, tried on {counted(found.examples, 'small example')}.")
    first_in_doubt = next((gap for gap in found.gaps if gap.doubt), None)
    for gap in found.gaps:
        if gap is first_in_doubt:
            print("  The task may rule out the inputs below. Students are never shown them.")
        _print_gap(gap)
        if gap.doubt and 2 * len(gap.students) > found.full_marks:
            print("    Most of those with full marks differ from the reference here.")
        print(
            f"    If the task allows this input: grader audit {quote(str(folder))} --add {gap.id}"
        )
    if found.unlisted:
        print(f"  {found.unlisted} more failed on other inputs, or only now and then.")
    sys.stdout.flush()


def _print_gap(gap: Gap) -> None:
    wording, count = gap.example.wording, len(gap.students)
    verbs = "has full marks and is wrong" if count == 1 else "have full marks and are wrong"
    if gap.doubt:
        verbs = "has full marks and differs" if count == 1 else "have full marks and differ"
    print(f"  {count} {verbs} on this input:")
    lines = [indent(wording.code.rstrip() or gap.example.case.name, "  ")]
    label = "From the reference" if gap.doubt else "Right result"
    lines.append(f"{label}: {wording.expected.rstrip()}")
    lines.append(f"From {gap.wrong[0].students[0]}: {wording.got.rstrip()}")
    if gap.example.result.message not in ("", wording.got):
        lines.append(gap.example.result.message)
    lines.append(f"Students: {_listed(gap.students)}")
    if gap.doubt:
        lines.append(gap.doubt)
    print(indent(printable("\n".join(lines), 5000), "    "))


def _print_strict_tests(graded: GradedClass) -> None:
    from grader.workflows.audit.strict_tests import FEWEST, strict_tests

    found = strict_tests([work.scores for work in graded.works])
    if found.strong < FEWEST:
        print("Too few submissions are strong to tell whether a test asks too much.")
    elif not found.failed:
        print(f"No test looks too strict, judging by the {found.strong} strongest submissions.")
    else:
        print(f"Nearly all of the {found.strong} strongest submissions fail these tests:")
        for case, count in list(found.failed.items())[:MAX_NAMED]:
            print(printable(f"  {case}: {count} of {found.strong} fail"))
        if len(found.failed) > MAX_NAMED:
            print(f"  and {len(found.failed) - MAX_NAMED} more")
        print("  Check each against the task. Fix one that asks too much, or void it.")


def _add(graded: GradedClass, gap: Gap, folder: Path, yes: bool) -> None:
    from grader.workflows.audit.adding import plan_addition

    _print_gap(gap)
    addition = plan_addition(graded, gap)
    sort = "public" if addition.is_public else "hidden"
    marks = f"{len(addition.changes)} of {counted(_class_size(graded), 'mark')}"
    worth = f"{points(round(addition.worth, 2))} of the part's {points(gap.part.points)} points"
    print(f"It would have the weight of a typical case, and so be worth {worth}.")
    print(f"As the {sort} case {addition.case}, it would change {marks}:")
    for before, after in addition.changes:
        line = f"  {before.student.id}: {points(before.score or 0)} -> {points(after.score or 0)}"
        print(printable(line + (", to review" if after.reasons and not before.reasons else "")))
    if not yes and not (sys.stdin.isatty() and confirm(f"Add it to {addition.path}?")):
        print("Nothing was added. Give --yes to add it without being asked.")
        return
    addition.write()
    print(f"Added it to {addition.path}. No mark has changed yet.")
    print(f"Next: `grader grade {graded.built.suite.id} --out {folder}`.")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more
