"""Calls the student's function for one case, through the driver if there is one.

It runs in the worker process, inside the sandbox.
"""

from __future__ import annotations

from contextlib import suppress
from types import ModuleType
from typing import Any, NamedTuple

from grader.runner.modules import module_name
from grader.runner.type_tags import tagged
from grader.runner.worker import Worker

__tracebackhide__ = True  # a student's pytest then shows their frames, and not ours

START_AGAIN = {"grader.start_again": True}  # in a conversation: begin anew, on the same import


class Question(NamedTuple):
    """What the host asks for one case."""

    part: str
    input: Any
    is_conversation: bool
    keeps_types: bool  # no judge reads the result, so its sets are not to become lists
    earlier: list[Any]  # inputs that are answered first, on the same import


def run(worker: Worker, request: list[Any]) -> Any:
    question = Question(*request)
    driver, student = worker.load_driver(), worker.load_student()
    if question.earlier:
        _answer_earlier(worker, driver, student, question)
    worker.streams.forget_printed()  # what trial runs printed would crowd out this case's output
    result = answer(driver, student, question)
    if not question.is_conversation:
        return result

    def reply(message: object) -> Any:
        nonlocal result
        if message != START_AGAIN:
            return result(message)
        result = answer(driver, student, question)
        return None

    worker.answer_each(reply)
    return None


def answer(driver: ModuleType | None, student: ModuleType, question: Question) -> Any:
    """The result for the question's input. In a conversation it is the function that replies."""
    if hasattr(driver, question.part):
        result = getattr(driver, question.part)(student, question.input)
    else:
        result = getattr(student, question.part)(*question.input)
    return tagged(result) if question.keeps_types else result


def _answer_earlier(
    worker: Worker, driver: ModuleType | None, student: ModuleType, question: Question
) -> None:
    """Only what these calls leave behind matters. The steps that they take are not counted."""
    counters = []
    for path in worker.job.provided:
        variables = vars(worker.modules.load(module_name(path))) if path.endswith(".py") else {}
        for name, value in variables.items():
            if name.startswith("_") and type(value) is int:
                counters.append((variables, name, value))
    for earlier in question.earlier:
        with suppress(Exception):
            answer(driver, student, question._replace(input=earlier))
        for variables, name, value in counters:
            variables[name] = value
