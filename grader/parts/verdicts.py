"""Turns the raw outcome of a case into a verdict and a sentence that explains it."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable
from typing import Any

from grader.authoring import Case, WrongAnswer, WrongMethod
from grader.model.difference import first_difference
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.reason import ReasonCode
from grader.model.staff import staff_module
from grader.model.suite import Limits, Part, Suite
from grader.model.text import printable
from grader.model.verdict import CaseResult, Verdict
from grader.runner.type_tags import as_python

# For each ending: its verdict, and the message for an outcome that brings none. `0` is the Limits.
_ENDINGS = {
    Ending.REJECTED: (Verdict.WRONG_ANSWER, ""),
    Ending.JUDGE_FAILED: (Verdict.WRONG_ANSWER, ""),
    Ending.VALUE_WITHHELD: (Verdict.WRONG_ANSWER, ""),
    Ending.RAISED: (Verdict.EXCEPTION, ""),
    Ending.NOT_WRITTEN: (
        Verdict.NOT_WRITTEN,
        "It raises NotImplementedError, as the template does.",
    ),
    Ending.EXITED: (Verdict.EXCEPTION, "It ended the program. Return a value instead of exiting."),
    Ending.WANTS_INPUT: (
        Verdict.EXCEPTION,
        "It waits for input, but nobody is there to type. Remove input().",
    ),
    Ending.GARBLED: (Verdict.EXCEPTION, "Its reply was cut off, too large or unreadable."),
    Ending.SANDBOX_LOST: (Verdict.EXCEPTION, "It brought the sandbox down, twice."),
    Ending.OVERLOADED: (Verdict.GRADER_ERROR, "The machine was too busy to run it."),
    Ending.STEP_LIMIT: (Verdict.TIMEOUT, ""),
    Ending.CPU_LIMIT: (
        Verdict.TIMEOUT,
        "It was still running after {0.cpu_seconds:g} s of CPU time.",
    ),
    Ending.WAIT_LIMIT: (
        Verdict.TIMEOUT,
        "It slept or waited for {0.wall_seconds:g} s without answering.",
    ),
    Ending.MEMORY_LIMIT: (
        Verdict.OUT_OF_MEMORY,
        "It kept taking memory; the limit is {0.memory_mb} MB.",
    ),
    Ending.NOT_RUN: (Verdict.NOT_RUN, ""),
}
_REASONS_FOR_REVIEW = {
    Ending.SANDBOX_LOST: (
        ReasonCode.SANDBOX_LOST,
        "The sandbox died on both tries, which the machine may have caused.",
    ),
    Ending.JUDGE_FAILED: (ReasonCode.JUDGE_FAILED, "The judge could not follow a conversation."),
    Ending.VALUE_WITHHELD: (
        ReasonCode.OWN_OBJECT,
        "A test kept a value from the code, or could not trust its comparison.",
    ),
}

_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxdict = _SHORT.maxset = 20
_SHORT.maxstring = _SHORT.maxother = 120


def short(value: object) -> str:
    """A value as text that is fit to show."""
    return printable(_SHORT.repr(as_python(value)))


def explain(name: str, shown: bool, outcome: Outcome, limits: Limits) -> CaseResult:
    """The result of a case that ended without an answer to judge, such as by a time-out."""
    verdict, default = _ENDINGS[outcome.ending]
    message = outcome.message or default.format(limits)
    sign = message.partition(":")[0] if outcome.ending is Ending.RAISED else ""
    if verdict is Verdict.WRONG_ANSWER:
        sign = message
    result = CaseResult(name, shown, verdict, message, outcome.frames, outcome.printed, sign)
    if outcome.ending in _REASONS_FOR_REVIEW:
        return result.with_doubt(*_REASONS_FOR_REVIEW[outcome.ending])
    return result


def judge_case(suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome) -> CaseResult:
    """Judge an outcome with the part's function in judge.py, or by equality if there is none."""
    if outcome.ending is not Ending.RETURNED:
        return explain(case.name, shown, outcome, suite.limits)
    judge = getattr(staff_module(suite, "judge.py"), part.id, _judge_equal)
    sign = doubt = ""
    try:
        judge(case, outcome.value)
        return CaseResult(case.name, shown, Verdict.PASSED)
    except WrongAnswer as failure:
        verdict = Verdict.WRONG_METHOD if isinstance(failure, WrongMethod) else Verdict.WRONG_ANSWER
        message, sign = str(failure), printable(repr(failure.sign), 200)
    except Exception as error:
        if _accepts_the_reference(judge, case):
            # The judge works, so the answer is forged or has a form that the author did not
            # foresee. It earns nothing for now, and a person looks at it.
            verdict = Verdict.WRONG_ANSWER
            doubt = f"The judge could not read an answer in {part.id}."
            message = "Its answer does not have the form that the assignment asks for."
        else:
            verdict, message = Verdict.GRADER_ERROR, f"The judge failed: {error!r}"
    message = printable(message, 1000)
    result = CaseResult(case.name, shown, verdict, message, (), outcome.printed, sign)
    return result.with_doubt(ReasonCode.JUDGE_FAILED, doubt)


def _accepts_the_reference(judge: Callable[[Case, Any], object], case: Case) -> bool:
    try:
        judge(case, case.expected)
    except Exception:
        return False
    return True


def _judge_equal(case: Case, output: object) -> None:
    """The default judge: raise WrongAnswer unless the output equals the reference's.

    Both values have the tags of `runner/type_tags.py`, so a set does not equal a list.
    """
    if _same(case.expected, output):
        return
    right, given = as_python(case.expected), as_python(output)
    right_text, given_text = _SHORT.repr(right), _SHORT.repr(given)
    message = f"It returned {given_text}, but the answer is {right_text}."
    both = right_text + given_text
    if {type(right), type(given)} == {list, set}:
        message += f" It must be a {type(right).__name__}, not a {type(given).__name__}."
    elif right_text == given_text:  # they differ only in what was cut off
        message = first_difference(right, given, _same)
    elif "..." in both or not both.isascii():  # the difference may be hard to see
        message += " " + first_difference(right, given, _same)
    raise WrongAnswer(message, sign=output)


def _same(expected: Any, actual: Any) -> bool:
    """Equality, except that floats may differ by rounding."""
    if isinstance(expected, list) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(_same, expected, actual))
    if isinstance(expected, dict) and isinstance(actual, dict):
        same_keys = expected.keys() == actual.keys()
        return same_keys and all(_same(expected[key], actual[key]) for key in expected)
    if isinstance(expected, float) and isinstance(actual, (int, float)) and abs(actual) < 1e308:
        return math.isclose(expected, actual, rel_tol=1e-9, abs_tol=1e-12)
    return bool(expected == actual)
