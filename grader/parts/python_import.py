"""Preparation for the kinds that import a Python submission. Their hosts call this."""

from __future__ import annotations

from dataclasses import replace

from grader.model import cells
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Suite
from grader.model.verdict import CaseResult
from grader.parts.host import Host, Preparation
from grader.parts.notebook import prepare_notebook
from grader.runner import calls
from grader.session.session import Session

_NOTICEABLE_SECONDS = 0.05
_WAITS = (
    "The file waits for input when it is imported. "
    'Move the code that calls input() under `if __name__ == "__main__":`.'
)


class ImportingHost(Host):
    def prepare(self, session: Session, files: Files) -> Preparation:
        if session.suite.file.endswith(cells.SUFFIX):
            return prepare_notebook(session, files)
        session.use_files(files)
        outcome = session.begin(calls.__name__, None)
        # Each case imports the submission again, and is not charged for that.
        is_slow = outcome.ending is Ending.RETURNED and outcome.cpu > _NOTICEABLE_SECONDS
        return Preparation(outcome, files, start_seconds=outcome.cpu if is_slow else 0.0)

    def judge_preparation(self, suite: Suite, outcome: Outcome) -> CaseResult:
        result = super().judge_preparation(suite, outcome)
        if outcome.ending is Ending.WANTS_INPUT:
            return replace(result, message=_WAITS)
        return result
