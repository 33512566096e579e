"""Reads dates as an LMS, a spreadsheet or a person writes them, and never guesses at one.

The layouts and the gradebook call `read_time` on the host. dateutil does the parsing. This module
translates month names, rewrites the spellings that it does not know, and refuses what is ambiguous.
"""

import re
from datetime import datetime

from dateutil import parser

from grader.intake.attempt import words
from grader.intake.calendar_words import in_english

MAX_LENGTH = 80

_ENGLISH = parser.parserinfo()
_PARSER = parser.parser(_ENGLISH)
_END_OF_DAY = (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 2, 23, 0))


def read_time(text: str) -> datetime:
    """Read a date and time. Raises ValueError, with the cause, if it is unclear or not a date.

    A date with no time of day stands for 23:59 on that day.
    """
    advice = "Write it like 2025-03-04 23:59"
    bare = _respelled(text[: MAX_LENGTH + 1].strip())
    if len(text) > MAX_LENGTH or re.search(r"(utc|gmt) ?[+-]", bare):
        raise ValueError(f"{text[:MAX_LENGTH]!r} is not a date. {advice}")
    try:
        # Only what the text itself says is the same under both defaults and both orders.
        first, second = (_PARSER.parse(bare, default) for default in _END_OF_DAY)
        swapped = _PARSER.parse(bare, _END_OF_DAY[0], dayfirst=not re.match(r"\d{4}", bare))
        first.utcoffset()
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text!r} is not a date. {advice}") from error
    if first.date() != second.date() or not 1970 < first.year < 3000:
        raise ValueError(f"{text!r} lacks a year, a month or a day. {advice}")
    if first != swapped:
        raise ValueError(f"{text!r} could have its day or its month first. {advice}")
    if re.search(r"\d\s*([ap]m|h)\b", bare):
        return second  # whose default minute is 0, so that "5pm" is 17:00
    return first


def _respelled(text: str) -> str:
    """The text in lower-case English, and with its time as dateutil expects it."""
    text = re.sub(r"[^\W\d_]+", _english, text).strip(" ,-")
    text = re.sub(r"\b([ap])\. ?m\b\.?", r"\1m", text)  # 9 p.m.
    text = re.sub(r"(?<=\d) ?(z|utc|gmt)$", "+00:00", text)  # 21:05 UTC
    text = re.sub(r"(?<=\d) ?h ?(?=\d\d$)", ":", text)  # 21 h 05
    # A file's name cannot hold a colon, so Brightspace writes 9:26 as 926.
    return re.sub(r"(\b\d{4}\b.*[ ,])(\d?\d)[_.]?(\d\d)(\s*[ap]m)?$", r"\1\2:\3\4", text)


def _english(match: re.Match[str]) -> str:
    word = "".join(words(match[0]))
    if len(word) == 1 or _ENGLISH.jump(word) or _ENGLISH.utczone(word):
        return word
    for lookup in (_ENGLISH.month, _ENGLISH.weekday, _ENGLISH.ampm):
        if lookup(word) is not None:
            return word
    return in_english(word)
