"""What the recorded values at one place in an input have in common: a type, a range, a form.

A place is an argument, the items of an argument, one field of those items, and so on.
"""

import math
import re
import string
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from grader.feedback.variations.secrets import MAX_DIGITS, digits_of
from grader.feedback.variations.text_forms import TextForms, are_names
from grader.feedback.variations.values import COLLECTIONS, Name, Value, is_number, unique

SHORTEST_SAFE = 3  # a collection may be cut to this length, although no recorded one is so short
LONGEST_ITEMS, LONGEST_TEXT = 9, 40
LONGEST_TESTED = 24  # a longer collection is allowed at a length that a test has, up to this
# Ranges that are probably all that the task allows: a die, a weekday, a month, a minute.
_NATURAL_RANGES = ((0, 1), (1, 6), (0, 6), (1, 7), (1, 12), (0, 23), (1, 31), (0, 59))
_LIMITS = (9, 10, 12, 16, 23, 25, 31, 36, 59, 100, 255)  # past which a range is never stretched
LARGEST = 10**15
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


class Place:
    def __init__(self, values: Sequence[Value], known: Collection[Value], is_item: bool) -> None:
        """Learn from the values that the cases have at this place.

        `known` are the task's own words and numbers. `is_item` says that the values are the items
        of collections of any length.
        """
        self.values = unique(values)
        self.types = {type(value) for value in values}
        self.numbers = sorted(value for value in self.values if is_number(value))
        self.texts = [value for value in self.values if isinstance(value, str)]
        self._known, self._is_item = known, is_item
        sized = [value for value in self.values if isinstance(value, (str, *COLLECTIONS))]
        lengths = {len(value) for value in sized} or {0}
        self.shortest, self.longest = min(lengths), max(lengths)
        self._tested_lengths = sorted(length for length in lengths if length <= LONGEST_TESTED)
        self.has_one_length = len(lengths) == 1 and len(sized) >= 3
        self._length_step = _spacing(lengths) if len(sized) >= 3 else 1
        self.lengths = {wide: self._lengths(wide) for wide in (False, True)}
        self.decimals = max((_decimals(number) for number in self.numbers), default=0)
        whole = [number for number in self.numbers if isinstance(number, int)]
        self.step = math.gcd(*whole) if len(whole) >= 5 else 1
        self.is_binary = all(map(_is_binary, self.numbers)) and any(n % 10 for n in whole if n > 9)
        self.ranges = {wide: self._range(wide) for wide in (False, True) if self.numbers}
        self.forms = TextForms(self.texts)
        has_own_spelling = self.forms.are_numerals or self.forms.are_codes
        self.is_choice = self._is_choice(values) and not has_own_spelling
        self.alphabet = _alphabet(self.texts)
        # A few capitals alone are a code, such as moves, in which order matters.
        self._is_code = len(self.alphabet) <= 8 and "".join(self.alphabet).isupper()
        self._neighbours = {pair for text in self.texts for pair in self._pairs_in(text)}

    def allows(self, value: Value, wide: bool) -> bool:
        """Whether the value is enough like the recorded ones to be allowed by the task.

        `wide` stretches ranges, for when the tests have used up all that is within them.
        """
        if type(value) not in self.types:
            return False
        if is_number(value):
            low, high = self.ranges[wide]
            is_on_step = wide or isinstance(value, float) or value % self.step == 0
            is_new_zero = value == 0 and 0 not in self.numbers
            has_other_digits = self.is_binary and not _is_binary(value)
            return low <= value <= high and is_on_step and not (is_new_zero or has_other_digits)
        if isinstance(value, Name):
            return bool(re.fullmatch(r"v\d+", value.source)) or value in self.values
        if isinstance(value, str):
            return self._allows_text(value, wide)
        if isinstance(value, COLLECTIONS):
            return len(value) in self.lengths[wide]
        return value in self.values

    def _range(self, wide: bool) -> tuple[float, float]:
        """The lowest and the highest number to allow."""
        low, high = max(self.numbers[0], -LARGEST), min(self.numbers[-1], LARGEST)
        low, high = min(low, LARGEST), max(high, -LARGEST)
        has_limit = (low, high) in _NATURAL_RANGES or (low >= 0 and high < 1)
        are_years = low >= 1000 and high <= 3000
        have_one_width = len(self.numbers) >= 4 and len(str(int(low))) == len(str(int(high))) >= 3
        if are_years or (have_one_width and low > 0 and high < 10**6):
            within = _blurred(low, math.ceil), _blurred(high, math.floor)
            if within[0] < within[1]:
                return within
            return _blurred(low, math.floor), _blurred(high, math.ceil)
        if (low > 3 and (wide or self._is_item)) or digits_of(low) > MAX_DIGITS or high < 0:
            low, high = min(low, 1), max(high, -1)
        if wide and low < 0 and not (low == -1 and self._is_item):  # where -1 may mean "none"
            low -= 5
        if wide and high > 0 and not has_limit:
            next_limit = min((limit for limit in _LIMITS if limit >= high), default=math.inf)
            high = min(high + 5 + high // 4, next_limit)
        return _blurred(low, math.floor), _blurred(high, math.ceil)

    def _lengths(self, wide: bool) -> Sequence[int]:
        """The lengths to allow a text or a collection."""
        if self.has_one_length:
            return [self.shortest]
        most = LONGEST_TEXT if self.texts else LONGEST_ITEMS
        longest = self.longest + 2 if wide and self.longest else self.longest
        lengths = range(min(self.shortest, SHORTEST_SAFE), min(longest, most) + 1)
        spaced = [n for n in lengths if (n - self.shortest) % self._length_step == 0]
        return spaced + [n for n in self._tested_lengths if n > most]

    def _allows_text(self, text: str, wide: bool) -> bool:
        if text in self.texts:
            return True
        if self.is_choice:
            return wide and self._is_another_choice(text)
        if self.forms.are_numerals or self.forms.are_codes:
            return self.forms.allows(text)
        is_spelt_alike = set(text) <= set(self.alphabet)
        fits = len(text) in self.lengths[wide] and self._pairs_in(text) <= self._neighbours
        return fits and is_spelt_alike and self.forms.allows(text)

    def _is_another_choice(self, text: str) -> bool:
        """Whether the solution names it as it does the tested ones, as in a table of months."""
        if text not in self._known or not self._pairs_in(text) <= self._neighbours:
            return False
        if are_names(self.texts):
            return are_names([text])
        return len(self.texts) >= 3 and all(each in self._known for each in self.texts)

    def _is_choice(self, values: Sequence[Value]) -> bool:
        """Whether the texts are a few that the task names, and not any text."""
        words = [text for text in self.texts if text]
        named = [word for word in words if word in self._known]
        if (named and 3 * len(named) >= 2 * len(words)) or are_names(words):
            return True
        uses = sum(isinstance(value, str) for value in values)
        if named and len(named) == len(words) - 1 and uses >= 2 * len(words):
            return True  # the solution leaves one of them to an `else`
        is_short = all(len(word) < 5 for word in words)
        return 1 <= len(words) <= 4 and uses >= 4 * len(words) - 1 and is_short

    def _pairs_in(self, text: str) -> set[tuple[str, str]]:
        """Which sorts of character follow which, from the text's start to its end."""
        sorts = text if self._is_code else _sorts(text)
        return set(pairwise(["start", *sorts, "end"]))


def _blurred(end: float, outwards: Callable[[float], int]) -> float:
    """The end of a range, without the digits that would give a hidden value away."""
    if digits_of(end) < MAX_DIGITS:
        return end
    unit: float = 10 ** (math.floor(math.log10(abs(end))) - 1)
    return outwards(end / unit) * unit


def _is_binary(number: float) -> bool:
    """Whether it reads as binary, as a program's input 1011 does."""
    return isinstance(number, int) and set(str(number)) <= {"0", "1"}


def _spacing(lengths: Collection[int]) -> int:
    """2 if the lengths are all odd or all even, 3 if they go up in threes, and so on."""
    common = math.gcd(*(length - min(lengths) for length in lengths))
    for step in (8, 4, 3, 2):
        if common and common % step == 0:
            return step
    return 1


def _sorts(text: str) -> str:
    """The text with "A" for each capital, "a" for each small letter and "9" for each digit."""
    text = re.sub("[A-Z]", "A", re.sub("[a-z]", "a", text))
    text = re.sub(r"(?<![\d.])0(?=\d)", "\0", text)  # a leading zero
    return re.sub("[0-9]", "9", text)


def _alphabet(texts: Sequence[str]) -> list[str]:
    """The characters in use, and the letters or digits between them once there are many.

    So octal digits stop at 7, and the files of a chessboard at h.
    """
    used = set("".join(texts))
    for characters in _CLASSES:
        seen = used.intersection(characters)
        if len(seen) >= (4 if characters.isdigit() else 6):
            last = characters.index(max(seen))
            used.update(characters if last > 12 else characters[1 : last + 1])
    if used.issuperset(string.ascii_lowercase) and used.intersection(string.ascii_uppercase):
        used.update(string.ascii_uppercase)
    return sorted(used)


def _decimals(number: float) -> int:
    return min(len(repr(number).partition(".")[2]), 2) if isinstance(number, float) else 0
