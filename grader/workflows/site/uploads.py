"""Moves uploads from the inbox into a record, as attempts.

A kill may come between the record's commit and the inbox's. The upload is then moved again, and the
record knows it by its sender, time and files, so it still makes one attempt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO

from grader.gradebook.attempts import Attempt
from grader.gradebook.students import Sender
from grader.marking.handed_in.contents import file_tree
from grader.marking.handed_in.tree import Node, from_members
from grader.model.suite import digest
from grader.record.record import Record
from grader.record.site.inbox import Inbox, Receipt
from grader.record.site.overview import Overview
from grader.workflows.site.folders import SITE


def record_uploads(
    record: Record, inbox: Inbox, overview: Overview, receipts: Sequence[Receipt]
) -> None:
    recorded = []
    with record.transaction():
        senders = {sender.id: sender for sender in record.attempts.senders()}
        known = len(senders)
        wanted, intake = record.outline.wanted, record.settings.intakes.get() or 0
        for receipt in receipts:
            sender = _sender_for(receipt, senders, overview)
            if sender.id not in senders:
                record.attempts.save_sender(sender)
                senders[sender.id] = sender
            origin = f"receipt {receipt.code}"
            attempt = Attempt(sender.id, SITE, origin, time=receipt.time, seen=intake)
            tree = file_tree(_as_nodes(inbox.files_of(receipt)), wanted.may_be_read)
            id = record.attempts.add(attempt, tree, wanted)
            recorded.append(replace(receipt, sender=sender.id, attempt=id))
        if len(senders) > known:
            record.enrol()
    with inbox.transaction():
        for receipt in recorded:
            inbox.note_recorded(receipt)


def _sender_for(receipt: Receipt, senders: Mapping[str, Sender], overview: Overview) -> Sender:
    """The sender that the student already has here, from the site or a download, or a new one."""
    key = f"{SITE}:{receipt.person}"
    for sender in senders.values():
        if sender.key == key:
            return sender
    student = overview.student(receipt.person)
    standing = student.standings.get(receipt.assignment) if student else None
    if standing and standing.student in senders:
        return senders[standing.student]
    id = standing.student if standing and standing.student else receipt.person
    if id.casefold() in map(str.casefold, senders):
        id = f"{id}-{digest(key)[:6]}"
    return Sender(id, key, receipt.name, receipt.ids)


def _as_nodes(files: Mapping[str, bytes]) -> list[Node]:
    members = []
    for name, content in files.items():
        members.append(Node(name, open=partial(BytesIO, content), size=len(content)))
    return from_members("", members).inside()
