"""Finds those whose marks have gone out of date in the LMS since they were graded."""

from grader.gradebook.students import ClassList
from grader.intake.live.destination import Destination
from grader.intake.live.source import HandIn
from grader.record.hand_ins import HandInStore
from grader.record.record import Record
from grader.workflows.progress import Counted, OnProgress
from grader.workflows.systems import open_source


def news_since_grading(
    record: Record, destination: Destination, on_progress: OnProgress
) -> dict[str, str]:
    """Why to hold each recipient back. Empty unless the work came from this destination."""
    live = record.settings.live_class.get()
    if live is None or live.address != destination.address:
        return {}
    source, store = open_source(live.address, ClassList()), HandInStore(record, live.address)
    listing = source.listing(lambda *count: on_progress(Counted("Reading the class", *count)))
    changed, listed = set(), set()
    for each in source.hand_ins():
        stored = store.stored(each) if isinstance(each, HandIn) else None
        listed.add(each.owner.key)
        if stored is None or (isinstance(each, HandIn) and stored.doubt != each.doubt):
            changed.add(each.owner.key)
    for owner in set(store.owners()) - listed:
        if any(not attempt.doubt for attempt in store.attempts_of(owner)[-1:]):
            changed.add(owner)
    before = {each.person.key: each for each in live.listing.participants}
    has_policy, reasons = record.course().policy is not None, {}
    for now in listing.participants:
        then, recipient = before.get(now.person.key, now), destination.recipient(now.person.ids)
        dates = [
            (each.due or it.due, each.cutoff) for each, it in ((then, live.listing), (now, listing))
        ]
        if now.person.key in changed or (now.team and now.team.key in changed):
            reasons[recipient] = "their work has changed in the LMS. Grade again"
        elif (then.team and then.team.key) != (now.team and now.team.key):
            reasons[recipient] = "their team has changed in the LMS. Grade again"
        elif has_policy and dates[0] != dates[1]:
            reasons[recipient] = "their dates have changed in the LMS. Grade again"
    return reasons
