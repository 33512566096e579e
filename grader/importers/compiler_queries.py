"""Asks the author's compiler about a solution: its language's version, and Java's main class.

`grader new --from-io` calls this on the author's machine. If the compiler is missing or refuses the
solution, the answer is a guess, and the first real build then says what is wrong.
"""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from grader.importers.program_files import source_text
from grader.kinds.program.guest.class_files import classes_in
from grader.kinds.program.host.java import classes_to_start, new_names
from grader.languages import JAVA, PROGRAM_LANGUAGES, Language

ANSWER_SECONDS = 300


class JavaSolution(NamedTuple):
    main_file: str  # under its new name
    new_names: Mapping[str, str]  # of the files that are not named after their public class
    class_names: Mapping[str, str]  # by each file's new name; the main file's is the one to start


def examine_java(
    main: str, sources: Mapping[str, Path], written: Sequence[str], jars: Sequence[Path] = ()
) -> JavaSolution:
    """One of the sources that `written` names should have `main`."""
    files = {name: source_text(path) for name, path in sources.items() if name.endswith(".java")}
    javac = ["javac", "-J-Duser.language=en", "-encoding", "UTF-8", "-d", "."]
    javac += ["-cp", os.pathsep.join([".", *(str(jar.resolve()) for jar in jars)])]
    with _folder_of(files) as folder:
        names = new_names(_errors([*javac, *files], folder), files, {})
        for old, new in names.items():
            (folder / old).rename(folder / new)
        paths = [names.get(name, name) for name in files]
        if names:
            _errors([*javac, *paths], folder)
        classes = [java_class for _, java_class in classes_in(str(folder))]
    main, class_names = names.get(main, main), {}
    for path in paths:
        own = [each.name for each in classes if each.source == Path(path).name]
        package = own[0].rpartition(".")[0] if own else ""
        class_names[path] = f"{package}.{Path(path).stem}".removeprefix(".")
    theirs = {Path(names.get(name, name)).name: names.get(name, name) for name in written}
    classes = [each for each in classes if each.source in theirs]
    for name in classes_to_start("", classes, main)[:1]:
        main = next(theirs[each.source] for each in classes if each.name == name)
        class_names[main] = name
    return JavaSolution(main, names, class_names)


def with_standard(build: str, sources: Mapping[str, Path]) -> str:
    """The build command, with the language's version fixed for each compiler that it calls."""
    for language in PROGRAM_LANGUAGES:
        if not language.standards or re.search(language.standard_option, build):
            continue
        compilers = ["javac"] if language is JAVA else map(re.escape, language.tools)
        call = re.compile(rf"((?:^|[;&|(])\s*)((?:{'|'.join(compilers)})(?:-\d+)?)(?=\s)")
        if first := call.search(build):
            option = _standard(language, first[2], build, sources)
            build = call.sub(rf"\1\2 {option}".strip(), build)
    return build


def _standard(language: Language, compiler: str, build: str, sources: Mapping[str, Path]) -> str:
    """The first of the language's versions under which the solution compiles, or nothing."""
    files = {name: source_text(path) for name, path in sources.items()}
    compiled = [name for name in files if name.endswith(language.suffixes)]
    if language is JAVA:  # the newest that this JDK has, so that students may use all of it
        return next((s for s in language.standards if _knows_release(compiler, s)), "")
    settings = [word for word in shlex.split(build) if word.startswith(("-I", "-D"))]
    with _folder_of(files) as folder:
        for standard in language.standards:
            if not _errors([compiler, standard, "-fsyntax-only", *settings, *compiled], folder):
                return standard
    return language.standards[0]


def _knows_release(compiler: str, option: str) -> bool:
    return not _errors([compiler, *option.split(), "-version"], Path())


@contextmanager
def _folder_of(files: Mapping[str, str]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="grader-") as name:
        for path, text in files.items():
            Path(name, path).parent.mkdir(parents=True, exist_ok=True)
            Path(name, path).write_text(text, "utf-8")
        yield Path(name)


def _errors(command: Sequence[str], folder: Path) -> str:
    """What a compiler says if it fails, and nothing if it succeeds."""
    try:
        done = subprocess.run(
            [shutil.which(command[0]) or command[0], *command[1:]],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=ANSWER_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return ""
    return done.stderr.decode(errors="replace") or "It failed."
