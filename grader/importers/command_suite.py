"""Tests that are run by a command of the course's own, as an importer hands them to `new`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import InputError
from grader.importers.conversion import AuthorFiles
from grader.kinds.command.builder.settings import fault_in_results

PartKeys = Mapping[str, object]  # those of a `[[parts]]` table, but for `kind`


@dataclass(frozen=True)
class CommandSuite:
    """`files.tests` is the folder of the staff's files, or the only one.

    A part with no `points` gets its tests' own, or else 100. A part with no `results` is read as
    TAP if the solution's run prints that, and else by its exit status.
    """

    files: AuthorFiles
    part: PartKeys
    more_files: Mapping[str, bytes] = field(default_factory=dict)  # for staff/, by their paths
    notes: Sequence[str] = ()  # sentences for the author
    total_points: float | None = None
    more_parts: Sequence[PartKeys] = ()
    staff_in: str = ""  # the folder under staff/ in which `files.tests` is put
    data: Mapping[str, Path] = field(default_factory=dict)  # for data/, which students get
    settings: Mapping[str, object] = field(default_factory=dict)  # top-level keys, and `limits`
    student_files: Mapping[str, Path] = field(default_factory=dict)  # in place of the solutions


@dataclass(frozen=True)
class OwnCommand:
    """The format that `--from-command` describes."""

    command: str
    results: str = ""
    build: str = ""

    def recognises(self, path: Path) -> bool:
        return False

    def convert(self, given: AuthorFiles, work: Path) -> CommandSuite:
        if self.results and (fault := fault_in_results(self.results)):
            raise InputError(f"--results {fault}.")
        keys = {"build": self.build, "command": self.command, "results": self.results}
        return CommandSuite(given, {key: value for key, value in keys.items() if value})
