"""Makes a part's pool out of inputs alone, for kinds whose cases are inputs with a judge."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from grader.authoring import Case
from grader.feedback.variations.domain import Domain
from grader.feedback.variations.secrets import Secrets
from grader.feedback.variations.values import Arguments, canonical, size, write
from grader.feedback.variations.variation_maker import Renaming, Varier
from grader.model.ending import Ending
from grader.model.pool import Series
from grader.model.suite import Part, Suite
from grader.parts.builder import Context

CANDIDATES_FOR_EACH = 4  # that is wanted


def varied(
    inputs: Sequence[Arguments],
    secrets: Secrets,
    count: int,
    repair: Callable[[Arguments], Arguments],
) -> list[Arguments]:
    """Up to `count` inputs that are like these and equal to none, from small to large.

    `repair` restores what a change may have broken, such as a count.
    """
    rng = Random(0)
    varier = Varier(Domain(inputs, secrets.known), secrets, rng)
    taken = set(map(_key, inputs))
    chosen: list[Arguments] = []
    for is_wide, wanted in ((False, count - count // 4), (True, count // 4)):
        varier.wide = is_wide
        found: list[Arguments] = []
        for _ in range(6 * CANDIDATES_FOR_EACH * wanted):
            if found and rng.random() < 0.5:
                candidate = repair(varier.changed(rng.choice(found)))
            else:
                candidate = repair(varier.shrunk(rng.choice(inputs), Renaming(rng)))
            for _ in range(2):
                if _key(candidate) in taken or not varier.domain.allows(candidate, is_wide):
                    candidate = repair(varier.changed(candidate))
            is_fit = _key(candidate) not in taken and varier.domain.allows(candidate, is_wide)
            if is_fit and not any(map(secrets.are_in, candidate)):
                taken.add(_key(candidate))
                found.append(candidate)
            if len(found) == CANDIDATES_FOR_EACH * wanted:
                break
        found.sort(key=size)
        smallest, others = found[: wanted // 3], found[wanted // 3 :]
        others = rng.sample(others, min(len(others), wanted - len(smallest)))
        chosen += smallest + sorted(others, key=size)
    return chosen


def _key(arguments: Arguments) -> str:
    return write(canonical(arguments))


def answered(
    context: Context[Any],
    suite: Suite,
    part: Part,
    cases: Sequence[Case],
    is_usual: Callable[[Any], bool] = lambda answer: True,
) -> list[Series]:
    """The cases on which the reference gives a usual answer, and every accepted solution passes."""
    assignment, runner = context.assignment, context.runner
    examples = replace(part, public=tuple(cases), hidden=(), examples=(), groups=(), needs=())
    if not cases:
        return []
    outcomes = runner.run(replace(suite, parts=(examples,)), assignment.reference()).parts[part.id]
    kept = []
    for case in cases:
        outcome = outcomes.get(case.name)
        if outcome and outcome.ending is Ending.RETURNED and is_usual(outcome.value):
            kept.append(case._replace(expected=outcome.value))
    for files in assignment.accepted().values() if kept else ():
        alone = replace(suite, parts=(replace(examples, public=tuple(kept)),))
        failed = {case.name for case in runner.mark(alone, files).parts[0].failures}
        kept = [case for case in kept if case.name not in failed]
    return [Series(part.id, replace(examples, public=tuple(kept)))] if kept else []
