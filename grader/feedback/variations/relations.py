"""What tasks often promise of two values together. `rules.py` says where each is tried."""

import math
import operator
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import combinations

from grader.feedback.variations.promises import MOST_PAIRED, numbers_in
from grader.feedback.variations.values import COLLECTIONS, Value, is_number, write


def _pairs_adding_to(total: Value, value: Value) -> int | None:
    numbers = numbers_in(value)
    if not is_number(total) or not isinstance(value, COLLECTIONS) or len(value) > MOST_PAIRED:
        return None
    return sum(a + b == total for a, b in combinations(numbers, 2))


def _is_sum_of_a_pair(total: Value, value: Value) -> bool:
    return _pairs_adding_to(total, value) != 0


def _is_sum_of_at_most_one_pair(total: Value, value: Value) -> bool:
    return (_pairs_adding_to(total, value) or 0) <= 1


def _is_not_below_all(number: Value, value: Value) -> bool:
    return bool(number >= min(numbers_in(value), default=number))


def _is_not_above_all(number: Value, value: Value) -> bool:
    return bool(number <= max(numbers_in(value), default=number))


def _is_absent(number: Value, value: Value) -> bool:
    return number not in value


def _has_the_items_of(one: Value, other: Value) -> bool:
    return not Counter(map(write, other)) - Counter(map(write, one))


def _share_no_item(one: Value, other: Value) -> bool:
    return set(map(write, one)).isdisjoint(map(write, other))


def _share_an_item(one: Value, other: Value) -> bool:
    return not _share_no_item(one, other)


def _is_no_longer(one: Value, other: Value) -> bool:
    return len(one) <= len(other)


def _holds_item_by_item(relation: Callable[[Value, Value], bool], one: Value, other: Value) -> bool:
    """As between a list of starts and a list of ends."""
    return len(one) == len(other) and all(map(relation, numbers_in(one), numbers_in(other)))


def _are_not_both_empty(one: Value, other: Value) -> bool:
    return bool(one or other)


def are_as_long(one: Value, other: Value) -> bool:
    return len(one) == len(other)


def is_an_index_from_the_end(number: Value, value: Value) -> bool:
    return bool(number >= -len(value))


def divides_length(number: Value, value: Value) -> bool:
    return bool(number) and len(value) % number == 0


def divides(number: Value, other: Value) -> bool:
    return is_number(other) and bool(number and other % number == 0)


def does_not_divide(number: Value, other: Value) -> bool:
    return not divides(number, other)


def is_a_base_for(number: Value, value: Value) -> bool:
    """Whether it is above each digit of a numeral, which may be a text or a number."""
    digits = re.findall("[0-9A-Za-z]", write(value))
    return all(int(digit, 36) < number for digit in digits)


def are_coprime(number: Value, other: Value) -> bool:
    return math.gcd(number, other) == 1


Relations = list[Callable[[Value, Value], bool]]

OF_TWO_SEQUENCES: Relations = [
    _is_no_longer,
    _are_not_both_empty,
    _has_the_items_of,
    _share_no_item,
    _share_an_item,
    partial(_holds_item_by_item, operator.le),
    partial(_holds_item_by_item, operator.lt),
]

OF_A_NUMBER_AND_A_LIST: Relations = [
    _is_sum_of_a_pair,
    _is_sum_of_at_most_one_pair,
    _is_not_below_all,
    _is_not_above_all,
    _is_absent,
]
