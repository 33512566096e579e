"""Which mark and report went where, and when."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from grader.record.database import Database, encode


@dataclass(frozen=True)
class Delivery:
    student: str
    destination: str  # an export format's name, or an address
    time: datetime
    score: float | None  # in the assignment's own points
    report: str = ""  # a hash of the report that went with it
    cells: tuple[str, ...] = ()  # what the destination was given, in its own terms


class DeliveryStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, deliveries: Iterable[Delivery]) -> None:
        rows = [(each.student, each.destination, encode(each)) for each in deliveries]
        with self._database.transaction():
            self._database.for_each("INSERT INTO delivery VALUES (NULL, ?, ?, ?)", rows)

    def latest(self, student: str) -> Delivery | None:
        query = "SELECT body FROM delivery WHERE student = ? ORDER BY number DESC LIMIT 1"
        body = self._database.value(query, student)
        return None if body is None else self._database.decode(Delivery, body)

    def to(self, destination: str) -> list[Delivery]:
        query = "SELECT body FROM delivery WHERE destination = ? ORDER BY number"
        rows = self._database.query(query, destination)
        return [self._database.decode(Delivery, body) for (body,) in rows]
