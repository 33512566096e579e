"""Finds lines in C, C++ and Java, from what compilers, sanitizers and exceptions say."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from grader.authoring import Case
from grader.feedback.pointers.c_source import CSource
from grader.feedback.pointers.compiled_trials import UNSET_PATTERN, UNSET_ZERO, CompiledTrials
from grader.feedback.pointers.misconceptions import NAMED, PINNED, SYMPTOM
from grader.kinds.program.host.endings import own_file
from grader.languages import C
from grader.model.pointer import Pointer
from grader.model.suite import Files
from grader.model.text import printable
from grader.model.verdict import CaseResult, Verdict

MAX_CASES = 16  # that are run with sanitizers, from the smallest to the largest
MISLEADING_INDENTATION = "A body that is not where it seems"

_ONE_STATEMENT = (
    "Only the one statement after this heading belongs to it, whatever the indentation says. "
    "A semicolon alone is a statement too."
)
_NEVER_SET = "A value that is never set"
_WRONG_FORMAT = "A format that does not fit its value"
_WRONG_TYPE = "An argument of another type"
_INDEXES = "An array of n items has the indexes 0 to n - 1."
_INDEX = ("An index out of range", f"This line reaches outside an array. {_INDEXES}")
_NO_INPUT = (
    "A read past the end of the input",
    "This line reads when the input has already ended, so it gets no value. "
    "Count how many values the program asks for.",
)
_BY_ZERO = ("A division by zero", "This line divides by zero. When can the divisor be 0?")
_NULL = ("A null value", "This line uses a null pointer or reference. Where should it be set?")
_ENDLESS = ("Endless recursion", "The calls here never stop. Does each move towards a base case?")
_OVERFLOW = ("A number too large", "A result on this line is too large for its type.")
_FREED = ("Freed memory", "This line uses or frees memory that is no longer, or not, its own.")
_CRASH = ("A crash", "The program crashed on this line, as it used memory that it may not.")
# By a pattern of what a sanitizer or an exception says. The first to match counts.
_AT_RUN_TIME = {
    "grader: end of input|NoSuchElementException": _NO_INPUT,
    "out of bounds|buffer-(over|under)flow|insufficient space|OutOfBounds|out_of_range": _INDEX,
    "division by zero|by zero|FPE": _BY_ZERO,
    "null pointer|NullPointerException": _NULL,
    "stack-overflow|StackOverflowError": _ENDLESS,
    "integer overflow": _OVERFLOW,
    "use-after|double-free|attempting free": _FREED,
    "without returning a value": (
        "A missing return",
        "This function reached its end, and returned no value.",
    ),
    "InputMismatchException|NumberFormatException": (
        "Input of another type",
        "This line expects a number of one type, and the input has something else there.",
    ),
    "ConcurrentModificationException": (
        "Changing a list while looping over it",
        "A collection was changed while this loop was going through it.",
    ),
    "SEGV": _CRASH,
}
# By a pattern of a compiler's warning.
_WARNINGS = {
    r"expects argument of type|expects a matching|format specifies type|more '%' conversions": (
        _WRONG_FORMAT,
        "The format on this line does not fit the value that goes with it. Each % needs a value "
        "of its own type, and scanf needs an address.",
    ),
    r"assignment used as truth value|assignment as a condition": (
        "An assignment in place of a comparison",
        "A single = assigns, even in a condition. So this changes the variable that it tests.",
    ),
    r"-Wempty-body": ("An empty body", _ONE_STATEMENT),
    r"does not guard|-Wmisleading-indentation": (MISLEADING_INDENTATION, _ONE_STATEMENT),
    r"comparison (with|against a) string literal|comparison between two arrays": (
        "Strings compared by address",
        "== compares where two strings are, and not their characters.",
    ),
    r"comparisons like .X<=Y<=Z": (
        "A chain of comparisons",
        "`a < b < c` compares the 0 or 1 of `a < b` with c. It takes two comparisons.",
    ),
    r"integer absolute value function": (
        "The absolute value of a whole number",
        "`abs` takes a whole number, so it drops the fraction of the value that it is given here.",
    ),
    r"sizeof. on array function parameter|-Wsizeof-pointer-div": (
        "The size of an address",
        "A pointer, or an array that is a parameter, is only an address. So `sizeof` gives the "
        "size of an address here, and not that of an array.",
    ),
    r"passing argument .* from incompatible pointer type": (
        _WRONG_TYPE,
        "An argument on this line is not of the type that the function declares for it. The "
        "function will read it as that type all the same.",
    ),
    r"value computed is not used": (
        "A result thrown away",
        "This works a value out, and nothing keeps it. Is that what you mean this line to do?",
    ),
    r"statement with no effect|statement has no effect": (
        "A result thrown away",
        "This works a value out, and changes no variable. Nothing keeps the value.",
    ),
}
# The address of a whole text for `%s`, and `for (i; i < n; i++)`, do what the student means.
_HARMLESS = r"char \(\*\)\[|no effect.*\n.*\bfor *\( *\w+ *;"
_WARNING = re.compile(r"^([^:\n]+):(\d{1,6}):\d+: warning: (.*)", re.M)
_UNSET = re.compile(r"\W(\w+)\S*\W (is|may be) (?:used )?uninitialized")
_PLACE = re.compile(r"([\w./+-]+\.\w+):(\d{1,6})\b")
_REPORT = re.compile(r"^.*(runtime error|ERROR: AddressSanitizer|grader: end of input)", re.M)
_WATCHED_INPUT = """\
#include <stdio.h>
static int grader_read(int count, const char *file, int line) {
    if (count == EOF) fprintf(stderr, "%s:%d: grader: end of input\\n", file, line);
    return count;
}
#define scanf(...) grader_read(scanf(__VA_ARGS__), __FILE__, __LINE__)
"""


def from_exceptions(part: str, failures: Sequence[CaseResult]) -> Iterator[Pointer]:
    """For Java, whose exceptions name their line by themselves."""
    for failure in failures:
        if failure.frames and (found := _looked_up(_AT_RUN_TIME, failure.message)):
            file, line, _ = failure.frames[-1]
            yield Pointer(part, file, line, found[1], found[0], trust=PINNED)


def from_checked_builds(trials: CompiledTrials, cases: Sequence[Case]) -> Iterator[Pointer]:
    """Build the submission with warnings and with sanitizers, and run it until they object."""
    fills = trials.can_fill_unset
    zeroed, said = trials.build(["-O2", "-Wall", "-Wextra", *[UNSET_ZERO] * fills])
    options = ["-O0", "-g", "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    header = (
        {f"grader-input-{next(trials.session.builds)}": _WATCHED_INPUT}
        if trials.language is C
        else {}
    )
    options += ["-include", *header] if header else []
    checked, _ = trials.build([*options, *[UNSET_PATTERN] * fills], header)
    found: list[Pointer] = []
    has_failed = uses_unset = False
    for case in cases[:: len(cases) // MAX_CASES + 1] if checked else ():
        outcome = trials.outcome(checked, case)
        if trials.judged(case, outcome).verdict is Verdict.PASSED:
            continue
        has_failed = True
        found += _from_report(trials.part.id, outcome.printed, trials.session.files)
        if fills and zeroed and "uninitialized" in said and not uses_unset:
            uses_unset |= trials.outcome(zeroed, case).value != outcome.value
        if found:
            break
    if has_failed:
        yield from _from_warnings(trials.part.id, said, trials.session.files, uses_unset)
    yield from found


def _from_report(part: str, errors: str, files: Files) -> Iterator[Pointer]:
    """The student's program wrote `errors`, so only a line of their own is taken from it."""
    for report in _REPORT.finditer(errors):
        rest = errors[report.start() :]
        found = _looked_up(_AT_RUN_TIME, rest.partition("\n")[0])
        places = [(own_file(path, files), int(line)) for path, line in _PLACE.findall(rest)]
        file, line = next((place for place in places if place[0]), ("", 0))
        if found and file and (found is not _NO_INPUT or _ignores_the_end(files[file], line)):
            if found is _INDEX and (heading := _loop_that_indexes(files[file], line)):
                text = f"This loop takes line {line} outside an array. {_INDEXES}"
                yield Pointer(part, file, heading, text, found[0], trust=PINNED)
            trust = PINNED if found is _FREED else SYMPTOM
            yield Pointer(part, file, line, found[1], found[0], trust=trust)
            return


def _loop_that_indexes(text: str, line: int) -> int:
    """The line of the `for` whose counter gives all of a line's indexes, and goes one too far."""
    row = "".join(text.split("\n")[line - 1 : line])
    indexes = re.findall(r"\[ *(\w+) *(?:[-+] *1 *)?\]", row)
    if len(set(indexes)) != 1 or len(indexes) != row.count("["):
        return 0
    source = CSource(text)
    for token in reversed(source.tokens):
        if token.text == "for" and token.line < line <= source.end_of_statement(token).line:
            heading = source.of(token, source.partner(source.tokens[token.position + 1]))
            if re.search(rf"\b{indexes[0]}\b", heading.rpartition(";")[2]):
                return token.line if re.search(r"<=|\+ *\d+ *;[^;]*$", heading) else 0
    return 0


def _ignores_the_end(source: str, line: int) -> bool:
    """A program may read to the end of its input on purpose, and then it looks at the result."""
    row = "".join(source.split("\n")[line - 1 : line])
    return "feof" not in source and bool(re.search(r"(^|[;{)])\s*scanf\s*\(.*\)\s*;", row))


def _from_warnings(part: str, said: str, files: Files, uses_unset: bool) -> Iterator[Pointer]:
    for warning in _WARNING.finditer(said):
        file, line, message = own_file(warning[1], files), int(warning[2]), warning[3]
        unset = _UNSET.search(message)
        if (
            file
            and unset
            and (unset[2] == "is" or (uses_unset and _builds_on(files[file], unset[1])))
        ):
            name = printable(unset[1], 40)
            notes = said[warning.end() :].partition(" warning: ")[0]
            declared = re.search(r":(\d{1,6}):\d+: note: .*declared here", notes)
            text = (
                f"`{name}` is never set before line {line} uses it. A variable with no value "
                "holds leftovers, and not 0."
            )
            place = int(declared[1]) if declared else line
            yield Pointer(part, file, place, text, _NEVER_SET, trust=SYMPTOM)
        elif file and (found := _looked_up(_WARNINGS, message)):
            row = "".join(files[file].split("\n")[line - 1 : line])
            if not re.search(_HARMLESS, f"{message}\n{row}"):
                trust = PINNED if found[0] in (_WRONG_FORMAT, _WRONG_TYPE) else NAMED
                yield Pointer(part, file, line, found[1], found[0], trust=trust)


def _builds_on(source: str, name: str) -> bool:
    """Whether a variable is added to or compared. If not, a branch that sets it is at fault."""
    word = rf"\b{re.escape(name)}\b"
    forms = (
        rf"{word} *([-+*/<>!=]=|[<>]|\+\+|--)",
        rf"(\+\+|--|[<>]=?) *{word}",
        rf"{word} *=[^;]*{word}",
    )
    return any(re.search(form, source) for form in forms)


def _looked_up(table: dict[str, tuple[str, str]], text: str) -> tuple[str, str] | None:
    return next((table[pattern] for pattern in table if re.search(pattern, text)), None)
