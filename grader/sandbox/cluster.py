"""An executor that hands each run to a Dask worker, which uses its own Docker engine.

`Cluster` runs on the host. The functions below it run in the workers.
"""

import atexit
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from grader.errors import GraderFault, InputError
from grader.kinds.table import host_of
from grader.model.outcome import Run
from grader.model.suite import Files, Limits, Suite, digest
from grader.sandbox.executor import LocalExecutor, SandboxType
from grader.sandbox.recipe import Recipe
from grader.sandbox.shipped_files import whole_grader_hash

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


@dataclass(frozen=True)
class Sent:
    """A large value that the cluster keeps. As an argument of `call`, it stands for the value."""

    future: Any


class Cluster:
    def __init__(self, address: str, kind: SandboxType, recipe: Recipe, limits: Limits) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--scheduler needs Dask: install the extra `cluster`.") from error
        data, recipe = recipe.data_files(), replace(recipe, data=None)
        key = digest(repr((kind, recipe, limits, data)))
        self._request = SandboxRequest(kind, recipe, limits, data, key)
        self._address = address
        with self._faults():
            connect: Any = Client  # Dask's own annotations are partial
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        try:
            with self._faults():
                self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
                self.threads: int = sum(self._client.nthreads().values())
            self._sandbox = self.send(self._request)
            self.identity: str = ""
            self.python: str
            self.identity, self.python = self.call(_identify)
        except BaseException:
            self.close()
            raise

    def run(self, suite: Suite, files: Files, trusted: bool = False) -> Run:
        run: Run = self.call(LocalExecutor.run, _inputs_of(suite), files)
        return run

    def send(self, value: object) -> Sent:
        """Have the value cross the network once. As a task's result it outlives any one worker."""
        with self._faults():
            return Sent(self._client.submit(lambda: value, key=_new_key()))

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call the function on a worker, with that worker's executor and then these arguments.

        Any that are `Sent` must come first.
        """
        kept = [each.future for each in arguments if isinstance(each, Sent)]
        task = _Task(function, arguments[len(kept) :], whole_grader_hash(), self.identity)
        with self._faults():
            future = self._client.submit(task, self._sandbox.future, *kept, key=_new_key())
            return self._result_of(future)

    def close(self) -> None:
        self._client.close()

    def _result_of(self, future: Any) -> Any:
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


def _new_key() -> str:
    return f"grader-{uuid4().hex}"


@dataclass(frozen=True, repr=False)
class _Task:
    """A call for a worker. Dask does not search what it holds for keys and other tasks."""

    function: Callable[..., Any]
    arguments: tuple[object, ...]
    grader: str  # the hash of the host's version
    identity: str  # of the sandbox that every worker must have; empty until one has been asked

    def __call__(self, request: SandboxRequest, *kept: object) -> Any:
        if self.grader != whole_grader_hash():
            raise GraderFault("A worker has another version of the grader. Install this one there.")
        executor = _open(request)
        if self.identity not in ("", executor.identity):
            raise GraderFault(
                "The workers' sandbox images differ, so marks might too. Give them all the same "
                "Python and pytest, or name one base with `image` in course.toml."
            )
        return self.function(executor, *kept, *self.arguments)


def unpack_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _open(request: SandboxRequest) -> LocalExecutor:
    with _opening:
        if request.key not in _executors:
            folder = tempfile.TemporaryDirectory(prefix="grader-data-")
            atexit.register(folder.cleanup)
            unpack_files(request.data, Path(folder.name))
            recipe = replace(request.recipe, data=Path(folder.name) if request.data else None)
            # A worker outlives the command, so it must not keep idle containers.
            _executors[request.key] = LocalExecutor(
                request.kind, recipe, request.limits, reuses_containers=False
            )
        return _executors[request.key]


def _identify(executor: LocalExecutor) -> tuple[str, str]:
    return executor.identity, executor.python
