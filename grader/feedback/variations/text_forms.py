"""Recognises texts that have a form, such as dates, sums or the names of months.

`places.py` calls this. A new text must then have the form of a recorded one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from grader.feedback.variations import promises
from grader.feedback.variations.texts import WORDS, in_case_of

_FIELD = re.compile(r"[A-Za-z]+|[0-9]+")
_ROMAN = re.compile("M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_CALENDAR = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
)
NAMES = {
    *_CALENDAR,
    *(name[:3] for name in _CALENDAR),
    *("north", "south", "east", "west", "hearts", "diamonds", "clubs", "spades"),
    *("rock", "paper", "scissors"),
}


def are_names(words: Sequence[str]) -> bool:
    """Whether the words are from a fixed list, as months are, or are codes of one length."""
    distinct = set(words)
    if not distinct or not all(word.isalpha() for word in distinct):
        return False
    if 2 * sum(word.lower() in NAMES for word in distinct) > len(distinct):
        return True
    lengths = set(map(len, distinct))
    is_code = all(word[0].isupper() for word in distinct)
    return len(distinct) >= 3 and lengths in ({2}, {3}) and is_code


class TextForms:
    """A text's outline is its punctuation, and its fields are the numbers and words between."""

    def __init__(self, texts: Sequence[str]) -> None:
        written = [text for text in texts if text]
        formal = [text for text in written if _is_formal(text)]
        self._letters = set("".join(written))
        self.are_numerals = len(self._letters) >= 3 and all(map(_ROMAN.fullmatch, written))
        self.are_codes = _are_codes(written)
        self._stems = sorted({text[:-1] for text in written}) if self.are_codes else []
        self._endings = sorted({text[-1] for text in written}) if self.are_codes else []
        are_formal = bool(formal) and 4 * len(formal) >= 3 * len(written)
        self.apply = self.are_numerals or self.are_codes or are_formal
        self._fields: defaultdict[str, list[list[str]]] = defaultdict(list)  # by outline
        if self.apply:
            for text in written:
                self._fields[_outline(text)].append(_FIELD.findall(text))
        is_list = len(self._fields) > 1 and len({c for c in self._letters if not c.isdigit()}) == 1
        # In a list of numbers of any length, each position may hold what any other does.
        self._items = _FIELD.findall(" ".join(written)) if is_list else []

    def allows(self, text: str) -> bool:
        """Whether the text has the form of the recorded ones. Any has, if they have no form."""
        if self.are_numerals:
            return bool(text and _ROMAN.fullmatch(text)) and set(text) <= self._letters
        if self.are_codes:
            return text[:-1] in self._stems and text[-1:] in self._endings
        if not self.apply:
            return True
        recorded, fields = self._fields.get(_outline(text)), _FIELD.findall(text)
        if not recorded:
            return False
        if _breaks_a_promise(fields, recorded) or _breaks_an_order(fields, recorded):
            return False
        return all(map(_is_like, fields, self._columns(recorded)))

    def _columns(self, recorded: list[list[str]]) -> Iterator[Sequence[str]]:
        """For each field of an outline, what the tests have there."""
        return (self._items or column for column in zip(*recorded, strict=True))

    def varied(self, text: str, rng: Random, share: float) -> str:
        """A text of the same outline, with new values in about this share of its fields."""
        if self.are_numerals:
            return _roman_numeral(rng)
        if self.are_codes:
            return rng.choice(self._stems) + rng.choice(self._endings)
        recorded = self._fields.get(_outline(text))
        if not recorded:
            return text
        columns = self._columns(recorded)

        def refilled(field: re.Match[str]) -> str:
            column = next(columns)
            return _field_like(column, rng) if rng.random() < share else field[0]

        return _FIELD.sub(refilled, text)


def _are_codes(texts: Sequence[str]) -> bool:
    """Whether they are like playing cards: short, with digits and capitals in the same place."""
    if not all(re.fullmatch("(10|[0-9A-Z])[A-Za-z]", text) for text in texts):
        return False
    return len({text[0].isdigit() for text in texts}) == 2


def _roman_numeral(rng: Random) -> str:
    numeral = ""
    for letters in ("IVX", "XLC", "CDM")[: rng.randint(1, 3)]:
        numeral = rng.choice(_ROMAN_UNITS).translate(str.maketrans("IVX", letters)) + numeral
    return rng.choice(("", "", "", "M")) + numeral


def _is_formal(text: str) -> bool:
    has_digits_among_more = re.search(r"\d", text) and not text.isdigit()
    return bool(has_digits_among_more or re.search(r"\S[@=:/|_+*]\S", text))


def _outline(text: str) -> str:
    """The text with "a" for each word and "9" for each number, such as "9-9-9" for a date."""
    return re.sub("[0-9]+", "9", re.sub("[A-Za-z]+", "a", text))


def _numbers(fields: Sequence[str]) -> list[int | None]:
    return [int(field[:20]) if field.isdigit() else None for field in fields]


def _breaks_a_promise(fields: Sequence[str], recorded: Sequence[Sequence[str]]) -> bool:
    """Whether every recorded text is something, such as a valid date, that this one is not."""
    if not 2 <= len(fields) <= 6:
        return False
    for promise in promises.OF_FIELDS:
        is_promised = all(promise(_numbers(each)) for each in recorded)
        if is_promised and not promise(_numbers(fields)):
            return True
    return False


def _breaks_an_order(fields: Sequence[str], recorded: Sequence[Sequence[str]]) -> bool:
    """Whether two fields are in order in every recorded text, but not in this one."""
    if len(recorded) < 3:
        return False
    for one, other in combinations(range(min(len(fields), 4)), 2):
        if all(_rises(each, one, other) for each in recorded) and not _rises(fields, one, other):
            return True
    return False


def _rises(fields: Sequence[str], one: int, other: int) -> bool:
    """Whether two fields are numbers in order, as in the range "3-7"."""
    first, second = _numbers([fields[one], fields[other]])
    return first is not None and second is not None and first <= second


def _is_padded(recorded: Sequence[str]) -> bool:
    return any(len(each) > 1 and each.startswith("0") for each in recorded)


def _range_of(recorded: Sequence[str]) -> range:
    """It starts at 1 or lower, unless every recorded number has several digits of its own."""
    numbers = [int(each[:20]) for each in recorded]
    lowest = min(numbers) if min(numbers) > 9 else min(*numbers, 1)
    return range(lowest, max(numbers) + 1)


def _are_free_words(recorded: Sequence[str]) -> bool:
    """Whether any word would do, as it would for a name but not for a unit or for "AM"."""
    is_repeated = 2 * len(set(recorded)) <= len(recorded)
    return not (is_repeated or max(map(len, recorded)) <= 2 or are_names(recorded))


def _is_like(field: str, recorded: Sequence[str]) -> bool:
    if field in recorded:
        return True
    if not field.isdigit():
        return _are_free_words(recorded)
    if len(field) not in map(len, recorded) or (_is_padded([field]) and not _is_padded(recorded)):
        return False
    return int(field[:20]) in _range_of(recorded)


def _field_like(recorded: Sequence[str], rng: Random) -> str:
    field = rng.choice(recorded)
    if not field.isdigit():
        is_new = _are_free_words(recorded) and rng.random() < 0.7
        return in_case_of(field, rng.choice(WORDS)) if is_new else field
    if set("".join(recorded)) == {"0", "1"}:
        position = rng.randrange(len(field))
        return field[:position] + rng.choice("01") + field[position + 1 :]
    numbers = _range_of(recorded)
    nearby = int(field[:20]) + rng.choice((-4, -1, 0, 0, 1, 4))
    number = nearby if rng.random() < 0.5 else rng.randrange(numbers.start, numbers.stop)
    number = min(max(number, numbers[0]), numbers[-1])
    return str(number).zfill(len(field) if _is_padded(recorded) else 1)
