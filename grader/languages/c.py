"""C, built with gcc or clang."""

import re
from collections.abc import Mapping, Sequence

from grader.languages.language import Commands, Doubt, Fault, Language, SystemPackages

_GCC = SystemPackages("build-essential", "gcc")
_UNDEFINED = re.compile(r"undefined reference to [`'](.+)'")
_VOID_MAIN = re.compile(r"(?:^|[;}])[ \t]*void\s+main\s*\(", re.M)


class CLanguage(Language):
    name, lexer = "C", "c"
    suffixes: tuple[str, ...] = (".c",)
    headers: tuple[str, ...] = (".h",)
    tools: Mapping[str, SystemPackages] = {
        "gcc": _GCC,
        "cc": _GCC,
        "clang": SystemPackages("clang", "clang"),
    }
    standards: tuple[str, ...] = ("-std=gnu17", "-std=gnu2x", "-std=gnu89")
    standard_option = r"--?std\b|-ansi\b"
    reads_unset_memory = True
    doubts = (
        Doubt(
            r"\b(conio|windows|dos|intrin|tchar|stdafx|pch|bits/stdc\+\+)\.h\W+(No such|file not)",
            "The code includes a header of another system's compiler, which grading lacks.",
        ),
        Doubt(
            r"main. must return .int",
            "The code has `void main`, which some C++ compilers accept and grading's does not.",
        ),
        Doubt(
            r"(unrecognized command.line option|invalid value) .{0,20}-std=",
            "This compiler is older than the standard that the build command names.",
        ),
    )
    compiler, libraries, usual_header = "gcc", " -lm", "stdio.h"

    def commands(self, main: str, sources: Sequence[str], entry: str) -> Commands:
        build = f"{self.compiler} -Wall -O2 {' '.join(sources)} -o {entry}{self.libraries}"
        return Commands(build, f"./{entry}")

    def template(self, path: str, entry: str, is_main: bool) -> str:
        if path.endswith(self.headers):
            return "/* Write your declarations here. */\n"
        if not is_main:
            return "/* Write your code here. */\n"
        body = "    /* Write your program here. */\n    return 0;\n"
        return f"#include <{self.usual_header}>\n\nint main(void) {{\n{body}}}\n"

    def environment(self, memory_mb: int) -> dict[str, str]:
        # The leak checker needs to trace its own process, which a container does not allow.
        return {"ASAN_OPTIONS": "detect_leaks=0"}

    def build_faults(self, said: str) -> list[Fault]:
        faults = super().build_faults(said)
        for name in _UNDEFINED.findall(said):
            faults.append(Fault(f"Linker error: {name} is used, but is not defined anywhere."))
        return faults

    def sets_exit_status(self, source: str) -> bool:
        return not _VOID_MAIN.search(source)


C = CLanguage()
