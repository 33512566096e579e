"""What has been pushed to one destination, which tells our marks there from other people's."""

from collections import defaultdict
from datetime import UTC, datetime

from grader.intake.live.destination import Parcel
from grader.model.text import points
from grader.record.deliveries import Delivery
from grader.record.record import Record


class PushHistory:
    """A parcel is noted before it is posted, since a push may be killed before it reads back."""

    def __init__(self, record: Record, address: str) -> None:
        self._record, self._address = record, address
        self._confirmed: dict[str, Delivery] = {}  # by recipient
        self._our_marks: dict[str, list[float]] = defaultdict(list)
        self._priced: set[str] = set()
        for delivery in record.deliveries.to(address):
            self._remember(delivery)

    def has_delivered(self, parcel: Parcel) -> bool:
        """Whether it is the last that was read back, and nothing has been posted since."""
        last = self._confirmed.get(parcel.recipient)
        if last is None or len(self._our_marks[parcel.recipient]) > 1:
            return False
        return (last.report, last.cells) == (parcel.receipt, _cells(parcel, last.cells[2]))

    def was_priced(self, recipient: str) -> bool:
        """Whether the LMS may have been told to take no late penalty of its own."""
        return recipient in self._priced

    def is_new_work(self, recipient: str, submission: str) -> bool:
        last = self._confirmed.get(recipient)
        return last is not None and last.cells[2] != submission

    def objection(self, parcel: Parcel, present: float | None, submission: str) -> str:
        """Why the mark that the LMS has now must stay, if it must."""
        last, ours = self._confirmed.get(parcel.recipient), points(parcel.mark)
        if present is None:
            # An LMS has no mark for a new attempt, though it had one for the last.
            if last and last.cells[2] == submission:
                return f"someone has removed their mark in the LMS. The grader has {ours}"
            return ""
        if any(is_same_mark(present, m) for m in (parcel.mark, *self._our_marks[parcel.recipient])):
            return ""
        return f"someone has given them {points(present)} in the LMS. The grader has {ours}"

    def note_sending(self, parcel: Parcel) -> None:
        cells = _cells(parcel, "")
        self._add(Delivery("", self._address, datetime.now(UTC), None, cells=cells))

    def note_delivered(self, parcel: Parcel, student: str, score: float, submission: str) -> None:
        cells = _cells(parcel, submission)
        self._add(Delivery(student, self._address, datetime.now(UTC), score, parcel.receipt, cells))

    def _add(self, delivery: Delivery) -> None:
        self._record.deliveries.add([delivery])
        self._remember(delivery)

    def _remember(self, delivery: Delivery) -> None:
        recipient, mark, _, priced = delivery.cells
        if delivery.student:
            self._confirmed[recipient] = delivery
            self._our_marks[recipient].clear()
            self._priced.discard(recipient)
        if priced:
            self._priced.add(recipient)
        self._our_marks[recipient].append(float(mark))


def _cells(parcel: Parcel, submission: str) -> tuple[str, ...]:
    return parcel.recipient, points(parcel.mark), submission, "priced" if parcel.is_priced else ""


def is_same_mark(one: float | None, other: float) -> bool:
    return one is not None and abs(one - other) < 0.005
