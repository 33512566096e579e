"""Looks in a finished handout for values that only hidden tests and cases use.

`verify` and `handout` call this on the host. Each kind says which data of its hidden tests
the handout would hold. Then the bytes that students would get are searched for copies that no test
reads, such as a hidden answer in a comment or in the README.
"""

import ast
import builtins
import io
import json
import re
import tokenize
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from grader.activities import doing
from grader.course import bundles
from grader.course.build import BuiltAssignment
from grader.model import statements as syntax
from grader.parts.builder import HiddenData

MAX_BYTES = 20 << 20  # how much of each file is searched
MAX_LISTED = 20
_SUITE = f"{bundles.CHECKER}/suite.json"
_DATA = f"{bundles.CHECKER}/data/"
_WORD = re.compile(r"\d+\.\d+|\w+")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_ADVICE = (
    "Move each to where only hidden tests reach it. If students should have it, list the file, or "
    "the name that holds it, under `shared` in assignment.toml."
)


@dataclass
class Leaks:
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what may well be an example


@doing("Searching the handout for hidden values")
def find_leaks(built: BuiltAssignment, bundle: bundles.Bundle) -> Leaks:
    secrets, leaks, reported = _secrets(built), Leaks(), set()
    shared, files = built.assignment.settings.shared, _searched(bundle)
    unused = set(shared)
    for data in _hidden_data(built):
        leaks.faults.append(f"tests/{data.file}, line {data.line}: {data.fault}.")
        secrets.pop(data.value, None)
    for name, text in files.items():
        is_test = name in built.suite.public_only().material_files()
        excused, used = _shared_lines(name, text, shared)
        unused -= used
        if is_test and name.endswith(".py"):
            for line, function in _hidden_source(built, text):
                if line not in excused:
                    leaks.faults.append(f"{name}, line {line}: {function} is a hidden test.")
        examples = []
        for line, value in sorted(_occurrences(name, text, secrets, is_test)):
            if line in excused or (name, line) in reported:
                continue
            shown = value if _NUMBER.fullmatch(value) else repr(value[:60])
            message = f"{name}, line {line}: {shown} is used only by hidden {secrets[value]}."
            if is_test or _is_unmistakable(value):
                leaks.faults.append(message)
                reported.add((name, line))
            elif name != _SUITE:
                examples.append(message)
        if examples:
            leaks.notes.append(f"The handout's {examples[0]} That is fine for an example.")
    if leaks.faults:
        leaks.faults = [*leaks.faults[:MAX_LISTED], _ADVICE]
    for entry in sorted(unused):
        leaks.faults.append(f"shared has {entry!r}, which is no file or name in the handout.")
    return leaks


def _hidden_data(built: BuiltAssignment) -> Iterator[HiddenData]:
    def shared_lines(name: str, text: str) -> set[int]:
        return _shared_lines(name, text, built.assignment.settings.shared)[0]

    for builder, context in built.runner.builders():
        yield from builder.hidden_data(context, built.suite, shared_lines)


def _hidden_source(built: BuiltAssignment, source: str) -> Iterator[tuple[int, str]]:
    for builder, context in built.runner.builders():
        yield from builder.hidden_source(context, built.suite, source)


def _secrets(built: BuiltAssignment) -> dict[str, str]:
    """Each distinctive value that nothing public uses, with a test or case that does."""
    hidden: dict[str, str] = {}
    public: set[str] = set()
    for builder, context in built.runner.builders():
        for user, used in builder.used_values(context, built.suite, shown=False):
            for value in _values(used):
                hidden.setdefault(value, user)
        for _, used in builder.used_values(context, built.suite, shown=True):
            public.update(_values(used))
    known, spelled = public | _vocabulary(built), "\0".join(public)
    return {
        value: user
        for value, user in hidden.items()
        if value not in known and _is_distinctive(value)
        if _NUMBER.fullmatch(value) or any(line not in spelled for line in value.splitlines())
    }


def _values(value: object) -> Iterator[str]:
    """A value's numbers, texts and rows of whole numbers, as they would be written."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str):
        yield value.strip()
        yield from (word for word in _WORD.findall(value) if _NUMBER.fullmatch(word))
    elif isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 10_000):
        yield repr(abs(value)).removesuffix(".0")
    elif isinstance(value, Mapping):
        yield from _values([*value, *value.values()])
    elif isinstance(value, (list, tuple)):
        if len(value) > 1 and all(type(item) is int for item in value):
            yield ", ".join(text for item in value for text in _values(item))
        for item in value:
            yield from _values(item)


def _vocabulary(built: BuiltAssignment) -> set[str]:
    """Names of files, functions and attributes, which cross as text."""
    words = set(dir(builtins))
    for name, text in (*built.assignment.reference().items(), *built.suite.provided.items()):
        words.update((name, name.removesuffix(".py")))
        words.update(re.findall(r"(?:\bdef |\bclass |\.|^)([A-Za-z_]\w*)", text, re.MULTILINE))
    return words


def _digits(number: str) -> int:
    """How many digits carry information. Those of 1000000, 12345, 99999 or 2**31 - 1 do not."""
    digits = number.replace(".", "").strip("0")
    if len(set(digits)) < 2 or digits in "01234567890" or digits in "9876543210":
        return 0
    if number.isdecimal() and len(number) < 100:
        whole = int(number)
        if whole.bit_count() == 1 or (whole + 1).bit_count() == 1:
            return 0
    return len(digits)


def _row(value: str) -> list[int]:
    is_row = re.fullmatch(r"\d{1,99}(, \d{1,99})+", value)
    return [int(item) for item in value.split(", ")] if is_row else []


def _is_distinctive(value: str) -> bool:
    if _NUMBER.fullmatch(value):
        return _digits(value) >= 5
    if row := _row(value):
        return len(set(row)) >= 6 and max(row) - min(row) >= len(row)
    return len(value) >= 6 and len(set(value)) >= 4 and bool(_WORD.search(value))


def _is_unmistakable(value: str) -> bool:
    """Whether even the text for students is unlikely to have it as an example."""
    if _NUMBER.fullmatch(value):
        return _digits(value) >= 8
    if row := _row(value):
        return len(set(row)) >= 10
    is_token = len(value) >= 12 and not re.search(r"\s", value)
    return is_token and bool(re.search(r"[A-Za-z]{3}", value) and re.search(r"\d{3}", value))


def _occurrences(
    name: str, text: str, secrets: Iterable[str], is_test: bool
) -> Iterator[tuple[int, str]]:
    """Lines and values. A short text counts only as a whole string or cell in the tests."""
    text = re.sub(r"(?<=\d)_(?=\d{3})", "", text)
    words = set(_WORD.findall(text)) | set(_WORD.findall(re.sub(r"\\[nrt]", " ", text)))
    quoted = _without_code(text) if is_test and name.endswith(".py") else text
    for value in secrets:
        if not words.issuperset(_WORD.findall(value)):
            continue
        if _NUMBER.fullmatch(value):
            pattern = rf"(?<![\d.]){re.escape(value)}(?!\.?\d)"
        elif row := _row(value):
            pattern = r"\b" + r"[\s,-]+".join(map(str, row)) + r"\b"
        elif len(value) >= 12 and not value.isalpha():
            pattern = "|".join(map(re.escape, (value, repr(value)[1:-1], json.dumps(value)[1:-1])))
        elif is_test:
            pattern = rf"""(?:^|["',]){re.escape(value)}(?=["',]|\r?$)"""
        else:
            continue
        searched = text if _NUMBER.fullmatch(value) or _row(value) else quoted
        for match in re.finditer(pattern, searched, re.MULTILINE):
            yield searched.count("\n", 0, match.start()) + 1, value


def _without_code(source: str) -> str:
    """The strings and comments, on their lines. Code such as `Point(1, 2)` is no text."""
    rows = source.split("\n")
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type in (tokenize.NAME, tokenize.NUMBER):
                (line, start), (_, end) = token.start, token.end
                row = rows[line - 1]
                rows[line - 1] = row[:start] + " " * (end - start) + row[end:]
    return "\n".join(rows)


def _searched(bundle: bundles.Bundle) -> dict[str, str]:
    """The handout's texts, each once, and without the engine's own code."""
    files = {
        name: content[:MAX_BYTES].decode(errors="replace")
        for name, content in bundle.items()
        if name != bundles.APPLICATION
        if not (name.startswith(_DATA) and content == bundle.get(name.removeprefix(_DATA)))
    }
    suite = json.loads(bundle[_SUITE])
    materials = [copy for each in suite.pop("materials").values() for copy in each.values()]
    suite["files"] = [
        text
        for copies in (suite.pop("template"), suite.pop("provided"), *materials)
        for name, text in copies.items()
        if text.encode(errors="surrogateescape") != bundle.get(name)
    ]
    return files | {_SUITE: json.dumps(suite)}


def _shared_lines(name: str, text: str, shared: Iterable[str]) -> tuple[set[int], set[str]]:
    """The lines of a file that the author shares on purpose, and the entries that say so."""
    paths = (name, f"tests/{name}", f"data/{name}")
    used = {entry for entry in shared if any(fnmatchcase(path, entry) for path in paths)}
    lines = set(range(1, text.count("\n") + 2)) if used else set()
    try:
        nodes = list(ast.walk(ast.parse(text))) if shared and name.endswith(".py") else []
    except (SyntaxError, ValueError):
        nodes = []
    for node in nodes:
        if not isinstance(node, ast.stmt):
            continue
        if names := set(syntax.bound_names(node)).intersection(shared):
            used |= names
            lines.update(range(syntax.first_line(node), (node.end_lineno or 0) + 1))
    return lines, used
