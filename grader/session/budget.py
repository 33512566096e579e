"""How much a part may use before its remaining cases are skipped."""

from __future__ import annotations

from collections.abc import Sequence

from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.session.session import Session

MAX_TIMEOUTS = 2
MAX_FIRST_TIMEOUTS = 5
COSTLY = (
    Ending.CPU_LIMIT,
    Ending.WAIT_LIMIT,
    Ending.MEMORY_LIMIT,
    Ending.SANDBOX_LOST,
)  # endings that count as time-outs


class Budget:
    """What a part has used, and whether its remaining cases are still to be run."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._timeouts = 0
        self._has_finished_one = False
        self._seconds = self._slept_seconds = 0.0

    def charge(self, outcome: Outcome) -> None:
        self._timeouts += outcome.ending in COSTLY
        self._has_finished_one |= outcome.ending in (Ending.RETURNED, Ending.RAISED)
        self._seconds += max(outcome.cpu - self._session.start_seconds, 0)
        if outcome.ending is Ending.WAIT_LIMIT:
            self._slept_seconds += self._session.suite.limits.wall_seconds

    def refusal(self, independent: bool = False) -> Outcome | None:
        """Why the next case is not to be run, if it is not.

        `independent` cases each earn their own marks, so after a time-out the rest still matter.
        They stop early only for a submission that has finished none.
        """
        limit = self._session.suite.limits.part_seconds
        if independent:
            is_hopeless = self._timeouts >= MAX_FIRST_TIMEOUTS and not self._has_finished_one
        else:
            is_hopeless = self._timeouts >= MAX_TIMEOUTS
        if is_hopeless:
            why = f"{self._timeouts} earlier cases of this part ran out of time or memory."
        elif self._seconds > limit:
            why = f"Earlier cases used up this part's {limit:g} s of CPU time."
        elif independent and self._seconds + self._slept_seconds > limit:
            why = f"Earlier cases computed or slept for this part's {limit:g} s."
        else:
            return None
        return Outcome(Ending.NOT_RUN, message=why)


def run_each(
    session: Session, guest: str, inputs: Sequence[object], budget: Budget
) -> list[Outcome]:
    """The outcomes of cases that are not live: as if run one by one, but in few round trips."""
    outcomes: list[Outcome] = []
    ready: list[Outcome] = []  # of the next cases, from the last batch
    for number, input in enumerate(inputs):
        outcome = budget.refusal()
        if outcome is None:
            ready = ready or session.begin_several(guest, inputs[number:])
            outcome = ready.pop(0) if ready else session.begin(guest, input)
        budget.charge(outcome)
        outcomes.append(outcome)
    return outcomes
