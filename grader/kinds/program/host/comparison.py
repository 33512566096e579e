"""Compares what a program printed with what the reference did. It runs beside the judge."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from itertools import zip_longest
from typing import NamedTuple

from grader.kinds.program.host import rows
from grader.kinds.program.host.details import Details
from grader.kinds.program.host.display import Span, quoted

_SPACE = " \t\r\n\f\v"  # a no-break space is a character like any other
_TOKEN = re.compile(f"[^{_SPACE}]+")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_WHOLE_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_INTEGER = re.compile(r"[-+]?[0-9]+")
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ROUNDED = re.compile(r"[-+]?[0-9]{1,10}\.[0-9]{2}")
_CONTENT = re.compile(r"[0-9]*\.[0-9]+|[0-9]+|[^\W\d]+|[^\s.,:;!?]")
_FINE_TOLERANCE = 1e-5  # an author who allows this much or more has chosen to


class Difference(NamedTuple):
    message: str
    actual: Span  # where it is in the student's output
    expected: Span | None


class _Unit(NamedTuple):
    """A line or a token."""

    text: str
    start: int


def first_difference(
    expected: str, actual: str, details: Details, patterns: Sequence[str] = ()
) -> Difference | None:
    """None if the output counts as right. `patterns` are the case's own."""
    if details.compare == "patterns":
        return _missing_pattern(patterns or details.patterns, expected, actual, details)
    if expected == actual:
        return None
    if details.compare == "rows":
        message = rows.difference(expected, actual)
        return Difference(message, Span(len(actual), len(actual)), None) if message else None
    if details.compare == "tokens" and _TOKEN.findall(expected) == _TOKEN.findall(actual):
        return None
    units = {"lines": _lines, "tokens": _tokens, "exact": _whole_lines}[details.compare]
    for wanted, found in zip_longest(units(expected), units(actual)):
        if wanted is None or found is None or not _same(wanted.text, found.text, details):
            difference = _difference(expected, actual, wanted, found)
            return difference._replace(message=_summary(expected, actual) + difference.message)
    return None


def _lines(text: str) -> Iterator[_Unit]:
    for line in _LINE.finditer(text.rstrip(_SPACE)):
        if line[0]:
            yield _Unit(line[1].rstrip(_SPACE), line.start())


def _tokens(text: str) -> Iterator[_Unit]:
    return (_Unit(token[0], token.start()) for token in _TOKEN.finditer(text))


def _whole_lines(text: str) -> Iterator[_Unit]:
    return (_Unit(line[0], line.start()) for line in _WHOLE_LINE.finditer(text))


def _same(wanted: str, found: str, details: Details) -> bool:
    if wanted == found or (details.ignore_case and wanted.casefold() == found.casefold()):
        return True
    if details.compare != "tokens" or not (_NUMBER.fullmatch(wanted) and _NUMBER.fullmatch(found)):
        return False
    if _INTEGER.fullmatch(wanted):  # a count that is off by one is wrong, however large it is
        return not _INTEGER.fullmatch(found) and _are_equal(wanted, found)
    tolerance, value = details.tolerance, float(wanted)
    if tolerance < _FINE_TOLERANCE and _ROUNDED.fullmatch(wanted) and _ROUNDED.fullmatch(found):
        return _are_equal(wanted, found)  # a cent is wrong, however large the sum is
    is_close = math.isclose(value, float(found), rel_tol=tolerance, abs_tol=tolerance)
    return is_close and math.isfinite(value)


def _are_equal(number: str, other: str) -> bool:
    try:
        return Decimal(number) == Decimal(other)
    except InvalidOperation:  # its exponent is too large
        return False


def differs_only_in_format(expected: str, actual: str) -> bool:
    """Whether the two have the same words and numbers, in the same order."""
    content = _content(expected)
    return any(piece[0].isalnum() for piece in content) and content == _content(actual)


def _content(text: str) -> list[str]:
    """Its words, its numbers without padding zeros, and the signs that are not punctuation."""
    pieces = []
    for piece in _CONTENT.findall(text.casefold()):
        if piece[0] in "0123456789.":
            whole, _, fraction = piece.partition(".")
            piece = f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}"
        pieces.append(piece)
    return pieces


def _summary(expected: str, actual: str) -> str:
    """A sentence for a difference that is easy to overlook."""
    wanted, found = "".join(expected.split()), "".join(actual.split())
    is_format = differs_only_in_format(expected, actual)
    if not is_format and re.search(r"\d", expected):
        return ""  # 1 23 and 12 3 differ by more than their spacing
    if wanted == found:
        return "Only the spacing differs. "
    if wanted.casefold() != found.casefold():
        return "The words and numbers are right, and only the format differs. " if is_format else ""
    if expected.casefold().split() == actual.casefold().split():
        return "Only the letter case differs. "
    return "Only the spacing and the letter case differ. "


def _difference(
    expected: str, actual: str, wanted: _Unit | None, found: _Unit | None
) -> Difference:
    at_end = Span(len(actual), len(actual))
    if wanted is None:
        assert found is not None
        message = f"It goes on after the answer ends, with {quoted(found.text)}"
        return Difference(f"{message} on line {_line_of(actual, found)}.", _whole(found), None)
    if found is None:
        message = (
            "It stops too soon. Next should come"
            if actual
            else "It printed nothing. It should start with"
        )
        return Difference(f"{message} {quoted(wanted.text)}.", at_end, _whole(wanted))
    same_start = _common_length(wanted.text, found.text)
    same_end = _common_length(wanted.text[same_start:][::-1], found.text[same_start:][::-1])
    message = (
        f"Line {_line_of(actual, found)} has {quoted(found.text, same_start)} "
        f"where the answer has {quoted(wanted.text, same_start)}."
    )
    return Difference(
        message, _inner(found, same_start, same_end), _inner(wanted, same_start, same_end)
    )


def _common_length(one: str, other: str) -> int:
    for position, (first, second) in enumerate(zip(one, other, strict=False)):
        if first != second:
            return position
    return min(len(one), len(other))


def _line_of(text: str, unit: _Unit) -> int:
    return text.count("\n", 0, unit.start) + 1


def _whole(unit: _Unit) -> Span:
    return Span(unit.start, unit.start + max(len(unit.text), 1))


def _inner(unit: _Unit, same_start: int, same_end: int) -> Span:
    """The differing characters, or else the one that stands where some are missing."""
    start = unit.start + same_start
    return Span(start, max(unit.start + len(unit.text) - same_end, start + 1))


def _missing_pattern(
    patterns: Sequence[str], expected: str, actual: str, details: Details
) -> Difference | None:
    """Without patterns, each of the reference's lines is one, as whole words in any spacing."""
    searches = [(pattern, f"a match for {pattern}") for pattern in patterns]
    for line in () if patterns else filter(str.strip, expected.splitlines()):
        words = r"\s+".join(map(re.escape, line.split()))
        searches.append((rf"(?<![\w.-]){words}(?!\w|\.\d)", quoted(line.strip())))
    flags = re.MULTILINE | (re.IGNORECASE if details.ignore_case else 0)
    position = 0
    for pattern, name in searches:
        match = re.compile(pattern, flags).search(actual, position)
        if match is None:
            line_number = actual.count("\n", 0, position) + 1
            place = f"After line {line_number}, its" if position else "Its"
            return Difference(f"{place} output lacks {name}.", Span(len(actual), len(actual)), None)
        position = match.end()
    return None
