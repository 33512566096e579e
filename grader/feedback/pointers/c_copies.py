"""Joins many edited copies of a C file into one program, so that they cost one build.

Its first argument chooses the copy. Each copy has its own names for what it declares, and ends
once its loops have made too many passes, or its stack is full.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from grader.feedback.pointers.c_source import CSource

MAX_PASSES = 1_000_000
MAX_STACK = 16 << 20  # bytes, so that endless recursion ends soon
_INCLUDE = re.compile(r"^[ \t]*#[ \t]*(?:include[ \t]*<.*>|define[ \t]+_\w+_SOURCE.*)", re.M)
_MAIN = re.compile(r"\b(void\s+)?main\s*\([^()]*\)\s*\{")
_BRACE = re.compile(r"""[{}]|//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
_START = f"""
#include <sys/resource.h>
static long grader_passes;
static int grader_pass(void) {{ if (++grader_passes > {MAX_PASSES}) __builtin_trap(); return 0; }}
#define while(...) while (grader_pass(), (__VA_ARGS__))
#define for(...) for (__VA_ARGS__) if (grader_pass()) {{}} else
"""
_END = """
int main(int count, char **words) {{
    int copy = 0;
    struct rlimit stack = {{{stack}, {stack}}};
    setrlimit(RLIMIT_STACK, &stack);
    char *digit = words[1];
    while (*digit) copy = 10 * copy + *digit++ - '0';
    words[1] = words[0];
    switch (copy) {{
{cases}
    }}
    return 127;
}}
"""
_CASE = """\
#ifndef GRADER_SKIP_{0}
case {0}: return ((int (*)(int, char **)) main_copy_{0})(count - 1, words + 1){1};
#endif"""


def joined(sources: Sequence[str]) -> str:
    """Errors in copy N are reported in the file `copy-N`. `-DGRADER_SKIP_N` leaves it out."""
    first = CSource(sources[0])
    main = _MAIN.search(sources[0])
    is_void = bool(main and main[1])
    names = sorted(first.outer_names() - {"main"})
    pieces, cases = [*_INCLUDE.findall(sources[0]), _START], []
    for number, source in enumerate(sources):
        # An error in a renamed word is reported where the macro is defined.
        pieces += [f"#ifndef GRADER_SKIP_{number}", f'#line 1 "copy-{number}"']
        pieces += [f"#define {name} {name}_copy_{number}" for name in (*names, "main")]
        pieces += [f'#line 1 "copy-{number}"', _ending_well(_INCLUDE.sub("", source), is_void)]
        pieces += [f"#undef {name}" for name in (*names, "main")]
        pieces.append("#endif")
        cases.append(_CASE.format(number, " & 0" if is_void else ""))
    return "\n".join(
        [*pieces, '#line 1 "chooser"', _END.format(cases="\n".join(cases), stack=MAX_STACK)]
    )


def _ending_well(source: str, is_void: bool) -> str:
    """Only a function that is named `main` returns 0 of its own accord."""
    main = _MAIN.search(source)
    if not main or is_void:
        return source
    depth = 0
    for found in _BRACE.finditer(source, main.end() - 1):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if not depth:
            return f"{source[: found.start()]} return 0; {source[found.start() :]}"
    return source
