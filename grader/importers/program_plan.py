"""What a folder of a program's inputs says about its assignment: the cases, parts and limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

IO_FOLDER = "io"

PartKeys = Mapping[str, object]  # of a `[[parts]]` table, without the commands


@dataclass(frozen=True)
class ProgramPlan:
    files: Mapping[str, Path]  # to copy, by their paths in the assignment's folder
    parts: Sequence[PartKeys]
    title: str = ""
    solutions: Sequence[Path] = ()  # to use if the author names none
    file_stem: str = ""  # of the file that students hand in, if not the solution's own
    cpu_seconds: float | None = None  # the limits that the course states
    memory_mb: int | None = None
    notes: Sequence[str] = field(default_factory=list)  # sentences for the author
