"""Runs edited copies of a submission on examples, within a budget that is counted in runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from grader.authoring import Case
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.snippets.guest import snippet_runner
from grader.kinds.table import host_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.runner import edited
from grader.runner.messages import CaseLimits
from grader.session.borrowing import BorrowingSession
from grader.session.budget import COSTLY, Budget
from grader.session.session import Sandbox, Session

# What counts as more than one run.
ENDLESS_RUNS, TIMEOUT_RUNS, BUILD_RUNS, PYTEST_RUNS = 5, 200, 25, 50
STEPS_ON_EXAMPLE, STEPS_ON_CASE = 100_000, 2_000_000  # passes of loops, and calls

# Runs one copy on these cases in turn, for as long as its results are asked for.
Copy = Callable[[Sequence[Case]], Iterator[CaseResult]]


class OutOfRuns(Exception):
    """The budget is spent. What has been found so far stands."""


class _EditingSession(Session):
    """While `edit` is set, each case runs on that source in place of the main file."""

    edit: edited.Edited | None = None

    def begin(
        self,
        guest: str,
        input: object,
        *,
        live: bool = False,
        allowance: float = 0.0,
        limits: CaseLimits | None = None,
    ) -> Outcome:
        if self.edit:
            guest, input = edited.__name__, [self.edit, guest, input]
        return super().begin(guest, input, live=live, allowance=allowance, limits=limits)

    def begin_several(self, guest: str, inputs: Sequence[object]) -> list[Outcome]:
        return []  # a copy is stopped at its first failure

    def set_up(self, guest: str, input: object, limits: CaseLimits) -> Outcome:
        self._setup = None  # each build writes files of its own, so the sandbox can stay
        return super().set_up(guest, input, limits)


class TrialSession(BorrowingSession, _EditingSession):
    """The source is replaced first, and functions are then borrowed into it."""

    def __init__(self, sandbox: Sandbox, suite: Suite, files: Files) -> None:
        guests = [host_of(part.kind).guest for part in suite.parts]
        super().__init__(sandbox, suite, files, [edited.__name__, *dict.fromkeys(guests)])
        self.runs_left = 0
        self.builds = count()  # gives the files of each build their own names

    def spend(self, runs: int) -> None:
        self.runs_left -= runs
        if self.runs_left < 0:
            raise OutOfRuns

    def charge(self, outcome: Outcome) -> None:
        """Count a run that has been made."""
        if outcome.ending in COSTLY:
            self.spend(TIMEOUT_RUNS)
        self.spend(ENDLESS_RUNS if outcome.ending is Ending.STEP_LIMIT else 1)


class Trials(ABC):
    """One part's examples, and the way to edit and run the code that they are for."""

    def __init__(self, session: TrialSession, part: Part, large: Collection[str]) -> None:
        """`large` names the cases that are no small examples."""
        self.session, self.part, self._large = session, part, large

    @abstractmethod
    def copies(self, sources: Sequence[str]) -> Sequence[Copy]:
        """Each source made ready to run. One that cannot be compiled gives no results."""

    @abstractmethod
    def edits(
        self, source: str, reached: Collection[int] | None, sound: Collection[str], case: Case
    ) -> list[Edit]:
        """The edits that are worth trying on a source which fails `case`."""

    def reached(self, source: str, case: Case) -> set[int] | None:
        """The first lines of the statements that a case runs, if that can be known."""
        return None

    def steps_for(self, case: Case) -> int:
        return STEPS_ON_CASE if case.name in self._large else STEPS_ON_EXAMPLE

    def judged(self, case: Case, outcome: Outcome) -> CaseResult:
        return host_of(self.part.kind).judge(self.session.suite, self.part, case, True, outcome)


class ImportTrials(Trials):
    """For the kinds that import a Python file."""

    def copies(self, sources: Sequence[str]) -> Sequence[Copy]:
        return [partial(self._run, source) for source in sources]

    def edits(
        self, source: str, reached: Collection[int] | None, sound: Collection[str], case: Case
    ) -> list[Edit]:
        expected, got = case.expected, self._outcomes(source, [case])[case.name].value
        if isinstance(expected, dict) and isinstance(got, dict):  # observations of a snippet
            key = "value" if isinstance(expected.get("value"), str) else "printed"
            expected, got = expected.get(key), got.get(key)
        are_texts = isinstance(expected, str) and isinstance(got, str)
        output = OutputEdits(expected, got) if are_texts else OutputEdits("", "")
        return python_edits(source, reached, sound, output)

    def reached(self, source: str, case: Case) -> set[int] | None:
        if self.part.details.get("conversation") or self.part.borrowed:
            return None  # such a case is live, and its replies are the host's to read
        lines = self._outcomes(source, [case], is_watched=True)[case.name].value
        match lines:
            case {edited.REACHED: list(numbers)} | [{edited.REACHED: list(numbers)}]:
                return {number for number in numbers if isinstance(number, int)}
        return None

    def _run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        waiting, size = list(cases), 1  # most copies fail at once, so batches start small
        while waiting:
            outcomes = self._outcomes(source, waiting[:size])
            for _ in outcomes:
                case = waiting.pop(0)
                yield self.judged(case, outcomes[case.name])
            size = min(8 * size, host_of(self.part.kind).examples_at_once)

    def _outcomes(
        self, source: str, cases: Sequence[Case], is_watched: bool = False
    ) -> dict[str, Outcome]:
        """Those of the first case, and perhaps of more."""
        host, session = host_of(self.part.kind), self.session
        counts_lines_itself = host.guest == snippet_runner.__name__
        steps = 0 if counts_lines_itself else self.steps_for(cases[0])
        session.edit, session.borrowed = (
            edited.Edited(source, steps, is_watched),
            self.part.borrowed,
        )
        outcomes = host.run(session, replace(self.part, public=tuple(cases)), True, Budget(session))
        session.charge(list(outcomes.values())[-1])
        return outcomes


def failed_public_cases(session: TrialSession, part: Part, source: str) -> set[str]:
    """The names of those that an imported source fails."""
    host = host_of(part.kind)
    session.spend(PYTEST_RUNS if part.kind == "tests" else len(part.public))
    session.edit, session.borrowed = edited.Edited(source, STEPS_ON_CASE, False), part.borrowed
    outcomes, failed = host.run(session, part, True, Budget(session)), set()
    for case in part.public:
        result = host.judge(session.suite, part, case, True, outcomes[case.name])
        if result.verdict is not Verdict.PASSED:
            failed.add(case.name)
    return failed
