"""Makes a part's pool out of inputs alone, for kinds whose cases are inputs with a judge."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from random import Random
from typing import Any

from grader.authoring import Case
from grader.feedback.variations.domain import Domain
from grader.feedback.variations.likeness import RISK_FACTOR, Likeness
from grader.feedback.variations.secrets import Secrets
from grader.feedback.variations.values import Arguments, Value, canonical, size, write
from grader.feedback.variations.variation_maker import Renaming, Varier
from grader.model.ending import Ending
from grader.model.pool import Series
from grader.model.suite import Part, Suite
from grader.parts.builder import Context

CANDIDATES_FOR_EACH, ATTEMPTS_FOR_EACH = 6, 30  # for each input that is wanted
MAX_COMPARED = 80  # characters


def varied(
    inputs: Sequence[Arguments],
    secrets: Secrets,
    count: int,
    repair: Callable[[Arguments], Arguments],
) -> list[Arguments]:
    """Up to `count` inputs that are like these and equal to none, the small and safe first.

    `repair` restores what a change may have broken, such as a count.
    """
    rng = Random(0)
    varier = Varier(Domain(inputs, secrets.known), secrets, rng)
    taken = set(map(_key, inputs))

    def is_fit(candidate: Arguments) -> bool:
        is_allowed = _key(candidate) not in taken and varier.domain.allows(candidate, varier.wide)
        return is_allowed and not any(map(secrets.are_in, candidate))

    chosen: list[Arguments] = []
    for is_wide, wanted in ((False, count - count // 4), (True, count // 4)):
        varier.wide = is_wide
        found: list[Arguments] = []
        for _ in range(ATTEMPTS_FOR_EACH * wanted):
            if found and rng.random() < 0.5:
                candidate = repair(varier.changed(rng.choice(found)))
            else:
                candidate = repair(varier.shrunk(rng.choice(inputs), Renaming(rng)))
            for _ in range(3):
                if is_fit(candidate):
                    taken.add(_key(candidate))
                    found.append(candidate)
                    break
                candidate = repair(varier.changed(candidate))
            if len(found) == CANDIDATES_FOR_EACH * wanted:
                break
        chosen += _picked(found, inputs, wanted, rng, secrets.known)
    return chosen


def _picked(
    found: list[Arguments],
    inputs: Sequence[Arguments],
    count: int,
    rng: Random,
    known: Collection[Value],
) -> list[Arguments]:
    """The smallest and safest few, those most like the inputs, and others by chance.

    A program that fails on a case is likeliest to fail on an input that is much like it.
    """
    likeness = Likeness(inputs)

    def weight(arguments: Arguments) -> float:
        return size(arguments) * RISK_FACTOR ** likeness.risks(arguments)

    others = sorted(found, key=weight)
    picked, others = others[: count // 3], others[count // 3 :]
    limits = sorted(number for number in known if type(number) is int and number > 1)
    for recorded in sorted(inputs, key=size)[: min(count // 2, len(others))]:
        alike = [each for each in others if _sides(each, limits) == _sides(recorded, limits)]
        nearest = max(alike or others, key=partial(_shared_text, recorded))
        others.remove(nearest)
        picked.append(nearest)
    picked += rng.sample(others, min(len(others), count - len(picked)))
    return sorted(picked, key=weight)


def _sides(arguments: Arguments, limits: Sequence[int]) -> list[tuple[bool, bool]]:
    """Whether each whole number is past each of the solution's own, and a multiple of it."""
    numbers = [each for each in arguments if type(each) is int]
    return [(number > limit, number % limit == 0) for number in numbers for limit in limits]


def _shared_text(one: Arguments, other: Arguments) -> float:
    return SequenceMatcher(None, write(one)[:MAX_COMPARED], write(other)[:MAX_COMPARED]).ratio()


def _key(arguments: Arguments) -> str:
    return write(canonical(arguments))


def answered(
    context: Context[Any],
    suite: Suite,
    part: Part,
    cases: Sequence[Case],
    is_wanted: Callable[[Any], bool] = lambda answer: True,
) -> list[Case]:
    """The cases on which the reference gives a wanted answer, and accepted solutions pass."""
    assignment, runner = context.assignment, context.runner
    examples = _of_examples(part, cases)
    if not cases:
        return []
    outcomes = runner.run(replace(suite, parts=(examples,)), assignment.reference()).parts[part.id]
    kept = []
    for case in cases:
        outcome = outcomes.get(case.name)
        if outcome and outcome.ending is Ending.RETURNED and is_wanted(outcome.value):
            kept.append(case._replace(expected=outcome.value))
    for files in assignment.accepted().values() if kept else ():
        alone = replace(suite, parts=(replace(examples, public=tuple(kept)),))
        failed = {case.name for case in runner.mark(alone, files).parts[0].failures}
        kept = [case for case in kept if case.name not in failed]
    return kept


def as_series(part: Part, cases: Sequence[Case], doubts: Mapping[str, str]) -> list[Series]:
    """A series for each reason to doubt a case. `doubts` has the reasons by the cases' names."""
    by_doubt = defaultdict(list)
    for case in cases:
        by_doubt[doubts.get(case.name, "")].append(case)
    return [Series(part.id, _of_examples(part, own), doubt=why) for why, own in by_doubt.items()]


def _of_examples(part: Part, cases: Sequence[Case]) -> Part:
    return replace(part, public=tuple(cases), hidden=(), examples=(), groups=(), needs=())
