"""Makes a new assignment's files from a program and a folder of inputs.

`grader new --from-io` calls this on the author's machine. It reads files, and runs nothing.
"""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from grader.errors import InputError
from grader.kinds.program.builder.io_folder import read_folder
from grader.languages import HEADER_SUFFIXES, JAVA, NOTEBOOK, PROGRAM_SUFFIXES, main_language
from grader.languages.language import Commands

MAX_SOURCES = 200

_SOURCE_SUFFIXES = (*PROGRAM_SUFFIXES, *HEADER_SUFFIXES)
_INCLUDE = re.compile(r'^\s*#\s*include\s*(?:"([^"\n]+)"|<[^>\n]+>)', re.M)
_MODULE = re.compile(r"""\bmod (\w+);|(?:require\(|source\(|from )["'](?:\./)?([\w.-]+)["']""")
_MAIN = re.compile(r"\b(?:int|void)\s+main\s*\(|^(?:fn )?main\s*\(|^if __name__\b", re.M)


def source_text(path: Path) -> str:
    """A compiler accepts any bytes in a comment, so those must not stop the file."""
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def has_main(path: Path) -> bool:
    return path.is_file() and bool(_MAIN.search(source_text(path)))


def solution_files(
    given: Sequence[Path], commands: Commands, provided: Sequence[Path] = ()
) -> tuple[str, dict[str, Path]]:
    """The name of the file that has the program's start, and all that students write, by name."""
    paths: dict[str, Path] = {}
    not_theirs = {path.resolve() for path in provided}
    for path in given:
        if not path.is_dir():
            paths[path.name] = path
            continue
        for inner in sorted(path.rglob("*")):
            if inner.suffix in _SOURCE_SUFFIXES and inner.resolve() not in not_theirs:
                paths[inner.relative_to(path).as_posix()] = inner
    programs = [name for name in paths if name.endswith(main_language(name).suffixes)]
    programs = [name for name in programs if "/" not in name or name.endswith(JAVA.suffixes)]
    programs = [name for name in programs if main_language(name) is not NOTEBOOK]
    if not programs or len(paths) > MAX_SOURCES:
        raise InputError(
            f"--solution must give 1 to {MAX_SOURCES} source files, and one that is a program "
            "with a suffix, such as main.c."
        )
    main = next((name for name in programs if _MAIN.search(source_text(paths[name]))), programs[0])
    wanted = _name_in_use(main, paths, commands)
    return wanted, {wanted if name == main else name: path for name, path in paths.items()}


def _name_in_use(main: str, paths: dict[str, Path], commands: Commands) -> str:
    """The main file's name for students. The solution may be saved under another."""
    suffix, words = Path(main).suffix, re.findall(r"[\w./*-]+", f"{commands.build} {commands.run}")
    named = {word.removeprefix("./") for word in words if word.endswith(suffix) and "*" not in word}
    beside = {path.name for path in paths[main].parent.iterdir()} if len(named) > 1 else set()
    if main not in named and len(absent := named - set(paths) - beside) == 1:
        return str(absent.pop())
    return re.sub(r"[^A-Za-z0-9_/-]", "_", main.removesuffix(suffix)).lstrip("-") + suffix


def compiled_with(solution: dict[str, Path], folder: Path, commands: Commands) -> dict[str, Path]:
    """The other files beside a solution that it needs. Students are given these."""
    found, waiting = {}, list(solution.values())
    words = re.findall(r"[\w.-]+", commands.build)
    names = [*words, *(("Makefile", "makefile") if "make" in words else ())]
    while waiting or names:
        if waiting:
            path = waiting.pop()
            text = source_text(path)
            for header in filter(None, _INCLUDE.findall(text)):
                names += [header, *(str(Path(header).with_suffix(s)) for s in (".c", ".cpp"))]
            for module in map("".join, _MODULE.findall(text)):
                names += [module, module + path.suffix]
            if path.suffix == ".java":
                names += [f"{word}.java" for word in set(re.findall(r"\b[A-Z]\w*", text))]
            continue
        name = names.pop()
        path = folder / name
        is_new = name not in solution and name not in found and path not in solution.values()
        is_source = path.suffix in _SOURCE_SUFFIXES or name.lower() == "makefile"
        is_there = ".." not in name and path.is_file()
        if is_new and is_source and is_there and not _MAIN.search(source_text(path)):
            found[name] = path
            waiting.append(path)
    return dict(sorted(found.items()))


def proposed(main: str, sources: Sequence[str], given: Commands, main_class: str = "") -> Commands:
    """The author's commands, with the usual ones for the language where they gave none."""
    entry = main_class or Path(main).stem
    if not main_class and given.build:
        entry = _product(given.build, entry)
    elif not main_class and given.run.startswith("./"):
        entry = given.run.split()[0].removeprefix("./")
    compiled = [name for name in sources if name.endswith(PROGRAM_SUFFIXES)]
    usual = main_language(main).commands(main, compiled, entry)
    return Commands(given.build or usual.build, given.run or usual.run)


def _product(build: str, stem: str) -> str:
    if output := re.search(r"\s-o\s*(\S+)", build):
        return output[1].removeprefix("./")
    return stem if build.startswith("make") else "a.out"


def case_files(folder: Path) -> dict[str, Path]:
    """The files of the folder that belong to cases, by their paths in it."""
    paths: list[Path] = []
    for case in read_folder(folder):
        paths += [*case.paths.values(), *case.files.values()]
    return {path.relative_to(folder).as_posix(): path for path in paths}


def check_commands(commands: Commands) -> None:
    for command in commands:
        try:
            shlex.split(command)
        except ValueError as error:
            raise InputError(f"{command} is not a command: {str(error).lower()}.") from error
