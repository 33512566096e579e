"""Lists the rules that a task's inputs might keep: each promise, at each place where it could hold.

`domain.py` keeps those that hold in every recorded input.
"""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations

from grader.feedback.variations import graphs, grids, promises, relations
from grader.feedback.variations.places import Place
from grader.feedback.variations.structure import ITEM, KEY, Found, Path, Structure, is_repeated
from grader.feedback.variations.values import COLLECTIONS, Value

Rule = Callable[[Found], bool]
Promise = Callable[[Value], bool]
Relation = Callable[[Value, Value], bool]

MAX_PLACES = 14  # between which relations are looked for
MAX_BASE = 36
MIN_NUMBERS = 3  # different ones, before they are all taken to be primes, or squares


def possible_rules(structure: Structure) -> Iterator[Rule]:
    for path in structure.places:
        if path in structure.records:
            for promise in promises.OF_FIELDS:
                yield partial(_holds_of_fields, promise, path)
        elif structure.places[path].has_one_length:
            for promise in promises.orders_within(structure.places[path].longest):
                yield partial(_holds_of_fields, promise, path)
        if path:
            for promise in _promises_of_all(structure, path):
                yield partial(_holds_of_all, promise, path)
            for promise in _promises_of_each(structure, path):
                yield partial(_holds_of_each, promise, path)
    for one, other in permutations(structure.outermost(MAX_PLACES), 2):
        first, second = structure.places[one], structure.places[other]
        if (first.numbers and second.numbers) or (first.texts and second.texts):
            yield partial(_is_among, one, other)
        for relation in _relations(structure, one, other):
            yield partial(_holds_between, relation, one, other)


def possible_hunches(structure: Structure) -> Iterator[Rule]:
    """Rules for which the tests give little evidence. Examples that break one are tried last."""
    for path, place in structure.places.items():
        if path and structure.holds_items(path):
            lengths = [len(value) for value in place.values if isinstance(value, COLLECTIONS)]
            if sum(length >= 3 for length in lengths) == 1:
                for promise in promises.OF_LONG_SEQUENCES:
                    yield partial(_holds_of_each, promise, path)


def _promises_of_all(structure: Structure, path: Path) -> Iterator[Promise]:
    """Of all the values at a place together, such as every second field of a list of pairs."""
    count = len(structure.places[path].numbers)
    if count >= MIN_NUMBERS:
        yield from promises.OF_NUMBERS
    if count > MIN_NUMBERS:
        yield from (promises.are_odd, promises.are_even)
    if is_repeated(path):
        yield from promises.OF_A_COLUMN
    if is_repeated(path) and path[:-1] in structure.records and count > MIN_NUMBERS:
        yield from promises.OF_SCORES


def _promises_of_each(structure: Structure, path: Path) -> Iterator[Promise]:
    place = structure.places[path]
    sized = [value for value in place.values if isinstance(value, (str, *COLLECTIONS))]
    if not sized or place.is_choice:
        return
    yield from promises.OF_ANY_SEQUENCE
    # Values of one or two items keep most promises anyway, so they are no evidence.
    if sum(len(value) >= 3 for value in sized) >= 2 and path not in structure.records:
        yield from promises.OF_LONG_SEQUENCES
    if len(path) == 1 and any(map(grids.has_noughts_or_crosses, sized)):
        yield grids.is_tic_tac_toe_position
    has_rows = len(path) == 1 and any(map(structure.has_length, _inner_places(structure, path)))
    if has_rows and (len(sized) > 1 or len(sized[0]) > 3):  # one small grid is no evidence
        yield from grids.PROMISES
    if any(len(inner) > len(path) + 1 for inner in _inner_places(structure, path)):
        yield from promises.OF_NESTED_VALUES
    for read in graphs.READERS if structure.holds_items(path) and len(path) == 1 else ():
        for promise in graphs.PROMISES:
            yield partial(graphs.keeps, read, promise)


def _inner_places(structure: Structure, path: Path) -> list[Path]:
    return [inner for inner in structure.places if inner[: len(path)] == path and inner != path]


def _relations(structure: Structure, one: Path, other: Path) -> Iterator[Relation]:
    first, second = structure.places[one], structure.places[other]
    if one[:-1] == other[:-1] and KEY not in (one[-1], other[-1]):
        yield operator.ne
        if (first.numbers and second.numbers) or (first.forms.apply and second.forms.apply):
            yield from (operator.le, operator.lt)
        if min(len(first.numbers), len(second.numbers)) >= MIN_NUMBERS:
            yield from (relations.divides, relations.does_not_divide, relations.are_coprime)
        if first.texts and second.texts:
            yield operator.contains
        if structure.has_length(one) and structure.has_length(other) and not first.is_choice:
            yield from relations.OF_TWO_SEQUENCES
    if int in first.types and structure.has_length(other):
        yield from (relations.is_an_index_from_the_end, relations.divides_length)
    if _may_be_a_base(first) and _may_be_a_numeral(second):
        yield relations.is_a_base_for
    if first.numbers and len(one) == 1 and structure.holds_items(other):
        yield from relations.OF_A_NUMBER_AND_A_LIST
    if one == (*other, ITEM) and structure.has_length(one):
        yield relations.are_as_long  # a square


def _may_be_a_base(place: Place) -> bool:
    return place.types == {int} and place.numbers[0] >= 2 and place.numbers[-1] <= MAX_BASE


def _may_be_a_numeral(place: Place) -> bool:
    return place.types <= {int, str} and any(map(str.isdigit, str(place.values)))


def _holds_of_all(promise: Promise, path: Path, found: Found) -> bool:
    return promise(found.get(path, []))


def _holds_of_each(promise: Promise, path: Path, found: Found) -> bool:
    return all(promise(v) for v in found.get(path, []) if isinstance(v, (str, *COLLECTIONS)))


def _holds_of_fields(promise: Promise, path: Path, found: Found) -> bool:
    return all(promise(list(v)) for v in found.get(path, []) if isinstance(v, (list, tuple)))


def _is_among(one: Path, other: Path, found: Found) -> bool:
    return all(value in found.get(other, []) for value in found.get(one, []))


def _holds_between(relation: Relation, one: Path, other: Path, found: Found) -> bool:
    firsts, seconds = found.get(one, []), found.get(other, [])
    if len(seconds) == 1:
        seconds = seconds * len(firsts)
    elif len(firsts) == 1:
        firsts = firsts * len(seconds)
    try:
        return all(map(relation, firsts, seconds))
    except TypeError:  # such as None where there may be a number
        return True
