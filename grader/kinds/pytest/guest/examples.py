"""Runs the source of doctest examples, in the sandbox. Their expected output never comes here.

`submission.py` calls this for the requests that `host/doctests.py` makes.
"""

from __future__ import annotations

import sys
from typing import Any

from grader.kinds.pytest.guest.operations import (
    CompareExample,
    DescribeError,
    ExampleRequest,
    RunExample,
    StartExamples,
)
from grader.runner.worker import Worker

MAX_ERROR = 100_000  # characters


class Examples:
    """The examples of one docstring at a time, which share their variables."""

    def __init__(self, worker: Worker) -> None:
        self._modules = worker.modules
        self._variables: dict[str, Any] = {}
        self._value: Any = None
        self._error: BaseException | None = None

    def perform(self, request: ExampleRequest) -> Any:
        try:
            match request:
                case StartExamples(None):
                    self._variables = {"__name__": "__main__", "__loader__": self._modules}
                case StartExamples(str(module)):
                    self._variables = dict(vars(self._modules.load(module)))
                case RunExample(source, mode, names):
                    self._variables.update(names)
                    sys.displayhook = sys.__displayhook__
                    code = compile(source, "<doctest>", mode, dont_inherit=True)
                    self._value = eval(code, self._variables)
                    return self._value
                case CompareExample(source):
                    sys.__displayhook__(eval(source, {"value": self._value}))
                case DescribeError():
                    return self._error_text()
        except BaseException as error:
            self._error = error
            raise
        return None

    def _error_text(self) -> str:
        """The end of the last traceback, from the exception's name on, as doctest compares it."""
        import traceback

        lines = traceback.format_exception_only(self._error)
        while len(lines) > 1 and lines[0].startswith(" "):  # a syntax error's place comes first
            del lines[0]
        return "".join(lines)[:MAX_ERROR]
