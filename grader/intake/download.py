"""Recognises each source's layout, and gathers the attempts of each student.

Every command that takes submissions calls `open_downloads`, on the host. A layout is the way in
which an LMS, or a person, has named and arranged the students' files.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from grader.errors import InputError
from grader.intake import plain
from grader.intake.attempt import Attempt, SortedDownload, stray
from grader.intake.gradescope import by_gradescope
from grader.intake.layouts import by_lms
from grader.marking.handed_in.archives import DAMAGE, Archives, Refused, open_download
from grader.marking.handed_in.tree import Node, on_disk
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.suite import digest

MAX_WRAPPERS = 4  # folders that hold nothing but the download
MAX_ID = 100  # bytes


@dataclass(frozen=True)
class Student:
    id: str  # from the download alone, so that a roster given later changes no file's name
    attempts: tuple[Attempt, ...]  # the earliest first
    group: str = ""  # if the attempts are those of a whole group

    @property
    def name(self) -> str:
        return self.attempts[-1].name

    @property
    def ids(self) -> dict[str, str]:
        return dict(self.attempts[-1].ids)


@dataclass(frozen=True)
class Download:
    layouts: tuple[tuple[Path, str], ...]
    students: tuple[Student, ...]
    strays: tuple[tuple[str, str], ...]


@contextmanager
def open_downloads(
    sources: Sequence[Path], wanted: WantedFiles, skip: Path | None = None
) -> Iterator[Download]:
    """No student's file has been read yet. They can be until the context ends."""
    with ExitStack() as stack:
        found = [(source, _sort(source, wanted, skip, stack)) for source in dict.fromkeys(sources)]
        by_key: dict[str, list[Attempt]] = {}
        for source, sorted_download in found:
            if not sorted_download.attempts:
                names = ", ".join(name for name, _ in sorted_download.strays[:5]) or "nothing"
                raise InputError(
                    f"{source} holds no submissions: it has {names}. Give an LMS's download, or a "
                    f"folder with a folder, a zip or a Python file for each student."
                )
            for attempt in sorted_download.attempts:
                by_key.setdefault(attempt.key, []).append(attempt)
        yield Download(
            tuple((source, sorted_download.layout) for source, sorted_download in found),
            _students(by_key),
            tuple(each for _, sorted_download in found for each in sorted_download.strays),
        )


def _sort(source: Path, wanted: WantedFiles, skip: Path | None, stack: ExitStack) -> SortedDownload:
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    top = file = on_disk(source, skip)
    if file.open and file.name.lower().endswith(".zip"):
        try:
            top = replace(open_download(file, stack), name=plain.stem(file.name))
        except (Refused, *DAMAGE) as error:
            raise InputError(f"{source} cannot be opened as a zip: {error}.") from error
    if not top.children:
        owner = source.resolve().parent.name if wanted.is_named(top.name) else plain.stem(top.name)
        return by_lms([top]) or plain.one_submission(owner, [top], top.name)
    entries = [node for node in top.inside() if not node.clutter]
    if entries and all(map(_is_lms_zip, entries)):
        raise InputError(
            f"{source} holds downloads. Give {entries[0].name} itself, and any others."
        )
    folder = top
    passed: list[tuple[str, str]] = []
    for _ in range(MAX_WRAPPERS):
        nodes = folder.inside()
        found = by_gradescope(nodes) or by_lms(nodes)
        if not found and plain.is_class(nodes, wanted):
            found = plain.by_entry(folder, wanted)
        if found:
            return replace(found, strays=passed + found.strays)
        real = [node for node in nodes if not node.clutter]
        if len(real) != 1 or not real[0].children:
            break
        folder, passed = real[0], passed + [stray(node) for node in nodes if node.clutter]
    if found := by_lms([top]):  # one student's folder, taken out of a download
        return found
    if file.open and (folder is not top or plain.is_one_submission(top.inside(), wanted)):
        return plain.one_submission(top.name, [file], file.name)
    if plain.is_one_submission(top.inside(), wanted):
        return plain.one_submission(top.name, top.inside(), top.name)
    return plain.by_entry(top, wanted)


def _is_lms_zip(node: Node) -> bool:
    if node.open and node.name.lower().endswith(".zip"):
        with suppress(Refused, *DAMAGE), Archives() as archives:
            found = by_lms(archives.unpack(node).inside())
            return bool(found and len({attempt.key for attempt in found.attempts}) > 1)
    return False


def _students(by_key: dict[str, list[Attempt]]) -> tuple[Student, ...]:
    ordered = {key: in_order(attempts) for key, attempts in by_key.items()}
    # The earliest name, so that a student who changes theirs keeps their id.
    ids = {key: file_name(attempts[0].label) for key, attempts in ordered.items()}
    taken = Counter(id.casefold() for id in ids.values())
    students = []
    for key, id in ids.items():
        if taken[id.casefold()] > 1:
            id = f"{id}-{digest(key)[:6]}"
        students.append(Student(id, ordered[key]))
    return tuple(sorted(students, key=lambda student: student.id))


def in_order(attempts: list[Attempt]) -> tuple[Attempt, ...]:
    return tuple(
        sorted(attempts, key=lambda a: (a.time is not None, a.time and a.time.timestamp()))
    )


def file_name(label: str) -> str:
    """The label, made safe as a file's name on every system."""
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", label).strip(". ") or "_"
    if len(safe.encode()) > MAX_ID:
        return f"{safe.encode()[: MAX_ID - 7].decode(errors='ignore')}-{digest(label)[:6]}"
    if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", safe, re.I):  # Windows' names for devices
        return safe + "_"
    return safe
