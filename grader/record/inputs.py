"""The files besides the submissions that bear on marks: the roster, the policy and the teams.

The record keeps what they said and where they are, so a regrade reads them again unasked, and can
do without one that is gone. inputs.json shows their paths, and may be edited.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from grader.errors import InputError
from grader.files import read_text, write_atomically
from grader.gradebook.live_class import class_list_with
from grader.gradebook.policy import Policy
from grader.gradebook.roster import read_roster
from grader.gradebook.students import ClassList
from grader.gradebook.teams.listing import read_teams
from grader.record.record import Record
from grader.results import InputsFile
from grader.tables import load_toml


@dataclass(frozen=True)
class InputPaths:
    roster: Path | None = None
    policy: Path | None = None
    adjustments: tuple[Path, ...] = ()
    teams: Path | None = None


def input_paths(record: Record, given: InputPaths | None = None) -> InputPaths:
    """The `given` paths, and for the rest those that earlier runs were given."""
    folder, given = record.folder, given or InputPaths()
    stored = record.settings.inputs.get() or InputsFile()
    if folder.inputs.exists():
        try:
            stored = InputsFile.model_validate_json(read_text(folder.inputs))
        except ValidationError as error:
            raise InputError(
                f"{folder.inputs} is damaged, or from a newer grader than this one. If you delete "
                "it, it is written again."
            ) from error

    def recalled(path: str | None) -> Path | None:
        return folder.path_from(path) if path else None

    inside = sorted(path for path in folder.root.glob("*") if _is_adjustments(path))
    adjustments = [*inside, *map(folder.path_from, stored.adjustments), *given.adjustments]
    return InputPaths(
        roster=given.roster or recalled(stored.roster),
        policy=given.policy or recalled(stored.policy),
        adjustments=tuple({path.resolve(): path for path in adjustments}.values()),
        teams=given.teams or recalled(stored.groups),
    )


def refuse_missing(given: InputPaths) -> None:
    for path in (given.roster, given.policy, given.teams, *given.adjustments):
        if path and not path.is_file():
            raise InputError(f"{path} is not a file.")


def read_policy(record: Record, paths: InputPaths) -> Policy | None:
    if paths.policy is None:
        return None
    if paths.policy.is_file():
        live = record.settings.live_class.get()
        from_the_lms: dict[str, object] = {}
        if live and live.listing.due:
            from_the_lms["due"] = live.listing.due
        if live and live.listing.timezone:
            from_the_lms["timezone"] = live.listing.timezone
        return load_toml(paths.policy, Policy, from_the_lms)
    note_gone(record, paths.policy)
    return record.settings.policy.get()


def read_class_list(record: Record, paths: InputPaths) -> ClassList:
    """From the files, and from the folder's LMS as it was last read."""
    return class_list_with(read_listed_files(record, paths), record.settings.live_class.get())


def read_listed_files(record: Record, paths: InputPaths) -> ClassList:
    earlier, found = record.settings.class_list.get() or ClassList(), ClassList()
    if paths.roster and paths.roster.is_file():
        found = ClassList(str(paths.roster), dict(read_roster(paths.roster).people))
    elif paths.roster:
        note_gone(record, paths.roster)
        found = ClassList(earlier.roster_file, earlier.roster)
    if paths.teams and paths.teams.is_file():
        members = tuple(read_teams(paths.teams))
        found = replace(found, teams_file=str(paths.teams), team_members=members)
    elif paths.teams:
        note_gone(record, paths.teams)
        found = replace(found, teams_file=earlier.teams_file, team_members=earlier.team_members)
    return found


def note_gone(record: Record, path: Path) -> None:
    record.notices.append(
        f"{record.folder.root} was graded with {path}, which cannot be found. What it said then "
        f"still applies. To do without it, take it out of {record.folder.inputs}."
    )


def remember_paths(record: Record, paths: InputPaths) -> None:
    folder = record.folder

    def stored(path: Path | None) -> str | None:
        return folder.path_to(path) if path else None

    elsewhere = []
    for path in paths.adjustments:
        if not (path.resolve().parent == folder.root.resolve() and _is_adjustments(path)):
            elsewhere.append(folder.path_to(path))
    record.settings.inputs.set(
        InputsFile(
            roster=stored(paths.roster),
            policy=stored(paths.policy),
            groups=stored(paths.teams),
            adjustments=tuple(elsewhere),
        )
    )


def write_inputs_file(record: Record) -> None:
    stored = record.settings.inputs.get() or InputsFile()
    write_atomically(record.folder.inputs, stored.model_dump_json(indent=2))


def _is_adjustments(path: Path) -> bool:
    return path.name.lower().startswith("adjustments") and path.suffix.lower() in (".csv", ".xlsx")
