"""Decides what the search for pointers is given, and reads what it found.

All that hidden cases decide is which parts and functions are looked at, as for small examples, and
whether a crash is looked for. The student is told those verdicts anyway.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from grader.model.marks import Marks
from grader.model.pointer import Pointer
from grader.model.pool import Series
from grader.model.suite import Part, Suite
from grader.model.verdict import Verdict

FOUND = "@pointers"
MAX_SHOWN = 3  # for one part


class Target(NamedTuple):
    """A function, a class or a program to be mended."""

    part: str  # the id of the marked part
    examples: str  # the id of the part, in the search's suite, on whose cases edits are tried
    large: Sequence[str]  # those of the cases that are public ones, and not small examples
    must_pass: Mapping[str, Sequence[str]]  # more public cases for a whole repair, by their part
    must_keep: Mapping[str, Sequence[str]]  # those of them that pass already
    has_crashed: bool = False  # a marked case that uses it raised an exception


class Plan(NamedTuple):
    runs: int
    targets: Sequence[Target]
    sound: Sequence[str]  # functions and classes that pass their own tests

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> Plan:
        runs, targets, sound = fields
        return cls(runs, [Target(*target) for target in targets], sound)


def pointing_suite(
    suite: Suite,
    marks: Marks,
    failing: Sequence[Part],
    pool: Sequence[Series],
    sound: Sequence[str],
    runs: int,
) -> Suite | None:
    """The public cases and the pools, with a plan. `pool` has the series that are suspected."""
    public = suite.public_only()
    results = {result.id: result for result in marks.parts}
    parts = {p.id: replace(p, borrowed=results[p.id].borrowed) for p in public.parts}
    sound_parts = [part for part in public.parts if not results[part.id].failures]
    guards = {p.id: [c.name for c in p.public] for p in sound_parts if p.kind == "cases"}
    targets = []
    for part in (parts[each.id] for each in failing):
        series = [each for each in pool if each.part == part.id]
        if part.kind == "tests":
            for position, each in enumerate(series):
                parts[each.examples.id] = each.examples
                excused = {name for later in series[position + 1 :] for name in later.tested_by}
                names = _to_pass(part, marks, each.tested_by, excused)
                failures = [c for c in results[part.id].failures if c.name in each.tested_by]
                has_crashed = any(case.verdict is Verdict.EXCEPTION for case in failures)
                kept = _to_pass(part, marks, (), excused)
                to_pass, to_keep = ({part.id: each} if each else {} for each in (names, kept))
                targets.append(Target(part.id, each.examples.id, (), to_pass, to_keep, has_crashed))
        elif part.kind in ("cases", "program"):
            examples = [case for each in series for case in each.examples.public]
            examples = [case._replace(name=f"example {case.name}") for case in examples]
            parts[part.id] = replace(part, public=(*examples, *part.public))
            large = [case.name for case in part.public]
            others = guards if part.kind == "cases" else {}
            targets.append(Target(part.id, part.id, large, others, others))
    if not targets:
        return None
    used = {id for target in targets for id in (target.examples, *target.must_pass)}
    sound = [*sound, *(name for part in sound_parts for name in (part.id, *part.functions))]
    return replace(
        public,
        parts=tuple(part for part in parts.values() if part.id in used),
        reference=suite.reference,
        is_pool=True,
        pointing=Plan(runs, targets, sound),
    )


def _to_pass(part: Part, marks: Marks, users: Sequence[str], excused: set[str]) -> list[str]:
    """The public tests that pass already, and those that can fail only through this subject."""
    (result,) = (each for each in marks.parts if each.id == part.id)
    names = []
    for case in result.cases:
        is_own = case.name in users and case.name not in excused
        if case.shown and (case.verdict is Verdict.PASSED or is_own):
            names.append(case.name)
    return names


def to_show(pointers: Sequence[Pointer]) -> tuple[Pointer, ...]:
    """Each line once, with those of edits that mend everything first."""
    shown: dict[tuple[str, int], Pointer] = {}
    for pointer in sorted(pointers, key=lambda pointer: pointer.is_partial or not pointer.edit):
        place = pointer.file, pointer.line
        if (
            place in shown and pointer.edit
        ):  # a line that needs two edits is mended by neither alone
            shown[place] = replace(shown[place], edit=f"{shown[place].edit}\n{pointer.edit}")
        elif sum(other.part == pointer.part for other in shown.values()) < MAX_SHOWN:
            shown.setdefault(place, pointer)
    return tuple(shown.values())
