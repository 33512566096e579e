"""Finds the compilers and other tools that an assignment needs, and the files that they need.

`base.py` calls this on the host to copy them into an image, so that no registry is needed. A C
compiler is asked for its parts, a language may name its folders, and any other tool comes with the
Debian or conda package that installed it.
"""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from grader.errors import InputError
from grader.languages import language_with
from grader.sandbox import compilers, system_packages
from grader.sandbox.compilers import COMPILER, ask, how_to_install_tool
from grader.sandbox.recipe import Recipe
from grader.sandbox.rootfs import RootFileSystem, files_in, place_of, shared_libraries

COMPILED_LIBRARIES = "/opt/toolchain/lib"  # the compiler's own run-time libraries, in the image
MAX_SYSTEM_FILES_MB = 4096

_IN_EVERY_SANDBOX = ("python", "python3", "sh")
# What scripts and Makefiles call without thinking of it. An image with any tool has them all.
_SHELL_TOOLS = (
    *("ar", "awk", "basename", "bash", "cat", "chmod", "cmp", "comm", "cp", "cut", "date", "diff"),
    *("dirname", "echo", "egrep", "env", "expr", "false", "find", "grep", "gzip", "head", "id"),
    *("ln", "ls", "mkdir", "mktemp", "mv", "nproc", "od", "paste", "printf", "pwd", "ranlib"),
    *("readlink", "realpath", "rm", "rmdir", "sed", "seq", "sleep", "sort", "stat", "tail", "tar"),
    *("tee", "test", "timeout", "touch", "tr", "true", "uname", "uniq", "wc", "which", "xargs"),
)
_ALSO_CALLED = {
    "ant": ("javac",),
    "cargo": ("rustc",),
    "cmake": ("make", "gcc", "g++", "ctest"),
    "go": ("gcc",),
    "gradle": ("javac",),
    "java": ("javac",),
    "javac": ("java", "jar"),
    "mvn": ("javac",),
    "npm": ("node",),
    "npx": ("node",),
    "rustc": ("gcc",),
}
_NOT_NEEDED_IN_FOLDERS = re.compile(r"jmods|src\.zip|man|demo|legal|docs|classes_nocoops.*")
_SCRIPT = re.compile(rb"#! ?(?:/usr/bin/env +)?([\w./+-]+)")


@dataclass(frozen=True)
class Toolchain:
    """What a recipe asks to have copied from this machine."""

    tools: Mapping[str, Path] = field(default_factory=dict)
    packages: Mapping[str, str] = field(default_factory=dict)  # Debian's, with their versions
    paths: Sequence[Path] = ()  # files and folders, to be copied whole
    conda: Path | None = None  # an environment, to be copied whole

    @property
    def names(self) -> list[str]:
        """For a message. It is empty if there is nothing to copy."""
        whole = [*self.paths, *filter(None, [self.conda])]
        return [*self.tools, *self.packages, *map(str, whole)]

    def fingerprint(self) -> object:
        """Changes when something is replaced or upgraded, and is quick to compute."""
        tools = {}
        for name, path in self.tools.items():
            if name not in _SHELL_TOOLS:
                tools[name] = hashlib.sha256(path.read_bytes()).hexdigest()
        files = [(str(p), p.stat().st_size, p.stat().st_mtime_ns) for p in _files_of(self.paths)]
        in_conda = sorted(map(str, self.conda.glob("conda-meta/*.json"))) if self.conda else []
        return [bool(self.names), tools, dict(self.packages), sorted(files), in_conda]

    def can_be_run_by_anyone(self) -> bool:
        """False if something lies in a private folder, such as root's home."""
        for path in (*self.tools.values(), *self.paths):
            if not all(folder.stat().st_mode & stat.S_IXOTH for folder in path.resolve().parents):
                return False
        return True


def find_toolchain(recipe: Recipe) -> Toolchain:
    """Raises InputError if this machine lacks something that the recipe names."""
    conda = conda_environment(recipe.conda) if recipe.conda else None
    packages = {name: system_packages.installed_version(name) for name in recipe.system_packages}
    for name, version in packages.items():
        if not version:
            raise InputError(
                f"This assignment needs the package {name}, which is not installed. Run `sudo apt "
                f"install {name}`, or name an `image` or a `conda` environment that has it."
            )
    paths = [Path(name).expanduser() for name in recipe.system_files]
    for path in paths:
        if not path.exists():
            raise InputError(f"assignment.toml: system_files has {path}, which is not there.")
    if sum(path.stat().st_size for path in _files_of(paths)) > MAX_SYSTEM_FILES_MB << 20:
        raise InputError(f"assignment.toml: system_files has over {MAX_SYSTEM_FILES_MB} MB.")
    return Toolchain(find_tools(recipe.tools, conda), packages, paths, conda)


def conda_environment(name: str) -> Path:
    """The folder of an environment, from that folder's path or from the environment's name."""
    folders = [Path(name).expanduser()]
    listing = Path.home() / ".conda" / "environments.txt"  # which conda and mamba both keep
    if listing.is_file():
        known = map(Path, listing.read_text("utf-8").splitlines())
        folders += [folder for folder in known if folder.name == name]
    for folder in folders:
        if (folder / "conda-meta").is_dir():
            return folder.resolve()
    raise InputError(
        f"assignment.toml: conda: this machine has no environment {name}. Make it with "
        "`conda create`, or give its folder."
    )


def find_tools(names: Sequence[str], conda: Path | None = None) -> dict[str, Path]:
    """Where each tool is, and those that it calls. Raises InputError if one is missing."""
    search_path = os.pathsep.join([*([str(conda / "bin")] if conda else []), *os.get_exec_path()])
    tools, wanted = {}, [name for name in names if name not in _IN_EVERY_SANDBOX]
    for name in wanted:
        found = shutil.which(name, path=search_path)
        if found is None and name in names:
            raise InputError(
                f"This assignment needs `{name}`, which is not on this machine's PATH. "
                + how_to_install_tool(name)
            )
        if found:
            tools[name] = Path(found).absolute()
            wanted += [each for each in _ALSO_CALLED.get(name, ()) if each not in wanted]
            rustup = tools[name].with_name("rustup")  # whose tools only start the real ones
            if rustup.exists() and rustup.samefile(found):
                tools[name] = Path(ask(rustup, "which", name).splitlines()[-1])
    return dict(sorted(tools.items()))


def add_toolchain(root: RootFileSystem, toolchain: Toolchain) -> None:
    """Add the tools and all that they need, and put them on the image's PATH."""
    on_path = dict(toolchain.tools)
    needed = {*_files_of(toolchain.paths), *system_packages.debian_files(toolchain.packages)}
    if toolchain.conda:
        needed.update(files_in(toolchain.conda))
    run_time: dict[str, Path] = {}
    for name, path in toolchain.tools.items():
        if COMPILER.fullmatch(name):
            language = "c++" if "++" in name else "c"
            programs = compilers.programs(path, language)
            needed.update(programs.values(), compilers.headers(path, language))
            needed.update(compilers.link_inputs(path))
            run_time |= compilers.run_time_libraries(path)
            # make calls a compiler by its generic name, and the compiler calls `as` and `ld`.
            on_path.setdefault("c++" if language == "c++" else "cc", path)
            on_path |= {each: programs[each] for each in ("as", "ld") if each in programs}
        elif name not in _SHELL_TOOLS:
            needed.update(_files_of_tool(name, path))
    for path in sorted(needed):
        is_condas = path.parent.name == "bin" and (path.parents[1] / "conda-meta").is_dir()
        if is_condas and path.name not in _IN_EVERY_SANDBOX:
            on_path.setdefault(path.name, path)
    for name in _SHELL_TOOLS:
        if found := shutil.which(name, path=os.defpath) or shutil.which(name):
            on_path.setdefault(name, Path(found))
    needed.update(map(Path, ("/bin/sh", "/bin/bash", "/usr/bin/env")))  # as scripts name them
    needed.update(on_path.values(), run_time.values())
    binaries = {path.resolve() for path in needed if _is_binary(path)}
    for binary in sorted(binaries):  # one at a time: two may load different files by one name
        needed.update(shared_libraries([binary]).values())
    for path in needed:
        root.mirror(path)
    for name, path in on_path.items():
        root.link(f"/usr/local/bin/{name}", place_of(path.resolve()))
        # Debian's valgrind is a script that starts the program whose path is its own plus .bin.
        if (wrapped := Path(f"{path.resolve()}.bin")).is_file():
            root.link(f"/usr/local/bin/{name}.bin", place_of(wrapped))
    for name, path in run_time.items():
        root.link(f"{COMPILED_LIBRARIES}/{name}", place_of(path.resolve()))


def _files_of_tool(name: str, tool: Path) -> Iterator[Path]:
    language = language_with(name)
    folders = language.folders_of(tool, partial(_ask_beside, tool)) if language else []
    for folder in folders:
        yield from files_in(folder, _NOT_NEEDED_IN_FOLDERS)
    if language and language.has_all_in_its_folders:
        return
    packaged = system_packages.files_of_tool(tool)
    yield from packaged
    home = tool.resolve().parents[1]
    if not packaged and re.match(rf"{re.escape(name)}(?![a-z])", home.name, re.I):
        yield from files_in(home, _NOT_NEEDED_IN_FOLDERS)  # unpacked by hand, as /usr/local/go is
    with tool.open("rb") as file:
        script = _SCRIPT.match(file.read(200))
    interpreter = shutil.which(os.fsdecode(script[1])) if script else None
    if interpreter and Path(interpreter).name not in ("sh", *_SHELL_TOOLS):
        yield Path(interpreter)
        yield from system_packages.files_of_tool(Path(interpreter))


def _ask_beside(tool: Path, name: str, *arguments: str) -> str:
    return ask(tool.with_name(name), *arguments)


def _files_of(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        yield from files_in(path) if path.is_dir() else [path]


def _is_binary(path: Path) -> bool:
    if not path.is_file() or not (".so" in path.name or os.access(path, os.X_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
