"""What tasks often promise of their inputs, beyond types and ranges.

`domain.py` keeps each of these that holds in every recorded input. Any of them may be given a
value of any type, and holds of one that it does not bear on.
"""

import calendar
import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, pairwise, permutations

from grader.feedback.variations.values import COLLECTIONS, Value, is_number, items_of, write

_MOST_PAIRED = 200  # items, among which every pair is looked at


def _counts(value: Value) -> list[int]:
    """How often each item is there, the commonest first."""
    return sorted(Counter(map(write, value)).values(), reverse=True)


def _numbers(value: Value) -> list[float]:
    """The items, if they are all numbers."""
    items = items_of(value) if isinstance(value, COLLECTIONS) else []
    return items if all(map(is_number, items)) else []


def has_majority(value: Value) -> bool:
    return not value or 2 * _counts(value)[0] > len(value)


def has_one_mode(value: Value) -> bool:
    counts = _counts(value)
    return len(counts) < 2 or counts[0] > counts[1]


def has_one_odd_item_out(value: Value) -> bool:
    return not value or sum(count % 2 for count in _counts(value)) == 1


def has_one_repeat(value: Value) -> bool:
    return not value or sum(count > 1 for count in _counts(value)) == 1


def has_two_values(value: Value) -> bool:
    return len(value) < 2 or len(_counts(value)) > 1


def has_one_extreme(choose: Callable[[list[float]], float], value: Value) -> bool:
    numbers = _numbers(value)
    return not numbers or numbers.count(choose(numbers)) == 1


def lacks_one_number(first: int, value: Value) -> bool:
    """Whether the items count up from `first`, with one left out."""
    numbers = _numbers(value)
    return set(numbers) <= set(range(first, first + len(numbers) + 1))


def is_permutation(first: int, value: Value) -> bool:
    numbers = _numbers(value)
    return set(numbers) <= set(range(first, first + len(numbers)))


def is_rotated(value: Value) -> bool:
    numbers = _numbers(value)
    return sum(a > b for a, b in pairwise(numbers + numbers[:1])) <= 1


def has_one_peak(value: Value) -> bool:
    rises = [a < b for a, b in pairwise(_numbers(value))]
    return rises == sorted(rises, reverse=True)


def is_acyclic(value: Value) -> bool:
    waiting = _edges(value)
    while waiting:
        starts = {start for start, _ in waiting}
        inner = [edge for edge in waiting if edge[1] in starts]
        if len(inner) == len(waiting):
            return False
        waiting = inner
    return True


def is_connected(value: Value) -> bool:
    edges = _edges(value)
    if not edges:
        return not isinstance(value, dict) or len(value) < 2 or not _is_graph(value)
    reached, size = {edges[0][0]}, 0
    while size < len(reached):
        size = len(reached)
        reached.update(*(edge for edge in edges if not reached.isdisjoint(edge)))
    keys = map(write, value) if isinstance(value, dict) else ()
    return reached.issuperset(keys) and all(edge[0] in reached for edge in edges)


def _is_graph(value: dict[Value, Value]) -> bool:
    return all(isinstance(neighbours, COLLECTIONS) for neighbours in value.values())


def _edges(value: Value) -> list[tuple[str, str]]:
    """Those of a dict of neighbours."""
    if not isinstance(value, dict) or not _is_graph(value) or len(value) > _MOST_PAIRED:
        return []
    edges = []
    for start, neighbours in value.items():
        for each in items_of(neighbours):
            edges.append((write(start), write(each[0] if type(each) is tuple and each else each)))
    return edges


def _pairs_adding_to(total: Value, value: Value) -> int | None:
    numbers = _numbers(value)
    if not is_number(total) or not isinstance(value, COLLECTIONS) or len(value) > _MOST_PAIRED:
        return None
    return sum(a + b == total for a, b in combinations(numbers, 2))


def is_sum_of_a_pair(total: Value, value: Value) -> bool:
    return _pairs_adding_to(total, value) != 0


def is_sum_of_at_most_one_pair(total: Value, value: Value) -> bool:
    return (_pairs_adding_to(total, value) or 0) <= 1


def divides_length(number: Value, value: Value) -> bool:
    return bool(number) and len(value) % number == 0


def divides(number: Value, other: Value) -> bool:
    return bool(number and other % number == 0)


def are_coprime(number: Value, other: Value) -> bool:
    return math.gcd(number, other) == 1


def takes_turns(first: str, second: str, cells: Value) -> bool:
    """Whether a board has as many marks of the first player as of the second, or one more."""
    marks = [cell.upper() for cell in cells if isinstance(cell, str)]
    return marks.count(first) - marks.count(second) in (0, 1)


def _holds_of_whole_numbers(test: Callable[[int], bool], values: Value) -> bool:
    return all(test(value) for value in values if type(value) is int)


def _is_prime(number: int) -> bool:
    return number > 1 and all(number % n for n in range(2, min(math.isqrt(number), 1000) + 1))


def is_date(order: tuple[int, ...], numbers: list[Value]) -> bool:
    """`order` has the positions of the day, the month and, if there is one, the year."""
    if max(order) >= len(numbers) or any(type(numbers[n]) is not int for n in order):
        return False
    day, month, year = [*(numbers[position] for position in order), 2000][:3]
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(2000 + year % 400, month)[1]


def date_orders() -> Iterator[tuple[int, ...]]:
    yield from permutations(range(3))
    yield from permutations(range(3), 2)


def is_triangle(numbers: list[Value]) -> bool:
    return len(numbers) == 3 and all(map(is_number, numbers)) and 2 * max(numbers) < sum(numbers)


# Of one collection or text.
OF_EACH: list[Callable[[Value], bool]] = [
    *(has_majority, has_one_mode, has_one_odd_item_out, has_one_repeat, has_two_values),
    *(partial(has_one_extreme, max), partial(has_one_extreme, min)),
    *(partial(test, first) for test in (lacks_one_number, is_permutation) for first in (0, 1)),
    *(is_rotated, has_one_peak, is_acyclic, is_connected),
]
# Of all the numbers at one place.
OF_NUMBERS: list[Callable[[Value], bool]] = [
    partial(_holds_of_whole_numbers, test)
    for test in (
        _is_prime,
        lambda number: number % 2 == 1,
        lambda number: number % 2 == 0,
        lambda number: number >= 0 and math.isqrt(number) ** 2 == number,
        lambda number: number.bit_count() == 1,
    )
]
