"""Turns one side's objects into JSON and back, keeping identity and changes made in place.

`peer.py` builds on this, both in the process of the tests and in the sandbox. An item is a JSON
scalar or `[tag, ...]`. Whatever has an identity gets a number when it first crosses: even from the
host, odd from the sandbox. Lists, dicts, arrays and frames then exist on both sides, and every
message carries the new contents of those that have changed, as its `fills`.
"""

from __future__ import annotations

import sys
import types
from collections.abc import Mapping
from typing import Any

from grader.kinds.pytest.guest import costs, packets, values
from grader.kinds.pytest.guest.standins import OPERATORS, is_stand_in, stand_in_class
from grader.runner.standard_values import name_of, named, plain_base

Item = Any
_SCALARS = frozenset({type(None), bool, float})
_BIG = 1 << 63  # JSON's readers refuse very long numbers
_SPARED_MESSAGES = 6  # for how long a large array is kept, in case it is passed again


class Codec:
    """What has crossed so far, as one side sees it."""

    def __init__(self, parity: int) -> None:
        self.parity = self.last_number = parity
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}  # by id()
        self.shared: dict[int, tuple[Any, list[Any]]] = {}  # a container's base class and items
        self.idle: dict[int, int] = {}  # for how many messages a large array has been unused
        self.array_seconds = 0.0  # a generous estimate of the CPU time spent on arrays and blobs
        self._unsent: list[int] = []
        self._dropped: list[int] = []
        self._released: list[int] = []
        self._reading = 0
        self._blobs_out: dict[str, bytes] = {}
        self._blobs_in: Mapping[str, bytes] = {}
        self._room = 0  # bytes that the message being read may still unfold into

    def pack(self, body: tuple[Any, ...]) -> tuple[dict[str, Any], dict[str, bytes]]:
        """A message for JSON, and the blobs that it names."""
        # Reading a set can ask for a hash, while other containers are still half filled.
        watched = [] if self._reading else list(self.shared)
        self._unsent = [n for n in watched if self._has_changed(n)]
        message: dict[str, Any] = {"body": self._items(body), "fills": []}
        for number in self._unsent:  # which grows as new containers are met
            items = self._take_snapshot(number, self.shared[number][1])
            message["fills"].append([number, self._items(items)])
        message["drop"] = [n for n in watched if self._is_unused(n) and not self._is_spared(n)]
        message["drop"] += self._released
        self._released = []
        self.drop(message["drop"])
        return message, self.take_blobs()

    def release_unused(self) -> None:
        """Have the next message free the other side's objects for which nobody holds a stand-in."""
        for number in list(self.objects):
            if number % 2 != self.parity and sys.getrefcount(self.objects[number]) <= 2:
                self._released.append(number)

    def before_refill(self, container: object) -> None:
        """Called just before a container is given the contents that the other side gave it."""

    def take_blobs(self) -> dict[str, bytes]:
        """Those that encoding has named since this was last called."""
        blobs, self._blobs_out = self._blobs_out, {}
        return blobs

    def unpack(self, message: dict[str, Any], blobs: Mapping[str, bytes]) -> list[Any]:
        outer = self._blobs_in, self._room
        self._blobs_in, self._room = blobs, packets.MAX_BYTES
        self._reading += 1
        try:
            body = self._values(message["body"])
            for number, encoded in message["fills"]:
                items = self._values(encoded)
                self.before_refill(self.objects[number])
                values.refill(self.shared[number][0], self.objects[number], items)
                self._take_snapshot(number, items)
        finally:
            self._reading -= 1
            self._blobs_in, self._room = outer
        self._dropped += message["drop"]
        if not self._reading:
            self.drop(self._dropped)
            self._dropped = []
        return body

    def owns(self, value: object) -> bool:
        """Whether the other side was given a handle to this object of ours."""
        number = self.numbers.get(id(value))
        return number is not None and number % 2 == self.parity

    def _take_snapshot(self, number: int, earlier: list[Any]) -> list[Any]:
        base = self.shared[number][0]
        items = values.contents(base, self.objects[number], earlier)
        self.shared[number] = base, items
        if base.__name__ in values.LIBRARY_CONTAINERS:
            self.array_seconds += costs.of_crossing(items)
        return items

    def _has_changed(self, number: int) -> bool:
        base, before = self.shared[number]
        if base.__name__ in values.LIBRARY_CONTAINERS:
            self.array_seconds += costs.of_comparing(before)
        return values.has_changed(base, self.objects[number], before)

    def _is_spared(self, number: int) -> bool:
        """Whether to keep, for now, an unused container that the other side made."""
        base, items = self.shared[number]
        if number % 2 == self.parity or base.__name__ not in values.LIBRARY_CONTAINERS:
            return False
        self.idle[number] = self.idle.get(number, 0) + 1
        return self.idle[number] <= _SPARED_MESSAGES and costs.size_of(items) >= packets.MIN_BLOB

    def _is_unused(self, number: int) -> bool:
        """Once either side has let a container go, neither need watch it."""
        only_here = sys.getrefcount(self.objects[number]) <= 2
        return only_here and type(self.objects[number]) is self.shared[number][0]

    def drop(self, numbers: list[int]) -> None:
        """Forget these objects, as the other side does too."""
        for number in numbers:
            if number in self.objects:
                self.shared.pop(number, None)
                self.idle.pop(number, None)
                del self.numbers[id(self.objects[number])]
                del self.objects[number]

    def _items(self, many: Any) -> list[Item]:
        return [
            value
            if (cls := type(value)) in _SCALARS
            or (cls is int and -_BIG < value < _BIG)
            or (cls is str and len(value) < packets.MAX_TEXT)
            else self.encode(value)
            for value in many
        ]

    def _values(self, items: list[Item]) -> list[Any]:
        return [self.decode(*item) if type(item) is list else item for item in items]

    def encode(self, value: Any) -> Item:
        cls = type(value)
        if cls is tuple:
            return ["value", "tuple", *self._items(value)]
        if cls is bytes:
            return self._encode_bytes(value)
        if cls is str:
            return ["text", self._encode_bytes(value.encode(errors="surrogatepass"))]
        if issubclass(cls, type) and (name := name_of(value)):
            return ["named", name]
        if id(value) in self.numbers:
            return ["again", self.numbers[id(value)]]
        name = name_of(cls)
        if values.is_container(value, name):
            return self.new("container", value, name, values.outline(cls, value), base=cls)
        if fixed := values.take_apart(value, name):
            return ["value", fixed[0], *self._items(fixed[1])]
        if cls is types.TracebackType:
            return None
        if issubclass(cls, type):
            return self._class(value)
        if name and issubclass(cls, BaseException):
            return self.new("error", value, cls, *self.error_parts(value))
        if name := name_of(value):
            return ["named", name]
        return self.handle(value)

    def _encode_bytes(self, data: bytes) -> Item:
        if len(data) < packets.MIN_BLOB:
            return ["bytes", data.hex()]
        name = packets.name_of(data)
        self._blobs_out[name] = data
        self.array_seconds += costs.SECONDS_A_BYTE * len(data)
        return ["blob", name]

    def handle(self, value: Any) -> Item:
        """Encode an object that stays on this side."""
        base = plain_base(type(value))
        parts = self._items([values.outline(base, value) if base else ()])
        cls = ["named", "object"] if type(value) is object else self._class(type(value))
        return [*self.new("object", value, base=base), cls, *parts]

    def error_parts(self, error: BaseException) -> tuple[Any, Any]:
        """The arguments and public attributes of a standard exception."""
        arguments = error.__reduce__()[1] if isinstance(error, OSError) else error.args
        return arguments, tuple(item for item in vars(error).items() if item[0][:1] != "_")

    def members(self, cls: type) -> list[str]:
        """The names that a class's stand-in is to have."""
        return [name for name in vars(cls) if name in OPERATORS]

    def new(self, tag: str, value: object, *parts: object, base: Any = None) -> list[Item]:
        items = self._items(parts)
        self.last_number += 2
        self._remember(self.last_number, value, base)
        if self.last_number in self.shared:
            self._unsent.append(self.last_number)
        return [tag, self.last_number, *items]

    def _class(self, cls: type) -> Item:
        name = name_of(cls)
        if name and (cls is object or plain_base(cls) or issubclass(cls, BaseException)):
            return ["named", name]
        if id(cls) in self.numbers:
            return ["again", self.numbers[id(cls)]]
        if is_stand_in(cls):
            return self.handle(cls)
        own = vars(cls)
        names = [f"-{n}" if n in OPERATORS and own[n] is None else n for n in self.members(cls)]
        about = str(cls.__module__), cls.__name__, cls.__qualname__, self.doc_of(cls)
        bases = [self._class(base) for base in cls.__bases__]
        return [*self.new("class", cls, about, tuple(names)), *bases]

    def doc_of(self, cls: type) -> str | None:
        doc = vars(cls).get("__doc__")
        return doc if type(doc) is str and cls.__module__ != "builtins" else None

    def _remember(self, number: int, value: object, base: Any) -> None:
        self.objects[number], self.numbers[id(value)] = value, number
        if base and base.__name__ in values.CONTAINERS:
            self.shared[number] = base, []  # its contents follow in the same message

    def decode(self, tag: str, key: Any, *items: Item) -> Any:
        if tag == "again":
            self.idle.pop(key, None)
            return self.objects[key]
        if tag == "bytes":
            return bytes.fromhex(key)
        if tag == "blob":
            blob = self._blobs_in[key]
            self._take_room(len(blob))
            self.array_seconds += costs.SECONDS_A_BYTE * len(blob)
            return blob
        if tag == "text":
            return bytes.decode(self.decode(*key), errors="surrogatepass")
        if tag == "named":
            return named(key)
        parts = self._values(list(items))
        if tag == "value":
            return values.put_together(key, parts)
        if key % 2 == self.parity or key in self.objects:
            raise ValueError("a number that is not the other side's to give")
        value, base = self.build(tag, *parts)
        self._remember(key, value, base)
        return value

    def _take_room(self, size: int) -> None:
        """A short message could name one large blob many times."""
        self._room -= size
        if self._room < 0:
            raise packets.TooLarge

    def build(self, tag: str, *parts: Any) -> tuple[Any, Any]:
        """A new object, and the base class that holds its items, if it has any."""
        if tag == "container" and parts[0] in values.CONTAINERS:
            base = named(parts[0])
            return values.from_outline(base, base, parts[1]), base
        if tag == "class":
            about, names, *bases = parts
            return stand_in_class(self, about, tuple(bases), names), None
        cls = parts[0]
        if tag == "error" and not is_stand_in(cls) and issubclass(cls, BaseException):
            return _standard_error(*parts), None
        if tag != "object" or not (cls is object or is_stand_in(cls)):
            raise ValueError(tag)
        if base := plain_base(cls):
            return values.from_outline(base, cls, parts[1]), base
        return values.bare_instance(cls), None


def _standard_error(cls: Any, arguments: tuple[Any, ...], attributes: Any) -> Any:
    try:
        error = cls(*arguments)
    except TypeError:  # some keep fewer arguments than they take
        error = cls.__new__(cls)
        error.args = arguments
    vars(error).update(item for item in attributes if item[0][:1] != "_")
    return error
