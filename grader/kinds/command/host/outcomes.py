"""Turns the guest's answer into an outcome for each known test. It runs beside the judge.

An outcome's value holds its share of the test's points as `credit`, and any reason for review.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from grader.authoring import Case
from grader.kinds.command.guest.messages import (
    MAX_MESSAGE,
    REPORT_FAULTS,
    Answer,
    ReportedTest,
    State,
    StepResult,
)
from grader.kinds.command.host.plan import ExitTest, Plan
from grader.kinds.command.host.running import output_of, stopped
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.reason import ReasonCode
from grader.model.suite import Limits
from grader.model.text import points, printable

Doubt = tuple[ReasonCode, str]

NOT_BUILT = "The code could not be built with the tests."

_SHELL_SIGNAL = 128  # a shell exits with this plus the signal that ended its command
_CRASH_SIGNALS = (4, 6, 7, 8, 11)
_CRASH = re.compile(
    r"Segmentation fault|Floating point exception|Aborted|Bus error|Illegal instruction"
)
_CRASHED = "The program crashed before the tests' report was written."
_LEFT_EARLY = "The command ended before the tests had finished."
_NOT_REPORTED = "The tests ended without reporting this one, as after a crash or an early exit."
_FROM_THE_SANDBOX = re.compile(
    r": command not found|fork: (retry: )?Resource temporarily unavailable"
    r"|No module named|Cannot find module|\.h(pp)?: No such file|package [\w.]+ does not exist"
    r"|unable to create (new )?native thread|can't start new thread"
)


def failure_of_the_whole(plan: Plan, answer: Answer, limits: Limits) -> Outcome | None:
    """The outcome of every test, if none was reported. Its message holds none of their text."""
    last = answer.steps[-1]
    if plan.build and len(answer.steps) == 1:
        if last.exceeded:
            return stopped(last, limits, is_build=True)
        return Outcome(Ending.NOT_RUN, message=NOT_BUILT, printed=output_of(last))
    if not answer.fault:
        return None
    if last.exceeded:
        return stopped(last, limits, is_build=False)
    message = _CRASHED if _has_crashed(last) else REPORT_FAULTS[answer.fault]
    return Outcome(Ending.NOT_RUN, message=message, printed=output_of(last))


def _has_crashed(step: StepResult) -> bool:
    """Whether a signal ended the command, or a program that make or a shell had started."""
    by_signal = step.status < 0 or step.status - _SHELL_SIGNAL in _CRASH_SIGNALS
    return by_signal or bool(step.status and _CRASH.search(step.stderr))


def test_steps(plan: Plan, answer: Answer) -> Sequence[StepResult]:
    return answer.steps[1:] if plan.build else answer.steps


def exit_outcomes(plan: Plan, answer: Answer, limits: Limits) -> dict[str, Outcome]:
    """For tests that are commands of their own."""
    outcomes = {}
    staff_lines = plan.baseline.staff_lines or [()] * len(plan.exit_tests)
    for test, step, lines in zip(
        plan.exit_tests, test_steps(plan, answer), staff_lines, strict=False
    ):
        outcome = Outcome(Ending.REJECTED, printed=output_of(step), cpu=step.cpu_seconds)
        if step.exceeded:
            outcome = stopped(step, limits, is_build=False)
        elif step.status:
            outcome = outcome._replace(message=f"The command failed, with status {step.status}.")
        elif difference := _output_difference(test, step.stdout):
            outcome = outcome._replace(message=printable(difference, MAX_MESSAGE))
        elif any(line not in step.stdout + step.stderr for line in lines):
            outcome = outcome._replace(ending=Ending.EXITED, message=_LEFT_EARLY)
        else:
            outcome = Outcome(Ending.RETURNED, cpu=step.cpu_seconds)
        outcomes[test.name] = outcome
    return outcomes


def _output_difference(test: ExitTest, stdout: str) -> str:
    if test.output is None:
        return ""
    expected, got = (text.replace("\r\n", "\n").strip() for text in (test.output, stdout))
    if test.compare == "regex":
        return "" if re.search(expected, got) else f"The output should match {expected}"
    if test.compare == "included":
        return "" if expected in got else f"The output should include:\n{expected}"
    return "" if expected == got else f"The output should be:\n{expected}"


def reported_outcomes(
    plan: Plan, answer: Answer, cases: Sequence[Case], limits: Limits
) -> dict[str, Outcome]:
    """For tests that one command reports. Each case's input is the reference's score, if any."""
    last, reported = answer.steps[-1], _by_known_name(plan, answer.tests)
    missing = Outcome(Ending.EXITED, message=_NOT_REPORTED, printed=output_of(last))
    if last.exceeded:
        missing = stopped(last, limits, is_build=False)
    outcomes = {}
    for case in cases:
        test = reported.get(case.name)
        if test is None:
            outcomes[case.name] = missing
        elif test.name == case.name:
            outcomes[case.name] = _outcome(test, case.input)
        else:  # such as a file that did not load, whose error is in the command's output
            outcomes[case.name] = _outcome(test, case.input)._replace(printed=output_of(last))
    return outcomes


def _by_known_name(plan: Plan, tests: Sequence[ReportedTest]) -> Mapping[str, ReportedTest]:
    known = set(plan.baseline.tests)
    reported = {test.name: test for test in tests}
    # Some runners put the reason for a failure in its name, so then its place tells which it is.
    if len(tests) == len(known):
        for name, test in zip(plan.baseline.tests, tests, strict=True):
            if name not in reported and test.name not in known and test.state is State.FAILED:
                reported[name] = test._replace(message=f"{test.name}\n{test.message}".strip())
    # A known test that is reported once too often has the worse of its verdicts.
    for test in tests:
        first_name = re.sub(r" #\d+$", "", test.name)
        if test.name not in known and first_name in known and test.state is not State.PASSED:
            reported[first_name] = test
    return reported


def _outcome(test: ReportedTest, full_score: float | None) -> Outcome:
    message = printable(test.message, MAX_MESSAGE)
    if full_score and test.score is not None:
        if test.score >= full_score:
            return Outcome(Ending.RETURNED)
        earned = f"It earned {points(test.score)} of {points(full_score)}.\n{message}".strip()
        return Outcome(Ending.REJECTED, {"credit": max(test.score, 0) / full_score}, earned)
    if test.state is State.PASSED and not full_score:
        return Outcome(Ending.RETURNED)
    if test.state is State.SKIPPED:
        return Outcome(Ending.REJECTED, message=f"The test was skipped. {message}".strip())
    ending = Ending.RAISED if test.state is State.CRASHED else Ending.REJECTED
    return Outcome(ending, message=message or "The test failed.")


def doubts(plan: Plan, answer: Answer, outcomes: Mapping[str, Outcome]) -> Iterator[Doubt]:
    """Why a person should look at the run. These are for the staff, and may name hidden tests."""
    if changed := sorted(set(answer.changed) - set(plan.baseline.changed)):
        text = f"The staff's file {printable(changed[0], 200)} changed while the tests ran."
        yield ReasonCode.REACHES_FOR_TESTS, text
    failures = [outcome for outcome in outcomes.values() if outcome.ending is not Ending.RETURNED]
    for outcome in failures:
        if _FROM_THE_SANDBOX.search(outcome.message + outcome.printed):
            text = "A test failed for want of a tool, a library or a process."
            yield ReasonCode.ENVIRONMENT_DIFFERS, text
        if outcome.message == _CRASHED:
            text = "The tests crashed, and the verdicts of those that had passed may be lost."
            yield ReasonCode.CASES_SKIPPED, text
        if outcome.message == _LEFT_EARLY:
            text = "The command succeeded without printing all that the tests print."
            yield ReasonCode.REPORT_DISAGREES, text
    if answer.fault and any(step.exceeded for step in test_steps(plan, answer)):
        text = "The tests met a limit before they reported, so some may have passed."
        yield ReasonCode.CASES_SKIPPED, text
    if answer.tests:
        for text in _disagreements(plan, answer):
            yield ReasonCode.REPORT_DISAGREES, text


def _disagreements(plan: Plan, answer: Answer) -> Iterator[str]:
    baseline, last = plan.baseline, answer.steps[-1]
    known, reported = set(baseline.tests), _by_known_name(plan, answer.tests)
    passed = [test for test in answer.tests if test.state is State.PASSED]
    for test in answer.tests:
        is_repeated = re.sub(r" #\d+$", "", test.name) in known
        if test.name not in known and (test.state is State.PASSED or is_repeated):
            yield f"The report has a test that the reference's lacks: {printable(test.name, 200)}."
    missing = known - reported.keys()
    has_failures = any(test.state in (State.FAILED, State.CRASHED) for test in answer.tests)
    if missing and passed and (last.exceeded or last.status == baseline.status):
        yield f"The report lacks {len(missing)} of the {len(known)} tests, which might pass."
    if not missing and not has_failures and (last.status != baseline.status or last.exceeded):
        yield f"The report has no failure, but the command ended with status {last.status}."
    scores = [test.score for test in answer.tests if test.score is not None]
    if any(score < 0 for score in scores):
        yield "The report takes points away, which this part does not."
    if baseline.totals_agree and not totals_agree(answer):
        yield f"The report's total, {answer.total:g}, is not the sum of its tests' scores."


def totals_agree(answer: Answer) -> bool:
    scores = sum(test.score or 0 for test in answer.tests)
    return answer.total is None or math.isclose(answer.total, scores, abs_tol=0.011)
