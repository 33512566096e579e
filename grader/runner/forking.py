"""Forks a new worker for each case, from one that has done what all cases need.

It runs in that first worker, the origin, after student code, so nothing here is trusted.
`origin.py` is the supervisor's end. Memory is copied by the fork; this copies the rest.
"""

from __future__ import annotations

import contextlib
import fcntl
import gc
import os
import signal
import socket
import stat
import sys
from typing import NamedTuple


class _OpenFile(NamedTuple):
    descriptor: int
    path: str  # empty where the system does not say
    flags: int
    offset: int


def fork_on_request(root: str, control: socket.socket, requests: int, replies: int) -> None:
    """Return once in each new worker, with its own pipes in place of these. The origin stays."""
    signal.setitimer(signal.ITIMER_PROF, 0)
    written, opened = _written_files(root), _open_files()
    folder = root
    with contextlib.suppress(OSError):  # a cell may have removed the folder that it was in
        folder = os.getcwd()
    random = sys.modules.get("random")
    random_state = random.getstate() if random else None  # a fork seeds it anew
    gc.freeze()  # so that a new worker copies fewer pages
    control.send(b"ready")
    while True:
        _, pipes, _, _ = socket.recv_fds(control, 1, 2)
        if not pipes:
            os._exit(0)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if (pid := os.fork()) == 0:
            break
        for pipe in pipes:
            os.close(pipe)
        control.send(b"%d" % pid)
    os.setsid()
    control.close()
    for new, old in zip(pipes, (requests, replies), strict=True):
        os.dup2(new, old, inheritable=False)
        os.close(new)
    _write_again(written)
    _open_again(opened)
    with contextlib.suppress(OSError):
        os.chdir(folder)
    if random:
        random.setstate(random_state)


def _written_files(root: str) -> dict[str, bytes | None]:
    """What the origin wrote, with None for a folder. The supervisor removes it after each case."""
    found: dict[str, bytes | None] = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]  # libraries' caches
        found[folder] = None
        for path in (os.path.join(folder, name) for name in files):
            with contextlib.suppress(OSError):
                status = os.lstat(path)
                if stat.S_ISREG(status.st_mode) and status.st_mode & stat.S_IWUSR:
                    with open(path, "rb") as file:
                        found[path] = file.read()
    return found


def _write_again(written: dict[str, bytes | None]) -> None:
    for path, content in written.items():
        with contextlib.suppress(OSError):
            if content is None:
                os.mkdir(path)
            else:
                with open(path, "xb") as file:
                    file.write(content)


def _open_files() -> list[_OpenFile]:
    found = []
    for descriptor in range(3, 1024):
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                link = f"/proc/self/fd/{descriptor}"
                path = os.readlink(link) if os.path.islink(link) else ""
                flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
                offset = os.lseek(descriptor, 0, os.SEEK_CUR)
                found.append(_OpenFile(descriptor, path, flags, offset))
    return found


def _open_again(opened: list[_OpenFile]) -> None:
    """Forks share an open file and the place in it, so one case could move another's."""
    for file in opened:
        with contextlib.suppress(OSError):
            if os.path.isfile(file.path):
                new = os.open(file.path, file.flags)
                os.dup2(new, file.descriptor, inheritable=False)
                os.close(new)
            os.lseek(file.descriptor, file.offset, os.SEEK_SET)
