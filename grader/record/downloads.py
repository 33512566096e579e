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
    ids, outside_lms = _enter_senders(record, downloads)
    intake = (record.settings.intakes.get() or 0) + 1
    downloaded = Downloaded()
    for download in downloads:
        source = record.folder.path_to(download.path)
        for key, theirs in download.attempts.items():
            sender = ids[key]
            held = []
            for each in theirs:
                attempt = _as_attempt(each, sender, source, intake)
                attempt = replace(attempt, is_outside_lms=key in outside_lms)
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


def _enter_senders(
    record: Record, downloads: Sequence[Download]
) -> tuple[dict[str, str], set[str]]:
    """Store the downloads' senders. Returns their ids by key, and the keys from outside the LMS.

    A plain folder's key is its name. If that is the id of an LMS's sender, it is their work.
    """
    senders = record.attempts.senders()
    known = {sender.key: sender.id for sender in senders if sender.key}
    everyone = {key: theirs for each in downloads for key, theirs in each.attempts.items()}
    from_an_lms = []
    for each in downloads:
        named = {key: theirs for key, theirs in each.attempts.items() if key != theirs[0].label}
        from_an_lms.append(replace(each, attempts=named))
    in_the_lms = new_sender_ids(from_an_lms, known)
    lms_ids = {*in_the_lms.values(), *(each.id for each in senders if each.key and each.ids)}
    outside_lms = (everyone.keys() & lms_ids) - known.keys()
    known |= {key: id for key, id in in_the_lms.items() if id in outside_lms}
    known |= {key: key for key in outside_lms}
    ids = known | new_sender_ids(downloads, known)
    for key, theirs in everyone.items():
        if key not in outside_lms:
            record.attempts.save_sender(_as_sender(ids[key], theirs))
    return ids, outside_lms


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
