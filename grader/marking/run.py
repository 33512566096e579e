"""Puts a submission through its parts in one sandbox: the shown cases first, then the hidden ones.

It runs on the host, in `check.py` and on Gradescope. Each part's kind does the running.
"""

from __future__ import annotations

from contextlib import closing

from grader.kinds.table import host_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome, Run
from grader.model.suite import Files, Part, Suite
from grader.parts.host import Preparation
from grader.session.borrowing import BorrowingSession
from grader.session.budget import Budget
from grader.session.session import MachineBusy, Sandbox


def run_submission(sandbox: Sandbox, suite: Suite, files: Files) -> Run:
    """Run the public and hidden cases of every part of the suite.

    A sandbox that dies may have been ended from outside, so the submission then gets a second try
    from the start. This is the only place where cases are tried again. Raises MachineBusy
    if load could explain an ending.
    """
    run, was_lost = _attempt(sandbox, suite, files)
    if was_lost:
        run, _ = _attempt(sandbox, suite, files)
    return run


def _attempt(sandbox: Sandbox, suite: Suite, files: Files) -> tuple[Run, bool]:
    """The outcomes, and whether a sandbox or a process beside it was lost on the way."""
    hosts = {part.kind: host_of(part.kind) for part in suite.parts}
    guests = [host.guest for host in hosts.values() if host.guest]
    outcomes: dict[str, dict[str, Outcome]] = {part.id: {} for part in suite.parts}
    with closing(BorrowingSession(sandbox, suite, files, guests)) as session:
        prepared = {kind: host.prepare(session, files) for kind, host in hosts.items()}
        ready = [part for part in suite.parts if _has_succeeded(prepared[part.kind])]
        budgets = {part.id: Budget(session) for part in ready}
        calls = {part.id: _empty_call_lists(part) for part in ready}
        # What a shown case prints reaches the student, so no hidden input may precede it.
        for shown in (True, False):
            session.runs_hidden_cases = not shown
            for part in ready:
                cases = part.public if shown else part.hidden
                if not cases:
                    continue
                session.use_files(prepared[part.kind].files)
                session.start_seconds = prepared[part.kind].start_seconds
                session.borrowed, session.watched = part.borrowed, calls[part.id]
                outcomes[part.id] |= hosts[part.kind].run(session, part, shown, budgets[part.id])
    endings = {outcome.ending for cases in outcomes.values() for outcome in cases.values()}
    if Ending.OVERLOADED in endings:
        raise MachineBusy
    # A watched part reports its functions' calls in place of its cases' outcomes: see `stubs.py`.
    for id, by_function in calls.items():
        if by_function:
            outcomes[id] = {
                name: Outcome(Ending.RETURNED, seen) for name, seen in by_function.items()
            }
    run = Run({part.id: _summary(prepared[part.kind]) for part in suite.parts}, outcomes)
    return run, session.was_lost or Ending.SANDBOX_LOST in endings


def _empty_call_lists(part: Part) -> dict[str, list[object]]:
    """For a part that is watched, a list in which to note the calls of each of its functions."""
    if not part.is_watched:
        return {}
    return {name: [] for name in part.functions}


def _has_succeeded(preparation: Preparation) -> bool:
    return preparation.outcome.ending is Ending.RETURNED


def _summary(preparation: Preparation) -> Outcome:
    """A preparation as the one Outcome that `Run.prepared` keeps of it."""
    if _has_succeeded(preparation):
        return Outcome(Ending.RETURNED, preparation.doubt or None, preparation.note)
    return preparation.outcome
