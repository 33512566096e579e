"""Runs edited copies of a Python script."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial

from grader.authoring import Case
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.program_trials import ProgramTrials
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.python_source import statements_at
from grader.feedback.pointers.trials import (
    COPIES_IN_A_RUN,
    Leads,
    Observed,
    in_batches,
)
from grader.feedback.snippets.host.observations import read_observation
from grader.kinds.program.host.commands import (
    argv_of,
)
from grader.kinds.program.host.details import ProgramInput
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.verdict import CaseResult, Verdict
from grader.runner import script_copies, wire
from grader.runner.script import script_of
from grader.runner.script_copies import ScriptRun


class ScriptTrials(ProgramTrials):
    def edits(self, source: str, leads: Leads) -> list[Edit]:
        output = self.output_edits(source, leads.failing[0])
        return python_edits(source, leads.reached, (), output)

    def observe(self, source: str, cases: Sequence[Case]) -> Iterator[Observed]:
        runs, watched = [(source, case) for case in cases], partial(self._batch, is_watched=True)
        outcomes = in_batches(runs, watched, len(source))
        for case, outcome in zip(cases, outcomes, strict=False):
            result = self.judged(case, outcome)
            match outcome.value:
                case {"reached": [int(steps), *lines]}:
                    self.expect_steps(case, steps, result.verdict)
                    yield Observed(result, statements_at(source, lines))
                case _:
                    yield Observed(result)

    def run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        outcomes = in_batches([(source, case) for case in cases], self._batch, len(source))
        return map(self.judged, cases, outcomes)

    def screen(self, sources: Sequence[str], case: Case) -> Iterator[CaseResult]:
        runs = [(source, case) for source in sources]
        outcomes = in_batches(runs, self._batch, max(map(len, sources), default=1))
        return map(partial(self.judged, case), outcomes)

    def passes(self, source: str, names: Collection[str]) -> bool:
        cases = [case for case in self.part.public if case.name in names]
        return all(result.verdict is Verdict.PASSED for result in self.run(source, cases))

    def run_once(self, source: str, case: Case) -> Outcome:
        return self._batch([(source, case)])[0]

    def _batch(self, runs: Sequence[tuple[str, Case]], is_watched: bool = False) -> list[Outcome]:
        session, requests = self.session, [self._request(*run) for run in runs]
        limits = session.limits()._replace(reply_bytes=wire.MAX_BYTES)
        reply = session.begin(script_copies.__name__, [requests, is_watched], limits=limits)
        session.charge(reply, 1 + len(runs) // COPIES_IN_A_RUN)
        if reply.ending is not Ending.RETURNED or not isinstance(reply.value, list):
            return [] if runs[1:] else [Outcome(Ending.CPU_LIMIT)]
        outcomes = [_outcome_of_script(seen) for seen in reply.value[: len(runs)]]
        for request, outcome in zip(requests, outcomes, strict=False):
            session.charge(outcome, 0, request.steps // COPIES_IN_A_RUN)
        return outcomes or [Outcome(Ending.GARBLED)]

    def _request(self, source: str, case: Case) -> ScriptRun:
        given, details = ProgramInput.of(case), self.details
        return ScriptRun(
            source,
            self.steps_for(case),
            given.stdin,
            [*self._arguments, *given.args],
            dict(given.files),
            [*details.collect, *given.collect],
            details.ignore_prompts,
        )

    @cached_property
    def _arguments(self) -> list[str]:
        """Those that the part's command gives the script."""
        return script_of(argv_of(self.details.run, []))[1:]


def _outcome_of_script(seen: object) -> Outcome:
    """Whatever a worker sent, this returns."""
    match seen:
        case {"stdout": str(stdout), "status": int(status), "files": dict(files), **rest} if all(
            isinstance(text, str) for text in files.values()
        ):
            error = read_observation(seen)
            value: dict[str, object] = {"stdout": stdout, "status": status, "files": files}
            value["reached"] = rest.get("reached")
            if error.endless:
                return Outcome(Ending.STEP_LIMIT, value, frames=error.frames)
            ending = Ending.RAISED if error.message else Ending.RETURNED
            return Outcome(ending, value, error.message, error.frames)
    return Outcome(Ending.GARBLED)
