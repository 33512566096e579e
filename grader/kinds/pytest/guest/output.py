"""Collects what a submission prints, warns and logs, for the test to see as its own."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MAX_BYTES = 500_000  # between two messages; the rest is dropped
_EVENT_COST = 20


class Output(logging.Handler):
    """Each event is its kind, its bytes, and for a warning or a log record where it came from."""

    def __init__(self) -> None:
        super().__init__()
        self._events: list[list[Any]] = []
        self._room = MAX_BYTES
        self.listen()

    def listen(self) -> None:
        """Take the warnings and the log back from code that has silenced them, as pytest does."""
        warnings.resetwarnings()
        warnings.simplefilter("always")
        warnings.showwarning = self._warn
        logging.root.addHandler(self)

    def take(self) -> tuple[tuple[Any, ...], ...]:
        events, self._events, self._room = self._events, [], MAX_BYTES
        return tuple((kind, b"".join(pieces), *rest) for kind, pieces, *rest in events)

    @contextmanager
    def muted(self) -> Iterator[None]:
        room, self._room = self._room, 0
        try:
            yield
        finally:
            self._room = room

    def add(self, kind: str, data: bytes, *source: object) -> None:
        if self._room <= 0:
            return
        data = data[: self._room]
        self._room -= len(data)
        if not source and self._events and self._events[-1][0] == kind:
            self._events[-1][1].append(data)
        else:
            self._room -= _EVENT_COST
            self._events.append([kind, [data], *source])

    def emit(self, record: logging.LogRecord) -> None:
        if self._room <= 0:
            return
        try:
            text = record.getMessage()
            self.add("log", text.encode(errors="replace"), record.name, record.levelno)
        except Exception:
            self.handleError(record)

    def _warn(self, message: object, category: type, *place: object, **more: object) -> None:
        self.add("warning", str(message).encode(errors="replace"), category)
