"""Compares what a snippet did with what it did on the reference, as strictly as the tests do.

It runs beside the judge. A submission's trees may be any JSON at all.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

_SEQUENCES = ("list", "tuple")


class Rule(NamedTuple):
    """How an example is judged. It is its case's `table`."""

    # Or "kind", if many values are right; "printed"; "printed among more"; or "nothing".
    looks_at: str = "value"
    any_order: bool = False
    any_inner_order: bool = False
    any_container: bool = False  # a tuple will do for a list
    any_number_type: bool = True  # 1.0 will do for 1, and 1 for True
    any_truth: bool = False  # None will do for False
    any_spacing: bool = False  # at the ends of a text
    any_case: bool = False
    tolerance: float = 1e-9
    any_exception: bool = False
    any_message: bool = True

    @property
    def is_of_output(self) -> bool:
        return self.looks_at.startswith("printed")


def same_value(expected: Any, got: Any, rule: Rule, depth: int = 0) -> bool:
    if rule.any_truth and depth == 0 and (expected is None or type(expected) is bool):
        return bool(expected) == _is_true(got)
    if isinstance(expected, (int, float)):
        return _same_number(expected, got, rule)
    if isinstance(expected, str):
        return isinstance(got, str) and _plain(expected, rule) == _plain(got, rule)
    if not isinstance(expected, list):
        return got is None
    if got == ["object"]:
        return True  # only the test can say what the student's own object is equal to
    if not isinstance(got, list) or not got:
        return False
    if expected[0] in ("other", "object"):
        return bool(expected == got)
    is_free = rule.any_order if depth == 0 else rule.any_inner_order
    fitting = [expected[0]]
    if rule.any_container and expected[0] != "dict":
        fitting += [*_SEQUENCES, "set"] if is_free or expected[0] == "set" else _SEQUENCES
    if got[0] not in fitting or len(got) != len(expected):
        return False
    if is_free or expected[0] not in _SEQUENCES:
        return _same_in_any_order(expected[1:], got[1:], rule, depth + 1)
    pairs = zip(expected[1:], got[1:], strict=True)
    return all(same_value(one, other, rule, depth + 1) for one, other in pairs)


def same_kind(expected: Any, got: Any) -> bool:
    """Whether a value could be one of many right answers: it is not None, nor text for a number."""
    if expected is None or type(expected) is bool or got == ["object"]:
        return True
    return _kind(expected) == _kind(got)


def same_output(expected: str, got: str, rule: Rule) -> bool:
    if rule.looks_at == "printed among more":
        rest = iter(_plain(got, rule).splitlines())
        lines = _plain(expected, rule).splitlines()
        return all(any(line.strip() in other for other in rest) for line in lines if line.strip())
    if rule.any_spacing:
        return _plain(expected, rule).split() == _plain(got, rule).split()
    return _plain(expected, rule) == _plain(got, rule)


def _kind(tree: Any) -> str:
    if isinstance(tree, (int, float)):
        return "number"
    return type(tree).__name__


def _is_true(tree: Any) -> bool:
    if isinstance(tree, list):
        return len(tree) > 1 or tree in (["object"], ["too large"])
    return bool(tree)


def _same_number(expected: float, got: Any, rule: Rule) -> bool:
    if not isinstance(got, (int, float)):
        return False
    if type(got) is not type(expected) and not rule.any_number_type:
        return False
    if expected == got:
        return True
    if isinstance(expected, int) and isinstance(got, int):
        return False
    try:
        return math.isclose(expected, got, rel_tol=rule.tolerance, abs_tol=rule.tolerance)
    except OverflowError:
        return False


def _plain(text: str, rule: Rule) -> str:
    if rule.any_spacing:
        text = text.strip()
    return text.lower() if rule.any_case else text


def _same_in_any_order(expected: Sequence[Any], got: Sequence[Any], rule: Rule, depth: int) -> bool:
    unmatched = list(got)
    for item in expected:
        for position, other in enumerate(unmatched):
            if same_value(item, other, rule, depth):
                del unmatched[position]
                break
        else:
            return False
    return True
