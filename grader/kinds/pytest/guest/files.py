"""Keeps the test's working folder and the submission's alike, so that they can pass files."""

from __future__ import annotations

import contextlib
import io
import json
import os
import re
import sys
import time
from collections.abc import Collection
from functools import partial
from importlib.machinery import all_suffixes
from typing import Any, NamedTuple

from grader.runner.scratch import remove

TEMPORARY = "grader-tmp"  # the folder, in the working one, that holds a test's tmp_path
MAX_FILE = 100 << 20
MAX_WRITTEN = 200 << 20  # for one message, which could name the same bytes many times
MAX_ENTRIES = 500
_SMALL = 1 << 14  # a file's time can miss a quick rewrite, so small ones are read each time
_TICK_SECONDS = 0.03  # longer than a step of the clock with which Linux stamps files
# Tests patch these. freezegun even replaces them in other modules, but not inside a partial.
_STAT, _CLOCK = os.stat, partial(time.monotonic)
_CODE = (*all_suffixes(), ".pth")
FOLDER = "/"
_REST_OF_PATH = r'((?:[^"\\]|\\\\|\\u)*)'  # in a JSON string, up to a quote or a control character

Content = bytes | str | None  # a file's bytes, or FOLDER, or None if it has gone
Changes = list[tuple[str, Content]]


class PathInJson:
    """Writes `mark` for a folder in a message, since the other side has it in another place.

    Paths travel with forward slashes, so a folder on Windows is known in either spelling.
    """

    def __init__(self, folder: str, mark: str) -> None:
        self._separator = r"\\" if "\\" in folder else "/"  # as JSON writes it
        steps = [json.dumps(step)[1:-1] for step in re.split(r"[\\/]", folder)]
        self._folder, self._mark = self._separator.join(steps), mark
        self._on_windows = r"(?:/|\\\\)".join(map(re.escape, steps))

    def marked(self, text: str) -> str:
        if self._separator == "/":
            return text.replace(self._folder, self._mark)
        pattern = self._on_windows + _REST_OF_PATH
        return re.sub(pattern, lambda path: self._mark + path[1].replace(r"\\", "/"), text)

    def restored(self, text: str) -> str:
        if self._separator == "/":
            return text.replace(self._mark, self._folder)
        pattern = re.escape(self._mark) + _REST_OF_PATH
        return re.sub(pattern, lambda path: self._folder + path[1].replace("/", r"\\"), text)


class _Listing(NamedTuple):
    folders: list[str]
    files: list[str]
    stamp: tuple[int, int]  # the folder's inode, and when it last changed
    first_seen: float  # when the folder was first found to have that stamp
    is_settled: bool  # it was read so much later that any further change must change the stamp


class Mirror:
    """One side's folder. Links, files over MAX_FILE and the `apart` paths are left alone."""

    def __init__(self, root: str, apart: Collection[str] = ()) -> None:
        self.root, self.apart = os.path.realpath(root), apart
        self.seen: dict[str, Any] = {}
        self._listings: dict[str, _Listing] = {}

    def scan(self) -> dict[str, Any]:
        """By each path: FOLDER, or a small file's bytes, or a large one's size and time."""
        found: dict[str, Any] = {}
        folders, listings = [""], {}
        for folder in folders:
            with contextlib.suppress(OSError):
                listing = listings[folder] = self._listing(folder)
                for name in listing.folders[: MAX_ENTRIES - len(found)]:
                    found[name] = FOLDER
                    folders.append(f"{name}/")
                for name in listing.files:
                    if len(found) >= MAX_ENTRIES:
                        break
                    stat = _STAT(f"{self.root}/{name}")
                    if stat.st_size <= _SMALL:
                        found[name] = self.read(name)
                    elif stat.st_size <= MAX_FILE:
                        found[name] = stat.st_size, stat.st_mtime_ns
        self._listings = listings
        return found

    def _listing(self, folder: str) -> _Listing:
        """Every message needs this, so a folder is listed again only if it may have changed."""
        path = f"{self.root}/{folder}"
        stat, last = _STAT(path), self._listings.get(folder)
        stamp = stat.st_ino, stat.st_ctime_ns
        if last and last.stamp == stamp and last.is_settled:
            return last
        now = _CLOCK()
        first_seen = last.first_seen if last and last.stamp == stamp else now
        has_fine_times = sys.platform == "linux" and stat.st_ctime_ns % 10**9 != 0
        is_settled = has_fine_times and now - first_seen > _TICK_SECONDS
        listing = _Listing([], [], stamp, first_seen, is_settled)
        with os.scandir(path) as entries:
            for entry in entries:
                name = folder + entry.name
                if entry.is_symlink() or name in self.apart:
                    continue
                if entry.is_dir():
                    listing.folders.append(name)
                elif entry.is_file():
                    listing.files.append(name)
        return listing

    def read(self, name: str) -> bytes:
        with io.FileIO(f"{self.root}/{name}") as file:
            return file.readall()

    def changes(self) -> Changes:
        before, self.seen = self.seen, self.scan()
        changed: Changes = [(name, None) for name in before if name not in self.seen]
        for name, now in self.seen.items():
            if before.get(name) != now:
                changed.append((name, self.read(name) if isinstance(now, tuple) else now))
        return changed

    def apply(self, changes: Changes) -> None:
        """Write what may be written: nothing outside the folder, and nothing importable."""
        room = MAX_WRITTEN
        for name, content in changes:
            room -= len(content or "")
            if room < 0:
                break
            path = os.path.normpath(os.path.join(self.root, name))
            inside = path.startswith(self.root + os.sep) and os.path.realpath(path) == path
            name = path[len(self.root) + 1 :].replace(os.sep, "/")
            protected = any(
                f"{other}/".lower().startswith(f"{name}/".lower()) for other in self.apart
            )
            if not inside or protected or name.lower().rstrip(". ").endswith(_CODE):
                continue
            with contextlib.suppress(OSError):
                self._write(path, content)
        if changes:
            self.seen = self.scan()

    def _write(self, path: str, content: Content) -> None:
        if content is None:
            remove(path)
        elif isinstance(content, str):
            os.makedirs(path, exist_ok=True)
        else:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with io.FileIO(path, "w") as file:
                file.write(content)
