"""Says how far an input strays from the tested ones, so that the safest examples are tried first.

A task may have a rule that the domain has not learnt. An input is likelier to keep it if its values
rise, fall and repeat as a test's do, or if it is one small step from a test.
"""

import re
from collections.abc import Iterable

from grader.feedback.variations.values import COLLECTIONS, Value, is_number, leaves, within, write

RISK_FACTOR = 1.5  # each risk makes an example wait as if it were so many times larger
MAX_TOKENS = 200  # in a tested input that examples are compared with
MAX_COMPARED = 50  # tested inputs, the shortest first
_TOKEN = re.compile(r"-?\d+\.?\d*|\S")


class Likeness:
    def __init__(self, tested: Iterable[Value]) -> None:
        short = [value for value in tested if len(_tokens(value)) <= MAX_TOKENS]
        self._patterns = set(map(_pattern, short))
        self._tokens = sorted(map(_tokens, short), key=len)[:MAX_COMPARED]

    def risks(self, value: Value) -> int:
        """One if no test has its pattern, and one more if it is not one step from any test."""
        tokens = _tokens(value)
        has_pattern = _pattern(value) in self._patterns
        is_near = any(_is_one_step_from(tested, tokens) for tested in self._tokens)
        return (not has_pattern) + (not is_near)


def _tokens(value: Value) -> list[str]:
    return _TOKEN.findall(write(value))


def _is_one_step_from(tested: list[str], tokens: list[str]) -> bool:
    """Whether one token has changed, or some have been left out."""
    if len(tokens) == len(tested):
        return sum(old != new for old, new in zip(tested, tokens, strict=True)) <= 1
    remaining = iter(tested)
    return all(token in remaining for token in tokens)


def _pattern(value: Value) -> tuple[object, ...]:
    """The lengths in it, the rank of each number, and which characters of each text are equal."""
    numbers = sorted(set(filter(is_number, leaves(value))))
    pattern: list[object] = []
    for each in within(value):
        if is_number(each):
            pattern.append(numbers.index(each))
        elif isinstance(each, str):
            pattern.append(tuple(map(each.index, each)))
        elif isinstance(each, COLLECTIONS):
            pattern.append(f"{len(each)} items")
        else:
            pattern.append(write(each))
    return tuple(pattern)
