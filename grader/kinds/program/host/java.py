"""Fits an assignment's commands to a Java submission whose class has another name or package.

javac says what a file must be called, and its class files say which class has `main`. No source is
changed. This runs beside the judge.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from grader.kinds.program.guest.class_files import JavaClass
from grader.kinds.program.host.endings import own_file
from grader.languages import JAVA
from grader.model.suite import Files, Suite

_CLASS_NAME = re.compile(r"[\w$]+(\.[\w$]+)*")
_OPTIONS_WITH_A_VALUE = (
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--add-modules",
)
_PACKAGE = re.compile(r"^\s*package\s+[\w.]+\s*;", re.M)


def new_names(said: str, files: Files, provided: Files) -> dict[str, str]:
    """For each file that javac refused for its name, the path that it asks for."""
    names: dict[str, str] = {}
    for path, wanted in JAVA.names_asked_for(said).items():
        if file := own_file(path, files):
            target = str(PurePosixPath(file).with_name(wanted))
            if file not in provided and target not in (*files, *provided, *names.values()):
                names[file] = target
    return names


def class_started_by(command: str) -> str:
    """The class that a command gives to `java`. Empty if it starts a jar or a source file."""
    words = shlex.split(command)
    launchers = [n for n, word in enumerate(words) if PurePosixPath(word).name == "java"]
    rest = iter(words[launchers[-1] + 1 :] if launchers else ())
    for word in rest:
        if word in _OPTIONS_WITH_A_VALUE:
            next(rest, "")
        elif not word.startswith("-"):
            is_class = _CLASS_NAME.fullmatch(word) and not word.endswith((".jar", ".java"))
            return word if is_class else ""
    return ""


def classes_to_start(wanted: str, classes: Sequence[JavaClass], main_file: str) -> list[str]:
    """The likeliest classes to start for the one that is wanted. Several are equally likely."""
    source = PurePosixPath(main_file)

    def likelihood(java_class: JavaClass) -> tuple[int, ...]:
        own_name = java_class.name.rpartition(".")[2]
        return (
            java_class.name == wanted,
            own_name == wanted.rpartition(".")[2],
            java_class.source == source.name,
            java_class.main,
            own_name == source.stem,
        )

    startable = [each for each in classes if each.main and _CLASS_NAME.fullmatch(each.name)]
    best = max(map(likelihood, startable), default=None)
    return sorted({each.name for each in startable if likelihood(each) == best})


def is_in_a_package_of_its_own(files: Files, suite: Suite) -> bool:
    """Whether a `package` line may be hiding the provided classes, which have none."""
    provided = [text for path, text in suite.provided.items() if path.endswith(".java")]
    has_line = bool(_PACKAGE.search(files[suite.main_file_in(files)]))
    return has_line and bool(provided) and not any(map(_PACKAGE.search, provided))


def read_classes(rows: object) -> list[JavaClass]:
    """The classes in a value that came from the sandbox."""
    classes = []
    for row in rows if isinstance(rows, list) else ():
        match row:
            case [str(name), str(source), int(main)]:
                classes.append(JavaClass(name, source, main))
    return classes
