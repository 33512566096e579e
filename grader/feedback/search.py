"""Runs a submission on a pool of examples, each series as far as its first failure.

It runs wherever `run.py` does, in a sandbox of its own that no hidden input ever enters.
"""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

from grader.kinds.table import host_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome, Run
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.session.borrowing import BorrowingSession
from grader.session.budget import Budget
from grader.session.session import Sandbox, Session

TRACE = "@trace"  # in place of a case's name: the outcome whose value is the failure's trace
MAX_UNCONFIRMED = 2  # failures that did not happen again, before a series is given up


def search_pool(sandbox: Sandbox, pool: Suite, files: Files) -> Run:
    """For each part, the outcome of its first failing case and its trace, or no outcomes."""
    hosts = {part.kind: host_of(part.kind) for part in pool.parts}
    guests = [host.guest for host in hosts.values() if host.guest]
    found: dict[str, dict[str, Outcome]] = {part.id: {} for part in pool.parts}
    with closing(BorrowingSession(sandbox, pool, files, guests)) as session:
        prepared = {kind: host.prepare(session, files) for kind, host in hosts.items()}
        for part in pool.parts:
            preparation = prepared[part.kind]
            if preparation.outcome.ending is Ending.RETURNED:
                session.use_files(preparation.files)
                session.start_seconds = preparation.start_seconds
                session.borrowed = part.borrowed
                found[part.id] = _first_failure(session, part)
    return Run({}, found)


def _first_failure(session: Session, part: Part) -> dict[str, Outcome]:
    host, budget, suite = host_of(part.kind), Budget(session), session.suite
    unconfirmed = 0
    for start in range(0, len(part.public), host.examples_at_once):
        cases = part.public[start : start + host.examples_at_once]
        outcomes = host.run(session, replace(part, public=cases), True, budget)
        for case in cases:
            outcome = outcomes.get(case.name)
            if outcome is None or not _is_failure(host.judge(suite, part, case, True, outcome)):
                continue
            outcome, trace = host.replay(session, part, case, outcome)
            if _is_failure(host.judge(suite, part, case, True, outcome)):
                return {case.name: outcome, TRACE: Outcome(Ending.RETURNED, trace)}
            unconfirmed += 1
            if unconfirmed == MAX_UNCONFIRMED:
                return {}
        if budget.refusal():
            break
    return {}


def _is_failure(result: CaseResult) -> bool:
    return result.verdict not in (Verdict.PASSED, Verdict.NOT_RUN, Verdict.GRADER_ERROR)
