"""Tells an old output folder from a new one, backs it up, and clears away what has been moved."""

import json
import os
import shutil
import zipfile
from pathlib import Path

from grader.errors import InputError
from grader.record.database import FORMAT_VERSION
from grader.record.folder import OutputFolder

# What the record takes over. The outline goes last, and shows that the rest may be left.
_MOVED = ("work", "documents", "outline.json")
_BACKED_UP = (
    *_MOVED,
    *("class.json", "grades.csv", "index.html", "inputs.json", "intake.txt"),
    *("results", "reports", "staff", "decisions"),
)


def is_old(folder: OutputFolder) -> bool:
    """Ask this only of a folder with no record."""
    path = folder.class_results
    if not path.is_file():
        return False
    try:
        version = int(json.loads(path.read_bytes()).get("format_version", 1))
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged, and the folder has no {folder.record.name}. Put back a copy, or "
            "delete that file and grade the whole class again."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} is from a newer grader than this one. Upgrade the grader.")
    return version < FORMAT_VERSION


def back_up(folder: OutputFolder) -> Path:
    """The zip is whole, and on the disk, before it has its name."""
    backup, partial = _backup(folder), folder.cache.with_name("backup.partial")
    with partial.open("wb") as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            tops = [folder.root / name for name in _BACKED_UP]
            for top in (*tops, *folder.root.glob("adjustments*")):
                for path in (top, *sorted(top.rglob("*"))):
                    if path.is_file():
                        archive.write(path, path.relative_to(folder.root))
        file.flush()
        os.fsync(file.fileno())
    folder.history.mkdir(exist_ok=True)
    os.replace(partial, backup)
    return backup


def clear_away(folder: OutputFolder) -> None:
    """Remove the second copies of what the record holds. A kill may have left some."""
    if (folder.root / _MOVED[-1]).exists() and _backup(folder).is_file():
        for name in _MOVED[:-1]:
            shutil.rmtree(folder.root / name, ignore_errors=True)
        (folder.root / _MOVED[-1]).unlink(missing_ok=True)


def _backup(folder: OutputFolder) -> Path:
    return folder.history / "before-upgrade.zip"
