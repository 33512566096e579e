"""Sorts out a program's source: what students write, what they are given, and the commands.

`from_io.py` calls this on the author's machine.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.importers import author_sources, compiler_queries, program_files
from grader.importers.libraries import requirements
from grader.importers.program_files import has_main, source_text
from grader.languages import CPP, JAVA, PYTHON, C, goes_with, main_language
from grader.languages.language import Commands

_DATA_NAME = re.compile(r"""["']([\w-]+\.(?:txt|csv|tsv|json|dat))["'](?!\s*,\s*["'][wax])""")


@dataclass(frozen=True)
class ProgramSources:
    """Each mapping is by the paths that students see."""

    file: str  # the one that students must hand in
    solution: Mapping[str, Path]
    provided: Mapping[str, Path]
    data: Mapping[str, Path]
    templates: Mapping[str, str]
    commands: Commands
    packages: Sequence[str]  # that a Python solution imports

    @property
    def jars(self) -> list[str]:
        return [name for name in self.data if name.endswith(".jar")]

    def text_of(self, path: Path) -> str:
        return author_sources.python_text(path) if self.file.endswith(".py") else source_text(path)


def program_sources(
    solutions: Sequence[Path],
    provided: Sequence[Path],
    templates: Sequence[Path],
    given: Commands,
    file_stem: str = "",
) -> ProgramSources:
    """`file_stem` renames a solution of one file, unless it is in Java."""
    staff = _by_name(provided, keeps_folder=True)
    main, solution = program_files.solution_files(solutions, given, list(staff.values()))
    language, home = main_language(main), solution[main].parent
    if file_stem and len(solution) == 1 and language is not JAVA:
        renamed = file_stem + Path(main).suffix
        main, solution = renamed, {renamed: solution[main]}
    data = {name: path for name, path in staff.items() if not goes_with(name, main)}
    sources = solution | {name: path for name, path in staff.items() if name not in data}
    if language in (C, CPP, JAVA) and not any(map(has_main, sources.values())):
        sources |= _driver_beside(solution, home, given)
    packages: Sequence[str] = ()
    if language is PYTHON:
        sources = author_sources.with_local_imports(sources, [home])
        local = {name.partition("/")[0].removesuffix(".py") for name in sources}
        packages = requirements(author_sources.imports(sources) - local, "", (), [home])
    else:
        sources |= program_files.compiled_with(sources, home, given)
    start, class_names = _starting_file(main, solution, sources), {}
    if language is JAVA:
        jars = [path for name, path in data.items() if name.endswith(".jar")]
        startable = list(solution) if start == main else [start]
        found = compiler_queries.examine_java(start, sources, startable, jars)
        if not any(name in given.build for name in found.new_names):
            sources = {found.new_names.get(name, name): path for name, path in sources.items()}
            solution = {found.new_names.get(name, name): path for name, path in solution.items()}
            main = found.main_file if start == main else found.new_names.get(main, main)
            start = found.main_file
        class_names = dict(found.class_names)
        class_names.setdefault(start, Path(start).stem)
    build, run = program_files.proposed(start, list(sources), given, class_names.get(start, ""))
    if not run:
        raise InputError(
            f"The commands for {language.name} files are not known. Give --run CMD, and --build "
            "CMD if they are compiled."
        )
    starters = {}
    for name in solution:
        starters[name] = language.template(
            name, class_names.get(name, Path(name).stem), name == start
        )
    for path in sources.values():
        data = _read_by(source_text(path), home) | data
    return ProgramSources(
        main,
        solution,
        {name: path for name, path in sources.items() if name not in solution},
        data,
        starters | _own_templates(templates, solution),
        Commands(compiler_queries.with_standard(build, sources), run),
        packages,
    )


def _by_name(paths: Sequence[Path], keeps_folder: bool) -> dict[str, Path]:
    """The files, and those in the folders. `keeps_folder` puts a folder's name in theirs."""
    found = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: No such file or directory.")
        top = path.resolve().parent if keeps_folder or path.is_file() else path.resolve()
        for file in sorted(path.resolve().rglob("[!.]*")) if path.is_dir() else ():
            if file.is_file() and "__pycache__" not in file.parts:
                found[file.relative_to(top).as_posix()] = file
        if path.is_file():
            found[path.name] = path
    return found


def _driver_beside(solution: Mapping[str, Path], home: Path, given: Commands) -> dict[str, Path]:
    """The staff's file that has `main`, for a solution that has none."""
    main = next(iter(solution))
    drivers = [p for p in sorted(home.iterdir()) if goes_with(p.name, main) and has_main(p)]
    drivers = [path for path in drivers if path.name in given.build.split()] or drivers
    if len(drivers) > 1:
        names = ", ".join(path.name for path in drivers)
        raise InputError(
            f"{main} has no main, and {names} each have one. Name one with --provided."
        )
    return {path.name: path for path in drivers}


def _starting_file(main: str, solution: Mapping[str, Path], sources: Mapping[str, Path]) -> str:
    """The staff's file that starts the program and calls the student's, or else `main`."""
    staff = [name for name in sources if name not in solution]
    if main.endswith((*C.suffixes, *CPP.suffixes, ".java", ".rs")):
        callers = [name for name in staff if has_main(sources[name])]
        # A student's class may have a `main` of its own, for trying it out.
        is_own = has_main(solution[main]) and not any(_names(sources[c], main) for c in callers)
        return callers[0] if callers and not is_own else main
    if main.endswith(".sql"):
        return main
    return next((name for name in staff if _loads(sources[name], main)), main)


def _names(caller: Path, file: str) -> bool:
    return bool(re.search(rf"\b{re.escape(Path(file).stem)}\b", source_text(caller)))


def _loads(script: Path, file: str) -> bool:
    loading = rf"\b(import|from|require|source|load)\b.*\b{re.escape(Path(file).stem)}\b"
    return bool(re.search(rf"^(?!\s*(#|//)).*{loading}", source_text(script), re.M))


def _own_templates(paths: Sequence[Path], solution: Mapping[str, Path]) -> dict[str, str]:
    given = _by_name(paths, keeps_folder=False)
    if len(given) == len(solution) == 1:
        given = dict(zip(solution, given.values(), strict=True))
    by_last_name = {Path(name).name: path for name, path in given.items()}
    found = {}
    for name in solution:
        if path := given.get(name) or by_last_name.get(Path(name).name):
            found[name] = source_text(path)
    if paths and not found:
        raise InputError(f"--template has none of the solution's files: {', '.join(solution)}.")
    return found


def _read_by(source: str, folder: Path) -> dict[str, Path]:
    """The data files beside the solution that it opens, unless it may be writing them."""
    names = [name for name in _DATA_NAME.findall(source) if "out" not in name]
    return {name: folder / name for name in names if (folder / name).is_file()}
