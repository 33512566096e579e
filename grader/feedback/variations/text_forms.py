"""Recognises texts that have a form, such as dates, sums or the names of months.

`places.py` calls this. A new text must then have the form of a recorded one.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from grader.feedback.variations import promises

_FIELD = re.compile(r"[A-Za-z]+|[0-9]+")
_CALENDAR = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
    *("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
)
_NAMES = {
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
    if 2 * sum(word.lower() in _NAMES for word in distinct) > len(distinct):
        return True
    lengths = set(map(len, distinct))
    is_code = all(word[0].isupper() for word in distinct)
    return len(distinct) >= 3 and lengths in ({2}, {3}) and is_code


class TextForms:
    def __init__(self, texts: Sequence[str]) -> None:
        written = [text for text in texts if text]
        formal = [text for text in written if _is_formal(text)]
        self._applies = bool(formal) and 4 * len(formal) >= 3 * len(written)
        self._fields: defaultdict[str, list[list[str]]] = defaultdict(list)  # by outline
        for text in written if self._applies else ():
            self._fields[_outline(text)].append(_FIELD.findall(text))

    def allows(self, text: str) -> bool:
        if not self._applies:
            return True
        recorded, fields = self._fields.get(_outline(text)), _FIELD.findall(text)
        if not recorded:
            return False
        for order in promises.date_orders() if 2 <= len(fields) <= 6 else ():
            are_dates = all(promises.is_date(order, _numbers(each)) for each in recorded)
            if are_dates and not promises.is_date(order, _numbers(fields)):
                return False
        return all(map(_is_like, fields, zip(*recorded, strict=True)))


def _is_formal(text: str) -> bool:
    has_digits_among_more = re.search(r"\d", text) and not text.isdigit()
    return bool(has_digits_among_more or re.search(r"\S[@=:/|_+*]\S", text))


def _outline(text: str) -> str:
    return re.sub("[0-9]+", "9", re.sub("[A-Za-z]+", "a", text))


def _numbers(fields: Sequence[str]) -> list[int | None]:
    return [int(field[:20]) if field.isdigit() else None for field in fields]


def _is_like(field: str, recorded: Sequence[str]) -> bool:
    if field in recorded:
        return True
    if not field.isdigit():
        is_fixed = len(set(recorded)) == 1 and len(recorded) > 1
        is_letter = all(len(word) == 1 for word in recorded)
        return not (is_fixed or is_letter or are_names(recorded))
    widths = set(map(len, recorded))
    if len(field) not in widths:
        return False
    if field.startswith("0") and not any(each.startswith("0") for each in recorded):
        return False
    numbers = [int(each[:20]) for each in recorded]
    return min(*numbers, 1 if min(widths) == 1 else numbers[0]) <= int(field[:20]) <= max(numbers)
