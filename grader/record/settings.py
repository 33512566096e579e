"""The facts of which a folder has one each."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from grader.gradebook.live_class import LiveClass
from grader.gradebook.outline import Outline
from grader.gradebook.policy import Policy
from grader.gradebook.students import ClassList
from grader.record.database import EVERYONE, Database, encode
from grader.results import InputsFile

Value = TypeVar("Value")


@dataclass(frozen=True)
class Setting(Generic[Value]):
    database: Database
    name: str
    kind: type[Value]
    bears_on_everyone: bool = False

    def get(self) -> Value | None:
        body = self._body()
        return None if body is None else self.database.decode(self.kind, body)

    def set(self, value: Value | None) -> None:
        body = None if value is None else encode(value)
        with self.database.transaction():
            if body == self._body():
                return
            self.database.query("DELETE FROM setting WHERE name = ?", self.name)
            if body is not None:
                self.database.query("INSERT INTO setting VALUES (?, ?)", self.name, body)
            if self.bears_on_everyone:
                self.database.note_change([EVERYONE])

    def _body(self) -> str | None:
        body: str | None = self.database.value("SELECT body FROM setting WHERE name = ?", self.name)
        return body


class Settings:
    def __init__(self, database: Database) -> None:
        self.outline = Setting(database, "outline", Outline, bears_on_everyone=True)
        self.policy = Setting(database, "policy", Policy, bears_on_everyone=True)
        self.has_times = Setting(database, "has times", bool, bears_on_everyone=True)
        self.class_list = Setting(database, "class list", ClassList)
        self.live_class = Setting(database, "live class", LiveClass)
        self.inputs = Setting(database, "inputs", InputsFile)
        self.term_file = Setting(database, "term file", str)  # its path from the folder
        self.intakes = Setting(database, "intakes", int)  # how many brought new work
        self.is_unfinished = Setting(database, "is unfinished", bool)  # the last `grade`
