"""Judges an output as a Kattis problem package asks: by the default validator, or by its own.

A package's validator is the author's code, like a judge. It runs on the host, with the answers.
"""

from __future__ import annotations

import atexit
import math
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from grader.authoring import Case
from grader.errors import GraderFault, InputError
from grader.kinds.program.guest.requests import to_bytes
from grader.kinds.program.host.comparison import Difference
from grader.kinds.program.host.details import Details, ProgramInput
from grader.kinds.program.host.display import Span, quoted
from grader.model.suite import digest
from grader.model.text import printable

ACCEPTED, REJECTED = 42, 43  # a validator's exit statuses
VALIDATOR_SECONDS = 300

_TOKEN = re.compile(r"[^ \t\r\n\f\v]+")
_TOKEN_OR_SPACE = re.compile(r"[^ \t\r\n\f\v]+|[ \t\r\n\f\v]+")
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_built: dict[str, list[str]] = {}  # each validator's command, by a hash of its source
_building = threading.Lock()


class Flags(NamedTuple):
    """The default validator's arguments. A tolerance under 0 is none."""

    case_sensitive: bool = False
    space_change_sensitive: bool = False
    float_absolute_tolerance: float = -1
    float_relative_tolerance: float = -1


def read_flags(text: str) -> Flags:
    """Raises ValueError for a flag that the default validator does not have."""
    flags, words = Flags(), iter(text.split())
    for word in words:
        if word == "case_sensitive":
            flags = flags._replace(case_sensitive=True)
        elif word == "space_change_sensitive":
            flags = flags._replace(space_change_sensitive=True)
        elif re.fullmatch(r"float_(absolute_|relative_)?tolerance", word):
            tolerance = float(next(words, f"nothing after {word}"))
            if "relative" not in word:
                flags = flags._replace(float_absolute_tolerance=tolerance)
            if "absolute" not in word:
                flags = flags._replace(float_relative_tolerance=tolerance)
        else:
            raise ValueError(f"validator_flags: the default validator has no flag {word}")
    return flags


def difference(case: Case, stdout: str, details: Details) -> Difference | None:
    """None if the output is accepted. A case's table is its file of answers, if it has one."""
    answer = case.table if isinstance(case.table, str) else case.expected["stdout"]
    if not details.validator_files:
        return _first_wrong_token(answer, stdout, read_flags(details.validator_flags))
    message = _objection(ProgramInput.of(case).stdin, answer, stdout, details)
    return Difference(message, Span(len(stdout), len(stdout)), None) if message else None


def _first_wrong_token(answer: str, stdout: str, flags: Flags) -> Difference | None:
    token = _TOKEN_OR_SPACE if flags.space_change_sensitive else _TOKEN
    for wanted, found in zip_longest(token.findall(answer), token.finditer(stdout)):
        if found is None:
            message = f"It stops too soon. Next should come {quoted(wanted)}."
            return Difference(message, Span(len(stdout), len(stdout)), None)
        if wanted is None or not _is_accepted(wanted, found[0], flags):
            line = stdout.count("\n", 0, found.start()) + 1
            theirs = "has ended" if wanted is None else f"has {quoted(wanted)}"
            message = f"Line {line} has {quoted(found[0])} where the answer {theirs}."
            return Difference(message, Span(*found.span()), None)
    return None


def _is_accepted(wanted: str, found: str, flags: Flags) -> bool:
    if wanted == found or (not flags.case_sensitive and wanted.lower() == found.lower()):
        return True
    absolute, relative = flags.float_absolute_tolerance, flags.float_relative_tolerance
    if max(absolute, relative) < 0 or not (_NUMBER.fullmatch(wanted) and _NUMBER.fullmatch(found)):
        return False
    error = abs(float(wanted) - float(found))
    is_near = relative >= 0 and error <= relative * abs(float(wanted))
    return math.isfinite(error) and (error <= absolute or is_near)


def _objection(stdin: str, answer: str, stdout: str, details: Details) -> str:
    """Why the package's own validator rejects the output, or nothing."""
    with tempfile.TemporaryDirectory(prefix="grader-") as name:
        given, wanted, feedback = (Path(name, each) for each in ("input", "answer", "feedback"))
        given.write_bytes(to_bytes(stdin))
        wanted.write_bytes(to_bytes(answer))
        feedback.mkdir()
        arguments = [str(given), str(wanted), f"{feedback}/", *shlex.split(details.validator_flags)]
        try:
            done = subprocess.run(
                [*validator_command(details.validator_files), *arguments],
                input=to_bytes(stdout),
                capture_output=True,
                cwd=name,
                timeout=VALIDATOR_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise GraderFault("The output validator did not end.") from error
        if (feedback / "score.txt").exists() or (feedback / "score_multiplier.txt").exists():
            raise InputError("The output validator gives scores of its own, which are not read.")
        if done.returncode == ACCEPTED:
            return ""
        if done.returncode != REJECTED:
            raise GraderFault(f"The output validator ended with the status {done.returncode}.")
        note = feedback / "teammessage.txt"  # judgemessage.txt is for the staff alone
        said = note.read_text("utf-8", "replace").strip() if note.is_file() else ""
        return printable(f"The validator does not accept this output. {said}".strip(), 500)


def validator_command(files: Mapping[str, str]) -> list[str]:
    """The command that starts a validator in Python, C or C++, which is built on first use."""
    key = digest(files)
    with _building:
        if key not in _built:
            _built[key] = _build(files)
    return _built[key]


def _build(files: Mapping[str, str]) -> list[str]:
    folder = Path(tempfile.mkdtemp(prefix="grader-validator-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    scripts = [name for name in files if name.endswith(".py") and "/" not in name]
    sources = [name for name in files if name.endswith((".c", ".cc", ".cpp", ".cxx"))]
    mains = [name for name in scripts if len(scripts) == 1 or name in ("main.py", "__main__.py")]
    if mains and not sources:
        return [sys.executable, str(folder / mains[0])]
    if not sources:
        raise InputError("The validator must be in C or C++, or be one Python file or a main.py.")
    is_c = all(name.endswith(".c") for name in sources)
    compiler = ["gcc"] if is_c else ["g++", "-std=gnu++20"]
    if not shutil.which(compiler[0]):
        raise InputError(f"The validator needs {compiler[0]}, which is not on the PATH.")
    command = [*compiler, "-O1", *sources, "-o", "grader-validator", "-lm"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace")
        raise InputError(f"The validator does not compile:\n{said[:1500]}")
    return [str(folder / "grader-validator")]
