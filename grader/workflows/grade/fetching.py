"""Brings the record up to date with its LMS or git host. Only what is new is fetched."""

from collections.abc import Sequence
from dataclasses import replace

from grader.errors import InputError
from grader.gradebook.live_class import LiveClass
from grader.intake.live.destination import Unreachable
from grader.intake.live.source import HandIn, Listing, Source, Unfetched
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.record.hand_ins import HandInStore
from grader.record.record import Record
from grader.workflows.progress import Counted, OnProgress

MAX_FAILURES_IN_A_ROW = 5  # after which the system is taken to be down
_NOT_YET = "The run ended before it was fetched."


class Fetcher:
    def __init__(
        self, record: Record, source: Source, wanted: WantedFiles, on_progress: OnProgress
    ) -> None:
        self.source = source
        self._record, self._wanted, self._on_progress = record, wanted, on_progress
        self._listing = Listing()
        self._outsiders: set[str] = set()  # they have work, but are not in the class

    def fetch_all(self) -> int:
        """Read the class and all its hand-ins, and return how many attempts were new.

        Someone whose work cannot be fetched is noted in the record, and holds nobody else up.
        """
        self._listing = self.source.listing(
            lambda done, total: self._on_progress(Counted("Reading the class", done, total))
        )
        found = self.source.hand_ins()
        self._outsiders = self._strangers_among(found)
        added = self._store(found)
        hand_ins = [each for each in self._of_the_class(found) if isinstance(each, HandIn)]
        unknown = {each.owner.key for each in self._live().unfetched}
        store = HandInStore(self._record, self.source.address)
        store.note_removed(hand_ins, unknown, self.source.system)
        return added

    def fetch_recent(self) -> int:
        """The same after `fetch_all`, but in a fixed number of calls if an LMS has nothing new."""
        earlier = self._live().unfetched
        found = self.source.hand_ins(only_recent=not earlier)
        if self._strangers_among(found) - self._outsiders:
            return self.fetch_all()  # someone may have joined the class
        return self._store(found)

    def _store(self, found: Sequence[HandIn | Unfetched]) -> int:
        store, found = HandInStore(self._record, self.source.address), self._of_the_class(found)
        hand_ins = [each for each in found if isinstance(each, HandIn)]
        failed = {each.owner.key: each for each in found if isinstance(each, Unfetched)}
        new = [each for each in hand_ins if not store.stored(each)]
        # If this run is killed, nobody's older work must pass for their latest.
        awaited = {each.owner.key: Unfetched(each.owner, _NOT_YET) for each in new}
        self._save({**awaited, **failed})
        added = failures_in_a_row = 0
        for done, hand_in in enumerate(new, 1):
            try:
                store.add(hand_in, self._wanted)
                added, failures_in_a_row = added + 1, 0
            except Unreachable as error:
                failed[hand_in.owner.key] = Unfetched(hand_in.owner, str(error))
                failures_in_a_row += 1
                if failures_in_a_row == MAX_FAILURES_IN_A_ROW and not hand_in.is_head:
                    raise Unreachable(f"{error} Run this again to fetch the rest.") from error
            self._on_progress(Counted("Fetching", done, len(new)))
        store.refresh(hand_ins)
        self._save(failed)
        return added

    def _save(self, unfetched: dict[str, Unfetched]) -> None:
        record, source = self._record, self.source
        live = LiveClass(source.address, source.system, self._listing, tuple(unfetched.values()))
        with record.transaction():
            if live != record.settings.live_class.get():
                record.settings.live_class.set(live)
                if class_list := record.settings.class_list.get():
                    record.settings.class_list.set(replace(class_list, unfetched=live.unfetched))
                    record.enrol()

    def _live(self) -> LiveClass:
        live = self._record.settings.live_class.get()
        if live is None or live.address != self.source.address:
            raise InputError(f"{self._record.folder.root} no longer takes work from that address.")
        return live

    def _strangers_among(self, found: Sequence[HandIn | Unfetched]) -> set[str]:
        if self.source.system == "git":  # it is asked only about those on the roster
            return set()
        known: set[str] = set()
        for participant in self._listing.participants:
            known.update(each.key for each in (participant.person, participant.team) if each)
        return {each.owner.key for each in found} - known

    def _of_the_class(self, found: Sequence[HandIn | Unfetched]) -> list[HandIn | Unfetched]:
        return [each for each in found if each.owner.key not in self._outsiders]
