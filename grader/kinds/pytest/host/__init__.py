"""Runs an ordinary pytest file on the host, against a submission that is in the sandbox.

`marking/run.py` calls HOST. `run.py` starts pytest in a process of its own, which is `child.py`.
"""

from __future__ import annotations

from grader.authoring import Case
from grader.kinds.pytest.host.carrying_over import CARRIES_OVER, noting_carry_over
from grader.kinds.pytest.host.credit import judge_score, score_in
from grader.kinds.pytest.host.run import GUEST, KIND, run_tests
from grader.model.ending import Ending
from grader.model.outcome import Outcome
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

    They have `script` too, in every part, if the tests start the submission as a program, and
    `stateless` if the reference keeps nothing from one call to the next. A part has
    `late_import` if its tests may arrange input or files before they import the submission.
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
        outcomes = run_tests(session, part, shown, budget)
        if part.details.get("stateless"):
            return noting_carry_over(session, part, shown, outcomes)
        return outcomes

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        if score := score_in(outcome.value):
            return judge_score(case, shown, outcome, score, suite.limits)
        if outcome.ending is Ending.RETURNED:
            doubt = CARRIES_OVER if outcome.message == CARRIES_OVER else ""
            return CaseResult(case.name, shown, Verdict.PASSED, doubt=doubt)
        return explain(case.name, shown, outcome, suite.limits)

    def cache_key(self, suite: Suite, part: Part) -> object:
        material = suite.materials[KIND]
        return [super().cache_key(suite, part), material.files, material.public]


def _lacks_surroundings(imported: Outcome) -> bool:
    return imported.ending is Ending.WANTS_INPUT or imported.message.startswith("FileNotFoundError")


HOST = TestsHost()
