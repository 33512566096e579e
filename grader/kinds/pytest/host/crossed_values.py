"""Lists the numbers and texts that passed between a test and the reference.

The pytest plugin calls this while an assignment is built, in the process that runs the tests.
`verify` and `handout` then look for the values of hidden tests in the finished handout.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

MAX_VALUES = 5000  # for one test
MAX_LENGTH = 2000  # of one text; a longer one is known by its start

Plain = int | float | str


def values_by_message(messages: Iterable[str]) -> list[list[Plain]]:
    return [list(_in_message(json.loads(text))) for text in messages]


def plain_values(messages: Iterable[list[Plain]]) -> list[Plain]:
    """Each value once, in the order in which it first crossed. Bytes and files count as text."""
    found: dict[Plain, None] = {}
    for values in messages:
        for value in values:
            if isinstance(value, str):
                value = value[:MAX_LENGTH]
            found[value] = None
            if len(found) == MAX_VALUES:
                return list(found)
    return list(found)


def fingerprint(messages: Iterable[list[Plain]]) -> str:
    """A hash of every value, in order. It shows whether a change to the tests changed any."""
    total = sha256()
    for values in messages:
        total.update(ascii(values).encode())
    return total.hexdigest()[:16]


def _in_message(message: dict[str, Any]) -> Iterator[Plain]:
    yield from _in_items(message["body"])
    for _, items in message["fills"]:
        yield from _in_items(items)
    for _, content in message["files"]:
        if isinstance(content, list):
            yield from _in_items([content])


def _in_items(items: list[Any]) -> Iterator[Plain]:
    for item in items:
        match item:
            case bool() | None:
                pass
            case int() | float() | str():
                yield item
            case ["value", "int", str(digits)] if len(digits) < MAX_LENGTH:
                yield int(digits, 16)
            case ["bytes", str(digits)]:
                yield bytes.fromhex(digits).decode(errors="replace")
            case ["value", "cells", _, _, ["value", "tuple", *objects], _]:
                yield from _in_items(objects)
            case ["value", "cells", _, _, content, _]:
                yield from _in_items([content])
            case ["value" | "object" | "error", _, *parts]:
                yield from _in_items(parts)
