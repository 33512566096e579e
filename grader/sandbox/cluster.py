"""An executor that hands each run to a Dask worker, which uses its own Docker engine.

`Cluster` runs on the host. The functions below it run in the workers.
"""

import atexit
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.errors import GraderFault, InputError
from grader.kinds.table import host_of
from grader.model.outcome import Run
from grader.model.suite import Files, Limits, Suite, digest
from grader.sandbox.executor import LocalExecutor, SandboxType, marking_code
from grader.sandbox.recipe import Recipe

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60  # how long the cluster may be without any worker

_executors: dict[str, LocalExecutor] = {}  # in a worker: one for each request that it has had
_opening = threading.Lock()


@dataclass(frozen=True)
class SandboxRequest:
    """All that a worker needs to open the sandbox, with no path into the sender's disk."""

    kind: SandboxType
    recipe: Recipe
    limits: Limits
    data: dict[str, bytes]
    key: str


class Cluster:
    def __init__(self, address: str, kind: SandboxType, recipe: Recipe, limits: Limits) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--scheduler needs Dask: install the extra `cluster`.") from error
        data, recipe = recipe.data_files(), replace(recipe, data=None)
        key = digest(repr((kind, recipe, limits, data)), marking_code())
        self._request = SandboxRequest(kind, recipe, limits, data, key)
        self._address = address
        with self._faults():
            connect: Any = Client  # Dask's own annotations are partial
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        try:
            with self._faults():
                self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
                self.threads: int = sum(self._client.nthreads().values())
                self._sent = self._client.submit(_keep, self._request)
                identity, python = self._call(_identify, marking_code())
                self.identity: str = identity
                self.python: str = python
        except BaseException:
            self.close()
            raise

    def run(self, suite: Suite, files: Files, trusted: bool = False) -> Run:
        """Every run has a container of its own, since a worker outlives this command."""
        with self._faults():
            run: Run = self._call(_run, marking_code(), self.identity, _inputs_of(suite), files)
        return run

    def close(self) -> None:
        self._client.close()

    def _call(self, function: object, *arguments: object) -> Any:
        # In a closure, Dask does not search the arguments for tasks and keys.
        future = self._client.submit(function, self._sent, lambda: arguments, pure=False)
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < PATIENCE_SECONDS:
            try:
                return future.result(timeout=5)
            except TimeoutError:
                if future.done():
                    return future.result()
                if self._client.nthreads():
                    last_seen = time.monotonic()
        self.close()  # so that the rest of the class does not wait as long again
        raise GraderFault("The cluster has no workers left.")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (GraderFault, InputError):
            raise
        except Exception as error:
            raise GraderFault(f"The cluster at {self._address} failed: {error}") from error


def _inputs_of(suite: Suite) -> Suite:
    """The suite without the tables and answers that only judging needs, which are most of it."""
    if suite.is_pool:  # the search judges as it goes
        return suite
    parts = [host_of(part.kind).for_running(part) for part in suite.parts]
    return replace(suite, parts=tuple(replace(part, examples=()) for part in parts))


def _keep(request: SandboxRequest) -> SandboxRequest:
    """A task, so that the request crosses the network once and outlives any one worker."""
    return request


def _open(request: SandboxRequest, code: str) -> LocalExecutor:
    if code != marking_code():
        raise GraderFault("A worker has another version of the grader. Install this one there.")
    with _opening:
        if request.key not in _executors:
            folder = tempfile.TemporaryDirectory(prefix="grader-data-")
            atexit.register(folder.cleanup)
            for name, content in request.data.items():
                Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder.name, name).write_bytes(content)
            recipe = replace(request.recipe, data=Path(folder.name) if request.data else None)
            _executors[request.key] = LocalExecutor(request.kind, recipe, request.limits)
        return _executors[request.key]


def _identify(request: SandboxRequest, arguments: Any) -> tuple[str, str]:
    executor = _open(request, *arguments())
    return executor.identity, executor.python


def _run(request: SandboxRequest, arguments: Any) -> Run:
    code, identity, suite, files = arguments()
    if (executor := _open(request, code)).identity != identity:
        raise GraderFault(
            "The workers' sandbox images differ, so marks might too. Give them all the same "
            "Python and pytest, or name one base with `image` in course.toml."
        )
    return executor.run(suite, files)
