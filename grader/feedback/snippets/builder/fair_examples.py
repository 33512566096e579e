"""Keeps the examples that are fair to show, and picks a varied few of them.

It runs on the author's machine, once the reference has been tried on every candidate.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from grader.feedback.snippets.builder.rules import Aspect
from grader.feedback.snippets.builder.scripts import Script
from grader.feedback.snippets.builder.trials import Observed
from grader.feedback.snippets.guest.trees import MAX_TEXT, TOO_LARGE
from grader.feedback.snippets.host.comparison import Rule, same_value
from grader.feedback.snippets.host.observations import read_observation, verdict_on
from grader.feedback.variations.likeness import RISK_FACTOR, Likeness
from grader.feedback.variations.values import COLLECTIONS, Value, items_of, size
from grader.model.suite import digest
from grader.model.verdict import Verdict

POOL_SIZE = 200  # for one function or class
PLENTY = 60  # examples within the tested ranges
MAX_ANSWER = 250  # characters


@dataclass(frozen=True)
class Example:
    script: Script
    aspect: Aspect
    code: str
    is_wide: bool = False
    mirrored: str = ""  # the same call with its collections in the opposite order
    risks: int = 0  # ways in which it is unlike every test

    @property
    def size(self) -> float:
        caught = sum(bool(step.raised) for step in self.script[:-1])  # such lines are hard to read
        return 30 * caught + sum(6 + size(step.arguments) for step in self.script)


def mirror(script: Script) -> Script | None:
    """A single call, with the items of each argument in the opposite order."""

    def reverse(value: Value) -> Value:
        if isinstance(value, str):
            return " ".join(_backwards(value.split(" ")))
        if isinstance(value, (list, tuple, dict)):
            return type(value)(_backwards(items_of(value)))
        return value

    step = script[-1]
    arguments = tuple(map(reverse, step.arguments))
    if len(script) > 1 or repr(arguments) == repr(step.arguments):
        return None
    return (replace(step, arguments=arguments),)


def _backwards(items: list[Value]) -> list[Value]:
    """By where each first stands, so that the order changes even in 1, 2, 2, 1."""
    return sorted(items, key=items.index, reverse=True)


def is_reproduced(example: Example, observed: Observed) -> bool:
    """Whether a recorded script does the same away from its test, with no mock, file or chance."""
    step, seen = example.script[-1], observed.get(example.code, {"endless": True})
    if seen.get("endless"):
        return False
    if step.raised or "raised" in seen:
        return step.raised in seen.get("raised", ()) and not seen["early"]
    is_comparable = example.aspect.argument is None and not step.is_lazy
    return not is_comparable or bool(
        same_value(step.result, seen["value"], Rule(any_container=True))
    )


def lines_run(seen: dict[str, Any]) -> set[tuple[str, int]]:
    return {(function, line) for function, line, _ in seen.get("jumps", ())}


def situations_met(seen: dict[str, Any]) -> set[tuple[int, str]]:
    return {(place, event) for place, event in seen.get("situations", ())}


def agrees(example: Example, expected: dict[str, Any], got: dict[str, Any] | None) -> bool:
    verdict = verdict_on(read_observation(expected), read_observation(got), example.aspect.rule)
    return got is not None and verdict is Verdict.PASSED


def ignores_order(recorded: Iterable[Example], observed: Observed) -> bool:
    """Whether no test's answer depends on the order of its input.

    Then an example whose answer does has a tie in it, and no test says how ties are broken.
    """
    mirrored = [example for example in recorded if example.mirrored]
    for example in mirrored:
        if not agrees(example, observed[example.code], observed.get(example.mirrored)):
            return False
    return bool(mirrored)


def has_answer(example: Example, observed: Observed) -> bool:
    """Whether the reference ended as the script's test has it end, with a result to show."""
    seen, raised = observed.get(example.code), example.script[-1].raised
    if seen is None or seen.get("endless") or seen.get("early"):
        return False
    if seen.get("raised", [""])[0] != raised:
        return False
    if seen.get("value") == TOO_LARGE or len(seen["printed"]) >= MAX_TEXT:
        return False
    return bool(seen["jumps"]) and len(seen.get("text", "")) <= MAX_ANSWER


def trusted(
    examples: Sequence[Example], recorded: Sequence[Example], observed: Observed
) -> list[Example]:
    """Those that students may be shown, each with a count of its risks.

    On them, the reference meets only situations that it met in tests. Their lists and texts go
    beyond the tested ranges only if there are few examples within them.
    """
    tested: set[tuple[int, str]] = set()
    for example in recorded:
        tested |= situations_met(observed.get(example.code, {}))
    familiar = [e for e in examples if situations_met(observed[e.code]) <= tested]
    if sum(not example.is_wide for example in familiar) >= PLENTY:
        familiar = [e for e in familiar if not e.is_wide or _has_only_numbers(e.script)]
    return _with_risks(familiar, recorded, observed)


def _with_risks(
    examples: Sequence[Example], recorded: Sequence[Example], observed: Observed
) -> list[Example]:
    """To the risks of its arguments, one is added unless it does all that some test does."""
    likeness = Likeness(_arguments(example) for example in recorded)
    ways = {_things_done(observed[e.code]) for e in recorded if e.code in observed}
    rated = []
    for example in examples:
        done = _things_done(observed[example.code])
        is_cut_short = not any(way <= done for way in ways)
        rated.append(replace(example, risks=likeness.risks(_arguments(example)) + is_cut_short))
    return rated


def _arguments(example: Example) -> Value:
    return [step.arguments for step in example.script]


def _things_done(seen: dict[str, Any]) -> frozenset[object]:
    return frozenset(lines_run(seen) | situations_met(seen))


def _has_only_numbers(script: Script) -> bool:
    arguments = [argument for step in script for argument in step.arguments]
    return not any(isinstance(argument, (str, *COLLECTIONS)) for argument in arguments)


def pick(examples: Sequence[Example], observed: Observed, count: int = POOL_SIZE) -> list[Example]:
    """Examples that take each way through the reference, the small and safe first."""
    ways = defaultdict(list)
    for example in sorted(examples, key=_order):
        seen = observed[example.code]
        answer = seen.get("value") if isinstance(seen.get("value"), bool) else None
        way = [seen["jumps"], seen["situations"], answer, example.aspect, example.is_wide]
        ways[json.dumps(way)].append(example)
    # The smallest of each way come first, and every other pick is from among the largest.
    rounds = zip_longest(*(_from_both_ends(way) for way in ways.values()))
    picked = [example for round_ in rounds for example in round_ if example]
    # Few examples are needed to see that an argument is left as it was.
    spare = [example for example in picked if example.aspect.is_untouched][count // 5 :]
    spare_codes = {example.code for example in spare}
    picked.sort(key=lambda example: example.code in spare_codes)
    return sorted(picked[:count], key=_order)


def _order(example: Example) -> tuple[object, ...]:
    """One that is beyond the recorded ranges is shown only if all those within them pass."""
    weight = example.size * RISK_FACTOR**example.risks
    return example.aspect.is_untouched, example.is_wide, weight, example.code


def _from_both_ends(examples: Sequence[Example]) -> list[Example]:
    half = (len(examples) + 1) // 2
    larger = sorted(examples[half:], key=lambda example: digest(example.code))  # in no order
    pairs = zip_longest(examples[:half], larger)
    return [example for pair in pairs for example in pair if example]
