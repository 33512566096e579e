"""Tells a stub from a function with a slip in it, by what its calls do. Follow-through asks this.

It runs on the host. A part's own cases are run again on the submission and on the reference, with
the part's functions watched.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.model.outcome import Run
from grader.model.source import functions
from grader.model.suite import Files, Part, Suite
from grader.runner.watching import RAISES, RETURNS_CONSTANT, RETURNS_NONE

RunSuite = Callable[[Suite, Files], Run]  # in a new sandbox each time
# A function's calls, by a hash of their arguments. Each has the ways of doing no work that would
# explain what the call did, such as RETURNS_NONE: see `runner/watching.py`.
Calls = dict[str, set[str]]


_OPERATIONS = (
    ast.Compare,
    ast.BinOp,
    ast.BoolOp,
    ast.AugAssign,
    ast.For,
    ast.While,
    ast.comprehension,
)


class Stub(NamedTuple):
    """A function that behaves as if it had not been written."""

    function: str
    may_be_a_slip: bool  # its code computes something, and may only fail to return it


def find_stubs(
    suite: Suite, parts: Sequence[Part], files: Files, run_suite: RunSuite
) -> dict[str, Stub]:
    """A stub among the functions of each of these parts that has one, by the part's id.

    Whatever it is given, a stub returns None, or one value, or the same one of its arguments, or
    raises an error on purpose. It changes no argument. What it prints makes no difference.
    """
    watched = tuple(replace(part, is_watched=True) for part in parts if part.functions)
    if not watched:
        return {}
    theirs = run_suite(replace(suite, parts=watched), files)
    found = {}
    for part in watched:
        for name in part.functions:
            calls = _calls(theirs, part, name)
            if not _common_to_all(calls):
                continue
            right = run_suite(replace(suite, parts=(part,)), suite.reference)
            if _is_stub(calls, _calls(right, part, name)):
                found[part.id] = Stub(name, _computes(files.get(suite.file, ""), name))
    return found


def _computes(source: str, name: str) -> bool:
    """Whether the function's code has an operator, a loop, or a call that is not of `print`."""
    function = functions(source).get(name)
    nodes = list(ast.walk(function)) if function else []
    errors = [node.exc for node in nodes if isinstance(node, ast.Raise)]
    for node in nodes:
        if isinstance(node, ast.Call) and node not in errors and ast.unparse(node.func) != "print":
            return True
    return any(isinstance(node, _OPERATIONS) for node in nodes)


def _is_stub(calls: Calls, right_calls: Calls) -> bool:
    """Whether one way of doing no work explains all the calls, but not the reference's too."""
    alike = {arguments: right_calls[arguments] for arguments in calls.keys() & right_calls.keys()}
    also_right = _common_to_all(alike)
    idle = _common_to_all(calls) - also_right
    has_one_answer = len(alike) < 2 or any(way.startswith(RETURNS_CONSTANT) for way in also_right)
    if has_one_answer:  # so any slip would give a single wrong answer too
        idle &= {RETURNS_NONE, RAISES}
    return bool(idle)


def _calls(run: Run, part: Part, name: str) -> Calls:
    calls: Calls = {}
    if outcome := run.parts[part.id].get(name):
        for arguments, fits in outcome.value:
            calls[arguments] = calls.get(arguments, set(fits)) & set(fits)
    return calls


def _common_to_all(calls: Calls) -> set[str]:
    return set.intersection(*calls.values()) if calls else set()
