"""Learns how the measures of an input bound each other.

One form of rule, `greater - lesser >= gap`, says that an index is within its list, that a tree has
one edge fewer than it has vertices, that a maze has one start, and that X moves before O.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

from grader.feedback.variations.measures import Kind, Measure, measures_of
from grader.feedback.variations.structure import Found, Structure

MIN_INPUTS = 3  # before a measure is taken to be fixed, or to follow another
MAX_OFFSET = 2  # between two measures that follow each other

Span = tuple[float, float]
ZERO = Measure(Kind.TOTAL, (), lambda values: [0])


class Bound(NamedTuple):
    greater: Measure
    lesser: Measure
    gap: float


class Counter(NamedTuple):
    """An argument that always equals a size or a total, plus an offset."""

    position: int
    counted: Measure
    offset: float


class Bounds:
    def __init__(self, structure: Structure, recorded: Sequence[Found]) -> None:
        self._bounds: list[Bound] = []
        self.counters: list[Counter] = []
        spans = {}
        for measure in measures_of(structure):
            spans[measure] = [measure.span(found) for found in recorded]
            self._bounds += _limits_of(measure, [span for span in spans[measure] if span])
        for one, other in permutations(spans, 2):
            pairs = [(a, b) for a, b in zip(spans[one], spans[other], strict=True) if a and b]
            if pairs:
                self._compare(one, other, pairs)

    def hold(self, found: Found) -> bool:
        span_of = cache(lambda measure: measure.span(found))
        for greater, lesser, gap in self._bounds:
            above, below = span_of(greater), span_of(lesser)
            if above and below and above[0] - below[1] < gap:
                return False
        return True

    def counts_in(self, found: Found) -> Iterator[tuple[int, int]]:
        """The position of each argument that counts something, and the value that it must have."""
        for position, counted, offset in self.counters:
            if span := counted.span(found):
                yield position, round(span[0] + offset)

    def _compare(self, one: Measure, other: Measure, pairs: list[tuple[Span, Span]]) -> None:
        least = min(above[0] - below[1] for above, below in pairs)
        most = max(above[1] - below[0] for above, below in pairs)
        firsts, seconds = map(set, zip(*pairs, strict=True))
        both_vary = len(pairs) >= MIN_INPUTS and len(firsts) > 1 and len(seconds) > 1
        if {one.kind, other.kind} & {Kind.LEAD, Kind.MARK}:
            return
        if both_vary and least == most and abs(least) <= MAX_OFFSET:
            self._bounds.append(Bound(one, other, least))
            position = one.path[0] if one.is_argument else None
            if isinstance(position, int) and other.kind is Kind.SIZE:
                self.counters.append(Counter(position, other, least))
        elif one.kind is other.kind is Kind.COUNT:
            if both_vary and one.path == other.path and least >= -1 and most <= 1:
                self._bounds.append(Bound(one, other, least))
        elif least >= 0 and _may_limit(one, other):
            self._bounds.append(Bound(one, other, int(least >= 1)))
        elif least == -1 and both_vary and one.kind is Kind.SIZE and other.is_argument:
            self._bounds.append(Bound(one, other, -1))


def _may_limit(greater: Measure, lesser: Measure) -> bool:
    """Whether a task might say that the one is at least the other."""
    if greater.path == lesser.path or Kind.COUNT in (greater.kind, lesser.kind):
        return False
    if lesser.kind is Kind.TOTAL:  # a start plus a length is within a list, or a sum in a budget
        if lesser.path == ():
            return greater.kind is Kind.SIZE
        is_of_another_list = greater.path[:1] not in ((), lesser.path[:1])
        return is_of_another_list and (greater.kind is Kind.TOTAL or greater.is_argument)
    if greater.kind is Kind.TOTAL:  # as an amount is within the sum of a list
        return lesser.is_argument and greater.path != ()
    if lesser.kind is Kind.SIZE:
        return greater.kind is Kind.SIZE and greater.path[0] != lesser.path[0]
    return greater.kind is Kind.SIZE or greater.is_argument or lesser.is_argument


def _limits_of(measure: Measure, spans: list[Span]) -> Iterator[Bound]:
    """The bounds of one measure by itself. Those of values and lengths are kept by `Place`."""
    if len(spans) < MIN_INPUTS or measure.kind is Kind.VALUE:
        return
    least, most = min(low for low, _ in spans), max(high for _, high in spans)
    if least == most:
        yield Bound(measure, ZERO, least)
        yield Bound(ZERO, measure, -most)
    elif measure.kind in (Kind.COUNT, Kind.LEAD):
        if least >= 0:
            yield Bound(measure, ZERO, min(least, 1))
        if measure.kind is Kind.COUNT and most == 1:
            yield Bound(ZERO, measure, -1)
