"""Senders, their attempts, and the bytes of every file."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grader.gradebook.attempts import Attempt, StoredFile, as_stored, content_hash, hash_of
from grader.gradebook.students import Sender, Student
from grader.marking.handed_in.contents import SubmittedFile, with_texts
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.suite import digest
from grader.record.database import Database, encode


class Blobs:
    """The bytes of files, compressed, and stored once under their hash."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, content: bytes) -> str:
        """Store the bytes unless they are there already, and return their hash."""
        hash = hash_of(content)
        if not self._database.query("SELECT 1 FROM blob WHERE hash = ?", hash):
            packed = zlib.compress(content, 1)
            self._database.query("INSERT OR IGNORE INTO blob VALUES (?, ?)", hash, packed)
        return hash

    def get(self, hash: str) -> bytes:
        packed = self._database.value("SELECT content FROM blob WHERE hash = ?", hash)
        try:
            content = zlib.decompress(packed)
        except (zlib.error, TypeError) as error:
            raise self._database.damaged("a student's file cannot be read") from error
        if hash_of(content) != hash:
            raise self._database.damaged("a student's file is not as it was stored")
        return content


class AttemptStore:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs

    def senders(self) -> list[Sender]:
        rows = self._database.query("SELECT body FROM sender ORDER BY id")
        return [self._database.decode(Sender, body) for (body,) in rows]

    def save_sender(self, sender: Sender) -> None:
        self._database.query(
            "INSERT INTO sender VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body",
            sender.id,
            encode(sender),
        )

    def of(self, senders: Iterable[str]) -> list[Attempt]:
        """All the attempts of these senders. Each sender's are in the order of storing."""
        attempts = []
        for sender in senders:
            query = "SELECT id, body FROM attempt WHERE sender = ? ORDER BY id"
            for id, body in self._database.query(query, sender):
                attempts.append(replace(self._database.decode(Attempt, body), id=id))
        return attempts

    def add(self, attempt: Attempt, tree: Sequence[SubmittedFile], wanted: WantedFiles) -> int:
        """Store an attempt with its files, unless it is there already, and return its id."""
        files = encode([as_stored(file) for file in tree])
        tree_hash = digest(str(attempt.time), files)[:32]
        same = "SELECT id FROM attempt WHERE sender = ? AND tree = ?"
        with self._database.transaction():
            if known := self._database.value(same, attempt.sender, tree_hash):
                return int(known)
            if not attempt.carried:
                content = content_hash(attempt.time, with_texts(tree), wanted)
                attempt = replace(attempt, content=content)
            # An LMS may rewrite its receipt in an attempt that its time shows to be the same.
            if attempt.time:
                for other in self.of([attempt.sender]):
                    if other.content == attempt.content:
                        return other.id
            for file in tree:
                if file.content is not None:
                    self._blobs.put(file.content)
            insert = "INSERT INTO attempt VALUES (NULL, ?, ?, ?, ?) RETURNING id"
            id = self._database.value(insert, attempt.sender, tree_hash, encode(attempt), files)
            self._note_change(attempt.sender)
            return int(id)

    def update(self, attempt: Attempt) -> None:
        """Keep what has been learnt about an attempt. Its files never change."""
        with self._database.transaction():
            body = encode(replace(attempt, id=0))
            self._database.query("UPDATE attempt SET body = ? WHERE id = ?", body, attempt.id)
            self._note_change(attempt.sender)

    def any_has_a_time(self) -> bool:
        """Whether a source or a worksheet gives the time of any attempt."""
        has_time = "json_extract(body, '$.time') != '' OR json_extract(body, '$.listed_time') != ''"
        return bool(self._database.query(f"SELECT 1 FROM attempt WHERE {has_time} LIMIT 1"))

    def files(self, attempt: Attempt) -> list[StoredFile]:
        body = self._database.value("SELECT files FROM attempt WHERE id = ?", attempt.id)
        return self._database.decode(list[StoredFile], body)

    def tree(self, attempt: Attempt) -> list[SubmittedFile]:
        """The attempt's files with their bytes, as they were read from its source."""
        tree = []
        for file in self.files(attempt):
            content = self._blobs.get(file.hash) if file.hash else None
            notes = (file.clutter, file.refused, file.unreadable)
            tree.append(SubmittedFile(file.path, file.size, None, *notes, content))
        return tree

    def last_sighting(self, source: str, sender: str) -> list[int] | None:
        """The ids of the sender's attempts that the source held when it was last read, if ever."""
        query = "SELECT attempts FROM sighting WHERE source = ? AND sender = ?"
        body = self._database.value(query, source, sender)
        return None if body is None else self._database.decode(list[int], body)

    def save_sighting(self, source: str, sender: str, ids: Sequence[int]) -> None:
        self._database.query("REPLACE INTO sighting VALUES (?, ?, ?)", source, sender, encode(ids))

    def forget(self, source: str) -> list[Attempt]:
        """Remove what this source brought when it last brought anything, and return that.

        A later download may have been saved under an earlier one's name, whose work stays. So does
        an attempt that another source has held too.
        """
        elsewhere = set()
        others = "SELECT attempts FROM sighting WHERE source != ?"
        for (body,) in self._database.query(others, source):
            elsewhere.update(self._database.decode(list[int], body))
        everyone = [sender.id for sender in self.senders()]
        brought = [attempt for attempt in self.of(everyone) if attempt.source == source]
        last = max((attempt.arrived for attempt in brought), default=0)
        removed = [each for each in brought if each.arrived == last and each.id not in elsewhere]
        self._database.query("DELETE FROM sighting WHERE source = ?", source)
        for attempt in removed:
            self._database.query("DELETE FROM attempt WHERE id = ?", attempt.id)
            self._note_change(attempt.sender)
        self._database.query("DELETE FROM sender WHERE id NOT IN (SELECT sender FROM attempt)")
        return removed

    def take_listed_times(self, student: Student, downloaded: set[int]) -> None:
        """Put a worksheet's time on the attempts that it can be the time of.

        Those are a sender's latest, if they have none yet or were just `downloaded` with it.
        """
        for sender, time in student.listed_times.items():
            attempts = []
            for each in self.of([sender]):
                if not (each.time or each.carried or each.is_outside_lms):
                    attempts.append(each)
            latest = max((attempt.seen for attempt in attempts), default=0)
            if any(each.seen < latest and each.listed_time == time for each in attempts):
                continue  # the worksheet is older than the download
            for attempt in attempts:
                is_open = not attempt.listed_time or attempt.id in downloaded
                if attempt.seen == latest and is_open and attempt.listed_time != time:
                    self.update(replace(attempt, listed_time=time))

    def _note_change(self, sender: str) -> None:
        students = self._database.query("SELECT student FROM alias WHERE label = ?", f"/{sender}")
        self._database.note_change(student for (student,) in students)
