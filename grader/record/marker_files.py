"""The markers' files, decisions/*.jsonl, which carry steps between copies of a folder.

A file only ever adds to the record. If it lacks steps that the record has, or has other words for
them, the record's stand, the file is written again, and the user is told.
"""

import base64
import codecs
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import InputError
from grader.files import write_atomically
from grader.gradebook.attempts import hash_of
from grader.gradebook.decisions.log import LogLine
from grader.model.text import counted
from grader.record.record import Record
from grader.record.upgrade.marker_lines import upgraded_line

MAX_BYTES = 200 << 20  # of one file
_CUT_SHORT = b" (cut short)"  # release 0.2.0 wrote this after a line that a crash had cut


@dataclass
class _FileRead:
    steps: list[str] = field(default_factory=list)  # the ids of its whole lines
    edited: list[int] = field(default_factory=list)  # lines that differ from the record
    is_cut: bool = False  # its last line is not whole


def record_step(record: Record, line: LogLine, check: Callable[[], None] = lambda: None) -> None:
    """Add a step to the record and its marker's file. The record is on disk when this returns.

    The file need not be: if a power cut shortens it, it is written again from the record.
    `check` sees the record with the step in it, and may raise to refuse it.
    """
    path = record.folder.marker_file(line.marker)
    with record.transaction():
        sync_marker_files(record)
        ids_before = record.decisions.with_action("id")
        record.decisions.add_step(line)
        if record.decisions.with_action("id") != ids_before:
            record.enrol()
        check()
        path.parent.mkdir(exist_ok=True)
        with path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            ending = file.read(1)  # an editor may have dropped the last line's
            file.write((b"" if ending in (b"", b"\n") else b"\n") + _as_bytes(line))
        record.database.query("REPLACE INTO marker_file VALUES (?, ?)", path.name, _signature(path))


def sync_marker_files(record: Record, restore: bool = True) -> None:
    """Take in the steps that the files have and the record lacks, and `restore` the reverse."""
    if _is_in_step(record):
        return
    with record.transaction():
        known = _known_signatures(record)
        assignment, read = record.outline.assignment, {}
        for path in _paths(record):
            if known.get(path.name) != _signature(path):
                read[path] = _read(record, path, assignment)
        record.enrol()
        record.bind_decisions()
        if restore:
            _restore(record, read, known)
            record.database.query("DELETE FROM marker_file")
            signatures = [(path.name, _signature(path)) for path in _paths(record)]
            record.database.for_each("INSERT INTO marker_file VALUES (?, ?)", signatures)


def _is_in_step(record: Record) -> bool:
    known = _known_signatures(record)
    return known == {path.name: _signature(path) for path in _paths(record)}


def _known_signatures(record: Record) -> dict[str, str]:
    return dict(record.database.query("SELECT name, signature FROM marker_file"))


def _paths(record: Record) -> list[Path]:
    return sorted(record.folder.decisions.glob("[!.]*.jsonl"))


def _signature(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _read(record: Record, path: Path, assignment: str) -> _FileRead:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is larger than {MAX_BYTES >> 20} MB: it cannot be a marker's file."
        )
    found = _FileRead()
    texts = path.read_bytes().removeprefix(codecs.BOM_UTF8).split(b"\n")
    for number, text in enumerate(texts, 1):
        if not text.strip() or text.rstrip().endswith(_CUT_SHORT):
            continue
        try:
            line = _parse(text)
        except ValueError as error:
            if number == len(texts):
                found.is_cut = True
                break
            raise InputError(
                f"{path}, line {number} is damaged, or from a newer grader than this one. Upgrade "
                "the grader, or get that file again from its marker. If you delete the file, it "
                "is written again with the steps that this folder has had."
            ) from error
        if line.assignment != assignment:
            raise InputError(
                f"{path}, line {number} is about {line.assignment}, not {assignment}. "
                "Move that file to the other assignment's folder."
            )
        known = record.decisions.line(line.id, assignment)
        if known is None:
            record.decisions.add_step(line)
        elif known != line:
            found.edited.append(number)
        found.steps.append(line.id)
    return found


def _parse(text: bytes) -> LogLine:
    line = upgraded_line(LogLine.model_validate_json(text))
    attached = {hash_of(base64.b64decode(content)) for content in line.attachments.values()}
    for decision in line.decisions:
        if decision.action == "repair" and decision.attachment not in attached:
            raise ValueError("the file of a repair is missing")
    return line


def _restore(record: Record, read: dict[Path, _FileRead], known: dict[str, str]) -> None:
    """Write again each file that lacks steps of its marker's, or that has altered any."""
    expected: dict[Path, list[str]] = {path: [] for path in read}
    for marker, steps in record.decisions.steps_by_marker().items():
        expected.setdefault(record.folder.marker_file(marker), []).extend(steps)
    for path, steps in expected.items():
        found = read.get(path)
        if found is None and path.exists():  # it is unchanged, but another file may have had more
            found = _read(record, path, record.outline.assignment)
        found = found or _FileRead()
        held = set(found.steps)
        missing = [step for step in steps if step not in held]
        if not (missing or found.edited or found.is_cut):
            continue
        was_changed = path.name in known and (path in read or not path.exists())
        if notice := _what_was_wrong(path, found, len(missing) if was_changed else 0):
            record.notices.append(notice + _put_aside(record, path, found))
        lines = (
            record.decisions.line(id, record.outline.assignment) for id in found.steps + missing
        )
        write_atomically(path, b"".join(_as_bytes(line) for line in lines if line))


def _what_was_wrong(path: Path, found: _FileRead, lost: int) -> str:
    faults = []
    if lost:
        faults.append(f"lacked {counted(lost, 'step')} that it had before")
    if found.edited:
        faults.append(f"was edited in line {', '.join(map(str, found.edited[:10]))}")
    if found.is_cut:
        faults.append("ended in half a line, so get it again if it came from another copy")
    if not faults:
        return ""
    return (
        f"{path} {' and '.join(faults)}. Every decision that this folder had still stands, and "
        "the file was written again. To change a decision, use `grader review`."
    )


def _put_aside(record: Record, path: Path, found: _FileRead) -> str:
    """Keep a file that holds anything which the record does not."""
    if not (found.edited or found.is_cut):
        return ""
    content = path.read_bytes()
    kept = record.folder.history / f"{path.stem}-{hash_of(content)[:8]}.jsonl"
    write_atomically(kept, content)
    return f" The file as it was found is {kept}."


def _as_bytes(line: LogLine) -> bytes:
    body = line.model_dump_json(exclude_defaults=True)
    return f'{{"format_version":{line.format_version},{body[1:]}\n'.encode()
