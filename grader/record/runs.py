"""Stores runs, and which files were chosen from each attempt."""

from collections.abc import Collection
from dataclasses import dataclass

from grader.gradebook.attempts import Attempt, Reading, read_attempt
from grader.gradebook.outline import Outline
from grader.gradebook.runs import RunScores
from grader.marking.handed_in.contents import SubmittedFile, with_text, with_texts
from grader.record.attempts import AttemptStore, Blobs
from grader.record.database import Database, encode, pack
from grader.reports.feedback import Feedback

CARRIED = "carried/"  # begins the key of a run that came from an older folder


@dataclass(frozen=True)
class Run:
    """One submission on one version of the assignment. It is plain data, and can be pickled."""

    key: str
    scores: RunScores
    packed_feedback: bytes | None = None  # absent if the grader failed, or it is still to be made


class RunStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, run: Run, students: Collection[str]) -> None:
        """Store the run, and note a change for `students`, whose marks have been waiting for it."""
        scores, feedback = encode(run.scores), run.packed_feedback
        with self._database.transaction():
            self._database.query(
                "REPLACE INTO run VALUES (?, ?, ?, NULL)", run.key, scores, feedback
            )
            self._database.note_change(students)

    def is_empty(self) -> bool:
        return not self._database.query("SELECT 1 FROM run LIMIT 1")

    def scores(self, key: str) -> RunScores | None:
        body = self._database.value("SELECT body FROM run WHERE key = ?", key)
        return None if body is None else self._database.decode(RunScores, body)

    def feedback(self, key: str, opened: bool = False) -> Feedback | None:
        """The run's feedback, or None. `opened` asks for that which explains the hidden cases."""
        column = "opened" if opened else "feedback"
        body = self._database.value(f"SELECT {column} FROM run WHERE key = ?", key)
        return None if body is None else self._database.decode(Feedback, body)

    def save_opened(self, key: str, feedback: Feedback) -> None:
        self._database.query("UPDATE run SET opened = ? WHERE key = ?", pack(feedback), key)

    def forget_other_selectors(self, selector: str) -> None:
        self._database.query("DELETE FROM reading WHERE selector != ?", selector)

    def forget_other_versions(self, version: str) -> None:
        """Remove the runs of earlier versions, but for those on which carried marks rest."""
        rows = self._database.query("SELECT key FROM run WHERE key NOT LIKE ? || '/%'", version)
        gone = [(key,) for (key,) in rows if not key.startswith(CARRIED)]
        with self._database.transaction():
            self._database.for_each("DELETE FROM run WHERE key = ?", gone)


@dataclass(frozen=True)
class StoredEvidence:
    """The `Evidence` that `mark_of` looks up, read from the record for one outline."""

    database: Database
    blobs: Blobs
    attempts: AttemptStore
    runs: RunStore
    outline: Outline

    def scores(self, run: str) -> RunScores | None:
        return self.runs.scores(run)

    def reading(self, attempt: Attempt, chosen_file: str = "") -> Reading:
        """Which of the attempt's files are used.

        The answer is stored, so that a newer grader changes no mark until the class is regraded.
        """
        key = (attempt.id, self.outline.selector, chosen_file)
        query = "SELECT body FROM reading WHERE attempt = ? AND selector = ? AND chosen = ?"
        if body := self.database.value(query, *key):
            return self.database.decode(Reading, body)
        found = with_texts(self.attempts.tree(attempt))
        reading, texts = read_attempt(found, self.outline.wanted, chosen_file)
        with self.database.transaction():
            for text in texts.values():
                self.blobs.put(text.encode())
            self.database.query("REPLACE INTO reading VALUES (?, ?, ?, ?)", *key, encode(reading))
        return reading

    def source_text(self, name: str, content_hash: str) -> str:
        text = with_text(SubmittedFile(name, content=self.blobs.get(content_hash))).text
        return "" if text is None else self.blobs.put(text.encode())
