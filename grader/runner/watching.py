"""Tells the host what each call of a function did, so that follow-through can recognise a stub.

It runs in the worker, under `borrowing.py`. Only hashes leave it.
"""

from __future__ import annotations

import dis
import pickle
from collections.abc import Callable
from hashlib import sha256
from typing import Any

NOTE = "grader.note"  # the only key of a reply that describes a call, and is not yet an answer
MAX_NOTES = 30  # for one function in one case, besides those that show something new

# The things that a function can do with no work. A call is described by those that it fits.
RETURNS_NONE = "returns None"
RAISES = "raises on purpose"
RETURNS_CONSTANT = "returns the value "  # followed by its hash
RETURNS_ARGUMENT = "returns the argument "  # followed by its position


def watched(own: Callable[..., Any], tell: Callable[[str, list[str]], None]) -> Callable[..., Any]:
    """The function, made to `tell` a hash of each call's arguments, and what the call did."""
    common: set[str] | None = None  # what every call so far has fitted
    told = 0

    def note(arguments: str, fits: set[str]) -> None:
        nonlocal common, told
        if told < MAX_NOTES or (common and not common <= fits):
            tell(arguments, sorted(fits))
        told += 1
        common = fits if common is None else common & fits

    def call(*arguments: Any, **keywords: Any) -> Any:
        if told >= MAX_NOTES and not common:
            return own(*arguments, **keywords)
        values = [*arguments, *keywords.values()]
        before = list(map(_hash, values))
        try:
            result = own(*arguments, **keywords)
        except Exception as error:
            note(_hash(before), {RAISES} if _was_on_purpose(error) else set())
            raise
        has_changed_them = list(map(_hash, values)) != before
        note(_hash(before), set() if has_changed_them else _ways_to_describe(result, values))
        return result

    return call


def _ways_to_describe(result: object, arguments: list[object]) -> set[str]:
    if result is None:
        return {RETURNS_NONE}
    returned = _hash(result)
    if not returned:
        return set()
    ways = {RETURNS_CONSTANT + returned}
    for position, argument in enumerate(arguments):
        if _hands_back(result, argument):
            ways.add(f"{RETURNS_ARGUMENT}{position}")
    return ways


def _hands_back(result: object, argument: object) -> bool:
    """Whether the result is the argument, a copy of it, or a list of it alone."""
    if isinstance(result, (list, tuple)) and len(result) == 1 and result[0] is argument:
        return True
    try:
        return _hash(result) == _hash(argument) or (result == argument) is True
    except Exception:
        return False


def _was_on_purpose(error: Exception) -> bool:
    """Whether a `raise` or `assert` in the function itself made the error, and not a slip."""
    inside = error.__traceback__ and error.__traceback__.tb_next
    if inside is None or inside.tb_next is not None:
        return False
    return dis.opname[inside.tb_frame.f_code.co_code[inside.tb_lasti]] == "RAISE_VARARGS"


def _hash(value: object) -> str:
    """Empty for a value that is not data, such as a generator."""
    try:
        return sha256(pickle.dumps(value)).hexdigest()[:16]
    except Exception:
        return ""
