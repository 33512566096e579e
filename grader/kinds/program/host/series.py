"""Runs a part's cases in few round trips, and repeats those whose answer may change by chance.

What a C program finds in memory that it has not set changes from run to run. A part with few cases
repeats each more often, as it has fewer chances to show that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from grader.authoring import Case
from grader.kinds.program import guest
from grader.kinds.program.guest.requests import Request, Step
from grader.kinds.program.host.case_runner import built_program, outcome_of_reply, run_case
from grader.kinds.program.host.commands import case_request, worker_limits
from grader.kinds.program.host.details import Details, ProgramInput
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Part
from grader.session.session import Session

REPEATS_IN_A_PART, MAX_REPEATS, MAX_OTHER_RUNS = 60, 10, 4
QUICK_SECONDS = 0.2  # a case that takes longer is run only once

_OWN_ENDINGS = (Ending.RETURNED, Ending.RAISED)  # in which no limit has stopped the program


def run_cases(
    session: Session, details: Details, part: Part, cases: Sequence[Case]
) -> Iterator[Outcome]:
    """Each case's outcome, with any `other_runs` in its value. Few are run ahead of being read."""
    if details.conversation:
        yield from (run_case(session, details, case) for case in cases)
        return
    repeats = _repeats(session, part)
    requests = [_request(session, details, case, repeats) for case in cases]
    for case, request, reply in zip(cases, requests, _replies(session, requests), strict=True):
        runs = [outcome_of_reply(session, details, request, each) for each in _runs(request, reply)]
        yield _with_other_runs(session, details, case, runs, repeats)


def _repeats(session: Session, part: Part) -> int:
    if session.suite.is_pool or not built_program(session).language.reads_unset_memory:
        return 0
    share = REPEATS_IN_A_PART // (len(part.public) + len(part.hidden))
    return max(1, min(share, MAX_REPEATS))


def _request(session: Session, details: Details, case: Case, repeats: int) -> Request:
    request = case_request(Step.RUN, details, ProgramInput.of(case), session.suite.limits)
    if not repeats or request.files or request.collect:  # each run needs the folder as new
        return request
    return request._replace(step=Step.REPEAT, repeats=repeats)


def _replies(session: Session, requests: Sequence[Request]) -> Iterator[Outcome]:
    done = 0
    while done < len(requests):
        limits = worker_limits(requests[done])  # which are the same for all of a part's cases
        replies = session.begin_several(guest.__name__, requests[done:], limits)
        replies = replies or [session.begin(guest.__name__, requests[done], limits=limits)]
        done += len(replies)
        yield from replies


def _runs(request: Request, reply: Outcome) -> list[Outcome]:
    """A reply for the first run, and for each repeat that the guest has made."""
    if request.step is not Step.REPEAT:
        return [reply]
    match reply.value:
        case {"answer": first, "alike": int(alike), "other": other}:
            answers = [first] * (1 + max(0, min(alike, request.repeats)))
            if other is not None:
                answers.append(other)
            return [reply._replace(value=answer) for answer in answers]
    return [reply._replace(value=None)]


def _with_other_runs(
    session: Session, details: Details, case: Case, runs: list[Outcome], repeats: int
) -> Outcome:
    """Make the repeats that are still due, and add the outcomes that differ to the first run's."""
    outcome, *done = runs
    has_ended = isinstance(outcome.value, dict) and outcome.ending in _OWN_ENDINGS
    if not has_ended or outcome.cpu > QUICK_SECONDS:
        return outcome
    others: list[Outcome] = []
    for _ in range(repeats):
        other = done.pop(0) if done else run_case(session, details, case)
        if all(_what_is_judged(other) != _what_is_judged(seen) for seen in (outcome, *others)):
            others.append(other)
        if len(others) == MAX_OTHER_RUNS or other.ending not in _OWN_ENDINGS:
            break
    if not others:
        return outcome
    return outcome._replace(value={**outcome.value, "other_runs": [list(o) for o in others]})


def _what_is_judged(outcome: Outcome) -> object:
    return outcome.ending, outcome.value
