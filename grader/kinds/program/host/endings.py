"""Says how a program ended, from its status and its error output. It runs beside the judge.

The error output is the student's own text. It chooses the words of a failure, and never a pass.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from grader.kinds.program.guest.requests import Answer
from grader.kinds.program.host.details import BuiltProgram
from grader.languages.language import Place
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
_JVM_NOTICE = re.compile(r"^(NOTE: )?Picked up \w+_OPTIONS: .*\n", re.M)


def outcome_of(
    answer: Answer, allowance: Allowance, files: Files, program: BuiltProgram, in_shell: bool
) -> Outcome:
    """The value is what the program gave, however it ended."""
    language = program.language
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
    if doubt := language.doubt_about(errors):
        value["doubt"] = doubt
    if exception := language.uncaught_exception(errors):
        frames = own_frames(exception.places, files, program)
        if exception.message.partition(":")[0] == language.out_of_memory:
            return outcome._replace(ending=Ending.MEMORY_LIMIT, frames=frames, printed="")
        printed = "" if frames else outcome.printed
        message = printable(exception.message, 500)
        return outcome._replace(
            ending=Ending.RAISED, message=message, frames=frames, printed=printed
        )
    signal = -answer.status
    if in_shell and answer.status - _SHELL_SIGNAL in _SIGNALS:
        signal = answer.status - _SHELL_SIGNAL
    if signal <= 0:
        if not language.sets_exit_status(files[program.main_file]):
            value["status_is_chance"] = True
        return outcome
    message = _SIGNALS.get(signal, f"Signal {signal}: it was ended by that signal.")
    return outcome._replace(ending=Ending.RAISED, message=message)


def error_output(answer: Answer) -> str:
    return _JVM_NOTICE.sub("", answer.stderr)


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
    if whole := [name for name in files if path.endswith(f"/{name}")]:
        return max(whole, key=len)
    # Java's tracebacks leave the folder out.
    return next((name for name in files if path.count("/") == 1 and name.endswith(path)), "")


def own_frames(places: Sequence[Place], files: Files, program: BuiltProgram) -> tuple[Frame, ...]:
    """The places that are in the student's files, under the names that those were handed in by."""
    frames = []
    for place in dict.fromkeys(places):
        if file := own_file(place.path, files):
            function = printable(place.function, 80)
            frames.append(Frame(program.as_handed_in(file), place.line, function))
    return tuple(frames[-MAX_FRAMES:])
