"""Recognises known mistakes by how they fail, case by case, and never by their source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from grader.marking.score import Marks
from grader.marking.suite import Suite
from grader.marking.verdicts import Verdict

MATCH = 0.6  # how alike two behaviours must be, from 0 to 1
MARGIN = 0.05  # how far the best match must lead the next
PAIR_MATCH = 0.8  # two mistakes together can explain more by chance, so they must explain more
SAME_CASE = 0.4  # the likeness of two failures of one case that have different signs

Behaviour = Mapping[str, str]  # for each case of a part that was run: how it failed, or ""


@dataclass(frozen=True)
class KnownMistake:
    id: str
    title: str
    hint: str
    behaviour: Mapping[str, Behaviour]  # by part


@dataclass(frozen=True)
class Diagnosis:
    part: str
    mistake: str
    title: str
    hint: str


def behaviour(suite: Suite, marks: Marks) -> dict[str, Behaviour]:
    """How each part fails, leaving out parts that only inherit the failure of one they need."""
    failing = {part.id for part in marks.parts if part.failures}
    return {
        result.id: {
            case.name: "" if case.verdict is Verdict.PASSED else f"{case.verdict.value} {case.sign}"
            for case in result.cases
            if case.verdict is not Verdict.NOT_RUN
        }
        for part, result in zip(suite.parts, marks.parts, strict=True)
        if part.id in failing and not failing.intersection(part.needs)
    }


def diagnose(suite: Suite, marks: Marks, known: Sequence[KnownMistake]) -> tuple[Diagnosis, ...]:
    """The known mistakes that a submission makes; none where the evidence is unclear."""
    found = []
    for part, seen in behaviour(suite, marks).items():
        candidates = [mistake for mistake in known if part in mistake.behaviour]
        for mistake in _explain(seen, candidates, part):
            found.append(Diagnosis(part, mistake.id, mistake.title, mistake.hint))
    return tuple(found)


def _explain(seen: Behaviour, known: list[KnownMistake], part: str) -> Sequence[KnownMistake]:
    alone = {m.id: _likeness(seen, [m.behaviour[part]]) for m in known}
    ranked = sorted(known, key=lambda m: -alone[m.id])
    best, second, *_ = [alone[m.id] for m in ranked] + [0.0, 0.0]
    if best < 1 - MARGIN:
        pairs = [
            (_likeness(seen, [m.behaviour[part] for m in pair]), pair)
            for pair in combinations(known, 2)
            if all(_shows(seen, m.behaviour[part]) for m in pair)
        ]
        pairs.sort(key=lambda scored: -scored[0])
        top, runner_up, *_ = [score for score, _ in pairs] + [0.0, 0.0]
        if top >= max(PAIR_MATCH, best + 3 * MARGIN, runner_up + MARGIN):
            return pairs[0][1]
    return ranked[:1] if best >= max(MATCH, second + MARGIN) else []


def _shows(seen: Behaviour, mistake: Behaviour) -> bool:
    """Whether the submission fails nearly wherever the mistake does."""
    cases = [name for name, sign in mistake.items() if sign and name in seen]
    return bool(cases) and sum(bool(seen[name]) for name in cases) >= PAIR_MATCH * len(cases)


def _likeness(seen: Behaviour, mistakes: list[Behaviour]) -> float:
    """Agreement over the cases that either side fails. Too few of those prove nothing."""
    agreement, count = 0.0, 0
    for name, sign in seen.items():
        if any(name not in mistake for mistake in mistakes):
            continue
        predicted = [mistake[name] for mistake in mistakes if mistake[name]]
        if sign or predicted:
            count += 1
        if sign and predicted:
            # Where two mistakes meet in one case, any failure is to be expected.
            agreement += 1.0 if sign in predicted else PAIR_MATCH if predicted[1:] else SAME_CASE
    return agreement / count if count >= 3 else 0.0
