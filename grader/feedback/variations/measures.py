"""The numbers that describe an input: its values, lengths, sums, counts of symbols and so on.

`bounds.py` learns how they relate to each other.
"""

import math
import operator
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial, reduce
from itertools import accumulate, combinations, pairwise, permutations

from grader.feedback.variations import graphs
from grader.feedback.variations.structure import Found, Path, Structure, is_repeated
from grader.feedback.variations.values import COLLECTIONS, Name, Value, is_number, write

MAX_PLACES = 12  # that are measured
MAX_SYMBOLS = 8  # at one place, for each of them to be counted
MAX_SORTS = 5  # of token at one place, for their order to be followed
MIN_FOR_ENDS = 4  # lists, before it is taken for a rule that they all start or end alike
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[A-Za-z]+|\S")
_OPERATORS = ("+", "-", "*", "/", "//", "%", "^")


class Kind(Enum):
    VALUE = auto()  # a number in the input
    SIZE = auto()  # a length, or how many different items or vertices there are
    TOTAL = auto()  # a sum or a product
    COUNT = auto()  # how often one symbol occurs
    LEAD = auto()  # how far one sort of token is ahead of another, as "push" is of "pop"
    MARK = auto()  # a code for one item, such as the last one, or the one that an index names


@dataclass(frozen=True, eq=False)
class Measure:
    kind: Kind
    path: Path
    take: Callable[[list[Value]], list[float]]  # from all the values at its place in one input

    @property
    def is_argument(self) -> bool:
        """Whether it is a number that is passed by itself."""
        return len(self.path) == 1 and self.take is _numbers

    def span(self, found: Found) -> tuple[float, float] | None:
        """Its least and its greatest value in an input, if it has any."""
        numbers = self.take(found.get(self.path, []))
        return (min(numbers), max(numbers)) if numbers else None


def measures_of(structure: Structure) -> Iterator[Measure]:
    paths = structure.outermost(MAX_PLACES)
    for path in paths:
        yield from _measures_at(structure, path)
        for symbol in _symbols_at(structure, path):
            yield Measure(Kind.COUNT, path, partial(_count_in_all, symbol))
            if is_repeated(path) and isinstance(symbol, str) and not symbol.isalnum():
                yield Measure(Kind.COUNT, path, partial(_count_in_each, symbol))
        for ahead, behind in permutations(_sorts_at(structure, path), 2):
            leads = partial(_leads, ahead, behind, structure.known)
            yield Measure(Kind.LEAD, path, partial(_at_every_point, leads))
            yield Measure(Kind.LEAD, path, partial(_at_the_end, leads))
    yield from _indexed_items(structure)
    for path in [(), *paths]:
        if path in structure.records:
            yield from _totals_of_fields(structure, path)


def _measures_at(structure: Structure, path: Path) -> Iterator[Measure]:
    place = structure.places[path]
    if place.numbers:
        yield Measure(Kind.VALUE, path, _numbers)
    if place.numbers and is_repeated(path):
        yield Measure(Kind.TOTAL, path, _sum)
    if structure.has_length(path) and not place.is_choice:
        yield Measure(Kind.SIZE, path, _lengths)
    if is_repeated(path):
        yield Measure(Kind.SIZE, path, _distinct_count)
    if structure.holds_items(path) and is_repeated(path):
        yield Measure(Kind.TOTAL, path, _row_sums)
    if structure.holds_items(path) and all(map(graphs.from_pairs, place.values)):
        yield Measure(Kind.SIZE, path, _vertex_counts)
    if structure.holds_items(path) and len(path) == 1 and len(place.values) >= MIN_FOR_ENDS:
        yield Measure(Kind.MARK, path, partial(_items_at, 0))
        yield Measure(Kind.MARK, path, partial(_items_at, -1))


def _indexed_items(structure: Structure) -> Iterator[Measure]:
    """The item of one argument that others name, as in `text[i]` or `grid[row][column]`."""
    arguments = [path for path in structure.outermost(MAX_PLACES) if len(path) == 1]
    numbers = [(path,) for path in arguments if structure.places[path].types == {int}]
    points = [((*path, 0), (*path, 1)) for path in arguments if path in structure.records]
    neighbours = [first + second for first, second in pairwise(numbers)]
    for path in filter(structure.has_length, arguments):
        for indices in [*numbers, *neighbours, *points]:
            yield Measure(Kind.MARK, (), partial(_indexed_item, path, indices, 0))
            places = [structure.places.get(index) for index in indices]
            if all(place and min(place.numbers, default=0) == 1 for place in places):
                yield Measure(Kind.MARK, (), partial(_indexed_item, path, indices, 1))


def _totals_of_fields(structure: Structure, path: Path) -> Iterator[Measure]:
    """Such as a start plus a length, rows times columns, or the sum of three angles."""
    fields = []
    for field in range(4):
        place = structure.places.get((*path, field))
        if place and place.types <= {int, float}:
            fields.append(field)
    for pair in combinations(fields, 2):
        yield Measure(Kind.TOTAL, path, partial(_combined, sum, pair))
        yield Measure(Kind.TOTAL, path, partial(_combined, math.prod, pair))
    if len(fields) > 2:
        yield Measure(Kind.TOTAL, path, partial(_combined, sum, tuple(fields)))


def _symbols_at(structure: Structure, path: Path) -> list[Value]:
    """What is worth counting: the marks on a board, punctuation, or a number that means "none"."""
    place = structure.places[path]
    constants = [value for value in place.values if isinstance(value, Name)]
    if constants and is_repeated(path):
        return constants if len(constants) <= MAX_SYMBOLS else []
    if place.numbers and is_repeated(path):
        return [number for number in (0, -1) if number in place.numbers]
    symbols = place.texts if place.is_choice else place.alphabet
    if place.is_choice and not is_repeated(path):
        return []
    if len(symbols) > MAX_SYMBOLS:
        symbols = [symbol for symbol in symbols if not symbol.isalnum()]
    return [symbol for symbol in symbols if symbol][:MAX_SYMBOLS]


def _sorts_at(structure: Structure, path: Path) -> list[str]:
    sorts: set[str] = set()
    for value in structure.places[path].values if structure.has_length(path) else ():
        sorts.update(_sorts_in(value, structure.known))
    return sorted(sorts) if len(sorts) <= MAX_SORTS else []


def _numbers(values: list[Value]) -> list[float]:
    return [value for value in values if is_number(value) and abs(value) < 1e18]


def _sum(values: list[Value]) -> list[float]:
    return [round(sum(_numbers(values)), 9)] if values else []


def _row_sums(rows: list[Value]) -> list[float]:
    return [total for row in rows if isinstance(row, list) for total in _sum(_numbers(row))]


def _lengths(values: list[Value]) -> list[float]:
    return [len(value) for value in values if isinstance(value, (str, *COLLECTIONS))]


def _distinct_count(values: list[Value]) -> list[float]:
    return [len(set(map(write, values)))]


def _vertex_counts(values: list[Value]) -> list[float]:
    """A list with no edges stands for one vertex."""
    return [len(graph.vertices) or 1 for graph in map(graphs.from_pairs, values) if graph]


def _followed(value: Value, steps: Iterable[Value]) -> Value:
    """`value[a][b]` for the steps a and b, or None if there is no such item."""
    try:
        return reduce(operator.getitem, steps, value)
    except (LookupError, TypeError):
        return None


def _mark(item: Value) -> list[float]:
    return [zlib.crc32(write(item).encode())]


def _items_at(end: int, values: list[Value]) -> list[float]:
    sequences = [value for value in values if isinstance(value, (list, tuple)) and value]
    return [mark for sequence in sequences for mark in _mark(sequence[end])]


def _indexed_item(
    path: Path, indices: Iterable[Path], first: int, inputs: list[Value]
) -> list[float]:
    """`first` is the number that names the first item."""
    (arguments,) = inputs
    numbers = [_followed(arguments, index) for index in indices]
    positions = [number - first if type(number) is int else number for number in numbers]
    return _mark(_followed(arguments, [*path, *positions]))


def _combined(
    combine: Callable[[list[float]], float], fields: tuple[int, ...], records: list[Value]
) -> list[float]:
    totals = []
    for record in records:
        if isinstance(record, (list, tuple)) and len(record) > max(fields):
            totals.append(round(combine(_numbers([record[field] for field in fields])), 9))
    return totals


def _count_in_each(symbol: Value, values: list[Value]) -> list[float]:
    counts: list[float] = []
    for value in values:
        are_texts = isinstance(value, str) and isinstance(symbol, str)
        counts.append(value.count(symbol) if are_texts else int(value == symbol))
    return counts


def _count_in_all(symbol: Value, values: list[Value]) -> list[float]:
    return [sum(_count_in_each(symbol, values))] if values else []


def _sorts_in(sequence: Value, known: Collection[Value]) -> list[str]:
    """The sort of each token of a text, or of each item of a list."""
    if isinstance(sequence, str):
        sequence = _TOKEN.findall(sequence)
    if not isinstance(sequence, (list, tuple)):
        return []
    return [_sort_of(token, known) for token in sequence]


def _sort_of(token: Value, known: Collection[Value]) -> str:
    """A command, such as `("push", 3)`, is of the sort of its first word."""
    if isinstance(token, tuple) and token:
        token = token[0]
    if isinstance(token, Name):
        return token.source.partition(" ")[0]
    if not isinstance(token, str):
        return "operand"
    word = token.partition(" ")[0]
    if word in _OPERATORS:
        return "operator"
    is_own_word = word.isalpha() and word in known
    is_punctuation = len(word) == 1 and not word.isalnum()
    return word if is_own_word or is_punctuation else "operand"


def _leads(ahead: str, behind: str, known: Collection[Value], sequence: Value) -> list[float]:
    sorts = _sorts_in(sequence, known)
    return list(accumulate((sort == ahead) - (sort == behind) for sort in sorts))


def _at_every_point(leads: Callable[[Value], list[float]], values: list[Value]) -> list[float]:
    return [lead for value in values for lead in leads(value)]


def _at_the_end(leads: Callable[[Value], list[float]], values: list[Value]) -> list[float]:
    return [lead for value in values for lead in leads(value)[-1:]]
