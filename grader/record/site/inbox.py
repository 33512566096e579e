"""What students send: uploads and regrade requests.

An upload waits here until the assignment's record has it. So a receipt waits for one small commit,
and never for a record, a sandbox or the size of the class.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256

from grader.record.database import encode
from grader.record.site.folder import SiteFolder, open_database

_SCHEMA = """
CREATE TABLE receipt (
  number INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, assignment TEXT NOT NULL,
  person TEXT NOT NULL, size INTEGER NOT NULL, stage TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX receipt_by_person ON receipt (person, assignment);
CREATE INDEX receipt_by_stage ON receipt (stage);
CREATE TABLE waiting_file (
  receipt TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (receipt, name)
);
CREATE TABLE regrade (
  number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, person TEXT NOT NULL,
  marker TEXT NOT NULL, is_open INTEGER NOT NULL, body TEXT NOT NULL
);
CREATE INDEX regrade_by_person ON regrade (person);
CREATE INDEX regrade_by_state ON regrade (is_open, marker)
"""
# A receipt's stages: its files are here; the record has them; it has its early feedback.
RECEIVED, RECORDED, ANSWERED = "received", "recorded", "answered"


@dataclass(frozen=True)
class ReceivedFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Receipt:
    code: str
    assignment: str
    person: str
    time: datetime  # the server's
    files: tuple[ReceivedFile, ...]
    ids: Mapping[str, str]  # the student's at the time, so that the work is never nobody's
    name: str = ""
    sender: str = ""  # in the record, once it is there
    attempt: int = 0


@dataclass(frozen=True)
class Regrade:
    assignment: str
    person: str
    student: str  # their id in the assignment's record
    part: str
    part_title: str
    text: str
    time: datetime
    marker: str  # who marked that part; empty if no person did
    score: float  # the assignment's mark when they asked
    reply: str = ""
    replied_by: str = ""
    replied_at: datetime | None = None
    number: int = 0


class Inbox:
    def __init__(self, folder: SiteFolder) -> None:
        self._database = open_database(folder.inbox, _SCHEMA)
        self.transaction, self.close = self._database.transaction, self._database.close

    def receive(self, draft: Receipt, files: Mapping[str, bytes]) -> Receipt:
        """Give the draft its code and its list of files. All is on disk when this returns."""
        listed = []
        for name, content in files.items():
            listed.append(ReceivedFile(name, len(content), sha256(content).hexdigest()))
        receipt = replace(draft, code=secrets.token_hex(6), files=tuple(listed))
        size = sum(file.size for file in listed)
        row = (receipt.code, receipt.assignment, receipt.person, size, RECEIVED, encode(receipt))
        with self.transaction():
            self._database.query("INSERT INTO receipt VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
            contents = [(receipt.code, name, content) for name, content in files.items()]
            self._database.for_each("INSERT INTO waiting_file VALUES (?, ?, ?)", contents)
        return receipt

    def bytes_sent(self, person: str, assignment: str) -> int:
        query = "SELECT total(size) FROM receipt WHERE person = ? AND assignment = ?"
        return int(self._database.value(query, person, assignment))

    def receipts_of(self, person: str, assignment: str) -> list[Receipt]:
        """The earliest first."""
        return self._receipts("person = ? AND assignment = ?", person, assignment)

    def at_stage(self, stage: str) -> list[Receipt]:
        return self._receipts("stage = ?", stage)

    def count_unanswered(self) -> int:
        query = "SELECT count(*) FROM receipt WHERE stage IN (?, ?)"
        return int(self._database.value(query, RECEIVED, RECORDED))

    def files_of(self, receipt: Receipt) -> dict[str, bytes]:
        query = "SELECT name, content FROM waiting_file WHERE receipt = ?"
        return dict(self._database.query(query, receipt.code))

    def note_recorded(self, receipt: Receipt) -> None:
        """Call this only once the record has committed the attempt."""
        with self.transaction():
            update = "UPDATE receipt SET stage = ?, body = ? WHERE code = ?"
            self._database.query(update, RECORDED, encode(receipt), receipt.code)
            self._database.query("DELETE FROM waiting_file WHERE receipt = ?", receipt.code)

    def note_answered(self, receipt: Receipt) -> None:
        self._database.query("UPDATE receipt SET stage = ? WHERE code = ?", ANSWERED, receipt.code)

    def save_regrade(self, regrade: Regrade) -> None:
        """One with no number is added."""
        row = (regrade.number or None, regrade.assignment, regrade.person, regrade.marker)
        save = "REPLACE INTO regrade VALUES (?, ?, ?, ?, ?, ?)"
        self._database.query(save, *row, not regrade.reply, encode(regrade))

    def regrade(self, number: int) -> Regrade | None:
        return next(iter(self._regrades("number = ?", number)), None)

    def regrades_of(self, person: str) -> list[Regrade]:
        return self._regrades("person = ? ORDER BY number", person)

    def regrade_queue(self, is_open: bool, marker: str | None, page: slice) -> list[Regrade]:
        """Open ones come oldest first, and answered ones newest first. None is every marker."""
        order = "number" if is_open else "number DESC"
        condition = f"is_open = ? AND marker = coalesce(?, marker) ORDER BY {order} LIMIT ?, ?"
        return self._regrades(condition, is_open, marker, page.start, page.stop - page.start)

    def open_regrades_by_marker(self) -> dict[str, int]:
        query = "SELECT marker, count(*) FROM regrade WHERE is_open = 1 GROUP BY marker"
        return dict(self._database.query(query))

    def _receipts(self, condition: str, *values: object) -> list[Receipt]:
        query = f"SELECT body FROM receipt WHERE {condition} ORDER BY number"
        rows = self._database.query(query, *values)
        return [self._database.decode(Receipt, body) for (body,) in rows]

    def _regrades(self, condition: str, *values: object) -> list[Regrade]:
        rows = self._database.query(f"SELECT number, body FROM regrade WHERE {condition}", *values)
        return [replace(self._database.decode(Regrade, body), number=n) for n, body in rows]
