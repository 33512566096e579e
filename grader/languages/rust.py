"""Rust, built with rustc or cargo."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.languages.language import Ask, Commands, Doubt, Fault, Language, Place, SystemPackages

_ERROR = re.compile(r"^error(?:\[E\d+\])?: (.*)\n +--> (\S+\.rs):(\d{1,6}):", re.M)
_PANIC = re.compile(
    r"^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(\S+\.rs):(\d{1,6}):\d+(?::\n(.*))?", re.M
)


class Rust(Language):
    name, lexer = "Rust", "rust"
    suffixes = (".rs",)
    tools: Mapping[str, SystemPackages] = {
        "rustc": SystemPackages("rustc", "rust"),
        "cargo": SystemPackages("cargo", "rust"),
    }
    self_test = "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).ok(); }\n"
    doubts = (
        Doubt(
            r"use of unstable library feature|is experimental|only allowed in Rust 20",
            "The code may need a newer Rust than grading has.",
        ),
        Doubt(
            r"can't find crate|(undeclared|unlinked|missing) crate|file not found for mod",
            "The code uses a crate or a module that grading lacks.",
        ),
    )

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        return Commands(f"rustc --edition 2021 -O {main} -o {entry}", f"./{entry}")

    def template(self, path: str, entry: str, is_main: bool) -> str:
        if is_main:
            return "fn main() {\n    // Write your program here.\n}\n"
        return "// Write your code here.\n"

    def environment(self, memory_mb: int, cores: int = 1) -> dict[str, str]:
        return {"CARGO_NET_OFFLINE": "true", "CARGO_BUILD_JOBS": str(cores)}

    def folders_of(self, tool: Path, ask: Ask) -> list[Path]:
        """The standard library, and the linker that is kept beside it."""
        return [Path(ask("rustc", "--print", "target-libdir")).parent]

    def build_faults(self, said: str) -> list[Fault]:
        faults = []
        for message, path, line in _ERROR.findall(said):
            faults.append(Fault(f"Compiler error: {message}", [Place(path, int(line), "<file>")]))
        return faults

    def uncaught_exception(self, errors: str) -> Fault | None:
        if "has overflowed its stack" in errors:
            return Fault("Stack overflow: its recursion is endless, or too deep.")
        if panic := _PANIC.search(errors):
            place = Place(panic[2], int(panic[3]), "<file>")
            return Fault(f"Panic: {panic[1] or panic[4]}", [place])
        return None


RUST = Rust()
