"""Raw outcomes, stored by a hash of everything that could change them."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.errors import GraderFault


class Cache:
    """A table of JSON values in SQLite, which keeps each write whole even if we are killed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._guarded():
            self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
            self._db.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)"
            )

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(keys))})"
        with self._guarded():
            rows = self._db.execute(query, keys).fetchall()
        return {key: json.loads(zlib.decompress(value)) for key, value in rows}

    def put(self, entries: dict[str, Any]) -> None:
        rows = [(k, zlib.compress(json.dumps(v).encode(), 1)) for k, v in entries.items()]
        with self._guarded(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", rows)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise CacheFault(
                f"{self._path}: {error}. Free some disk space, or delete that file, and run the "
                "same command again."
            ) from error


class CacheFault(GraderFault):
    """The cache cannot be read or written, so going on would only lose more work."""
