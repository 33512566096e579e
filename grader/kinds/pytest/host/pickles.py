"""Lets a test unpickle the author's own files, and no others.

`guard.py` installs this, in the process of the tests. A pickle can run code, so one that names a
class is refused unless its bytes are those of a file among the tests or the assignment's data.
"""

from __future__ import annotations

import io
import os
import pickle
import threading
from pathlib import Path
from typing import Any


class Pickles:
    def __init__(self, tests: str) -> None:
        self._tests = tests
        self._load, self._loads = pickle.load, pickle.loads
        self._trusting: set[int] = set()  # the threads that are reading one of the author's

    def install(self) -> None:
        vars(pickle).update(load=self._from_file, loads=self._from_bytes)

    def is_trusted(self) -> bool:
        return threading.get_ident() in self._trusting

    def _from_file(self, file: Any, **options: Any) -> Any:
        if type(file) is not io.BufferedReader or not file.seekable():
            return self._load(file, **options)
        start = file.tell()
        file.seek(0)
        content = file.read()
        copy = io.BytesIO(content)
        copy.seek(start)
        try:
            return self._unpickle(content, self._load, copy, options)
        finally:
            file.seek(copy.tell())

    def _from_bytes(self, content: Any, /, **options: Any) -> Any:
        return self._unpickle(content, self._loads, content, options)

    def _unpickle(self, content: object, load: Any, source: object, options: Any) -> Any:
        if type(content) is bytes and self._is_authors(content):
            self._trusting.add(threading.get_ident())
        try:
            return load(source, **options)
        finally:
            self._trusting.discard(threading.get_ident())

    def _is_authors(self, content: bytes) -> bool:
        for folder, _, names in os.walk(self._tests, followlinks=True):
            for path in (Path(folder, name) for name in names if not name.endswith(".py")):
                if path.stat().st_size == len(content) and path.read_bytes() == content:
                    return True
        return False
