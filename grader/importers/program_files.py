"""Makes a new assignment's files from a program and a folder of inputs.

`grader new --from-io` calls this on the author's machine. It reads files, and runs nothing.
"""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.kinds.program.builder.io_folder import read_folder
from grader.kinds.program.builder.settings import SOURCE_SUFFIXES

IO_FOLDER, PART = "io", "output"
MAX_SOURCES = 200

_INCLUDE = re.compile(r'^\s*#\s*include\s*(?:"([^"\n]+)"|<[^>\n]+>)', re.M)
_MAIN = re.compile(r"\b(?:int|void)\s+main\s*\(|^main\s*\(|^if __name__\b", re.M)
_JAVA_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)\s*;", re.M)
_JAVA_CLASS = re.compile(r"^public\s+(?:final\s+)?class\s+(\w+)", re.M)
_ANY_JAVA_CLASS = re.compile(r"^(?:final\s+)?class\s+(\w+)", re.M)


@dataclass(frozen=True)
class Commands:
    build: str = ""
    run: str = ""


def source_text(path: Path) -> str:
    """A compiler accepts any bytes in a comment, so those must not stop the file."""
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def solution_files(given: Sequence[Path], commands: Commands) -> tuple[str, dict[str, Path]]:
    """The name of the file that has the program's start, and all that students write, by name."""
    paths: dict[str, Path] = {}
    for path in given:
        if not path.is_dir():
            paths[path.name] = path
            continue
        for inner in sorted(path.rglob("*")):
            if inner.suffix in (*SOURCE_SUFFIXES, ".h", ".hpp"):
                paths[inner.relative_to(path).as_posix()] = inner
    programs = [name for name in paths if name.endswith(SOURCE_SUFFIXES) and "/" not in name]
    if not programs or len(paths) > MAX_SOURCES:
        raise InputError(
            f"--solution must give 1 to {MAX_SOURCES} source files, and one that ends with one "
            f"of {', '.join(SOURCE_SUFFIXES)}."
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
    if suffix == ".java" and (public := _JAVA_CLASS.search(source_text(paths[main]))):
        return f"{public[1]}.java"
    return re.sub(r"[^A-Za-z0-9_-]", "_", Path(main).stem).lstrip("-") + suffix


def compiled_with(solution: dict[str, Path], folder: Path, commands: Commands) -> dict[str, Path]:
    """The other files beside a C, C++ or Java solution that it needs. Students are given these."""
    found, waiting = {}, list(solution.values())
    words = re.findall(r"[\w.-]+", commands.build)
    names = [*words, *(("Makefile", "makefile") if "make" in words else ())]
    while waiting or names:
        if waiting:
            path = waiting.pop()
            text = source_text(path)
            for header in filter(None, _INCLUDE.findall(text)):
                names += [header, *(str(Path(header).with_suffix(s)) for s in (".c", ".cpp"))]
            if path.suffix == ".java":
                names += [f"{word}.java" for word in set(re.findall(r"\b[A-Z]\w*", text))]
            continue
        name = names.pop()
        path = folder / name
        is_new = name not in solution and name not in found and path not in solution.values()
        is_source = path.suffix in (*SOURCE_SUFFIXES, ".h", ".hpp") or name.lower() == "makefile"
        is_there = ".." not in name and path.is_file()
        if is_new and is_source and is_there and not _MAIN.search(source_text(path)):
            found[name] = path
            waiting.append(path)
    return dict(sorted(found.items()))


def proposed(main: str, sources: dict[str, Path], given: Commands) -> Commands:
    """The author's commands, with the usual ones for the language where they gave none."""
    stem, suffix = Path(main).stem, Path(main).suffix
    if suffix == ".py":
        return Commands(given.build, given.run or f"python3 {main}")
    if suffix == ".java":
        text = source_text(sources[main])
        start = _MAIN.search(text)
        classes = _ANY_JAVA_CLASS.findall(text, 0, start.start()) if start else []
        name = classes[-1] if classes and not _JAVA_CLASS.search(text) else stem
        if package := _JAVA_PACKAGE.search(text):
            usual = Commands("javac -d . *.java", f"java {package[1]}.{name}")
        else:
            usual = Commands(f"javac {main}", f"java {name}")
    else:
        compiled = " ".join(name for name in sources if name.endswith(SOURCE_SUFFIXES))
        compiler, libraries = ("gcc", " -lm") if suffix == ".c" else ("g++", "")
        usual = Commands(f"{compiler} -Wall -O2 {compiled} -o {stem}{libraries}", f"./{stem}")
        if given.build:
            usual = Commands(given.build, f"./{_product(given.build, stem)}")
    if given.run and not given.build and given.run.startswith("./") and suffix != ".java":
        product = given.run.split()[0].removeprefix("./")
        usual = Commands(usual.build.replace(f" -o {stem}", f" -o {product}"))
    return Commands(given.build or usual.build, given.run or usual.run)


def _product(build: str, stem: str) -> str:
    if output := re.search(r"\s-o\s*(\S+)", build):
        return output[1].removeprefix("./")
    return stem if build.startswith("make") else "a.out"


def template(name: str, text: str) -> str:
    """A start that compiles, and holds nothing of the solution."""
    stem, suffix = Path(name).stem, Path(name).suffix
    if suffix == ".py":
        return "# Write your program here.\n"
    if suffix in (".h", ".hpp"):
        return "/* Write your declarations here. */\n"
    has_main = bool(_MAIN.search(text))
    if suffix == ".java":
        package = _JAVA_PACKAGE.search(text)
        heading = f"package {package[1]};\n\n" if package else ""
        body = "    // Write your code here.\n"
        if has_main:
            body = f"    public static void main(String[] args) {{\n    {body}    }}\n"
        return f"{heading}public class {stem} {{\n{body}}}\n"
    if not has_main:
        return "/* Write your code here. */\n"
    header = "stdio.h" if suffix == ".c" else "iostream"
    body = "    /* Write your program here. */\n    return 0;\n"
    return f"#include <{header}>\n\nint main(void) {{\n{body}}}\n"


def case_files(folder: Path) -> dict[str, Path]:
    """The files of the folder that belong to cases, by their paths in it."""
    paths: list[Path] = []
    for case in read_folder(folder):
        paths += [*case.paths.values(), *case.files.values()]
    return {path.relative_to(folder).as_posix(): path for path in paths}


def part_table(commands: Commands, compare: str, ignore_prompts: bool) -> str:
    """The `[[parts]]` table of assignment.toml."""
    for command in (commands.build, commands.run):
        try:
            shlex.split(command)
        except ValueError as error:
            raise InputError(f"{command} is not a command: {str(error).lower()}.") from error
    lines = ["[[parts]]", f'id = "{PART}"', 'title = "Output"', 'kind = "program"', "points = 100"]
    lines.append(f'io = "{IO_FOLDER}"')
    lines.append('public = []  # inputs that students get besides sample/, such as ["1", "2"]')
    if commands.build:
        lines.append(f"build = {json.dumps(commands.build)}")
    lines.append(f"run = {json.dumps(commands.run)}")
    lines.append(f'compare = "{compare}"  # lines, tokens, exact or patterns')
    if ignore_prompts:
        lines.append("ignore_prompts = true")
    return "\n".join(lines) + "\n"
