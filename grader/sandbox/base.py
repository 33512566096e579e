"""The files of a base image, taken from this machine so that no registry is needed.

A base has one of this machine's Pythons, an assignment's tools, and what programs expect of any
machine: a shell, time zones, a locale and MIME types. `bases.py` calls this on the host.
"""

import os
import re
import shutil
from pathlib import Path
from typing import IO

from grader.model.suite import digest
from grader.sandbox import compilers, rootfs, system_packages, toolchains
from grader.sandbox.rootfs import RootFileSystem, files_in, shared_libraries
from grader.sandbox.toolchains import Toolchain
from grader.session.installed import Interpreter

ENVIRONMENT = [
    "ENV PATH=/usr/local/bin:/bin:/usr/bin",
    f"ENV LD_LIBRARY_PATH={toolchains.COMPILED_LIBRARIES}:/usr/local/lib:/opt/sandbox/lib",
    "ENV PYTHONTZPATH=/usr/share/zoneinfo",
]

# Our Python in someone else's image. It is started through its own loader, which is told where its
# libraries are, so it needs nothing of the image and changes nothing for the image's programs.
_OWN_FOLDER = "/opt/grader-python"
ADDED_PYTHON = (
    f"{_OWN_FOLDER}/lib/loader",
    "--library-path",
    f"{_OWN_FOLDER}/lib:/opt/sandbox/lib",
    f"{_OWN_FOLDER}/bin/python3",
)

_NOT_STANDARD = re.compile(
    r"(site|dist)-packages|test|idle_test|config-.*|sitecustomize\..*|.*\.opt-\d\.pyc"
)
_PROGRAMS = ("sh", "cat", "clear", "echo", "env", "ls", "sleep", "uname")
_SYSTEM_FILES = ("/etc/mime.types", "/etc/protocols", "/etc/services")
_SYSTEM_FOLDERS = ("/usr/share/zoneinfo", "/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8")
_NOT_PORTABLE = re.compile(r"posix|right|localtime")  # copies of the zones, and this machine's own


def local_base_tag(python: Interpreter, toolchain: Toolchain | None = None) -> str:
    size = Path(python.executable).stat().st_size
    modules = (rootfs, toolchains, compilers, system_packages)
    sources = [__file__, *(str(module.__file__) for module in modules)]
    code = [Path(source).read_text("utf-8") for source in sources]
    tool_hashes = (toolchain or Toolchain()).fingerprint()
    return "grader-base:" + digest(python.build, size, code, tool_hashes)[:16]


def write_local_base(file: IO[bytes], python: Interpreter, toolchain: Toolchain) -> None:
    """Write a root file system as a tar."""
    root = RootFileSystem()
    if toolchain.names:
        toolchains.add_toolchain(root, toolchain)
    programs = _programs()
    files = _python_files(python, "/usr/local")
    for name, path in _libraries(python, [*programs.values(), *_modules(files)]).items():
        files[name if "/" in name else f"/usr/local/lib/{name}"] = path
    for name, path in (files | programs | _system_files()).items():
        root.add(name, path)
    root.link("/usr/local/bin/python", "python3")
    root.link("/usr/bin/python3", "/usr/local/bin/python3")  # as scripts name it
    root.write(file)


def added_python_files(python: Interpreter) -> dict[str, Path]:
    """The files that ADDED_PYTHON needs, by their paths in the image."""
    files = _python_files(python, _OWN_FOLDER)
    for name, path in _libraries(python, _modules(files)).items():
        files[ADDED_PYTHON[0] if "/" in name else f"{_OWN_FOLDER}/lib/{name}"] = path
    return files


def libraries_for(packages: Path) -> dict[str, Path]:
    """The system's libraries that wheels count on, such as libstdc++."""
    found = shared_libraries(path for path in packages.rglob("*.so*") if path.is_file())
    outside = (item for item in found.items() if not item[1].resolve().is_relative_to(packages))
    return {name: path for name, path in outside if "/" not in name}


def _python_files(python: Interpreter, prefix: str) -> dict[str, Path]:
    stdlib = Path(python.stdlib)
    files = {f"{prefix}/bin/python3": Path(python.executable).resolve()}
    for path in files_in(stdlib, _NOT_STANDARD):
        files[f"{prefix}/{python.platlibdir}/{stdlib.name}/{path.relative_to(stdlib)}"] = path
    return files


def _modules(files: dict[str, Path]) -> list[Path]:
    return [path for path in files.values() if path.suffix == ".so"]


def _libraries(python: Interpreter, binaries: list[Path]) -> dict[str, Path]:
    libraries = shared_libraries([Path(python.executable).resolve(), *binaries])
    # glibc loads this by name when a thread exits, so ldd does not list it.
    if libc := libraries.get("libc.so.6"):
        libraries |= {path.name: path for path in libc.parent.glob("libgcc_s.so.1")}
    return libraries


def _programs() -> dict[str, Path]:
    found = {name: shutil.which(name, path=os.defpath) for name in _PROGRAMS}
    return {f"/bin/{name}": Path(path) for name, path in found.items() if path}


def _system_files() -> dict[str, Path]:
    paths = [Path(name) for name in _SYSTEM_FILES if os.path.isfile(name)]
    for folder in _SYSTEM_FOLDERS:
        paths += files_in(Path(folder), _NOT_PORTABLE)
    return {str(path): path for path in paths}
