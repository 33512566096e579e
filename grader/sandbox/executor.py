"""Runs submissions in a chosen sandbox, skipping what is cached and retrying what Docker drops.

Building, verifying and grading call this on the host, and so does each worker of a cluster.
"""

import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from enum import StrEnum
from functools import cache
from typing import Protocol

from grader.errors import GraderFault, InputError
from grader.feedback.pointers.search import find_pointers
from grader.feedback.search import search_pool
from grader.kinds.table import host_of
from grader.marking.follow_through import mark_following_through
from grader.marking.run import run_submission
from grader.model import cells
from grader.model.marks import Marks
from grader.model.outcome import Outcome, Run
from grader.model.suite import Files, Limits, Suite, digest
from grader.sandbox.cache import Cache
from grader.sandbox.containers import DockerSandbox, NoEngine, Unresponsive, connect
from grader.sandbox.interpreters import find_python, how_to_install
from grader.sandbox.packages import install
from grader.sandbox.recipe import Recipe
from grader.sandbox.sharing import SharingSandbox
from grader.sandbox.shipped_files import student_files
from grader.sandbox.toolchains import conda_environment, find_toolchain
from grader.session.local import LocalSandbox, can_change_user
from grader.session.session import Sandbox

RETRY_AFTER = (0.5, 2.0)  # seconds
ASK_AGAIN_AFTER = 10.0  # seconds between asking a silent engine whether it is back
MAX_SILENCES = 3  # after this many submissions in a row get no answer, the rest do not wait


@cache
def marking_code() -> str:
    """A hash of the grader's own code that takes part in a run."""
    return digest(student_files())


class SandboxType(StrEnum):
    DOCKER = "docker"
    LOCAL = "local"


class Executor(Protocol):
    """Runs a suite's cases on a submission, here or on another machine."""

    @property
    def identity(self) -> str: ...

    @property
    def python(self) -> str: ...

    def run(self, suite: Suite, files: Files, trusted: bool = False) -> Run:
        """`trusted` files are the course's own, and may use a container after others that are."""

    def close(self) -> None: ...


class LocalExecutor:
    """An executor on this machine."""

    def __init__(
        self, kind: SandboxType, recipe: Recipe, limits: Limits, reuses_containers: bool = True
    ) -> None:
        self.sandbox: Sandbox = (
            DockerSandbox(recipe, limits) if kind is SandboxType.DOCKER else _local_sandbox(recipe)
        )
        self._shared: Sandbox | None = None  # for the course's own solutions
        if reuses_containers and isinstance(self.sandbox, DockerSandbox):
            self._shared = SharingSandbox(self.sandbox)
        self.identity = self.sandbox.identity
        if kind is SandboxType.LOCAL and (toolchain := find_toolchain(recipe)).names:
            self.identity += "-" + digest(toolchain.fingerprint())[:8]
        self.python = self.sandbox.python
        self._given_up = False
        self._silences = 0
        self._next_ask = 0.0  # the time before which a silent engine is not asked again

    def run(self, suite: Suite, files: Files, trusted: bool = False) -> Run:
        if self._silences >= MAX_SILENCES and not self._answers_again():
            raise GraderFault("Docker has stopped answering. Restart it, and run this again.")
        try:
            run = self._run_with_retries(
                self._shared if trusted and self._shared else self.sandbox, suite, files
            )
        except Unresponsive:
            self._silences += 1
            raise
        self._silences = 0
        return run

    def _answers_again(self) -> bool:
        if time.monotonic() < self._next_ask:
            return False
        try:
            connect().close()
        except NoEngine:
            self._next_ask = time.monotonic() + ASK_AGAIN_AFTER
            return False
        return True

    def _run_with_retries(self, sandbox: Sandbox, suite: Suite, files: Files) -> Run:
        run_suite = search_pool if suite.is_pool else run_submission
        if suite.pointing:
            run_suite = find_pointers
        # Once the engine has stayed down through a retry, the rest of the class need not wait.
        for pause in () if self._given_up else RETRY_AFTER:
            try:
                return run_suite(sandbox, suite, files)
            except Unresponsive:
                raise  # it has had its time already
            except GraderFault:
                time.sleep(0 if self._given_up else pause)
        self._given_up = True
        run = run_suite(sandbox, suite, files)
        self._given_up = False
        return run

    def close(self) -> None:
        self._given_up = True
        self.sandbox.close()
        if self._shared:
            self._shared.close()


def _local_sandbox(recipe: Recipe) -> LocalSandbox:
    python = find_python(recipe.python)
    if python is None:
        raise InputError(
            f"course.toml: python: this machine has no Python {recipe.python}. "
            + how_to_install(recipe.python)
        )
    packages = install(recipe.packages, python) if recipe.packages else None
    tools = conda_environment(recipe.conda) / "bin" if recipe.conda else None
    return LocalSandbox(recipe.data, first=packages, python=python, tools=tools)


def sandbox_for_new(recipe: Recipe) -> SandboxType:
    """Where `new` tries the author's solution: with no container, if the tools can be run so."""
    try:
        toolchain = find_toolchain(recipe)
    except InputError:
        if recipe.has_own_image:
            return SandboxType.DOCKER
        raise
    if can_change_user() and not toolchain.can_be_run_by_anyone():
        return SandboxType.DOCKER
    return SandboxType.LOCAL


class CachedRuns:
    """One suite's runs. A part is run again only when something in its key has changed."""

    def __init__(
        self, executor: Executor, cache: Cache, suite: Suite, trusted: bool = False
    ) -> None:
        self._executor, self._cache, self._suite, self._trusted = executor, cache, suite, trusted
        setting = digest(
            executor.identity,
            marking_code(),
            suite.file,
            suite.provided,
            suite.driver,
            suite.template if suite.file.endswith(cells.SUFFIX) else None,  # for its locked cells
            asdict(suite.limits),
            suite.environment,
        )
        self._keys = {}
        for part in suite.parts:
            particular = host_of(part.kind).cache_key(suite, part)
            lent = [part.borrowed, suite.reference] if part.borrowed else None
            self._keys[part.id] = digest(setting, part.id, part.kind, particular, lent)
        self.key = digest(self._keys)  # stands for all that could change any run

    def mark(self, files: Files, void: Collection[str] = ()) -> tuple[Marks, Run]:
        """A submission's marks, with any follow-through, and the outcomes that they rest on."""

        def run_again(suite: Suite, files: Files) -> Run:
            return CachedRuns(self._executor, self._cache, suite, self._trusted).run(files)

        return mark_following_through(self._suite, files, self.run(files), run_again, void)

    def run(self, files: Files, only: tuple[str, ...] | None = None) -> Run:
        """The outcomes of every part, or of those named."""
        wanted = [part for part in self._suite.parts if only is None or part.id in only]
        keys = {}
        for part in wanted:
            keys[part.id] = digest(host_of(part.kind).files_used(part, files)) + self._keys[part.id]
        stored = self._cache.get(list(keys.values()))
        prepared: dict[str, Outcome] = {}
        outcomes: dict[str, Mapping[str, Outcome]] = {}
        for id, key in keys.items():
            if key in stored:
                preparation, cases = stored[key]
                prepared[id] = Outcome.from_json(preparation)
                outcomes[id] = {name: Outcome.from_json(row) for name, row in cases.items()}
        if missing := tuple(part for part in wanted if part.id not in outcomes):
            run = self._executor.run(replace(self._suite, parts=missing), files, self._trusted)
            self._cache.put({keys[id]: [run.prepared[id], run.parts[id]] for id in run.parts})
            prepared |= run.prepared
            outcomes |= run.parts
        return Run(prepared, outcomes)
