"""Small changes to what the reference answers. A test that still passes does not mind them.

That is how the strictness of an example is learnt from tests that nobody has read.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

_CONTAINERS = (list, tuple, set, frozenset)


def map_leaves(value: Any, change: Callable[[Any], Any], keys: bool = False) -> Any:
    cls = type(value)
    if isinstance(value, dict):
        mapped = {}
        for key, item in value.items():
            mapped[map_leaves(key, change) if keys else key] = map_leaves(item, change, keys)
        return mapped
    if cls in _CONTAINERS:
        return cls([map_leaves(item, change, keys) for item in value])
    return change(value)


def _spoil_leaf(leaf: Any) -> Any:
    if type(leaf) is bool:
        return not leaf
    if type(leaf) in (int, float):
        return 2 * leaf + 7
    if type(leaf) is str:
        return "~" * max(len(leaf), 1)
    return "~"


def _spoil(value: Any) -> Any:
    """Other contents in the same shape."""
    if type(value) in _CONTAINERS and not value:
        return type(value)(["~"])
    return {"~": 0} if value == {} else map_leaves(value, _spoil_leaf)


def _reverse(value: Any) -> Any:
    return value[::-1] if type(value) in (list, tuple) else value


def _reverse_inner(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _reverse(item) for key, item in value.items()}
    return type(value)(map(_reverse, value)) if type(value) in (list, tuple) else value


def _other_container(value: Any) -> Any:
    if type(value) is list:
        return tuple(value)
    return list(value) if type(value) in (tuple, set) else value


def _other_number_type(value: Any) -> Any:
    if type(value) is bool or (type(value) is float and value.is_integer()):
        return int(value)
    return float(value) if type(value) is int and abs(value) < 2**50 else value


def _other_truth(value: Any) -> Any:
    if value is None:
        return False
    return ("yes" if value else None) if type(value) is bool else value


def _nudged_if_long(number: float, by: float) -> float:
    return number if round(number, 6) == number else number + by


def _of_leaves(cls: type, change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: map_leaves(value, lambda x: change(x) if type(x) is cls else x)


OF_VALUES: dict[str, Callable[[Any], Any]] = {
    "spoil": _spoil,
    "order": _reverse,
    "inner order": _reverse_inner,
    "container": _other_container,
    "number type": _other_number_type,
    "truth": _other_truth,
    "spacing": _of_leaves(str, lambda text: text + " "),
    "case": _of_leaves(str, str.swapcase),
    "fine rounding": _of_leaves(float, lambda number: number + 2e-8),
    "rounding": _of_leaves(float, lambda number: number + 3e-4),
    # A test may ask for 2.5 exactly, and for a third only roughly.
    "fine long rounding": _of_leaves(float, lambda number: _nudged_if_long(number, 2e-8)),
    "long rounding": _of_leaves(float, lambda number: _nudged_if_long(number, 1e-4)),
}
# Of the text of each `print`.
OF_PRINTS: dict[str, Callable[[str], str]] = {
    "printed start": lambda text: "~" + text.lstrip()[1:],
    "printed end": lambda text: text.rstrip()[:-1] + "~",
    "printed extra": lambda text: f"~\n{text}\n~",
    "printed spacing": lambda text: text + " ",
    "printed case": str.swapcase,
}


class OtherError(Exception):
    """Of no class that a test could name."""


def other_class(error: Exception) -> Exception:
    return OtherError(*error.args)


def other_message(error: Exception) -> Exception:
    error.args = (f"{error} ~",)
    return error


OF_ERRORS = {"exception": other_class, "message": other_message}


class Spy:
    """Gives a result whose numbers and texts note what the test compares them with.

    A test that finds each of them equal to a value of its own expects that one answer. Any other
    checks a property, which other answers may have too.
    """

    def __init__(self, value: Any, is_listening: Callable[[], bool]) -> None:
        self._is_listening = is_listening
        self._count = 0
        self._matches: list[int] = []
        self.has_missed = False
        self.value = map_leaves(value, self._leaf)

    def is_exact(self, any_order: bool) -> bool:
        if isinstance(self.value, dict):
            return bool(self._matches) or not self._count
        is_flat = type(self.value) is list and len(self.value) == self._count
        if is_flat and not any_order:
            return self._matches[: self._count] == list(range(self._count))
        return len(set(self._matches)) == self._count

    def has_leaves(self) -> bool:
        return self._count > 0

    def _leaf(self, leaf: Any) -> Any:
        if type(leaf) not in (int, str):
            return leaf
        self._count += 1
        return self._watched(leaf, self._count - 1)

    def _watched(self, leaf: Any, number: int) -> Any:
        def equals(_: object, other: Any) -> Any:
            answer = leaf == other
            if self._is_listening() and type(other).__name__ != "Watched":
                if answer is True:
                    self._matches.append(number)
                else:
                    self.has_missed = True
            return answer

        def tidied(name: str) -> Any:
            return lambda _, *args: self._watched(getattr(leaf, name)(*args), number)

        def split(name: str) -> Any:
            return lambda _, *args: [self._watched(p, number) for p in getattr(leaf, name)(*args)]

        def written(_: object) -> str:
            if self._is_listening():  # doctest compares the text
                self._matches.append(number)
            return repr(leaf)

        members = {"__eq__": equals, "__repr__": written, "__hash__": lambda _: hash(leaf)}
        if type(leaf) is str:
            members |= {name: tidied(name) for name in ("strip", "rstrip", "lower", "upper")}
            members |= {name: split(name) for name in ("split", "splitlines")}
        return type("Watched", (type(leaf),), members)(leaf)
