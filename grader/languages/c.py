"""C, built with gcc or clang."""

import re
from collections.abc import Mapping, Sequence

from grader.languages.language import Commands, Doubt, Fault, Language, SystemPackages

_GCC = SystemPackages("build-essential", "gcc")
_UNDEFINED = re.compile(r"undefined reference to [`'](.+)'")
_OTHER_SYSTEMS = (  # names from Visual Studio, MinGW and Turbo C
    r"(f?scanf|sscanf|[sf]?printf|gets|fopen|str(cpy|ncpy|cat|tok)|memcpy)_s|__int(32|64)|_tmain"
    r"|_?(getche?|kbhit|itoa|strrev|strlwr|strupr|stricmp|strcmpi)|_countof|clrscr|Sleep"
)
_POSIX_NAMES = r"getline|index|random|[yj][01n]"
_MAIN = re.compile(r"(?:^|[;}])[ \t]*(?:(?:int|void)\s+)?main\s*\(", re.M)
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
    lenient_options = "-std=gnu2x -include stdbool.h"
    reads_unset_memory = True
    self_test = "#include <stdio.h>\nint main(void) { char s[9]; puts(fgets(s, 9, stdin)); }"
    doubts = (
        Doubt(
            r"fatal error: .*(No such file or directory|file not found)",
            "The code includes a header that grading lacks, or has under another spelling.",
        ),
        Doubt(
            rf"(error|undefined reference).*\b({_OTHER_SYSTEMS})\b",
            "The code uses a name that only another system's compiler has.",
        ),
        Doubt(
            rf"conflicting types for .({_POSIX_NAMES})\b|\b({_POSIX_NAMES}). redeclared as",
            "The code has a name of its own that only Linux's standard headers also use.",
        ),
        Doubt(
            r"multiple definition of .main.|duplicate symbol ._main",
            "The code has a `main` of its own, beside the one that is provided.",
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

    def environment(self, memory_mb: int, cores: int = 1) -> dict[str, str]:
        # The leak checker needs to trace its own process, which a container does not allow.
        return {"ASAN_OPTIONS": "detect_leaks=0"}

    def build_faults(self, said: str) -> list[Fault]:
        faults = super().build_faults(said)
        for name in _UNDEFINED.findall(said):
            faults.append(Fault(f"Linker error: {name} is used, but is not defined anywhere."))
        return faults

    def sources_left_out(self, said: str, main: str, files: Mapping[str, str]) -> list[str]:
        if not _UNDEFINED.search(said) and "Undefined symbols" not in said:
            return []
        others = []
        for path, text in files.items():
            is_included = any(f'"{path}"' in source for source in files.values())
            is_program = path == main or _MAIN.search(text)
            if path.endswith(self.suffixes) and not is_program and not is_included:
                others.append(path)
        return others

    def sets_exit_status(self, source: str) -> bool:
        return not _VOID_MAIN.search(source)


C = CLanguage()
