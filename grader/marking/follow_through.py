"""Follow-through: a part that fails after one that it needs is marked again, with that one right.

So one slip costs once. Grading, `verify` and Gradescope's entry point call this, on the host.
`check.py` cannot, since a handout holds no reference.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable
from dataclasses import replace

from grader.marking.score import mark
from grader.marking.stubs import RunSuite, Stub, find_stubs
from grader.model.marks import Marks, PartResult
from grader.model.outcome import Run
from grader.model.reason import ReasonCode
from grader.model.source import functions
from grader.model.suite import Files, Part, Suite
from grader.model.text import points
from grader.model.verdict import Verdict

TIME_FACTOR = 3  # copying a call's arguments and result takes CPU time that is not the student's


def mark_following_through(
    suite: Suite,
    files: Files,
    run: Run,
    run_suite: RunSuite,
    void: Collection[str] = (),
) -> tuple[Marks, Run]:
    """The marks for a run and any second ones, and for each part the outcomes that counted.

    `run_suite` runs a solution on a suite, in a new sandbox each time.
    """
    marks = mark(suite, files, run, void)
    results = {result.id: result for result in marks.parts}
    outcomes = dict(run.parts)
    watched: set[str] = set()
    stubs: dict[str, Stub] = {}
    withheld = 0.0  # the points that follow-through would add if the stubs were only slips
    for candidates in in_rounds(suite, _parts_to_repeat(suite, files, marks)):
        # A need that has passed in an earlier round, on borrowed functions, is no stub.
        needs = {need.id for part in candidates for need in needed_by(suite, part)} - watched
        suspects = [part for part in suite.parts if part.id in needs and results[part.id].failures]
        stubs |= find_stubs(borrowing_suite(suite, ()), suspects, files, run_suite)
        watched |= needs
        certain = [id for id, stub in stubs.items() if not stub.may_be_a_slip]
        parts = [part for part in candidates if not _needs_any(suite, part, certain)]
        if not parts:
            continue
        again = borrowing_suite(suite, parts)
        second_run = run_suite(again, files)
        second_marks = mark(again, files, second_run, void)
        for part, second in zip(parts, second_marks.parts, strict=True):
            first = results[part.id]
            if second.score < first.score or part.id in second_marks.unprepared:
                continue
            if _needs_any(suite, part, stubs):
                withheld += second.score - first.score
                continue
            if suite.hidden_results == "none":
                # Hidden cases decide whether there is a second run, so none of it may be shown.
                shown = [case for case in first.cases if case.shown]
                hidden = [case for case in second.cases if not case.shown]
                second = replace(second, cases=(*shown, *hidden))
            else:
                outcomes[part.id] = second_run.parts[part.id]
            results[part.id] = replace(second, borrowed=part.borrowed)
    marks = replace(marks, parts=tuple(results.values()))
    return _with_stubs_explained(suite, marks, stubs, withheld), Run(run.prepared, outcomes)


def _with_stubs_explained(
    suite: Suite, marks: Marks, stubs: dict[str, Stub], withheld: float
) -> Marks:
    """Tell the student of the first stub. If it may be a slip and costs points, ask for review."""
    if not stubs:
        return marks
    id, (name, _) = next(iter(stubs.items()))
    if suite.hidden_results != "none":
        note = (
            f"Whatever it is given, {name} returns None, one value or its own argument, or raises "
            "an error. So it counts as unwritten, and the parts that need it were marked with it."
        )
        marks = replace(marks, notes=(*marks.notes, note))
    if not withheld:
        return marks
    doubt = (
        f"{name} behaves as a stub, but its code may be an attempt with a slip, such as a missing "
        f"return. If so, add {points(withheld)} points, which later parts earn with a right one."
    )
    parts = []
    for part in marks.parts:
        cases = []
        for case in part.cases:
            is_in_doubt = part.id == id and case in part.failures
            cases.append(case.with_doubt(ReasonCode.STUB_OR_SLIP, doubt) if is_in_doubt else case)
        parts.append(replace(part, cases=tuple(cases)))
    return replace(marks, parts=tuple(parts))


def inherited_failures(
    suite: Suite, part: Part, result: PartResult, failing: Collection[str]
) -> tuple[str, ...]:
    """The failing parts that may be why this one fails: those that it needs and did not borrow."""
    borrowed = set() if suite.hidden_results == "none" else set(result.borrowed)
    lenders = {other.id for other in suite.parts if borrowed.intersection(other.functions)}
    return tuple(need for need in part.needs if need in failing and need not in lenders)


def borrowing_suite(suite: Suite, parts: Iterable[Part]) -> Suite:
    """The suite of a second run, of these parts, each of which says what it has `borrowed`."""
    limits = replace(
        suite.limits,
        cpu_seconds=TIME_FACTOR * suite.limits.cpu_seconds,
        part_seconds=TIME_FACTOR * suite.limits.part_seconds,
    )
    return replace(suite, parts=tuple(parts), limits=limits)


def in_rounds(suite: Suite, parts: Iterable[Part]) -> list[list[Part]]:
    """The parts, in sets that may share a sandbox.

    A part's own cases are over, and their sandbox gone, before any other part borrows from it.
    """
    rounds: list[list[Part]] = []
    for part in parts:
        needed = {need.id for need in needed_by(suite, part)}
        if not rounds or any(earlier.id in needed for earlier in rounds[-1]):
            rounds.append([])
        rounds[-1].append(part)
    return rounds


def needed_by(suite: Suite, part: Part) -> list[Part]:
    """The parts that this one needs, and those that they need."""
    ids = set(part.needs)
    for earlier in reversed(suite.parts):
        if earlier.id in ids:
            ids.update(earlier.needs)
    return [earlier for earlier in suite.parts if earlier.id in ids]


def borrowing_from(part: Part, needs: Iterable[Part]) -> Part:
    """The part, set to borrow the functions of these others. It never borrows one of its own."""
    names = [name for need in needs for name in need.functions if name not in part.functions]
    return replace(part, borrowed=tuple(dict.fromkeys(names)))


def _needs_any(suite: Suite, part: Part, ids: Collection[str]) -> bool:
    return any(need.id in ids for need in needed_by(suite, part))


def _parts_to_repeat(suite: Suite, files: Files, marks: Marks) -> list[Part]:
    """The failing parts that need another failing part, each set to borrow its functions."""
    if not suite.reference or marks.import_failure:
        return []
    failing = {result.id: result for result in marks.parts if result.failures}
    parts = []
    for part in suite.parts:
        needs = [need for need in needed_by(suite, part) if need.id in failing]
        if part.id not in failing or not needs:
            continue
        # Leaving a function out is not a slip, and is not forgiven.
        if any(_is_unwritten(suite, files, need, failing[need.id]) for need in needs):
            continue
        repeated = borrowing_from(part, needs)
        if repeated.borrowed and not _is_unwritten(suite, files, part, failing[part.id]):
            parts.append(repeated)
    return parts


def _is_unwritten(suite: Suite, files: Files, part: Part, result: PartResult) -> bool:
    if all(case.verdict is Verdict.NOT_WRITTEN for case in result.cases):
        return True
    defined = functions(files.get(suite.file, ""))
    return any(name in defined and _ignores_its_arguments(defined[name]) for name in part.functions)


def _ignores_its_arguments(function: ast.FunctionDef) -> bool:
    """Whether the function has parameters and reads none of them.

    Such a function is a stub even if it crashes or loops, which leaves no call to watch.
    """
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    return bool(parameters) and parameters.isdisjoint(names)
