"""What a kind of part offers while marking. Each kind's `host` has a `HOST` of this class.

It runs beside the judge: on the host, in `check.py` and on Gradescope. It may trust the suite and
the supervisor's measures, and nothing else that comes from a sandbox.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from grader.authoring import Case
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.pool import Trace, Wording
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult
from grader.parts.verdicts import explain, judge_case, short
from grader.session.budget import Budget
from grader.session.session import Session


class Preparation(NamedTuple):
    """How importing or compiling a submission went."""

    outcome: Outcome
    files: Files  # what the cases are to run on
    note: str = ""  # for the student, if these are not quite the files that were handed in
    start_seconds: float = 0.0  # CPU time that every case needs before its own work
    doubt: str = ""  # a reason for review, should any case then fail


class Host(ABC):
    """Prepares, runs and judges the parts of one kind. Only `prepare` and `run` have no default."""

    guest = ""
    """The module whose `run(worker, input)` answers this kind's cases in the sandbox."""

    not_prepared = "could not be imported"
    """Follows the file's name, in the heading over a failed preparation."""

    can_be_opened = True
    """Whether its hidden cases may go into the handout once the staff open them."""

    examples_at_once = 1
    """How many of a pool's examples `run` is given at a time, in the search for one that fails."""

    @abstractmethod
    def prepare(self, session: Session, files: Files) -> Preparation:
        """Import or compile once, so that a fault there is one message and not one for each case.

        The result must not depend on which parts the suite has: some may come from the cache.
        """

    @abstractmethod
    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        """Run the part's public cases, or its hidden ones. The outcomes are by name."""

    def judge(
        self, suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
    ) -> CaseResult:
        """The verdict on one outcome: by default from judge.py, or else by equality."""
        return judge_case(suite, part, case, shown, outcome)

    def judge_preparation(self, suite: Suite, outcome: Outcome) -> CaseResult:
        """The result of a preparation that failed."""
        return explain("import", True, outcome, suite.limits)

    def undefined_names(self, suite: Suite, part: Part, files: Files) -> list[str]:
        """The names that the part's hidden cases need, and that the source does not define."""
        return []

    def replay(
        self, session: Session, part: Part, case: Case, outcome: Outcome
    ) -> tuple[Outcome, Trace]:
        """For an example that failed: the outcome to show, and what the student's lines did."""
        return outcome, ()

    def word_example(
        self, suite: Suite, part: Part, case: Case, outcome: Outcome, result: CaseResult
    ) -> Wording:
        """An example that failed, as text."""
        got = short(outcome.value) if outcome.ending is Ending.RETURNED else result.message
        return Wording(case.code, short(case.expected), got)

    def for_running(self, part: Part) -> Part:
        """The part without what only judging needs. This is what a cluster's worker is sent."""
        return part.with_cases(lambda case: Case(case.name, case.input))

    def files_used(self, part: Part, files: Files) -> Files:
        """Those of a submission's files that could change the part's outcomes."""
        return files

    def files_left_out(self, suite: Suite, files: Files) -> list[str]:
        """Those of a submission's files that `prepare` keeps out of the sandbox."""
        return []

    def cache_key(self, suite: Suite, part: Part) -> object:
        """All that is particular to the part and could change an outcome, as JSON values."""
        needed = self.for_running(part)
        watched = part.functions if part.is_watched else ()
        return [needed.details, needed.public, needed.hidden, watched]

    def run_in_process(
        self, suite: Suite, part: Part, case: Case, files: Files, folder: Path
    ) -> Outcome:
        """Run a public case with no sandbox, under the student's own pytest and debugger.

        Only a kind whose `HandoutPlan` asks for it needs this.
        """
        raise NotImplementedError
