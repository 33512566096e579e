"""Reads the term file as it changes, and edits it without disturbing its comments or layout."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.gradebook.term.settings import TermFile
from grader.tables import describe, load_toml


def signature(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does."""
    try:
        stat = path.stat()
    except OSError:
        return ()
    return stat.st_size, stat.st_mtime_ns, stat.st_ino


class WatchedTermFile:
    """While an edit has left the file faulty, what it last said still holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._signature, self._settings = signature(path), load_toml(path, TermFile)
        self._lock = threading.RLock()
        self.fault = ""

    @property
    def settings(self) -> TermFile:
        with self._lock:
            if (now := signature(self.path)) != self._signature:
                self._signature = now
                try:
                    self._settings, self.fault = load_toml(self.path, TermFile), ""
                except InputError as error:
                    self.fault = str(error)
            return self._settings

    @contextmanager
    def editing(self) -> Iterator[Any]:
        """The file as a tomlkit document. It is saved afterwards, unless it has become faulty."""
        with self._lock:
            load_toml(self.path, TermFile)
            document = tomlkit.parse(read_text(self.path))
            yield document
            text = tomlkit.dumps(document)
            try:
                TermFile.model_validate(tomlkit.parse(text).unwrap())
            except ValidationError as error:
                raise InputError(f"Not saved: {describe(error.errors()[0], TermFile)}") from error
            write_atomically(self.path.resolve(), text)
