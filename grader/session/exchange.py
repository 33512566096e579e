"""Sends requests to a supervisor and reads its answers, on the host. `session.py` calls this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Protocol

from grader.runner import messages, wire
from grader.runner.messages import Batch, Begin, Job, Request, Status

MAX_BATCH_CASES = 100
MAX_BATCH_BYTES = 60_000  # fits in a pipe, so that sending never waits for a slow case

Answer = tuple[Status, bytes]  # the supervisor's status, and the worker's reply


class Channel(Protocol):
    """The standard input and output of one running supervisor."""

    @property
    def settings(self) -> Mapping[str, object]:
        """What the supervisor must know of its surroundings: uid, container, paths and data."""

    def send(self, data: bytes) -> None: ...

    def receive(self, timeout: float) -> bytes:
        """Some bytes, or none if the other end has gone. Raises GraderFault if it is silent."""

    def close(self) -> None: ...


def exchange(
    channel: Channel, request: Job | Request, seconds: float, reply_bytes: int
) -> Answer | None:
    """None if the answer does not come whole."""
    reader = _Reader(channel, seconds, reply_bytes)
    try:
        channel.send(messages.write_request(request))
        return reader.answer()
    except OSError:
        return None


def exchange_batch(
    channel: Channel, requests: Iterable[Begin], seconds: float, reply_bytes: int
) -> list[Answer] | None:
    """The answers to the first few requests, or None if they do not come whole."""
    data, count = bytearray(), 0
    for request in islice(requests, MAX_BATCH_CASES):
        written = messages.write_request(request)
        if count and len(data) + len(written) > MAX_BATCH_BYTES:
            break
        data += written
        count += 1
    reader = _Reader(channel, seconds, reply_bytes)
    try:
        channel.send(messages.write_request(Batch(count)) + data)
        done = int(reader.line())
        return [reader.answer() for _ in range(min(done, count))]
    except (OSError, ValueError):
        return None


class _Reader:
    """Raises OSError if the supervisor has gone. It may be silent for `seconds` at a time."""

    def __init__(self, channel: Channel, seconds: float, reply_bytes: int) -> None:
        self._channel = channel
        self._seconds = seconds
        self._most_bytes = reply_bytes + wire.MAX_BYTES
        self._data = bytearray()

    def answer(self) -> Answer:
        status = messages.read_status(self.line())
        if status is None:
            raise OSError("the supervisor died as it was writing")
        return status, self.line()

    def line(self) -> bytes:
        searched = 0
        while (end := self._data.find(b"\n", searched)) < 0:
            searched = len(self._data)
            chunk = self._channel.receive(self._seconds)
            if not chunk or searched > self._most_bytes:
                raise OSError("no answer")
            self._data += chunk
        line = bytes(self._data[:end]).lstrip(messages.HEARTBEAT)
        del self._data[: end + 1]
        return line
