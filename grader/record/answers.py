"""The early feedback that each attempt was given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from grader.record.database import Database, encode


@dataclass(frozen=True)
class Answer:
    """What a student is told about one attempt before it is marked."""

    text: str  # plain text
    day: str  # on which the work was handed in, such as 2026-09-30
    passed: int = 0  # public cases
    total: int = 0
    checked: str = ""  # a hash of the files that were run, if any were
    is_over_limit: bool = False
    is_posted: bool = False  # `--watch` has nothing more to do with it

    @property
    def was_run(self) -> bool:
        return bool(self.checked)


class AnswerStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, attempt: int) -> Answer | None:
        body = self._database.value("SELECT body FROM answer WHERE attempt = ?", attempt)
        return None if body is None else self._database.decode(Answer, body)

    def save(self, attempt: int, answer: Answer) -> None:
        self._database.query("REPLACE INTO answer VALUES (?, ?)", attempt, encode(answer))

    def note_posted(self, attempt: int) -> None:
        self.save(attempt, replace(self.get(attempt) or Answer("", ""), is_posted=True))

    def checked_on(self, day: str, attempts: Iterable[int]) -> set[str]:
        """The hashes of the work that was run for these attempts on that day."""
        answers = filter(None, map(self.get, attempts))
        return {answer.checked for answer in answers if answer.was_run and answer.day == day}
