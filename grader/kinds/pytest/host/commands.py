"""Reads the command that a test gives to `subprocess`, to find the student's script in it.

`scripts.py` calls this, in the process of the tests. No command is ever run on the host: one that
is not understood is refused.
"""

from __future__ import annotations

import codecs
import os
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?", re.I)
_HARMLESS_OPTIONS = re.compile(r"-[uBEIsSOq]+|-3[\d.]*|-[WX].+")
_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"<>|&;()`$\\])+"""
_TOKEN = re.compile(rf"2>&1|2> */dev/null|[<>|]|{_WORD}|\S", re.S)


class Unsupported(Exception):
    """The command does more than have Python run the submission."""


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]  # the script's own
    file: str = ""  # in the submission; empty for `python -c`
    code: str = ""  # for `python -c`
    package: str = ""  # that holds the module, for `python -m`
    is_unbuffered: bool = False
    # What a shell would arrange:
    input: bytes | None = None
    input_file: str = ""
    output_file: str = ""
    joins_errors: bool = False
    drops_errors: bool = False


def file_at(path: str, files: Collection[str]) -> str | None:
    """The submission's file that a path means. Tests expect it in many places, so its end tells."""
    steps = os.path.normpath(path).split(os.sep)
    for start in range(len(steps)):
        if (tail := "/".join(steps[start:])) in files:
            return tail
    namesakes = [file for file in set(files) if file.rpartition("/")[2] == steps[-1]]
    return namesakes[0] if len(namesakes) == 1 else None


def file_of_module(name: str, files: Collection[str]) -> str | None:
    """The submission's file that `python -m NAME` runs."""
    stem = name.replace(".", "/")
    return next((file for file in (f"{stem}/__main__.py", f"{stem}.py") if file in files), None)


def package_of(file: str) -> str:
    return file.rpartition("/")[0].replace("/", ".")


def read_arguments(words: Sequence[str], files: Collection[str]) -> Command:
    """For a command such as `python3 -u total.py 3`, `python -m shop` or `./total.py`."""
    words, options = list(words), ""
    if words[:1] in (["env"], ["/usr/bin/env"]):
        del words[0]
    if words and _PYTHON.fullmatch(os.path.basename(words[0])):
        del words[0]
        while words and (words[0] in ("-W", "-X") or _HARMLESS_OPTIONS.fullmatch(words[0])):
            if (option := words.pop(0)) in ("-W", "-X"):
                del words[:1]
            elif option[1] not in "WX":
                options += option
    match words:
        case ["-c", code, *arguments]:
            command = Command(("-c", *arguments), code=code)
        case ["-m", name, *arguments] if file := file_of_module(name, files):
            command = Command((file, *arguments), file, package=package_of(file))
        case [path, *arguments] if file := file_at(path, files):
            command = Command((file if os.path.isabs(path) else path, *arguments), file)
        case _:
            raise Unsupported
    return replace(command, is_unbuffered="u" in options)


def read_shell_line(line: str, files: Collection[str]) -> Command:
    """The same, perhaps after `echo`, `printf` or `cat` and a pipe, and with redirections."""
    tokens = _TOKEN.findall(line)
    feeder: list[str] = []
    if "|" in tokens:
        feeder, tokens = tokens[: tokens.index("|")], tokens[tokens.index("|") + 1 :]
    words, redirections = [], {}
    while tokens:
        token = tokens.pop(0)
        if token in ("<", ">") and tokens:
            redirections[token] = _unquoted(tokens.pop(0))
        elif token.startswith("2>"):
            redirections["2>"] = token
        else:
            words.append(_unquoted(token))
    errors = redirections.get("2>", "")
    command = replace(
        read_arguments(words, files),
        input_file=redirections.get("<", ""),
        output_file=redirections.get(">", ""),
        joins_errors=errors == "2>&1",
        drops_errors=errors.endswith("null"),
    )
    match [_unquoted(token) for token in feeder]:
        case []:
            return command
        case ["cat", file]:
            return replace(command, input_file=file)
        case ["echo", "-n", *texts]:
            return replace(command, input=_with_escapes(" ".join(texts)))
        case ["echo", "-e", *texts] | ["echo", *texts]:
            return replace(command, input=_with_escapes(" ".join(texts)) + b"\n")
        case ["printf", text] if "%" not in text:
            return replace(command, input=_with_escapes(text))
    raise Unsupported


def _unquoted(token: str) -> str:
    if not re.fullmatch(_WORD, token, re.S):
        raise Unsupported
    return "".join(shlex.split(token, posix=os.name != "nt")).strip('"' if os.name == "nt" else "")


def _with_escapes(text: str) -> bytes:
    return codecs.decode(text.encode(), "unicode_escape").encode("latin-1")
