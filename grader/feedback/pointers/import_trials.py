"""Runs edited copies of a Python file that is imported: on snippets, or on a part's own cases."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from grader.authoring import Case
from grader.feedback.pointers.edits import Edit
from grader.feedback.pointers.output_edits import OutputEdits, share_alike
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.python_source import FUNCTIONS, statements_at
from grader.feedback.pointers.trials import (
    CASE_RUNS,
    COPIES_IN_A_RUN,
    PYTEST_RUNS,
    STEPS_IN_A_RUN,
    STEPS_ON_CASE,
    Leads,
    Observed,
    Trials,
    TrialSession,
    in_batches,
)
from grader.feedback.snippets.guest import snippet_runner
from grader.feedback.snippets.host import SUSPECT_LINES
from grader.feedback.snippets.host.comparison import same_kind
from grader.feedback.snippets.host.observations import Observation, read_observation
from grader.kinds.table import host_of
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.source import parse
from grader.model.suite import Part
from grader.model.verdict import CaseResult, Verdict
from grader.runner import edited, wire
from grader.session.budget import Budget

MAX_WATCHED = 4  # cases that fail, whose lines are asked for in a run of their own
LINES_IF_SCREENED = 4000  # for the small failing snippet that each edit is tried on first
MAX_ANSWER = 60  # characters of an expected answer that an edit may return

_NOTHING: dict[type, str] = {ast.List: "[]", ast.Tuple: "()", ast.Dict: "{}", str: "''", int: "0"}


class CaseTrials(Trials):
    """For a part of the kind `cases`."""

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
        for case, result in zip(cases, self.run(source, cases), strict=False):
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

    def run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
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

    def edits(self, source: str, leads: Leads) -> list[Edit]:
        wanted = [read_observation(case.expected) for case in leads.failing]
        got = read_observation(self._batch(source, "", leads.failing[:1])[0].value)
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
        outcomes = in_batches(cases, partial(self._batch, source, "jumps"))
        for case, outcome in zip(cases, outcomes, strict=False):
            match outcome.value:
                case {"jumps": list(jumps)}:
                    triples = [jump for jump in jumps if isinstance(jump, list) and len(jump) == 3]
                    lines = [line for function, line, _ in triples if function in own]
                    yield Observed(self.judged(case, outcome), statements_at(source, set(lines)))
                case _:
                    yield Observed(self.judged(case, outcome))

    def failures_on_nothing(self, source: str) -> list[CaseResult]:
        """How a source fails the smallest example once an argument of that is empty, or 0.

        Nothing says what the answers are then, so only a crash means anything.
        """
        cases = [
            case._replace(name=code, input=code)
            for case in self.part.public[:1]
            for code in _emptied(case.input)
        ]
        return list(self.run(source, cases))

    def _judge(self, case: Case, outcome: Outcome) -> CaseResult:
        """Its message and its sign name an exception, as those of the other kinds do.

        A wrong answer has, as its `credit`, how like the right one it is.
        """
        result, got = super()._judge(case, outcome), read_observation(outcome.value)
        wanted = read_observation(case.expected)
        if result.verdict is Verdict.EXCEPTION and got.raised:
            return replace(result, message=f"{got.raised[0]}: {got.message}", sign=got.raised[0])
        # An example gives an unknown object the benefit of the doubt, which verifies no edit.
        if result.verdict is Verdict.PASSED and _has_object(got) and not _has_object(wanted):
            return replace(result, verdict=Verdict.WRONG_ANSWER)
        if result.verdict is Verdict.WRONG_ANSWER:
            return replace(result, credit=_likeness(wanted, got))
        return result

    def run(self, source: str, cases: Sequence[Case]) -> Iterator[CaseResult]:
        return map(self.judged, cases, in_batches(cases, partial(self._batch, source, "")))

    def screen(self, sources: Sequence[str], case: Case) -> Iterator[CaseResult]:
        if self.part.borrowed or not sources:  # a case that borrows is a conversation of its own
            return super().screen(sources, case)
        outcomes = in_batches(sources, partial(self._copies, case), len(sources[0]))
        return map(partial(self.judged, case), outcomes)

    def _batch(self, source: str, extra: str, cases: Sequence[Case]) -> list[Outcome]:
        outcome = self._outcome([source], cases, extra)
        if outcome.ending is not Ending.RETURNED:
            return [] if cases[1:] else [outcome]
        return self._observed(outcome.value)[: len(cases)]

    def _copies(self, case: Case, sources: Sequence[str]) -> list[Outcome]:
        if not sources[1:]:
            return self._batch(sources[0], "", [case])
        replies = self._outcome(sources, [case], "").value
        if not isinstance(replies, list):
            return []
        return [self._observed(reply)[0] for reply in replies[: len(sources)]]

    def _outcome(self, sources: Sequence[str], cases: Sequence[Case], extra: str) -> Outcome:
        session, lines = self.session, LINES_IF_SCREENED if sources[1:] else SUSPECT_LINES
        session.edit = session.copy_of(sources[0], 0)._replace(others=sources[1:])
        session.borrowed = self.part.borrowed
        limits = session.limits(session.start_seconds * len(cases) * len(sources))
        request = [[case.input for case in cases], lines, extra]
        outcome = session.begin(
            snippet_runner.__name__, request, limits=limits._replace(reply_bytes=wire.MAX_BYTES)
        )
        session.charge(outcome, 1 + len(sources) // COPIES_IN_A_RUN)
        return outcome

    def _observed(self, reply: object) -> list[Outcome]:
        if not isinstance(reply, list) or not reply:
            return [Outcome(Ending.GARBLED)]
        if isinstance(reply[-1], dict) and reply[-1].get("endless"):
            self.session.spend(1)
        return [Outcome(Ending.RETURNED, seen) for seen in reply]


def _has_object(seen: Observation) -> bool:
    return "['object']" in repr(seen.value)


def _likeness(wanted: Observation, got: Observation) -> float:
    """From 0 to 1: whether an answer is of the right type, and has the right pieces."""
    if wanted.raised or got.raised or not same_kind(wanted.value, got.value):
        return 0.0
    return (1 + 2 * share_alike(wanted.text + wanted.printed, got.text + got.printed)) / 3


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
