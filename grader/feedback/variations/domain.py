"""Infers what a task allows from the inputs that its cases use.

Whatever holds in every recorded input is taken to be a rule: a range, sortedness, a key that is
always present. Taking a coincidence for a rule costs little, since the input on which a student
fails has it too. Missing a rule would blame a student for an input that the task rules out.
"""

from collections.abc import Collection, Sequence

from grader.feedback.variations import graphs
from grader.feedback.variations.bounds import Bounds
from grader.feedback.variations.promises import is_sorted
from grader.feedback.variations.rules import possible_hunches, possible_rules
from grader.feedback.variations.structure import Path, Structure
from grader.feedback.variations.values import Arguments, Value


class Domain(Structure):
    def __init__(self, inputs: Sequence[Arguments], known: Collection[Value]) -> None:
        """`known` are the task's own words and numbers."""
        super().__init__(inputs, known)
        recorded = [self.values_by_place(each) for each in inputs]
        self._rules = [rule for rule in possible_rules(self) if all(map(rule, recorded))]
        self._hunches = [rule for rule in possible_hunches(self) if all(map(rule, recorded))]
        self._bounds = Bounds(self, recorded)
        self._orders: dict[Path, bool] = {}  # whether it is descending
        self._undirected: list[Path] = []
        for path, place in self.places.items():
            for is_descending in (True, False):
                if all(is_sorted(value, is_descending) for value in place.values):
                    self._orders[path] = is_descending
            if len(path) == 1 and all(graphs.mirrored(value) == value for value in place.values):
                self._undirected.append(path)

    def allows(self, arguments: Arguments, wide: bool = False) -> bool:
        """`wide` stretches ranges a little, and sets hunches aside. Every other rule holds."""
        found = self.values_by_place(arguments)
        for path, values in found.items():
            place = self.places.get(path)
            if path and (place is None or not all(place.allows(v, wide) for v in values)):
                return False
        rules = self._rules if wide else self._rules + self._hunches
        return all(rule(found) for rule in rules) and self._bounds.hold(found)

    def repaired(self, arguments: Arguments) -> Arguments:
        """Restore what nearly any change breaks: a graph's symmetry, or a number that counts."""
        result = list(arguments)
        for position, value in enumerate(arguments):
            if (position,) in self._undirected:
                result[position] = graphs.mirrored(value)
        if self._bounds.counters:
            found = self.values_by_place(tuple(result))
            for position, count in self._bounds.counts_in(found):
                result[position] = count
        return tuple(result)

    def sorted_as_recorded(self, path: Path, items: list[Value]) -> list[Value]:
        if path not in self._orders or path in self.records:
            return items
        try:
            return sorted(items, reverse=self._orders[path])
        except TypeError:
            return items
