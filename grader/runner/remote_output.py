"""Collects what a submission prints, warns and logs, for the test to see as its own."""

from __future__ import annotations

import io
import logging
import sys
import warnings
from typing import Any, TextIO

MAX_CHARACTERS = 500_000  # between two messages; the rest is dropped
_EVENT_COST = 20


class Output(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._events: list[list[Any]] = []
        self._room = MAX_CHARACTERS
        report = sys.stdout
        sys.stdout, sys.stderr = _Stream(self, "stdout", report), _Stream(self, "stderr", report)
        warnings.simplefilter("always")
        warnings.showwarning = self._warn
        logging.root.addHandler(self)
        logging.root.setLevel(logging.NOTSET)  # the test's side has the levels

    def take(self) -> tuple[tuple[Any, ...], ...]:
        if self._room <= 0:
            logging.root.setLevel(logging.NOTSET)
        events, self._events, self._room = self._events, [], MAX_CHARACTERS
        return tuple((kind, "".join(texts), *rest) for kind, texts, *rest in events)

    def add(self, kind: str, text: str, *rest: object) -> None:
        if self._room <= 0:
            return
        text = text[: self._room]
        self._room -= len(text)
        if not rest and self._events and self._events[-1][0] == kind:
            self._events[-1][1].append(text)
        else:
            self._room -= _EVENT_COST
            self._events.append([kind, [text], *rest])

    def emit(self, record: logging.LogRecord) -> None:
        if self._room <= 0:  # making records that nobody will see would cost a test its time
            logging.root.setLevel(logging.CRITICAL)
        try:
            self.add("log", record.getMessage(), record.name, record.levelno)
        except Exception:
            self.handleError(record)

    def _warn(self, message: object, category: type, *place: object, **more: object) -> None:
        self.add("warning", str(message), category)


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, output: Output, kind: str, report: TextIO) -> None:
        self._output, self._kind, self._report = output, kind, report

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._output.add(self._kind, text)
        self._report.write(text)
        return len(text)
