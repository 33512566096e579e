"""The local sandbox: the runner in a child process. It is for trusted code."""

from __future__ import annotations

import contextlib
import os
import queue
import random
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from itertools import chain
from pathlib import Path

from grader.errors import GraderFault
from grader.model.suite import digest
from grader.session.installed import OWN_PYTHON, Interpreter, common_library_folder

PACKAGE = Path(__file__).resolve().parents[1]
# The folder of a bundle's suite.json and data/. In a handout, the package is inside a zip there.
BUNDLE = PACKAGE.parents[1] if PACKAGE.parent.is_file() else PACKAGE.parent
_UIDS = range(52_000, 60_000)
_INHERITED = (  # what Python and compilers need in order to find their own parts
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("JAVA_HOME", "SDKROOT", "DEVELOPER_DIR", "CONDA_BUILD_SYSROOT", "RUSTUP_HOME"),
)


def can_change_user() -> bool:
    return sys.platform == "linux" and hasattr(os, "fork") and os.geteuid() == 0


def is_readable(pipe: int, seconds: float) -> bool:
    """Wait for bytes, or for the pipe's end. Windows cannot, so there reading does the waiting."""
    if sys.platform == "win32":
        return True
    waiting = select.poll()  # select() refuses descriptors above 1023
    waiting.register(pipe, select.POLLIN)
    return bool(waiting.poll(1000 * seconds))


def _claim_uid(held: contextlib.ExitStack) -> int:
    """A uid with no account and no process, since clean-up kills all that it owns.

    The search starts at random. Containers on one machine share uids, and cannot see each other's
    claims: with the same one they would share a limit on processes, and ours would kill theirs.
    """
    import pwd

    busy = {user.pw_uid for user in pwd.getpwall()}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            busy.add(process.stat().st_uid)
    claim = held.enter_context(socket.socket(socket.AF_UNIX))
    start = random.SystemRandom().randrange(len(_UIDS))
    for uid in chain(_UIDS[start:], _UIDS[:start]):
        if uid not in busy:
            with contextlib.suppress(OSError):
                claim.bind(f"\0grader-uid-{uid}")  # a lock that ends with this process
                return uid
    raise GraderFault("No user id is free for the local sandbox.")


def _search_path(first: Path | None) -> str:
    """The user's PATH, without relative folders, in which a submission's files would be found."""
    folders = [str(first or ""), *os.get_exec_path(), *os.defpath.split(os.pathsep)]
    return os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders)))


class LocalChannel:
    """A supervisor in a temporary folder."""

    def __init__(
        self, data: Path | None, paths: list[str], executable: str, tools: Path | None
    ) -> None:
        self.held = contextlib.ExitStack()  # what to undo once the supervisor has ended
        folder = Path(
            self.held.enter_context(
                tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
            )
        )
        scratch = folder / "scratch"
        scratch.mkdir()
        uid = _claim_uid(self.held) if can_change_user() else None
        if uid is not None:
            for path, mode in ((folder, 0o710), (scratch, 0o1770)):
                os.chown(path, 0, uid)
                path.chmod(mode)
        copy = str(shutil.copytree(data, folder / "data")) if data else None
        self.settings = {"uid": uid, "container": False, "paths": paths, "data": copy}
        module = "supervisor" if hasattr(os, "fork") else "solo"
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
        environment |= {"PATH": _search_path(tools), "LANG": "C.UTF-8"}
        environment.setdefault("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
        environment |= dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), str(scratch))
        # The package's folder goes last, so that nothing beside it can shadow the standard library.
        start = (
            f"import sys; sys.path.append({str(PACKAGE.parent)!r}); "
            f"from grader.runner.{module} import main; sys.path.pop(); main()"
        )
        self._process = subprocess.Popen(
            [executable, "-S", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=environment,
            start_new_session=True,
        )
        # Pipes on Windows cannot be read with a time limit, but a queue can.
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        if sys.platform == "win32":
            threading.Thread(target=self._read, daemon=True).start()

    def send(self, data: bytes) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(data)
            self._process.stdin.flush()
        except ValueError as error:  # closed by another thread
            raise BrokenPipeError from error

    def receive(self, timeout: float) -> bytes:
        assert self._process.stdout
        if sys.platform == "win32":
            with contextlib.suppress(queue.Empty):
                return self._chunks.get(timeout=timeout)
        elif is_readable(pipe := self._process.stdout.fileno(), timeout):
            return os.read(pipe, 1 << 16)
        raise GraderFault("The local sandbox stopped answering. Run this again.")

    def hang_up(self) -> None:
        """The supervisor ends when its input does. Any thread may call this."""
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def close(self) -> None:
        assert self._process.stdout
        self.hang_up()
        if sys.platform != "win32":
            self._process.stdout.close()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        with contextlib.suppress(RecursionError):  # folders nested past what Python can remove
            self.held.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            while chunk := os.read(stream.fileno(), 1 << 16):
                self._chunks.put(chunk)
        self._chunks.put(b"")


class LocalSandbox:
    """Starts local supervisors. With `packages`, student code sees those of this Python."""

    def __init__(
        self,
        data: Path | None = None,
        packages: bool = False,
        first: Path | None = None,
        python: Interpreter = OWN_PYTHON,
        tools: Path | None = None,
    ) -> None:
        """`tools` is a folder of programs to search before the user's PATH."""
        self.data = data
        self._tools = tools
        self._paths = [p for p in sys.path if packages and p.endswith("-packages")]
        self._paths[:0] = [str(first)] if first else []  # where pip has put them, if we ran it
        if common := common_library_folder():
            self._paths.append(str(common))
        self._closed = False
        self._channels: set[LocalChannel] = set()  # those that are open
        self._executable = python.executable
        self.python = python.version
        files = sorted(path for path in data.rglob("*") if path.is_file()) if data else []
        contents = [(p.relative_to(data or "").as_posix(), p.read_bytes().hex()) for p in files]
        folders = filter(os.path.isdir, self._paths)
        installed = [sorted({*os.listdir(folder)} - {"__pycache__"}) for folder in folders]
        self.identity = "local:" + digest(python.build, contents, installed)[:16]

    def start(self) -> LocalChannel:
        self.check()
        try:
            channel = LocalChannel(self.data, self._paths, self._executable, self._tools)
        except OSError as error:
            raise GraderFault(f"The local sandbox could not start: {error}") from error
        self._channels.add(channel)
        channel.held.callback(self._channels.discard, channel)
        return channel

    def check(self) -> None:
        if self._closed:
            raise GraderFault("The run was interrupted.")

    def close(self) -> None:
        self._closed = True
        for channel in self._channels.copy():
            channel.hang_up()
