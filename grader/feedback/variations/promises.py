"""What tasks often promise of their numbers, texts and lists, beyond types and ranges.

`rules.py` says where each promise is tried. A promise holds of a value that it does not bear on.
"""

import calendar
import math
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, pairwise, permutations

from grader.feedback.variations.values import (
    COLLECTIONS,
    Value,
    is_number,
    items_of,
    leaves,
    write,
)

MOST_PAIRED = 200  # items, among which every pair is looked at
_OPENERS = {")": "(", "]": "[", "}": "{"}


def _counts(value: Value) -> list[int]:
    """How often each item is there, the commonest first."""
    return sorted(Counter(map(write, value)).values(), reverse=True)


def numbers_in(value: Value) -> list[float]:
    """The items, if they are all numbers."""
    items = items_of(value) if isinstance(value, COLLECTIONS) else []
    return items if all(map(is_number, items)) else []


def is_sorted(values: Value, is_descending: bool = False) -> bool:
    if not isinstance(values, (list, tuple)):
        return True
    try:
        return all(a >= b if is_descending else a <= b for a, b in pairwise(values))
    except TypeError:
        return False


def is_distinct(values: Value) -> bool:
    return isinstance(values, str) or len(set(map(write, values))) == len(values)


def _is_balanced(value: Value) -> bool:
    """Whether each bracket is closed by one of its own shape, in a text or a list of tokens."""
    unclosed = []
    for token in value:
        if token in ("(", "[", "{"):
            unclosed.append(token)
        elif token in (")", "]", "}") and (not unclosed or unclosed.pop() != _OPENERS[token]):
            return False
    return not unclosed


def _are_of_one_length(values: Value) -> bool:
    return len({len(value) for value in values if isinstance(value, (str, *COLLECTIONS))}) <= 1


def _grow_by_one(rows: Value) -> bool:
    """As the rows of a triangle do."""
    lengths = [len(row) for row in rows if isinstance(row, COLLECTIONS)]
    return all(b == a + 1 for a, b in pairwise(lengths))


def _are_coprime_in_pairs(value: Value) -> bool:
    whole = [number for number in numbers_in(value)[:MOST_PAIRED] if isinstance(number, int)]
    return all(math.gcd(a, b) == 1 for a, b in combinations(whole, 2))


def _adds_up_to_one(values: Value) -> bool:
    numbers = [value for value in values if is_number(value) and abs(value) < 1e9]
    return not numbers or abs(sum(numbers) - 1) < 1e-9


def _has_majority(value: Value) -> bool:
    return not value or 2 * _counts(value)[0] > len(value)


def _has_one_mode(value: Value) -> bool:
    counts = _counts(value)
    return len(counts) < 2 or counts[0] > counts[1]


def _has_one_repeat(value: Value) -> bool:
    return not value or sum(count > 1 for count in _counts(value)) == 1


def _has_one_odd_count(value: Value) -> bool:
    return not value or sum(count % 2 for count in _counts(value)) == 1


def _has_an_item_once(value: Value) -> bool:
    return not value or _counts(value)[-1] == 1


def _has_all_but_one_item(times: int, value: Value) -> bool:
    """Whether every item is there so many times, but for one."""
    return sum(count != times for count in _counts(value)) <= 1


def _has_no_item_more_than(times: int, value: Value) -> bool:
    return not value or _counts(value)[0] <= times


def _has_two_values(value: Value) -> bool:
    return len(value) < 2 or len(_counts(value)) > 1


def _has_no_equal_neighbours(value: Value) -> bool:
    return all(a != b for a, b in pairwise(items_of(value)))


def _has_one_extreme(choose: Callable[[list[float]], float], value: Value) -> bool:
    numbers = numbers_in(value)
    return not numbers or numbers.count(choose(numbers)) == 1


def _has_a_positive_item(value: Value) -> bool:
    return max(numbers_in(value), default=1) > 0


def _has_one_outlier_in_parity(value: Value) -> bool:
    remainders = [number % 2 for number in numbers_in(value)]
    return not remainders or 1 in (remainders.count(0), remainders.count(1))


def _has_gaps(count: int, value: Value) -> bool:
    """Whether the numbers are evenly spaced once they are sorted, with up to `count` left out."""
    numbers = sorted({number for number in numbers_in(value) if isinstance(number, int)})
    if len(numbers) < 2:
        return True
    step = math.gcd(*(b - a for a, b in pairwise(numbers)))
    return (numbers[-1] - numbers[0]) // step + 1 - len(numbers) <= count


def _counts_up_from(first: int, left_out: int, value: Value) -> bool:
    """Whether the items are among those of a permutation that is `left_out` items longer."""
    numbers = numbers_in(value)
    return set(numbers) <= set(range(first, first + len(numbers) + left_out))


def _is_rotated(value: Value) -> bool:
    numbers = numbers_in(value)
    return sum(a > b for a, b in pairwise(numbers + numbers[:1])) <= 1


def _has_one_peak(value: Value) -> bool:
    rises = [a < b for a, b in pairwise(numbers_in(value))]
    return rises == sorted(rises, reverse=True)


def _is_a_mountain(value: Value) -> bool:
    numbers = numbers_in(value)
    return not numbers or (_has_one_peak(value) and max(numbers) not in (numbers[0], numbers[-1]))


def _has_no_zero_at(end: int, value: Value) -> bool:
    """As with the digits of a number, or a polynomial's coefficients. A lone zero is allowed."""
    return len(value) < 2 or items_of(value)[end] not in (0, "0")


def _is_heap(choose: Callable[[float, float], float], value: Value) -> bool:
    numbers = numbers_in(value)
    for position in range(1, len(numbers)):
        parent = numbers[(position - 1) // 2]
        if choose(parent, numbers[position]) != parent:
            return False
    return True


def _has_length_of_a_power_of_two(value: Value) -> bool:
    return isinstance(value, str) or len(value).bit_count() <= 1


def _in_order(value: Value) -> list[Value]:
    """The keys of a binary tree from left to right. A node holds one key and two subtrees."""
    if not isinstance(value, COLLECTIONS):
        return []
    fields = list(value.values() if isinstance(value, dict) else value)
    subtrees = [field for field in fields if field is None or isinstance(field, COLLECTIONS)]
    keys = [field for field in fields if field not in subtrees]
    if len(subtrees) != 2:
        return keys
    return _in_order(subtrees[0]) + keys + _in_order(subtrees[1])


def _holds_of_whole_numbers(test: Callable[[int], bool], values: Value) -> bool:
    return all(test(value) for value in values if type(value) is int)


def are_odd(values: Value) -> bool:
    return _holds_of_whole_numbers(lambda number: number % 2 == 1, values)


def are_even(values: Value) -> bool:
    return _holds_of_whole_numbers(lambda number: number % 2 == 0, values)


def _is_prime(number: int) -> bool:
    return number > 1 and all(number % n for n in range(2, min(math.isqrt(number), 1000) + 1))


def is_date(order: tuple[int, ...], numbers: list[Value]) -> bool:
    """`order` has the positions of the day, the month and, if there is one, the year."""
    if max(order) >= len(numbers) or any(type(numbers[n]) is not int for n in order):
        return False
    day, month, year = [*(numbers[position] for position in order), 2001][:3]
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(2000 + year % 400, month)[1]


def date_orders() -> Iterator[tuple[int, ...]]:
    yield from permutations(range(3))
    yield from permutations(range(3), 2)


def _is_triangle(numbers: list[Value]) -> bool:
    return len(numbers) == 3 and all(map(is_number, numbers)) and 2 * max(numbers) < sum(numbers)


def orders_within(length: int) -> Iterator[Callable[[Value], bool]]:
    """That one item of a short list is below another, as in `[left, top, right, bottom]`."""
    for one, other in permutations(range(length if length <= 4 else 0), 2):
        yield partial(_are_in_order, operator.le, one, other)
        yield partial(_are_in_order, operator.lt, one, other)


def _are_in_order(order: Callable[..., bool], one: int, other: int, value: Value) -> bool:
    numbers = numbers_in(value)
    return len(numbers) <= max(one, other) or order(numbers[one], numbers[other])


def _halves_are_in_order(numbers: list[Value]) -> bool:
    """Whether the first half comes first, as with two times or two dates."""
    half, odd = divmod(len(numbers), 2)
    return half > 1 and not odd and bool(numbers_in(numbers)) and numbers[:half] <= numbers[half:]


Promises = list[Callable[[Value], bool]]
_ORDERS: Promises = [is_distinct, is_sorted, partial(is_sorted, is_descending=True)]

OF_ANY_SEQUENCE: Promises = [*_ORDERS, _is_balanced]
OF_A_COLUMN: Promises = [*_ORDERS, _are_of_one_length, _grow_by_one, _adds_up_to_one]
OF_SCORES: Promises = [partial(_has_one_extreme, choose) for choose in (min, max)]
OF_LONG_SEQUENCES: Promises = [
    _has_majority,
    _has_one_mode,
    _has_one_repeat,
    _has_one_odd_count,
    _has_an_item_once,
    _has_two_values,
    _has_no_equal_neighbours,
    _has_a_positive_item,
    _has_one_outlier_in_parity,
    _are_coprime_in_pairs,
    _is_rotated,
    _has_one_peak,
    _is_a_mountain,
    _has_length_of_a_power_of_two,
    *(partial(_has_all_but_one_item, times) for times in (2, 3)),
    *(partial(_has_no_item_more_than, times) for times in (1, 2)),
    *(partial(_has_no_zero_at, end) for end in (0, -1)),
    *(partial(_has_gaps, count) for count in (0, 1)),
    *OF_SCORES,
    *(partial(_is_heap, choose) for choose in (min, max)),
    *(partial(_counts_up_from, first, out) for first in (0, 1) for out in (-1, 0, 1)),
]
OF_NESTED_VALUES: Promises = [
    lambda value: is_sorted(leaves(value)),
    lambda value: is_distinct(leaves(value)),
    lambda value: is_sorted(_in_order(value)),
    lambda value: is_distinct(_in_order(value)),
]
OF_FIELDS: Promises = [
    _is_triangle,
    _halves_are_in_order,
    *(partial(is_date, order) for order in date_orders()),
]
OF_NUMBERS: Promises = [
    partial(_holds_of_whole_numbers, test)
    for test in (
        _is_prime,
        lambda number: number >= 0 and math.isqrt(number) ** 2 == number,
        lambda number: number.bit_count() == 1,
    )
]
