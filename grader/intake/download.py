"""Recognises each source's layout, and gathers the attempts of each student.

Every command that takes submissions calls `open_downloads`, on the host. A layout is the way in
which an LMS, or a person, has named and arranged the students' files.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from grader.errors import InputError
from grader.intake import plain
from grader.intake.attempt import DownloadedAttempt, SortedDownload, stray
from grader.intake.gradescope import by_gradescope
from grader.intake.layouts import by_lms
from grader.marking.handed_in.archives import DAMAGE, Archives, Refused, open_download
from grader.marking.handed_in.tree import Node, on_disk
from grader.marking.handed_in.wanted_files import WantedFiles
from grader.model.suite import digest

MAX_WRAPPERS = 4  # folders that hold nothing but the download
MAX_ID = 100  # bytes


@dataclass(frozen=True)
class Download:
    """One source, sorted by who sent what."""

    path: Path
    layout: str
    attempts: dict[str, list[DownloadedAttempt]]  # by their sender's key, the earliest first
    strays: list[tuple[str, str]]  # what belongs to nobody, and why


@contextmanager
def open_downloads(
    sources: Sequence[Path], wanted: WantedFiles, skip: Path | None = None
) -> Iterator[list[Download]]:
    """Sort each source into attempts. Their files can be read until the `with` block ends.

    `skip` is a folder to leave out, such as the output folder. Raises InputError for a source that
    holds no submissions.
    """
    with ExitStack() as stack:
        downloads = []
        for source in dict.fromkeys(sources):
            found = _sort(source, wanted, skip, stack)
            if not found.attempts:
                names = ", ".join(name for name, _ in found.strays[:5]) or "nothing"
                raise InputError(
                    f"{source} holds no submissions: it has {names}. Give an LMS's download, or a "
                    f"folder with a folder, a zip or a Python file for each student."
                )
            by_key: dict[str, list[DownloadedAttempt]] = {}
            for attempt in sorted(found.attempts, key=_place_in_time):
                by_key.setdefault(attempt.key, []).append(attempt)
            downloads.append(Download(source, found.layout, by_key, found.strays))
        yield downloads


def new_sender_ids(downloads: Sequence[Download], known: Mapping[str, str]) -> dict[str, str]:
    """An id for each sender's key that is not `known`. No two differ only in letter case.

    An id comes from the download alone, so that a roster given later changes no file's name.
    """
    attempts: dict[str, list[DownloadedAttempt]] = {}
    for download in downloads:
        for key, theirs in download.attempts.items():
            if key not in known:
                attempts.setdefault(key, []).extend(theirs)
    # The earliest name, so that a student who changes theirs keeps their id.
    ids = {key: file_name(min(each, key=_place_in_time).label) for key, each in attempts.items()}
    taken = Counter(id.casefold() for id in (*ids.values(), *known.values()))
    for key, id in ids.items():
        if taken[id.casefold()] > 1:
            ids[key] = f"{id}-{digest(key)[:6]}"
    return ids


def _sort(source: Path, wanted: WantedFiles, skip: Path | None, stack: ExitStack) -> SortedDownload:
    """Find the source's layout, looking inside folders that only wrap the download."""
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
    outer_clutter: list[tuple[str, str]] = []
    for _ in range(MAX_WRAPPERS):
        nodes = folder.inside()
        found = by_gradescope(nodes) or by_lms(nodes)
        if not found and plain.is_class(nodes, wanted):
            found = plain.by_entry(folder, wanted)
        if found:
            return replace(found, strays=outer_clutter + found.strays)
        kept_nodes = [node for node in nodes if not node.clutter]
        if len(kept_nodes) != 1 or not kept_nodes[0].children:
            break
        folder = kept_nodes[0]
        outer_clutter += [stray(node) for node in nodes if node.clutter]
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


def _place_in_time(attempt: DownloadedAttempt) -> float:
    return attempt.time.timestamp() if attempt.time else 0.0


def file_name(label: str) -> str:
    """The label, made safe as a file's name on every system."""
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", label).strip(". ") or "_"
    if len(safe.encode()) > MAX_ID:
        return f"{safe.encode()[: MAX_ID - 7].decode(errors='ignore')}-{digest(label)[:6]}"
    if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", safe, re.I):  # Windows' names for devices
        return safe + "_"
    return safe
