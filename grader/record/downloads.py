"""Adds the attempts of downloads to the record. No attempt that it holds is ever replaced."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grader.gradebook.attempts import Attempt
from grader.gradebook.students import RETURNING_SYSTEMS, Sender
from grader.intake.attempt import DownloadedAttempt
from grader.intake.download import Download, new_sender_ids
from grader.marking.handed_in.contents import file_tree
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.record.record import Record


@dataclass
class Downloaded:
    """The ids, in the record, of what the downloads held."""

    senders: set[str] = field(default_factory=set)
    attempts: set[int] = field(default_factory=set)


def add_downloads(record: Record, downloads: Sequence[Download], wanted: WantedFiles) -> Downloaded:
    """Store every sender and attempt in the downloads. Call `Record.enrol` afterwards.

    Only one attempt's files are in memory at a time.
    """
    senders = record.attempts.senders()
    known = {sender.key: sender.id for sender in senders if sender.key}
    # A plain folder's key is its name. If that is the id of an LMS's sender, it is their work.
    by_id = {each.id: each.id for each in senders if each.key and each.ids and each.id not in known}
    ids = known | by_id | new_sender_ids(downloads, known | by_id)
    intake = (record.settings.intakes.get() or 0) + 1
    downloaded = Downloaded()
    for download in downloads:
        source = record.folder.path_to(download.path)
        for key, theirs in download.attempts.items():
            sender, is_outside_lms = ids[key], key in by_id
            if not is_outside_lms:
                record.attempts.save_sender(_as_sender(sender, theirs))
            held = []
            for each in theirs:
                attempt = _as_attempt(each, sender, source, intake)
                attempt = replace(attempt, is_outside_lms=is_outside_lms)
                tree = file_tree(each.nodes, wanted.may_be_read)
                held.append(record.attempts.add(attempt, tree, wanted))
            if held != record.attempts.last_sighting(source, sender):
                record.attempts.save_sighting(source, sender, held)
            downloaded.senders.add(sender)
            downloaded.attempts.update(held)
    has_news = False
    for sender in downloaded.senders:
        has_news |= _make_latest(record, sender, downloaded.attempts, intake)
    if has_news:
        record.settings.intakes.set(intake)
    return downloaded


def _make_latest(record: Record, sender: str, downloaded: set[int], intake: int) -> bool:
    """Note the sender's `downloaded` attempts as their latest, and return whether that is news.

    Where no time decides, the work that was given last counts, even if it had been stored before.
    """
    attempts = record.attempts.of([sender])
    latest = max(attempt.seen for attempt in attempts)
    is_as_before = all((each.seen == latest) == (each.id in downloaded) for each in attempts)
    if is_as_before:
        return latest == intake
    for attempt in attempts:
        if attempt.id in downloaded and attempt.seen != intake:
            record.attempts.update(replace(attempt, seen=intake))
    return True


def _as_sender(id: str, attempts: Sequence[DownloadedAttempt]) -> Sender:
    latest = attempts[-1]
    ids = {kind: value for attempt in attempts for kind, value in attempt.ids.items()}
    lms = next((name for name in RETURNING_SYSTEMS if name in ids), "")
    return Sender(id, latest.key, latest.name, ids, lms, latest.return_as)


def _as_attempt(found: DownloadedAttempt, sender: str, source: str, intake: int) -> Attempt:
    return Attempt(
        sender=sender,
        source=source,
        origin=found.origin,
        time=found.time,
        undated=found.undated,
        late=found.late,
        seen=intake,
        arrived=intake,
        upload=found.upload,
    )
