"""Reads what a worker says that a snippet did, and judges it. It runs beside the judge."""

from __future__ import annotations

from typing import Any, NamedTuple

from grader.feedback.snippets.host.comparison import Rule, same_kind, same_output, same_value
from grader.model.outcome import Frame
from grader.model.text import printable
from grader.model.verdict import Verdict
from grader.runner.worker import MAX_FRAMES

MAX_SHOWN = 600  # characters


class Observation(NamedTuple):
    """The value of a snippet's last line, unless it raised or did not end."""

    value: Any = None  # a tree
    text: str = ""
    printed: str = ""
    raised: tuple[str, ...] = ()  # the exception's class, then its ancestors
    message: str = ""
    early: bool = False  # it was raised before the last line
    endless: bool = False
    frames: tuple[Frame, ...] = ()


def read_observation(said: object) -> Observation:
    """Whatever a worker sent, this returns."""
    fields = said if isinstance(said, dict) else {}

    def text(key: str, limit: int = MAX_SHOWN) -> str:
        return printable(fields[key], limit) if isinstance(fields.get(key), str) else ""

    def items(key: str) -> list[Any]:
        return fields[key][:MAX_FRAMES] if isinstance(fields.get(key), list) else []

    frames = []
    for place in items("frames"):
        match place:
            case [str(file), int(line), str(function)] if 0 < line < 10**6:
                frames.append(Frame(printable(file, 200), line, printable(function, 80)))
    return Observation(
        value=fields.get("value"),
        text=text("text"),
        printed=text("printed", 2000),
        raised=tuple(printable(name, 80) for name in items("raised") if isinstance(name, str)),
        message=text("message"),
        early=bool(fields.get("early")),
        endless=bool(fields.get("endless")),
        frames=tuple(frames),
    )


def verdict_on(expected: Observation, got: Observation, rule: Rule) -> Verdict:
    if got.endless:
        return Verdict.TIMEOUT
    if got.raised[:1] == ("NotImplementedError",):
        return Verdict.NOT_WRITTEN
    if got.raised and (got.early or not expected.raised):
        return Verdict.EXCEPTION
    return Verdict.PASSED if _agrees(expected, got, rule) else Verdict.WRONG_ANSWER


def _agrees(expected: Observation, got: Observation, rule: Rule) -> bool:
    if expected.raised:
        is_right_class = rule.any_exception or expected.raised[0] in got.raised
        is_right_message = rule.any_message or expected.message == got.message
        return bool(got.raised) and is_right_class and is_right_message
    if rule.is_of_output:
        return same_output(expected.printed, got.printed, rule)
    if rule.looks_at == "kind":
        return same_kind(expected.value, got.value)
    return rule.looks_at == "nothing" or same_value(expected.value, got.value, rule)


def word_expected(expected: Observation, rule: Rule) -> str:
    if expected.raised:
        return _word_raised(expected, with_message=not rule.any_message)
    if rule.looks_at == "nothing":
        return "no error"
    if rule.looks_at == "kind":
        return f"{expected.text}, or another right answer"
    if rule.looks_at == "value" and rule.any_order and isinstance(expected.value, list):
        return f"{expected.text}, in any order" if expected.value[2:] else expected.text
    return word_got(expected, rule)


def word_got(got: Observation, rule: Rule) -> str:
    if got.endless:
        return "no answer: it does not finish"
    if got.raised:
        return _word_raised(got, with_message=True)
    if not rule.is_of_output:
        return got.text
    if not got.printed:
        return "prints nothing"
    return "prints:\n" + printable(got.printed.removesuffix("\n"), MAX_SHOWN)


def _word_raised(seen: Observation, with_message: bool) -> str:
    if with_message and seen.message:
        return f"raises {seen.raised[0]}: {seen.message}"
    return f"raises {seen.raised[0]}"
