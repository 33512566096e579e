"""The Docker sandbox: a new, locked-down container for each session.

`executor.py` opens it on the host. The container's first process is the runner's supervisor, which
a session talks to through the container's standard input and output.
"""

import contextlib
import os
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound
from docker.types import LogConfig
from requests.exceptions import Timeout

from grader.errors import GraderFault
from grader.model.suite import Limits
from grader.sandbox.image import (
    COMMON,
    DATA,
    PACKAGES,
    STUDENT_UID,
    ensure_image,
    python_in,
)
from grader.sandbox.parallel import in_parallel
from grader.sandbox.recipe import Recipe

LABEL = "grader.owner"
SUPERVISOR_MB = 64
STALE_SECONDS = 600
ENGINE_SECONDS = 60  # how long the engine may be silent after a request
EXIT_SECONDS = 2  # how long a container has to go by itself, once its input is closed
IMAGE_SECONDS = 600  # the same, while it builds or pulls an image
_HEADER = struct.Struct(">BxxxL")  # stream number and length, before each piece of output

# On Windows the engine is behind a named pipe, whose errors are not OSErrors.
_PIPE_ERRORS: tuple[type[Exception], ...] = ()
if sys.platform == "win32":
    import pywintypes

    _PIPE_ERRORS = (pywintypes.error,)
_ENGINE_ERRORS: tuple[type[Exception], ...] = (DockerException, OSError, *_PIPE_ERRORS)


class NoEngine(GraderFault):
    """Docker is missing, stopped, or closed to this user."""


class Unresponsive(GraderFault):
    """The engine or a container has not answered in the time that it is given."""


def connect() -> docker.DockerClient:
    try:
        client = docker.from_env(max_pool_size=128, timeout=ENGINE_SECONDS)
        client.ping()
    except _ENGINE_ERRORS as error:
        if "Permission" in str(error):
            raise NoEngine(
                "This user may not use Docker. Run `sudo usermod -aG docker $USER` and log in "
                "again, or use rootless Docker."
            ) from error
        raise NoEngine(
            "No Docker engine answered. Install Docker and start it, or point DOCKER_HOST at one. "
            "For code that you trust, `--sandbox local` needs no Docker."
        ) from error
    _limit_every_wait(client.api)
    return client


def _limit_every_wait(api: Any) -> None:
    """The SDK gives no time limit when it attaches, and turns the limit off for images."""
    post = api.post

    def limited(*arguments: Any, timeout: float | None = ENGINE_SECONDS, **options: Any) -> Any:
        return post(*arguments, timeout=timeout or IMAGE_SECONDS, **options)

    api.post = limited


@contextlib.contextmanager
def _faults(doing: str) -> Iterator[None]:
    try:
        yield
    except Timeout as error:
        raise Unresponsive(
            f"Docker stopped answering while {doing}. Restart it, and run this again."
        ) from error
    except _ENGINE_ERRORS as error:
        raise GraderFault(f"Docker failed while {doing}: {error}") from error


class Container:
    """The attached standard input and output of a running container."""

    def __init__(
        self, stream: Any, settings: Mapping[str, object], remove: Callable[[bool], None]
    ) -> None:
        self.settings = settings
        self._stream = stream
        self._socket = getattr(stream, "_sock", stream)
        self._remove = remove
        self._pending = bytearray()
        self._silent = False

    def send(self, data: bytes) -> None:
        with self._within(ENGINE_SECONDS):
            self._socket.sendall(data)

    def receive(self, timeout: float) -> bytes:
        while True:
            if len(self._pending) >= _HEADER.size:
                stream, length = _HEADER.unpack_from(self._pending)
                if len(self._pending) >= (end := _HEADER.size + length):
                    piece = bytes(self._pending[_HEADER.size : end])
                    del self._pending[:end]
                    if stream == 1 and piece:
                        return piece
                    continue
            with self._within(timeout):
                chunk = self._read()
            if not chunk:
                return b""
            self._pending += chunk

    def close(self) -> None:
        with contextlib.suppress(OSError, AttributeError, *_PIPE_ERRORS):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._remove(not self._silent)
        with contextlib.suppress(OSError, AttributeError, ValueError, *_PIPE_ERRORS):
            self._stream._response.close()
        self._socket.close()

    def _read(self) -> bytes:
        if not hasattr(self._socket, "recv_into"):  # an SSH channel
            return bytes(self._socket.recv(1 << 16))
        # A named pipe keeps to its time limit in `recv_into`, but not in `recv`.
        buffer = bytearray(1 << 16)
        return bytes(buffer[: self._socket.recv_into(buffer)])

    @contextlib.contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        """The supervisor answers whatever a student's code does, so silence is not their fault."""
        try:
            if self._silent:
                raise TimeoutError
            self._socket.settimeout(seconds)
            yield
        except TimeoutError as error:
            self._silent = True
            raise Unresponsive(
                "A container stopped answering. Run this again, or try `grader doctor`."
            ) from error
        except _PIPE_ERRORS as error:
            raise BrokenPipeError(str(error)) from error


class DockerSandbox:
    """Starts containers, and sees to it that none is left behind."""

    def __init__(self, recipe: Recipe, limits: Limits) -> None:
        self.client = connect()
        self._limits = limits
        self._executes = recipe.executes
        self.data = recipe.data
        self._settings = {
            "uid": STUDENT_UID,
            "container": True,
            "paths": [PACKAGES, COMMON] if recipe.packages else [COMMON],
            "data": DATA if recipe.data else None,
        }
        self._alive: set[str] = set()
        self._starting = 0
        self._changed = threading.Condition()
        self._closed = False
        with _faults("preparing the image"):
            self.identity = ensure_image(self.client, recipe)
            self.python = python_in(self.client, self.identity)
            self._remove_stale()

    def start(self) -> Container:
        with self._changed:
            self._refuse_if_closed()
            self._starting += 1
        try:
            # In a thread, where Ctrl-C cannot come between making a container and noting its id.
            with _faults("starting a container"), ThreadPoolExecutor(1) as apart:
                return apart.submit(self._start).result()
        finally:
            with self._changed:
                self._starting -= 1
                self._changed.notify_all()

    def check(self) -> None:
        self._refuse_if_closed()
        with _faults("a submission was running"):
            self.client.ping()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: self._starting == 0)
        list(in_parallel(self._remove, list(self._alive)))

    def host_config(self) -> Any:
        limits = self._limits
        most_mb = max(limits.memory_mb, limits.build_memory_mb if self._executes else 0)
        memory = f"{most_mb + 2 * limits.scratch_mb + SUPERVISOR_MB}m"
        room = f"size={limits.scratch_mb}m,nr_inodes={limits.files}"
        execution = "exec" if self._executes else "noexec"
        return self.client.api.create_host_config(
            network_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            cap_add=["SETUID", "SETGID", "KILL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=limits.processes + 2,
            cpu_period=100_000,
            cpu_quota=100_000 * limits.cores,
            tmpfs={"/tmp": f"{room},mode=1777,{execution}"},
            ipc_mode="private",
            shm_size=f"{limits.scratch_mb}m",
            log_config=LogConfig(type=LogConfig.types.NONE),
            # The supervisor exits when its input closes, so a killed run's containers go too.
            auto_remove=True,
        )

    def _start(self) -> Container:
        api = self.client.api
        container: str = api.create_container(
            self.identity,
            user="0",
            hostname="sandbox",
            working_dir="/tmp",
            stdin_open=True,
            network_disabled=True,
            use_config_proxy=False,  # or the SDK would pass on the host's proxy settings
            labels={LABEL: f"{socket.gethostname()}:{os.getpid()}"},
            host_config=self.host_config(),
        )["Id"]
        self._alive.add(container)
        try:
            stream = api.attach_socket(container, {"stdin": 1, "stdout": 1, "stream": 1})
            api.start(container)
        except BaseException:
            self._remove(container)
            raise
        return Container(stream, self._settings, partial(self._remove, container))

    def _remove(self, container: str, is_exiting: bool = False) -> None:
        if is_exiting and self._removes_itself(container):
            self._alive.discard(container)
            return
        # If the engine is down, the next run removes what is left.
        with contextlib.suppress(*_ENGINE_ERRORS):
            try:
                self.client.api.remove_container(container, force=True)
            except NotFound:
                pass
            except APIError:  # it is already removing itself
                self.client.api.wait(container, timeout=30, condition="removed")
            self._alive.discard(container)

    def _removes_itself(self, container: str) -> bool:
        """Wait a moment for it to go, which costs the engine less than killing it."""
        try:
            self.client.api.wait(container, timeout=EXIT_SECONDS, condition="removed")
        except _ENGINE_ERRORS as error:
            return isinstance(error, NotFound)
        return True

    def _remove_stale(self) -> None:
        """Remove containers that a killed run made but never started."""
        for found in self.client.api.containers(all=True, filters={"label": LABEL}):
            host, _, pid = found["Labels"][LABEL].rpartition(":")
            old = time.time() - found["Created"] > STALE_SECONDS
            dead = host == socket.gethostname() and not _is_running(pid)
            if found["State"] != "running" and (dead or old):
                self._remove(found["Id"])

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise GraderFault("The run was interrupted.")


def _is_running(pid: str) -> bool:
    return not os.path.isdir("/proc/self") or os.path.exists(f"/proc/{pid}")
