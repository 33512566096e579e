"""Runs a step of `new` with another grading tool's own library, in a process of its own.

The tool is used where it is installed beside the grader, as by the extra of its name. Otherwise it
is installed on first use, where an assignment's packages are.
"""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import Requirement

from grader.errors import InputError
from grader.sandbox.packages import install

MAX_SECONDS = 1800


class Tool(NamedTuple):
    name: str  # also that of the grader's extra
    requirement: str
    script: str  # in tool_scripts/. It is given a file with a request, and writes its answer there


def run_tool(
    tool: Tool,
    request: Mapping[str, object],
    folder: Path,
    work: Path,
    packages: Sequence[str] = (),
) -> Any:
    """The script's answer. It runs in `folder`, may write in `work`, and has `packages`.

    A script answers `{"error": TEXT}` for a fault in the author's files, which is raised here.
    """
    exchange = work / f"{tool.name}.json"
    exchange.write_text(json.dumps(request, default=str), "utf-8")
    paths = [_library_folder(tool), str(install(tuple(packages))) if packages else ""]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    environment |= {"PYTHONUTF8": "1", "MPLBACKEND": "Agg"}
    script = Path(__file__).with_name("tool_scripts") / tool.script
    try:
        done = subprocess.run(
            [sys.executable, "-P", str(script), str(exchange)],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{tool.name} was still at work after {MAX_SECONDS} s.") from error
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise InputError(f"{tool.name} could not be run: {last_line}")
    answer = json.loads(exchange.read_text("utf-8"))
    if "error" in answer:
        raise InputError(answer["error"])
    return answer


def _library_folder(tool: Tool) -> str:
    """Empty if a version that we can use is installed beside the grader."""
    wanted = Requirement(tool.requirement)
    for installed in metadata.distributions(name=wanted.name):
        if installed.version in wanted.specifier:
            return ""
    try:
        return str(install((tool.requirement,)))
    except InputError as error:
        said = str(error).partition("\n")[2]
        raise InputError(
            f"Reading this assignment needs {tool.name}, which pip could not install. With a "
            f"connection to a package index, run `pip install '{tool.requirement}'` where the "
            f"grader is installed, and try again. pip said:\n{said}"
        ) from error
