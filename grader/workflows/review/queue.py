"""The class as a list to work through, in which a team is one row."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from grader.gradebook.rows import only_unmarked
from grader.model.reason import ReasonCode
from grader.workflows.review.desk import MarkingDesk


@dataclass(frozen=True)
class QueueRow:
    student: str  # the member whose page the row opens: one who needs a person, if any does
    members: list[str]
    state: str  # done, unmarked or doubt
    scores: list[float]  # the members' different marks, from the lowest
    marked_by: list[str]
    shared_to: list[str]
    reasons: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Filter:
    show: str = ""  # a state, "mine" or "noted"
    search: str = ""
    item: str = ""  # PART/ITEM, for those who have that rubric item


def state_of(desk: MarkingDesk, student: str) -> str:
    """ "done", "unmarked" if only manual parts are left to mark, or else "doubt"."""
    if student not in desk.to_do:
        return "done"
    is_plain = only_unmarked(desk.rows[student]) and not desk.marks[student].student.unjoined
    return "unmarked" if is_plain else "doubt"


def row_for(desk: MarkingDesk, first: str) -> QueueRow:
    """The row of the team whose first member is `first`."""
    members = desk.team(first)
    student = min(members, key=lambda id: ("doubt", "unmarked", "done").index(state_of(desk, id)))
    mark = desk.marks[student]
    reasons = [each.text for each in mark.reasons if each.code is not ReasonCode.NOT_MARKED]
    if mark.student.unjoined:
        reasons.insert(0, "Not found in the roster.")
    scores = [desk.marks[member].score for member in members]
    return QueueRow(
        student=student,
        members=members,
        state=state_of(desk, student),
        scores=sorted({score for score in scores if score is not None}),
        marked_by=sorted(desk.marked_by.get(student, ())),
        shared_to=sorted(set(desk.shares.get(student, {}).values())),
        reasons=reasons,
        notes=[note.decision.text for note in mark.assessment.notes],
    )


def matching(desk: MarkingDesk, wanted: Filter, names_in: Callable[[QueueRow], str]) -> list[str]:
    """The first member of each row to show. `names_in` gives the names that may be searched."""
    if wanted == Filter():
        return desk.first_members
    found = []
    for first in desk.first_members:
        row = row_for(desk, first)
        if wanted.show not in _filters_of(desk, row):
            continue
        if wanted.item and wanted.item not in items_of(desk, first):
            continue
        texts = [names_in(row), *row.marked_by, *row.shared_to, *row.reasons, *row.notes]
        text = " ".join(texts).casefold()
        if all(word in text for word in wanted.search.casefold().split()):
            found.append(first)
    return found


def items_of(desk: MarkingDesk, student: str) -> set[str]:
    """The rubric items in any mark of theirs, each as PART/ITEM."""
    decisions = [each.decision for each in desk.decisions(student)]
    return {f"{decision.part}/{item}" for decision in decisions for item in decision.items}


def progress(desk: MarkingDesk) -> list[tuple[str, int, int, int]]:
    """Each marker, with how many rows they have marked, have in their share, and have left."""
    marked, share, left = Counter[str](), Counter[str](), Counter[str]()
    for first in desk.first_members:
        for marker in desk.marked_by.get(first, ()):
            marked[marker] += 1
        if first in desk.shares:
            waits_for = desk.waits_for(first)
            for marker in set(desk.shares[first].values()):
                share[marker] += 1
                left[marker] += marker in waits_for
    markers = sorted({desk.marker, *marked, *share})
    return [(name, marked[name], share[name], left[name]) for name in markers]


def _filters_of(desk: MarkingDesk, row: QueueRow) -> Iterator[str]:
    """The values of `Filter.show` under which the row is shown."""
    yield from ("", row.state)
    if row.state != "done" and desk.is_mine(row.student):
        yield "mine"
    if row.notes:
        yield "noted"
