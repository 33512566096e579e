"""The working folder of a case: how it starts, and how it is emptied afterwards.

The supervisor calls this, inside the sandbox.
"""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Mapping

from grader.runner.messages import Job

MAX_LINKS = 1000  # in the subfolders of the data, which are listed after each case
_SHARED = 0o1777  # anyone may add a file, but remove only their own
# What else a container's processes can leave behind. Each listing has one line of headings.
IPC_LISTINGS = ("/proc/sysvipc/shm", "/proc/sysvipc/msg", "/proc/sysvipc/sem")
SHARED_FOLDERS = ("/dev/shm", "/dev/mqueue")


class Scratch:
    """The current folder, holding the job's source files and links to the assignment's data."""

    def __init__(self, job: Job) -> None:
        data, self._container = job.surroundings.data, job.surroundings.container
        self._root = os.getcwd()
        self._folders = [self._root]  # in which a case can write
        if self._container:
            os.chmod(".", _SHARED)  # some runtimes give a tmpfs the mode of the folder under it
            self._folders += filter(os.path.isdir, SHARED_FOLDERS)
        self._folders += link_data(data, self._root) if data else []
        self._given = set(self._entries())
        sources = {**job.files, **job.provided}
        self.add({name: text.encode(errors="replace") for name, text in sources.items()}, 0o444)

    def add(self, files: Mapping[str, bytes], mode: int = 0o555) -> None:
        """Write files that every case finds, and that none can change."""
        for name, content in files.items():
            *folders, last = name.split("/")
            # Python's modules are imported from memory, so a full disk costs them only `__file__`.
            with contextlib.suppress(OSError):
                path = os.path.join(self._make_folders(folders), last)
                with open(path, "xb") as file:
                    self._given.add(path)
                    file.write(content)
                os.chmod(path, mode)

    def leftovers(self) -> list[str]:
        """What cases have written."""
        return [path for path in self._entries() if path not in self._given]

    def _entries(self) -> list[str]:
        paths = []
        for folder in self._folders:
            with contextlib.suppress(FileNotFoundError):  # where a case is able to remove it
                paths += [os.path.join(folder, name) for name in os.listdir(folder)]
        return paths

    def read_leftovers(self) -> dict[str, bytes]:
        """The ordinary files among them, by name. No process of a case may be alive."""
        files, waiting = {}, [p for p in self.leftovers() if p.startswith(self._root + os.sep)]
        while waiting:
            path = waiting.pop()
            with contextlib.suppress(OSError):
                mode = os.lstat(path).st_mode
                if stat.S_ISDIR(mode):
                    waiting += [os.path.join(path, name) for name in os.listdir(path)]
                elif stat.S_ISREG(mode):
                    with open(path, "rb") as file:
                        files[os.path.relpath(path, self._root)] = file.read()
        return files

    def keep_leftovers(self) -> None:
        """Count what is there now as given. This is for systems that cannot protect it."""
        self._given.update(self.leftovers())

    def remove_given(self) -> bool:
        """Remove the job's own files. True if the folder is then empty."""
        with contextlib.suppress(OSError):
            for name in os.listdir(self._root):
                remove(os.path.join(self._root, name))
        return not os.listdir(self._root)

    def _make_folders(self, steps: list[str]) -> str:
        path = self._root
        for step in steps:
            path = os.path.join(path, step)
            if path not in self._folders:
                os.mkdir(path)  # which fails on a link to the assignment's data, as it should
                os.chmod(path, _SHARED)
                self._folders.append(path)
                self._given.add(path)
        return path

    def holds_ipc(self) -> bool:
        """Whether System V objects remain. Only a new container is rid of those."""
        for listing in filter(os.path.exists, IPC_LISTINGS if self._container else ()):
            with open(listing, "rb") as lines:
                if len(lines.readlines(4096)) > 1:
                    return True
        return False


def link_data(data: str, root: str) -> list[str]:
    """Link the assignment's data into a folder. The result is the subfolders that have been made.

    They are real folders, so that a case can put files beside the data. Past MAX_LINKS, a
    subfolder is itself a link. Whatever the folder holds already is left as it is.
    """
    made, room, waiting = [], MAX_LINKS, [(data, root)]
    for source_folder, folder in waiting:
        for name in sorted(os.listdir(source_folder)):
            source, path = os.path.join(source_folder, name), os.path.join(folder, name)
            if not os.path.isdir(source):
                _link(source, path)
            elif os.path.isdir(path):
                waiting.append((source, path))
            elif (count := len(os.listdir(source))) <= room and not os.path.lexists(path):
                room -= count
                os.mkdir(path)
                os.chmod(path, _SHARED)
                made.append(path)
                waiting.append((source, path))
            else:
                _link(source, path)
    return made


def _link(source: str, path: str) -> None:
    if os.path.lexists(path):
        return
    try:
        os.symlink(source, path)
    except OSError:  # Windows lets few users make links
        import shutil

        (shutil.copytree if os.path.isdir(source) else shutil.copy)(source, path)


def make_readable(path: str) -> None:
    if not os.path.islink(path):
        os.chmod(path, 0o755)
        for name in os.listdir(path) if os.path.isdir(path) else ():
            make_readable(os.path.join(path, name))


def remove(path: str) -> None:
    """Remove a file or folder, even one that its owner made unreadable."""
    if os.path.islink(path) or not os.path.isdir(path):
        os.unlink(path)
        return
    os.chmod(path, 0o700)
    for name in os.listdir(path):
        remove(os.path.join(path, name))
    os.rmdir(path)
