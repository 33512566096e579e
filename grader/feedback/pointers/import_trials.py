"""Runs edited copies of a Python file that is imported: on snippets, or on a part's own cases."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from grader.authoring import Case
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.python_source import FUNCTIONS, statements_at
from grader.feedback.pointers.trials import (
    CASE_RUNS,
    PYTEST_RUNS,
    STEPS_IN_A_RUN,
    STEPS_ON_CASE,
    Copy,
    Leads,
    Observed,
    Trials,
    TrialSession,
)
from grader.feedback.snippets.guest import snippet_runner
from grader.feedback.snippets.host import SUSPECT_LINES, SnippetsHost
from grader.feedback.snippets.host.observations import read_observation
from grader.kinds.table import host_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.source import parse
from grader.model.suite import Part
from grader.model.verdict import CaseResult, Verdict
from grader.runner import edited, wire
from grader.session.budget import Budget

MAX_WATCHED = 4  # cases that fail, whose lines are asked for in a run of their own
LINES_ALONE = 4000  # for a snippet that is run alone, as a small failing one is for each edit
ENDLESS_RUNS = 4  # more, for a snippet that has to be stopped
MAX_ANSWER = 60  # characters of an expected answer that an edit may return

_NOTHING: dict[type, str] = {ast.List: "[]", ast.Tuple: "()", ast.Dict: "{}", str: "''", int: "0"}


class CaseTrials(Trials):
    """For a part of the kind `cases`."""

    def copies(self, sources: Sequence[str]) -> Sequence[Copy]:
        return [partial(self._run, source) for source in sources]

    def edits(self, source: str, leads: Leads) -> list[Edit]:
        expected, output = leads.failing[0].expected, OutputEdits("", "")
        if isinstance(expected, str):
            got = self._outcome(source, leads.failing[0]).value
            output = OutputEdits(expected, got) if isinstance(got, str) else output
        answers = [repr(case.expected) for case in leads.failing]
        exits = [] if self.session.suite.driver else _returning(answers)  # a driver has its own
        return python_edits(source, leads.reached, leads.sound, output, exits)

    def observe(self, source: str, cases: Sequence[Case]) -> Iterator[Observed]:
        # A conversation is live, and its replies are the host's to read.
        left = 0 if self.part.details.get("conversation") else MAX_WATCHED
        for case, result in zip(cases, self._run(source, cases), strict=False):
            if result.verdict is Verdict.PASSED or not left:
                yield Observed(result)
            else:
                left -= 1
                yield Observed(result, self._lines(source, case, result.verdict))

    def _lines(self, source: str, case: Case, verdict: Verdict) -> set[int] | None:
        if verdict is Verdict.TIMEOUT:
            self.expect_steps(case, 0, verdict)
        match self._outcome(source, case, is_watched=True).value:
            case {edited.REACHED: [int(steps), *lines]}:
                self.expect_steps(case, steps, verdict)
                return statements_at(source, lines)
        return None

    def _run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        for case in cases:
            yield self.judged(case, self._outcome(source, case))

    def _outcome(self, source: str, case: Case, is_watched: bool = False) -> Outcome:
        session, part = self.session, replace(self.part, public=(case,))
        session.edit = session.copy_of(source, self.steps_for(case), is_watched)
        session.borrowed = () if is_watched else part.borrowed  # borrowing makes a case live
        outcome = host_of(part.kind).run(session, part, True, Budget(session))[case.name]
        runs = CASE_RUNS + self.usual_steps.get(case.name, 0) // STEPS_IN_A_RUN
        session.charge(outcome, runs, self.steps_for(case))
        return outcome


class SnippetTrials(Trials):
    """For the small examples of a `tests` part, of which many are one run."""

    def copies(self, sources: Sequence[str]) -> Sequence[Copy]:
        return [partial(self._run, source) for source in sources]

    def edits(self, source: str, leads: Leads) -> list[Edit]:
        wanted = [read_observation(case.expected) for case in leads.failing]
        got = read_observation(self._batch(source, leads.failing[:1], "")[0].value)
        output = OutputEdits(wanted[0].printed, got.printed)
        if isinstance(wanted[0].value, str) and isinstance(got.value, str):
            output = OutputEdits(wanted[0].value, got.value)
        exits = _returning([each.text for each in wanted if not each.raised])
        exits += [f"raise {each.raised[0]}({each.message!r})" for each in wanted if each.raised]
        return python_edits(source, leads.reached, leads.sound, output, exits)

    def observe(self, source: str, cases: Sequence[Case]) -> Iterator[Observed]:
        """A jump names its function and not its file, so the function must be in this source."""
        own = [
            node.name
            for node in ast.walk(parse(source) or ast.Pass())
            if isinstance(node, FUNCTIONS)
        ]
        for case, outcome in self._outcomes(source, cases, "jumps"):
            match outcome.value:
                case {"jumps": list(jumps)}:
                    triples = [jump for jump in jumps if isinstance(jump, list) and len(jump) == 3]
                    lines = [line for function, line, _ in triples if function in own]
                    yield Observed(self.judged(case, outcome), statements_at(source, lines))
                case _:
                    yield Observed(self.judged(case, outcome))

    def failures_on_nothing(self, source: str) -> list[CaseResult]:
        """How a source fails the smallest example once an argument of that is empty, or 0.

        Nothing says what the answers are then, so only a crash means anything.
        """
        cases = [
            case._replace(input=code)
            for case in self.part.public[:1]
            for code in _emptied(case.input)
        ]
        return list(self._run(source, cases))

    def judged(self, case: Case, outcome: Outcome) -> CaseResult:
        """Its message and its sign name an exception, as those of the other kinds do."""
        result, got = super().judged(case, outcome), read_observation(outcome.value)
        if result.verdict is Verdict.EXCEPTION and got.raised:
            return replace(result, message=f"{got.raised[0]}: {got.message}", sign=got.raised[0])
        return result

    def _run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        for case, outcome in self._outcomes(source, cases, ""):
            yield self.judged(case, outcome)

    def _outcomes(
        self, source: str, cases: Sequence[Case], extra: str
    ) -> Iterator[tuple[Case, Outcome]]:
        waiting, size = list(cases), 2  # most copies fail at once, so batches start small
        while waiting:
            for outcome in self._batch(source, waiting[:size], extra):
                yield waiting.pop(0), outcome
            size = min(4 * size, SnippetsHost.examples_at_once)

    def _batch(self, source: str, cases: Sequence[Case], extra: str) -> list[Outcome]:
        """The outcomes of the first case, and perhaps of more."""
        session, lines = self.session, SUSPECT_LINES if cases[1:] or extra else LINES_ALONE
        session.edit, session.borrowed = session.copy_of(source, 0), self.part.borrowed
        limits = session.limits(session.start_seconds * len(cases))
        request = [[case.input for case in cases], lines, extra]
        outcome = session.begin(
            snippet_runner.__name__, request, limits=limits._replace(reply_bytes=wire.MAX_BYTES)
        )
        session.charge(outcome)
        if outcome.ending is not Ending.RETURNED:
            return self._batch(source, cases[:1], extra) if cases[1:] else [outcome]
        if not isinstance(outcome.value, list) or not outcome.value:
            return [Outcome(Ending.GARBLED)]
        if read_observation(outcome.value[-1]).endless:
            session.spend(ENDLESS_RUNS)
        return [Outcome(Ending.RETURNED, seen) for seen in outcome.value[: len(cases)]]


def _emptied(snippet: str) -> Iterator[str]:
    """The snippet with nothing in each argument of its last call, in turn."""
    tree = ast.parse(snippet)
    match tree.body[-1]:
        case ast.Expr(ast.Call(args=arguments)):
            for position, argument in enumerate(list(arguments)):
                kind = type(argument.value if isinstance(argument, ast.Constant) else argument)
                if kind in _NOTHING:
                    arguments[position] = ast.Name(_NOTHING[kind])
                    yield ast.unparse(tree)
                    arguments[position] = argument


def _returning(answers: Sequence[str]) -> list[str]:
    """A statement for each answer that is short and has no name in it."""
    statements = []
    for answer in dict.fromkeys(answers):
        tree = parse(answer) if 0 < len(answer) <= MAX_ANSWER else None
        if tree and not any(isinstance(node, ast.Name) for node in ast.walk(tree)):
            statements.append(f"return {answer}")
    return statements


def failed_public_cases(session: TrialSession, part: Part, source: str) -> set[str]:
    """The names of those that an imported source fails."""
    host = host_of(part.kind)
    session.spend(PYTEST_RUNS if part.kind == "tests" else len(part.public))
    session.edit, session.borrowed = session.copy_of(source, STEPS_ON_CASE), part.borrowed
    outcomes, failed = host.run(session, part, True, Budget(session)), set()
    for case in part.public:
        result = host.judge(session.suite, part, case, True, outcomes[case.name])
        if result.verdict is not Verdict.PASSED:
            failed.add(case.name)
    return failed
