"""The SQLite file: its transactions, its faults, and the JSON in its columns.

The journal is a rollback journal, not a write-ahead log, because people copy the folder: between
transactions the one file is the whole record. A commit has reached the disk when it returns.
"""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import BaseModel, TypeAdapter

from grader.errors import GraderFault, InputError

FORMAT_VERSION = 3
APPLICATION_ID = 0x47524452  # "GRDR"
PATIENCE_SECONDS = 60  # for another writer's transaction
EVERYONE = ""  # in place of a student, in the list of changes

Value = TypeVar("Value")
Row = tuple[Any, ...]
_MACHINE_FAULTS = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOMEM),
    *(sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM),
)


class RecordFault(GraderFault):
    """The record cannot be read or written just now, as when the disk is full."""


class Database:
    """One connection. Threads may share it, and any number of them may be open on one file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rollbacks = 0  # a rollback may undo what was read, so caches compare this count
        self._lock = threading.RLock()
        with self._faults():
            self._connection = sqlite3.connect(
                path, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA foreign_keys = ON")

    def create_tables(self) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
        with self._faults():
            self._connection.executescript(
                f"BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    def check(self) -> None:
        """Refuse a file that is damaged or too new, before anything is written to it."""
        with self.reading():
            if self.value("PRAGMA application_id") != APPLICATION_ID:
                raise self.damaged("it is not a record of marks")
            if self.value("PRAGMA user_version") > FORMAT_VERSION:
                raise InputError(
                    f"{self.path} is from a newer grader than this one. Upgrade the grader. "
                    "Nothing was changed."
                )
            # The files' bytes may be gigabytes. Each is checked against its hash when it is read.
            tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'blob'"
            for (table,) in self.query(tables):
                verdict = self.value("SELECT * FROM pragma_quick_check(?)", table)
                if verdict != "ok":
                    raise self.damaged(f"its table {table} cannot be read")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all that is written in the block, or none of it. A nested one joins the outer."""
        with self._within("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Read in the block from one state of the file. Keep it short: writers wait for it."""
        with self._within("BEGIN"):
            yield

    def query(self, sql: str, *values: object) -> list[Row]:
        with self._lock, self._faults():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.query(sql, *values)
        return rows[0][0] if rows else None

    def for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._lock, self._faults():
            self._connection.executemany(sql, rows)

    def note_change(self, students: Iterable[str]) -> None:
        """Note that these students' marks may have changed, for `Record.changes_since`."""
        rows = [(student,) for student in students]
        self.for_each("INSERT OR REPLACE INTO change (student) VALUES (?)", rows)

    def decode(self, kind: type[Value], body: str | bytes) -> Value:
        """The inverse of `encode` and `pack`. Raises InputError if the stored value is damaged."""
        try:
            return unpack(kind, body)
        except (ValueError, TypeError, zlib.error) as error:
            raise self.damaged(f"a stored {kind.__name__} cannot be read") from error

    def damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self.path} is damaged: {cause}. It was left as it is. Put back a copy from a "
            "backup. Or move it away and grade the downloads again, which reads the markers' "
            "files and the adjustments into a new one."
        )

    def copy_to(self, other: "Database") -> None:
        with self._lock, self._faults():
            self._connection.backup(other._connection)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.query(begin)
            try:
                yield
                self.query("COMMIT")
            except BaseException:
                self.rollbacks += 1
                self._connection.rollback()
                raise

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise  # a fault of ours, and not of the file
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _MACHINE_FAULTS:
                raise RecordFault(
                    f"{self.path}: {error}. Nothing in it is lost. Fix that, and try again."
                ) from error
            raise self.damaged(str(error)) from error


def encode(value: object) -> str:
    """A dataclass or a model as JSON. Unlike pydantic's, it can hold text that is not Unicode."""
    return json.dumps(value, default=_plain, separators=(",", ":"))


def pack(value: object) -> bytes:
    """Like `encode`, but compressed."""
    return zlib.compress(encode(value).encode(), 1)


def unpack(kind: type[Value], body: str | bytes) -> Value:
    """The value that `encode` or `pack` gave. `Database.decode` also reports a damaged one."""
    data = json.loads(zlib.decompress(body) if isinstance(body, bytes) else body)
    return cast(Value, _adapter(kind).validate_python(data))  # type: ignore[arg-type]


@cache
def _adapter(kind: type[Value]) -> TypeAdapter[Value]:
    return TypeAdapter(kind)


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, frozenset):
        return sorted(value)
    raise TypeError(f"A record cannot hold a {type(value).__name__}.")
