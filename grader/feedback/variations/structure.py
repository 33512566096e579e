"""Finds the places in a task's inputs: each argument, its items, the fields of those, and so on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations

from grader.feedback.variations.places import Place
from grader.feedback.variations.values import COLLECTIONS, Arguments, Value, items_of

Path = tuple[object, ...]  # an argument's position, then fields, ITEM, KEY or VALUE
Found = dict[Path, list[Value]]  # the values at each place in one input

ITEM, KEY, VALUE = "*", "*key", "*value"
MAX_FIELDS = 5  # in a tuple or list that is a record
MAX_DEPTH = 6


def is_repeated(path: Path) -> bool:
    """Whether one input may have several values at this place."""
    return any(step in (ITEM, KEY, VALUE) for step in path)


class Structure:
    def __init__(self, inputs: Sequence[Arguments], known: Collection[Value]) -> None:
        """`known` are the task's own words and numbers."""
        self.known = known
        self.records: set[Path] = {()}  # places whose values have fields, and not items
        self.places: dict[Path, Place] = {}
        self._learn((), list(inputs))
        choices = [place for place in self.places.values() if place.is_choice]
        for one, other in permutations(choices, 2):
            if len(set(one.texts) & set(other.texts)) >= 2:  # such as two players' moves
                one.texts = sorted({*one.texts, *other.texts})

    def outermost(self, count: int) -> list[Path]:
        """At most `count` places, the arguments first."""
        return sorted(filter(None, self.places), key=len)[:count]

    def holds_items(self, path: Path) -> bool:
        """Whether the place has collections that are not records."""
        return path not in self.records and not self.places[path].types.isdisjoint(COLLECTIONS)

    def has_length(self, path: Path) -> bool:
        return self.holds_items(path) or str in self.places[path].types

    def values_by_place(self, arguments: Arguments) -> Found:
        found: Found = defaultdict(list)
        waiting: list[tuple[Path, Value]] = [((), arguments)]
        for path, value in waiting:
            found[path].append(value)
            if len(path) < MAX_DEPTH and isinstance(value, COLLECTIONS):
                waiting.extend(self.children(path, value))
        return dict(found)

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
        self.places[path] = Place(values, self.known, is_item)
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
            are_named = all(isinstance(key, str) and key in self.known for key in keys)
            is_alike = all(isinstance(v, dict) and v.keys() == values[0].keys() for v in values)
            is_mixed = is_alike and len({type(item) for item in values[0].values()}) > 1
            return bool(keys) and (is_mixed or (are_named and is_alike))
        length = len(values[0])
        if not 2 <= length <= MAX_FIELDS or any(len(value) != length for value in values):
            return False
        is_mixed = len({isinstance(item, str) for item in values[0]}) > 1
        is_small_tuple = isinstance(values[0], tuple) and (length <= 3 or len(values) >= 3)
        return is_mixed or is_small_tuple or (length == 2 and len(path) > 1)
