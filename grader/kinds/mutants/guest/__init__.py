"""Runs a student's tests under pytest on one of the course's solutions, inside the sandbox."""

from __future__ import annotations

import os
import random
from typing import Any

from grader.kinds.mutants.guest.hidden_solution import install_solution
from grader.kinds.mutants.guest.messages import Report, Request
from grader.runner.worker import Worker

_OPTIONS = "-x -q --tb=no --assert=plain --capture=sys --noconftest -p no:cacheprovider"


class _Verdicts:
    """A pytest plugin that counts the passes, and keeps the first failure's place and type."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.passed = 0
        self.line = 0
        self.error = ""

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.passed += report.when == "call" and report.passed

    def pytest_exception_interact(self, call: Any) -> None:
        if self.error:
            return
        error = call.excinfo.value
        if call.when == "collect":
            error = error.__cause__ or error
        self.error = type(error).__name__
        if frames := self._worker.frames_of(error):
            self.line = frames[-1][1]


def run(worker: Worker, fields: list[Any]) -> Report:
    import pytest

    request = Request(*fields)
    if not request.loads_plugins:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    worker.modules.keep()  # this process is not fit for another case
    random.seed(0)
    has_looked = install_solution(request.solution)
    verdicts = _Verdicts(worker)
    arguments = [*_OPTIONS.split(), "--rootdir=.", "--confcutdir=.", "-c", os.devnull]
    status = pytest.main([*arguments, request.tests], plugins=[verdicts])
    has_failed = status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    return Report(verdicts.passed, has_failed, verdicts.line, verdicts.error, has_looked())
