"""Runs edited copies of a submission on examples, within a budget that is counted in runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeVar

from grader.authoring import Case
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.python_edits import python_guesses
from grader.kinds.table import host_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Part, Suite
from grader.model.verdict import CaseResult, Verdict
from grader.runner import edited, script_copies
from grader.runner.messages import CaseLimits
from grader.session.borrowing import BorrowingSession
from grader.session.budget import COSTLY
from grader.session.session import Sandbox, Session

# What counts as more than one run.
CASE_RUNS, TIMEOUT_RUNS, BUILD_RUNS, PYTEST_RUNS = 5, 200, 25, 50
STEPS_IN_A_RUN = 250  # of a copy that is slow, or has to be stopped
# The lines that a copy may run.
STEPS_ON_EXAMPLE, STEPS_ON_CASE = 200_000, 4_000_000
SPARE_STEPS, SLOWDOWN = 600, 8  # once it is known how many the submission itself takes
# Quick copies are run many at a time, and count as less than a run each.
MOST_AT_ONCE, MOST_CHARACTERS, COPIES_IN_A_RUN = 40, 100_000, 5

Item = TypeVar("Item")


class OutOfRuns(Exception):
    """The budget is spent. What has been found so far stands."""


class Observed(NamedTuple):
    """How a source did on one case."""

    result: CaseResult
    lines: set[int] | None = None  # the first lines of the statements that ran, if known


class Leads(NamedTuple):
    """What is known of a source's failures, for choosing its edits."""

    failing: Sequence[Case]
    reached: Collection[int] | None  # the statements that those cases run, if known
    sound: Collection[str]  # functions that are not to be edited


class _EditingSession(Session):
    """While `edit` is set, each case runs on its sources in place of the submission's."""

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

    def begin_several(
        self, guest: str, inputs: Sequence[object], limits: CaseLimits | None = None
    ) -> list[Outcome]:
        return []  # a copy is stopped at its first failure

    def set_up(self, guest: str, input: object, limits: CaseLimits) -> Outcome:
        self._setup = None  # each build writes files of its own, so the sandbox can stay
        return super().set_up(guest, input, limits)


class TrialSession(BorrowingSession, _EditingSession):
    """The source is replaced first, and functions are then borrowed into it."""

    def __init__(self, sandbox: Sandbox, suite: Suite, files: Files) -> None:
        guests = [host_of(part.kind).guest for part in suite.parts]
        guests += [script_copies.__name__] * (suite.file.endswith(".py"))
        super().__init__(sandbox, suite, files, [edited.__name__, *dict.fromkeys(guests)])
        self.runs_left = 0
        self.builds = count()  # gives the files of each build their own names
        self.file = suite.file  # the one that is being edited
        self.sources = {suite.file: files[suite.file]}  # with the edits that have been verified

    def copy_of(self, source: str, steps: int, is_watched: bool = False) -> edited.Edited:
        """The submission with this source for the file that is being edited."""
        return edited.Edited(self.file, {**self.sources, self.file: source}, steps, is_watched)

    def spend(self, runs: int) -> None:
        self.runs_left -= runs
        if self.runs_left < 0:
            raise OutOfRuns

    def charge(self, outcome: Outcome, runs: int = 1, steps: int = 0) -> None:
        """Count a run that has been made, and that was allowed so many steps."""
        if outcome.ending in COSTLY:
            runs = TIMEOUT_RUNS
        elif outcome.ending is Ending.STEP_LIMIT:
            runs += min(steps // STEPS_IN_A_RUN, TIMEOUT_RUNS)
        self.spend(runs)


class Trials(ABC):
    """One part's examples, and the way to edit and run the code that they are for."""

    def __init__(self, session: TrialSession, part: Part, large: Collection[str]) -> None:
        """`large` names the cases that are no small examples."""
        self.session, self.part = session, part
        self._steps = dict.fromkeys(large, STEPS_ON_CASE)
        self._results: dict[int, CaseResult] = {}
        self.usual_steps: dict[str, int] = {}  # the submission's own, by case

    @abstractmethod
    def run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        """One source's results on these cases, for as long as they are asked for."""

    def screen(self, sources: Sequence[str], case: Case) -> Iterator[CaseResult]:
        """Each source's result on one case, for as long as they are asked for."""
        for source in sources:
            yield from self.run(source, [case])

    @abstractmethod
    def edits(self, source: str, leads: Leads) -> list[Edit]:
        """The edits that are worth trying on a source."""

    def guesses(self, source: str, leads: Leads) -> list[Edit]:
        """Larger edits, for when none of those has mended it."""
        return python_guesses(source, leads.reached, leads.sound)

    def observe(self, source: str, cases: Sequence[Case]) -> Iterator[Observed]:
        return map(Observed, self.run(source, cases))

    def steps_for(self, case: Case) -> int:
        return self._steps.get(case.name, STEPS_ON_EXAMPLE)

    def expect_steps(self, case: Case, steps: int, verdict: Verdict) -> None:
        """The submission took so many, so a copy that takes far more is taken to be endless."""
        usual = self.usual_steps[case.name] = 0 if verdict is Verdict.TIMEOUT else steps
        has_finished = verdict not in (Verdict.TIMEOUT, Verdict.EXCEPTION)
        spare = SPARE_STEPS if has_finished else SLOWDOWN * SPARE_STEPS
        self._steps[case.name] = min(spare + SLOWDOWN * usual, self.steps_for(case))

    def judged(self, case: Case, outcome: Outcome) -> CaseResult:
        """Most edits give an outcome that another has given, so each is judged once."""
        key = hash((case.name, repr(outcome._replace(cpu=0.0))))
        if key not in self._results:
            self._results[key] = self._judge(case, outcome)
        return self._results[key]

    def _judge(self, case: Case, outcome: Outcome) -> CaseResult:
        is_worded = outcome.ending is not Ending.RETURNED  # a wrong answer needs no message here
        host = host_of(self.part.kind)
        return host.judge(self.session.suite, self.part, case, is_worded, outcome)


def in_batches(
    items: Sequence[Item], run_batch: Callable[[Sequence[Item]], list[Outcome]], characters: int = 1
) -> Iterator[Outcome]:
    """An outcome for each item, of about so many characters.

    `run_batch` gives those of the first items, or none if the batch has ended the worker. Its items
    are then run one by one, and `run_batch` must give an outcome for a single item.
    """
    most = max(min(MOST_AT_ONCE, MOST_CHARACTERS // characters), 1)
    done, size, alone_until = 0, min(2, most), 0  # most copies fail at once, so batches start small
    while done < len(items):
        batch = items[done : done + (1 if done < alone_until else size)]
        outcomes = run_batch(batch)
        if not outcomes:
            alone_until = done + len(batch)
        yield from outcomes
        done, size = done + len(outcomes), min(4 * size, most)
