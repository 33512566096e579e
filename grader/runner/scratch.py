"""The working folder of a case: how it starts, and how it is emptied afterwards."""

from __future__ import annotations

import os

# What else a container's processes can leave behind. Each listing has one line of headings.
_IPC_LISTINGS = ("/proc/sysvipc/shm", "/proc/sysvipc/msg", "/proc/sysvipc/sem")
_SHARED_FOLDERS = ("/dev/shm", "/dev/mqueue")


class Scratch:
    """The current folder, holding only links to the assignment's data files."""

    def __init__(self, data: str | None, container: bool) -> None:
        self._container = container
        self._folders = [os.getcwd()]
        if container:
            os.chmod(".", 0o1777)  # some runtimes give a tmpfs the mode of the folder under it
            self._folders += filter(os.path.isdir, _SHARED_FOLDERS)
        self._data = set(os.listdir(data)) if data else set()
        for name in self._data:
            source = os.path.join(data or "", name)
            try:
                os.symlink(source, name)
            except OSError:  # Windows lets few users make links
                import shutil

                (shutil.copytree if os.path.isdir(source) else shutil.copy)(source, name)

    def leftovers(self) -> list[str]:
        return [
            os.path.join(folder, name)
            for folder in self._folders
            for name in os.listdir(folder)
            if folder != self._folders[0] or name not in self._data
        ]

    def holds_ipc(self) -> bool:
        """Whether System V objects remain. Only a new container is rid of those."""
        for listing in filter(os.path.exists, _IPC_LISTINGS if self._container else ()):
            with open(listing, "rb") as lines:
                if len(lines.readlines(4096)) > 1:
                    return True
        return False


def remove(path: str) -> None:
    """Remove a file or folder, even one that its owner made unreadable."""
    if os.path.islink(path) or not os.path.isdir(path):
        os.unlink(path)
        return
    os.chmod(path, 0o700)
    for name in os.listdir(path):
        remove(os.path.join(path, name))
    os.rmdir(path)
