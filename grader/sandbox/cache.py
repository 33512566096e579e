"""Raw outcomes, stored by a hash of everything that could change them.

`executor.py` and `probes.py` use it on the host, from several threads.
"""

import json
import sqlite3
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.errors import GraderFault

PackedEntries = dict[str, bytes]  # values as they are stored, which is compressed
Statement = Callable[[sqlite3.Connection], sqlite3.Cursor]

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Cache:
    """A table of JSON values in SQLite, which keeps each write whole even if we are killed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db: sqlite3.Connection | None = None
        self.get([])  # so that a cache that cannot be opened stops the run before it starts

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        """The values that are stored. A damaged one is left out, so it is made again."""
        found = {}
        for key, value in self.packed(keys).items():
            with suppress(zlib.error, ValueError, TypeError):
                found[key] = json.loads(zlib.decompress(value))
        return found

    def put(self, entries: dict[str, Any]) -> None:
        texts = {key: json.dumps(value).encode() for key, value in entries.items()}
        self.put_packed({key: zlib.compress(text, 1) for key, text in texts.items()})

    def packed(self, keys: Sequence[str]) -> PackedEntries:
        query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(keys))})"
        return dict(self._transact(lambda db: db.execute(query, keys)))

    def put_packed(self, entries: PackedEntries) -> None:
        query = "INSERT OR REPLACE INTO entries VALUES (?, ?)"
        self._transact(lambda db: db.executemany(query, entries.items()))

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()

    def _transact(self, statement: Statement) -> list[tuple[str, bytes]]:
        """Run the statement. If the file is damaged, start an empty one and run it there."""
        try:
            with self._lock:
                try:
                    return self._run(statement)
                except sqlite3.DatabaseError as error:
                    if getattr(error, "sqlite_errorcode", None) not in _DAMAGED:
                        raise
                self._discard()
                return self._run(statement)
        except (sqlite3.Error, OSError) as error:
            raise CacheFault(
                f"{self._path}: {error}. Free some disk space, or delete that file, and run the "
                "same command again."
            ) from error

    def _run(self, statement: Statement) -> list[tuple[str, bytes]]:
        if self._db is None:
            self._db = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
            self._db.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB)"
            )
        with self._db:
            return statement(self._db).fetchall()

    def _discard(self) -> None:
        if self._db:
            self._db.close()
        self._db = None
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)


class CacheFault(GraderFault):
    """The cache cannot be read or written, so going on would only lose more work."""
