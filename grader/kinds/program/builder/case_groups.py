"""Makes a program part's cases and groups from its folder and its generators."""

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter, ValidationError

from grader.authoring import Case
from grader.errors import InputError
from grader.kinds.program.builder.io_folder import GivenCase
from grader.kinds.program.builder.settings import ProgramSettings
from grader.kinds.program.guest.requests import SQL_RUNNER
from grader.kinds.program.host.details import Details, ProgramInput
from grader.parts.generators.generate import Generated

MAX_PASTED = 2000  # characters of input in the command that a student is given

_PUBLIC_FOLDERS = {"sample", "samples", "public", "visible"}


def named_cases(given: Sequence[GivenCase]) -> dict[str, GivenCase]:
    """By a name that can stand in `PART/CASE`."""
    named: dict[str, GivenCase] = {}
    for case in given:
        name = re.sub(r"[^\w.-]+", "-", case.name)
        while name in named:
            name += "_"
        named[name] = case
    return named


def is_public(case: GivenCase, settings: ProgramSettings) -> bool:
    if _PUBLIC_FOLDERS.intersection(map(str.lower, case.folders)):
        return True
    return any(_matches(case, pattern) for pattern in settings.public)


def _matches(case: GivenCase, pattern: str) -> bool:
    names = (case.name, PurePosixPath(case.name).name)
    return any(fnmatchcase(name, pattern.removesuffix(".in")) for name in names)


def from_files(named: dict[str, GivenCase], settings: ProgramSettings, folder: Path) -> Generated:
    for pattern in settings.public:
        if not any(_matches(case, pattern) for case in named.values()):
            raise InputError(f"{folder}: public has {pattern!r}, which matches no input there.")
    public: list[list[Case]] = []
    hidden: dict[object, list[Case]] = {}
    for name, given in named.items():
        if "patterns" in given.paths and settings.compare != "patterns":
            raise InputError(f'{given.paths["patterns"]} needs compare = "patterns".')
        table: object = given.patterns()
        if settings.compare == "kattis" and "answer" in given.paths:
            table = given.text("answer", False)  # which need not be in the form of an output
        case = Case(name, given.input(settings.compare == "exact"), table)
        if is_public(given, settings):
            public.append([case])
        else:
            group = {"cases": name, "folders": given.folders, "all": ""}[settings.groups]
            hidden.setdefault(group, []).append(case)
    return {"public": public, "hidden": list(hidden.values()), "examples": []}


def check_generated(generated: Generated, origin: Path) -> None:
    """Refuse an input that a generator made, and that is not one for a program."""
    for case in (case for groups in generated.values() for group in groups for case in group):
        try:
            given = TypeAdapter(ProgramInput).validate_python(tuple(ProgramInput.of(case)))
        except (TypeError, ValidationError) as error:
            raise InputError(
                f"{origin}: the input of {case.name} must be text, or a dict with some of: stdin "
                "(text), args and collect (lists of text) and files (text by name)."
            ) from error
        for name in given.files:
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise InputError(f"{origin}: {case.name} has the file {name}, outside its folder.")


def with_command(case: Case, details: Details) -> Case:
    """The case with the shell commands that repeat it, if they are short enough to paste."""
    given = ProgramInput.of(case)
    texts = [given.stdin, *given.files.values(), *given.args]
    whole = "".join(texts)
    is_text = whole.replace("\n", "").replace("\t", "").isprintable()
    if case.code or details.conversation or len(whole) > MAX_PASTED or not is_text:
        return case
    if details.other_commands:  # the commands depend on the student's language
        details = details._replace(build="", run="YOUR_PROGRAM")
    lines = [details.build] if details.build else []
    lines += [f"{_printing(text)} > {shlex.quote(name)}" for name, text in given.files.items()]
    run = " ".join([details.run, *map(shlex.quote, given.args)])
    if run.startswith(SQL_RUNNER):
        run = f"cat - {run.removeprefix(SQL_RUNNER).strip()} | sqlite3"
    lines.append(f"{_printing(given.stdin)} | {run}")
    return case._replace(code="\n".join(lines))


def _printing(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    return f"printf {'-- ' if text.startswith('-') else ''}{shlex.quote(escaped)}"
