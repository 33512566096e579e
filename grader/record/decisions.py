"""The log of decisions. Nothing is ever taken out of it."""

import base64
from collections.abc import Sequence
from datetime import UTC, datetime

from grader.gradebook.decisions.log import (
    CLASS,
    Action,
    Decision,
    LogLine,
    RecordedDecision,
    Target,
)
from grader.record.attempts import Blobs
from grader.record.database import Database, Row, encode

_COLUMNS = "d.id, d.body, d.marker, d.time, d.row, d.about"
# Markers' steps by age, and then the rows of spreadsheets as they stand in their files.
_ORDER = "ORDER BY d.row > 0, iif(d.row, d.marker, d.time), d.row, d.id"


class DecisionLog:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs

    def about(self, student: str) -> list[RecordedDecision]:
        """The decisions that stand for one student, under any label."""
        return self._recorded(
            f"SELECT DISTINCT {_COLUMNS}, alias.is_team FROM alias "
            "CROSS JOIN named ON named.label = alias.label "
            "CROSS JOIN standing_decision AS d ON d.id = named.decision "
            f"WHERE alias.student = ? {_ORDER}",
            student,
        )

    def about_the_class(self) -> list[RecordedDecision]:
        return self._recorded(
            f"SELECT {_COLUMNS}, 0 FROM named "
            "CROSS JOIN standing_decision AS d ON d.id = named.decision "
            f"WHERE named.label = ? {_ORDER}",
            CLASS,
        )

    def with_action(self, action: Action, unbound: bool = False) -> list[RecordedDecision]:
        """The standing decisions with this action. With `unbound`, only those with no target."""
        condition = "AND d.about IS NULL" if unbound else ""
        return self._recorded(
            f"SELECT {_COLUMNS}, 0 FROM standing_decision AS d "
            f"WHERE d.action = ? {condition} {_ORDER}",
            action,
        )

    def rows(self) -> list[RecordedDecision]:
        """The rows that the spreadsheets had when they were last read, replaced or not."""
        return self._recorded(
            "SELECT decision.id, body, marker, time, row, about, 0 FROM step "
            "JOIN decision ON decision.step = step.id WHERE row AND NOT is_deleted "
            "ORDER BY marker, row"
        )

    def labels(self) -> list[str]:
        """Every id or name by which a decision has named a student or a team."""
        rows = self._database.query("SELECT DISTINCT label FROM named WHERE label != ?", CLASS)
        return [label for (label,) in rows]

    def labels_of_nobody(self) -> list[str]:
        """The labels in standing decisions that match no student here."""
        rows = self._database.query(
            "SELECT DISTINCT label FROM named JOIN standing_decision AS d ON d.id = named.decision "
            "WHERE label != ? AND label NOT IN (SELECT label FROM alias)",
            CLASS,
        )
        return [label for (label,) in rows]

    def steps_by_marker(self) -> dict[str, list[str]]:
        steps: dict[str, list[str]] = {}
        query = "SELECT marker, id FROM step WHERE NOT row ORDER BY number"
        for marker, id in self._database.query(query):
            steps.setdefault(marker, []).append(id)
        return steps

    def last_step(self, marker: str) -> str | None:
        """The id of what this marker would undo next."""
        id: str | None = self._database.value(
            "SELECT id FROM step WHERE marker = ? AND NOT row AND undoes || '' = '' AND NOT EXISTS "
            "(SELECT 1 FROM step AS undo WHERE undo.undoes = step.id) ORDER BY number DESC LIMIT 1",
            marker,
        )
        return id

    def line(self, step: str, assignment: str) -> LogLine | None:
        """A step as its marker's file has it."""
        rows = self._database.query("SELECT marker, time, undoes FROM step WHERE id = ?", step)
        if not rows:
            return None
        marker, time, undoes = rows[0]
        bodies = self._database.query(
            "SELECT body FROM decision WHERE step = ? ORDER BY rowid", step
        )
        decisions = tuple(self._database.decode(Decision, body) for (body,) in bodies)
        attachments = {}
        for hash in filter(None, (decision.attachment for decision in decisions)):
            attachments[hash] = base64.b64encode(self._blobs.get(hash)).decode()
        return LogLine(
            id=step,
            assignment=assignment,
            marker=marker,
            time=datetime.fromisoformat(time),
            decisions=decisions,
            undoes=undoes,
            attachments=attachments,
        )

    def add_step(self, line: LogLine) -> None:
        with self._database.transaction():
            for content in line.attachments.values():
                self._blobs.put(base64.b64decode(content))
            self._database.query(
                "INSERT INTO step (id, marker, time, undoes) VALUES (?, ?, ?, ?)",
                *(line.id, line.marker, _as_text(line.time), line.undoes),
            )
            self._add_decisions(line.id, line.decisions)
            self._note_change(line.undoes or line.id)

    def put_row(self, id: str, decision: Decision, file: str, line: int, now: datetime) -> None:
        """Add a row of a spreadsheet, or note the line on which it now stands.

        A row that was deleted and has come back is treated as new, and so loses its old target.
        """
        old = self._database.query("SELECT marker, row, is_deleted FROM step WHERE id = ?", id)
        if old == [(file, line, False)]:
            return
        if not old:
            insert = "INSERT INTO step (id, marker, time, row) VALUES (?, ?, ?, ?)"
            self._database.query(insert, id, file, _as_text(now), line)
            self._add_decisions(id, [decision])
        elif old[0][2]:
            self._database.query("UPDATE decision SET about = NULL WHERE step = ?", id)
            self._database.query("UPDATE step SET time = ? WHERE id = ?", _as_text(now), id)
        update = "UPDATE step SET marker = ?, row = ?, is_deleted = 0 WHERE id = ?"
        self._database.query(update, file, line, id)
        self._note_change(id)

    def delete_row(self, id: str) -> None:
        self._database.query("UPDATE step SET is_deleted = 1 WHERE id = ?", id)
        self._note_change(id)

    def bind(self, recorded: RecordedDecision, target: Target) -> None:
        with self._database.transaction():
            update = "UPDATE decision SET about = ? WHERE id = ? AND about IS NULL"
            self._database.query(update, encode(target), recorded.id)
            self._note_change(recorded.step)

    def _add_decisions(self, step: str, decisions: Sequence[Decision]) -> None:
        for position, decision in enumerate(decisions):
            id, about = f"{step}.{position}", decision.about and encode(decision.about)
            insert = "INSERT INTO decision VALUES (?, ?, ?, ?, ?)"
            self._database.query(insert, id, step, decision.action, encode(decision), about)
            labels = [(label, id) for label in decision.labels]
            self._database.for_each("INSERT OR IGNORE INTO named VALUES (?, ?)", labels)
            replaced = [(old, step) for old in decision.replaces]
            self._database.for_each("INSERT OR IGNORE INTO replaced VALUES (?, ?)", replaced)

    def _note_change(self, step: str) -> None:
        """Note a change for everyone named by the step, or by a decision that it replaces."""
        ids = []
        for id, body in self._database.query("SELECT id, body FROM decision WHERE step = ?", step):
            ids += [id, *self._database.decode(Decision, body).replaces]
        query = (
            "SELECT iif(named.label = '', '', alias.student) FROM named "
            "LEFT JOIN alias ON alias.label = named.label WHERE named.decision = ?"
        )
        students = {student for id in ids for (student,) in self._database.query(query, id)}
        self._database.note_change(students - {None})

    def _recorded(self, query: str, *values: object) -> list[RecordedDecision]:
        return [self._as_recorded(row) for row in self._database.query(query, *values)]

    def _as_recorded(self, row: Row) -> RecordedDecision:
        id, body, marker, time, line, about, is_team = row
        decision = self._database.decode(Decision, body)
        target = self._database.decode(Target, about) if about else None
        names_team = bool(is_team) and not decision.team
        return RecordedDecision(
            id, decision, marker, datetime.fromisoformat(time), line, target, names_team
        )


def _as_text(time: datetime) -> str:
    """In a form that sorts as the times do."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
