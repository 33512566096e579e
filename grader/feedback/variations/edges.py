"""Takes an input to the edges that tests often leave out, whatever its domain allows.

Only audits try the results, since a task may well rule them out.
"""

from collections.abc import Callable, Iterator

from grader.feedback.variations.values import (
    Arguments,
    Value,
    is_number,
    items_of,
    map_leaves,
    write,
)


def edges_of(arguments: Arguments) -> Iterator[tuple[str, Arguments]]:
    """Each way to change one argument: a sentence that says how, and the new arguments."""
    for how, change in _CHANGES.items():
        for position, value in enumerate(arguments):
            new = change(value)
            if write(new) != write(value):
                changed = (*arguments[:position], new, *arguments[position + 1 :])
                yield f"It was made by {how}.", changed


def _first_items(value: Value, count: int) -> Value:
    """A tuple is left whole, as it is most likely a record."""
    if isinstance(value, (set, dict)):
        return type(value)(items_of(value)[:count])
    return value[:count] if isinstance(value, (list, str)) else value


def _zeroed(value: Value) -> Value:
    if isinstance(value, (list, tuple)) and value:
        return type(value)([_zeroed(value[0]), *value[1:]])
    return type(value)(0) if is_number(value) else value


def _negative(value: Value) -> Value:
    return map_leaves(value, lambda leaf: -abs(leaf) if is_number(leaf) and leaf else leaf)


def _with_a_repeat(value: Value) -> Value:
    return value[:1] + value[:-1] if isinstance(value, list) and len(value) > 1 else value


def _reversed(value: Value) -> Value:
    return value[::-1] if isinstance(value, list) else value


_CHANGES: dict[str, Callable[[Value], Value]] = {
    "emptying a list or a text": lambda value: _first_items(value, 0),
    "cutting a list or a text to one item": lambda value: _first_items(value, 1),
    "setting a number to zero": _zeroed,
    "making numbers negative": _negative,
    "repeating an item": _with_a_repeat,
    "reversing a list": _reversed,
}
