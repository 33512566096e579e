"""Installs an assignment's pip packages on the host, since containers have no network.

Both sandboxes call `install` when they open.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from grader.activities import doing
from grader.errors import GraderFault, InputError
from grader.session.installed import OWN_PYTHON, Interpreter, packages_folder

MAX_SECONDS = 1800


def install(packages: tuple[str, ...], target: Interpreter | tuple[str, str] = OWN_PYTHON) -> Path:
    """The folder that holds them, for a Python here or for a Linux one's version and machine."""
    folder = packages_folder(packages if target == OWN_PYTHON else (*packages, *target))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name("lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                partial = Path(scratch, folder.name)
                with doing(f"Installing {', '.join(packages)}"):
                    _pip([*_command(target), "--target", str(partial), "--", *packages], packages)
                shutil.rmtree(partial / "bin", ignore_errors=True)
                partial.rename(folder)
    return folder


def _command(target: Interpreter | tuple[str, str]) -> list[str]:
    if target == OWN_PYTHON:
        return ["install"]
    if isinstance(target, Interpreter):
        return ["--python", target.executable, "install"]
    version, machine = target
    platforms = [f"--platform=manylinux_2_{minor}_{machine}" for minor in range(17, 32)]
    oldest = f"--platform=manylinux2014_{machine}"
    return ["install", "--only-binary=:all:", f"--python-version={version}", oldest, *platforms]


def _pip(arguments: list[str], packages: tuple[str, ...]) -> None:
    names = ", ".join(packages)
    # Environments that uv makes have no pip, but Python ships one.
    bundled = [] if find_spec("pip") else _bundled_pip()
    try:
        done = subprocess.run(
            [sys.executable, *(bundled or ["-m", "pip"]), "--no-input", *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_USER": "0"},
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise GraderFault(f"pip was still installing {names} after {MAX_SECONDS} s.") from error
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-3:])
        raise InputError(f"assignment.toml: packages: pip could not install {names}.\n{said}")


def _bundled_pip() -> list[str]:
    spec = find_spec("ensurepip")
    wheels = Path(spec.origin).parent.glob("_bundled/pip-*.whl") if spec and spec.origin else ()
    return [str(wheel / "pip") for wheel in wheels][:1]
