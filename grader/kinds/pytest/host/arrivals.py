"""Checks each message from the sandbox, once, as it arrives.

`link.py` calls this in the process of the tests. What comes out has the types that
`guest/operations.py` declares; anything else is a ValueError. Types are compared exactly, since a
subclass of the student's would bring its own behaviour.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from grader.kinds.pytest.guest import operations
from grader.kinds.pytest.guest.operations import Message


def _is_anything(value: object) -> bool:
    return True


def _is_text(value: object) -> bool:
    return type(value) is str


def _is_text_or_none(value: object) -> bool:
    return value is None or type(value) is str


def _is_flag(value: object) -> bool:
    return type(value) is bool


def _is_position(value: object) -> bool:
    return type(value) is int and value >= 0


def _is_tuple(value: object) -> bool:
    return type(value) is tuple


def _is_error(value: object) -> bool:
    return issubclass(type(value), BaseException)


def _is_error_or_none(value: object) -> bool:
    return value is None or _is_error(value)


def _is_pairs(value: Any) -> bool:
    if type(value) is not tuple:
        return False
    return all(type(pair) is tuple and len(pair) == 2 and _is_text(pair[0]) for pair in value)


# All that the sandbox may send, with a check for each field.
_FIELDS: dict[type[Message], tuple[Callable[[Any], bool], ...]] = {
    operations.Return: (_is_anything,),
    operations.ReturnArgument: (_is_position,),
    operations.Raise: (_is_error, _is_error_or_none, _is_text, _is_text, _is_tuple),
    operations.Call: (_is_anything, _is_tuple, _is_pairs),
    operations.Operate: (_is_anything, _is_text, _is_tuple, _is_pairs, _is_anything),
    operations.GetAttribute: (_is_anything, _is_text),
    operations.SetAttribute: (_is_anything, _is_text, _is_anything),
    operations.DeleteAttribute: (_is_anything, _is_text),
    operations.ListAttributes: (_is_anything,),
    operations.Copy: (_is_anything, _is_flag),
    operations.GetClassItem: (_is_anything, _is_anything),
    operations.ReadKeyboard: (_is_text, _is_text_or_none),
}


def checked_message(name: str, fields: list[Any]) -> Message:
    cls = operations.BY_NAME.get(name)
    if cls is None or cls not in _FIELDS:
        raise ValueError("not a message that the sandbox may send")
    for is_valid, field in zip(_FIELDS[cls], fields, strict=True):
        if not is_valid(field):
            raise ValueError(f"a field of {name} has the wrong type")
    return cls(*fields)
