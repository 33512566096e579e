"""Adds the attempts that an LMS or a git host holds to the record, each whole or not at all."""

from collections.abc import Sequence
from dataclasses import replace

from grader.gradebook.attempts import Attempt
from grader.gradebook.students import Sender
from grader.intake.download import file_name
from grader.intake.live.source import HandIn, Owner
from grader.marking.handed_in.contents import file_tree
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.suite import digest
from grader.record.record import Record

_GONE = "This work is no longer in {}. It has been removed, or the student has left the class."


class HandInStore:
    """The record's attempts from one address. Call `Record.enrol` after adding any."""

    def __init__(self, record: Record, address: str) -> None:
        self._record, self._address = record, address
        self._senders = {each.key: each for each in record.attempts.senders() if each.key}

    def attempts_of(self, owner: str) -> list[Attempt]:
        """Those of the owner with this key, in the order in which they were stored."""
        sender = self._senders.get(owner)
        attempts = self._record.attempts.of([sender.id] if sender else [])
        return [each for each in attempts if each.source == self._address]

    def owners(self) -> list[str]:
        return list(self._senders)

    def stored(self, hand_in: HandIn) -> Attempt | None:
        """The attempt that was stored for this hand-in, or None if it has yet to be fetched."""
        attempts = self.attempts_of(hand_in.owner.key)
        if hand_in.is_head:  # a branch that is set back to an earlier commit is handed in anew
            attempts = attempts[-1:]
        return next((each for each in attempts if each.origin == hand_in.version), None)

    def add(self, hand_in: HandIn, wanted: WantedFiles) -> None:
        """Fetch its files, and store it. Raises Unreachable, with nothing stored, if that fails."""
        with hand_in.fetch() as fetched:
            tree = file_tree(fetched.nodes, wanted.may_be_read)
        attempts = self._record.attempts
        with self._record.transaction():
            sender = self._save_sender(hand_in.owner)
            if self.stored(hand_in):
                return  # another process has fetched it meanwhile
            attempt = Attempt(
                sender=sender.id,
                source=self._address,
                origin=hand_in.version,
                time=hand_in.time,
                claimed_time=fetched.claimed_time,
                doubt=hand_in.doubt,
                seen=1 + max((each.seen for each in attempts.of([sender.id])), default=0),
            )
            id = attempts.add(attempt, tree, wanted)
            # The same files with the same time are one attempt, whatever the source calls them.
            same = next(each for each in attempts.of([sender.id]) if each.id == id)
            attempts.update(replace(attempt, id=id, content=same.content))

    def refresh(self, hand_ins: Sequence[HandIn]) -> None:
        """Keep what can change about work that is stored: a name, and whether it is a draft."""
        with self._record.transaction():
            for hand_in in hand_ins:
                if attempt := self.stored(hand_in):
                    self._save_sender(hand_in.owner)
                    if attempt.doubt != hand_in.doubt:
                        self._record.attempts.update(replace(attempt, doubt=hand_in.doubt))

    def note_removed(self, listed: Sequence[HandIn], unknown: set[str], system: str) -> None:
        """Ask for review of each owner's latest attempt if the source no longer lists it.

        `unknown` are the keys of owners whose work could not be listed, who are left alone.
        """
        still_there = {(each.owner.key, each.version) for each in listed}
        with self._record.transaction():
            for owner in self._senders.keys() - unknown:
                attempts = sorted(self.attempts_of(owner), key=_by_time)
                if not attempts:
                    continue
                latest, doubt = attempts[-1], _GONE.format(system)
                if (owner, latest.origin) not in still_there and latest.doubt != doubt:
                    self._record.attempts.update(replace(latest, doubt=doubt))

    def _save_sender(self, owner: Owner) -> Sender:
        if owner.key not in self._senders:  # but another process may know them by now
            self._senders = {each.key: each for each in self._record.attempts.senders() if each.key}
        known = self._senders.get(owner.key) or Sender(self._new_id(owner), owner.key)
        sender = replace(known, name=owner.name, ids=dict(owner.ids))
        if sender != self._senders.get(owner.key):
            self._record.attempts.save_sender(sender)
            self._senders[owner.key] = sender
        return sender

    def _new_id(self, owner: Owner) -> str:
        id = file_name(owner.label)
        taken = "SELECT 1 FROM sender WHERE id = ? COLLATE NOCASE"
        if self._record.database.query(taken, id):
            return f"{id}-{digest(owner.key)[:6]}"
        return id


def _by_time(attempt: Attempt) -> tuple[float, int]:
    return attempt.time.timestamp() if attempt.time else 0, attempt.seen
