"""Runs a notebook's cells once for a submission, and says which of them failed.

`importing.py` calls this on the host. `runner/notebook.py` is the sandbox's end. It runs before
any case, so what it tells the student cannot hold a hidden input.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.model.cells import Cell, cells_of, line_name, without_cell
from grader.model.ending import Ending
from grader.model.outcome import Frame, Outcome
from grader.model.suite import Files, Suite
from grader.parts.host import Preparation
from grader.parts.verdicts import explain
from grader.runner import notebook, wire
from grader.session.replies import read_reply
from grader.session.session import Session

MAX_LEFT_OUT = 2  # cells that may end the worker before the whole notebook is given up
MAX_TOLD = 5  # failed cells that are spelled out

_CELL_ENDINGS = (Ending.RAISED, Ending.NOT_WRITTEN, Ending.EXITED, Ending.WANTS_INPUT)


class _Failure(NamedTuple):
    cell: Cell
    outcome: Outcome


def prepare_notebook(session: Session, files: Files) -> Preparation:
    """Later cases start from the state that the cells leave. A cell that never ends is left out."""
    file = session.suite.file
    left_out: list[_Failure] = []
    while True:
        session.use_files(files)
        cells = cells_of(files[file])
        outcomes = session.run_ahead(notebook.__name__, range(len(cells)))
        if outcomes[-1].ending is Ending.RETURNED:
            break
        fatal = _fatal_failure(file, cells, outcomes)
        if len(left_out) == MAX_LEFT_OUT or len(cells) == 1:
            message = _why(session.suite, fatal.outcome)
            return Preparation(fatal.outcome._replace(message=message, value=None), files)
        left_out.append(fatal)
        files = {**files, file: without_cell(files[file], fatal.cell)}
    failed = list(_failures(cells, outcomes))
    return Preparation(
        Outcome(Ending.RETURNED),
        files,
        note=_note(session.suite, files[file], left_out, failed),
        doubt=_doubt(file, left_out, failed),
        start_seconds=0.0 if session.has_run_ahead else outcomes[-1].cpu,
    )


def _fatal_failure(file: str, cells: list[Cell], outcomes: list[Outcome]) -> _Failure:
    """The cell that was running as the worker ended, or else the one that used up the time."""
    last, index = outcomes[-1], min(len(outcomes), len(cells)) - 1
    if last.ending is Ending.CPU_LIMIT:
        clock = [0.0, *(outcome.cpu for outcome in outcomes)]
        slowest = max(range(index + 1), key=lambda each: clock[each + 1] - clock[each])
        if slowest != index:
            last, index = last._replace(frames=()), slowest
    frames = last.frames or (Frame(file, cells[index].heading_line + 1, "<module>"),)
    return _Failure(cells[index], last._replace(frames=frames))


def _failures(cells: list[Cell], outcomes: list[Outcome]) -> Iterator[_Failure]:
    for cell, outcome in zip(cells, outcomes, strict=False):
        for reply in outcome.value[:MAX_TOLD] if type(outcome.value) is list else ():
            with suppress(wire.WireError):
                failure = read_reply(wire.encode(reply))
                if failure.ending in _CELL_ENDINGS:
                    yield _Failure(cell, failure)


def _note(suite: Suite, text: str, left_out: list[_Failure], failed: list[_Failure]) -> str:
    lines = []
    for failure in left_out:
        why = _why(suite, failure.outcome)
        lines.append(f"{suite.file}, cell {failure.cell.number} was left out. {why}")
    for failure in failed[:MAX_TOLD]:
        own = [frame for frame in failure.outcome.frames if frame.file == suite.file]
        place = line_name(text, own[0].line) if own else f"cell {failure.cell.number}"
        if len(own) > 1:
            place += f" (in {own[-1].function}, {line_name(text, own[-1].line)})"
        lines.append(f"{suite.file}, {place} failed: {_why(suite, failure.outcome).rstrip('.')}.")
    if more := sorted({failure.cell.number for failure in failed[MAX_TOLD:]}):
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


def _doubt(file: str, left_out: list[_Failure], failed: list[_Failure]) -> str:
    """What may have worked on the student's own machine."""
    for failure in left_out:
        return f"{file}, cell {failure.cell.number} could not be run to its end, and was left out."
    for failure in failed:
        message = failure.outcome.message
        if message.startswith(("ModuleNotFoundError", "ImportError", "URLError")):
            return f"{file}, cell {failure.cell.number} needs what the sandbox lacks: {message}"
        if message.startswith("FileNotFoundError"):
            return f"{file}, cell {failure.cell.number} reads a file that is not there: {message}"
    return ""
