"""Keeps what JSON would lose of a result: that it is a set, or has keys that are not text.

The sandbox tags a result that no judge reads, and the host compares it with the reference's in that
form. So `{1, 2}` travels as `{"$set": [1, 2]}`, and is not taken for `[1, 2]`.
"""

from __future__ import annotations

from collections.abc import Set
from typing import Any

SET, DICT = "$set", "$dict"
_SCALARS = (int, float, str, bool)


def tagged(value: Any) -> Any:
    """The value with its tags. One that is too deep to send is left for the wire to refuse."""
    try:
        return _tagged(value)
    except RecursionError:
        return value


def _tagged(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [item if type(item) in _SCALARS else _tagged(item) for item in value]
    if isinstance(value, Set):
        return {SET: sorted(map(_tagged, value), key=_order)}
    if not isinstance(value, dict):
        return value
    if all(isinstance(key, str) for key in value):
        return {key: _tagged(item) for key, item in value.items()}
    pairs = [_tagged(pair) for pair in value.items()]
    return {DICT: sorted(pairs, key=lambda pair: _order(pair[0]))}


def _order(item: object) -> tuple[bool, Any]:
    """Numbers go by their value, so that 1 and 1.0 take the same place."""
    if isinstance(item, (int, float)):
        return False, item
    return True, repr(item)


def as_python(value: Any) -> Any:
    """The sets and dicts that a tagged value stands for. A forged tag is left as it is."""
    try:
        match value:
            case list():
                return [as_python(item) for item in value]
            case {"$set": list(items)}:
                return set(map(_hashable, as_python(items)))
            case {"$dict": list(pairs)}:
                return {_hashable(key): item for key, item in as_python(pairs)}
            case dict():
                return {key: as_python(item) for key, item in value.items()}
    except (TypeError, ValueError):
        pass
    return value


def as_json(value: Any) -> Any:
    """A tagged value as a judge would have got it, with lists for sets and text for keys."""
    match value:
        case list():
            return [as_json(item) for item in value]
        case {"$set": list(items)}:
            return as_json(items)
        case {"$dict": list(pairs)}:
            return {str(key): as_json(item) for key, item in pairs}
        case dict():
            return {key: as_json(item) for key, item in value.items()}
    return value


def _hashable(item: Any) -> Any:
    if isinstance(item, list):
        return tuple(map(_hashable, item))
    if isinstance(item, set):
        return frozenset(item)
    return item
