"""Chooses a run's LMS or git source, and fetches from it if there is one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.live_class import username_kind
from grader.gradebook.outline import Outline
from grader.gradebook.roster import read_roster
from grader.intake.live.addresses import is_address, parse_address
from grader.model.text import counted, printable
from grader.record.inputs import InputPaths, input_paths, read_listed_files
from grader.record.record import Record
from grader.workflows.progress import Caution, Notice, OnProgress


def split_sources(sources: Sequence[Path | str]) -> tuple[list[Path], str]:
    """The downloads, and the address if there is one."""
    paths, addresses = [], set()
    for source in sources:
        if isinstance(source, str) and is_address(source):
            addresses.add(str(parse_address(source)))
        else:
            paths.append(Path(source))
    if len(addresses) > 1:
        raise InputError("Give one address. A folder takes its work from one assignment.")
    return paths, min(addresses, default="")


def address_to_fetch(record: Record, given: str, or_its_own: bool) -> str:
    """Empty if there is nothing to fetch from."""
    live = record.settings.live_class.get()
    if live and given not in ("", live.address) and _has_work_from(record, live.address):
        raise InputError(
            f"{record.folder.root} takes its work from {live.address}. Give another --out, or "
            "first take that work out with --forget and that address."
        )
    return given or (live.address if live and or_its_own else "")


def _has_work_from(record: Record, address: str) -> bool:
    everyone = [sender.id for sender in record.attempts.senders()]
    return any(attempt.source == address for attempt in record.attempts.of(everyone))


def fetch(
    record: Record, address: str, draft: Outline, given: InputPaths, on_progress: OnProgress
) -> None:
    # These import the libraries for HTTP and the keyring, which are slow to load.
    from grader.workflows.grade.fetching import Fetcher
    from grader.workflows.systems import open_source

    paths = input_paths(record, given)
    source = open_source(address, read_listed_files(record, paths))
    if source.system == "git" and paths.roster and paths.roster.is_file():
        for row in _rows_without_a_username(paths.roster):
            on_progress(Caution(f"{row} has no username, so no repository was looked for."))
    added = Fetcher(record, source, draft.wanted, on_progress).fetch_all()
    on_progress(Notice(f"{address}: {counted(added, 'new attempt')}"))


def _rows_without_a_username(path: Path) -> Iterator[str]:
    roster = read_roster(path)
    kind, named = username_kind(roster.people.values()), set()
    for line, person in roster.people.items():
        if kind in person.ids:
            named.update(roster.lines[line])
    for line, cells in roster.sheet.rows.items():
        if line not in named:
            yield printable(f"{path}, line {line} ({' '.join(filter(None, cells))})", 200)
