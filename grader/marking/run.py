"""Puts a submission through its cases: the shown ones first, each part within its own budget."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from grader.authoring import Case, WrongAnswer
from grader.errors import GraderFault
from grader.marking.budget import Budget, settled
from grader.marking.outcome import Outcome, printable
from grader.marking.session import Sandbox, Session
from grader.marking.source import without_trial_runs
from grader.marking.suite import Files, Part, Suite
from grader.runner import wire
from grader.runner.worker import IMPORT


@dataclass(frozen=True)
class Run:
    """A submission's raw outcomes, by part and case."""

    imported: Outcome
    parts: Mapping[str, Mapping[str, Outcome]]
    trimmed: bool = False  # the file could be imported only without its top-level trial runs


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
                    outcomes[part.id] |= _run_cases(session, part, shown, budgets[part.id])
        return Run(imported, outcomes, trimmed)


def _import(session: Session, files: Files) -> tuple[Outcome, bool]:
    """Import the file once, so that a fault there is one message and not one per case."""
    outcome = settled(lambda: session.begin(IMPORT, None))
    # An ordinary test suite gets the file exactly as pytest would.
    if outcome.ending not in ("returned", "input") and not session.suite.tests:
        file = session.suite.file
        if (text := without_trial_runs(files[file])) != files[file]:
            session.replace_files({**files, file: text})
            second = settled(lambda: session.begin(IMPORT, None))
            if second.ending == "returned":
                return second, True
    return outcome, False


def _run_cases(session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
    cases = part.public if shown else part.hidden
    if part.tests and cases:
        from grader.marking.bridge.host import run_tests

        return run_tests(session, part, shown, budget)
    outcomes = {}
    for case in cases:
        outcome = budget.refusal() or settled(lambda: _run_case(session, part, case))  # noqa: B023
        budget.charge(outcome)
        outcomes[case.name] = outcome
    return outcomes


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

    world = getattr(session.suite.module("judge.py"), part.conversation)
    try:
        transcript = wire.decode(wire.encode(world(case, ask)))
        return last._replace(value=transcript)
    except _Ended:
        return last
    except GraderFault:
        raise
    except WrongAnswer as error:
        return last._replace(ending="rejected", value=None, message=printable(str(error)))
    except Exception as error:
        message = printable(f"The judge could not follow its replies: {error!r}", 300)
        return last._replace(ending="puzzling", value=None, message=message)
    finally:
        session.end(politely=last.ending == "returned")
