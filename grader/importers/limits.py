"""Measures what an assignment's reference uses, and chooses limits that leave room to spare.

`grader new` calls this on the author's machine. The reference runs with no container.
"""

import math
import secrets
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from grader.course.build import BuiltAssignment, building
from grader.course.folder import Assignment
from grader.course.verify import tightened
from grader.marking.score import mark
from grader.model.ending import Ending
from grader.model.outcome import Outcome, Run
from grader.model.suite import Files, Limits, Suite
from grader.runner import messages, notebook
from grader.sandbox.executor import LocalExecutor, SandboxType
from grader.session.exchange import Channel
from grader.session.session import MachineBusy, Sandbox

ROOM = 8  # times what the reference used. `verify` asks for 5, and machines differ.
MEMORY_ROOM = 6  # which differs less
MAX_RAISES = 6
WITH_PACKAGES_MB = 512  # a container's limit covers the libraries too

# What the reference may use while it is measured, and the most that a course file allows.
_WHILE_MEASURED = {
    "cpu_seconds": 60,
    "wall_seconds": 30,
    "part_seconds": 600,
    "notebook_seconds": 300,
    "memory_mb": 4096,
    "steps": 10**9,
    "processes": 512,
    "scratch_mb": 1024,
    "reply_kb": 8192,
}
_MOST = {
    "cpu_seconds": 600,
    "wall_seconds": 600,
    "part_seconds": 3600,
    "notebook_seconds": 3600,
    "memory_mb": 65_536,
    "steps": 10**10,
    "processes": 1024,
    "scratch_mb": 4096,
    "reply_kb": 65_536,
}
_LIMIT_OF = {
    Ending.CPU_LIMIT: ("cpu_seconds", 3),
    Ending.WAIT_LIMIT: ("wall_seconds", 3),
    Ending.NOT_RUN: ("part_seconds", 2),
    Ending.STEP_LIMIT: ("steps", 10),
}

# Does other work beside the reference's second run. It is given the suite as it is likely to be.
Meanwhile = Callable[[Suite], AbstractContextManager[None]]


@dataclass
class Usage:
    """The most that any one case has used."""

    cpu_seconds: float = 0.0
    waited_seconds: float = 0.0
    memory_mb: float = 0.0
    reply_kb: float = 0.0
    notebook_seconds: float = 0.0
    notebook_mb: float = 0.0


class Fit(NamedTuple):
    suite: Suite
    limits: Mapping[str, int]  # those that must be above their defaults
    usage: Usage
    notes: tuple[str, ...]  # what a student would be told of the reference, such as failed cells

    def sentence(self) -> str:
        used = self.usage
        text = f"The solution's slowest case took {used.cpu_seconds:.2f} s of CPU time"
        if used.notebook_seconds:
            text += f", after {used.notebook_seconds:.2f} s for its cells"
        text += f", and it used {used.memory_mb + used.notebook_mb:.0f} MB."
        if not self.limits:
            return f"{text} The usual limits leave room to spare."
        raised = ", ".join(f"{name} = {value}" for name, value in self.limits.items())
        return f"{text} To leave room to spare: {raised}."


def fit_limits(assignment: Assignment, meanwhile: Meanwhile) -> Fit:
    """Build the assignment under wide limits, and narrow them to what suits its reference."""
    table = assignment.settings.limits.model_copy(update=_WHILE_MEASURED)
    wide = replace(assignment, settings=assignment.settings.model_copy(update={"limits": table}))
    executor = _MeasuringExecutor(assignment, wide.limits, meanwhile)
    with building(wide, executor) as built:
        reference = assignment.reference()
        run, measured = built.runs.run(reference), replace(executor.usage)
        part_seconds = max(sum(case.cpu for case in part.values()) for part in run.parts.values())
        if executor.confirmed:
            limits = _at_least(executor.confirmed, part_seconds=ROOM * part_seconds)
        else:
            limits = _confirmed(built, _with_room(assignment, measured, part_seconds))
        notes = mark(built.suite, reference, run).notes
    usual = asdict(Limits())
    raised = {name: value for name, value in asdict(limits).items() if value != usual[name]}
    return Fit(replace(built.suite, limits=limits), raised, measured, notes)


def _with_room(assignment: Assignment, used: Usage, part_seconds: float) -> Limits:
    """The assignment's limits, each raised to several times what was used."""
    least_mb = WITH_PACKAGES_MB if assignment.settings.packages else 0
    limits = _at_least(
        assignment.limits,
        cpu_seconds=ROOM * used.cpu_seconds,
        wall_seconds=ROOM * used.waited_seconds,
        part_seconds=ROOM * max(part_seconds, 2 * used.cpu_seconds),
        memory_mb=MEMORY_ROOM * (used.memory_mb + used.notebook_mb),
        reply_kb=ROOM * used.reply_kb,
        notebook_seconds=ROOM * used.notebook_seconds,
    )
    return replace(limits, memory_mb=max(limits.memory_mb, least_mb))


def _at_least(limits: Limits, **needed: float) -> Limits:
    """Each is rounded up to two figures."""
    for name, value in needed.items():
        if value > getattr(limits, name):
            unit = 10 ** max(len(str(int(value))) - 2, 0)
            limits = replace(limits, **{name: min(math.ceil(value / unit) * unit, _MOST[name])})
    return limits


def _confirmed(built: BuiltAssignment, limits: Limits) -> Limits:
    """Raise whatever `verify` would find too low. Steps and a test's own work are not measured."""
    reference = built.assignment.reference()
    for _ in range(MAX_RAISES):
        suite = tightened(replace(built.suite, limits=limits))
        failed = _failures(built.executor.run(suite, reference, trusted=True))
        if not failed:
            break
        name, factor = _limit_behind(failed[0])
        limits = _at_least(limits, **{name: factor * getattr(limits, name)})
    return limits


def _failures(run: Run) -> list[Outcome]:
    outcomes = list(run.prepared.values())
    for part in run.parts.values():
        outcomes += part.values()
    return [outcome for outcome in outcomes if outcome.ending is not Ending.RETURNED]


def _limit_behind(outcome: Outcome) -> tuple[str, int]:
    """The limit to raise, and by what factor. A lack of memory takes many forms."""
    if outcome.ending in _LIMIT_OF:
        return _LIMIT_OF[outcome.ending]
    if "too large" in outcome.message or "No space" in outcome.message:
        return "scratch_mb", 8
    if "temporarily unavailable" in outcome.message:
        return "processes", 4
    return "memory_mb", 2


class _MeasuringExecutor(LocalExecutor):
    """Runs the reference on this machine, and notes what it uses.

    A build runs the tests twice: to learn what they are, and then as cases. That second run is
    first tried as `verify` would run it, under the limits that the first run calls for. If it
    passes, those limits need no third run to confirm them.
    """

    def __init__(self, assignment: Assignment, wide: Limits, meanwhile: Meanwhile) -> None:
        super().__init__(SandboxType.LOCAL, assignment.recipe, wide)
        self.usage = Usage()
        self.confirmed: Limits | None = None
        self.sandbox = _MeasuredSandbox(self.sandbox, self.usage)
        self.identity += secrets.token_hex(8)  # a run that is taken from the cache is not measured
        self._assignment, self._wide, self._meanwhile = assignment, wide, meanwhile

    def run(self, suite: Suite, files: Files, trusted: bool = False) -> Run:
        has_cases = any(part.groups for part in suite.parts)
        if has_cases and suite.limits == self._wide:
            limits = _with_room(self._assignment, self.usage, part_seconds=0.0)
            likely = replace(suite, limits=limits)
            # A part's total is known only after this run, and its limit is then set from that.
            per_case = replace(limits, part_seconds=self._wide.part_seconds)
            with self._meanwhile(likely), suppress(MachineBusy):  # which wide limits may bear
                run = super().run(tightened(replace(suite, limits=per_case)), files, trusted)
                if not _failures(run):
                    self.confirmed = limits
                    return run
        return super().run(suite, files, trusted)


class _MeasuredSandbox:
    """A sandbox whose supervisors' measures are noted as they pass."""

    def __init__(self, sandbox: Sandbox, usage: Usage) -> None:
        self._sandbox, self._usage = sandbox, usage
        self.identity, self.python, self.data = sandbox.identity, sandbox.python, sandbox.data
        self.check, self.close = sandbox.check, sandbox.close

    def start(self) -> Channel:
        return _MeasuredChannel(self._sandbox.start(), self._usage)


class _MeasuredChannel:
    def __init__(self, channel: Channel, usage: Usage) -> None:
        self._channel, self._usage = channel, usage
        self.settings, self.close = channel.settings, channel.close
        self._case: messages.Begin | None = None
        self._answer_bytes = 0

    def send(self, data: bytes) -> None:
        line = data[messages.LENGTH_DIGITS :]
        if line.startswith(b'["Begin"'):
            request = messages.read_request(line)
            self._case = request if isinstance(request, messages.Begin) else None
        self._answer_bytes = 0
        self._channel.send(data)

    def receive(self, timeout: float) -> bytes:
        chunk = self._channel.receive(timeout)
        if not self._answer_bytes and not chunk.strip(messages.HEARTBEAT):
            return chunk
        is_first, self._answer_bytes = not self._answer_bytes, self._answer_bytes + len(chunk)
        case, used = self._case, self._usage
        if case is None or case.keep_files:  # a compiler has limits of its own
            return chunk
        if not case.live:
            used.reply_kb = max(used.reply_kb, self._answer_bytes / 1024)
        if is_first and (status := messages.read_status(chunk.partition(b"\n")[0])):
            self._note(case, status)
        return chunk

    def _note(self, case: messages.Begin, status: messages.Status) -> None:
        used = self._usage
        if case.guest == notebook.__name__:
            seconds = max(status.cpu_seconds, status.waited_seconds)
            used.notebook_seconds = max(used.notebook_seconds, seconds)
            used.notebook_mb = max(used.notebook_mb, status.peak_mb)
        else:
            used.cpu_seconds = max(used.cpu_seconds, status.cpu_seconds)
            used.waited_seconds = max(used.waited_seconds, status.waited_seconds)
            used.memory_mb = max(used.memory_mb, status.peak_mb)
