"""Gives a program's run its verdict, and a shown case its terminal. It runs on the host."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from typing import Any

from grader.authoring import Case
from grader.kinds.program.host import display, kattis
from grader.kinds.program.host.comparison import (
    Difference,
    differs_only_in_format,
    first_difference,
)
from grader.kinds.program.host.details import Details, ProgramInput
from grader.kinds.program.host.display import Pieces
from grader.languages import PROGRAM_LANGUAGES
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.reason import ReasonCode
from grader.model.staff import staff_module
from grader.model.suite import Part, Suite, digest
from grader.model.verdict import CaseResult, Verdict
from grader.parts.verdicts import explain, judge_case

Output = dict[str, Any]  # stdout, status and files; perhaps a replay, or a world's transcript

_MORE_INPUT = "It wanted more input than there is."
_OUT_OF_INPUT = [language.out_of_input for language in PROGRAM_LANGUAGES if language.out_of_input]
_VARIES = "The same input passes on some runs and fails on others."
_WHY_IT_VARIES = "It may use a variable that has no value yet, or memory outside an array."
_WAITS_AT_END = "Its output is right, but it then waits for more input."
_OTHER_STATUS = "Its output is right, but it does not end with the exit status 0."
_NOT_UTF8 = "It prints characters that were lost because its source is not saved as UTF-8."


def judge(suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome) -> CaseResult:
    """A case that passes on only some of its runs has failed, and goes to a person."""
    results = [_judge_run(suite, part, case, shown, run) for run in runs_of(outcome)]
    failures = [result for result in results if result.verdict is not Verdict.PASSED]
    if not failures or len(failures) == len(results):
        return results[0]
    message = f"{failures[0].message} {_VARIES} {_WHY_IT_VARIES}"
    doubt = f"{_VARIES} {_WHY_IT_VARIES}"
    return replace(failures[0], message=message).with_doubt(ReasonCode.OUTPUT_VARIES, doubt)


def runs_of(outcome: Outcome) -> list[Outcome]:
    """A case's first run, and any later ones that differed from it."""
    others = outcome.value.get("other_runs", ()) if isinstance(outcome.value, dict) else ()
    return [outcome, *map(Outcome.from_json, others)]


def _judge_run(suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome) -> CaseResult:
    output, details = outcome.value, Details.of(part)
    if not isinstance(output, dict):
        return explain(case.name, shown, outcome, suite.limits)
    result, difference = _verdict(suite, part, case, shown, outcome)
    if result.verdict is Verdict.PASSED:
        return result
    if "\ufffd" in output["stdout"] and "\ufffd" not in case.expected["stdout"]:
        result = (
            result if result.doubt else result.with_doubt(ReasonCode.OUTPUT_NOT_UTF8, _NOT_UTF8)
        )
    if doubt := output.get("doubt") or _doubt_of_ending(suite, part, case, outcome, result):
        result = result if result.doubt else result.with_doubt(ReasonCode.ENDING_IN_DOUBT, doubt)
    if cause := _cause(case, output, details, result):
        result = replace(result, message=f"{cause} {result.message}")
    if not shown:
        return result
    with_prompts, stdin = not details.ignore_prompts, ProgramInput.of(case).stdin
    # A program that crashes loses what it had buffered, which its replay at a terminal does not.
    pieces = _pieces(output, stdin, with_prompts, must_match=difference is not None)
    expected = _pieces(case.expected, stdin, with_prompts, must_match=True)
    theirs, ours = (difference.actual, difference.expected) if difference else (None, None)
    session = display.terminal(pieces, theirs, with_prompts)
    if details.conversation:  # the reference was asked other questions
        return replace(result, session=session)
    return replace(
        result, session=session, expected_session=display.terminal(expected, ours, with_prompts)
    )


def looks_right(part: Part, case: Case, outcome: Outcome) -> bool:
    """Whether it passes the built-in comparison."""
    if outcome.ending is not Ending.RETURNED or case.expected is None:
        return False
    details = Details.of(part)
    faults = _file_fault(case, outcome.value, details) or _exit_fault(case, outcome.value, details)
    return not faults and output_difference(case, outcome.value["stdout"], details) is None


def output_difference(case: Case, stdout: str, details: Details) -> Difference | None:
    if details.compare == "kattis":
        return kattis.difference(case, stdout, details)
    patterns = case.table if isinstance(case.table, list) else ()
    return first_difference(case.expected["stdout"], stdout, details, patterns)


def has_own_judge(suite: Suite, part: Part) -> bool:
    return hasattr(staff_module(suite, "judge.py"), part.id)


def _verdict(
    suite: Suite, part: Part, case: Case, shown: bool, outcome: Outcome
) -> tuple[CaseResult, Difference | None]:
    if outcome.ending not in (Ending.RETURNED, Ending.RAISED):
        return explain(case.name, shown, outcome, suite.limits), None
    output, details = outcome.value, Details.of(part)
    ended = outcome._replace(ending=Ending.RETURNED)
    result, difference = CaseResult(case.name, shown, Verdict.PASSED), None
    wrong = replace(result, verdict=Verdict.WRONG_ANSWER, printed=outcome.printed)
    if details.conversation:
        played = case._replace(expected=case.expected["transcript"])
        result = judge_case(suite, part, played, shown, ended._replace(value=output["transcript"]))
    elif has_own_judge(suite, part):
        result = judge_case(suite, part, case, shown, ended)
    elif difference := output_difference(case, output["stdout"], details):
        result = replace(wrong, message=difference.message, sign=_sign(output["stdout"]))
        if _has_only_a_wrong_format(case, output, details):
            result = replace(result, format_only=True, credit=details.format_share or None)
    elif fault := _file_fault(case, output, details):
        result = replace(wrong, message=fault, sign=_sign(" ".join(output["files"].values())))
    exit_fault = _exit_fault(case, output, details)
    if outcome.ending is Ending.RAISED and (exit_fault or result.verdict is not Verdict.PASSED):
        return explain(case.name, shown, outcome, suite.limits), None
    if exit_fault and result.verdict in (Verdict.PASSED, Verdict.WRONG_METHOD):
        message = f"Its output is right, but {exit_fault}"
        return replace(wrong, message=message, sign=f"status {output['status']}"), None
    return result, difference


def _has_only_a_wrong_format(case: Case, output: Output, details: Details) -> bool:
    if _file_fault(case, output, details) or _exit_fault(case, output, details):
        return False
    return differs_only_in_format(case.expected["stdout"], output["stdout"])


def _doubt_of_ending(
    suite: Suite, part: Part, case: Case, outcome: Outcome, result: CaseResult
) -> str:
    """A reason for review, if the answer is right and only a habit at the end has failed the case.

    Some programs wait for a key so that their window stays open, or return 1 for success.
    """
    output = outcome.value
    if result.sign == "status None":
        return _WAITS_AT_END
    if result.sign.startswith("status "):
        answers = [each.expected for each in (*part.public, *part.hidden) if each.expected]
        return "" if any(answer["status"] for answer in answers) else _OTHER_STATUS
    details, replay = Details.of(part), output.get("replay", ())
    if details.conversation:
        return ""
    if result.sign in _OUT_OF_INPUT:
        printed = output["stdout"]
    elif _reads_past_the_reference(case, output):
        before_the_end = list(takewhile(lambda piece: piece[0] != "note", replay))
        printed = display.printed_in(before_the_end, not details.ignore_prompts)
    else:
        return ""
    # The last line may be the words that ask for a key.
    for stdout in (printed, printed.rstrip("\n").rpartition("\n")[0] + "\n"):
        ended = Outcome(Ending.RETURNED, {**output, "stdout": stdout, "status": 0})
        has_answered = stdout.strip() or output["files"]
        if has_answered and _verdict(suite, part, case, False, ended)[0].verdict is Verdict.PASSED:
            return _WAITS_AT_END
    return ""


def _sign(text: str) -> str:
    return digest(text.split())[:12]


def _exit_fault(case: Case, output: Output, details: Details) -> str:
    status, wanted = output["status"], case.expected["status"]
    if not details.check_exit or status == wanted or (wanted is None and status == 0):
        return ""
    if output.get("status_is_chance") and not wanted:
        return ""
    if case.expected.get("status_is_chance") and status is not None and status >= 0:
        return ""
    if status is None:
        return "it still waits for input when it should have ended."
    return f"it ends with the exit status {status}, and should end with {wanted or 0}."


def _file_fault(case: Case, output: Output, details: Details) -> str:
    if details.compare in ("patterns", "rows", "kattis"):
        details = details._replace(compare="lines")
    for name, wanted in case.expected["files"].items():
        if name not in output["files"]:
            return f"It did not write the file {name}."
        if difference := first_difference(wanted, output["files"][name], details):
            return f"The file {name} is not right. {difference.message}"
    return ""


def _cause(case: Case, output: Output, details: Details, result: CaseResult) -> str:
    """A common cause, in a sentence."""
    replay = output.get("replay", ())
    if result.sign in _OUT_OF_INPUT or _reads_past_the_reference(case, output):
        return _MORE_INPUT
    has_prompts = any(style == "prompt" for style, _ in replay) and not details.ignore_prompts
    if has_prompts and result.verdict is Verdict.WRONG_ANSWER and not details.conversation:
        without = display.printed_in(replay, with_prompts=False)
        if output_difference(case, without, details) is None:
            return "The prompts of input() count as output, and the answer has none."
    return ""


def _reads_past_the_reference(case: Case, output: Output) -> bool:
    if "replay" not in case.expected or _reads_to_the_end(case.expected["replay"]):
        return False
    return _reads_to_the_end(output.get("replay", ()))


def _reads_to_the_end(replay: Pieces) -> bool:
    return any(style == "note" for style, _ in replay)


def _pieces(output: Output, stdin: str, with_prompts: bool, must_match: bool) -> Pieces:
    replay: Pieces | None = output.get("replay")
    if replay and not (must_match and display.printed_in(replay, with_prompts) != output["stdout"]):
        return replay
    return display.input_then_output(stdin, output["stdout"])
