"""The values that are varied: Python's plain data, and pieces of source that stay as they are."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeGuard

Value = Any
Arguments = tuple[Value, ...]
COLLECTIONS = (list, tuple, set, dict)


@dataclass(frozen=True)
class Name:
    """Source that is never changed, such as `Colour.RED` or a variable."""

    source: str

    def __repr__(self) -> str:
        return self.source


def read(source: str) -> Value:
    """The value that some source writes. Nothing is evaluated but literals."""
    return _read(ast.parse(source, mode="eval").body)


def _read(node: ast.expr) -> Value:
    if isinstance(node, ast.Dict):
        return {_read(k): _read(v) for k, v in zip(node.keys, node.values, strict=True) if k}
    for syntax, cls in ((ast.List, list), (ast.Tuple, tuple), (ast.Set, set)):
        if isinstance(node, syntax):
            return cls(map(_read, node.elts))
    try:
        value = ast.literal_eval(node)
    except ValueError:
        return Name(ast.unparse(node))
    return Name(repr(value)) if isinstance(value, (bytes, complex)) else value


def write(value: Value) -> str:
    """Like `repr`, but the same in every process."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{write(key)}: {write(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, COLLECTIONS) or not value:
        return repr(value)
    inside = ", ".join(map(write, items_of(value)))
    if isinstance(value, tuple):
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    return f"[{inside}]" if isinstance(value, list) else "{" + inside + "}"


def canonical(value: Value) -> Value:
    """A value that is written the same as all that are equal to it."""
    if isinstance(value, dict):
        return dict(sorted(map(canonical, value.items()), key=write))
    if isinstance(value, COLLECTIONS):
        return type(value)(map(canonical, value))
    return int(value) if type(value) is float and value.is_integer() else value


def is_number(value: Value) -> TypeGuard[float]:
    return type(value) is int or type(value) is float


def items_of(collection: Value) -> list[Value]:
    """A collection's items in a fixed order. Those of a dict are pairs."""
    if isinstance(collection, dict):
        return list(collection.items())
    return sorted(collection, key=write) if isinstance(collection, set) else list(collection)


def within(value: Value) -> Iterator[Value]:
    """The value, and all that it holds."""
    yield value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from within(key)
            yield from within(item)
    elif isinstance(value, COLLECTIONS):
        for item in items_of(value):
            yield from within(item)


def leaves(value: Value) -> list[Value]:
    return [each for each in within(value) if not isinstance(each, COLLECTIONS)]


def map_leaves(value: Value, change: Callable[[Value], Value]) -> Value:
    if isinstance(value, COLLECTIONS):
        return type(value)([map_leaves(item, change) for item in items_of(value)])
    return change(value)


def unique(values: Iterable[Value]) -> list[Value]:
    """Each value once, in order. 1, 1.0 and True are three."""
    return list({write(value): value for value in values}.values())


def size(value: Value) -> float:
    """How much there is to read. Of two numbers with as many digits, the lower is smaller."""
    total = 0.0
    for each in within(value):
        total += 2
        if isinstance(each, str):
            total += len(each)
        elif is_number(each):
            total += len(repr(each)) + min(abs(each), 99) / 100
    return total
