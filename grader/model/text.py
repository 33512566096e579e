"""Turns values into text that is safe and short enough to show. Every renderer uses this."""

from __future__ import annotations

import re

MAX_TEXT = 2000
# Controls that could steer a terminal or reorder text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str, limit: int = MAX_TEXT) -> str:
    """Untrusted text, cut short and with its control characters replaced."""
    return _UNPRINTABLE.sub("\ufffd", text[:limit]) + ("..." if len(text) > limit else "")


def points(value: float) -> str:
    """A number of points with at most two decimals and no trailing zeros, such as "7.5" or "10"."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


def wanted_file(pattern: str) -> str:
    """A file that students must hand in: `report.pdf` as it is, and `*.png` as "a .png file"."""
    if re.fullmatch(r"\*\.\w+", pattern):
        return f"a {pattern[1:]} file"
    return f"a file named like {pattern}" if re.search(r"[*?\[]", pattern) else pattern


def counted(number: int, noun: str) -> str:
    """A number with its noun in the singular or the plural, such as "1 day" or "2 days"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
