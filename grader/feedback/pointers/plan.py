"""Decides what the search for pointers is given, and reads what it found.

All that hidden cases decide is which parts and functions are looked at, as for small examples, and
whether a crash is looked for. The student is told those verdicts anyway.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from grader.model.marks import Marks, PartResult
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
    passed: Sequence[str] = ()  # those of `large` that passed when it was marked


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
    """The suite for a search for pointers: the public cases and the pools, with a `Plan`.

    `pool` has the series that are suspected. None if no failing part can be searched.
    """
    public = suite.public_only()
    results = {result.id: result for result in marks.parts}
    parts = {p.id: replace(p, borrowed=results[p.id].borrowed) for p in public.parts}
    sound_parts = [part for part in public.parts if not results[part.id].failures]
    guards = {}  # the public cases that pass, and that an edit must not break
    for part in sound_parts:
        if part.kind == "cases":
            guards[part.id] = [case.name for case in part.public]
    targets: list[Target] = []
    for id in [part.id for part in failing]:
        part, series = parts[id], [each for each in pool if each.part == id]
        if part.kind == "tests":
            parts |= {each.examples.id: each.examples for each in series}
            targets += _targets_in_tests(results[id], series)
        elif part.kind in ("cases", "program"):
            parts[id] = _with_examples_first(part, series)
            large = [case.name for case in part.public]
            others = guards if part.kind == "cases" else {}
            passed = _public_tests(results[id], also=()).get(id, [])
            targets.append(Target(id, id, large, others, others, passed=passed))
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


def _with_examples_first(part: Part, series: Sequence[Series]) -> Part:
    """The part, with the series' small examples before its own public cases."""
    examples = []
    for each in series:
        examples += [case._replace(name=f"example {case.name}") for case in each.examples.public]
    return replace(part, public=(*examples, *part.public))


def _targets_in_tests(result: PartResult, series: Sequence[Series]) -> Iterator[Target]:
    """A target for each suspected function or class of a `tests` part."""
    for position, each in enumerate(series):
        # A test that also uses a later suspect may go on failing through that one.
        excused = {name for later in series[position + 1 :] for name in later.tested_by}
        must_pass = _public_tests(result, also=set(each.tested_by) - excused)
        must_keep = _public_tests(result, also=())
        failures = [case for case in result.failures if case.name in each.tested_by]
        has_crashed = any(case.verdict is Verdict.EXCEPTION for case in failures)
        yield Target(result.id, each.examples.id, (), must_pass, must_keep, has_crashed)


def _public_tests(result: PartResult, also: Collection[str]) -> dict[str, list[str]]:
    """The public tests that pass already or are in `also`, under the part's id if there are any."""
    names = []
    for case in result.cases:
        if case.shown and (case.verdict is Verdict.PASSED or case.name in also):
            names.append(case.name)
    return {result.id: names} if names else {}


def to_show(pointers: Sequence[Pointer]) -> tuple[Pointer, ...]:
    """Each line once, with the most trusted first."""
    shown: dict[tuple[str, int], Pointer] = {}
    for pointer in sorted(pointers, key=lambda pointer: -pointer.trust):
        place = pointer.file, pointer.line
        if place in shown and pointer.edit:
            # A line that needs two edits is mended by neither alone, so staff see both.
            shown[place] = replace(shown[place], edit=f"{shown[place].edit}\n{pointer.edit}")
        elif sum(other.part == pointer.part for other in shown.values()) < MAX_SHOWN:
            shown.setdefault(place, pointer)
    return tuple(shown.values())
