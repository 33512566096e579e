"""Sorts an author's files into the staff's, the solution, the starter and what is provided.

A folder of tests is often the course's whole repository, with a starter, a solution and the
products of an earlier build in it. None of those may be laid over a submission.
"""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from posixpath import join

from grader.errors import InputError
from grader.importers.author_sources import python_text, with_local_imports
from grader.importers.command_suite import CommandSuite
from grader.importers.program_files import source_text
from grader.importers.stubs import Names
from grader.importers.templates import module_starter
from grader.kinds.command.builder.staff_files import check_size
from grader.languages import HEADER_SUFFIXES, JAVA, MAKEFILE, goes_with, language_of
from grader.model.source import parse

Paths = dict[str, Path]  # an author's files, by their paths in the working folder

_CLUTTER = re.compile(r"\.(git|github|idea|vscode|DS_Store|\w+_cache)|__pycache__|__MACOSX|\.?venv")
_SOLUTIONS = re.compile(r"(.*[_-])?(solutions?|soln?|reference|answers?)", re.I)
_TEST = re.compile(r"(^|[/_.-])(tests?|spec)([/_.-]|$)|(^|/)[Tt]est|Tests?\.\w+$")
_IMPORT = re.compile(r"^.*\b(?:import|include|require)\b.*$", re.M)
_MAY_HOLD_ANSWERS = re.compile(
    r"(?i:solution|soln|answer|reference|grader|secret|hidden)|\b[Rr]ef[A-Z_]"
)
_C_SOURCES = (".c", ".cpp", ".cc")
_MOST_WALKED = 20_000


@dataclass(frozen=True)
class CommandFiles:
    main: str
    staff: dict[str, bytes]
    solution: dict[str, str]
    template: dict[str, str]
    provided: dict[str, str]
    data: Paths
    made: list[str]  # the files of the template that the author did not give
    left_out: list[str]  # of the folder of tests


def sort_files(suite: CommandSuite, course: Path) -> CommandFiles:
    given = suite.files
    if not given.solutions and not suite.student_files:
        raise InputError("Give --solution PATH too: the tests are learnt by running them on it.")
    commands = " ".join(str(suite.part.get(key, "")) for key in ("build", "command", "steps"))
    staff = _staff_paths(given.tests, commands, course)
    check_size(given.tests, staff.values())
    solution = dict(suite.student_files)
    is_apart = bool(suite.part.get("submission_folder"))  # so the staff's paths do not bear on it
    for path in () if solution else given.solutions:
        solution |= _solution_paths(path, given.tests, {} if is_apart else staff, commands)
    main = _main_file(solution, given.solutions)
    for name in [name for name in solution if not _is_source(name, main)]:
        staff.setdefault(name, solution.pop(name))
    starters = {} if is_apart else _take_starters(staff, solution)
    for name, path in _neighbours([given.tests, *given.solutions]).items():
        is_known = any(path.samefile(other) for other in (*staff.values(), *solution.values()))
        if not is_known and name not in solution:
            staff.setdefault(name, path)
    for path in given.templates:
        starters |= _template_paths(path, solution)
    left_out = _take_stale_files(staff, solution, [*given.solutions, *given.templates])
    texts = {name: text_of(path) for name, path in solution.items()}
    provided = _imported(staff, texts, main)
    provided |= {name: path for name, path in starters.items() if name not in solution}
    for path in given.provided:
        known = [name for name in staff if staff[name].resolve() == path.resolve()]
        provided |= {known[0]: path} if known else files_under(path, f"{path.name}/")
    if not is_apart:
        staff = {name: path for name, path in staff.items() if name not in provided}
    data = {name: provided.pop(name) for name in list(provided) if not goes_with(name, main)}
    template = {}
    for name in solution:
        template[name] = text_of(starters[name]) if name in starters else _starter(name, texts)
    return CommandFiles(
        main=main,
        staff={join(suite.staff_in, name): _content(path) for name, path in staff.items()}
        | dict(suite.more_files),
        solution=texts,
        template=template,
        provided={name: text_of(path) for name, path in provided.items()},
        data={**data, **suite.data},
        made=[name for name in solution if name not in starters],
        left_out=left_out,
    )


def files_under(path: Path, prefix: str = "") -> Paths:
    """A file by its name, or a folder's files by their paths in it, after the prefix."""
    if not path.exists():
        raise InputError(f"{path}: No such file or directory.")
    if not path.is_dir():
        return {path.name: path}
    found = {}
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
        for name in sorted(names):
            file = Path(folder, name)
            if file.is_file() and not _CLUTTER.fullmatch(name):
                found[prefix + file.relative_to(path).as_posix()] = file
        if len(found) > _MOST_WALKED:
            raise InputError(f"{path} holds more than {_MOST_WALKED:,} files.")
    return found


def text_of(path: Path) -> str:
    return python_text(path, strict=False) if path.suffix == ".py" else source_text(path)


def _content(path: Path) -> bytes:
    """A script that was saved on Windows would not start."""
    content = path.read_bytes()
    is_script = content.startswith(b"#!") or path.suffix == ".sh"
    return content.replace(b"\r\n", b"\n") if is_script else content


def _staff_paths(tests: Path, commands: str, course: Path) -> Paths:
    """The folder keeps its own name if the commands use that, as in `pytest tests`."""
    name = tests.resolve().name
    is_named = re.search(
        rf"(?<![\w/.-])(?<!make )(?<!npm )(\./)?{re.escape(name)}(/| |$)", commands
    )
    is_made = re.search(rf"-o +(\./)?{re.escape(name)}\b|\b(make|npm|cargo|go|mvn)\b", commands)
    keeps_name = is_named and not is_made and not (tests / name).exists()
    found = files_under(tests, f"{name}/" if keeps_name else "")
    if course != tests.resolve() and course.is_relative_to(tests.resolve()):
        return {n: path for n, path in found.items() if not path.resolve().is_relative_to(course)}
    return found


def _solution_paths(given: Path, tests: Path, staff: Paths, commands: str) -> Paths:
    """A file goes where the tests' folder has it, or its starter."""
    places = {path.resolve(): name for name, path in staff.items()}
    found = files_under(
        given, f"{given.resolve().name}/" if _is_package(given, staff, commands) else ""
    )
    placed = {}
    for name, path in found.items():
        own = places.get(path.resolve(), "")
        twins = [n for n in staff if f"/{n}".endswith(f"/{name}") and not _is_in_solutions(n)]
        if own and not _is_in_solutions(own):
            name = own
        elif len(twins) == 1:
            name = twins[0]
        is_unchanged = name in staff and staff[name].read_bytes() == path.read_bytes()
        is_whole_copy = given.is_dir() and is_unchanged and name != own
        if given.is_dir() and _TEST.search(name):
            continue
        if not is_whole_copy:
            placed[name] = path
    if not placed or given.resolve() == tests.resolve():
        raise InputError(
            f"{given} does not differ from {tests}, so it does not show which files students "
            "write. Name each of those with --solution FILE."
        )
    return placed


def _is_package(folder: Path, staff: Paths, commands: str) -> bool:
    """Whether the tests reach the solution's files through the folder's name, as in src/a.c."""
    if not folder.is_dir() or _SOLUTIONS.fullmatch(name := folder.resolve().name):
        return False
    if (folder / "__init__.py").exists():
        return True
    use = re.compile(rb"(?<![\w-])" + re.escape(os.fsencode(name)) + rb"/")
    texts = [commands.encode(), *(path.read_bytes() for path in staff.values())]
    return not (folder / name).exists() and any(map(use.search, texts))


def _is_in_solutions(name: str) -> bool:
    return any(map(_SOLUTIONS.fullmatch, name.split("/")[:-1]))


def _is_source(name: str, main: str) -> bool:
    return name == main or (goes_with(name, main) and not MAKEFILE.fullmatch(Path(name).name))


def _main_file(solution: Paths, given: Iterable[Path]) -> str:
    """The first file that was named, or else the source file nearest the top."""

    def rank(name: str) -> tuple[bool, bool, int]:
        is_minor = name.endswith((*HEADER_SUFFIXES, "__init__.py", ".md", ".txt", ".json"))
        is_known = language_of(name) is not None and not MAKEFILE.fullmatch(Path(name).name)
        return is_minor or "." not in name, not is_known, name.count("/")

    named = [name for name, path in solution.items() if path in given]
    return min(named or solution, key=rank)


def _take_starters(staff: Paths, solution: Paths) -> Paths:
    """Remove the staff's files that have a solution's path. Those that differ are starters."""
    starters = {}
    for name, path in solution.items():
        if (other := staff.pop(name, None)) and text_of(other).split() != text_of(path).split():
            starters[name] = other
    return starters


def _neighbours(given: Iterable[Path]) -> Paths:
    """The modules and headers beside single files, which those import or include."""
    found: Paths = {}
    for file in filter(Path.is_file, given):
        if file.suffix == ".py" and parse(text_of(file)):
            found |= with_local_imports({file.name: file}, [file.parent])
        for name in re.findall(r'^# *include +"(\w[\w-]*\.\w+)"', source_text(file), re.M):
            if (file.parent / name).is_file():
                found[name] = file.parent / name
    return found


def _template_paths(given: Path, solution: Paths) -> Paths:
    placed = {}
    for name, path in files_under(given).items():
        twins = [own for own in solution if f"/{own}".endswith(f"/{name}")]
        if not twins and not given.is_dir() and len(solution) == 1:
            twins = list(solution)
        placed[twins[0] if len(twins) == 1 else name] = path
    return placed


def _take_stale_files(staff: Paths, solution: Paths, given: Iterable[Path]) -> list[str]:
    """Remove the solution's own copy, and what may have been compiled from it."""
    homes = [path.resolve() for path in given]
    originals = {path.resolve() for path in solution.values()}
    stems = {Path(name).stem for name in solution}
    makefiles = [path for path in staff.values() if MAKEFILE.fullmatch(path.name)]
    rules = "\n".join(map(source_text, makefiles))
    stale = []
    for name, path in staff.items():
        is_given = path.resolve() in originals or (
            _is_in_solutions(name) and any(map(path.resolve().is_relative_to, homes))
        )
        is_compiled = path.suffix in (".o", ".class") and path.stem.partition("$")[0] in stems
        is_target = path.name in stems or re.search(rf"\b{re.escape(path.name)}\b", rules)
        is_program = not path.suffix and is_target and path.read_bytes().startswith(b"\x7fELF")
        if is_given or is_compiled or is_program:
            stale.append(name)
    for name in stale:
        del staff[name]
    return stale


def _imported(staff: Paths, solution: Mapping[str, str], main: str) -> Paths:
    """The staff's sources that the solution imports or includes, which students must have too."""
    candidates, own = {}, {Path(name).stem for name in solution if not name.endswith(_C_SOURCES)}
    for name, path in staff.items():
        is_c_source = name.endswith(_C_SOURCES)  # linked, and not included
        may_be_secret = _TEST.search(name) or _MAY_HOLD_ANSWERS.search(name)
        if _is_source(name, main) and not (is_c_source or may_be_secret or path.stem in own):
            candidates[name] = path
    found: Paths = {}
    texts = list(solution.values())
    for text in texts:
        lines = text if main.endswith(".java") else " ".join(_IMPORT.findall(text))
        words = set(re.findall(r"\w+", lines))
        for name, path in candidates.items():
            if name not in found and path.stem in words:
                found[name] = path
                texts.append(text_of(path))
    return found


def _starter(name: str, solution: Mapping[str, str]) -> str:
    """A start for a file, with none of the solution's work in it."""
    file, text, language = PurePosixPath(name), solution[name], language_of(name)
    if file.suffix == ".py" and parse(text):
        return module_starter(text, Names())
    if language is None:
        return ""
    entry = file.stem
    if language is JAVA and (package := re.search(r"^\s*package +([\w.]+)", text, re.M)):
        entry = f"{package[1]}.{entry}"
    return language.template(name, entry, False)
