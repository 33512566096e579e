"""Says how a program ended, from its status and its error output. It runs beside the judge.

The error output is the student's own text. It chooses the words of a failure, and never a pass.
"""

from __future__ import annotations

import re

from grader.kinds.program.guest.requests import Answer
from grader.kinds.program.host.commands import JAVA_OPTIONS
from grader.model.ending import Ending
from grader.model.outcome import Frame, Outcome
from grader.model.suite import Files
from grader.model.text import printable
from grader.runner.launch import Allowance
from grader.session.session import MachineBusy

MAX_FRAMES = 12
MAX_ERRORS = 1000  # characters that a report shows

_SIGNALS = {
    4: "Illegal instruction: often a function that ends without returning its value.",
    6: "Aborted: it failed an assertion, threw an exception that nothing caught, "
    "or damaged its memory.",
    7: "Bus error: it used memory that it may not.",
    8: "Arithmetic error: it divided a whole number by zero, or took a remainder by zero.",
    9: "Killed: it was ended from outside, as happens when memory runs out.",
    11: "Segmentation fault: it used memory that it may not, as with an index out of range, "
    "a null pointer or endless recursion.",
    13: "Broken pipe: it wrote to a stream that had been closed.",
    25: "File too large: it wrote more than there is room for.",
}
_SHELL_SIGNAL = 128  # a shell exits with this plus the signal that ended its command
_PYTHON_FRAME = re.compile(r'^  File "(.+)", line (\d{1,6})(?:, in (.+))?$', re.M)
_PYTHON_ERROR = re.compile(r"^\w[\w.]*(?:: .*)?$", re.M)
_JAVA_ERROR = re.compile(r'^Exception in thread "main" (?:\w+\.)*(\w.*)$', re.M)
_JAVA_FRAME = re.compile(r"^\tat [\w.$/]*?([\w$<>]+)\((\w+\.java):(\d{1,6})\)$", re.M)
_CPP_ERROR = re.compile(r"throwing an instance of '(.{1,80})'")


def outcome_of(answer: Answer, allowance: Allowance, files: Files, in_shell: bool) -> Outcome:
    """The value is what the program gave, however it ended."""
    value = {"stdout": answer.stdout, "status": answer.status, "files": answer.files}
    errors = error_output(answer)
    outcome = Outcome(
        Ending.RETURNED,
        value,
        printed=printable(errors, MAX_ERRORS),
        cpu=round(answer.cpu_seconds, 4),
    )
    if answer.exceeded:
        ending, message = exceeded(answer.exceeded, allowance)
        return outcome._replace(ending=ending, message=message)
    if not answer.status:
        return outcome
    message, frames = _uncaught_exception(errors, files)
    if message.startswith(("MemoryError", "OutOfMemoryError")):
        return outcome._replace(ending=Ending.MEMORY_LIMIT, frames=frames, printed="")
    if message:
        printed = "" if frames else outcome.printed
        message = printable(message, 500)
        return outcome._replace(
            ending=Ending.RAISED, message=message, frames=frames, printed=printed
        )
    signal = -answer.status
    if in_shell and answer.status - _SHELL_SIGNAL in _SIGNALS:
        signal = answer.status - _SHELL_SIGNAL
    if signal <= 0:
        return outcome
    message = _SIGNALS.get(signal, f"Signal {signal}: it was ended by that signal.")
    if thrown := _CPP_ERROR.search(errors):
        message = printable(f"Aborted: it threw {thrown[1]}, and nothing caught it.")
    return outcome._replace(ending=Ending.RAISED, message=message)


def error_output(answer: Answer) -> str:
    return re.sub(rf"(?m)^Picked up {JAVA_OPTIONS}: .*\n", "", answer.stderr)


def exceeded(limit: str, allowance: Allowance) -> tuple[Ending, str]:
    """How a program that was stopped has ended. Raises MachineBusy if the fault is not its own."""
    match limit:
        case "load":
            raise MachineBusy
        case "cpu":
            seconds = allowance.cpu_seconds
            return Ending.CPU_LIMIT, f"It was still running after {seconds:g} s of CPU time."
        case "wait":
            seconds = allowance.wait_seconds
            return Ending.WAIT_LIMIT, f"It slept or waited for {seconds:g} s without ending."
        case "memory":
            megabytes = allowance.memory_mb
            return Ending.MEMORY_LIMIT, f"It kept taking memory; the limit is {megabytes} MB."
    kilobytes = allowance.output_bytes >> 10
    return Ending.REJECTED, f"It printed more than {kilobytes} kB, so it was stopped."


def own_file(path: str, files: Files) -> str:
    """The student's file that a path in a message names, or nothing."""
    path = "/" + path.replace("\\", "/")
    return max((name for name in files if path.endswith(f"/{name}")), key=len, default="")


def _uncaught_exception(errors: str, files: Files) -> tuple[str, tuple[Frame, ...]]:
    """The last line of a Python or Java traceback, and the student's frames, outermost first."""
    if java := _JAVA_ERROR.search(errors):
        found = _JAVA_FRAME.findall(errors, java.end())
        places = [(file, line, function) for function, file, line in reversed(found)]
        return java[1], _frames(places, files)
    _, heading, traceback = errors.rpartition("Traceback (most recent call last):\n")
    if heading and (python := _PYTHON_ERROR.search(traceback)):
        return python[0], _frames(_PYTHON_FRAME.findall(traceback), files)
    return "", ()


def _frames(places: list[tuple[str, str, str]], files: Files) -> tuple[Frame, ...]:
    frames = []
    for path, line, function in dict.fromkeys(places):
        if file := own_file(path, files):
            frames.append(Frame(file, int(line), printable(function or "<module>", 80)))
    return tuple(frames[-MAX_FRAMES:])
