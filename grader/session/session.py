"""The host's end of a sandbox: send a request, read a reply.

Each kind's host runs its cases through a Session. The sandbox is a container, or a local process.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from grader.errors import GraderFault
from grader.model.ending import Ending
from grader.model.outcome import Outcome
from grader.model.suite import Files, Suite
from grader.runner import calls, wire
from grader.runner.messages import (
    Begin,
    CaseLimits,
    Finish,
    Job,
    Kill,
    Renew,
    Request,
    Say,
    Status,
    Surroundings,
)
from grader.session.exchange import Channel, exchange, exchange_batch
from grader.session.preloading import modules_to_preload
from grader.session.replies import read_reply

START_SECONDS = 120.0
SILENT_SECONDS = 60.0  # by the clock; a supervisor that is at work is never silent for so long
MAX_REPEATS = 3  # of what was run ahead, for a submission that keeps bringing its sandbox down
IMPORTS_MB = 12  # what a worker can grow by from importing a few modules


class MachineBusy(GraderFault):
    """Load could explain how a case ended, so the run gives no mark and is not cached."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            "The machine was too busy to run this work fairly. Run the command again when it is "
            "quieter, or with fewer jobs."
        )


class Sandbox(Protocol):
    """Somewhere to run student code."""

    @property
    def identity(self) -> str:
        """Changes whenever the same code might give another result."""

    @property
    def python(self) -> str:
        """The version of Python that runs students' code, such as "3.11"."""

    @property
    def data(self) -> Path | None:
        """Where the assignment's data files are on the host."""

    def start(self) -> Channel: ...

    def check(self) -> None:
        """Raise GraderFault if the sandbox itself has failed or been closed."""

    def close(self) -> None:
        """End everything that is still running."""


class Session:
    """One submission in a sandbox, which is started on demand and replaced if it is lost."""

    def __init__(
        self, sandbox: Sandbox, suite: Suite, files: Files, guests: Iterable[str] = ()
    ) -> None:
        """`guests` are the modules that will answer cases. They are imported ahead of time."""
        self.suite = suite
        self.start_seconds = 0.0  # each case imports the submission, and is not charged for it
        self.was_lost = False  # whether a sandbox has ever died in this session
        self.prepared: dict[str, Any] = {}  # what a host learned as it prepared, by its guest
        self.waited_seconds = 0.0  # for which the latest case has slept
        self._start_wait_seconds = 0.0  # for cells that sleep between a notebook's tests
        self._sandbox = sandbox
        self._files = files
        self._guests = [calls.__name__, *guests]
        self._channel: Channel | None = None
        self._setup: Begin | None = None
        self._ahead: list[Request] = []
        self._repeats = 0
        self._has_lost_a_batch = False
        self._case_limits = self.limits()

    @property
    def data(self) -> Path | None:
        return self._sandbox.data

    def limits(self, allowance: float = 0.0, live: bool = False) -> CaseLimits:
        """The usual limits of a case. `allowance` is CPU time for the grader's own work in it."""
        limits = self.suite.limits
        return CaseLimits(
            cpu_seconds=limits.cpu_seconds + self.start_seconds + allowance,
            wait_seconds=limits.wall_seconds + self._start_wait_seconds,
            memory_mb=limits.memory_mb,
            reply_bytes=wire.MAX_BYTES if live else limits.reply_kb << 10,
        )

    def begin(
        self,
        guest: str,
        input: object,
        *,
        live: bool = False,
        allowance: float = 0.0,
        limits: CaseLimits | None = None,
    ) -> Outcome:
        """Run a case, by default within the usual limits. A live one goes on until `end`."""
        if self._channel is None:
            self._start()
            if self._setup is not None:
                self._ask(request=self._setup)
            if self._ahead and self._repeats < MAX_REPEATS:
                self._repeats += 1
                self._ask_each(self._ahead)
                if self._channel is None:
                    self._start()
        return self._ask(request=Begin(guest, input, limits or self.limits(allowance, live), live))

    def begin_several(
        self, guest: str, inputs: Sequence[object], limits: CaseLimits | None = None
    ) -> list[Outcome]:
        """Run several cases that are not live, with one round trip.

        The outcomes may be of only the first few: see `Batch`. No worker has seen the rest. If
        there are none at all, use `begin`.
        """
        if self._channel is None or self._has_lost_a_batch:
            return []
        limits = limits or self.limits()
        requests = (Begin(guest, input, limits) for input in inputs)
        answers = exchange_batch(self._channel, requests, _patience(limits), limits.reply_bytes)
        if answers is None:  # there is no telling which case brought it down
            self._has_lost_a_batch = True
            self.close()
            return []
        return [self._outcome(status, reply, limits) for status, reply in answers]

    def set_up(self, guest: str, input: object, limits: CaseLimits) -> Outcome:
        """Run a case, such as a compiler, whose files stay read-only for all later cases.

        It is run again whenever the sandbox has to be replaced.
        """
        if self._setup is not None:
            self.close()  # what the last attempt wrote cannot be replaced
        if self._channel is None:
            self._start()
        self._setup = Begin(guest, input, limits, keep_files=True)
        return self._ask(request=self._setup)

    def run_ahead(self, guest: str, messages: Iterable[object]) -> list[Outcome]:
        """Run a live case, such as a notebook's cells, whose state every later case starts from.

        There is an outcome for each message and one for the end, unless one of them fails. It is
        run again whenever the sandbox has to be replaced.
        """
        begin = Begin(guest, None, self._notebook_limits(), live=True, keep_worker=True)
        requests: list[Request] = [begin, *map(Say, messages), Finish()]
        self.close()
        self._start()
        first, *outcomes = self._ask_each(requests)
        self._ahead = requests if self._channel is not None else []
        return outcomes or [first]

    def run_on(self, guest: str, messages: Iterable[object]) -> list[Outcome]:
        """Try out the messages that follow `run_ahead`. Each later case repeats them itself.

        There is an outcome for each message, unless one of them fails.
        """
        self._start_wait_seconds = self.suite.limits.notebook_seconds
        first = self.begin(guest, None, live=True, limits=self._notebook_limits())
        if first.ending is not Ending.RETURNED:
            return [first]
        outcomes = self._ask_each(list(map(Say, messages)))
        self.end()
        return outcomes

    def _notebook_limits(self) -> CaseLimits:
        seconds = self.suite.limits.notebook_seconds
        return self.limits()._replace(cpu_seconds=seconds, wait_seconds=seconds)

    @property
    def has_run_ahead(self) -> bool:
        """Whether `run_ahead` kept its state. It cannot on a system that has no fork."""
        return bool(self._ahead)

    def say(self, message: object) -> Outcome:
        """Go on with a live case whose last outcome was RETURNED."""
        return self._ask(request=Say(message))

    def renew(self, limits: CaseLimits) -> Outcome:
        """Let a live case go on, with its clocks started again and with these time limits."""
        return self._ask(request=Renew(limits))

    def end(self, *, politely: bool = False) -> None:
        """End a live case. A worker that is asked, and not killed, may be fit for the next."""
        if self._channel is not None:
            self._ask(request=Finish() if politely else Kill())

    @property
    def files(self) -> Files:
        return self._files

    def use_files(self, files: Files) -> None:
        """Run later cases on these files, in a new sandbox if they differ from the last."""
        if files != self._files:
            self.close()
            self._files, self._ahead = files, []

    def check(self) -> None:
        """Raise GraderFault if the sandbox has failed or been closed, as after Ctrl-C."""
        self._sandbox.check()

    def close(self) -> None:
        channel, self._channel = self._channel, None
        if channel is not None:
            channel.close()

    def _start(self) -> None:
        suite, limits = self.suite, self.suite.limits
        self._channel = channel = self._sandbox.start()
        settings: Mapping[str, Any] = channel.settings
        job = Job(
            surroundings=Surroundings(**settings),
            main_file=suite.file,
            files={path: text for path, text in self._files.items() if path not in suite.provided},
            provided=dict(suite.provided),
            driver=suite.driver,
            preload=[*modules_to_preload(suite, self._files), *self._guests],
            steps=limits.steps,
            processes=limits.processes,
            scratch_mb=limits.scratch_mb,
            environment=dict(suite.environment),
        )
        if exchange(channel, job, START_SECONDS, 0) is None:
            self.close()
            self._sandbox.check()
            raise GraderFault("The sandbox ended before it ran any code. Try `grader doctor`.")

    def _ask_each(self, requests: list[Request]) -> list[Outcome]:
        """The outcomes up to the first failure, which closes the sandbox."""
        outcomes = []
        for request in requests:
            outcomes.append(self._ask(request=request))
            if outcomes[-1].ending is not Ending.RETURNED:
                self.close()
                break
        return outcomes

    def _ask(self, *, request: Request) -> Outcome:
        if isinstance(request, (Begin, Renew)):
            self._case_limits = request.limits
        limits, answer = self._case_limits, None
        if self._channel is not None:
            try:
                answer = exchange(self._channel, request, _patience(limits), limits.reply_bytes)
            except KeyboardInterrupt:
                self.close()  # or a request to end the case would wait for this one's answer
                raise
        if answer is None:
            self.close()
            self._sandbox.check()
            self.was_lost = True
            return Outcome(Ending.SANDBOX_LOST)
        return self._outcome(*answer, limits)

    def _outcome(self, status: Status, reply: bytes, limits: CaseLimits) -> Outcome:
        if status.spent:
            self.close()
        if status.ending is Ending.OVERLOADED:
            raise MachineBusy
        self.was_lost |= status.ending is Ending.SANDBOX_LOST
        self.waited_seconds = status.waited_seconds
        outcome = read_reply(reply, limits.reply_bytes)._replace(cpu=round(status.cpu_seconds, 4))
        ending = status.ending or outcome.ending
        # Whether a growing list meets the memory limit or the clock first depends on the machine.
        was_growing = status.peak_mb > max(limits.memory_mb / 8, IMPORTS_MB)
        if was_growing and status.ending in (Ending.CPU_LIMIT, Ending.EXITED):
            ending = Ending.MEMORY_LIMIT
        return outcome if ending is outcome.ending else outcome._replace(ending=ending, value=None)


def _patience(limits: CaseLimits) -> float:
    """How many seconds to wait for a reply. Without fork, none comes until the case has ended."""
    return SILENT_SECONDS + 2 * (limits.cpu_seconds + limits.wait_seconds)
