"""Asks a C or C++ compiler where its parts are, so that `toolchains.py` can copy them.

A system's packages and a conda prefix are thus treated alike. Only the language's standard
libraries are listed: an assignment names any others under `system_packages`.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from grader.errors import InputError
from grader.languages import packages_with
from grader.sandbox.rootfs import files_in

ANSWER_SECONDS = 60
COMPILER = re.compile(r"(.*-)?(gcc|cc|clang|g\+\+|c\+\+|clang\+\+)(-[\d.]+)?")

_COMPILER_PROGRAMS = ("cc1", "collect2", "lto-wrapper", "as", "ld")
_LINKED = re.compile(
    r".*crt.*\.o|ld-.*\.so.*|specs|.*\.spec|liblto_plugin\.so.*"
    r"|lib(c|m|mvec|pthread|dl|rt|util|crypt|gcc|stdc\+\+(fs|exp)?|atomic|gomp|asan|ubsan)"
    r"(_s|_eh|_nonshared|_preinit|_asneeded|-[\d.]+)?\.(a|o|so.*)"
)
_RUN_TIME = ("libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1", "libatomic.so.1")
_SYSTEM_HEADERS = ("arpa", "asm", "asm-generic", "bits", "gnu", "linux", "net", "netinet", "sys")


def how_to_install_tool(name: str) -> str:
    debian, conda = packages_with(name)
    return (
        f"Install it, for example with `sudo apt install {debian}` or `conda install -c "
        f"conda-forge {conda}`, or name an image that has it: `image` in assignment.toml."
    )


def ask(compiler: Path, *options: str) -> str:
    """What a tool prints. Raises InputError if it fails."""
    try:
        answer = subprocess.run(
            [compiler, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "LC_ALL": "C"},
            timeout=ANSWER_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise InputError(
            f"{compiler} does not work: `{compiler.name} {' '.join(options)}` failed. "
            + how_to_install_tool(compiler.name)
        ) from error
    return os.fsdecode(answer.stdout).strip()


def programs(compiler: Path, language: str) -> dict[str, Path]:
    """The programs that the compiler starts."""
    names = (*_COMPILER_PROGRAMS, "cc1plus") if language == "c++" else _COMPILER_PROGRAMS
    started = {}
    for name in names:
        if found := shutil.which(ask(compiler, f"-print-prog-name={name}")):
            started[name] = Path(found)
    return started


def headers(compiler: Path, language: str) -> Iterator[Path]:
    """All of the compiler's own headers, and the system's without those of large libraries."""
    said = ask(compiler, "-E", "-v", "-x", language, "-")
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


def link_inputs(compiler: Path) -> Iterator[Path]:
    """Start-up objects and standard libraries, wherever the compiler may look for them."""
    said = ask(compiler, "-print-search-dirs")
    for folders in re.findall(r"^(?:programs|libraries): =?(.*)", said, re.MULTILINE):
        for folder in filter(os.path.isdir, folders.split(":")):
            for name in filter(_LINKED.fullmatch, os.listdir(folder)):
                yield Path(folder, name)


def run_time_libraries(compiler: Path) -> dict[str, Path]:
    """What a compiled program loads. It may be newer than the system's library of that name."""
    paths = {name: Path(ask(compiler, f"-print-file-name={name}")) for name in _RUN_TIME}
    return {name: path for name, path in paths.items() if path.is_absolute()}
