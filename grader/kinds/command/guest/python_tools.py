"""Lets a shell command use the sandbox's Python, its packages and their commands."""

from __future__ import annotations

import glob
import os
import shlex
import shutil
import sys
from configparser import ConfigParser
from pathlib import Path

from grader.runner.messages import Surroundings


def python_environment(surroundings: Surroundings, folder: Path) -> dict[str, str]:
    """The variables for that. The commands are written in `folder`."""
    paths = [_readable(path, folder) for path in surroundings.paths]
    commands = {}
    if not surroundings.container and os.access(sys.executable, os.X_OK):
        commands["python3"] = shlex.quote(sys.executable)
    commands["python"] = "python3"
    for path in reversed(paths):
        commands |= _console_scripts(path)
    for name, command in commands.items():
        script = folder / name
        script.write_text(f'#!/bin/sh\nexec {command} "$@"\n', newline="\n")
        script.chmod(0o755)
    return {
        "PATH": os.pathsep.join([str(folder), *os.get_exec_path()]),
        "PYTHONPATH": os.pathsep.join(paths),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def _readable(path: str, folder: Path) -> str:
    """The path, or a copy of a folder in root's home, which only this process has open."""
    if not os.access(path, os.R_OK):
        for opened in filter(os.path.islink, sys.path):
            if os.readlink(opened) == os.path.realpath(path):
                copy = folder / f"packages-{os.path.basename(opened)}"
                return str(shutil.copytree(opened, copy, dirs_exist_ok=True))
    return path


def _console_scripts(path: str) -> dict[str, str]:
    """What pip would have put on the PATH for the packages in a folder."""
    scripts = {}
    for file in glob.glob(os.path.join(glob.escape(path), "*.dist-info", "entry_points.txt")):
        entry_points = ConfigParser(delimiters="=", interpolation=None, strict=False)
        entry_points.read(file, "utf-8")
        if entry_points.has_section("console_scripts"):
            for name, target in entry_points.items("console_scripts"):
                module, _, function = target.partition("[")[0].strip().partition(":")
                # As with a real script, the working folder is not searched for modules.
                code = (
                    f"import sys; del sys.path[0]; sys.argv[0] = {name!r}; "
                    f"from {module} import {function.partition('.')[0]}; sys.exit({function}())"
                )
                scripts[name] = f"python3 -c {shlex.quote(code)}"
    return scripts
