"""Runs a part's cases one after another, on the host."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from grader.authoring import Case
from grader.kinds.cases import guest
from grader.kinds.cases.host.in_process import answer_in_process
from grader.kinds.cases.host.questions import question_for
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.pool import Trace
from grader.model.source import without_trial_runs
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.parts.conversation import converse
from grader.parts.host import Preparation
from grader.parts.python_import import ImportingHost
from grader.runner import tracing
from grader.session.budget import Budget, run_each
from grader.session.session import Session
from grader.session.traces import read_trace

__tracebackhide__ = True  # a student's pytest then shows their frames, and not ours

TRIMMED = (
    "Code at the top level of your file failed when the file was imported, so it was skipped. "
    'Put trial runs under `if __name__ == "__main__":`.'
)
_NOT_THE_FIRST = "This case came after two other calls. If it passes alone, they affected it."


class CasesHost(ImportingHost):
    """A part's `details` are read by `question_for`."""

    guest = guest.__name__

    def prepare(self, session: Session, files: Files) -> Preparation:
        """If the file fails as it is imported, try it again without its top-level trial runs."""
        first = super().prepare(session, files)
        if first.outcome.ending in (Ending.RETURNED, Ending.WANTS_INPUT):
            return first
        file = session.suite.file
        trimmed = {**files, file: without_trial_runs(files[file])}
        if trimmed != files:
            second = super().prepare(session, trimmed)
            if second.outcome.ending is Ending.RETURNED:
                return second._replace(note=TRIMMED)
        return first

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        cases = part.public if shown else part.hidden
        if not part.details.get("conversation"):
            inputs = [question_for(part, case) for case in cases]
            names = [case.name for case in cases]
            return dict(zip(names, run_each(session, self.guest, inputs, budget), strict=True))
        outcomes = {}
        for case in cases:
            outcome = budget.refusal() or self._play(session, part, case)
            budget.charge(outcome)
            outcomes[case.name] = outcome
        return outcomes

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        result = super().judge(suite, part, case, shown, outcome)
        if result.verdict is Verdict.PASSED or case.name not in part.earlier_inputs:
            return result
        return replace(result, message=f"{result.message} {_NOT_THE_FIRST}")

    def replay(
        self, session: Session, part: Part, case: Case, outcome: Outcome
    ) -> tuple[Outcome, Trace]:
        if part.details.get("conversation") or outcome.ending is Ending.NOT_WRITTEN:
            return outcome, ()
        traced = session.begin(tracing.__name__, [self.guest, question_for(part, case)])
        return outcome, read_trace(traced.value)

    def for_running(self, part: Part) -> Part:
        if part.details.get("conversation"):  # the world is played from the case's table
            return part.with_cases(lambda case: case._replace(code="", expected=None))
        return super().for_running(part)

    def cache_key(self, suite: Suite, part: Part) -> object:
        world = suite.judge_files if part.details.get("conversation") else None
        return [super().cache_key(suite, part), world, part.earlier_inputs]

    def run_in_process(
        self, suite: Suite, part: Part, case: Case, files: Files, folder: Path
    ) -> Outcome:
        return answer_in_process(suite, part, case, files, folder)

    def _play(self, session: Session, part: Part, case: Case) -> Outcome:
        """Play a conversation. One that is to come after other calls is played twice over."""
        world = part.details["conversation"]
        last = session.begin(self.guest, question_for(part, case)._replace(earlier=[]), live=True)
        if case.name in part.earlier_inputs:
            last = converse(_KeptOpen(session), world, case, last)
            if last.ending is Ending.RETURNED:
                last = session.say(guest.START_AGAIN)
        return converse(session, world, case, last)


class _KeptOpen:
    """A session whose case goes on after a conversation has ended."""

    def __init__(self, session: Session) -> None:
        self.suite, self._session = session.suite, session

    def say(self, message: object) -> Outcome:
        return self._session.say(message)

    def end(self, *, politely: bool = False) -> None:
        pass


HOST = CasesHost()
