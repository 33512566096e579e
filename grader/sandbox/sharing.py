"""Lets the course's own solutions use one container after another of them has finished with it.

Starting a container costs more than running a solution's cases. A student's code never comes
here: `executor.py` uses this, on the host, only for runs that are marked as trusted.
"""

from collections.abc import Mapping
from contextlib import suppress

from grader.errors import GraderFault
from grader.runner.messages import RESTARTED, Restart
from grader.sandbox.containers import Container, DockerSandbox
from grader.session.exchange import exchange

RESTART_SECONDS = 10


class SharingSandbox:
    """A Docker sandbox that keeps its idle containers. Threads may share it."""

    def __init__(self, sandbox: DockerSandbox) -> None:
        self._sandbox = sandbox
        self.identity, self.python, self.data = sandbox.identity, sandbox.python, sandbox.data
        self._idle: list[Container] = []

    def start(self) -> "LentContainer":
        try:
            container = self._idle.pop()
        except IndexError:
            container = self._sandbox.start()
        return LentContainer(container, self._idle)

    def check(self) -> None:
        self._sandbox.check()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


class LentContainer:
    """A channel whose container goes back among the idle ones, if it can be made as new."""

    def __init__(self, container: Container, idle: list[Container]) -> None:
        self._container, self._idle = container, idle
        self._is_awaited = False  # still true if Ctrl-C came while a case was running

    @property
    def settings(self) -> Mapping[str, object]:
        return self._container.settings

    def send(self, data: bytes) -> None:
        self._container.send(data)

    def receive(self, timeout: float) -> bytes:
        self._is_awaited = True
        data = self._container.receive(timeout)
        self._is_awaited = False
        return data

    def close(self) -> None:
        answer = None
        if not self._is_awaited:
            with suppress(GraderFault):
                answer = exchange(self._container, Restart(), RESTART_SECONDS, 0)
        if answer is not None and answer[1] == RESTARTED:
            self._idle.append(self._container)
        else:
            self._container.close()
