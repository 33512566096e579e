"""Runs a submission's notebooks before any case, and says which of their cells failed.

`python_import.py` calls this on the host, and `runner/notebook.py` is the sandbox's end. No hidden
input has entered the sandbox yet, so what this tells the student cannot hold one.

The sandbox keeps a copy of the notebook's process where its first test stands, or at its end. Every
worker is forked from that copy, and runs the cells that lie between one test and the next.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.model.cells import PLAN_FILE, Plan, Step, line_name
from grader.model.ending import Ending
from grader.model.outcome import Frame, Outcome
from grader.model.suite import Files, Suite
from grader.parts.host import Preparation
from grader.parts.notebook_plan import plan_notebooks
from grader.parts.verdicts import explain
from grader.runner import notebook, wire
from grader.session.replies import read_reply
from grader.session.session import Session

MAX_LEFT_OUT = 2  # cells that may end the worker before the whole notebook is given up
MAX_TOLD = 5  # failed cells that are spelled out
RERUN_ROOM = 2  # times the CPU time of the cells that a case may have to run again

_CELL_ENDINGS = (Ending.RAISED, Ending.NOT_WRITTEN, Ending.EXITED, Ending.WANTS_INPUT)


class _Failure(NamedTuple):
    step: Step
    outcome: Outcome

    @property
    def cell(self) -> str:
        if self.step.cell:
            return f"{self.step.file}, cell {self.step.cell}"
        return f"{self.step.file}, a read-only cell"


def prepare_notebook(session: Session, files: Files) -> Preparation:
    """Later cases start from the state that the cells leave. A cell that never ends is left out."""
    plan = plan_notebooks(session.suite, files)
    left_out: list[_Failure] = []
    while True:
        planned = {**files, PLAN_FILE: plan.to_json()}
        session.use_files(planned)
        outcomes = _run_steps(session, plan)
        if outcomes[-1].ending is Ending.RETURNED:
            break
        index, fatal = _fatal_failure(plan.steps, outcomes)
        if len(left_out) == MAX_LEFT_OUT or len(plan.steps) == 1:
            message = _why(session.suite, fatal.outcome)
            return Preparation(fatal.outcome._replace(message=message, value=None), files)
        left_out.append(fatal)
        plan.steps[index] = fatal.step._replace(source="")
    failed = list(_failures(plan.steps, outcomes))
    seconds_left = outcomes[-1].cpu
    if session.has_run_ahead and plan.first_place:
        seconds_left -= outcomes[plan.first_place - 1].cpu
    is_finished = session.has_run_ahead and plan.first_place == len(plan.steps)
    return Preparation(
        Outcome(Ending.RETURNED),
        planned,
        note=_note(session.suite, files, left_out, failed),
        doubt=_doubt(left_out, failed),
        start_seconds=0.0 if is_finished else RERUN_ROOM * seconds_left,
    )


def _run_steps(session: Session, plan: Plan) -> list[Outcome]:
    """An outcome for each step, up to one that ends the worker. Each has the CPU time so far."""
    kept = session.run_ahead(notebook.__name__, [None] * plan.first_place)
    if kept[-1].ending is not Ending.RETURNED or plan.first_place == len(plan.steps):
        return kept
    *outcomes, end = kept
    if not session.has_run_ahead:
        outcomes, end = [], end._replace(cpu=0.0)
    rest = session.run_on(notebook.__name__, [None] * (len(plan.steps) - len(outcomes)))
    return outcomes + [outcome._replace(cpu=end.cpu + outcome.cpu) for outcome in rest]


def _fatal_failure(steps: list[Step], outcomes: list[Outcome]) -> tuple[int, _Failure]:
    """The step that was running as the worker ended, or else the one that used up the time."""
    last, index = outcomes[-1], min(len(outcomes), len(steps)) - 1
    if last.ending is Ending.CPU_LIMIT:
        clock = [0.0, *(outcome.cpu for outcome in outcomes)]
        slowest = max(range(index + 1), key=lambda each: clock[each + 1] - clock[each])
        if slowest != index:
            last, index = last._replace(frames=()), slowest
    step = steps[index]
    frames = last.frames or (Frame(step.file, step.lines_before + 1, "<module>"),)
    return index, _Failure(step, last._replace(frames=frames))


def _failures(steps: list[Step], outcomes: list[Outcome]) -> Iterator[_Failure]:
    """Those of the student's cells. What fails in an author's cell shows in the tests."""
    for step, outcome in zip(steps, outcomes, strict=False):
        if not step.cell or type(outcome.value) is not list:
            continue
        for reply in outcome.value[:MAX_TOLD]:
            with suppress(wire.WireError):
                failure = read_reply(wire.encode(reply))
                if failure.ending in _CELL_ENDINGS:
                    yield _Failure(step, failure)


def _note(suite: Suite, files: Files, left_out: list[_Failure], failed: list[_Failure]) -> str:
    lines = []
    for failure in left_out:
        lines.append(f"{failure.cell} was left out. {_why(suite, failure.outcome)}")
    for failure in failed[:MAX_TOLD]:
        file = failure.step.file
        own = [frame for frame in failure.outcome.frames if frame.file == file]
        place = f"{file}, {line_name(files[file], own[0].line)}" if own else failure.cell
        if len(own) > 1:
            place += f" (in {own[-1].function}, {line_name(files[file], own[-1].line)})"
        lines.append(f"{place} failed: {_why(suite, failure.outcome).rstrip('.')}.")
    if more := sorted({failure.step.cell for failure in failed[MAX_TOLD:]}):
        lines.append(f"Also failed: cell {', '.join(map(str, more[:30]))}.")
    if lines:
        lines.append("The other cells were run. To see this yourself, restart and run all cells.")
    return "\n".join(lines)


def _why(suite: Suite, outcome: Outcome) -> str:
    allowed = f"{suite.limits.notebook_seconds:g} s"
    if outcome.ending is Ending.CPU_LIMIT:
        return f"It did not finish in the {allowed} of CPU time that the whole notebook has."
    if outcome.ending is Ending.WAIT_LIMIT:
        return f"It slept or waited, and the whole notebook may do so for {allowed}."
    if outcome.ending is Ending.EXITED:
        return "It ended the program."
    return explain("", True, outcome, suite.limits).message


def _doubt(left_out: list[_Failure], failed: list[_Failure]) -> str:
    """What may have worked on the student's own machine."""
    for failure in left_out:
        return f"{failure.cell} could not be run to its end, and was left out."
    for failure in failed:
        message = failure.outcome.message
        if message.startswith(("ModuleNotFoundError", "ImportError", "URLError")):
            return f"{failure.cell} needs what the sandbox lacks: {message}"
        if message.startswith("FileNotFoundError"):
            return f"{failure.cell} reads a file that is not there: {message}"
    return ""
