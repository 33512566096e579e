"""Shrinks and varies recorded inputs at random. Its callers keep those that the domain allows."""

from collections.abc import Callable, Sequence
from random import Random

from grader.feedback.variations import texts
from grader.feedback.variations.domain import Domain
from grader.feedback.variations.places import Place
from grader.feedback.variations.rearrangements import rearranged
from grader.feedback.variations.secrets import MAX_DIGITS, Secrets, digits_of
from grader.feedback.variations.structure import ITEM, KEY, VALUE, Path
from grader.feedback.variations.values import (
    COLLECTIONS,
    Arguments,
    Name,
    Value,
    is_number,
    items_of,
    leaves,
)

MAX_UNCUT = 100  # numbers and texts, in an input that is varied at its full size


class Renaming:
    """What one example puts in place of hidden values. Several calls may share it."""

    def __init__(self, rng: Random) -> None:
        self.numbers: dict[Value, Value] = {}
        self.kept: dict[int, list[int]] = {}  # by length, so that rows and parallel lists agree
        self.disguise: texts.Disguise | None = None
        self.start = rng.choice((0, 0, 0, 1, 3))  # below the lowest of the new numbers
        self.is_thorough = rng.random() < 0.4  # whether values that are no secret change too
        self.keeps_lengths = rng.random() < 0.3  # since few structures survive a cut


class Varier:
    def __init__(self, domain: Domain, secrets: Secrets, rng: Random) -> None:
        self.domain, self._secrets, self._rng = domain, secrets, rng
        self.wide = False
        self._known_numbers = sorted(value for value in secrets.known if is_number(value))
        self._known_texts = sorted(value for value in secrets.known if isinstance(value, str))
        self._alphabet = sorted({c for place in domain.places.values() for c in place.alphabet})

    def shrunk(self, arguments: Arguments, renaming: Renaming) -> Arguments:
        """A few of its items, with other values in place of the secret ones."""
        renaming.kept = {}
        is_cut = not renaming.keeps_lengths or len(leaves(arguments)) > MAX_UNCUT
        cut = self._cut((), arguments, renaming.kept) if is_cut else arguments
        if renaming.is_thorough:
            self._lower(cut, renaming)
        result: Arguments = self._rebuilt((), cut, lambda p, leaf: self._renamed(p, leaf, renaming))
        return self.domain.repaired(result)

    def changed(self, arguments: Arguments, nearby: Sequence[Value] = ()) -> Arguments:
        """The input with one small change. A value may be taken from itself, or from `nearby`."""
        if arguments and self._rng.random() < 0.35:
            result = self._rebuilt((), rearranged(arguments, self._rng), lambda _, leaf: leaf)
        else:
            result = self._change((), arguments, [*leaves(arguments), *nearby])
        return self.domain.repaired(result)

    def _cut(self, path: Path, value: Value, kept: dict[int, list[int]]) -> Value:
        place = self.domain.places.get(path)
        if place is None or not isinstance(value, COLLECTIONS):
            return value
        lengths = place.lengths[self.wide]
        if path not in self.domain.records:
            if len(value) not in kept:
                kept[len(value)] = self._positions(len(value), lengths)
            items = items_of(value)
            value = _without_dropped(value, type(value)([items[n] for n in kept[len(value)]]))
        return self._mapped(path, value, lambda child, item: self._cut(child, item, kept))

    def _positions(self, length: int, lengths: Sequence[int]) -> list[int]:
        fitting = [each for each in lengths if min(length, 1) <= each <= length][:6] or [length]
        count = self._rng.choice(fitting)
        if self._rng.random() < 0.5:
            start = self._rng.choice([0, length - count, self._rng.randint(0, length - count)])
            return list(range(start, start + count))
        return sorted(self._rng.sample(range(length), count))

    def _lower(self, arguments: Arguments, renaming: Renaming) -> None:
        """Give the whole numbers low values, in the same order and with the same signs."""
        numbers = sorted({leaf for leaf in leaves(arguments) if type(leaf) is int}, key=abs)
        last = {True: renaming.start, False: 0}
        for number in filter(None, numbers):
            last[number > 0] += self._rng.choice((1, 1, 2))
            renaming.numbers.setdefault(number, last[number > 0] * (1 if number > 0 else -1))

    def _renamed(self, path: Path, leaf: Value, renaming: Renaming) -> Value:
        place = self.domain.places.get(path)
        if place is None:
            return leaf
        if is_number(leaf):
            if leaf in renaming.numbers and place.allows(renaming.numbers[leaf], self.wide):
                return renaming.numbers[leaf]
            if self._secrets.are_in(leaf):
                renaming.numbers[leaf] = self._number(place, leaf, ())
                return renaming.numbers[leaf]
        if not isinstance(leaf, str) or place.is_choice:
            return leaf
        if place.forms.apply and (renaming.is_thorough or self._secrets.are_in(leaf)):
            return place.forms.varied(leaf, self._rng, share=self._rng.choice((0.5, 1)))
        # A secret is disguised before it is cut, or a piece of it would get through.
        if renaming.is_thorough or self._secrets.are_in(leaf):
            if renaming.disguise is None:
                known = self._secrets.known
                renaming.disguise = texts.Disguise(self._rng, known, self._alphabet)
            leaf = renaming.disguise.of(leaf)
        return leaf if renaming.keeps_lengths else self._cut_text(path, leaf, renaming.kept)

    def _cut_text(self, path: Path, text: str, kept: dict[int, list[int]]) -> str:
        lengths = self.domain.places[path].lengths[self.wide]
        if len(lengths) <= 1 or (len(path) > 1 and len(text) < 12):  # a code, or a name
            return text
        if len(text) in kept and self._rng.random() < 0.5:
            return "".join(text[position] for position in kept[len(text)])
        kept[len(text)] = self._positions(len(text), lengths)
        return text if self._rng.random() < 0.3 else texts.shortened(text, self._rng)

    def _rebuilt(self, path: Path, value: Value, change: Callable[[Path, Value], Value]) -> Value:
        if not isinstance(value, COLLECTIONS):
            return change(path, value)
        return self._mapped(path, value, lambda child, item: self._rebuilt(child, item, change))

    def _mapped(self, path: Path, value: Value, change: Callable[[Path, Value], Value]) -> Value:
        """A collection with a change made to each thing in it."""
        new = [change(child, item) for child, item in self.domain.children(path, value)]
        if not isinstance(value, dict):
            return self._holding(path, value, new)
        if path in self.domain.records:
            return dict(zip(value, new, strict=True))
        return dict(zip(new[::2], new[1::2], strict=True))

    def _change(self, path: Path, value: Value, nearby: Sequence[Value]) -> Value:
        place, rng = self.domain.places.get(path), self._rng
        if place is None:
            return value
        if path and rng.random() < 0.1:  # what another case has here, which may be of another type
            return self._recorded(path)
        if not isinstance(value, COLLECTIONS):
            return self._leaf(place, value, nearby)
        children = list(self.domain.children(path, value))
        if path not in self.domain.records and (not children or rng.random() < 0.5):
            return self._resized(path, value, nearby)
        chosen = rng.randrange(len(children)) if children else 0
        positions = iter(range(len(children)))

        def change_chosen(child: Path, item: Value) -> Value:
            return self._change(child, item, nearby) if next(positions) == chosen else item

        return self._mapped(path, value, change_chosen)

    def _recorded(self, path: Path) -> Value:
        value, renaming = self._rng.choice(self.domain.places[path].values), Renaming(self._rng)
        cut = self._cut(path, value, {})
        return self._rebuilt(path, cut, lambda at, leaf: self._renamed(at, leaf, renaming))

    def _resized(self, path: Path, value: Value, nearby: Sequence[Value]) -> Value:
        items, rng = items_of(value), self._rng
        inner = [(*path, KEY), (*path, VALUE)] if isinstance(value, dict) else [(*path, ITEM)]
        match rng.randrange(6):
            case 0 if items:
                del items[rng.randrange(len(items))]
                return _without_dropped(value, type(value)(items))
            case 1 if items:
                items.insert(rng.randint(0, len(items)), rng.choice(items))
            case 2 if items:
                rng.shuffle(items)
            case 3 if items and rng.random() < 0.3:
                items = [rng.choice(items)] * len(items)
            case _ if inner[0] in self.domain.places:
                new = [self._recorded(child) for child in inner]
                if rng.random() < 0.5:
                    new[0] = self._change(inner[0], new[0], nearby)
                items.insert(rng.randint(0, len(items)), tuple(new) if new[1:] else new[0])
        if isinstance(value, dict):
            return dict(items)
        return self._holding(path, value, items)

    def _holding(self, path: Path, collection: Value, items: list[Value]) -> Value:
        """A collection of the same type with these items, or itself if a set cannot hold them."""
        try:
            return type(collection)(self.domain.sorted_as_recorded(path, items))
        except TypeError:
            return collection

    def _leaf(self, place: Place, leaf: Value, nearby: Sequence[Value]) -> Value:
        rng = self._rng
        if is_number(leaf) and place.numbers:
            return self._number(place, leaf, nearby)
        if not isinstance(leaf, str):
            alike = [v for v in place.values if v is None or type(v) in (type(leaf), Name)]
            return rng.choice(alike or [leaf])
        others = [value for value in nearby if isinstance(value, str) and value != leaf]
        if others and rng.random() < 0.25:
            return rng.choice(others)
        if place.is_choice:
            return rng.choice(place.texts + self._known_texts if self.wide else place.texts)
        if place.forms.apply and rng.random() < 0.7:
            return place.forms.varied(leaf, rng, share=0.4)
        return texts.changed(leaf, rng, place.alphabet, self._known_texts)

    def _number(self, place: Place, old: Value, nearby: Sequence[Value]) -> Value:
        """A low number, or one beside a number that may be a boundary."""
        rng = self._rng
        low, high = (int(max(min(end, 10**6), -(10**6))) for end in place.ranges[self.wide])
        lowest = min(max(0, low), high)
        for _ in range(8):
            number: Value
            match rng.randrange(8):
                case 0 | 1:
                    number = lowest + rng.randint(-4, 9) * place.step
                case 2 if plain := [n for n in place.numbers[:50] if digits_of(n) < MAX_DIGITS]:
                    number = rng.choice(plain) + rng.choice((-1, 0, 0, 1))
                case 3 if self._known_numbers:
                    number = rng.choice(self._known_numbers)
                    number = number * rng.choice((1, 1, rng.randint(2, 24)))
                    number += rng.choice((-1, 0, 0, 1))
                case 4:
                    others = [value for value in nearby if is_number(value)]
                    number = rng.choice([n for n in others if digits_of(n) < MAX_DIGITS] or [1])
                    number += rng.choice((-1, 0, 0, 1))
                case 5:
                    number = rng.randint(max(low, lowest - 30), min(high, lowest + 60))
                case 6 if self._known_numbers:  # as 1800 is like 1900 for a leap year
                    plain = [n for n in place.numbers[:50] if digits_of(n) < MAX_DIGITS]
                    steps = rng.choice(self._known_numbers) * rng.choice((-3, -2, -1, 1, 2, 3))
                    number = rng.choice(plain or [lowest]) + steps
                case _:
                    number = rng.randint(low, high)
                    if digits_of(number) > MAX_DIGITS:
                        number = round(number, 3 - len(str(abs(number))))
            number = self._of_recorded_type(place, number)
            if place.is_binary:
                number = int(f"{abs(number) % 64:b}")
            if place.allows(number, self.wide) and not self._secrets.are_in(number):
                return number
        return old

    def _of_recorded_type(self, place: Place, number: Value) -> Value:
        if abs(number) > 1e15:
            return 0
        if float not in place.types or (int in place.types and self._rng.random() < 0.6):
            return round(number)
        fraction = self._rng.choice((0, 0, 0.5, 0.25, self._rng.random()))
        return round(float(number + fraction), place.decimals)


def _without_dropped(before: Value, after: Value) -> Value:
    """A dict that has lost keys loses the mentions of them too, as a graph loses edges."""
    if not isinstance(before, dict):
        return after
    dropped = [key for key in before if key not in after]
    result = {}
    for key, item in after.items():
        if isinstance(item, COLLECTIONS):
            names = [
                each[0] if isinstance(each, tuple) and each else each for each in items_of(item)
            ]
            pairs = zip(items_of(item), names, strict=True)
            item = type(item)([each for each, name in pairs if name not in dropped])
        result[key] = item
    return result
