"""One run of a part's commands, as a suite stores it: the public run, or the hidden one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from grader.model.suite import Part

KIND = "command"
SURVEY = "(survey)"  # the only case of a part whose tests are not known yet


class ExitTest(NamedTuple):
    """A test that is a command of its own. It passes if that succeeds, with the right output."""

    name: str
    command: str
    input: str = ""
    output: str | None = None
    compare: str = "exact"


class Baseline(NamedTuple):
    """How the run goes for the reference."""

    tests: Sequence[str] = ()  # every test that it reports, in order, marked or not
    status: int = 0
    changed: Sequence[str] = ()  # the staff's files that the commands themselves change
    staff_lines: Sequence[Sequence[str]] = ()  # for each ExitTest: what the staff's code prints
    suspicious: Sequence[str] = ()  # the warning signs that the course's own solutions have too
    totals_agree: bool = True  # whether the report's total is the sum of its tests' scores


class Plan(NamedTuple):
    files: Sequence[str]  # the paths of the staff's files
    build: str
    command: str
    results: str
    exit_tests: Sequence[ExitTest] = ()  # in place of `command`, if `results` is "exit"
    submission_folder: str = ""
    mount: str = ""
    syntax_check: str = ""
    runs_submission: bool = True
    baseline: Baseline = Baseline()

    @classmethod
    def of(cls, part: Part, shown: bool) -> Plan:
        plan = cls(**(part.details if shown else part.hidden_details))
        exit_tests = [ExitTest(*row) for row in plan.exit_tests]
        return plan._replace(exit_tests=exit_tests, baseline=Baseline(*plan.baseline))
