"""One end of the connection between a test and a submission.

`submission.py` is the sandbox's end, and `host/link.py` the test's. Stand-ins call `ask`. Either
end may ask while it is being asked, as when the student's code calls a function of the test's.
"""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from json import JSONDecoder, JSONEncoder
from typing import Any

from grader.kinds.pytest.guest.codec import Codec, Item
from grader.kinds.pytest.guest.costs import SECONDS_A_BYTE
from grader.kinds.pytest.guest.files import (
    FOLDER,
    MAX_ENTRIES,
    TEMPORARY,
    Content,
    Mirror,
    PathInJson,
)
from grader.kinds.pytest.guest.operations import (
    Answer,
    Call,
    GetAttribute,
    GetClassItem,
    Message,
    Operate,
    Raise,
    Request,
    Return,
    ReturnArgument,
)
from grader.kinds.pytest.guest.packets import Packet
from grader.kinds.pytest.guest.standins import namespace_of

_TEMPORARY_MARK = "<the temporary folder>"  # it has another path on each side
# Bound now, since a test may patch the json module.
encode_json = JSONEncoder(separators=(",", ":"), check_circular=False).encode
decode_json = JSONDecoder().decode
COPIED = (str, bytes, tuple, frozenset)
_FRAMES_NEEDED = 40  # to write a message and read the next


class Broken(BaseException):
    """The connection cannot go on, so the test has failed whatever it does next."""


class Peer(Codec, ABC):
    def __init__(self, parity: int, mirror: Mirror) -> None:
        super().__init__(parity)
        self.mirror = mirror
        self.lock = threading.RLock()
        self._temporary = PathInJson(f"{mirror.root}/{TEMPORARY}", _TEMPORARY_MARK)

    @abstractmethod
    def exchange(self, packet: Packet) -> Packet:
        """Send a message and wait for the next."""

    @abstractmethod
    def write(self, message: Message) -> Packet:
        """A message as it travels, made with `to_packet`."""

    @abstractmethod
    def read(self, packet: Packet) -> Message:
        """The message in a packet, read with `from_packet`."""

    @abstractmethod
    def perform(self, request: Request) -> Any:
        """Do what the other side asks."""

    def ask(self, request: Request) -> Any:
        """The other side's answer. Its own requests are answered in the meantime."""
        _use_frames(_FRAMES_NEEDED)  # a RecursionError must not come halfway through an exchange
        with self.lock:
            answer = self.converse(request)
            if isinstance(answer, Raise):
                raise self.error_from(answer)
            if isinstance(answer, ReturnArgument):
                return self.argument_of(request, answer.position)
            return answer.value

    def argument_of(self, request: Request, position: int) -> Any:
        return arguments_of(request)[position]

    def converse(self, request: Request) -> Answer:
        outgoing: Message = request
        while True:
            incoming = self.read(self.exchange(self.write(outgoing)))
            if isinstance(incoming, Answer):
                return incoming
            outgoing = self.answer(incoming)

    def answer(self, request: Request) -> Answer:
        try:
            result = self.perform(request)
        except (Broken, MemoryError):
            raise
        except BaseException as error:
            return self.answer_for(error)
        if type(result) in COPIED:
            for position, argument in enumerate(arguments_of(request)):
                if argument is result:
                    return ReturnArgument(position)
        return Return(result)

    def answer_for(self, error: BaseException) -> Raise:
        return Raise(error)

    def error_from(self, answer: Raise) -> BaseException:
        return answer.error

    def attribute(self, target: object, name: str) -> Any:
        return self.ask(GetAttribute(target, name))

    def member(self, cls: type, name: str) -> Any:
        """An entry of a stand-in class's own dictionary. Only a test may see the real one."""
        return namespace_of(cls)[name]

    def construct(self, cls: type, args: Any, kwargs: dict[str, object]) -> Any:
        return self.ask(Call(cls, args, tuple(kwargs.items())))

    def item_of_class(self, cls: type, key: object) -> Any:
        return self.ask(GetClassItem(cls, key))

    def operate(
        self, owner: object, target: object, name: str, args: Any, kwargs: dict[str, object]
    ) -> Any:
        return self.ask(Operate(target, name, args, tuple(kwargs.items()), owner))

    def to_packet(self, name: str, body: tuple[Any, ...]) -> Packet:
        """A message's name and values, with the containers and files that have changed."""
        envelope, blobs = self.pack(body)
        envelope["name"] = name
        changes = self.mirror.changes()
        envelope["files"] = [(path, self.encode_file(content, blobs)) for path, content in changes]
        return Packet(self._temporary.marked(encode_json(envelope)), blobs)

    def from_packet(self, packet: Packet) -> tuple[str, list[Any]]:
        envelope = decode_json(self._temporary.restored(packet.text))
        files = envelope["files"][:MAX_ENTRIES]
        self.mirror.apply([(path, self._decode_file(item, packet.blobs)) for path, item in files])
        return envelope["name"], self.unpack(envelope, packet.blobs)

    def encode_file(self, content: Content, blobs: dict[str, bytes]) -> Item:
        if not isinstance(content, bytes):
            return content
        item = self.encode(content)
        blobs.update(self.take_blobs())
        return item

    def _decode_file(self, item: Item, blobs: Mapping[str, bytes]) -> Content:
        match item:
            case ["bytes", str(digits)]:
                return bytes.fromhex(digits)
            case ["blob", str(name)]:
                self.array_seconds += SECONDS_A_BYTE * len(blobs[name])
                return blobs[name]
        return FOLDER if item == FOLDER else None


def arguments_of(request: Request) -> tuple[Any, ...]:
    if isinstance(request, (Call, Operate)):
        return (*request.args, *(value for _, value in request.keywords))
    return ()


def _use_frames(count: int) -> None:
    if count:
        _use_frames(count - 1)
