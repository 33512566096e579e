"""Runs an ordinary pytest file on the host, against a submission that is in the sandbox.

`marking/run.py` calls HOST. `run.py` starts pytest in a process of its own, which is `child.py`.
"""

from __future__ import annotations

from grader.authoring import Case
from grader.kinds.pytest.host.attempt import GUEST
from grader.kinds.pytest.host.credit import judge_score, score_in
from grader.kinds.pytest.host.run import KIND, run_tests
from grader.kinds.pytest.host.undefined_names import undefined_names
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.reason import ReasonCode
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.parts.host import Preparation
from grader.parts.python_import import ImportingHost
from grader.parts.verdicts import explain
from grader.session.budget import Budget
from grader.session.session import Session

_SYNTAX_CHECK = "grader.kinds.pytest.guest.scripts"


class TestsHost(ImportingHost):
    """A part's `details` have `tests`: its file, and perhaps a pattern after `::`.

    They have `script` too, in every part, if the tests start the submission as a program. A part
    has `late_import` if its tests may arrange input or files before they import the submission,
    and `options` if the author gives pytest any.
    """

    guest = GUEST

    def prepare(self, session: Session, files: Files) -> Preparation:
        """A script may read its input at the top level, so only its syntax is checked."""
        said = {key for part in session.suite.parts for key in part.details}
        note = ""
        if "script" not in said:
            imported = super().prepare(session, files)
            if "late_import" not in said or not _lacks_surroundings(imported.outcome):
                return imported
            why = self.judge_preparation(session.suite, imported.outcome).message
            note = f"{session.suite.file} cannot be imported by itself. {why}"
        session.use_files(files)
        outcome = session.begin(_SYNTAX_CHECK, None)
        return Preparation(outcome, files, note)

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        known = session.prepared.setdefault(GUEST, {})  # it lasts from one part to the next
        return run_tests(session, part, shown, budget, known)

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        score = score_in(outcome.value)
        if outcome.ending is Ending.RETURNED:
            result = CaseResult(case.name, shown, Verdict.PASSED)
            if score:
                result = judge_score(case, shown, outcome, score, suite.limits)
            return result.with_doubt(ReasonCode.CASE_IN_DOUBT, outcome.message)  # see `run_tests`
        if score:
            return judge_score(case, shown, outcome, score, suite.limits)
        return explain(case.name, shown, outcome, suite.limits)

    def undefined_names(self, suite: Suite, part: Part, files: Files) -> list[str]:
        return undefined_names(part, suite.materials[KIND].files, files)

    def cache_key(self, suite: Suite, part: Part) -> object:
        material = suite.materials[KIND]
        return [super().cache_key(suite, part), material.files, material.public]


def _lacks_surroundings(imported: Outcome) -> bool:
    return imported.ending is Ending.WANTS_INPUT or imported.message.startswith("FileNotFoundError")


HOST = TestsHost()
