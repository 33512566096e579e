"""Opens the record of an output folder. An older folder is upgraded first."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grader.errors import InputError
from grader.record.database import Database
from grader.record.folder import OutputFolder
from grader.record.marker_files import sync_marker_files
from grader.record.record import Record
from grader.record.upgrade import old_folder


def open_record(folder: OutputFolder, create: bool = False) -> Record:
    """The record, with any new steps of the markers' files in it. The caller closes it."""
    folder.refuse_a_file()
    notices = []
    if not folder.record.exists():
        is_old = old_folder.is_old(folder)
        if not is_old and not create:
            raise InputError(_why_there_is_none(folder))
        with folder.locked():
            if not folder.record.exists():
                notices = _make(folder, is_old)
    record = Record(folder, Database(folder.record))
    try:
        record.database.check()
        old_folder.clear_away(folder)
        record.notices += notices
        if record.settings.outline.get():
            sync_marker_files(record)
    except BaseException:
        record.close()
        raise
    return record


@contextmanager
def scratch_record(folder: OutputFolder | None) -> Iterator[Record]:
    """A copy of the folder's record, or an empty one. Nothing in the folder is written."""
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        folder = folder or OutputFolder(Path(scratch))
        folder.refuse_a_file()
        with closing(Record(folder, Database(Path(scratch, "copy.sqlite")))) as record:
            if folder.record.exists():
                with closing(Database(folder.record)) as original:
                    original.check()
                    original.copy_to(record.database)
            else:
                record.database.create_tables()
                if old_folder.is_old(folder):
                    _upgrade()(record)
                    record.take_notices()
            yield record


def _make(folder: OutputFolder, is_old: bool) -> list[str]:
    """The record appears whole or not at all, so after a kill this starts again."""
    partial = folder.cache.with_name("new-record.sqlite")
    for path in partial.parent.glob(f"{partial.name}*"):
        path.unlink()
    with closing(Record(folder, Database(partial))) as record:
        record.database.create_tables()
        if is_old:
            _upgrade()(record)
            backup = old_folder.back_up(folder)
            record.notices.insert(
                0,
                f"{folder.root} was upgraded, and now keeps its marks in {folder.record.name}. "
                f"The folder as it was is in {backup}.",
            )
    os.replace(partial, folder.record)
    return record.notices


def _upgrade() -> Callable[[Record], None]:
    from grader.record.upgrade.carrying import carry_into  # seldom needed, and slow to import

    return carry_into


def _why_there_is_none(folder: OutputFolder) -> str:
    if folder.class_results.exists():
        return (
            f"{folder.record} is missing. Put back a copy from a backup, or grade the downloads "
            "again, which reads the markers' files and the adjustments into a new one."
        )
    return f"{folder.root} is not a folder that `grader grade` wrote: it has no record.sqlite."
