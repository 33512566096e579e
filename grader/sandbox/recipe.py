"""What an assignment asks of its sandbox. `course/folder.py` makes it from the course's files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    base: str | None = None
    packages: tuple[str, ...] = ()
    data: Path | None = None
    python: str | None = None  # such as "3.12"; None for the grader's own
    tools: tuple[str, ...] = ()  # the programs that build and run commands call, such as "gcc"
    executes: bool = False  # whether a program that is built in the container's /tmp may be run
    # In place of `base`: a file named Dockerfile, and the files that it may copy.
    build_context: Mapping[str, bytes] = field(default_factory=dict)
    conda: str | None = None  # the name or folder of an environment that has the tools
    system_packages: tuple[str, ...] = ()
    system_files: tuple[str, ...] = ()

    @property
    def has_own_image(self) -> bool:
        return bool(self.base or self.build_context)

    def data_files(self) -> dict[str, bytes]:
        files = {}
        if self.data:
            for path in filter(Path.is_file, sorted(self.data.rglob("*"))):
                files[path.relative_to(self.data).as_posix()] = path.read_bytes()
        return files
