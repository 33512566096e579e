"""Infers what a task allows from the inputs that its cases use.

Whatever holds in every recorded input is taken to be a rule: a range, sortedness, a key that is
always present. Taking a coincidence for a rule costs little, since the input on which a student
fails has it too. Missing a rule would blame a student for an input that the task rules out.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import pairwise, permutations

from grader.feedback.variations import promises
from grader.feedback.variations.places import Place
from grader.feedback.variations.values import (
    COLLECTIONS,
    Arguments,
    Value,
    is_number,
    items_of,
    write,
)

Path = tuple[object, ...]  # an argument's position, then fields, ITEM, KEY or VALUE
Found = dict[Path, list[Value]]  # the values at each place in one input
Fact = partial[bool]  # of a Found. Its first argument is the test that it makes

ITEM, KEY, VALUE = "*", "*key", "*value"
MAX_FIELDS = 5  # in a tuple or list that is a record
MAX_PLACES = 14  # between which relations are looked for
MAX_DEPTH = 6


class Domain:
    def __init__(self, inputs: Sequence[Arguments], known: Collection[Value]) -> None:
        """`known` are the task's own words and numbers."""
        self._known = known
        self.records: set[Path] = {()}  # places whose values have fields, and not items
        self.places: dict[Path, Place] = {}
        self._learn((), list(inputs))
        recorded = [self._found(each) for each in inputs]
        self._facts = [fact for fact in self._candidates() if all(map(fact, recorded))]
        # In a few inputs, these hold by chance too often to be kept when ranges are stretched.
        weak = _WEAK if len(inputs) < 6 else ()
        self._firm_facts = [fact for fact in self._facts if fact.args[0] not in weak]
        self._orders: dict[Path, bool] = {}  # whether it is descending
        for path, place in self.places.items():
            for is_descending in (True, False):
                if all(_is_sorted(value, is_descending) for value in place.values):
                    self._orders[path] = is_descending

    def allows(self, arguments: Arguments, wide: bool = False) -> bool:
        found = self._found(arguments)
        for path, values in found.items():
            place = self.places.get(path)
            if path and (place is None or not all(place.allows(v, wide) for v in values)):
                return False
        return all(fact(found) for fact in (self._firm_facts if wide else self._facts))

    def sorted_as_recorded(self, path: Path, items: list[Value]) -> list[Value]:
        if path not in self._orders or path in self.records:
            return items
        try:
            return sorted(items, reverse=self._orders[path])
        except TypeError:
            return items

    def children(self, path: Path, value: Value) -> Iterator[tuple[Path, Value]]:
        if not isinstance(value, COLLECTIONS):
            return
        if path in self.records:
            for field, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield (*path, field), item
        elif isinstance(value, dict):
            for key, item in value.items():
                yield (*path, KEY), key
                yield (*path, VALUE), item
        else:
            for item in items_of(value):
                yield (*path, ITEM), item

    def _learn(self, path: Path, values: list[Value]) -> None:
        is_item = bool(path) and path[-1] in (ITEM, VALUE)
        self.places[path] = Place(values, self._known, is_item)
        if self._are_records(path, [value for value in values if isinstance(value, COLLECTIONS)]):
            self.records.add(path)
        inner = defaultdict(list)
        for value in values if len(path) < MAX_DEPTH else ():
            for child, item in self.children(path, value):
                inner[child].append(item)
        for child, items in inner.items():
            self._learn(child, items)

    def _are_records(self, path: Path, values: list[Value]) -> bool:
        if not values or any(isinstance(value, set) for value in values):
            return False
        if any(isinstance(value, dict) for value in values):
            keys = [key for value in values if isinstance(value, dict) for key in value]
            are_named = all(isinstance(key, str) and key in self._known for key in keys)
            is_alike = all(isinstance(v, dict) and v.keys() == values[0].keys() for v in values)
            is_mixed = is_alike and len({type(item) for item in values[0].values()}) > 1
            return bool(keys) and (is_mixed or (are_named and is_alike))
        length = len(values[0])
        if not 2 <= length <= MAX_FIELDS or any(len(value) != length for value in values):
            return False
        is_mixed = len({isinstance(item, str) for item in values[0]}) > 1
        is_small_tuple = isinstance(values[0], tuple) and length <= 3
        return is_mixed or is_small_tuple or (length == 2 and len(path) > 1)

    def _found(self, arguments: Arguments) -> Found:
        found: Found = defaultdict(list)
        waiting: list[tuple[Path, Value]] = [((), arguments)]
        for path, value in waiting:
            found[path].append(value)
            if len(path) < MAX_DEPTH:
                waiting.extend(self.children(path, value))
        return dict(found)

    def _candidates(self) -> Iterator[Fact]:
        paths = [path for path in self.places if path]
        for path in self.records:
            yield partial(_holds_of_fields, promises.is_triangle, path)
            for order in promises.date_orders():
                yield partial(_holds_of_fields, partial(promises.is_date, order), path)
        for path in paths:
            for test in promises.OF_NUMBERS if len(self.places[path].numbers) >= 4 else ():
                yield partial(_holds_of_all, test, path)
            if {"X", "O"} <= {text.upper() for text in self.places[path].texts}:
                yield partial(_holds_of_all, partial(promises.takes_turns, "X", "O"), path)
            is_repeated = any(step in (ITEM, KEY, VALUE) for step in path)
            for test in _OF_ALL if is_repeated else ():
                yield partial(_holds_of_all, test, path)
            if self.places[path].types & {str, *COLLECTIONS}:
                for test in _OF_EACH:
                    yield partial(_holds_of_each, test, path)
            if self.places[path].types & set(COLLECTIONS) and path not in self.records:
                for test in promises.OF_EACH if self._has_long_values(path) else ():
                    yield partial(_holds_of_each, test, path)
        for one, other in permutations(sorted(paths, key=len)[:MAX_PLACES], 2):
            yield from self._relations(one, other)

    def _has_long_values(self, path: Path) -> bool:
        """Whether there are two values of three items. Shorter ones keep most promises anyway."""
        values = self.places[path].values
        return sum(isinstance(value, COLLECTIONS) and len(value) >= 3 for value in values) >= 2

    def _relations(self, one: Path, other: Path) -> Iterator[Fact]:
        first, second = self.places[one], self.places[other]
        is_sized = bool(second.types & {str, *COLLECTIONS})
        if (first.numbers and second.numbers) or (first.texts and second.texts):
            yield partial(_is_among, one, other)
        tests: list[Callable[[Value, Value], bool]] = []
        if one[:-1] == other[:-1] and one[-1] != KEY and other[-1] != KEY:
            tests += [operator.ne]
            if first.numbers and second.numbers:
                tests += [operator.le, operator.lt]
                if min(len(first.numbers), len(second.numbers)) >= 3:
                    tests += [promises.divides, promises.are_coprime]
            if first.types & {str, *COLLECTIONS} and is_sized:
                tests += [lambda a, b: len(a) <= len(b)]
            if first.texts and second.texts:
                tests += [operator.contains]
        if int in first.types and is_sized:
            tests += [lambda a, b: a <= len(b), lambda a, b: a < len(b), _is_as_long]
            tests += [lambda a, b: a >= -len(b), promises.divides_length]
        if first.numbers and len(one) == 1 and second.types & set(COLLECTIONS):
            tests += [promises.is_sum_of_a_pair, promises.is_sum_of_at_most_one_pair]
        if one == (*other, ITEM) and first.types & {str, *COLLECTIONS}:
            tests += [lambda a, b: len(a) == len(b)]  # a square
        if len(one) == 1 and int in first.types and int in second.types and len(other) > 1:
            tests += [operator.gt, operator.ge]  # as with a number of vertices
        for test in tests:
            yield partial(_holds_between, test, one, other)


def _holds_of_all(test: Callable[[Value], bool], path: Path, found: Found) -> bool:
    return test(found.get(path, []))


def _holds_of_each(test: Callable[[Value], bool], path: Path, found: Found) -> bool:
    return all(test(v) for v in found.get(path, []) if isinstance(v, (str, *COLLECTIONS)))


def _holds_of_fields(test: Callable[[Value], bool], path: Path, found: Found) -> bool:
    return all(test(list(v)) for v in found.get(path, []) if isinstance(v, (list, tuple)))


def _is_among(one: Path, other: Path, found: Found) -> bool:
    return all(value in found.get(other, []) for value in found.get(one, []))


def _holds_between(
    test: Callable[[Value, Value], bool], one: Path, other: Path, found: Found
) -> bool:
    firsts, seconds = found.get(one, []), found.get(other, [])
    if len(seconds) == 1:
        seconds = seconds * len(firsts)
    elif len(firsts) == 1:
        firsts = firsts * len(seconds)
    try:
        return all(map(test, firsts, seconds))
    except TypeError:  # such as None where there may be a number
        return True


def _is_sorted(values: Value, is_descending: bool = False) -> bool:
    if not isinstance(values, (list, tuple)):
        return True
    try:
        return all(a >= b if is_descending else a <= b for a, b in pairwise(values))
    except TypeError:
        return False


def _is_distinct(values: Value) -> bool:
    return isinstance(values, str) or len(set(map(write, values))) == len(values)


def _are_of_one_length(values: Value) -> bool:
    return len({len(value) for value in values if isinstance(value, (str, *COLLECTIONS))}) <= 1


def _is_numbering(values: Value) -> bool:
    """Whether whole numbers leave no gap, as the numbers of vertices do."""
    whole = {value for value in values if type(value) is int}
    return not whole or max(whole) - min(whole) + 1 == len(whole)


def _adds_up_to_one(values: Value) -> bool:
    numbers = [value for value in values if is_number(value) and abs(value) < 1e9]
    return not numbers or abs(sum(numbers) - 1) < 1e-9


def _is_of_even_length(value: Value) -> bool:
    return len(value) % 2 == 0


def _is_of_odd_length(value: Value) -> bool:
    return len(value) % 2 == 1


def _is_as_long(number: int, value: Value) -> bool:
    return number == len(value)


def _is_balanced(text: Value) -> bool:
    depth = 0
    for character in text if isinstance(text, str) else "":
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return False
    return depth == 0


def _is_symmetric(value: Value) -> bool:
    """Of a matrix, or of a graph as a dict of neighbours."""
    try:
        if isinstance(value, dict):
            return all(key in value[other] for key in value for other in value[key])
        rows = [list(row) for row in value if isinstance(row, (list, tuple))]
        return rows == [list(column) for column in zip(*rows, strict=True)]
    except (TypeError, KeyError, ValueError):
        return False


# Of all the values at one place in an input, such as every second field of a list of pairs.
_OF_ALL: list[Callable[[Value], bool]] = [
    *(_is_distinct, _is_sorted, partial(_is_sorted, is_descending=True)),
    *(_are_of_one_length, _is_numbering, _adds_up_to_one),
]
_OF_EACH: list[Callable[[Value], bool]] = [
    *(_is_distinct, _is_sorted, partial(_is_sorted, is_descending=True)),
    *(_is_balanced, _is_symmetric),
    *(_is_of_even_length, _is_of_odd_length),
]
_WEAK = (_is_numbering, _is_of_even_length, _is_of_odd_length, _is_as_long)
