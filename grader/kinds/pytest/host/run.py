"""Runs a part's tests in their file's order, on one import, and keeps the part's budget.

It runs in the grader's own process, or in `check.py`. A case's input is a `CaseInput`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing

from grader.authoring import Case
from grader.kinds.pytest.host.attempt import CUT_SHORT, NO_TEST, Result, attempt
from grader.kinds.pytest.host.credit import score_in
from grader.kinds.pytest.host.messages import FOR_VERDICTS, CaseInput, Task
from grader.kinds.pytest.host.options import choosing_options, running_options
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Part
from grader.session.budget import COSTLY, Budget
from grader.session.session import Session

KIND = "tests"

# In place of a part's cases, this asks for every test in the file. Each value is a Description.
SURVEY = Case("@survey", None)
FAILS_AFTER_HIDDEN = (
    "A public test passes, but not when the hidden tests that stand before it have run first. "
    "The code may keep old data from one call to the next."
)
_LEAST_SECONDS = 0.005  # that an unmarked test is taken to cost


def run_tests(
    session: Session, part: Part, shown: bool, budget: Budget, known: dict[str, Outcome]
) -> dict[str, Outcome]:
    """The outcomes by the name of each case. `known` has those of this submission so far, by key.

    A public test's verdict is shown, so it must not depend on a hidden input. If it would fail in
    the whole file, the hidden run returns its pass again, with a reason for review as its message.
    """
    file = part.details["tests"].partition("::")[0]
    material = session.suite.materials[KIND]
    cases, sources = (part.public, material.public) if shown else (part.hidden, material.files)
    if [case.name for case in cases] == [SURVEY.name]:
        return _survey(session, sources, file)
    marked = _inputs(case.input for case in cases)
    public = {} if shown else _inputs(case.input for case in part.public)
    others = public | _inputs(other for each in marked.values() for other in each.earlier)
    for key in others.keys() & known.keys():
        if known[key].ending in (*COSTLY, Ending.NOT_RUN):
            del others[key]
    options = part.details.get("options", ())
    task = Task(file, {}, options, is_for_verdicts=FOR_VERDICTS in part.details)
    # Code that computes nothing never ends a loop such as `while not game_over()`.
    series = _Series(session, marked, others, budget)
    series.run(sources, task._replace(cuts_loops=task.is_for_verdicts))
    if CUT_SHORT in series.outcomes.values() and not _loses_points(part, cases, series.outcomes):
        series = _Series(session, marked, others, Budget(session))
        series.run(sources, task)
    known.update(series.outcomes)
    outcomes = {case.name: series.outcomes[CaseInput(*case.input).key] for case in cases}
    for case in () if shown else part.public:
        key = CaseInput(*case.input).key
        if key in series.failed_unmarked and key in known and known[key].ending is Ending.RETURNED:
            outcomes[case.name] = known[key]._replace(message=FAILS_AFTER_HIDDEN)
    return outcomes


def _loses_points(part: Part, cases: Iterable[Case], outcomes: dict[str, Outcome]) -> bool:
    """Whether a test that is worth something has failed, however those that were cut would end."""
    weighted = {name for group in part.groups if group.weight for name in group.cases}
    for case in cases:
        outcome = outcomes[CaseInput(*case.input).key]
        has_failed = outcome.ending not in (Ending.RETURNED, Ending.NOT_RUN, *COSTLY)
        if has_failed and case.name in weighted and not score_in(outcome.value):
            return True
    return False


def _inputs(stored: Iterable[Iterable[object]]) -> dict[str, CaseInput]:
    return {each.key: each for each in map(CaseInput._make, stored)}


class _Series:
    """Marked tests, and the unmarked ones that run among them for the state that they leave.

    After a test has brought the worker down, the rest go on in a new one. The tests before it are
    then run again, unmarked, for as long as a second budget like the part's lasts.
    """

    def __init__(
        self,
        session: Session,
        marked: dict[str, CaseInput],
        unmarked: dict[str, CaseInput],
        budget: Budget,
    ) -> None:
        self.outcomes: dict[str, Outcome] = {}  # of the marked tests
        self.failed_unmarked: set[str] = set()
        self._session, self._waiting, self._unmarked = session, dict(marked), dict(unmarked)
        self._budget, self._unmarked_budget = budget, Budget(session)
        # Time-outs end a function's other parameters, but not the tests of other functions.
        self._function_budgets: defaultdict[str, Budget] = defaultdict(lambda: Budget(session))

    def run(self, sources: Files, task: Task) -> None:
        self._skip_what_has_no_budget()
        while self._waiting:
            wanted = self._unmarked | self._waiting
            task = task._replace(wanted={key: wanted[key]._replace(earlier=()) for key in wanted})
            with closing(attempt(self._session, sources, task)) as results:
                for position, result in enumerate(results):
                    if _may_lack_room(result, position) and result.key in self._waiting:
                        self._unmarked.clear()
                        break
                    self._record(result)
                    if self._skip_what_has_no_budget():
                        break

    def _record(self, result: Result) -> None:
        key, outcome, is_fatal = result
        cost = _time_spent(outcome, self._session.suite.limits.wall_seconds)
        self._function_budgets[_function_of(key)].charge(outcome)
        if key == NO_TEST:
            self._budget.charge(cost)
            self.outcomes |= dict.fromkeys(self._waiting, outcome)
            self._waiting.clear()
            return
        if key in self._waiting:
            self._budget.charge(cost)
            self.outcomes[key] = outcome
            self._unmarked[key] = self._waiting.pop(key)
        else:
            cpu = cost.cpu + _LEAST_SECONDS + self._session.start_seconds
            self._unmarked_budget.charge(cost._replace(cpu=cpu))
            if outcome.ending is not Ending.RETURNED and outcome.ending not in COSTLY:
                self.failed_unmarked.add(key)
        if is_fatal or outcome.ending in COSTLY:
            self._unmarked.pop(key, None)

    def _skip_what_has_no_budget(self) -> bool:
        """True if any test has been taken out."""
        count = len(self._waiting) + len(self._unmarked)
        spent = {name for name, budget in self._function_budgets.items() if budget.refusal()}
        if not (spent or self._budget.refusal() or self._unmarked_budget.refusal()):
            return False
        for key in list(self._waiting):
            own_budget = self._function_budgets[_function_of(key)]
            if refusal := self._budget.refusal() or own_budget.refusal():
                del self._waiting[key]
                self.outcomes[key] = refusal
        for key in list(self._unmarked):
            if self._unmarked_budget.refusal() or _function_of(key) in spent:
                del self._unmarked[key]
        return len(self._waiting) + len(self._unmarked) < count


def _may_lack_room(result: Result, position: int) -> bool:
    """The memory limit is for each test, so one that ran out after others is tried without them."""
    return result.outcome.ending is Ending.MEMORY_LIMIT and position > 0


def _function_of(key: str) -> str:
    return key.rpartition("#")[0]


def _time_spent(outcome: Outcome, wall_seconds: float) -> Outcome:
    """What a test costs its part: its time, asleep too, but never one of the part's time-outs."""
    slept = wall_seconds if outcome.ending in (Ending.WAIT_LIMIT, Ending.SANDBOX_LOST) else 0.0
    return Outcome(Ending.RETURNED, cpu=outcome.cpu + slept)


def _survey(session: Session, sources: Files, file: str) -> dict[str, Outcome]:
    """Every test of the file, by its key. After a fatal one, the rest go on in a new worker."""
    found: dict[str, Outcome] = {}
    options = [*running_options(sources), *choosing_options(sources)]
    is_unfinished = True
    while is_unfinished:
        task, is_unfinished = Task(file, None, options, surveyed=list(found)), False
        with closing(attempt(session, sources, task)) as results:
            for position, result in enumerate(results):
                is_unfinished = result.is_fatal and result.key != NO_TEST
                if _may_lack_room(result, position):
                    is_unfinished = True
                    break
                if result.key != NO_TEST or not task.surveyed:
                    found[result.key] = result.outcome
    return found
