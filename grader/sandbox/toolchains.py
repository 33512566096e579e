"""Finds the compilers and other tools that an assignment needs, and the files that they need.

`base.py` calls this on the host to copy them into an image, so that no registry is needed. A
compiler is asked where its parts are, so a system's packages and a conda prefix are treated alike.
Only the language's standard libraries are taken: for others, a course names an image.
"""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.errors import InputError
from grader.languages import JAVA, packages_with
from grader.sandbox.rootfs import RootFileSystem, files_in, place_of, shared_libraries

COMPILED_LIBRARIES = "/opt/toolchain/lib"  # the compiler's own run-time libraries, in the image
ANSWER_SECONDS = 60

_IN_EVERY_SANDBOX = ("python", "python3", "sh")
_COMPILER = re.compile(r"(.*-)?(gcc|cc|clang|g\+\+|c\+\+|clang\+\+)(-[\d.]+)?")
_USED_BY_MAKEFILES = ("ar", "ranlib", "chmod", "cp", "mkdir", "mv", "rm", "touch")
_COMPILER_PROGRAMS = ("cc1", "collect2", "lto-wrapper", "as", "ld")
_LINKED = re.compile(
    r".*crt.*\.o|ld-.*\.so.*|specs|.*\.spec|liblto_plugin\.so.*"
    r"|lib(c|m|mvec|pthread|dl|rt|util|crypt|gcc|stdc\+\+(fs|exp)?|atomic|gomp|asan|ubsan)"
    r"(_s|_eh|_nonshared|_preinit|_asneeded|-[\d.]+)?\.(a|o|so.*)"
)
_RUN_TIME = ("libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1", "libatomic.so.1")
_SYSTEM_HEADERS = ("arpa", "asm", "asm-generic", "bits", "gnu", "linux", "net", "netinet", "sys")
_NOT_NEEDED_IN_JDK = re.compile(r"jmods|src\.zip|man|demo|legal|docs|include|classes_nocoops.*")


def find_tools(names: Sequence[str]) -> dict[str, Path]:
    """Where each tool is on this machine's PATH. Raises InputError if one is missing."""
    tools = {}
    for name in names:
        if name in _IN_EVERY_SANDBOX:
            continue
        found = shutil.which(name)
        if found is None:
            raise InputError(
                f"This assignment needs `{name}`, which is not on this machine's PATH. "
                + _how_to_install(name)
            )
        tools[name] = Path(found).absolute()
    return tools


def fingerprint(tools: dict[str, Path]) -> dict[str, str]:
    """Changes when a tool is replaced or upgraded, and is quick to compute."""
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in tools.items()}


def add_tools(root: RootFileSystem, tools: dict[str, Path]) -> None:
    """Add the tools and all that they need, and put them on the image's PATH."""
    on_path = dict(tools)
    needed: set[Path] = set()
    run_time: dict[str, Path] = {}
    for name, path in tools.items():
        if _COMPILER.fullmatch(name):
            language = "c++" if "++" in name else "c"
            programs = _compiler_programs(path, language)
            needed.update(programs.values(), _headers(path, language), _link_inputs(path))
            run_time |= _run_time_libraries(path)
            # make calls a compiler by its generic name, and the compiler calls `as` and `ld`.
            on_path.setdefault("c++" if language == "c++" else "cc", path)
            on_path |= {each: programs[each] for each in ("as", "ld") if each in programs}
        elif name in JAVA.tools:
            needed.update(files_in(path.resolve().parents[1], _NOT_NEEDED_IN_JDK))
    for name in _USED_BY_MAKEFILES:
        if found := shutil.which(name):
            on_path.setdefault(name, Path(found))
    needed.update(on_path.values(), run_time.values())
    binaries = [p.resolve() for p in needed if ".so" in p.name or os.access(p, os.X_OK)]
    for binary in sorted(set(binaries)):  # one at a time: two may load different files by one name
        needed.update(shared_libraries([binary]).values())
    for path in needed:
        root.mirror(path)
    for name, path in on_path.items():
        root.link(f"/usr/local/bin/{name}", place_of(path.resolve()))
    for name, path in run_time.items():
        root.link(f"{COMPILED_LIBRARIES}/{name}", place_of(path.resolve()))


def _how_to_install(name: str) -> str:
    debian, conda = packages_with(name)
    return (
        f"Install it, for example with `sudo apt install {debian}` or `conda install -c "
        f"conda-forge {conda}`, or name an image that has it: `image` in course.toml."
    )


def _ask(compiler: Path, *options: str) -> str:
    try:
        answer = subprocess.run(
            [compiler, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},
            timeout=ANSWER_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise InputError(
            f"{compiler} does not work: `{compiler.name} {' '.join(options)}` failed. "
            + _how_to_install(compiler.name)
        ) from error
    return os.fsdecode(answer.stdout).strip()


def _compiler_programs(compiler: Path, language: str) -> dict[str, Path]:
    """The programs that the compiler starts."""
    names = (*_COMPILER_PROGRAMS, "cc1plus") if language == "c++" else _COMPILER_PROGRAMS
    programs = {}
    for name in names:
        if found := shutil.which(_ask(compiler, f"-print-prog-name={name}")):
            programs[name] = Path(found)
    return programs


def _headers(compiler: Path, language: str) -> Iterator[Path]:
    """All of the compiler's own headers, and the system's without those of large libraries."""
    said = _ask(compiler, "-E", "-v", "-x", language, "-")
    search_list = said.partition("<...> search starts here:")[2].partition("End of search list")[0]
    for line in search_list.strip().splitlines():
        folder = Path(line.strip())
        yield folder
        if {"gcc", "c++", "clang"}.intersection(folder.resolve().parts):
            yield from files_in(folder)
        else:
            yield from folder.glob("*.h")
            for name in _SYSTEM_HEADERS:
                yield from files_in(folder / name)


def _link_inputs(compiler: Path) -> Iterator[Path]:
    """Start-up objects and standard libraries, wherever the compiler may look for them."""
    said = _ask(compiler, "-print-search-dirs")
    for folders in re.findall(r"^(?:programs|libraries): =?(.*)", said, re.MULTILINE):
        for folder in filter(os.path.isdir, folders.split(":")):
            for name in filter(_LINKED.fullmatch, os.listdir(folder)):
                yield Path(folder, name)


def _run_time_libraries(compiler: Path) -> dict[str, Path]:
    """What a compiled program loads. It may be newer than the system's library of that name."""
    paths = {name: Path(_ask(compiler, f"-print-file-name={name}")) for name in _RUN_TIME}
    return {name: path for name, path in paths.items() if path.is_absolute()}
