"""What an author gives to `new`, and what the importer of an outside format makes of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.importers.author_sources import FilePaths
from grader.model.suite import Files

_FAILED_TEST = re.compile(r"^.*, line \d+: the reference fails (\w+)(?=\.)", re.M)


@dataclass(frozen=True)
class AuthorFiles:
    """The paths and the packages that `new` is given."""

    tests: Path
    solutions: Sequence[Path] = ()
    packages: Sequence[str] = ()
    templates: Sequence[Path] = ()
    provided: Sequence[Path] = ()
    public: Sequence[str] = ()  # for a command part: patterns for the files that students get


@dataclass(frozen=True)
class Conversion:
    """An assignment whose tests are pytest files, which an importer may have had to write."""

    files: AuthorFiles
    original_folder: Path | None = None  # where the solution's modules and data are
    data: FilePaths = field(default_factory=dict)  # for students, besides what the solution names
    total_points: float | None = None  # if the tests' points are scaled to a total
    # Given the template, the files to write in the folder of tests besides the copied ones.
    more_tests: Callable[[Files], Mapping[str, str | bytes]] = lambda template: {}
    failures: Mapping[str, str] = field(default_factory=dict)  # by test: how to say that it fails
    notes: Sequence[str] = ()  # sentences for the author

    def about_originals(self, message: str) -> str:
        """The message, with the place where the author wrote each test that it names."""
        return _FAILED_TEST.sub(lambda found: self.failures.get(found[1], found[0]), message)
