"""Grades downloads into an output folder. `grader grade` calls it.

`intake.py` and `fetching.py` add the work to the record, `runner.py` makes one submission's run,
`class_run.py` makes those that are missing, and `run.py` puts these steps in order.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from grader.course.folder import Assignment
from grader.errors import InputError
from grader.intake.download import open_downloads
from grader.record.class_files import read_class_files
from grader.record.folder import OutputFolder
from grader.record.inputs import InputPaths, refuse_missing
from grader.record.marker_files import sync_marker_files
from grader.record.opening import open_record, scratch_record
from grader.record.record import Record
from grader.workflows.grade.intake import Intake, check_folder, describe_students, take_in
from grader.workflows.grade.live_source import address_to_fetch, fetch, split_sources
from grader.workflows.grade.outline import draft_outline
from grader.workflows.grade.run import GradedClass, RunOptions, grade_class
from grader.workflows.progress import Notice, OnProgress, ignore_progress


def grade(
    assignment: Assignment,
    sources: Sequence[Path | str],
    out: Path,
    given: InputPaths,
    options: RunOptions,
    on_progress: OnProgress = ignore_progress,
) -> GradedClass:
    """Add the attempts in `sources` to the folder, and grade everyone whom it holds.

    A source is a download's path or an address. With none, the folder's own address is fetched.
    """
    folder, draft = OutputFolder(out), draft_outline(assignment)
    paths, address = split_sources(sources)
    refuse_missing(given)
    with (
        open_downloads(paths, draft.wanted, out) as downloads,
        closing(open_record(folder, create=bool(sources))) as record,
        folder.locked(),
    ):
        check_folder(record, draft, options.new_cases)
        folder.remove_partial_files()
        or_its_own = not (paths or options.forget or options.offline)
        if address := address_to_fetch(record, address, or_its_own):
            fetch(record, address, draft, given, on_progress)
        return grade_class(record, assignment, draft, downloads, given, options, on_progress)


def watch(
    assignment: Assignment,
    sources: Sequence[Path | str],
    out: Path,
    given: InputPaths,
    options: RunOptions,
    seconds: float,
    on_progress: OnProgress,
) -> None:
    """Answer each hand-in at the address, looking every so many `seconds`, until interrupted."""
    from grader.workflows.grade.watcher import Watcher  # slow to import

    paths, address = split_sources(sources)
    refusal = InputError("--watch needs an address in Moodle, Canvas or git, and no download.")
    if paths:
        raise refusal
    refuse_missing(given)
    with closing(open_record(OutputFolder(out), create=bool(address))) as record:
        check_folder(record, draft_outline(assignment), new_cases=True)
        if not (address := address_to_fetch(record, address, or_its_own=True)):
            raise refusal
        on_progress(Notice(f"Watching {address}. Press Ctrl-C to stop."))
        where = (options.sandbox, options.jobs)
        with closing(Watcher(record, assignment, address, given, *where, on_progress)) as watcher:
            watcher.run(seconds)


def preview(
    assignment: Assignment,
    sources: Sequence[Path | str],
    out: Path | None,
    given: InputPaths,
    forget: Sequence[Path | str] = (),
    offline: bool = False,
) -> list[str]:
    """Lines that say what `grade` would grade. Nothing is run or written."""
    with trial_intake(assignment, sources, out, given, forget, offline) as (record, intake):
        return [*record.take_notices(), *intake.summary, "", *describe_students(record)]


@contextmanager
def trial_intake(
    assignment: Assignment,
    sources: Sequence[Path | str],
    out: Path | None,
    given: InputPaths,
    forget: Sequence[Path | str] = (),
    offline: bool = True,
) -> Iterator[tuple[Record, Intake]]:
    """A copy of the folder's record, as it would be with these sources and files taken in."""
    draft = draft_outline(assignment)
    paths, address = split_sources(sources)
    refuse_missing(given)
    with (
        open_downloads(paths, draft.wanted, out) as downloads,
        scratch_record(OutputFolder(out) if out else None) as record,
        record.transaction(),
    ):
        check_folder(record, draft, new_cases=True)
        if address := address_to_fetch(record, address, not (paths or forget or offline)):
            fetch(record, address, draft, given, ignore_progress)
        intake = take_in(record, draft, downloads, read_class_files(record, given), forget)
        sync_marker_files(record, restore=False)
        if not (sources or address or forget or intake.students):
            raise InputError("Give a download, or --out with a folder that holds submissions.")
        yield record, intake
