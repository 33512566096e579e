"""Puts a submission through its cases: the shown ones first, each part within its own budget."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from grader.authoring import Case
from grader.marking.gate import Gate
from grader.marking.outcome import Outcome
from grader.marking.session import Sandbox, Session
from grader.marking.source import without_trial_runs
from grader.marking.suite import Files, Part, Suite, staff_module
from grader.runner.worker import IMPORT

MAX_TIMEOUTS = 2
COSTLY = ("cpu", "wall", "memory", "lost")  # endings that count as time-outs
DOUBTFUL = ("wall", "lost")  # endings that a busy machine could cause

GATE = Gate()  # one for the process, since what it guards is the machine


@dataclass(frozen=True)
class Run:
    """A submission's raw outcomes, by part and case."""

    imported: Outcome
    parts: Mapping[str, Mapping[str, Outcome]]
    trimmed: bool = False  # the file could be imported only without its top-level trial runs


class Budget:
    """What a part has used, and whether its remaining cases are still to be run."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._timeouts = 0
        self._seconds = 0.0

    def charge(self, outcome: Outcome) -> None:
        self._timeouts += outcome.ending in COSTLY
        self._seconds += max(outcome.cpu - self._session.import_seconds, 0)

    def refusal(self) -> Outcome | None:
        limit = self._session.suite.limits.part_seconds
        if self._timeouts >= MAX_TIMEOUTS:
            why = f"{MAX_TIMEOUTS} earlier cases of this part ran out of time or memory."
        elif self._seconds > limit:
            why = f"Earlier cases used up this part's {limit:g} s of CPU time."
        else:
            return None
        return Outcome("not_run", message=why)


def run_submission(sandbox: Sandbox, suite: Suite, files: Files) -> Run:
    """Run the public and hidden cases of every part of the suite, in one new sandbox."""
    with closing(Session(sandbox, suite, files)) as session:
        imported, trimmed = _import(session, files)
        outcomes: dict[str, dict[str, Outcome]] = {part.id: {} for part in suite.parts}
        if imported.ending == "returned":
            session.import_seconds = imported.cpu if imported.cpu > 0.05 else 0.0
            budgets = {part.id: Budget(session) for part in suite.parts}
            # What a shown case prints reaches the student, so no hidden input may precede it.
            for shown in (True, False):
                for part in suite.parts:
                    cases = part.public if shown else part.hidden
                    outcomes[part.id] |= _run_cases(session, part, cases, budgets[part.id])
        return Run(imported, outcomes, trimmed)


def _import(session: Session, files: Files) -> tuple[Outcome, bool]:
    """Import the file once, so that a fault there is one message and not one per case."""
    outcome = _settled(lambda: session.begin(IMPORT, None))
    if outcome.ending not in ("returned", "input"):
        file = session.suite.file
        if (text := without_trial_runs(files[file])) != files[file]:
            session.replace_files({**files, file: text})
            second = _settled(lambda: session.begin(IMPORT, None))
            if second.ending == "returned":
                return second, True
    return outcome, False


def _run_cases(
    session: Session, part: Part, cases: Sequence[Case], budget: Budget
) -> dict[str, Outcome]:
    outcomes = {}
    for case in cases:
        outcome = budget.refusal() or _settled(lambda: _run_case(session, part, case))  # noqa: B023
        budget.charge(outcome)
        outcomes[case.name] = outcome
    return outcomes


def _settled(attempt: Callable[[], Outcome]) -> Outcome:
    with GATE.together():
        outcome = attempt()
    if outcome.ending in DOUBTFUL:
        with GATE.alone():
            return attempt()
    return outcome


class _Ended(BaseException):
    """The student's side of a conversation has failed."""


def _run_case(session: Session, part: Part, case: Case) -> Outcome:
    last = session.begin(part.id, case.input, live=part.conversation is not None)
    if part.conversation is None:
        return last

    def ask(message: object) -> Any:
        nonlocal last
        if last.ending == "returned":
            last = session.say(message)
        if last.ending != "returned":
            raise _Ended
        return last.value

    try:
        world = getattr(staff_module("judge.py", session.suite.judge), part.conversation)
        transcript = world(case, ask)
        return last._replace(value=transcript)
    except _Ended:
        return last
    finally:
        session.end()
