"""What the grader needs to know of a language. Each language's module overrides what differs."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

_COMPILER_ERROR = re.compile(r"^(\S[^:\n]*):(\d{1,6}):(?:\d+:)? (?:fatal )?error: (.*)$", re.M)

Ask = Callable[..., str]  # runs a tool by its name, with arguments, and gives what it prints


class Commands(NamedTuple):
    build: str = ""
    run: str = ""


class SystemPackages(NamedTuple):
    debian: str
    conda: str


class Place(NamedTuple):
    path: str  # as a compiler or a traceback spells it
    line: int
    function: str


class Fault(NamedTuple):
    """A compiler's error, or an exception that nothing caught."""

    message: str
    places: Sequence[Place] = ()  # outermost first


class Doubt(NamedTuple):
    """A failure that may come from the grading machine, and so goes to a person."""

    pattern: str  # of what the compiler or the program says
    reason: str


class Language:
    name: str  # as a message says it
    lexer: str  # Pygments' name for it
    suffixes: tuple[str, ...] = ()  # of the files that hold a program
    headers: tuple[str, ...] = ()  # of the files that those include

    tools: Mapping[str, SystemPackages] = MappingProxyType({})
    """Its compilers and interpreters, by command."""

    standards: tuple[str, ...] = ()
    """Options that fix the language's version. `new` writes the first that builds the solution."""

    standard_option = ""
    """A pattern for the options that show a command to have chosen its version already."""

    lenient_options = ""
    """Options under which the compiler accepts what newer ones, or other systems' ones, do."""

    least_memory_mb = 256
    """The lowest limit that `new` writes."""

    reads_unset_memory = False
    """Whether a variable with no value holds leftovers, so that two runs can differ by chance."""

    out_of_input = ""
    """The exception that ends a program which reads past the end of its input."""

    out_of_memory = ""
    """The exception that ends a program which is refused memory."""

    doubts: tuple[Doubt, ...] = ()

    comparison = "lines"
    """How `new` has the output compared, unless the author says."""

    self_test = ""
    """A program named Main that prints `echo` when given `self_test_input`. `doctor` runs it."""

    self_test_input = "echo\n"

    has_all_in_its_folders = False
    """Whether its tools need nothing but `folders_of`, and so nothing else of their packages."""

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        """The usual commands. `entry` names what is started: an executable, or a class."""
        raise NotImplementedError

    def template(self, path: str, entry: str, is_main: bool) -> str:
        """A start for one of the students' files. It compiles, and does nothing."""
        raise NotImplementedError

    def syntax_check(self, main: str, sources: Sequence[str]) -> list[str]:
        """For a language with no build: a command that parses the program, and runs none of it.

        `uncaught_exception` reads its error output.
        """
        return []

    def folders_of(self, tool: Path, ask: Ask) -> list[Path]:
        """The folders that go into an image with one of its tools."""
        return []

    def environment(self, memory_mb: int, cores: int = 1) -> dict[str, str]:
        """The variables with which its tools and programs keep within the sandbox's limits."""
        return {}

    def build_faults(self, said: str) -> list[Fault]:
        """The errors in a compiler's output, in order."""
        faults = []
        for path, line, message in _COMPILER_ERROR.findall(said):
            faults.append(Fault(f"Compiler error: {message}", [Place(path, int(line), "<file>")]))
        return faults

    def sources_left_out(self, said: str, main: str, files: Mapping[str, str]) -> list[str]:
        """The student's other files that a failed build may have needed to be told of."""
        return []

    def uncaught_exception(self, errors: str) -> Fault | None:
        """The exception that ended a program, from its error output."""
        return None

    def sets_exit_status(self, source: str) -> bool:
        """False if this program's exit status is left to chance when it ends normally."""
        return True

    def doubt_about(self, said: str) -> str:
        """The reason for review that an error gives, or nothing."""
        for doubt in self.doubts:
            if re.search(doubt.pattern, said, re.M):
                return doubt.reason
        return ""
