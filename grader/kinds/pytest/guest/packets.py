"""Carries messages of any size over a connection that takes a few megabytes at a time.

Large bytes travel beside a message as *blobs*, named by their hash, so a side that has one is not
sent it again. The host leads: it sends lists of *steps*, and the sandbox answers each list with
one text. This file has the format and the sandbox's end; `host/transfer.py` is the other end.

    "{...}"                     a message
    ["long", name]              a message whose text is a blob
    ["piece", name, base64]     the next piece of a blob
    ["forget", name]            the host will send this blob again if it is needed
    ["fetch", name, offset]     answer with a piece of a blob of the sandbox's last message

The sandbox answers a message with its own, or with `[text, sizes]` if that has blobs: their sizes
by name, and as `text` either the message or the name of the blob that holds it.
"""

from __future__ import annotations

import binascii
import collections
import json
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

MAX_BYTES = 400 << 20  # of all that one message holds
MIN_BLOB = 1 << 16  # fewer bytes than this go in the message itself
MAX_TEXT = 1 << 20  # a longer message goes as a blob
PIECE = 3 << 19  # bytes of a blob in one step

Step = str | list[Any]


class TooLarge(ValueError):
    """A message holds, or would unfold into, more than MAX_BYTES."""


class Packet(NamedTuple):
    text: str
    blobs: Mapping[str, bytes]


def name_of(blob: bytes) -> str:
    return str(import_module("hashlib").sha256(blob).hexdigest())


def piece_of(blob: bytes, offset: int) -> str:
    return binascii.b2a_base64(memoryview(blob)[offset : offset + PIECE], newline=False).decode()


def shortened(packet: Packet) -> Packet:
    """The packet, with a blob's name in place of a long text."""
    if len(packet.text) <= MAX_TEXT:
        return packet
    blob = packet.text.encode()
    name = name_of(blob)
    return Packet(name, {**packet.blobs, name: blob})


def is_message(text: str) -> bool:
    """Whether a packet's text is the message itself, and not a blob's name."""
    return text.startswith("{")


class SandboxEnd:
    """Follows the host's steps. `converse` sends a text and returns the host's next steps."""

    def __init__(self, converse: Callable[[str], list[Step]], first: list[Step]) -> None:
        self._converse = converse
        self._steps = collections.deque(first)
        self._blobs: dict[str, bytes] = {}
        self._pieces: dict[str, list[bytes]] = {}

    def exchange(self, outgoing: Packet) -> Packet:
        """The host's next message. While more steps wait, the host wants no answer to the last."""
        outgoing = shortened(outgoing)
        answer = outgoing.text
        if outgoing.blobs:
            sizes = {name: len(blob) for name, blob in outgoing.blobs.items()}
            answer = json.dumps([outgoing.text, sizes])
        while True:
            if not self._steps:
                self._steps.extend(self._converse(answer))
                answer = ""
            match self._steps.popleft():
                case str(text):
                    return Packet(text, self._whole_blobs())
                case ["long", name]:
                    blobs = self._whole_blobs()
                    return Packet(blobs[name].decode(), blobs)
                case ["piece", name, text]:
                    if name not in self._pieces:
                        self._whole_blobs()  # so that only one blob is ever held twice
                    self._pieces.setdefault(name, []).append(binascii.a2b_base64(text))
                case ["forget", name]:
                    del self._blobs[name]
                case ["fetch", name, offset]:
                    answer = piece_of(outgoing.blobs[name], offset)

    def _whole_blobs(self) -> dict[str, bytes]:
        while self._pieces:
            name, pieces = self._pieces.popitem()
            self._blobs[name] = b"".join(pieces)
        return dict(self._blobs)
