"""Lays the staff's files over a submission and runs their commands, inside the sandbox."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import tempfile
from base64 import b64decode
from pathlib import Path
from typing import Any

from grader.kinds.command.guest.messages import MAX_OUTPUT, Answer, Request, Step, StepResult
from grader.kinds.command.guest.python_tools import python_environment
from grader.kinds.command.guest.reports import BadReport, Report, read_report, report_files
from grader.runner.launch import run_program
from grader.runner.messages import Surroundings
from grader.runner.scratch import link_data
from grader.runner.worker import Worker

_NO_ROOM = re.compile(r"No space left on device|File (size limit exceeded|too large)")
_LEAST_FREE_BYTES = 1 << 16
_LONG_AGO = 1e9


def run(worker: Worker, fields: list[Any]) -> Answer:
    request, surroundings = Request.from_json(fields), worker.job.surroundings
    worker.streams.restore()
    scratch = Path.cwd()
    # The names are fixed, so that a message with a path in it is the same in every container.
    work, commands = scratch / ".command" / "work", scratch / ".command" / "bin"
    work.mkdir(parents=True)
    commands.mkdir()
    staff = {
        path: _staff_content(text, request.mount, work) for path, text in request.staff.items()
    }
    submission = {path: text.encode(errors="replace") for path, text in request.submission.items()}
    # The submission is the newer, so that make rebuilds whatever the staff built earlier.
    _write(work, submission, modified=_LONG_AGO + 60)
    _write(work, staff, modified=_LONG_AGO)
    if surroundings.data:
        link_data(surroundings.data, str(work))
    environment = request.environment | python_environment(surroundings, commands)
    environment["TMPDIR"] = tempfile.mkdtemp(dir=work.parent)
    os.chdir(work)
    try:
        for path in report_files(request.results):  # which an earlier run by the staff has left
            os.unlink(path)
            staff.pop(path, None)
        steps = _run_steps(request.steps, environment, surroundings)
        report, fault = Report([]), ""
        if request.results != "exit":
            try:
                report = read_report(request.results, steps[-1].stdout)
            except BadReport as error:
                fault = str(error)
            except OSError:
                fault = "missing"
    finally:
        os.chdir(scratch)
    changed = [path for path, content in staff.items() if _has_changed(work / path, content)]
    steps = [_shortened(step, work) for step in steps]
    return Answer(steps, *report, fault, changed, _is_busy(), surroundings.container)


def _staff_content(encoded: str, mount: str, work: Path) -> bytes:
    """In a text file, the working folder's path takes the place of `mount`."""
    content = b64decode(encoded)
    if not mount or b"\0" in content:
        return content
    whole_path = rb"(?<![\w./}-])" + re.escape(mount.encode()) + rb"(?![\w.-])"
    return re.sub(whole_path, lambda _: os.fsencode(work), content)


def _write(folder: Path, files: dict[str, bytes], modified: float) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755)  # a course's folder may have come through a zip, which forgets modes
        os.utime(path, (modified, modified))


def _run_steps(
    steps: list[Step], environment: dict[str, str], surroundings: Surroundings
) -> list[StepResult]:
    results = []
    for step in steps:
        argv = ["bash", "-c", step.command]
        try:
            done = run_program(argv, environment, step.allowance, step.stdin.encode())
        except OSError as error:
            results.append(StepResult(127, "", f"bash could not be started: {error}", 0.0, ""))
            break
        if surroundings.uid is not None:  # nothing may stay behind to rewrite the report
            with contextlib.suppress(ProcessLookupError):
                os.kill(-1, signal.SIGKILL)
        stdout, stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        exceeded = done.exceeded
        if _is_disk_full():  # outside a container, the disk is the whole machine's
            exceeded = "disk" if surroundings.container else "load"
        elif done.status and _NO_ROOM.search(stderr):
            exceeded = "disk"
        results.append(StepResult(done.status, stdout, stderr, done.cpu_seconds, exceeded))
        if step.is_build and (done.status or exceeded):
            break
    return results


def _is_disk_full() -> bool:
    try:
        return shutil.disk_usage(".").free < _LEAST_FREE_BYTES
    except OSError:  # the command has removed its own folder
        return False


def _has_changed(path: Path, content: bytes) -> bool:
    try:
        is_alike = path.is_file() and path.stat().st_size == len(content)
        return not is_alike or path.read_bytes() != content
    except OSError:
        return True


def _shortened(step: StepResult, work: Path) -> StepResult:
    stdout = step.stdout
    if len(stdout) > MAX_OUTPUT:
        stdout = stdout[: MAX_OUTPUT // 2] + "\n...\n" + stdout[-MAX_OUTPUT // 2 :]
    folder = os.path.join(work, "")
    return step._replace(stdout=stdout.replace(folder, ""), stderr=step.stderr.replace(folder, ""))


def _is_busy() -> bool:
    return hasattr(os, "getloadavg") and os.getloadavg()[0] > 2 * (os.cpu_count() or 1)
