"""Runs a submission on a pool of examples, to find one for each distinct way in which it fails.

It runs wherever `run.py` does, in a sandbox of its own that no hidden input ever enters.
"""

from __future__ import annotations

import re
from contextlib import closing
from dataclasses import replace

from grader.authoring import Case
from grader.kinds.table import host_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome, Run
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.session.borrowing import BorrowingSession
from grader.session.budget import Budget
from grader.session.session import Sandbox, Session

TRACE = "@trace "  # before a case's name: the outcome whose value is that failure's trace
MAX_DISTINCT = 3  # failures, of one series and of one part
MAX_RUNS = 600  # for one submission, shared among its series; a run may be a batch of examples
MAX_FURTHER_RUNS = 12  # that look for another failure, once one has been found
MAX_UNCONFIRMED = 2  # failures that did not happen again, before a series is given up

_LAST = (Verdict.TIMEOUT, Verdict.OUT_OF_MEMORY, Verdict.NOT_WRITTEN)  # looking on is too costly
_NOTHING = re.compile(r"""[(, ](\[\]|\{\}|\(\)|''|""|set\(\))[,) ]|^printf '(0(\\n)*)?' """)


def search_pool(sandbox: Sandbox, pool: Suite, files: Files) -> Run:
    """For each part, the outcomes and the traces of its distinct failures.

    Parts may share an id, if their cases share no name.
    """
    hosts = {part.kind: host_of(part.kind) for part in pool.parts}
    guests = [host.guest for host in hosts.values() if host.guest]
    found: dict[str, dict[str, Outcome]] = {part.id: {} for part in pool.parts}
    runs = max(MAX_RUNS // max(len(pool.parts), 1), 1)
    with closing(BorrowingSession(sandbox, pool, files, guests)) as session:
        prepared = {kind: host.prepare(session, files) for kind, host in hosts.items()}
        for part in pool.parts:
            preparation = prepared[part.kind]
            if preparation.outcome.ending is Ending.RETURNED:
                session.use_files(preparation.files)
                session.start_seconds = preparation.start_seconds
                session.borrowed = part.borrowed
                found[part.id] |= _distinct_failures(session, part, runs)
    return Run({}, found)


def sort_of_failure(result: CaseResult) -> object:
    """The same for failures that one example can stand for."""
    if result.verdict is Verdict.EXCEPTION:
        return result.sign, result.frames[-1:]
    return result.verdict, result.format_only


def is_edge(case: Case) -> bool:
    """Whether an example's last line has nothing in some place, as `mean([])` does."""
    return bool(_NOTHING.search(case.code.rstrip().rpartition("\n")[2]))


def _distinct_failures(session: Session, part: Part, runs: int) -> dict[str, Outcome]:
    host, budget, suite = host_of(part.kind), Budget(session), session.suite
    found: dict[str, Outcome] = {}
    sorts: set[object] = set()
    unconfirmed = further_runs = 0
    has_real_failure = False  # one of format alone does not cut the search short
    for start in range(0, len(part.public), host.examples_at_once)[:runs]:
        cases = part.public[start : start + host.examples_at_once]
        outcomes = host.run(session, replace(part, public=cases), True, budget)
        for case in (case for case in cases if case.name in outcomes):
            result = host.judge(suite, part, case, True, outcomes[case.name])
            sort = sort_of_failure(result), result.verdict is Verdict.WRONG_ANSWER and is_edge(case)
            if not _is_failure(result) or sort in sorts:
                continue
            outcome, trace = host.replay(session, part, case, outcomes[case.name])
            if _is_failure(host.judge(suite, part, case, True, outcome)):
                sorts.add(sort)
                has_real_failure |= not result.format_only
                found |= {case.name: outcome, TRACE + case.name: Outcome(Ending.RETURNED, trace)}
                if len(sorts) == MAX_DISTINCT or result.verdict in _LAST:
                    return found
            else:
                unconfirmed += 1
                if unconfirmed == MAX_UNCONFIRMED:
                    return found
        further_runs += has_real_failure
        if budget.refusal() or further_runs > MAX_FURTHER_RUNS:
            break
    return found


def _is_failure(result: CaseResult) -> bool:
    return result.verdict not in (Verdict.PASSED, Verdict.NOT_RUN, Verdict.GRADER_ERROR)
