"""A base image made from this machine's own Python, so that no registry is needed."""

import os
import re
import subprocess
import sys
import sysconfig
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from grader.marking.suite import digest

ENVIRONMENT = ["ENV PATH=/usr/local/bin", "ENV LD_LIBRARY_PATH=/usr/local/lib:/opt/sandbox/lib"]

_LEFT_OUT = re.compile(
    r"(site|dist)-packages|test|idlelib|_?tkinter.*|turtledemo|ensurepip|lib2to3|config-.*"
    r"|sitecustomize\..*|.*\.opt-\d\.pyc"
)
_EXECUTABLE = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
_STDLIB = Path(sysconfig.get_path("stdlib"))


def local_base_tag() -> str:
    stat = _EXECUTABLE.stat()
    recipe = Path(__file__).read_text("utf-8")
    return "grader-base:" + digest(sys.version, stat.st_size, recipe)[:16]


def write_local_base(file: IO[bytes]) -> None:
    """Write a root file system as a tar."""
    library = f"usr/local/{sys.platlibdir}/{_STDLIB.name}"
    files = {"usr/local/bin/python3": _EXECUTABLE}
    files |= {f"{library}/{path.relative_to(_STDLIB)}": path for path in _standard_library()}
    binaries = [_EXECUTABLE, *(path for path in files.values() if path.suffix == ".so")]
    for name, path in shared_libraries(binaries).items():
        files[name.lstrip("/") if "/" in name else f"usr/local/lib/{name}"] = path
    # glibc loads this by name when a thread exits, so ldd does not list it.
    if (libc := files.get("usr/local/lib/libc.so.6")) is not None:
        files |= {f"usr/local/lib/{p.name}": p for p in libc.parent.glob("libgcc_s.so.1")}
    with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
        for name, path in sorted(files.items()):
            archive.add(path, name, filter=readable_by_all)


def shared_libraries(binaries: Iterable[Path]) -> dict[str, Path]:
    """The libraries that the binaries load, by name. The loader's name is its full path."""
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    rows = re.findall(r"^\t(?:(\S+) => )?(/.+) \(0x", listing, re.MULTILINE)
    return {name or path: Path(path) for name, path in rows}


def libraries_for(packages: Path) -> dict[str, Path]:
    """The system's libraries that wheels count on, such as libstdc++."""
    found = shared_libraries(path for path in packages.rglob("*.so*") if path.is_file())
    outside = (item for item in found.items() if not item[1].resolve().is_relative_to(packages))
    return {name: path for name, path in outside if "/" not in name}


def readable_by_all(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755
    return member


def _standard_library() -> Iterator[Path]:
    for folder, folders, names in os.walk(_STDLIB):
        folders[:] = [name for name in folders if not _LEFT_OUT.fullmatch(name)]
        paths = (Path(folder, name) for name in names if not _LEFT_OUT.fullmatch(name))
        yield from filter(Path.is_file, paths)
