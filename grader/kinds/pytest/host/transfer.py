"""The test's end of `guest/packets.py`: sends and fetches large values in pieces, each only once.

`link.py` calls this in the process of the tests. The sandbox's sizes and hashes are checked.
"""

from __future__ import annotations

import binascii
import json
from collections.abc import Callable, Collection, Iterator

from grader.kinds.pytest.guest import packets
from grader.kinds.pytest.guest.packets import MAX_BYTES, PIECE, Packet, Step, TooLarge

# From steps to the sandbox's answer, or None if it has gone, and the seconds that it took itself.
Relay = Callable[[object], tuple[str | None, float]]

MAX_BLOBS = 20_000  # in one message
_BATCH = 3 << 20  # characters sent at once. Quoting may double them, and the wire takes 8 MB.
# How many bytes of earlier messages' blobs are kept, in case they are needed again.
_KEPT_IN_SANDBOX, _KEPT_HERE = 64 << 20, 128 << 20


class Transfer:
    """Any fault of the sandbox's is a ValueError or a TypeError."""

    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self.has_begun = False
        self.sandbox_seconds = 0.0  # in which it has computed or slept, whatever the load
        # Both are in order of last use, and hold only what has crossed.
        self._here: dict[str, bytes] = {}
        self._in_sandbox: dict[str, bytes] = {}

    def exchange(self, packet: Packet) -> Packet:
        """Send the packet, and return the answer."""
        batch: list[Step] = []
        size = 0
        for step in self._steps(self._shared(packet)):
            length = len(step) if isinstance(step, str) else len(step[-1]) + 100
            if size + length > _BATCH:
                self._send(batch)
                batch, size = [], 0
            batch.append(step)
            size += length
        answer = self._send(batch)
        if packets.is_message(answer):
            return Packet(answer, {})
        return self._fetch_packet(*json.loads(answer))

    def _shared(self, packet: Packet) -> Packet:
        """The packet, holding no second copy of a blob that is here already."""
        if not packet.blobs:
            return packet
        blobs = {name: self._here.get(name, blob) for name, blob in packet.blobs.items()}
        self._keep_here(blobs)
        return Packet(packet.text, blobs)

    def _steps(self, packet: Packet) -> Iterator[Step]:
        text, blobs = packets.shortened(packet)
        if blobs:
            for name in _oldest(self._in_sandbox, blobs, _KEPT_IN_SANDBOX):
                del self._in_sandbox[name]
                yield ["forget", name]
        for name, blob in blobs.items():
            if self._in_sandbox.pop(name, None) is None:
                for offset in range(0, len(blob), PIECE):
                    yield ["piece", name, packets.piece_of(blob, offset)]
            self._in_sandbox[name] = blob
        yield text if packets.is_message(text) else ["long", text]

    def _send(self, steps: list[Step]) -> str:
        answer, seconds = self._relay(steps)
        self.has_begun = True
        self.sandbox_seconds += seconds
        if answer is None:
            raise ValueError("the case has ended")
        return answer

    def _fetch_packet(self, text: object, sizes: object) -> Packet:
        if type(text) is not str or type(sizes) is not dict:
            raise ValueError("not a packet")
        if not all(type(size) is int and size > 0 for size in sizes.values()):
            raise ValueError("not a size")
        if len(sizes) > MAX_BLOBS or sum(sizes.values()) > MAX_BYTES:
            raise TooLarge
        blobs = {}
        for name, size in sizes.items():
            blobs[name] = self._here.get(name) or self._fetch_blob(name, size)
        self._keep_here(blobs)
        if not packets.is_message(text):
            text = blobs.get(text, b"").decode()
        return Packet(text, blobs)

    def _fetch_blob(self, name: str, size: int) -> bytes:
        pieces = []
        for offset in range(0, size, PIECE):
            piece = binascii.a2b_base64(self._send([["fetch", name, offset]]))
            if len(piece) != min(PIECE, size - offset):
                raise ValueError("a piece of another size")
            pieces.append(piece)
        blob = b"".join(pieces)
        if packets.name_of(blob) != name:
            raise ValueError("a blob with another hash")
        return blob

    def _keep_here(self, blobs: dict[str, bytes]) -> None:
        for name in _oldest(self._here, blobs, _KEPT_HERE):
            del self._here[name]
        for name, blob in blobs.items():
            self._here.pop(name, None)
            self._here[name] = blob


def _oldest(kept: dict[str, bytes], needed: Collection[str], room: int) -> list[str]:
    """The blobs to let go, so that those which are not needed now fit in the room."""
    unwanted = []
    for name in reversed(kept):
        if name not in needed:
            room -= len(kept[name])
            if room < 0:
                unwanted.append(name)
    return unwanted
